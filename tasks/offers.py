"""Asks every task type what it makes of a gold, and decides whether one reading is sure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from tasks.common.proposals import CERTAIN, POSSIBLE, Deriving, Proposal, Proposing
from tasks.common.survey import ColumnSurvey, Roles
from tasks.reading.files import File
from tasks.registry import task_type, type_names


@dataclass(frozen=True)
class Offers:
    """The proposals of the types that have one, by the type's name, the most confident first."""

    proposals: Mapping[str, Proposal]

    @classmethod
    def for_files(cls, files: Sequence[File]) -> Self:
        kinds = {name: task_type(name) for name in type_names()}
        return cls._of({n: k.propose(files) for n, k in kinds.items() if issubclass(k, Proposing)})

    @classmethod
    def for_roles(cls, found: ColumnSurvey, roles: Roles) -> Self:
        """Return the types that can score the answers that the organizer chose."""
        proposals = {}
        for name in type_names():
            if issubclass(kind := task_type(name), Deriving) and issubclass(kind, Proposing):
                proposals[name] = kind.propose_for(found, roles)
        return cls._of(proposals)

    @classmethod
    def _of(cls, proposals: Mapping[str, Proposal | None]) -> Self:
        made = [(name, proposal) for name, proposal in proposals.items() if proposal]
        return cls(dict(sorted(made, key=lambda pair: -pair[1].confidence)))

    @property
    def best(self) -> str:
        return next(iter(self.proposals), "")

    @property
    def is_sure(self) -> bool:
        """Return whether one type is certain, and more so than any other."""
        first, second, *_others = [*(p.confidence for p in self.proposals.values()), 0, 0]
        return first >= CERTAIN and first > second

    @property
    def readings(self) -> Mapping[str, Proposal]:
        """Return the proposals that are worth a choice: none that only guesses at the fields."""
        return {
            name: proposal
            for name, proposal in self.proposals.items()
            if proposal.confidence >= (CERTAIN if proposal.roles else POSSIBLE)
        }
