import json
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.rouge import MEASURES, rouge

# Few letters make many ties; x and y occur on one side only.
peers = st.lists(st.lists(st.sampled_from("abcx"), max_size=12), max_size=3)
references = st.lists(st.lists(st.sampled_from("abcy"), max_size=12), max_size=3)


def flat(summary):
    return [token for sentence in summary for token in sentence]


def test_the_official_vectors(shared_data):
    vectors = json.loads((shared_data / "rouge" / "vectors.json").read_bytes())
    assert len(vectors["cases"]) == 150
    for case in vectors["cases"]:
        scores = rouge(case["peer"], case["references"], case["combine"])
        for name in MEASURES:
            expected = pytest.approx(case["scores"][name], abs=vectors["tolerance"])
            assert scores[name]._asdict() == expected, (case["id"], name)


@pytest.fixture(scope="module")
def google_rouge():
    from rouge_score.rouge_scorer import RougeScorer

    kinds = ["rouge1", "rouge2", "rouge3", "rouge4", "rougeL"]
    return RougeScorer(kinds, tokenizer=SimpleNamespace(tokenize=str.split))


@given(peer=peers.map(flat), reference=references.map(flat))
def test_n_and_l_agree_with_rouge_score(google_rouge, peer, reference):
    ours = rouge([peer], [[reference]])
    for kind, theirs in google_rouge.score(" ".join(reference), " ".join(peer)).items():
        name = "l" if kind == "rougeL" else f"n{kind[-1]}"
        expected = (theirs.recall, theirs.precision, theirs.fmeasure)
        assert ours[name] == pytest.approx(expected, abs=2e-5)


def marks_by_table(reference, peer, w):
    """The whole table, cell by cell, with no shortcut."""
    c, run, move = Counter(), Counter(), {}
    for i, token in enumerate(reference, 1):
        for j, other in enumerate(peer, 1):
            if token == other:
                k = run[i - 1, j - 1]
                c[i, j], run[i, j] = (c[i - 1, j - 1] + w(k + 1)) - w(k), k + 1
                move[i, j] = (i - 1, j - 1)
            else:
                move[i, j] = (i - 1, j) if c[i - 1, j] >= c[i, j - 1] else (i, j - 1)
                c[i, j] = c[move[i, j]]
    i, j = len(reference), len(peer)
    while i and j:
        if move[i, j] == (i - 1, j - 1):
            yield i - 1
        i, j = move[i, j]


def recall_and_precision_by_table(peer, reference, power):
    def w(length):
        return length**power

    budget, hit = Counter(flat(peer)), 0
    for sentence in reference:
        marks = {i for other in peer for i in marks_by_table(sentence, other, w)}
        length = 0
        for i, token in enumerate(sentence):
            if i in marks and budget[token]:
                budget[token] -= 1
                length += 1
                if power == 1 or i + 1 not in marks:
                    hit, length = hit + w(length), 0
    totals = w(sum(w(len(sentence)) for sentence in reference)), w(len(flat(peer)))
    return [(hit / total) ** (1 / power) if total else 0 for total in totals]


@pytest.mark.parametrize(("name", "power"), [("l", 1), ("w1.2", 1.2)])
@settings(max_examples=200)
@given(peers, references)
def test_l_and_w_agree_with_the_plain_table(name, power, peer, reference):
    expected = recall_and_precision_by_table(peer, reference, power)
    assert rouge(peer, [reference])[name][:2] == pytest.approx(expected, abs=1e-5)


def test_w_weights_the_reference_twice():
    text = [list("abcdefghij")]
    assert rouge(text, [text])["w1.2"][:2] == (round(10**-0.2, 5), 1)


def test_su4_drops_the_last_unigram_and_skips_at_most_four():
    assert rouge([["a"]], [[["a"]]])["su4"] == (0, 0, 0)
    # The reference's two units are a and (a, b).
    assert rouge([list("axxxxb")], [[list("ab")]])["su4"].recall == 1
    assert rouge([list("axxxxxb")], [[list("ab")]])["su4"].recall == 0.5


def test_average_pools_the_counts_and_best_goes_by_recall():
    peer, both = [list("abcd")], [[list("a")], [list("abcdx")]]
    assert rouge(peer, both)["n1"][:2] == (round(5 / 6, 5), 5 / 8)
    assert rouge(peer, both, "best")["n1"] == (1, 0.25, 0.4)


@given(peer=peers, reference=references, chosen=st.sets(st.sampled_from(MEASURES)))
def test_fewer_measures_have_the_same_values(peer, reference, chosen):
    scores = rouge(peer, [reference])
    assert rouge(peer, [reference], measures=chosen) == {name: scores[name] for name in chosen}


def test_wrong_calls():
    with pytest.raises(ValueError, match="not \\['n5'\\]"):
        rouge([["a"]], [[["a"]]], measures=["n1", "n5"])
    with pytest.raises(ValueError, match="at least one reference"):
        rouge([["a"]], [])
    with pytest.raises(ValueError, match="'average' or 'best'"):
        rouge([["a"]], [[["a"]]], "max")
