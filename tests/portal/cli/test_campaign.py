from tasks.reading.archives import zip_members
from tasks.reading.files import read_paths
from tests.live import Site
from tests.portal.made_up_campaign import zipped


def test_a_campaign_goes_in_and_out_as_a_zip(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "in.zip").write_bytes(zipped().data)
    assert site.run("campaign", "import", "in.zip").stdout == "full/formal/spans: 2 scored\n"

    site.run("campaign", "export", "full", "--out", "out.zip", "--with-gold")
    names = {file.name for file in zip_members(*read_paths([tmp_path / "out.zip"]))}
    assert {"campaign.toml", "tasks/formal/spans/gold/gold.json"} <= names
