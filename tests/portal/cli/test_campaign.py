from tasks.reading.archives import zip_members
from tasks.reading.files import read_paths
from tests.live import Site
from tests.portal.made_up_campaign import FILES, TOML, zipped
from tests.portal.world import shifted


def test_a_campaign_goes_in_and_out_as_a_zip(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "in.zip").write_bytes(zipped().data)
    assert site.run("campaign", "import", "in.zip").stdout == "full/formal/spans: 2 scored\n"
    assert not (tmp_path / "site.sqlite3-wal").exists()  # a copy of the one file has all the data

    site.run("campaign", "export", "full", "--out", "out.zip", "--with-gold")
    names = {file.name for file in zip_members(*read_paths([tmp_path / "out.zip"]))}
    assert {"campaign.toml", "tasks/formal/spans/gold/gold.json"} <= names


def test_new_gold_for_a_task_whose_gold_is_published_needs_a_flag(tmp_path):
    site, finished = Site(tmp_path), TOML.replace("2031-03", "2022-03")
    (tmp_path / "runs").mkdir()
    finished = finished.replace('runs = "runs/*"', 'runs = "runs/*"\nscores = "scores.csv"')
    (tmp_path / "scores.csv").write_text("run,edits\nA-1-01,3\n")
    (tmp_path / "campaign.toml").write_text("draft = true\n" + finished, encoding="utf-8")
    for file in FILES:
        (tmp_path / file.name).write_bytes(file.data)
    notes = site.run("campaign", "import", ".").stderr
    assert "full is a draft" in notes
    assert "its gold is published" in notes
    assert "full/formal/spans: warning: scores.csv" in notes  # `edits` has no direction

    (tmp_path / "gold.json").write_bytes(shifted(1).data)
    refused = site.run("campaign", "import", ".", check=False)
    assert (refused.returncode, "--publish-gold" in refused.stderr) == (1, True)
    site.run("campaign", "import", ".", "--publish-gold")
