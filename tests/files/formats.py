"""Made-up content for every format that we read, in any style and size, and how it is read.

Each file holds Japanese, in what is scored if it can, so that a wrong decoding shows.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from tasks.reading.archives import unpack
from tasks.reading.text import codec_name, with_encoding
from tasks.registry import task_type
from tests.files.saving import Fixed, Id, Style

WORDS = ("あたらしい", "図書館を", "駅のまえに", "つくります", "来年の", "予算で", "すすめる")
LABELS = ("はい", "いいえ", "どちらでもない")


def sentence(n, length=4):
    return "".join(WORDS[(n + step * step) % len(WORDS)] for step in range(length)) + "。"


@dataclass(frozen=True)
class Typed:
    """A task type. `gold` and `run` take a style and the items' numbers, and give files."""

    type: str
    gold: Callable
    run: Callable
    options: dict = field(default_factory=dict)
    usual: int = 1000  # items

    @property
    def task(self):
        return task_type(self.type)(self.options)

    def measures(self, gold_files, run_files):
        task = self.task
        gold = task.read_gold(unpack(gold_files))
        checked = task.check(unpack(run_files), task.sheet_of(gold))
        return task.scheme(task.outline(gold)).scores(task.tally(checked.answers, gold)).measures


def spans(shift):
    def write(s, ns):
        rows = (
            {"ID": Id(f"Made-Up-{n:05d}"), "Summary": sentence(n)}
            | {"StartingLine": 12 * n + shift * (n % 3), "EndingLine": 12 * n + 9}
            for n in ns
        )
        return [s.json("spans", rows)]

    return write


def stances(**steps):
    def rows(ns, step):
        for n in ns:
            labels = {"Relevance": 1, "Fact-checkability": n % 2, "Stance": n * step % 3}
            labels["Class"] = labels["Stance"] * (n % 2)
            yield {"ID": Id(f"Made-Up-{n:05d}"), "Topic": Id("図書館をつくるべきだ"), **labels}

    return lambda s, ns: [s.json(f"library-{who}", rows(ns, step)) for who, step in steps.items()]


def summaries(length):
    def write(s, ns):
        rows = (
            {"ID": Id(f"Made-Up-{n:05d}"), "Length": "50字以内", "Summary": sentence(n, length)}
            for n in ns
        )
        return [s.json("Single-summaries", rows)]

    return write


