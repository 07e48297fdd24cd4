"""The regression task type, with its options and baselines."""

from collections.abc import Mapping, Sequence
from itertools import chain
from random import Random
from statistics import fmean

from scoring.tallies import Tallies
from tasks.base import Outline
from tasks.common.catalog import Catalog, input_blocks, place_of, read_inputs
from tasks.common.options import ROW_OPTIONS, split_fields
from tasks.common.parts import part_subsets
from tasks.common.proposals import Proposal, preview_table, previewed_items
from tasks.common.rows import MISSING_VALUE, field_getter
from tasks.common.survey import ColumnSurvey, Roles, survey
from tasks.common.tabular import Gold, Sheet, Tabular, asked_fields, require_fields
from tasks.common.tags import with_tags
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.item_view import Block
from tasks.options import Option
from tasks.problems import Fault, Findings, quoted
from tasks.reading.files import File
from tasks.reading.numbers import as_number, require_clear_decimals
from tasks.reading.records import Record
from tasks.reading.size_check import in_bulk
from tasks.reading.values import is_blank
from tasks.scheme import Scheme
from tasks.score_check import IdealRun
from tasks.tables.model import Table
from tasks.types.regression.item_view import explain_values
from tasks.types.regression.measures import FieldValues, make_scheme, tally_values
from tasks.types.regression.proposal import propose_values, values_for

NOT_A_NUMBER = Fault(
    "not-a-number",
    gettext_noop("{value} is not a number that can be scored. Write one such as 0.25 or -3."),
)

VALUE = Option(
    "value", "score", gettext_noop("The field or fields with the numbers, separated by commas.")
)


class Regression(Tabular[FieldValues]):
    name = "regression"
    title = gettext_noop("Regression")
    version = "2"
    corrections = {
        "2": gettext_noop(
            "Rows of totals, hidden sheets and formulas with no value are no longer scored, "
            "and a quotation mark in a TSV no longer joins rows."
        )
    }
    declared_options = (VALUE, *ROW_OPTIONS)

    @property
    def answer_fields(self) -> list[str]:
        return split_fields(self.options["value"])

    @classmethod
    def propose(cls, files: Sequence[File]) -> Proposal | None:
        found = survey(files)
        return propose_values(found) if found else None

    @classmethod
    def propose_for(cls, found: ColumnSurvey, roles: Roles) -> Proposal | None:
        return values_for(found, roles)

    @in_bulk
    def read_gold(self, files: Sequence[File]) -> Gold[FieldValues]:
        names, findings = self.answer_fields, Findings()
        catalog, rows = self.read_gold_rows(files)
        require_fields(names, "value", catalog, rows)
        sheet = Sheet(catalog, asked_fields(names, catalog, rows))
        answers = self.read_answers(rows, sheet, findings)
        findings.raise_if_refused()
        return Gold(sheet, answers, read_inputs(rows, catalog.fields, names))

    def uploaded_sheet(self, catalog: Catalog, rows: Mapping[str, Record]) -> Sheet:
        return Sheet(catalog, dict.fromkeys(catalog.parts, self.answer_fields))

    def read_answers(
        self, rows: Mapping[str, Record], sheet: Sheet, findings: Findings
    ) -> dict[str, FieldValues]:
        answers: dict[str, FieldValues] = {}
        require_clear_decimals(rows.values(), chain(*sheet.asked.values()), findings)
        for part, ids in sheet.catalog.parts.items():
            get_fields = field_getter(sheet.asked[part])
            for item in filter(rows.__contains__, ids.values()):
                answers[item] = scores = dict[str, float]()
                for name, value in zip(sheet.asked[part], get_fields(rows[item]), strict=True):
                    if (number := as_number(value, decimal_commas=True)) is not None:
                        scores[name] = number
                    else:
                        fault = MISSING_VALUE if is_blank(value) else NOT_A_NUMBER
                        place = place_of(rows[item], item, name)
                        findings.refuse(fault(place, value=quoted(value)))
        return answers

    def tally(self, answers: Mapping[str, FieldValues], gold: Gold[FieldValues]) -> Tallies:
        return tally_values(answers, gold, self.answer_fields)

    def outline(self, gold: Gold[FieldValues]) -> Outline:
        return gold.sheet.catalog.outline()

    def scheme(self, outline: Outline) -> Scheme:
        return with_tags(make_scheme(self.answer_fields, part_subsets(outline)), outline)

    def explain_item(
        self, item: str, answers: Mapping[str, FieldValues], gold: Gold[FieldValues]
    ) -> Sequence[Block]:
        table = explain_values(gold.answers[item], answers.get(item, {}))
        return [*input_blocks(gold.inputs[item]), table]

    def baselines(self) -> Mapping[str, str]:
        return {
            "mean": _("The gold's mean in each part; a constant has no correlation"),
            "random": _("Numbers drawn at random from the range of each part's gold"),
        }

    def make_baseline(self, name: str, gold: Gold[FieldValues]) -> list[File]:
        if name not in self.baselines():
            raise KeyError(name)
        random, catalog = Random(0), gold.sheet.catalog
        run: dict[str, dict[str, float]] = {item: {} for item in catalog.items}
        for part, ids in catalog.parts.items():
            for field in gold.sheet.asked[part]:
                truths = [gold.answers[item][field] for item in ids.values()]
                mean, ends = fmean(truths), (min(truths), max(truths))
                for item in ids.values():
                    run[item][field] = mean if name == "mean" else random.uniform(*ends)
        return catalog.write(name, run.__getitem__)

    def ideal_run(self, gold: Gold[FieldValues]) -> IdealRun:
        limit = _("A correlation is undefined where a field has the same number for all items.")
        return IdealRun(gold.sheet.catalog.write("gold", gold.answers.__getitem__), limits=[limit])

    def make_sample(self, sheet: Sheet) -> list[File]:
        random, asked = Random(0), sheet.asked_by_item()
        return sheet.catalog.write(
            "sample", lambda item: {name: round(random.random(), 2) for name in asked[item]}
        )

    def preview(self, gold: Gold[FieldValues]) -> Table:
        notes = []
        for name in self.answer_fields:
            values = [scores[name] for scores in gold.answers.values() if name in scores]
            ends = {"least": f"{min(values):g}", "most": f"{max(values):g}"}
            notes.append(_("{field} goes from {least} to {most}.").format(field=name, **ends))
        catalog = gold.sheet.catalog
        answers = {item: gold.answers[item] for item in previewed_items(catalog)}
        return preview_table(catalog, gold.inputs, answers, notes)
