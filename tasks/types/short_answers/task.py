"""The task type `short-answers`, and its baselines."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from scoring.tallies import Tallies
from scoring.tokenizers import TOKENIZERS
from tasks.base import DECIDED, Checked, ItemTexts, Outline, TaskType
from tasks.common.format_file import read_format, write_format
from tasks.common.options import FORMAT_OPTIONS, Fields
from tasks.common.parts import same_or_by_part
from tasks.common.proposals import Proposal, preview_table, previewed_items
from tasks.common.survey import ColumnSurvey, Roles
from tasks.common.tags import with_tags
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.item_view import Block
from tasks.problems import Problem, Refused
from tasks.reading import limits
from tasks.reading.files import File
from tasks.reading.size_check import in_bulk
from tasks.scheme import Scheme
from tasks.score_check import IdealRun
from tasks.tables.model import Table
from tasks.types.short_answers.gold import Gold, is_impossible, read_gold
from tasks.types.short_answers.item_view import explain_answer
from tasks.types.short_answers.measures import make_scheme, outline_questions, tally_answers
from tasks.types.short_answers.options import ANSWER, OPTIONS
from tasks.types.short_answers.proposal import answers_for, propose_answers
from tasks.types.short_answers.runs import Answers, check_run, write_run
from tasks.types.short_answers.sheet import PLAUSIBLE, Sheet, read_sheet_rows, sheet_of_rows

# The options that the check of a run needs.
CHECK_OPTIONS = (*FORMAT_OPTIONS, "inputs", "answer")

_SENTENCE_END = re.compile(r"(?<=[.!?।])\s+|(?<=[。！？])")


class ShortAnswers(TaskType[Gold, Sheet, Answers]):
    name = "short-answers"
    title = gettext_noop("Short answers (F1 and exact match, as in SQuAD)")
    version = "1"
    declared_options = OPTIONS
    names_decide_parts = True

    @in_bulk
    def read_gold(self, files: Sequence[File]) -> Gold:
        return read_gold(files, self.options, _answer_field(self.options))

    def gold_warnings(self, gold: Gold) -> Sequence[Problem]:
        return gold.warnings

    def make_sheet(self, gold: Gold) -> list[File]:
        sheet = gold.sheet
        rows = sheet.catalog.write("sheet", lambda item: {**sheet.inputs[item], sheet.answer: ""})
        return [*rows, write_format(self, CHECK_OPTIONS)]

    @in_bulk
    def read_sheet(self, files: Sequence[File], documents: Sequence[File] = ()) -> Sheet:
        described = read_format(self, CHECK_OPTIONS, files)
        options = {**self.options, **(described.options if described else {})}
        fields, answer = Fields.of(options), _answer_field(options)
        return sheet_of_rows(*read_sheet_rows(files, fields, answer), fields, answer, ())

    def holds_answers(self, sheet_files: Sequence[File]) -> bool:
        """Return whether the files have answers, or still tell which questions have none."""
        if super().holds_answers(sheet_files):
            return True
        with suppress(Refused):
            fields, answer = Fields.of(self.options), _answer_field(self.options)
            rows = read_sheet_rows(sheet_files, fields, answer)[1].values()
            return any(is_impossible(row) or row.get(PLAUSIBLE) for row in rows)
        return False

    def sheet_of(self, gold: Gold) -> Sheet:
        return gold.sheet

    def items(self, sheet: Sheet) -> Sequence[str]:
        return sheet.catalog.items

    def find_item(self, spelling: str, sheet: Sheet) -> str:
        return sheet.catalog.find(spelling)

    @in_bulk
    def check(self, files: Sequence[File], sheet: Sheet) -> Checked[Answers]:
        return check_run(files, sheet)

    def tally(self, answers: Answers, gold: Gold) -> Tallies:
        return tally_answers(answers, gold)

    def outline(self, gold: Gold) -> Outline:
        decided = {DECIDED: {"chosen_tokenizer": same_or_by_part(gold.tokenizers)}}
        return {**gold.sheet.catalog.outline(), **outline_questions(gold), **decided}

    def scheme(self, outline: Outline) -> Scheme:
        return with_tags(make_scheme(outline), outline)

    def explain_item(self, item: str, answers: Answers, gold: Gold) -> Sequence[Block]:
        inputs, split = gold.sheet.inputs[item], gold.split_of(item)
        return explain_answer(answers.get(item, ""), gold.references[item], inputs, split)

    def item_texts(self, answers: Answers, sheet: Sheet, gold: Gold | None) -> list[ItemTexts]:
        asked = gold.sheet if gold else sheet

        def texts(item: str, part: str) -> ItemTexts:
            inputs = asked.texts(item) or (sheet.texts(item) if item in sheet.inputs else [])
            references = (gold.references[item] or [""]) if gold else []
            return ItemTexts(item, "\n\n".join(inputs), references, answers.get(item), part)

        return [texts(item, part) for item, part in asked.catalog.part_by_item.items()]

    def baselines(self) -> Mapping[str, str]:
        return {
            "sentence": _("The passage's sentence that shares the most words with the question"),
            "no-answer": _("No answer to any question"),
        }

    def make_baseline(self, name: str, gold: Gold) -> list[File]:
        answer = {"sentence": _nearest_sentence, "no-answer": _no_answer}[name]
        return write_run(name, gold.sheet, lambda item: answer(gold.sheet.texts(item)))

    @classmethod
    def propose(cls, files: Sequence[File]) -> Proposal | None:
        with suppress(Refused):
            return propose_answers(files)
        return None

    @classmethod
    def propose_for(cls, found: ColumnSurvey, roles: Roles) -> Proposal | None:
        return answers_for(found, roles)

    def preview(self, gold: Gold) -> Table:
        sheet, label = gold.sheet, _("Right answers")
        hidden = {
            item: {label: " | ".join(gold.references[item]) or _("Unanswerable")}
            for item in previewed_items(sheet.catalog)
        }
        notes = [_("Tokenizer: {name}.").format(name=same_or_by_part(gold.tokenizers))]
        if count := sum(not texts for texts in gold.references.values()):
            notes.append(_("Unanswerable questions: {count}.").format(count=f"{count:,}"))
        if gold.grouped_by:
            wording = _("Questions with the same {field} are resampled together.")
            notes.append(wording.format(field=gold.grouped_by))
        return preview_table(sheet.catalog, sheet.inputs, hidden, notes)

    def ideal_run(self, gold: Gold) -> IdealRun:
        def first(item: str) -> str:
            return next(filter(gold.split_of(item), gold.references[item]), "")

        description = _("The run has the first right answer to each question.")
        return IdealRun(write_run("gold", gold.sheet, first), description)

    def make_sample(self, sheet: Sheet) -> list[File]:
        return write_run("sample", sheet, lambda item: "Your answer goes here.")


def _answer_field(options: Mapping[str, object]) -> str:
    return str(options[ANSWER.name] or ANSWER.default)


def _no_answer(texts: Sequence[str]) -> str:
    return ""


def _nearest_sentence(texts: Sequence[str]) -> str:
    """Return the sentence of the longest text that shares the most words with the other texts."""
    *others, passage = sorted(texts, key=len) or [""]
    words = TOKENIZERS["words"]
    asked = set(words(" ".join(others)))
    sentences = _SENTENCE_END.split(passage[: limits.TEXT_CHARACTERS])
    return max(sentences, key=lambda sentence: len(asked.intersection(words(sentence)))).strip()
