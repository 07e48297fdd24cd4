"""Writes the README of an archive. It is in English, and holds no score."""

from django.utils import translation

from portal.releases.archive.record import Record, Task
from tasks.judging.base import JUDGED_SAMPLE
from tasks.judging.model_scores import gold_note
from tasks.tables.markdown import escape

_TEXT = """\
# {title}

The runs, judgments and scores of this shared task: {which}.
Written by {software}, in version {version} of its archive format.

{tasks}
{samples}
## Files

| file | holds |
|---|---|
| `record.json` | configuration, teams, runs, judgments, every score unrounded, and signatures |
| `scores.csv` | a row for each score and rank; an empty value is undefined |
| `judgments.csv` | a row for each grade |
| `tasks/PHASE/TASK/runs/` | each run's files, byte for byte as they were sent |
| `tasks/PHASE/TASK/redacted-runs/` | in their place, copies of the runs that repeat input text |
| `tasks/PHASE/TASK/gold/`, `sheets/`, `documents/` | only where the table above says so |
| `tasks/PHASE/TASK/item-values/` | with the gold, each run's values of the external measures |
| `SHA256SUMS` | the digest of every other file |

A signature names all that decides a number: the task's type, the scorer's version, its options,
its dictionaries and the gold. `record.json` also has the digest of each file that is left out.

## Verifying

With formalrun installed, and with no server or database:

    formalrun verify ARCHIVE.zip{gold_flag}

It checks every digest, scores each run again, computes people's and models' scores from their
grades, and names each number that differs and whatever it could not check. External scores, from a
script or an imported table, are computed from their item values or the sums of those, which it
takes on trust.{gold_advice}
`sha256sum -c SHA256SUMS` checks the unpacked files alone.

## Left out

Runs that were withdrawn or hidden by the date above, accounts and e-mail addresses, and
assessors' comments and timings.
Assessors have pseudonyms, which differ from task to task. Without the gold, the archive also lacks
what would give it away: trivial baselines' files, copies of a gold file, the judgments from
which gold was made, and external item values.
Without the sheets, it also lacks their text. A run that repeats it, such as a filled-in sheet, is
here with those fields emptied, or is left out if that would change its answers. Text that is part
of an answer, or that names an item, stays.

## Licence and citation

The record that this file was deposited with states its licence and how to cite it.
"""
_GOLD_ADVICE = """
Ask the organizers for the gold. PATH is a file, a zip or a folder, and the option may be repeated;
gold, sheets and documents are found in it by their digests, whatever they are called."""


@translation.override("en")
def readme(record: Record) -> str:
    lacks_gold = any(f.path is None for t in record.tasks if t.basis for f in t.basis.gold)
    header = ["| task | title | type | runs | gold | sheets | documents |", "|---" * 7 + "|"]
    release = f"the release “{_text(record.release)}”" if record.release else "the results"
    return _TEXT.format(
        title=_text(record.campaign["title"]),
        which=f"{release} of {record.date}",
        software=record.software,
        version=record.version,
        tasks="\n".join([*header, *map(_row, record.tasks)]),
        samples="".join(_sample(task) + _models(task) for task in record.tasks),
        gold_flag=" --gold PATH" if lacks_gold else "",
        gold_advice=_GOLD_ADVICE if lacks_gold else "",
    )


def _row(task: Task) -> str:
    sheets = [file for sheet in task.sheets for file in sheet]
    held = [
        "none" if not files else "included" if files[0].path else "left out"
        for files in (task.basis.gold if task.basis else [], sheets, task.documents)
    ]
    cells = [f"`{task.name}`", _text(task.title), f"`{task.type}`", str(len(task.runs)), *held]
    return f"| {' | '.join(cells)} |"


def _sample(task: Task) -> str:
    if not (sample := task.basis and task.basis.outline.get(JUDGED_SAMPLE)):
        return ""
    wording = "\nThe scores of `{}` are over the {} of {} items that were judged.\n"
    return wording.format(task.name, *sample)


def _models(task: Task) -> str:
    wording = "\nIn `{}`, the assessor and the measures `{}` are not people's ({}).\n"
    lines = [wording.format(task.name, x.assessor, _text(str(x))) for x in task.model_labels()]
    if task.basis and (note := gold_note([(m.label, m.grades) for m in task.basis.models])):
        lines.append(f"\nThe gold of `{task.name}`: {_text(note)}\n")
    return "".join(lines)


def _text(text: str) -> str:
    return escape(" ".join(text.split()))
