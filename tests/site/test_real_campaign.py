"""The real PoliInfo campaign, from its file to the official numbers on a running site."""

import json
from pathlib import Path

import pytest

from tests.live import Site, wait_for

TASKS = "/campaigns/poliinfo/phases/formal/tasks"


@pytest.fixture(scope="module")
def site(shared_data, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("poliinfo")) as site:
        site.imports = [
            site.run("campaign", "import", shared_data / "poliinfo/campaign.toml").stdout
            for _ in range(2)
        ]
        site.token, _ = site.add_user("newcomer", "poliinfo", "participant", "NEW")
        yield site.start()


def cases(shared_data, task):
    return json.loads((shared_data / "poliinfo" / task / "cases.json").read_text())


def test_the_import_scores_all_15_runs_and_is_safe_to_repeat(site):
    assert [output.count(": 5 scored") for output in site.imports] == [3, 3]


@pytest.mark.parametrize("task", ["segmentation", "classification", "summarization"])
def test_the_results_are_the_official_scorers(site, shared_data, task):
    suite = cases(shared_data, task)
    with site.api(site.token) as api:
        for case in suite["cases"]:
            variant = case.get("set", {}).get("policy")
            found = api.get(
                f"{TASKS}/{task}/results/", params={"variant": variant} if variant else {}
            )
            name = Path(case["run"]).stem.rpartition("_")[2]
            (row,) = (row for row in found.json()["rows"] if row["run"] == name)
            ours = {measure: row["measures"][measure] for measure in case["measures"]}
            assert ours == pytest.approx(case["measures"], abs=suite["tolerance"])


def test_the_partial_run_with_the_highest_accuracy_has_no_rank(site):
    with site.api(site.token) as api:
        rows = api.get(f"{TASKS}/classification/results/").json()["rows"]
    assert (rows[0]["run"], rows[0]["rank"]) == ("PAPER-01", 1)
    assert (rows[-1]["run"], rows[-1]["rank"], rows[-1]["complete"]) == ("PAPER-03", None, False)


def test_a_worker_gives_an_upload_the_official_scores(site, shared_data):
    suite = cases(shared_data, "summarization")
    case = suite["cases"][-1]
    paths = (shared_data / "poliinfo/summarization" / case["run"]).iterdir()
    with site.api(site.token) as api:
        files = [("file", (path.name, path.read_bytes())) for path in paths]
        run = api.post(f"{TASKS}/summarization/runs/", files=files).json()
        measures = wait_for(lambda: api.get(f"/runs/{run['id']}/").json()["measures"], "scores")
    ours = {name: measures[name] for name in case["measures"]}
    assert run["name"] == "NEW-01"
    assert ours == pytest.approx(case["measures"], abs=suite["tolerance"])
