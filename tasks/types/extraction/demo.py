"""A tiny campaign of made-up sentences with named entities, with made-up teams and runs."""

from collections.abc import Sequence
from datetime import datetime
from random import Random

from scoring.chunks import Chunk, write_tags
from tasks.common.demo import campaign_file
from tasks.reading.files import File

CAMPAIGN = """\
slug = "demo-entities"
title = "Named entities (demo)"
description = '''
Find the people, places and organizations in each sentence. A run is a CoNLL file: each token of
the answer sheet, followed by its tag.

The sentences, names, teams and runs are all **made up**.
'''
timezone = "Asia/Tokyo"
teams = [
    {teams},
]

[[phases]]
slug = "evaluation"
title = "Evaluation"

[[phases.tasks]]
slug = "entities"
title = "Named entities"
type = "extraction"
opens = {opens}
closes = {closes}
feedback = "live"
gold = ["gold.conll"]
runs = ["runs/*"]
"""

SENTENCES = 20
NAMES = {
    "PER": ("Mina Okabe", "Tomas Brandt", "Ilse", "Ravi Anand"),
    "LOC": ("Port Elwin", "Kamisawa", "Lake Orrin"),
    "ORG": ("Harbor Light Press", "Nordvik Rail", "Tessel"),
}
PATTERNS = (
    "Last week PER opened an office in LOC .",
    "The board of ORG thanked PER on Monday .",
    "Trains to LOC are run by ORG again .",
    "PER has never been to LOC .",
)
RUNS = {"AOBA-01": 0.2, "KAEDE-01": 0.4}  # how often each is wrong

Sentence = tuple[list[str], list[Chunk]]


def demo_files(now: datetime) -> list[File]:
    random = Random(17)
    gold = [_sentence(PATTERNS[n % len(PATTERNS)], random) for n in range(SENTENCES)]

    def run(rate: float) -> bytes:
        return _conll([(tokens, _guess(chunks, rate, random)) for tokens, chunks in gold])

    good = run(0.1)
    return [
        campaign_file(CAMPAIGN, now, opens=-4, closes=17),
        File("gold.conll", _conll(gold)),
        *(File(f"runs/{name}.conll", run(rate)) for name, rate in RUNS.items()),
        File("samples/entities-good.conll", good),
        File("samples/entities-bad.conll", good.replace(b"Monday\tO\n", b"", 1)),
    ]


def _sentence(pattern: str, random: Random) -> Sentence:
    tokens: list[str] = []
    chunks = []
    for word in pattern.split():
        words = random.choice(NAMES[word]).split() if word in NAMES else [word]
        if word in NAMES:
            chunks.append((len(tokens), len(tokens) + len(words), word))
        tokens += words
    return tokens, chunks


def _guess(chunks: Sequence[Chunk], rate: float, random: Random) -> list[Chunk]:
    """Return the chunks with some left out, and some cut short or given a random label."""
    return [
        chunk if random.random() > rate else (chunk[0], chunk[0] + 1, random.choice(list(NAMES)))
        for chunk in chunks
        if random.random() > rate / 2
    ]


def _conll(sentences: Sequence[Sentence]) -> bytes:
    lines = []
    for tokens, chunks in sentences:
        tags = write_tags(chunks, len(tokens), "IOB2")
        lines += [*map("\t".join, zip(tokens, tags, strict=True)), ""]
    return "\n".join(lines).encode()
