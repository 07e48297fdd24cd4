import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from scoring.summaries import KINDS, by_rouge_score

# So few words that several subsequences are the longest, and references tie.
TEXTS = st.lists(st.sampled_from([*"aabbcd.", "\n"]), max_size=25).map(" ".join)


def theirs(text, references):
    found = RougeScorer(KINDS).score_multi(references, text)
    return {kind: (s.recall, s.precision, s.fmeasure) for kind, s in found.items()}


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
def test_rouge_scores_values_to_the_last_bit(text, references):
    assert by_rouge_score(text, references, "english") == theirs(text, references)


def test_only_stemming_waits_for_nltk():
    code = "import sys, scoring.summaries as s; s.by_rouge_score('a', ['a'], 'english')\n"
    code += "sys.exit('nltk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
