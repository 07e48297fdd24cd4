"""The type's options."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from scoring.summaries import PROGRAMS
from scoring.words import TOKENIZERS
from tasks.general.fields import INPUTS, ROW_OPTIONS, Fields, split_names
from tasks.i18n import gettext_noop
from tasks.options import Option
from tasks.reading.limits import TEXT_TOKENS

SOURCE = "source"

OPTIONS = (
    Option("text", "text", gettext_noop("The field in which a run gives its text.")),
    Option(
        "references",
        "",
        gettext_noop(
            "The gold's fields that hold references, separated by commas. If none is given, "
            "those named like reference or ref2, or else the field of the text."
        ),
    ),
    *(replace(option, default=SOURCE) if option is INPUTS else option for option in ROW_OPTIONS),
    Option(
        "tokenizer",
        "english",
        gettext_noop(
            "What splits a text into words. The english ones keep only ASCII letters and digits; "
            "unidic and janome are for Japanese; words and characters suit any language."
        ),
        choices=tuple(TOKENIZERS),
    ),
    Option(
        "nfkc",
        False,
        gettext_noop("Whether texts are normalised by NFKC, which makes Ａ and A the same."),
    ),
    Option(
        "rouge",
        "rouge-score",
        gettext_noop("Whose ROUGE to compute: the rouge-score library's, or ROUGE-1.5.5's."),
        choices=tuple(PROGRAMS),
    ),
    Option(
        "bleu_tokenizer",
        "auto",
        gettext_noop("sacrebleu's tokenizer for BLEU. With auto, it follows the tokenizer above."),
        choices=("auto", "13a", "intl", "zh", "char"),
    ),
    Option(
        "limit",
        0,
        gettext_noop("The longest text allowed, or 0 for no limit. A longer one counts as empty."),
        bounds=(0, 100_000),
    ),
    Option(
        "limit_field",
        "limit",
        gettext_noop("The gold's field that gives an item a limit of its own, if there is one."),
    ),
    Option(
        "limit_unit",
        "characters",
        gettext_noop("What a limit counts: characters, or words between spaces."),
        choices=("characters", "words"),
    ),
)


@dataclass(frozen=True)
class Settings:
    fields: Fields
    references: tuple[str, ...]
    text: str
    tokenizer: str
    nfkc: bool
    rouge: str
    bleu_tokenizer: str
    limit: int
    limit_field: str
    limit_unit: str

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        return cls(
            Fields.of(options),
            tuple(split_names(options["references"])),
            options["text"] or "text",
            options["tokenizer"],
            options["nfkc"],
            options["rouge"],
            options["bleu_tokenizer"],
            options["limit"],
            options["limit_field"],
            options["limit_unit"],
        )

    def normalised(self, text: str) -> str:
        return unicodedata.normalize("NFKC", text) if self.nfkc else text

    def length(self, text: str) -> int:
        return len(text.split() if self.limit_unit == "words" else text)

    def has_too_many_tokens(self, text: str) -> bool:
        """The start alone settles most cases, and splitting is slow."""
        text, split = self.normalised(text), TOKENIZERS[self.tokenizer]
        return len(text) > TEXT_TOKENS and any(
            len(split(part)) > TEXT_TOKENS for part in (text[: 4 * TEXT_TOKENS], text)
        )

    def is_too_long(self, text: str, limit: int) -> bool:
        return 0 < limit < self.length(text)

    def cut(self, text: str, limit: int) -> str:
        if not self.is_too_long(text, limit):
            return text
        return " ".join(text.split()[:limit]) if self.limit_unit == "words" else text[:limit]
