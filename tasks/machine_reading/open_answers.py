"""Open answers that the key does not foresee, and gold that accepts more of them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tasks.machine_reading.lines import write_tests
from tasks.machine_reading.questions import OPEN, Answers, Exam, Question, normalize
from tasks.reading.files import File


class Unmatched(NamedTuple):
    item: str
    key: str  # equal for spellings that score alike
    text: str


def unmatched_answers(answers: Answers, gold: Exam) -> list[Unmatched]:
    """Each once, whichever phases gave it. Mere punctuation can never be right, and is left out."""
    found: dict[tuple[str, str], Unmatched] = {}
    for item, (_, question) in gold.items.items():
        texts = (given[item].answer for given in answers.values() if item in given)
        for text in filter(None, texts):
            if question.form == OPEN and (key := normalize(text)) and not question.accepts(text):
                found.setdefault((item, key), Unmatched(item, key, text))
    return list(found.values())


def gold_accepting(gold: Exam, more: Mapping[str, Iterable[str]]) -> File:
    """The gold as JSON Lines, under the same item ids, with these answers to its items added."""

    def answers(item: str, question: Question) -> Iterable[str]:
        return dict.fromkeys([*question.answers, *more.get(item, ())])

    return write_tests("gold.jsonl", gold.with_answers(answers).tests)
