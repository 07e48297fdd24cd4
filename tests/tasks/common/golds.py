"""Made-up golds in the shapes of real campaigns."""

import json

from tasks.reading.files import File

THINGS = ("ferry", "market", "garden", "library", "harbour", "bridge", "school", "museum")
TEXTS = [
    f"The {thing} was open again this morning, after a long and quiet week." for thing in THINGS
]
SUMMARIES = [f"People can use the {thing} again, which had been closed." for thing in THINGS]
MOODS = ["good", "bad", "bad", "good", "good", "bad", "good", "bad"]
NUMBERS = range(len(THINGS))


def text(name, *lines):
    return [File(name, "".join(f"{line}\n" for line in lines).encode())]


def table(header, *columns, name="gold.tsv", mark="\t"):
    rows = (mark.join(map(str, cells)) for cells in zip(*columns, strict=True))
    return text(name, *filter(None, [header.replace(" ", mark)]), *rows)


def as_json(value):
    return text("gold.json", json.dumps(value, ensure_ascii=False))


def as_lines(rows):
    return text("gold.jsonl", *map(json.dumps, rows))


# PoliInfo-2's stances, as a list of members and as a map from party to stance.
BILLS = as_json(
    [
        {
            "ID": f"bill-{n}",
            "Bill": f"A bill on the {THINGS[n]}",
            "members": [{"member": m, "stance": MOODS[n - at]} for at, m in enumerate("ABC")],
            "parties": {"North": MOODS[n], "South": MOODS[n - 1]},
        }
        for n in NUMBERS
    ]
)
DIMABSA = as_lines(
    {
        "ID": f"rest_{n}",
        "Text": TEXTS[n],
        "Quadruplet": [
            {"Aspect": THINGS[n], "Category": "PLACE#GENERAL", "Opinion": "open", "VA": "6.5#5.1"}
        ],
    }
    for n in NUMBERS
)
TREC_RAG = as_lines(
    {
        "metadata": {"team_id": "gold", "narrative_id": n, "narrative": TEXTS[n]},
        "references": [f"msmarco_v2.1_doc_{n}_1234567890#{at}" for at in (0, 1)],
        "answer": [{"text": SUMMARIES[n], "citations": [0]}, {"text": TEXTS[n], "citations": [1]}],
    }
    for n in NUMBERS
)
SQUAD_LIKE = as_json(
    {
        "version": 1.1,
        "data": [
            {
                "title": "Town",
                "paragraphs": [
                    {
                        "context": TEXTS[n],
                        "qas": [
                            {
                                "id": f"q{n}",
                                "question": f"What was open on day {n}?",
                                "answers": [{"text": THINGS[n], "answer_start": 4}],
                            }
                        ],
                    }
                    for n in NUMBERS
                ],
            }
        ],
    }
)
CONLL_2003 = text(
    "eng.testb",
    *("-DOCSTART- -X- -X- O", ""),
    *("Mira NNP B-NP B-PER", "left VBD B-VP O", '" " O O', "Oslo NNP B-NP B-LOC", ""),
    *("-DOCSTART- -X- -X- O", ""),
    *("Rain NN B-NP O", "in IN B-PP O", "New NNP B-NP B-LOC", "York NNP I-NP I-LOC", ""),
)
GERMEVAL = text(
    "gold.tsv",
    *("1\tDie\tO\tO", "2\tUni\tB-ORG\tO", "3\tKiel\tI-ORG\tB-LOC", ""),
    *("1\tIn\tO\tO", "2\tBonn\tB-LOC\tO", "3\tregnet\tO\tO", ""),
)
CONLL_U = text(
    "gold.conllu",
    *("# sent_id = 1", "# text = Mira left"),
    "1\tMira\tMira\tPROPN\tNNP\tNumber=Sing\t2\tnsubj\t_\t_",
    "2\tleft\tleave\tVERB\tVBD\tTense=Past\t0\troot\t_\t_",
    *("", "# sent_id = 2", "# text = It rains"),
    "1\tIt\tit\tPRON\tPRP\tCase=Nom\t2\tnsubj\t_\t_",
    "2\trains\train\tVERB\tVBZ\tTense=Pres\t0\troot\t_\t_",
    "",
)
QRELS = text("qrels.txt", "q1 0 d1 1", "q1 0 d2 0", "q2 0 d1 2", "q2 0 d3 0")
COLA = table(
    "", ["gj04"] * 8, [1, 0, 0, 1, 1, 0, 1, 0], ["", "*", "*", "", "", "*", "", "*"], TEXTS
)
