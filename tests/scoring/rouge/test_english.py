import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from scoring.rouge.english import stem, stemmed_tokens, tokens


def test_only_ascii_letters_and_digits_make_tokens():
    # The Kelvin sign would become a k if the text were lowered first.
    assert tokens("Don't re-run 3.5 café 猫 \u212a") == ["don", "t", "re", "run", "3", "5", "caf"]


def test_short_tokens_are_not_stemmed():
    assert stemmed_tokens("was cats") == ["was", "cat"]


@pytest.mark.parametrize(
    ("word", "expected"),
    [("statement", "statem"), ("professional", "profess"), ("accidentally", "accid")],
)
def test_step_4_removes_up_to_three_endings(word, expected):
    assert stem(word) == expected


@given(
    st.sampled_from(["hop", "hopp", "fil", "agre", "controll", "relat", "sky", "troubl", "adopt"]),
    st.sampled_from(
        ["", "e", "ed", "ing", "y", "ate", "ization", "fulness", "ably", "ology", "ical"]
    ),
    st.sampled_from(["", "s"]),
)
def test_otherwise_it_is_porters_later_release(base, ending, plural):
    word = base + ending + plural
    assert stem(word) == PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem(word)


def test_only_ascii_makes_words_even_if_its_lower_case_is_ascii():
    assert tokens("300\N{KELVIN SIGN} İS a\ud800b") == ["300", "s", "a", "b"]
