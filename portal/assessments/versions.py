"""Version stamps, by which a page or an exported row says what was stored when it was made."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from portal.assessments.models import Adjudication, Round
from portal.assessments.subjects import Subject, named_by
from portal.digests import short_digest
from tasks.judging.base import Grades


def adjudications_version(adjudications: Iterable[Adjudication]) -> str:
    """Return the version of all the adjudications that one unit has in a round."""
    digests = (short_digest(named_by(a), a.grades, a.comment) for a in adjudications)
    return short_digest(sorted(digests))


class RowVersion(NamedTuple):
    """Digests of what an exported row is about, and of what was stored for it then."""

    subject: str
    values: str
    left_out: bool

    @classmethod
    def of(
        cls,
        round: Round,
        about: tuple[int, Subject, int | None],
        grades: Grades,
        comment: str,
        left_out: bool,
    ) -> Self:
        """Return a row's version. `about` holds the ids of its unit, run and assessor."""
        subject = short_digest(round.pk, int(round.created.timestamp()), about)
        return cls(subject, short_digest(grades, comment), left_out)

    @classmethod
    def read(cls, text: str) -> Self | None:
        match text.split("-"):
            case ["v", subject, values, "0" | "1" as left_out]:
                return cls(subject, values, left_out == "1")
        return None

    def __str__(self) -> str:
        return f"v-{self.subject}-{self.values}-{self.left_out:d}"
