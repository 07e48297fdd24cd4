"""Whether the chosen tokenizers can read a text. A wrong one would give 0 and say nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from unicodedata import normalize

from scoring.words import Letters
from tasks.generation.settings import Settings
from tasks.i18n import gettext_noop
from tasks.problems import NOWHERE, Fault, Findings, Place, Problem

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
NEGLIGIBLE = 0.002  # the odd name or loan word in English
_EXAMPLES = 5


def vet_references(
    texts: Sequence[str], place: Place, settings: Settings, findings: Findings
) -> None:
    letters = Letters(map(settings.normalised, texts))
    if not any(character.isalnum() for text in texts for character in text):
        findings.refuse(NO_WORDS(place))
    if dropped := letters.dropped_by(settings.tokenizer):
        facts = _facts(letters, dropped, settings) | {"better": letters.best_tokenizer}
        if letters.share(dropped) > MOST:
            findings.refuse(MOSTLY_DROPPED(place, **facts))
        else:
            findings.warn(SOME_DROPPED(place, **facts))
    if settings.bleu_tokenizer in ("13a", "intl") and letters.unspaced_share > MOST:
        findings.refuse(NO_SPACES(place, tokenizer=settings.bleu_tokenizer))
    findings.warn(*_decomposed(texts, place, settings))


def vet_run(texts: Collection[str], settings: Settings, findings: Findings) -> None:
    letters = Letters(map(settings.normalised, texts))
    dropped = letters.dropped_by(settings.tokenizer)
    if letters.share(dropped) > NEGLIGIBLE:
        findings.warn(DROPPED_FROM_RUN(**_facts(letters, dropped, settings)))
    findings.warn(*_decomposed(texts, NOWHERE, settings))


def fitting_tokenizer(parts: Iterable[Iterable[str]]) -> str:
    """For the references of each part. Only `words` serves several languages at once."""
    found = {
        "english" if each.share(each.dropped_by("english")) <= NEGLIGIBLE else each.best_tokenizer
        for each in map(Letters, parts)
    }
    return found.pop() if len(found) == 1 else "words"


def _decomposed(texts: Iterable[str], place: Place, settings: Settings) -> Iterator[Problem]:
    """By length, since NFC also splits a few letters, such as Hindi's with a dot below."""
    if count := sum(len(normalize("NFC", t)) < len(t) for t in map(settings.normalised, texts)):
        yield DECOMPOSED(place, count=count)


def _facts(letters: Letters, dropped: str, settings: Settings) -> dict[str, str]:
    share = 100 * letters.share(dropped)
    return {
        "tokenizer": settings.tokenizer,
        "percent": f"{share:.1f}%" if share >= 0.1 else "<0.1%",
        "letters": " ".join(dropped[:_EXAMPLES]),
    }
