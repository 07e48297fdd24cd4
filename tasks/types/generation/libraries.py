"""The libraries and dictionaries that a task's options need, and their versions."""

from importlib.metadata import PackageNotFoundError, version

from scoring.tokenizers import ANALYSERS
from scoring.translation import MECAB_PACKAGES
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.types.generation.options import BLEU, CHRF, ROUGE, Settings

NEEDS_MECAB = Fault(
    "needs-mecab",
    gettext_noop(
        "The tokenizer {tokenizer} needs MeCab and its dictionary, which are not installed. "
        "Install formalrun[mecab] wherever runs are scored, and restart formalrun."
    ),
)

MISSING = "missing"


def library_versions(settings: Settings) -> dict[str, str]:
    """Return what the signature names. A library that no chosen measure uses is left out."""
    every, libraries = settings.of_all_parts, []
    if BLEU in settings.measures or CHRF in settings.measures:
        libraries.append("sacrebleu")
    if ROUGE in settings.measures:
        tokenizers = [each.tokenizer for each in every if each.rouge == "rouge-score"]
        if tokenizers:
            libraries.append("rouge-score")
        if "english-stemmed" in tokenizers or any(each.sentences == "punkt" for each in every):
            libraries.append("nltk")
    found = {name: version(name) for name in libraries}
    japanese = sorted({each.tokenizer for each in every if each.uses_tokenizer} & ANALYSERS.keys())
    if dictionaries := dict.fromkeys(ANALYSERS[name].versions() for name in japanese):
        found["dictionary"] = ",".join(dictionaries)
    packages = (package for name in _mecab_tokenizers(settings) for package in MECAB_PACKAGES[name])
    return found | {package: _version(package) for package in packages}


def require_libraries(settings: Settings) -> None:
    for name in _mecab_tokenizers(settings):
        if MISSING in map(_version, MECAB_PACKAGES[name]):
            raise Refused(NEEDS_MECAB(Place(field="bleu_tokenizer"), tokenizer=name))


def _mecab_tokenizers(settings: Settings) -> list[str]:
    named = {each.bleu_tokenizer for each in settings.of_all_parts if BLEU in each.measures}
    return sorted(named & MECAB_PACKAGES.keys())


def _version(package: str) -> str:
    """Return a version, or `MISSING`. A task's pages must open after a package is removed."""
    try:
        return version(package)
    except PackageNotFoundError:
        return MISSING
