"""Names runs after their files and folders. Paths that differ only in a part are one run."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tasks.common.parts import part_in_name
from tasks.reading.files import File, Found

# Only these are cut off, because a dot may be part of a name: `Llama-3.1`, `input.Sel50`.
_EXTENSIONS = re.compile(
    r"(?<=.)(\.(txt|[ct]sv|xlsx|jsonl?|ndjson|xml|sgml?|conllu?|bio|iob2?|trec|run|res|out|hyp"
    r"|preds?|gz|zip))+$",
    re.IGNORECASE,
)
_TREC_PREFIX = re.compile(r"^input\.(?=.)")
_WMT_NAME = re.compile(r".+\.[a-z]{2,3}-[a-z]{2,3}\.hyp[.-](?P<system>.+)\.[a-z]{2,3}")
_SAYS_NOTHING = re.compile(
    r"((pred|prediction|hyp|out|output|run|submission|answer|result|test)s?[-_. ]?)*", re.IGNORECASE
)


class Entry(NamedTuple):
    """A file or a folder, with the steps of its path as the organizer would type them."""

    found: Found
    steps: tuple[str, ...]
    depth: int  # how many of the last steps name the run; 0 if the organizer typed them all

    @property
    def stem(self) -> str:
        last = self.steps[-1]
        return last if self.found.is_folder else without_extensions(last)

    @property
    def path(self) -> str:
        return "/".join(filter(None, self.steps))


@dataclass(frozen=True)
class FoundRun:
    name: str
    files: list[File]
    paths: list[str]
    other_names: Sequence[str] = ()  # that it would have among fewer files, or among more
    of_team: tuple[str, int] | None = None  # if its name ends in TEAM-NN of a declared team


def without_extensions(name: str) -> str:
    return _EXTENSIONS.sub("", name)


@dataclass
class Group:
    """The entries of one run, with the steps of their path that name no part."""

    above: list[str]
    own: list[str]
    entries: list[Entry] = field(default_factory=list)
    files: list[File] = field(default_factory=list)

    @property
    def says_nothing(self) -> bool:
        """Whether its files have a name such as `predictions`, so that its folder's is better."""
        is_file = not self.entries[0].found.is_folder
        return not self.own or (is_file and bool(_SAYS_NOTHING.fullmatch("/".join(self.own))))

    def names(self, is_alone: bool) -> list[str]:
        """Return the names that it could have, the shortest first."""
        first, folder, own = self.entries[0], self.above[-1:], self.own
        names = [folder] if self.says_nothing and is_alone else []
        names += [own[:1], own, list(first.steps[-first.depth :]) if own else [], [*folder, *own]]
        return [name for steps in names if (name := "/".join(steps).strip())]


def is_part(name: str, parts: Collection[str]) -> bool:
    return any(not _without_part(name, part) for part in parts)


def group_entries(entries: Iterable[Entry], parts: Collection[str]) -> list[Group]:
    """Join the entries whose paths differ only in a part."""
    groups: dict[object, Group] = {}
    for entry in entries:
        steps, start = _without_parts(entry, parts)
        above, own = steps[: -entry.depth], steps[-entry.depth :]
        named = Group([step for step in above if step], [step for step in own if step])
        key = entry.found.path if start is None else (*named.above, *named.own)
        group = groups.setdefault(key, named)
        group.entries.append(entry)
        # The check reads the part from a file's name, or from its folders.
        end = None if entry.found.is_folder else -1
        folders = () if start is None else entry.steps[start:end]
        group.files += [
            replace(file, name="/".join([*folders, file.name])) for file in entry.found.files
        ]
    return list(groups.values())


def _without_parts(entry: Entry, parts: Collection[str]) -> tuple[list[str], int | None]:
    """Return the steps without the part that they name, and the last step that names it."""
    steps = [*entry.steps[:-1], _TREC_PREFIX.sub("", entry.stem)]
    inner = entry.found.files if entry.found.is_folder else ()
    if any(part_in_name(file.name, parts) for file in inner):
        return steps, None
    start = None
    if wmt := _WMT_NAME.fullmatch(steps[-1]):
        steps[-1], start = wmt["system"], len(steps) - 1
    for index in reversed(range(max(0, len(steps) - entry.depth - 1), len(steps))):
        if start is None and (part := part_in_name(steps[index], parts)):
            steps[index], start = _without_part(steps[index], part), index
        elif index != start and is_part(steps[index], parts):
            steps[index] = ""
    return steps, start


def name_groups(groups: Sequence[Group]) -> list[FoundRun]:
    """Give each run its shortest name that no other run could have."""
    neighbours = Counter(tuple(group.above) for group in groups)
    choices = [group.names(neighbours[tuple(group.above)] == 1) for group in groups]
    claims = Counter(name for names in choices for name in set(names))
    runs = []
    for group, names in zip(groups, choices, strict=True):
        paths = [entry.path for entry in group.entries]
        name = next((name for name in names if claims[name] == 1), paths[0])
        is_bare = not (group.above or group.own)  # as `de.txt` and `fr.txt` are
        others = [*names, *group.above[-1:], paths[0]]
        runs.append(FoundRun("run" if is_bare else name, group.files, paths, others))
    return sorted(runs, key=lambda run: _in_order(run.name))


def _without_part(name: str, part: str) -> str:
    """Return `sys` for `sys.en-de.de` and the part `en-de`. Its words may also stand apart."""
    words = [re.escape(word) for word in re.findall(r"[^\W_]+", part)]
    whole = r"[\W_]+".join(words)
    spelled = re.compile(rf"(^|[-_. ]+|(?<=\W)){whole}(?![^\W_])", re.IGNORECASE)
    if spelled.search(name):
        rest = spelled.sub("", re.sub(rf"(?<={words[-1]})\.{words[-1]}$", "", name), count=1)
    else:
        rest = re.sub(rf"(^|[\W_])({'|'.join(words)})(?![^\W_])", "", name, flags=re.IGNORECASE)
    return re.sub(r"\(\)|\[\]", "", rest).strip("-_. ")


def _in_order(name: str) -> tuple[str, str]:
    """Return a key by which `run2` comes before `run10`."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), name.casefold()), name
