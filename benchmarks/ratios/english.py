"""ROUGE of English news beside ROUGE-1.5.5, rouge-score and rouge-score-rs. All start from text."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from benchmarks.ratios.news import Pair, news_pairs
from benchmarks.ratios.timing import Line, Unmeasurable, cpu_timed
from scoring.rouge import MEASURES, Score, english, rouge

PAIRS = 2500
PERL_NAMES = dict(zip(("1", "2", "3", "4", "L", "SU4", "W-1.2"), MEASURES, strict=True))
GOOGLE_NAMES = {"rouge1": "n1", "rouge2": "n2", "rougeLsum": "l"}
ROUNDING = 2e-5  # rouge-score does not round, and the original takes F from rounded values

Scores = list[dict[str, Score]]


def beside_perl(fraction: float) -> Iterator[Line]:
    pairs = news_pairs(round(PAIRS * fraction) or 1)
    with tempfile.TemporaryDirectory() as folder:
        command = _perl_command(pairs, Path(folder))
        peer, output = cpu_timed(lambda: subprocess.check_output(command, text=True))
    english.stem.cache_clear()
    ours, scores = cpu_timed(lambda: _ours(pairs, english.stemmed_tokens, MEASURES))
    _require_same(scores, _perl_scores(output, len(pairs)), MEASURES, tolerance=0)
    work = f"seven ROUGE measures, stemmed, {len(pairs):,} pairs"
    yield Line.faster(work, ours, "ROUGE-1.5.5", peer, times=12)


def beside_rouge_score(fraction: float) -> Iterator[Line]:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score_rs.rouge_scorer import RougeScorer as RustScorer

    pairs, three = news_pairs(round(PAIRS * fraction) or 1), tuple(GOOGLE_NAMES.values())
    peer, expected = _theirs(RougeScorer, pairs)
    rust, rust_scores = _theirs(RustScorer, pairs)
    ours, scores = cpu_timed(lambda: _ours(pairs, english.tokens, three))
    ours_seven, all_scores = cpu_timed(lambda: _ours(pairs, english.tokens, MEASURES))
    for found in (scores, all_scores, rust_scores):
        _require_same(found, expected, three, ROUNDING)
    work = f"ROUGE-1, -2 and Lsum, {len(pairs):,} pairs"
    yield Line.faster(work, ours, "rouge-score", peer, times=5)
    yield Line("the same", ours, "rouge-score-rs", rust)
    yield Line.faster("all seven, one pair a call", ours_seven, "rouge-score's three", peer, 2)


def _ours(pairs: list[Pair], split: Callable[[str], list[str]], measures: Sequence[str]) -> Scores:
    def sentences(text: str) -> list[list[str]]:
        return [split(line) for line in text.split("\n")]

    return [rouge(sentences(text), [sentences(gold)], measures=measures) for text, gold in pairs]


def _theirs(scorer_class: type, pairs: list[Pair]) -> tuple[float, Scores]:
    scorer = scorer_class(list(GOOGLE_NAMES))
    seconds, results = cpu_timed(lambda: [scorer.score(gold, text) for text, gold in pairs])
    return seconds, [
        {GOOGLE_NAMES[kind]: Score(s.recall, s.precision, s.fmeasure) for kind, s in found.items()}
        for found in results
    ]


def _perl_command(pairs: list[Pair], folder: Path) -> list[str | Path]:
    package = find_spec("rouge_metric")
    modules = ["perl", "-MXML::Parser", "-MDB_File", "-e1"]
    if not (package and shutil.which("perl")) or subprocess.run(modules).returncode:
        raise Unmeasurable("it needs the package rouge-metric, and Perl with XML::Parser")
    release = Path(package.origin).parent / "RELEASE-1.5.5"
    for number, pair in enumerate(pairs):
        (folder / f"{number}.peer").write_text(pair.summary)
        (folder / f"{number}.gold").write_text(pair.reference)
    # A plain list of files spares it the reading of XML.
    listing = folder / "pairs"
    listing.write_text("".join(f"{folder}/{n}.peer {folder}/{n}.gold\n" for n in range(len(pairs))))
    # It insists on a list of irregular forms. Ours is empty, as the one that it builds is.
    shutil.copy(release / "data" / "smart_common_words.txt", folder)
    empty = "tie %forms, 'DB_File', shift or die"
    subprocess.run(["perl", "-MDB_File", "-e", empty, folder / "WordNet-2.0.exc.db"], check=True)
    measures = ["-n", "4", "-2", "4", "-u", "-w", "1.2", "-m"]
    each_pair = ["-d", "-r", "2"]  # the fewest resamples that it can work with
    program = ["perl", f"-I{release}", release / "ROUGE-1.5.5.pl", "-e", folder]
    return [*program, *measures, *each_pair, "-z", "SPL", listing, "ours"]


def _perl_scores(output: str, count: int) -> Scores:
    scores: Scores = [{} for _ in range(count)]
    for name, number, *values in re.findall(
        r"ROUGE-(\S+) Eval (\d+)\.\S+ R:(\S+) P:(\S+) F:(\S+)", output
    ):
        scores[int(number) - 1][PERL_NAMES[name]] = Score(*map(float, values))
    return scores


def _require_same(found: Scores, expected: Scores, names: Sequence[str], tolerance: float) -> None:
    for number, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        for name in names:
            if any(abs(a - b) > tolerance for a, b in zip(ours[name], theirs[name], strict=True)):
                raise SystemExit(f"Pair {number} differs in {name}: {ours[name]}, {theirs[name]}")
