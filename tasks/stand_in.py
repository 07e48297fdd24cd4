"""Takes the place of a type that cannot be loaded, so that its campaign's pages still open."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from scoring.measures import Measure
from tasks.base import AnyTaskType, Outline, TaskType
from tasks.problems import Problem, Refused
from tasks.scheme import Layout, Scheme, Shown


def stand_in(type_name: str, problem: Problem) -> type[AnyTaskType]:
    """A type that refuses every file with this problem, and has it as its one table's title."""

    class StandIn(TaskType[Any, Any, Any]):
        name = title = type_name
        version = ""

        def __init__(self, options: Mapping[str, object] | None = None) -> None:
            self.options = dict(options or {})

        def refuse(self, *arguments: object, **keywords: object) -> NoReturn:
            raise Refused(problem)

        read_gold = make_sheet = read_sheet = items = check = tally = refuse

        def scheme(self, outline: Outline) -> Scheme:
            nothing = Measure("unavailable", "–", lambda sums: np.array(np.nan))
            table = Layout("main", problem.message, [Shown(nothing.name, nothing.label)])
            return Scheme([nothing], nothing.name, [table])

    return StandIn
