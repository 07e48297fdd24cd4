"""A type that takes its formats from the readers in `tasks.plugin`."""

from tasks import plugin as fr
from tasks.testing import check_contract
from tests.tasks.common.helpers import csv_file, json_file, scored


class ExactMatch(fr.TaskType):
    name, title, version = "exact", "Exact match", "1"
    declared_options = fr.ROW_OPTIONS

    def read_gold(self, files):
        return fr.read_gold_catalog(files, fr.Fields.of(self.options), ["answer"])

    def make_sheet(self, gold):
        catalog, rows = gold
        inputs = fr.read_inputs(rows, catalog.fields, ["answer"])
        return catalog.write("sheet", lambda item: {**inputs[item], "answer": ""})

    def read_sheet(self, files, documents=()):
        findings = fr.Findings()
        catalog, _rows = fr.read_catalog(files, fr.Fields.of(self.options), findings, ["answer"])
        findings.raise_if_refused()
        return catalog

    def items(self, sheet):
        return sheet.items

    def check(self, files, sheet):
        findings = fr.Findings()
        rows = fr.match_run(files, sheet, findings, ["answer"])
        findings.raise_if_refused()
        answers = {item: row.get("answer") for item, row in rows.items()}
        return fr.Checked(answers, fr.Coverage(len(answers), len(sheet.items)))

    def tally(self, answers, gold):
        catalog, rows = gold
        right = {i: {"right": a == rows[i].get("answer"), "items": 1} for i, a in answers.items()}
        tallies = (fr.Tally(item, right.get(item), catalog.tags_of(item)) for item in rows)
        return fr.Tallies.of(["right", "items"], tallies)

    def outline(self, gold):
        return gold[0].outline()

    def scheme(self, outline):
        measure = fr.Measure("exact", "Exact", fr.ratio("right", "items"))
        table = fr.Layout("main", "Exact match", [fr.Shown("exact", "Exact")])
        return fr.with_tags(
            fr.Scheme([measure], "exact", [table], fr.part_subsets(outline)), outline
        )


def test_a_plugin_gets_every_format():
    task = ExactMatch({"records": "data[].qas[]", "tags": "level", "aligned": True})
    questions = [{"id": "b", "answer": "Oslo", "level": 1}, {"id": "a", "answer": "x", "level": 2}]
    gold = [json_file({"data": [{"text": "Made up.", "qas": questions}]})]
    for run in (json_file({"a": "y", "b": "Oslo"}), csv_file("Oslo\ny\n", "run.txt")):
        measures = scored(task, [run], gold).measures
        assert measures == {"exact": 0.5, "level=1.exact": 1, "level=2.exact": 0}
    check_contract(task, gold, [run], secrets=["Oslo"])
