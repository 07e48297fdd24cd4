"""Ranked retrieval, topic by topic. ir_measures computes every value, and loads on first use."""

from collections.abc import Mapping, Sequence
from functools import cache

Qrels = Mapping[str, dict[str, int]]  # topic, document, grade
Run = Mapping[str, dict[str, float]]  # topic, document, score

USUAL = ("AP", "RR", "P@10", "nDCG@10", "R@100")
HIGHEST_GRADE = 1000  # trec_eval keeps a counter for every grade up to the highest
DEEPEST_CUTOFF = 1_000_000


@cache
def is_known(name: str) -> bool:
    """Whether ir_measures, as it is installed here, can compute a measure of this name."""
    if name in USUAL:
        return True
    import ir_measures

    try:
        parameters = ir_measures.parse_measure(name).params
        # trec_eval meets these by ending the process.
        if not 1 <= parameters.get("cutoff", 1) <= DEEPEST_CUTOFF or not all(
            0 <= gain <= HIGHEST_GRADE for gain in parameters.get("gains", {}).values()
        ):
            return False
    except Exception:  # its parser has no error of its own
        return False
    return takes_grade(name, 1)


@cache
def takes_grade(name: str, grade: int) -> bool:
    """Whether the measure can be computed with a grade this high. ERR stops at 4."""
    if name in USUAL:
        return True
    try:
        by_topic([name], {"1": {"a": grade}}, {"1": {"a": 1.0}})
    except Exception:  # each provider fails in its own way
        return False
    return True


@cache
def is_count(name: str) -> bool:
    """Whether the topics' values are summed, as NumRet's are, and not averaged."""
    if name in USUAL:
        return False
    import ir_measures

    return isinstance(ir_measures.parse_measure(name).aggregator(), ir_measures.SumAgg)


def by_topic(names: Sequence[str], qrels: Qrels, run: Run) -> dict[str, dict[str, float]]:
    """Each measure for each judged topic. One that the run leaves out gets 0."""
    import ir_measures

    # Some providers take only numbers as topics.
    numbers = {topic: str(number) for number, topic in enumerate(qrels, 1)}
    judged = {numbers[topic]: _safe(grades) for topic, grades in qrels.items()}
    ranked = {numbers[topic]: scores for topic, scores in run.items() if topic in numbers}
    values: dict[str, dict[str, float]] = {number: {} for number in judged}
    # One at a time: asked together, a measure can inherit another's gains or `judged_only`.
    for name in names:
        for found in ir_measures.iter_calc([ir_measures.parse_measure(name)], judged, ranked):
            values[found.query_id][name] = found.value
    return {topic: values[number] for topic, number in numbers.items()}


def _safe(grades: dict[str, int]) -> dict[str, int]:
    """trec_eval crashes on a topic with only negative grades. One more 0 changes no score."""
    return grades if max(grades.values()) >= 0 else {**grades, "\x7f": 0}


def in_rank_order(scores: Mapping[str, float]) -> list[str]:
    """As trec_eval reads a run: by falling score, and ties by falling document id."""
    return sorted(scores, key=lambda document: (scores[document], document), reverse=True)
