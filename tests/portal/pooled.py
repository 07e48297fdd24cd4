"""Rounds of relevance judging: on the made-up example, and on two real campaigns' grades."""

import json
from collections import defaultdict

from portal.assessments.judgments import record_judgment
from portal.assessments.pool_texts import pooled_documents, store_texts
from portal.assessments.rounds import create_round, open_round
from portal.campaigns.task_files import set_sheet
from portal.results.standings import standings
from portal.runs.intake import enter_run
from portal.teams.membership import enrol_team
from tasks.reading.files import File, read_paths
from tests.needs import ROOT
from tests.portal.assessments.uploads import import_file

FOLDER = ROOT / "examples/relevance"
TOML = (FOLDER / "campaign.toml").read_text()
RELEVANT = {("1", "N01"): 2, ("1", "N03"): 1, ("2", "N05"): 2, ("2", "N03"): 1, ("3", "N07"): 2}


def text_file(name, *lines):
    return File(name, "".join(f"{line}\n" for line in lines).encode())


def json_lines(name, *objects):
    return text_file(name, *map(json.dumps, objects))


def read_qrels(text):
    grades = defaultdict(dict)
    for topic, _, document, grade in map(str.split, text.splitlines()):
        grades[topic][document] = int(grade)
    return dict(grades)


def pairs(units):
    return set(units.values_list("item", "text"))


class Pooled:
    """A task of the world with topics and runs, and no qrels. `runs` has files by team code."""

    def __init__(self, world, topics, runs, measures="AP P@10 nDCG@10"):
        self.world, self.organizer = world, world.users["organizer"]
        options = {"measures": measures}
        self.task = world.add_task("search", "ranking", [], options=options, feedback="embargo")
        set_sheet(self.task, topics)
        self.runs = [self.enter(code, files) for code, files in runs]

    @classmethod
    def example(cls, world):
        """OURS has the example's first two runs, and THEIRS its third."""
        files = read_paths([FOLDER / "runs"])
        runs = [(code, [f]) for code, f in zip(("OURS", "OURS", "THEIRS"), files, strict=True)]
        return cls(world, read_paths([FOLDER / "topics.txt"]), runs, "AP nDCG@3")

    def enter(self, code, files):
        teams = self.world.campaign.teams
        team = teams.filter(code=code).first() or enrol_team(self.world.campaign, code)
        return enter_run(self.task, team, self.organizer, files)

    def draft(self, depth, *names, runs=None, **fields):
        people, fields = [self.world.users[n] for n in names], {"copies": 1, **fields}
        runs = runs or self.runs
        return create_round(self.task, runs, people, None, title="Pool", depth=depth, **fields)

    def open(self, depth, *names, **fields):
        open_round(round := self.draft(depth, *names or ["assessor"], **fields), None)
        return round

    def judge(self, round, grades=RELEVANT):
        """Let each assessor grade what is left for them. Other pairs than `grades` get 0."""
        for assessor in round.assessors.at_work():
            for held in assessor.assignments.unfinished().select_related("unit"):
                grade = grades.get((held.unit.item, held.unit.text), 0)
                record_judgment(assessor, held.unit, {"relevance": str(grade)})

    def add_placeholder_texts(self, round):
        names = (name for names in pooled_documents(round).values() for name in names)
        texts = ({"id": name, "text": f"A placeholder for {name}."} for name in names)
        store_texts(round, [json_lines("texts.jsonl", *texts)], None)

    def qrels(self, name="qrels.txt"):
        """The latest qrels, whether they are accepted yet or not."""
        self.task.refresh_from_db()
        files = (self.task.proposed_basis or self.task.basis).gold.files.as_sent()
        return read_qrels(next(file for file in files if file.name == name).data.decode())

    def results(self):
        self.world.score()
        self.task.refresh_from_db()
        return standings(self.world.viewer("organizer"), self.task)


def placeholder_topics(names):
    return [text_file("topics.tsv", *(f"{name}\tPlaceholder topic {name}" for name in names))]


def robust03(world, shared_data):
    """The six real runs in the order of their files, of which the first two are one team's."""
    folder = shared_data.parent / "cases/campaigns/robust03"
    qrels, files = read_qrels((folder / "qrels.txt").read_text()), read_paths([folder / "runs"])
    runs = [(f"T{code}", [file]) for code, file in zip("AABCDE", files, strict=True)]
    return Pooled(world, placeholder_topics(qrels), runs), qrels, folder


def llmjudge(world, shared_data):
    """A draft with LLMJudge's 4,423 pairs and NIST's grades of them, by the assessor `nist`.

    Return the task's `Pooled`, the round and the data's folder. Topics, texts and the one run are
    placeholders. Closing the round makes the qrels.
    """
    folder = shared_data.parent / "cases/campaigns/llmjudge"
    data = (folder / "llmjudge_test_qrel_idx.txt").read_bytes()
    qrels = read_qrels(data.decode())
    lines = (
        f"{topic} Q0 {name} {rank} {-rank} placeholder"
        for topic, grades in qrels.items()
        for rank, name in enumerate(sorted(grades), start=1)
    )
    pooled = Pooled(world, placeholder_topics(qrels), [("OURS", [text_file("run.txt", *lines)])])
    round = pooled.draft(max(map(len, qrels.values())))
    pooled.add_placeholder_texts(round)
    import_file(round, File("nist.txt", data), None)
    return pooled, round, folder
