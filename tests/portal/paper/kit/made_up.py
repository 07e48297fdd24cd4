"""A made-up paper with the most awkward text and the largest tables that we expect."""

import math
import random

from portal.paper.kit.model import (
    Estimate,
    Intervals,
    Paper,
    Paragraph,
    Point,
    Profile,
    Scatter,
    Section,
    Sentence,
)
from tasks.tables.model import Cell, Column, Note, Row, Table

TEAM = "R&D_100% {東京}"
FORMULA = "=SUM(A1:A9) is what we tried"
URL = "https://example.org/" + "a_very/long~path%20" * 8 + "?q=" + "W" * 90
JAPANESE = "議会の会議録から「発言」を抽出し、規則と統計を組み合わせて要約した。" * 6
AWKWARD = [
    TEAM,
    FORMULA,
    "[1] comes first",
    "* a star",
    r"\input{secret} \\ $x^2$ #1 ~ ^^41",
    "a--b---c ,,d <<e>> !`f ?`g",
    "\"double\" ``back'' 'single'",
    "a | b",
    "<r><t>rich</t></r>",
    "**bold** _it_ `code` [a](b) &amp;",
    "Łódź Office",
    URL,
    JAPANESE,
]
UNPRINTABLE = (
    "one\ntwo\r\n\nthree\t\x00\x1b\x7f\u200b\ufe0f 🦜 \U00013000 \ue000 한국어 简体 عربى Жω"
)


def scores(runs, columns, counts=False):
    chance = random.Random(runs)
    heads = [Column(f"c{i}", f"N{i}", (f"Group {i // 5}",)) for i in range(columns)]
    rows = [
        Row(
            [
                Cell(run + 1),
                Cell(f"team-{run:03}", marks=("†",) * (run == 1)),
                *(
                    Cell(chance.random(), counts=(1554, 1761) if counts else None, best=not run)
                    for _ in heads
                ),
            ],
            apart=run == runs - 1,
        )
        for run in range(runs)
    ]
    names = [Column("rank", "Rank"), Column("run", "Run", numeric=False)]
    notes = [Note("Partial run.", "†"), Note("Made-up scores.")]
    return Table(f"Scores of {runs} runs", names + heads, rows, notes)


def matrix(size):
    names = [f"matrix-{run:02}" for run in range(size)]
    rows = [
        Row([Cell(name), *(Cell((i - j) / 100) for j in range(size))])
        for i, name in enumerate(names)
    ]
    columns = [Column("run", "Run", numeric=False), *(Column(name, name) for name in names)]
    return Table("Differences", columns, rows)


def texts(values):
    columns = [
        Column("team", "Team", numeric=False),
        Column("text", "What the team wrote", numeric=False),
        Column("f", "F", (TEAM,)),
        Column("n", "Items that were answered", (TEAM,)),
    ]
    rows = [Row([Cell(TEAM), Cell(text), Cell(0.0625), Cell(3412)]) for text in values]
    rows.append(Row([Cell("odd"), Cell("–"), Cell(None), Cell(math.inf)], apart=True))
    return Table(f"Texts of {TEAM}", columns, rows, [Note(FORMULA), Note(URL)])


def figures(runs):
    chance = random.Random(runs)
    labels = [TEAM, "$x^$ 🦜", *(f"team-{run:03}" for run in range(runs - 2))]
    values = sorted((chance.random() for _ in labels), reverse=True)
    pairs = list(zip(labels, values, strict=True))
    estimates = [Estimate(label, v, v - 0.05, v + 0.04, label == TEAM) for label, v in pairs]
    points = [Point(label, v, round(chance.gauss(v, 0.1), 1)) for label, v in pairs]
    return {
        "intervals": Intervals(f"Scores of {TEAM}", "正解率", estimates),
        "scatter": Scatter("Precision against recall", "再現率", "Precision", points),
        "profile": Profile("Difficulty", "Items", "Share of runs", values[::-1]),
    }


def paper_of(tables=None, figures=None, paragraphs=()):
    tables, figures = tables or {}, figures or {}
    best = Sentence("The best F was {f}, by {run}.", {"f": "task/best_f", "run": f"{TEAM}/run"})
    results = Section("結果", [Paragraph([best])], list(tables), list(figures))
    sections = [Section("Systems", paragraphs, subsections=[results])]
    numbers = {"task/best_f": "0.896", f"{TEAM}/run": TEAM}
    return Paper(f"Overview of {TEAM}", sections, tables, figures, numbers, ["A run is late."])


def awkward_paper():
    tables = {
        "texts": texts([*AWKWARD, UNPRINTABLE]),
        "essay": texts(["A sentence of an essay. " * 400 + "Finis."]),
        "long": scores(120, 15),
        "counted": scores(8, 12, counts=True),
        "matrix": matrix(45),
        "empty": Table("No runs", [Column("run", "Run", numeric=False)], []),
    }
    paragraphs = [Paragraph(text, heading=TEAM) for text in [*AWKWARD, UNPRINTABLE, ""]]
    return paper_of(tables, figures(20), paragraphs)
