"""The baselines, and the sample run for participants. Their spans come from the sheet alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from random import Random
from typing import Any

from tasks.types.extraction.sheet import Element, ElementsOf, Gold, Passage, Sheet

_WORD = re.compile(r"\w+|[^\w\s]")

Word = tuple[int, int, str]


def random_words(sheet: Sheet) -> ElementsOf:
    """Return a function that gives an item one element: a random word, with a random label."""
    random = Random(0)

    def elements(item: str) -> list[Element]:
        text = sheet.texts.get(item)
        words = [(0, 1, "?")] if text is None else _words(text)
        label = random.choice(sheet.labels or ["label"])
        return [_element(sheet, random.choice(words), label)] if words else []

    return elements


def capitalized_words(gold: Gold) -> ElementsOf:
    """Return a function that gives each row of capitalized words its part's most frequent label."""
    sheet, labels = gold.sheet, {}
    for part, ids in sheet.catalog.parts.items():
        counts = Counter(sheet.shape.label_of(e) for i in ids.values() for e in gold.elements[i])
        labels[part] = max(sorted(counts), key=counts.__getitem__, default=gold.labels[0])

    def elements(item: str) -> list[Element]:
        words = _words(sheet.texts.get(item, ""))[1:]  # the first has a capital anyway
        rows = groupby(words, key=lambda word: word[2][:1].isupper())
        names = [_joined(list(row)) for is_capitalized, row in rows if is_capitalized]
        return [_element(sheet, name, labels[sheet.catalog.part_by_item[item]]) for name in names]

    return elements


def _joined(words: Sequence[Word]) -> Word:
    return words[0][0], words[-1][1], " ".join(word[2] for word in words)


def _words(text: Passage) -> Sequence[Word]:
    if isinstance(text, str):
        return [(*found.span(), found[0]) for found in _WORD.finditer(text)]
    return [(position, position + 1, token) for position, token in enumerate(text)]


def _element(sheet: Sheet, word: Word, label: str) -> Element:
    """Return an element in which every span, and every other value but the label, is this word."""
    shape = sheet.shape
    values: list[Any] = [label if key == shape.label else word[2] for key in shape.keys]
    for start, end in shape.offsets:
        values[start], values[end] = word[:2]
    return tuple(values)
