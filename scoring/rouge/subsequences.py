"""ROUGE-L and ROUGE-W.

Several subsequences can be the longest, and the score depends on which one is marked. So both
walks back follow the original's order: a match first, then up, then left.
"""

from collections import Counter
from collections.abc import Hashable

from scoring.rouge.overlap import Overlap, Sentence, Summary, flatten

WEIGHT = 1.2


def lcs_overlap(peer: Summary, reference: Summary) -> Overlap:
    budget = Counter(flatten(peer))
    marked = Counter(
        sentence[position]
        for sentence in reference
        for position in set[int]().union(*(_lcs_marks(sentence, other) for other in peer))
    )
    return Overlap((marked & budget).total(), sum(map(len, reference)), budget.total())


def weighted_lcs_overlap(peer: Summary, reference: Summary) -> Overlap:
    budget = Counter(flatten(peer))
    peer_length = budget.total()
    hit = 0.0
    for sentence in reference:
        marks = set[int]().union(*(_weighted_marks(sentence, other) for other in peer))
        streak = 0
        for position in sorted(marks):
            if not budget[sentence[position]]:
                continue
            budget[sentence[position]] -= 1
            streak += 1
            if position + 1 not in marks:
                hit += streak**WEIGHT
                streak = 0
    return Overlap(hit, sum(len(sentence) ** WEIGHT for sentence in reference), peer_length**WEIGHT)


def _lcs_marks(reference: Sentence, peer: Sentence) -> list[int]:
    """The reference's positions on the LCS, found with one integer for each table column.

    Bit i of a column is set where row i + 1 holds the same length as the row above it.
    """
    positions: dict[Hashable, int] = {}
    for position, token in enumerate(reference):
        positions[token] = positions.get(token, 0) | 1 << position
    column = all_rows = (1 << len(reference)) - 1
    columns = []
    for token in peer:
        matches = column & positions.get(token, 0)
        column = ((column + matches) | (column - matches)) & all_rows
        columns.append(column)

    marks = []
    i, j = len(reference) - 1, len(peer) - 1
    while i >= 0 and j >= 0:
        if reference[i] == peer[j]:
            marks.append(i)
            i, j = i - 1, j - 1
        elif columns[j] >> i & 1:
            i -= 1
        else:
            j -= 1
    return marks


def _weighted_marks(reference: Sentence, peer: Sentence) -> list[int]:
    shared = set(reference).intersection(peer)
    if not shared:
        return []
    # A stretch of tokens that match nothing steers the walk just as one of them does.
    rows, columns = _telling_positions(reference, shared), _telling_positions(peer, shared)
    reference, peer = [reference[i] for i in rows], [peer[j] for j in columns]
    table = _weighted_table(reference, peer)
    marks = []
    i, j = len(reference), len(peer)
    while i and j:
        if reference[i - 1] == peer[j - 1]:
            i, j = i - 1, j - 1
            marks.append(rows[i])
        elif table[i - 1][j] >= table[i][j - 1]:
            i -= 1
        else:
            j -= 1
    return marks


def _telling_positions(tokens: Sentence, shared: set[Hashable]) -> list[int]:
    return [
        i for i, token in enumerate(tokens) if not i or token in shared or tokens[i - 1] in shared
    ]


def _weighted_table(reference: Sentence, peer: Sentence) -> list[list[float]]:
    table = [[0.0] * (len(peer) + 1)]
    streaks_above: dict[int, int] = {}
    for token in reference:
        above, row, streaks = table[-1], [0.0], {}
        value = 0.0
        for j, other in enumerate(peer, start=1):
            if token == other:
                streak = streaks_above.get(j - 1, 0)
                streaks[j] = streak + 1
                # Rounding settles ties, so the order of these operations matters.
                value = above[j - 1] + (streak + 1) ** WEIGHT - streak**WEIGHT
            elif above[j] > value:
                value = above[j]
            row.append(value)
        table.append(row)
        streaks_above = streaks
    return table
