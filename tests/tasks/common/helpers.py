import io
import json

import pytest
from openpyxl import Workbook

from tasks.common.catalog import read_catalog
from tasks.common.options import Fields
from tasks.problems import Findings, Refused
from tasks.reading.files import File


def csv_file(text, name="file.csv"):
    return File(name, text.encode())


def json_file(rows, name="file.json"):
    return File(name, json.dumps(rows).encode())


def workbook(*rows):
    book, buffer = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def scored(task, run, gold_files):
    """As the portal does it: through the written sheet, and an outline that was stored."""
    gold = task.read_gold(gold_files)
    checked = task.check(run, task.read_sheet(task.make_sheet(gold)))
    outline = json.loads(json.dumps(task.outline(gold), sort_keys=True))
    return task.scheme(outline).scores(task.tally(checked.answers, gold))


def refusal(action, *arguments):
    with pytest.raises(Refused) as caught:
        action(*arguments)
    return [(p.code, p.place.line, p.place.field) for p in caught.value.problems]


def files(**texts):
    return [File(f"{stem}.csv", text.encode()) for stem, text in texts.items()]


def catalog_of(gold, **fields):
    findings = Findings()
    catalog, _ = read_catalog(gold, Fields(**fields), findings)
    findings.raise_if_refused()
    return catalog


def json_lines(rows, name="file.jsonl"):
    return File(name, "".join(json.dumps(row) + "\n" for row in rows).encode())


def with_sheet_alone(task, gold_files, *runs):
    """Return the sheet, once it has checked the sample run and `runs` with no options given."""
    gold, plain = task.read_gold(gold_files), type(task)()
    sheet_files = task.make_sheet(gold)
    sheet = plain.read_sheet(sheet_files)
    for run in (task.make_sample(task.read_sheet(sheet_files)), *runs):
        assert plain.check(run, sheet).answers == task.check(run, task.sheet_of(gold)).answers
    return sheet_files
