"""Choosing a tokenizer, and checking that it fits the texts. A wrong one would silently give 0."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from unicodedata import normalize

from scoring.tokenizers import ENGLISH, Letters
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place
from tasks.types.generation.options import AUTO, BLEU, ROUGE, Settings

MOSTLY_DROPPED = Fault(
    "letters-dropped",
    gettext_noop(
        "The tokenizer {tokenizer} drops {percent} of the references' letters, such as {letters}, "
        "so even a perfect run could score 0. Set the option tokenizer to {better}."
    ),
)
SOME_DROPPED = Fault(
    "some-letters-dropped",
    gettext_noop(
        "The tokenizer {tokenizer} drops {percent} of the references' letters, such as {letters}, "
        "so ROUGE takes some different words for the same. The tokenizer {better} keeps them."
    ),
)
DROPPED_FROM_RUN = Fault(
    "run-letters-dropped",
    gettext_noop(
        "The task's tokenizer, {tokenizer}, drops {percent} of this run's letters, "
        "such as {letters}. They earn nothing in ROUGE."
    ),
)
DECOMPOSED = Fault(
    "decomposed-letters",
    gettext_noop(
        "Texts in which a letter and its mark are separate characters: {count}. They are scored "
        "as written, so such a letter differs from its usual form. Normalize the file to NFC."
    ),
)
SAVED_DECOMPOSED = Fault(
    "saved-decomposed",
    gettext_noop(
        "In these texts, letters and their accents or marks are separate characters (NFD), so "
        "they would not match their usual forms. Normalize the file to NFC. The task's option "
        "nfkc does that for every file, and verbatim scores them as they stand."
    ),
)
NO_WORDS = Fault(
    "no-words",
    gettext_noop("The references hold no letter or digit, so ROUGE would be 0. Check the file."),
)
NO_SPACES = Fault(
    "no-spaces",
    gettext_noop(
        "{tokenizer} splits at spaces, and the references are in a script that has none. "
        "Set the option bleu_tokenizer to auto."
    ),
)

MOST = 0.5
NEGLIGIBLE = 0.002  # an occasional foreign name or loan word in English
_FEW_UNSPACED = 0.1  # such as the Chinese names in a Russian text
_FEW_SPACES = 0.1
_EXAMPLES = 5


def settings_for(letters: Letters, settings: Settings) -> Settings:
    """Return the settings for a part with these letters, with `auto` replaced by a tokenizer."""
    if settings.tokenizer != AUTO:
        return settings
    if letters.share(letters.dropped_by("english")) < NEGLIGIBLE:
        return replace(settings, tokenizer="english")
    if settings.bleu_tokenizer == AUTO and letters.unspaced_share < _FEW_UNSPACED:
        return replace(settings, tokenizer="words", bleu_tokenizer="13a")  # sacrebleu's default
    return replace(settings, tokenizer="words")


def check_reference_letters(
    texts: Sequence[str], letters: Letters, place: Place, settings: Settings, findings: Findings
) -> None:
    has_rouge, is_unspaced = ROUGE in settings.measures, letters.unspaced_share > MOST
    if has_rouge and not any(character.isalnum() for text in texts for character in text):
        findings.refuse(NO_WORDS(place))
    # After an English tokenizer, BLEU drops no letter, but it splits only at spaces.
    is_harmful = has_rouge or (settings.uses_tokenizer and is_unspaced)
    if is_harmful and (dropped := letters.dropped_by(settings.tokenizer)):
        parameters = _parameters(letters, dropped, settings) | {"better": letters.best_tokenizer}
        if letters.share(dropped) > MOST:
            findings.refuse(MOSTLY_DROPPED(place, **parameters))
        else:
            findings.warn(SOME_DROPPED(place, **parameters))
    if BLEU in settings.measures and is_unspaced and _needs_spaces(texts, settings.bleu_tokenizer):
        findings.refuse(NO_SPACES(place, tokenizer=settings.bleu_tokenizer))
    _check_composition(texts, place, settings, findings)


def check_run_letters(
    texts: Collection[str], place: Place, settings: Settings, findings: Findings
) -> None:
    if ROUGE in settings.measures and settings.tokenizer in ENGLISH:  # no other drops letters
        letters = Letters(map(settings.normalised, texts))
        dropped = letters.dropped_by(settings.tokenizer)
        if letters.share(dropped) > NEGLIGIBLE:
            findings.warn(DROPPED_FROM_RUN(**_parameters(letters, dropped, settings)))
    _check_composition(texts, place, settings, findings)


def fitting_tokenizer(parts: Iterable[Iterable[str]]) -> str:
    """Return the tokenizer to propose: unidic if all parts are Japanese, or else `auto`."""
    found = {Letters(references).best_tokenizer for references in parts}
    return "unidic" if found == {"unidic"} else AUTO


def _needs_spaces(texts: Sequence[str], bleu_tokenizer: str) -> bool:
    """Return whether BLEU would miss the words. `none` is for texts that are already split."""
    if bleu_tokenizer == "none":
        return sum(text.count(" ") for text in texts) < _FEW_SPACES * sum(map(len, texts))
    return bleu_tokenizer in ("13a", "intl")


def _check_composition(
    texts: Collection[str], place: Place, settings: Settings, findings: Findings
) -> None:
    """Refuse a file that was saved as NFD. Only warn of a few decomposed letters."""
    if settings.nfkc or settings.verbatim:
        return
    # Compare lengths, since NFC also splits a few letters, such as Hindi's with a dot below.
    apart = [max(0, len(text) - len(normalize("NFC", text))) for text in texts]
    if sum(apart) > NEGLIGIBLE * sum(map(len, texts)):
        findings.refuse(SAVED_DECOMPOSED(place))
    elif any(apart):
        findings.warn(DECOMPOSED(place, count=sum(map(bool, apart))))


def _parameters(letters: Letters, dropped: str, settings: Settings) -> dict[str, str]:
    share = 100 * letters.share(dropped)
    return {
        "tokenizer": settings.tokenizer,
        "percent": f"{share:.1f}%" if share >= 0.1 else "<0.1%",
        "letters": " ".join(dropped[:_EXAMPLES]),
    }
