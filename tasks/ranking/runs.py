"""Matches a run's topics to the sheet's."""

from collections.abc import Iterator, Sequence

from tasks.base import Checked
from tasks.general.catalog import Catalog
from tasks.general.parts import listed, part_in_name
from tasks.general.text_files import UNCLEAR_PART
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place
from tasks.ranking.trec import Scores, read_run
from tasks.reading.files import File
from tasks.scheme import Coverage

NO_KNOWN_TOPIC = Fault(
    "no-known-topic",
    gettext_noop(
        "No topic in this file is on the sheet. Is it for another task or phase? "
        "Spell the topics as the sheet does: {topics}."
    ),
)
TOPIC_IN_TWO_FILES = Fault(
    "topic-in-two-files",
    gettext_noop("Another file ranks this topic too. Send one run at a time."),
)
TOO_DEEP = Fault(
    "too-deep",
    gettext_noop("This topic has {count} documents. Keep only the best {limit}."),
)
UNKNOWN_TOPICS = Fault(
    "unknown-topics", gettext_noop("These topics are not on the sheet, and are ignored: {topics}.")
)
MISSING_TOPICS = Fault(
    "missing-topics", gettext_noop("These topics have no documents, so they score 0: {topics}.")
)


def check_run(files: Sequence[File], catalog: Catalog, depth: int) -> Checked[Scores]:
    """The documents for each item. Within a part that the run enters, none is an answer too."""
    findings = Findings()
    answers: Scores = {}
    for file in files:
        for item, ranked in _known_topics(file, catalog, findings):
            if answers.setdefault(item, ranked) is not ranked:
                findings.refuse(TOPIC_IN_TWO_FILES(Place(file.name, item=item)))
            elif 0 < depth < len(ranked):
                place = Place(file.name, item=item)
                findings.refuse(TOO_DEEP(place, count=len(ranked), limit=depth))
    findings.raise_if_refused()
    for part, items in catalog.parts.items():
        missing = {topic: item for topic, item in items.items() if item not in answers}
        if 0 < len(missing) < len(items):
            findings.warn(MISSING_TOPICS(Place(field=part), topics=listed(missing)))
            answers |= {item: {} for item in missing.values()}
    return Checked(answers, Coverage(len(answers), len(catalog.items)), findings.warnings)


def _known_topics(
    file: File, catalog: Catalog, findings: Findings
) -> Iterator[tuple[str, dict[str, float]]]:
    if not (scores := read_run(file, findings)):
        return
    place = Place(file.name)
    if catalog.part_by_id:
        items = {topic: catalog.find(topic) for topic in catalog.part_by_id}
    elif (part := part_in_name(file.name, catalog.parts)) is not None:
        items = dict(catalog.parts[part])
    else:
        findings.refuse(UNCLEAR_PART(place, parts=listed(catalog.part_names)))
        return
    unknown = [topic for topic in scores if topic not in items]
    if len(unknown) == len(scores):
        findings.refuse(NO_KNOWN_TOPIC(place, topics=listed(items)))
    elif unknown:
        findings.warn(UNKNOWN_TOPICS(place, topics=listed(unknown)))
    yield from ((items[topic], ranked) for topic, ranked in scores.items() if topic in items)
