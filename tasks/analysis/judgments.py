"""A round's judgments as the ratings on which agreement is measured."""

from collections.abc import Mapping, Sequence
from functools import cache

from tasks.annotations import Ratings
from tasks.i18n import gettext as _
from tasks.judging import Form, Grades
from tasks.judging_scores import readings


def ratings_of(form: Form, units: Sequence[Mapping[str, Grades]]) -> list[Ratings]:
    """Each unit comes with its grades by assessor.

    A question with a grade off the scale, such as X, is nominal. It is also ordinal once for each
    value that the results give that grade.
    """

    def numbers(question: str, values: Mapping[str, float]) -> list[dict[str, float]]:
        @cache  # a large round has many units that the same people graded alike
        def of(codes: tuple[tuple[str, str], ...]) -> dict[str, float]:
            return {who: values[code] for who, code in codes if code in values}

        return [of(tuple((who, g.get(question, "")) for who, g in u.items())) for u in units]

    found = []
    for question in form.questions:
        scales = [reading for reading in readings(form) if reading.question == question.name]
        if len(question.ordinal_values) < len(question.grades):
            label = _(question.label)
            label = f"{label} ({'/'.join(question.codes)})" if scales else label
            categories = {code: number for number, code in enumerate(question.codes)}
            found.append(Ratings(label, numbers(question.name, categories), ordinal=False))
        found += [Ratings(s.label, numbers(question.name, s.values), ordinal=True) for s in scales]
    return found
