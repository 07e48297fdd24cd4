"""The made-up translation campaign of examples/, with an ESA round from a file and two drafts."""

import csv

from django.test import Client

from portal.accounts.models import User
from portal.assessments.rounds import create_round, open_round
from portal.campaign_file.importer import import_campaign
from portal.campaign_file.paths import Folder
from portal.campaigns.models import Role, Task
from portal.results.standings import standings
from portal.teams.permissions import Viewer
from tasks.judging.standard_forms import STANDARD_FORMS
from tasks.reading.files import File
from tests.needs import ROOT

FOLDER = ROOT / "examples/translation"
TOML = (FOLDER / "campaign.toml").read_text()
WITHOUT_ROUNDS = TOML[: TOML.index("[[phases.tasks.rounds]]")]


def judgment_rows():
    with (FOLDER / "judgments.csv").open(newline="") as stream:
        return list(csv.DictReader(stream))


class Translated:
    folder = FOLDER

    def __init__(self, toml=WITHOUT_ROUNDS):
        self.load(toml)

    def load(self, toml):
        """Import the file, and return the codes of its warnings."""
        warnings, file = [], File("campaign.toml", toml.encode())
        self.campaign = import_campaign(file, Folder(self.folder), warnings=warnings)
        return [warning.code for _task, warning in warnings]

    @property
    def task(self):
        return Task.objects.of(self.campaign).get()

    def run(self, name):
        return next(run for run in self.task.runs.all() if run.name == name)

    def person(self, name, role=Role.ASSESSOR):
        user, _ = User.objects.get_or_create(username=name)
        self.campaign.grant(user, role)
        return user

    def client(self, name, role=Role.ASSESSOR):
        client = Client()
        client.force_login(self.person(name, role))
        return client

    def open(self, form, *names, **fields):
        """Open a pilot of all runs with a standard form."""
        task, fields = self.task, {"title": "Pilot", "in_results": False, **fields}
        people, form = map(self.person, names), STANDARD_FORMS[form].form
        round = create_round(task, task.runs.all(), people, None, form, **fields)
        open_round(round, None)
        return round

    def results(self):
        return standings(Viewer.organizer(self.campaign), self.task)

    def scores(self, measure):
        return {e.run: e.measures.get(measure) for e in self.results().entries.values()}
