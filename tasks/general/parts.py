"""Parts, such as languages, as file names tell them."""

import re
from collections.abc import Collection, Iterable, Sequence

from tasks.base import Outline
from tasks.i18n import gettext as _
from tasks.scheme import WHOLE, Layout, Shown, Subset

PART = "part"  # the tag in the tallies, and the field by which any run may name a row's part

_EXTENSION = re.compile(r"\.(csv|tsv|xlsx|jsonl?|ndjson|txt|zip|gz)(?=[./]|$)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")


def name_parts(file_names: Sequence[str]) -> dict[str, str]:
    """Each file's part: what sets its name apart, as `eng` does in `gold_eng.csv`.

    A single file has no parts. Folders count only where two files have the same name.
    """
    paths = [_EXTENSION.sub("", name) for name in file_names]
    stems = [path.rpartition("/")[2] for path in paths]
    names = stems if len(set(stems)) == len(set(paths)) else paths
    if len(set(names)) < 2:
        return dict.fromkeys(file_names, WHOLE)
    words = [list(_WORD.finditer(name)) for name in names]
    for end in (0, -1):
        while min(map(len, words)) > 1 and len({found[end][0] for found in words}) == 1:
            for found in words:
                del found[end]
    return {
        file: file_stem(name[found[0].start() : found[-1].end()] if found else name)
        for file, name, found in zip(file_names, names, words, strict=True)
    }


def part_in_name(file_name: str, parts: Collection[str]) -> str | None:
    """The one part that a run's file is named after. The file's own name outweighs its folders."""
    steps = _EXTENSION.sub("", file_name).split("/")
    wanted = {part: _words(part) for part in parts}
    for start in reversed(range(len(steps))):
        words = _words("/".join(steps[start:]))
        fitting = [part for part in parts if wanted[part] and wanted[part] <= words]
        # `pt-br` outweighs `pt`.
        best = [p for p in fitting if not any(wanted[p] < wanted[other] for other in fitting)]
        if len(best) > 1:  # `en-de` and `de-en` have the same words
            spelled = "-{}-".format("-".join(_WORD.findall("/".join(steps[start:]).casefold())))
            best = [p for p in best if f"-{'-'.join(_WORD.findall(p.casefold()))}-" in spelled]
        if len(best) == 1:
            return best[0]
    return None


def file_stem(part: str) -> str:
    return re.sub(r"[^\w-]+", "-", part)


def part_subsets(outline: Outline) -> list[Subset]:
    """For a scheme, from an outline that holds `Catalog.outline()`."""
    return [Subset(part, part, PART, part, is_part=True) for part in outline.get("parts", ())]


def part_layouts(parts: Sequence[Subset], measure: str, label: str) -> list[Layout]:
    """One measure in each part, if there are parts. A run's page shows those that it entered."""
    columns = [Shown(f"{part.name}.{measure}", part.label) for part in parts]
    return (
        [Layout("by-part", _("{measure} by part").format(measure=label), columns)] if parts else []
    )


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message."""
    found = list(names)
    return ", ".join(found[:most]) + (", …" if len(found) > most else "")


def _words(name: str) -> frozenset[str]:
    return frozenset(_WORD.findall(name.casefold()))
