"""Chunks in a sentence's tags, such as B-PER I-PER O, as conlleval and seqeval find them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

OUTSIDE = "O"

Chunk = tuple[int, int, str]  # its first token, the token after its last, and its label
# A test of two neighbours. It gets their prefixes, and whether they have the same label.
Rule = Callable[[str, str, bool], bool]


class TagScheme(NamedTuple):
    prefixes: str
    alone: str  # the prefixes of a chunk of one token, and of a longer one's first and last token
    first: str
    last: str
    starts: Rule  # whether the second tag, which is not O, may start a chunk
    ends: Rule  # whether the first tag may end a chunk that the second does not continue


def _always(one: str, other: str, same: bool) -> bool:
    return True


def _starts_iob1(one: str, other: str, same: bool) -> bool:
    return not (one == "I" and same) if other == "I" else one != OUTSIDE and same


def _ends_iob1(one: str, other: str, same: bool) -> bool:
    return same or not one == other == "B"


def _starts_ioe1(one: str, other: str, same: bool) -> bool:
    return not (one == "I" and same) if other == "I" else one == "E" and same


def _ends_ioe1(one: str, other: str, same: bool) -> bool:
    return one == "I" or (other != OUTSIDE and same)


_IOBES = TagScheme("BIES", "S", "B", "E", lambda _, b, __: b in "BS", lambda a, _, __: a in "ES")
SCHEMES: Mapping[str, TagScheme] = {
    "IOB1": TagScheme("BI", "I", "I", "I", _starts_iob1, _ends_iob1),
    "IOB2": TagScheme("BI", "B", "B", "I", lambda _, other, __: other == "B", _always),
    "IOE1": TagScheme("IE", "I", "I", "I", _starts_ioe1, _ends_ioe1),
    "IOE2": TagScheme("IE", "E", "I", "E", _always, lambda one, _, __: one == "E"),
    "IOBES": _IOBES,
    "BILOU": _IOBES._replace(prefixes="BILU", alone="U", last="L"),
}
PREFIXES = "BIESLU"


def find_chunks(tags: Sequence[str], scheme: str = "") -> list[Chunk]:
    """Return the chunks. With no scheme they are conlleval's, in which any tag but O starts one.

    With a scheme they are those of seqeval's strict mode, which leaves out ill-formed chunks.
    """
    starts, ends = (SCHEMES[scheme].starts, SCHEMES[scheme].ends) if scheme else (_always, _always)
    split = [*map(_split, tags), _split(OUTSIDE)]  # as index -1, this O is before the first too

    def holds_before(rule: Rule, position: int) -> bool:
        (one, label), (other, other_label) = split[position - 1], split[position]
        return rule(one, other, label == other_label)

    chunks, start = [], 0
    while start < len(tags):
        end = start + 1
        if tags[start] != OUTSIDE and holds_before(starts, start):
            while holds_before(_continues, end):
                end += 1
            if holds_before(ends, end):
                chunks.append((start, end, split[start][1]))
        start = end
    return chunks


def count_ill_formed(sentences: Iterable[Sequence[str]], scheme: str) -> int:
    """Return how many of conlleval's chunks the strict mode does not find."""
    return sum(len({*find_chunks(tags)} - {*find_chunks(tags, scheme)}) for tags in sentences)


def detect_scheme(sentences: Sequence[Sequence[str]]) -> str:
    """Return the scheme that the tags are written in."""
    used = {tag[0] for tags in sentences for tag in tags}
    if used & {"L", "U"}:
        return "BILOU"
    if "S" in used or {"B", "E"} <= used:
        return "IOBES"
    rare, usual = ("IOE1", "IOE2") if "E" in used else ("IOB1", "IOB2")
    # The two have the same prefixes. A few faulty tags must not turn one into the other.
    faulty = count_ill_formed(sentences, usual)
    is_rare = faulty > 0 and faulty > 10 * count_ill_formed(sentences, rare)
    return rare if is_rare else usual


def write_tags(chunks: Iterable[Chunk], length: int, scheme: str) -> list[str]:
    """Return a sentence's tags. Its chunks must have an O between them."""
    own, tags = SCHEMES[scheme], [OUTSIDE] * length
    for start, end, label in chunks:
        prefixes = own.first + "I" * (end - start - 2) + own.last if end - start > 1 else own.alone
        tags[start:end] = [f"{prefix}-{label}" if label else prefix for prefix in prefixes]
    return tags


def _continues(one: str, other: str, same: bool) -> bool:
    return same and one in "BI" and other in "IE"


@lru_cache(maxsize=4096)
def _split(tag: str) -> tuple[str, str]:
    """Return a tag's prefix and label. BILOU's L and U are other names of E and S."""
    return {"L": "E", "U": "S"}.get(tag[0], tag[0]), tag[2:]
