"""The gold: qrels, and the topics that a round of judging left out of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tasks.common.catalog import Catalog
from tasks.common.options import Fields
from tasks.common.parts import name_parts, read_lines, text_file, without_extension
from tasks.problems import Findings
from tasks.reading.files import File
from tasks.types.ranking import trec

# Each line has a topic, and then its part if there are parts. The qrels stay plain for other tools.
UNJUDGED = "unjudged-topics"


@dataclass(frozen=True)
class Gold:
    catalog: Catalog
    grades: trec.Grades  # by item
    unjudged: Sequence[tuple[str, str]] = ()  # each one's part and topic


def read_gold(files: Sequence[File], parts_rule: str) -> Gold:
    qrels = [file for file in files if file.base_name != f"{UNJUDGED}.txt"] or files
    lines = (line.split() for file in files if file not in qrels for line in read_lines(file))
    unjudged = [("".join(words[1:]), words[0]) for words in lines if words]
    names = name_parts([file.name for file in qrels], parts_rule)
    if any(part for part, _topic in unjudged):  # the names may have too little to compare now
        names = {f.name: without_extension(f.base_name).removeprefix("qrels_") for f in qrels}
    findings, parts = Findings(), dict[str, trec.Grades]()
    for file in qrels:
        trec.read_qrels(file, parts.setdefault(names[file.name], {}), findings)
    findings.raise_if_refused()
    catalog = Catalog.of(Fields(), parts)
    left = {(part, topic) for part, topic in unjudged if topic not in parts.get(part, ())}
    return Gold(catalog, catalog.by_item(parts), sorted(left))


def write_gold(sheet: Catalog, grades: Mapping[str, Mapping[str, int]]) -> list[File]:
    """Return a file of qrels for each part, and a list of the sheet's topics that they lack."""
    files, unjudged = [], []
    for part, items in sheet.parts.items():
        lines = [
            f"{topic} 0 {document} {grade}"
            for topic, item in items.items()
            for document, grade in sorted(grades.get(item, {}).items())
        ]
        files += [text_file("qrels", part, lines)] if lines else []
        unjudged += [f"{t} {part}".strip() for t, item in items.items() if not grades.get(item)]
    return [*files, text_file(UNJUDGED, "", unjudged)] if unjudged else files
