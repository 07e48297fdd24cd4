"""The options, and the usual names of the fields that hold references and outputs."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from scoring.summaries import PROGRAMS, SPLITTERS
from scoring.tokenizers import TOKENIZERS
from scoring.translation import BLEU_TOKENIZERS
from tasks.common.options import INPUTS, ROW_OPTIONS, Fields, split_fields
from tasks.i18n import gettext_noop
from tasks.options import Option, options_by_part
from tasks.reading.limits import TEXT_TOKENS
from tasks.reading.paths import is_path
from tasks.reading.records import fold

SOURCE = "source"
AUTO = "auto"
ROUGE, BLEU, CHRF = MEASURES = ("rouge", "bleu", "chrf")
# Names of fields that hold what a system is to write, the likeliest first.
OUTPUTS = (
    *("summary", "summaries", "translation", "translations", "target", "tgt", "highlights"),
    *("abstract", "headline", "caption", "captions", "output", "answer", "response", "gold"),
)

_REFERENCE_FIELD = re.compile(r"(ref|reference)(s|\.?[0-9]+|[a-d])?")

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
        "measures",
        " ".join(MEASURES),
        gettext_noop(
            "What is computed: any of rouge, bleu and chrf, separated by spaces. "
            "The first is primary."
        ),
        pattern=(rf"(?i)(({'|'.join(MEASURES)})([\s,]+|$))+", ", ".join(MEASURES)),
        is_added=True,
    ),
    Option(
        "tokenizer",
        AUTO,
        gettext_noop(
            "What splits a text into words. auto takes english or words for each part, by its "
            "references. The english ones keep only ASCII letters and digits; "
            "unidic and janome are for Japanese, and unidic-content keeps only its content words; "
            "words and characters suit any language."
        ),
        choices=(AUTO, *TOKENIZERS),
        by_part=True,
    ),
    Option(
        "nfkc",
        False,
        gettext_noop("Whether texts are normalised by NFKC, which makes Ａ and A the same."),
        by_part=True,
    ),
    Option(
        "verbatim",
        False,
        gettext_noop(
            "Whether texts are scored as they stand even where they look like XML, columns, "
            "numbered lines or printed lists, or have accents as separate characters."
        ),
    ),
    Option(
        "rouge",
        "rouge-score",
        gettext_noop("Whose ROUGE to compute: the rouge-score library's, or ROUGE-1.5.5's."),
        choices=tuple(PROGRAMS),
        by_part=True,
    ),
    Option(
        "sentences",
        "lines",
        gettext_noop(
            "Where a sentence ends for ROUGE-Lsum: at a line break, or where NLTK's untrained "
            "Punkt splitter finds its end."
        ),
        choices=tuple(SPLITTERS),
        is_added=True,
        by_part=True,
    ),
    Option(
        "bleu_tokenizer",
        "auto",
        gettext_noop("sacrebleu's tokenizer for BLEU. With auto, it follows the tokenizer above."),
        choices=(AUTO, *BLEU_TOKENIZERS),
        by_part=True,
    ),
    Option(
        "limit",
        0,
        gettext_noop("The longest text allowed, or 0 for no limit. A longer one counts as empty."),
        bounds=(0, 100_000),
        by_part=True,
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
        by_part=True,
    ),
)


@dataclass(frozen=True)
class Settings:
    fields: Fields
    references: tuple[str, ...]
    text: str
    measures: tuple[str, ...]
    tokenizer: str
    nfkc: bool
    verbatim: bool
    rouge: str
    sentences: str
    bleu_tokenizer: str
    limit: int
    limit_field: str
    limit_unit: str
    by_part: Mapping[str, "Settings"]  # for the parts that have options of their own

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        whole = {option.name: options[option.name] for option in OPTIONS}
        own = {field.name: whole[field.name] for field in fields(cls) if field.name in whole}
        own["references"] = tuple(split_fields(options["references"]))
        own["text"] = options["text"] or "text"
        own["measures"] = split_measures(options["measures"])
        by_part = {part: cls.of(whole | some) for part, some in options_by_part(options).items()}
        return cls(Fields.of(options), **own, by_part=by_part)

    def of_part(self, part: str) -> "Settings":
        return self.by_part.get(part, self)

    @property
    def of_all_parts(self) -> list["Settings"]:
        return [self, *self.by_part.values()]

    @property
    def uses_tokenizer(self) -> bool:
        return ROUGE in self.measures or (BLEU in self.measures and self.bleu_tokenizer == AUTO)

    def as_text(self, value: object) -> object:
        """Return the value of the field `text`. A path may give the text's sentences, as a list."""
        if isinstance(value, list) and is_path(self.text) and all(type(s) is str for s in value):
            return "\n".join(value)
        return value

    def normalised(self, text: str) -> str:
        return unicodedata.normalize("NFKC", text) if self.nfkc else text

    def length(self, text: str) -> int:
        return len(text.split() if self.limit_unit == "words" else text)

    def has_too_many_tokens(self, text: str) -> bool:
        """Return whether a text is too long for ROUGE-L. Try its start first, to save time."""
        if ROUGE not in self.measures:
            return False
        text = self.normalised(text)
        # The check sees no gold, and so cannot know what `auto` has chosen.
        names = ("words", "english") if self.tokenizer == AUTO else (self.tokenizer,)
        return len(text) > TEXT_TOKENS and any(
            len(TOKENIZERS[name](part)) > TEXT_TOKENS
            for part in (text[: 4 * TEXT_TOKENS], text)
            for name in names
        )

    def is_too_long(self, text: str, limit: int) -> bool:
        return 0 < limit < self.length(text)

    def cut(self, text: str, limit: int) -> str:
        if not self.is_too_long(text, limit):
            return text
        return " ".join(text.split()[:limit]) if self.limit_unit == "words" else text[:limit]


def split_measures(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.lower().replace(",", " ").split()))


def reference_fields(names: Iterable[str]) -> list[str]:
    return [name for name in names if _REFERENCE_FIELD.fullmatch(fold(name))]


def output_fields(names: Iterable[str]) -> list[str]:
    """Return the names that look like an output, with or without a number, likeliest first."""
    stems = {name: output_stem(name) for name in names}
    return [name for output in OUTPUTS for name in stems if stems[name] == output]


def output_stem(name: str) -> str:
    return fold(name).rstrip("0123456789")
