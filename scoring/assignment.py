"""Who judges what. The same seed and input give the same answer, in whatever order they come."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

Teams = Mapping[str, str]  # each person's team, or "" for none


@dataclass(frozen=True)
class Lot:
    """What is handed out in one piece: a unit, or all the units of an item."""

    key: str
    teams: frozenset[str] = frozenset()  # whose work it is
    runs: frozenset[str] = frozenset()  # each is spread evenly over the assessors
    size: int = 1
    held_by: frozenset[str] = frozenset()  # who has it already, and keeps it
    extra: int = 0  # further people that it needs, since some holders judged it for other runs only


def assign(
    lots: Iterable[Lot], assessors: Teams, organizers: Teams, copies: int, seed: int
) -> dict[str, list[str]]:
    """For each lot, who gets it in addition, so that `copies` people judge it where they can.

    A lot goes to those who have seen least of its runs, so that a lenient assessor lifts all
    runs alike; among them, to those with least work. No one gets their own team's work. If that
    leaves no one, one organizer does, from another team if there is one.
    """
    random = Random(seed)
    ordered = sorted(lots, key=lambda lot: lot.key)
    random.shuffle(ordered)
    # Lots that several runs share go first: a run's own lots can then even out what they left.
    ordered.sort(key=lambda lot: (-len(lot.runs), sorted(lot.runs), -lot.size))

    desk = _Desk(random)
    for lot in ordered:
        desk.hand(lot, lot.held_by)
    added = {}
    for lot in ordered:
        free = [person for person in _strangers(assessors, lot) if person not in lot.held_by]
        wanted = copies + lot.extra - len(lot.held_by)
        if not free and not lot.held_by:
            free, wanted = _strangers(organizers, lot) or sorted(organizers), 1
        added[lot.key] = desk.least_busy(lot, free)[: max(0, wanted)]
        desk.hand(lot, added[lot.key])
    return added


def _strangers(people: Teams, lot: Lot) -> list[str]:
    return sorted(person for person, team in people.items() if team not in lot.teams)


class _Desk:
    """Counts what each person has been handed."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._load: Counter[str] = Counter()
        self._seen: Counter[tuple[str, str]] = Counter()

    def hand(self, lot: Lot, people: Iterable[str]) -> None:
        for person in people:
            self._load[person] += lot.size
            self._seen.update((person, run) for run in lot.runs)

    def least_busy(self, lot: Lot, people: Sequence[str]) -> list[str]:
        def busy(person: str) -> tuple[int, int, float]:
            seen = sum(self._seen[person, run] for run in lot.runs)
            return seen, self._load[person], self._random.random()

        return sorted(people, key=busy)


def sample_items(items: Collection[str], count: int, seed: int) -> list[str]:
    """A larger sample with the same seed holds the smaller one."""
    return sorted(sorted(items, key=lambda item: shuffle_key(seed, item))[:count])


def shuffle_key(*parts: object) -> bytes:
    """Sorts things into an order that is repeatable and says nothing about them."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
