"""Pools of TREC's Robust 2003 runs, and of LLMJudge's pairs, with NIST's grades."""

import gzip
import json
from collections import Counter
from statistics import fmean

import pytest
import pytrec_eval
from scipy.stats import kendalltau, rankdata

from portal.assessments.rounds import close_round
from portal.statistics.reusability import PoolStudy
from tests.portal.pooled import llmjudge, read_qrels, robust03


def mean_ap(qrels, run):
    by_topic = pytrec_eval.RelevanceEvaluator(qrels, ["map"]).evaluate(run)
    return fmean(by_topic.get(topic, {"map": 0})["map"] for topic in qrels)


def top(run, depth):
    def first(scores):
        return sorted(scores, key=lambda name: (scores[name], name))[::-1][:depth]

    return {(topic, name) for topic, scores in run.items() for name in first(scores)}


def rows_of(table):
    return {row.cells[0].value: [cell.value for cell in row.cells[1:]] for row in table.rows}


def test_robust03_gives_the_expected_pool_scores_and_reusability(world, shared_data):
    pooled, official, folder = robust03(world, shared_data)
    expected = json.loads((folder / "pool-expected.json").read_text())
    round = pooled.open(10, "assessor", "organizer")
    assert round.units.count() == expected["pooled"] == 327
    pooled.judge(round, {(t, name): g for t in official for name, g in official[t].items()})
    close_round(round, None)
    qrels, entries = pooled.qrels(), pooled.results().entries
    assert sum(grade > 0 for each in qrels.values() for grade in each.values()) == 75
    paths = dict(zip(pooled.runs, sorted((folder / "runs").iterdir()), strict=True))
    for run, path in paths.items():
        assert entries[run.pk].measures == pytest.approx(expected["runs"][path.name], abs=1e-6)

    def parsed(path):
        return pytrec_eval.parse_run(gzip.decompress(path.read_bytes()).decode().splitlines())

    runs, study = {run: parsed(path) for run, path in paths.items()}, PoolStudy(pooled.task)
    by_team, by_run = map(rows_of, study.tables(study.computed()).values())
    full = [mean_ap(qrels, ranked) for ranked in runs.values()]
    places = rankdata([-score for score in full], "min")
    pool = {(topic, name) for topic in qrels for name in qrels[topic]}
    for team in {run.team for run in runs}:
        ours, theirs = (
            set().union(*(top(runs[run], 10) for run in runs if (run.team == team) is is_ours))
            for is_ours in (True, False)
        )
        reduced = {t: {d: g for d, g in qrels[t].items() if (t, d) in theirs} for t in qrels}
        scores = [mean_ap(reduced, ranked) for ranked in runs.values()]
        after = rankdata([-score for score in scores], "min")
        own = [index for index, run in enumerate(runs) if run.team == team]
        unique = [qrels[topic][name] for topic, name in ours - theirs]
        assert by_team[team.code] == pytest.approx(
            [
                *(len(ours), len(unique), sum(grade > 0 for grade in unique)),
                kendalltau(full, scores).statistic,
                max(full[n] - scores[n] for n in own),
                max(after[n] - places[n] for n in own),
            ]
        )
        for n in own:
            everything = top(runs[pooled.runs[n]], None)
            shares = 1, len(everything & pool) / len(everything)
            row = [*shares, full[n], places[n], scores[n], after[n]]
            assert by_run[pooled.runs[n].name] == pytest.approx(row)
    assert max(row[-2] for row in by_team.values()) > 0.01


def test_llmjudges_grades_become_its_qrels(world, shared_data):
    pooled, round, folder = llmjudge(world, shared_data)
    assert Counter(round.judgments().values_list("assessor__name", flat=True)) == {"nist": 4423}
    close_round(round, None)
    assert pooled.qrels() == read_qrels((folder / "llmjudge_test_qrel_idx.txt").read_text())
