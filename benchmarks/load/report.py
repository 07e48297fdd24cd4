"""Figures, each beside its target."""

import math
from collections.abc import Iterable


def p95(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(0.95 * len(ordered)) - 1] if ordered else math.inf


class Report:
    def __init__(self, title: str) -> None:
        self.missed = False
        print(title, flush=True)

    def figure(self, name: str, value: object) -> None:
        print(f"  {name:<46} {value}", flush=True)

    def target(self, name: str, value: object, target: str, is_met: bool) -> None:
        self.missed |= not is_met
        self.figure(name, f"{value!s:<12} target: {target}{'' if is_met else '  MISSED'}")

    def none(self, name: str, count: int) -> None:
        self.target(name, count, "0", count == 0)

    def under(self, name: str, value: float, limit: float, unit: str) -> None:
        self.target(name, f"{value:,.0f} {unit}", f"under {limit:,} {unit}", value < limit)
