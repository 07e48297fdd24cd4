"""Questions on a number and on errors: their answers, settings, measures and agreement."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tasks.analysis.agreement import AgreementReport
from tasks.analysis.ratings import Annotations, ratings_of
from tasks.judging.files import read_judgments, write_csv, write_xlsx
from tasks.judging.forms import KINDS, Form
from tasks.judging.scores import Graded, human_scores, tally_runs
from tasks.judging.standard_forms import STANDARD_FORMS
from tasks.problems import Findings, Refused
from tasks.reading.files import File
from tasks.scheme import Scheme

DA, ESA, MQM = (STANDARD_FORMS[name].form for name in ("da", "esa", "mqm"))
(SCORE,), (ERRORS,) = DA.questions, MQM.questions


def error(severity, category="", **span):
    return {**span, "severity": severity, "category": category}


def code_of(action, *arguments):
    with pytest.raises(Refused) as refusal:
        action(*arguments)
    return refusal.value.problems[0].code


@pytest.mark.parametrize(
    ("typed", "answer"), [("７５", "75"), ("62,5", "62.5"), ("100.0", "100"), ("-0", "0")]
)
def test_a_number_has_one_spelling(typed, answer):
    assert SCORE.read(typed) == answer


@pytest.mark.parametrize("typed", ["100.5", "-1", "nan", "good"])
def test_a_number_off_the_scale_is_refused(typed):
    assert code_of(SCORE.read, typed) == "bad-grade"


def test_the_same_errors_have_one_spelling():
    one = [error("Major", "style/awkward", start=4.0, end="9"), error("minor", start=None)]
    other = [{"severity": "minor"}, error("major", "Style/Awkward", start=4, end=9)]
    assert ERRORS.read(json.dumps(one)) == ERRORS.read(json.dumps(other))


@pytest.mark.parametrize(
    ("errors", "code"),
    [
        ("none", "bad-errors"),
        ([{"begin": 1, "stop": 2, "severity": "major"}], "bad-errors"),
        ([error("major")] * 101, "bad-errors"),
        ([error("major", start=3, end=2)], "bad-span"),
        ([error("major", start=-1, end=2)], "bad-span"),
        ([error("major", start=1)], "bad-span"),
        ([error("major", start=0, end=1) | {"in": "reference"}], "bad-span"),
        ([error("fatal")], "bad-severity"),
        ([error("minor", "Taste")], "bad-category"),
        ([error("minor", "Fluency/Punctation")], "bad-category"),
    ],
)
def test_bad_errors_are_refused(errors, code):
    assert code_of(ERRORS.read, json.dumps(errors)) == code


def test_a_span_is_counted_in_code_points():
    def check(end, text="output"):
        answer = ERRORS.read(json.dumps([error("major", start=0, end=end) | {"in": text}]))
        ERRORS.check(answer, {"output": "a😀b"})

    check(3)
    assert code_of(check, 4) == code_of(check, 1, "source") == "span-outside-text"


@pytest.mark.parametrize(
    ("severity", "category", "penalty", "top_level"),
    [  # Table 1 of Freitag et al. (2021)
        ("major", "Non-translation!", 25, "non_translation"),
        ("major", "Fluency/Punctuation", 5, "fluency"),
        ("minor", "Fluency/Punctuation", 0.1, "fluency"),
        ("minor", "Fluency/Display", 1, "fluency"),
        ("neutral", "Style/Awkward", 0, "style"),
        ("minor", "", 1, "other"),
    ],
)
def test_mqm_has_the_papers_weights(severity, category, penalty, top_level):
    answer = ERRORS.read(json.dumps([error(severity, category)] * 2))
    values = {reading.name: reading.value(answer) for reading in ERRORS.readings()}
    assert values.pop("qq.mqm") == values.pop(f"qq.mqm_{top_level}") == 2 * penalty
    assert not any(values.values())


@pytest.mark.parametrize("form", [DA, ESA, MQM])
def test_a_standard_form_survives_the_database_and_the_editor(form):
    assert Form.from_stored(json.loads(json.dumps(form.stored()))) == form
    for q in form.questions:
        assert q.from_settings(q.name, q.label, q.help, q.settings()) == q


@pytest.mark.parametrize(
    ("kind", "settings", "code"),
    [
        ("number", {"scale": "100..0"}, "bad-scale"),
        ("number", {"scale": "0..1 step 0.3"}, "bad-scale"),
        ("number", {"scale": "0..10\n11: Too good"}, "bad-scale"),
        ("errors", {"severities": "minor"}, "bad-weight"),
        ("errors", {"severities": ""}, "bad-names"),
        ("errors", {"categories": "Style\nstyle!"}, "bad-names"),
        ("errors", {"categories": "Style", "weights": "minor Stile = 2"}, "bad-category"),
        ("errors", {"measure": "a.b"}, "bad-name"),
    ],
)
def test_bad_settings_are_refused(kind, settings, code):
    given = KINDS[kind].defaults | settings
    assert code_of(KINDS[kind].from_settings, "q", "Q", "", given) == code


def lines(text, **more):
    findings = Findings()
    found = read_judgments(File("grades", text), ESA, findings, **more)
    findings.raise_if_refused()
    return found, [warning.code for warning in findings.warnings]


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
def test_a_file_may_leave_out_a_question_and_its_export_says_so(write):
    found, warnings = lines(b"run,item,assessor,score\nT-01,1,ann,7.5\n")
    assert ([line.grades for line in found], warnings) == ([{"score": "7.5"}], [])
    assert lines(write(ESA, found))[0] == found


def test_a_question_is_not_left_out_by_mistake():
    assert code_of(lines, b"run,item,assessor,score,errors\nT-01,1,ann,7,\n") == "blank-cell"
    assert code_of(lines, b"run,item,assessor,score,error\nT-01,1,ann,7,[]\n") == "missing-columns"
    assert code_of(lines, b"run,item,assessor,mark\nT-01,1,ann,7\n") == "missing-columns"
    assert lines(b"run,item,assessor,score,spans\nT-01,1,ann,7,[]\n")[1] == ["columns-not-read"]


def test_z_scores_and_means_of_means_match_scipy_and_pandas():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.integers(4, size=300) for name in ("run", "assessor")})
    rows["item"], rows["score"] = random.integers(30, size=300), random.uniform(0, 100, 300)
    rows["domain"] = (rows["item"] // 13).astype(str)
    rows["score_z"] = rows.groupby("assessor")["score"].transform(stats.zscore, ddof=1)
    graded = {run: [] for run in range(4)}
    for row in rows.itertuples():
        grades = {"score": repr(row.score)}
        graded[row.run].append(Graded(str(row.item), {"domain": row.domain}, grades, row.assessor))

    by_domain = rows.groupby(["run", "domain"])[["score", "score_z"]].mean().groupby("run").mean()
    for tag, expected in {
        "": rows.groupby("run")[["score", "score_z"]].mean(),
        "domain": by_domain,
    }.items():
        for run, tallies in tally_runs(DA, graded, tag).items():
            scores = human_scores(Scheme([], "", []), DA, tallies)
            assert [scores["qq.score"], scores["qq.score_z"]] == pytest.approx(
                list(expected.loc[run])
            )


def test_an_assessor_with_one_score_has_a_z_score_of_zero():
    tallies = tally_runs(DA, {1: [Graded("1", {}, {"score": "0.1"}, "ann")] * 3})[1]
    assert human_scores(Scheme([], "", []), DA, tallies)["qq.score_z"] == 0


def test_agreement_on_numbers_and_penalties_matches_krippendorff_and_scipy():
    random = np.random.default_rng(1)
    scores, counts = random.uniform(0, 100, (3, 40)), random.integers(4, size=(3, 40))
    is_given = random.random((3, 40)) < 0.7

    def grades(at):
        errors = json.dumps([error("major")] * counts[at])
        return ESA.read({"errors": errors, "score": str(scores[at])})

    units = [{f"p{p}": grades((p, u)) for p in range(3) if is_given[p, u]} for u in range(40)]
    tables = AgreementReport(Annotations(ratings_of(ESA, units)), "Assessor").tables()
    both = is_given[0] & is_given[1]
    for index, values in enumerate([5 * counts, scores]):
        alpha = krippendorff.alpha(
            np.where(is_given, values, np.nan), level_of_measurement="interval"
        )
        assert tables["questions"].rows[index].cells[1].value == pytest.approx(alpha)
        r = stats.pearsonr(values[0, both], values[1, both]).statistic
        assert tables["pairs"].rows[0].cells[3 + index].value == pytest.approx(r)
