"""The folders of runs that real campaigns have published."""

import pytest

from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Folder
from portal.runs.models import Run
from tasks.reading.files import File
from tests.needs import SHARED, lacking
from tests.portal.refused import refused
from tests.portal.replayed import labels, toml

pytestmark = pytest.mark.django_db

EMOTIONS = 'options = { form = "columns", label = "anger,disgust,fear,joy,sadness,surprise" }'
QRELS = 'options = { columns = "query,zero,passage,label", id = "query,passage" }'


def imported(folder, kind, gold, runs, more=""):
    if not (root := SHARED / "cases" / "campaigns" / folder).exists():
        lacking("the campaigns' real files")
    text = toml(repr(runs), more, gold=repr(gold), kind=kind)
    import_campaign(File("campaign.toml", text.encode()), Folder(root))
    return labels()


def test_wnut():
    found = imported("wnut17", "extraction", "emerging.test.annotated", "submissions/*")
    assert found == {f"{n}-01": n for n in ("arcada", "mic-cis", "spinningbytes", "uh_ritual")}


def test_squad():
    found = imported("squad", "short-answers", "dev-subset.json", "runs")
    name = "Match-LSTM with Ans-Ptr (Boundary+Ensemble) (Singapore Management University)"
    assert (len(found), found["Match-LSTM-with-Ans-Ptr-01"]) == (5, name)


def test_robust():
    found = imported("robust03", "ranking", "qrels.txt", "runs")
    assert (len(found), found["aplrob03a-01"]) == (6, "aplrob03a")


def test_llmjudge():
    task = ("llmjudge", "classification", "llmjudge_test_qrel_idx.txt")
    with refused("refused-run", match="RMITIR-llama70B"):
        imported(*task, "runs/[OR]*", QRELS)
    assert len(imported(*task, ["runs/*", "!runs/RMITIR-*"], QRELS)) == 4


def test_wmt():
    for runs in ("system-outputs/*", "system-outputs"):
        found = imported("wmt22", "generation", ["sources/*", "references/*"], runs)
        assert found == {f"{name}-01": name for name in ("JDExploreAcademy", "Online-W")}
    assert not any(run.is_partial for run in Run.objects.all())


def test_wmt_files_of_another_language_pair_are_not_scored():
    with refused("refused-run"):
        imported("wmt22", "generation", "references/*.en-de.*", "system-outputs/*")


def test_semeval():
    for runs in ("track_a/run", "track_a/run/*"):
        found = imported("semeval25-emotions", "classification", "track_a/dev", runs, EMOTIONS)
        assert found == {"run-01": "run"}
