"""Made-up runs under their own names, for a task of two items or of two parts."""

from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Bundle
from portal.runs.models import Run
from tasks.reading.files import File

GOLD = b"id,label\n1,a\n2,b\n"
RUN, OTHER_RUN, BAD_RUN = (
    b"id,label\n1,a\n2,a\n",
    b"id,label\n1,b\n2,a\n",
    b"id,label\n1,a\n2,z\n",
)


def toml(runs='"runs/*"', more="", teams=(), gold='"gold*"', kind="classification"):
    listed = ", ".join(f'{{ code = "{code}" }}' for code in teams)
    return f"""slug = "past"\ntitle = "Made up"\nteams = [{listed}]
        [[phases]]\nslug = "p"\n[[phases.tasks]]\nslug = "t"\ntype = "{kind}"
        gold = {gold}\nruns = {runs}\n{more}"""


def replay(names, *args, parts=(), files=(), warnings=None, **keys):
    """Import runs with these names in the folder `runs`. They all have the same content."""
    gold = [File(f"gold_{part}.csv", GOLD) for part in parts] or [File("gold.csv", GOLD)]
    runs = [File(f"runs/{name}", RUN) for name in names]
    file = File("campaign.toml", toml(*args, **keys).encode())
    return import_campaign(file, Bundle([*gold, *runs, *files]), warnings=warnings)


def labels(runs=Run.objects):
    return {run.name: run.label for run in runs.select_related("team")}
