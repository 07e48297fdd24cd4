from itertools import product

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics.sequence_labeling import get_entities

from scoring.chunks import SCHEMES, detect_scheme, find_chunks, write_tags

# Two neighbouring entities with one label, and then one of a single token.
WRITTEN = {
    "IOB1": "I-a I-a B-a I-a O I-b",
    "IOB2": "B-a I-a B-a I-a O B-b",
    "IOE1": "I-a E-a I-a I-a O I-b",
    "IOE2": "I-a E-a I-a E-a O E-b",
    "IOBES": "B-a E-a B-a E-a O S-b",
    "BILOU": "B-a L-a B-a L-a O U-b",
}


def every_sentence(prefixes, labels=("-a", "-b")):
    tags = ["O", *(prefix + label for prefix in prefixes for label in labels)]
    return (list(each) for length in range(1, 5) for each in product(tags, repeat=length))


@pytest.mark.parametrize("labels", [("-a", "-b-c"), ("",)])
def test_every_short_sentence_has_seqevals_default_chunks(labels):
    for tags in every_sentence("BIES", labels):
        expected = [(start, end + 1, x.strip("_")) for x, start, end in get_entities(tags)]
        assert find_chunks(tags) == expected, tags


@pytest.mark.parametrize("name", SCHEMES)
def test_every_short_sentence_has_seqevals_strict_chunks(name):
    for tags in every_sentence(SCHEMES[name].prefixes):
        entities = seqeval_schemes.Tokens(tags, getattr(seqeval_schemes, name)).entities
        assert find_chunks(tags, name) == [(e.start, e.end, e.tag) for e in entities], tags


@pytest.mark.parametrize("name", SCHEMES)
def test_each_scheme_is_detected_read_and_written(name):
    tags = WRITTEN[name].split()
    assert detect_scheme([tags]) == name
    assert find_chunks(tags) == find_chunks(tags, name) == [(0, 2, "a"), (2, 4, "a"), (5, 6, "b")]
    apart = [(0, 3, "a"), (4, 5, "b"), (6, 8, "")]
    assert find_chunks(write_tags(apart, 8, name), name) == apart


def test_a_faulty_tag_does_not_change_the_scheme():
    assert detect_scheme([["I-a", "O"]] * 30 + [["B-a"]]) == "IOB1"
    assert detect_scheme([["B-a", "O"]] * 30 + [["I-a"]]) == "IOB2"
