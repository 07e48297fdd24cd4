"""A type may gain measures. Tasks and archives that are older keep theirs."""

from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Bundle
from portal.campaigns.models import Task
from tasks.reading.files import File
from tasks.types.classification import task as classification
from tests.portal.releases.archive.zips import archived, forged, record_of, verified

FILES = {
    "campaign.toml": """
        slug = "labels"
        title = "Made up"
        teams = [{ code = "AOBA" }]
        [[phases]]
        slug = "formal"
        tasks = [{ slug = "t", type = "classification", gold = "gold.csv", runs = "AOBA-01.csv" }]
    """,
    "gold.csv": "id,label\n1,a\n2,b\n3,b\n",
    "AOBA-01.csv": "id,label\n1,a\n2,a\n3,b\n",
}


def scored_campaign(world):
    files = [File(name, text.encode()) for name, text in FILES.items()]
    campaign = import_campaign(files[0], Bundle(files))
    world.score()
    return campaign


def measures_in(record):
    return record["tasks"][0]["runs"][0]["scorings"][0]["measures"]


def test_a_task_from_before_kappa_is_not_outdated_and_verifies(world, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(classification, "outline_other_labels", lambda gold, measured: {})
        campaign = scored_campaign(world)
    members = archived(campaign, with_gold=True)
    assert "kappa" not in measures_in(record_of(members))
    assert not Task.objects.get(slug="t").basis.is_outdated
    passed, said = verified(members, tmp_path)
    assert passed, said


def test_a_later_archive_must_have_it(world, tmp_path):
    members = archived(scored_campaign(world), with_gold=True)
    del measures_in(record := record_of(members))["kappa"]
    assert "the archive lacks kappa" in verified(forged(members, record), tmp_path)[1]