def dialogues(s, ns):
    def votes(n):
        quality = Fixed(A=n % 3, S=-1, E=2)
        return {"quality": quality, "nugget": ["CNUG0", ("HNUG", "HNaN")[n % 2]]}

    turns = [{"sender": who, "utterances": [sentence(1)]} for who in ("customer", "helpdesk")]
    rows = (
        {"id": Id(f"d{n}"), "turns": turns, "annotations": [votes(n), votes(n // 2)]} for n in ns
    )
    return [s.json("dialogues", rows)]


def estimates(s, ns):
    def row(n):
        quality = Fixed({c: Fixed({"2": 0.25, "1": 0.5, "-1": n % 3}) for c in "ASE"})
        nugget = [Fixed(CNUG0=0.5, CNaN=0.5), Fixed(HNUG=0.75, HNaN=0.25)]
        return {"id": Id(f"d{n}"), "quality": quality, "nugget": nugget, "note": sentence(n)}

    return [s.json("estimates", map(row, ns))]


def cited(n):
    return [f"D{n}", sentence(n, 2), "18-21", "5-8", "5-22"]


def queries_and_key(s, ns):
    queries = (
        f'<query id="{s.cell(Id(f"Q{n}"))}"><name>{sentence(n)}</name><docid>D{n}</docid>'
        f"<beg>{s.cell(5)}</beg><end>{s.cell(12)}</end>"
        "<enttype>ORG</enttype><slot>pos-from</slot></query>"
        for n in ns
    )
    key = ([n, Id(f"Q{n}:org:pos-from"), *cited(n), "C", "C", "C", "C", 12] for n in ns)
    return [
        s.markup("queries.xml", ["<queries>", *queries, "</queries>"]),
        s.lines("key.tsv", key, "\t"),
    ]


def fillers(s, ns):
    rows = ([Id(f"Q{n}"), "org:pos-from", "run", *cited(n + n % 2), 0.75] for n in ns)
    return [s.lines("fillers.tsv", rows, "\t")]


def reading_tests(s, ns):
    def row(n):
        choice = {"id": Id("1"), "form": "choice", "options": Fixed(a="x", b="y"), "answers": ["b"]}
        cloze = {"id": Id("2"), "form": "cloze", "level": 3, "answers": [sentence(n)]}
        return {"test": Id(n), "doc": sentence(n, 9), "questions": [choice, cloze]}

    return [s.json("tests", map(row, ns))]


def replies(s, ns):
    rows = (
        {"test": Id(n), "question": Id(question), "answer": answer}
        for n in ns
        for question, answer in (("1", "ab"[n % 2]), ("2", sentence(n)))
    )
    return [s.json("replies", rows)]


def qa4mre(root, inside):
    def write(s, ns):
        tests = (
            f'<reading-test r_id="{s.cell(Id(n))}">{inside(n, s.cell(Id("1")))}</reading-test>'
            for n in ns
        )
        lines = [f'<{root}><topic t_id="1" t_name="{sentence(1)}">', *tests, f"</topic></{root}>"]
        return [s.markup(f"{root}.xml", ['<?xml version="1.0" encoding="UTF-8"?>', *lines])]

    return write


def asked(n, name):
    options = '<answer a_id="1">x</answer><answer a_id="2" correct="Yes">y</answer>'
    return f'<doc>{sentence(n)}</doc><q q_id="{name}"><q_str>?</q_str>{options}</q>'


def chosen(n, name):
    return f'<question q_id="{name}" answered="YES"><answer a_id="{1 + n % 2}"/></question>'


def rows_of(name, fields):
    return lambda s, ns: [s.rows(name, [{"id": Id(f"i{n}"), **fields(n)} for n in ns])]


def plain_text(name, length):
    return lambda s, ns: [s.text(name, "".join(f"{sentence(n, length)}\n" for n in ns))]


def bills(step):
    def bill(n):
        members = [{"member": Id(WORDS[k]), "stance": LABELS[(n + k * step) % 3]} for k in range(3)]
        return {"bill_id": Id(f"b{n}"), "title": sentence(n), "members": members}

    return lambda s, ns: [s.json("bills", map(bill, ns))]


def grades(step):
    def rows(ns):
        return (
            [Id(n), "0", Id(WORDS[d]), LABELS[(n + d * step) % 3]] for n in ns for d in range(4)
        )

    return lambda s, ns: [s.lines("grades.txt", rows(ns), " ")]


def tagged(step):
    def write(s, ns):
        def lines(n):
            tags = ["O", *(f"{p}-{LABELS[n * step % 3]}" for p in "BI"), "O"][: 3 + n % 2]
            mark = s.separator or " "
            return "".join(f"{WORDS[(n + k) % 7]}{n}{mark}{tag}\n" for k, tag in enumerate(tags))

        return [s.markup("tagged.conll", list(map(lines, ns)))]

    return write


def entities(step):
    def write(s, ns):
        def row(n):
            found = [{"start": 2, "end": 12, "label": LABELS[n * step % 3]}]
            return {"id": Id(f"e{n}"), "text": sentence(n), "entities": found}

        return [s.json("entities", map(row, ns))]

    return write


def articles(s, ns):
    def article(n):
        answers = [{"text": sentence(n, 2), "answer_start": 0}] * (n % 3)
        qas = [{"id": Id(f"i{n}"), "question": sentence(n), "answers": answers}]
        return {"title": Id(f"t{n}"), "paragraphs": [{"context": sentence(n, 9), "qas": qas}]}

    return [s.json("articles", [{"data": [article(n) for n in ns]}])]


def qrels(s, ns):
    rows = ([Id(n), "0", WORDS[d], (n + d) % 3] for n in ns for d in range(4))
    return [s.lines("qrels.txt", rows, " ")]


def ranked(s, ns):
    rows = ([Id(n), "Q0", WORDS[d], d + 1, 9.5 - d, "run"] for n in ns for d in range(6))
    return [s.lines("ranked.txt", rows, " ")]


CHARACTERS = {"tokenizer": "characters"}
TYPED = {
    "segmentation": Typed("poliinfo-segmentation", spans(0), spans(2), usual=100),
    "stances": Typed("poliinfo-classification", stances(A=1, B=2), stances(run=1), usual=3400),
    "summaries": Typed("poliinfo-summarization", summaries(4), summaries(5), usual=150),
    "stc3": Typed("stc3", dialogues, estimates, usual=400),
    "kbp": Typed("kbp-sentiment", queries_and_key, fillers, usual=2000),
    "reading": Typed("machine-reading", reading_tests, replies, usual=200),
    "qa4mre": Typed("machine-reading", qa4mre("test-set", asked), qa4mre("output", chosen)),
    "labels": Typed(
        "classification",
        rows_of("gold", lambda n: {"text": sentence(n), "label": LABELS[n % 3]}),
        rows_of("run", lambda n: {"label": LABELS[n // 2 % 3]}),
        usual=10_000,
    ),
    "flags": Typed(
        "classification",
        rows_of("gold", lambda n: {"text": sentence(n), "joy": n % 2, "fear": n // 2 % 2}),
        rows_of("run", lambda n: {"joy": n % 2, "fear": n // 3 % 2, "note": sentence(n)}),
        {"form": "columns", "label": "joy,fear"},
        usual=10_000,
    ),
    "nested": Typed(
        "classification",
        bills(1),
        bills(2),
        {"records": "[].members[]", "id": "bill_id, member", "label": "stance", "inputs": "title"},
        usual=3000,
    ),
    "no header": Typed(
        "classification",
        grades(1),
        grades(2),
        {"columns": "query, zero, passage, label", "id": "query, passage"},
        usual=2500,
    ),
    "regression": Typed(
        "regression",
        rows_of("gold", lambda n: {"text": sentence(n), "score": n % 13}),
        rows_of("run", lambda n: {"score": 1 + n * n % 7 / 8, "note": sentence(n)}),
        usual=10_000,
    ),
    "generation": Typed(
        "generation",
        rows_of("gold", lambda n: {"source": sentence(n, 9), "reference": sentence(n)}),
        rows_of("run", lambda n: {"text": sentence(n, 5)}),
        CHARACTERS,
        usual=500,
    ),
    "by line": Typed(
        "generation", plain_text("reference.txt", 4), plain_text("out.txt", 5), CHARACTERS, 500
    ),
    "conll": Typed("extraction", tagged(1), tagged(2), usual=3000),
    "entities": Typed("extraction", entities(1), entities(2), usual=3000),
    "squad": Typed(
        "short-answers", articles, rows_of("run", lambda n: {"answer": sentence(n, n % 2 + 2)})
    ),
    "ranking": Typed("ranking", qrels, ranked, usual=5000),
}


@dataclass(frozen=True)
class Single:
    """A file that is read on its own. `read` gives something that can be compared."""

    write: Callable
    read: Callable


def judgments(s, ns):
    grades = {"content": "A", "formed": "B", "total": "C", "comment": sentence(2)}
    rows = [{"run": Id("OURS-01"), "item": Id(n), "assessor": "はんてい", **grades} for n in ns]
    return [s.table("judgments", rows)]


def read_judgments(file):
    from tasks.judging.files import read_judgments
    from tasks.problems import Findings

    findings = Findings()
    lines = read_judgments(file, TYPED["summaries"].task.judging().form, findings)
    findings.raise_if_refused()
    return lines


def scores(s, ns):
    rows = [{"run": Id(f"OURS-{n:02d}"), "ひょうか": 1 + n / 8, "かいすう": 12 * n} for n in ns]
    return [s.table("scores", rows)]


def read_scores(file):
    from tasks.external.score_table import read_scores

    table, _warnings = read_scores(file, [f"OURS-{n:02d}" for n in SMALL])
    return table.runs, table.items


def item_scores(s, ns):
    rows = [
        {
            "run": Id(f"OURS-{k:02d}"),
            "item": Id(f"s{n}"),
            "ひょうか": 1 + (n + k) / 8,
            "かず": 12 * n,
        }
        for n in ns
        for k in (1, 2)
    ]
    return [s.table("scores", rows)]


def study(s, ns):
    rows = [
        {"system": Id(WORDS[k]), "document": Id(n), "human": n * k % 5, "rouge": 1 + (n + k) / 8}
        for n in ns
        for k in range(3)
    ]
    return [s.table("study", rows)]


def read_study(file):
    from tasks.analysis.scores_file import read_study

    found, _ = read_study(file, "human")
    series = {x.name.lower(): x.scores.of_runs().tolist() for x in (found.human, *found.measures)}
    return list(found.runs), list(found.items), series


def subset_table(s, ns):
    return [s.rows("subset", [{"id": Id(f"{WORDS[0]}{n}")} for n in ns])]


def subset_list(s, ns):
    return [s.markup("subset.txt", [s.cell(Id(f"{WORDS[0]}{n}")) for n in ns])]


def read_subset(file):
    from tasks.subsets import read_subset

    return read_subset([file])


def campaign(s, ns):
    def table(*steps):
        return "[[{}]]".format(".".join(f'"{s.key(step)}"' for step in steps))

    line = s.toml_line
    lines = [line("slug", Id("made-up")), line("title", sentence(1))]
    lines += [f'description = """{sentence(2)}\n{sentence(3)}"""']
    lines += [table("phases"), line("slug", Id("formal"))]
    for n in ns:
        lines += [table("phases", "tasks"), line("slug", Id(f"t{n}")), line("type", "ranking")]
        lines += [line("official_limit", 12), f"quota = {{ {line('daily', 12)} }}"]
        lines += [f"options = {{ {line('depth', 12)} }}", "opens = 2027-03-01T09:00:00"]
    return [s.markup("campaign.toml", lines)]


def read_campaign(file):
    from portal.campaign_file.paths import open_bundle
    from portal.campaign_file.reading import read_campaign_file

    found = read_campaign_file(open_bundle(file)[0])
    for task in (task for phase in found.phases for task in phase.tasks):
        task.options = task_type(task.type)(task.options).options
    return found.model_dump()


SINGLE = {
    "judgments": Single(judgments, read_judgments),
    "scores": Single(scores, read_scores),
    "item scores": Single(item_scores, read_scores),
    "study": Single(study, read_study),
    "subset table": Single(subset_table, read_subset),
    "subset list": Single(subset_list, read_subset),
    "campaign": Single(campaign, read_campaign),
}

SMALL = range(1, 7)
# Each format by its sample's name and its role.
FORMATS = [
    *((name, role) for name in TYPED for role in ("gold", "run")),
    *((name, "file") for name in SINGLE),
]


def write(name, role, style=None, numbers=SMALL):
    style = style or Style()
    writer = SINGLE[name].write if role == "file" else getattr(TYPED[name], role)
    return with_encoding(style.packed(writer(style, numbers)), codec_name(style.encoding))


@cache
def clean(name, role):
    return write(name, role)


def read(name, role, files):
    """The measures, with the clean file in the other role, or the content of a single file."""
    if role == "file":
        return SINGLE[name].read(files[0])
    pair = {"gold": clean(name, "gold"), "run": clean(name, "run"), role: files}
    return TYPED[name].measures(pair["gold"], pair["run"])
