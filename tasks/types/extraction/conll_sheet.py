"""A task in CoNLL: its gold, its sheet of tokens, and the check of a run's tags."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any

from scoring.chunks import (
    OUTSIDE,
    PREFIXES,
    SCHEMES,
    count_ill_formed,
    detect_scheme,
    find_chunks,
    write_tags,
)
from tasks.base import AnyTaskType
from tasks.common.catalog import MOST_PARTS, TOO_MANY_PARTS, Catalog
from tasks.common.format_file import BAD_FORMAT, Format, is_format, without_format, write_format
from tasks.common.lines import part_of_lines
from tasks.common.options import Fields, split_names
from tasks.common.parts import listed, name_parts, text_file
from tasks.common.rows import Row
from tasks.common.runs import ANSWERED_TWICE
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Problem, Refused, quoted
from tasks.reading.files import File
from tasks.reading.wrong_file import BLANK_SHEET, SHEET_AS_GOLD
from tasks.types.extraction.alignment import Alignment, likeness, words_of
from tasks.types.extraction.conll import (
    DOCSTART,
    Sentence,
    are_tagged,
    is_tag,
    read_sentences,
    read_tokens,
)
from tasks.types.extraction.sheet import (
    SPAN,
    UNLABELLED,
    Answers,
    Element,
    ElementsOf,
    Gold,
    Sheet,
    Tagged,
    are_texts,
)

NO_TAGS_IN_GOLD = Fault(
    "no-tags",
    gettext_noop(
        "The lines of this file are not a token and then a tag such as O or B-PER. Is it the blank "
        "sheet, or for another task? If the tag is not last, name the columns in the option "
        "columns, with token and tag among them. If it is a table, name its id in the option id."
    ),
)
NO_TAGS_IN_RUN = Fault(
    "no-tags",
    gettext_noop(
        "The lines of this file do not end with a tag such as O or B-PER. Is it for another task? "
        "Put the tag last on each line, after a tab or a space."
    ),
)
MISSING_TAG = Fault(
    "missing-tag",
    gettext_noop("This line has fewer columns than the others. Give it a token and a tag."),
)
UNKNOWN_TAG = Fault(
    "unknown-tag",
    gettext_noop("{value} is not a tag of this task. Use O, or one of {prefixes} with a label."),
)
UNKNOWN_LABEL = Fault(
    "unknown-tag", gettext_noop("{value} is not a tag of this task. Its labels are {labels}.")
)
ILL_FORMED = Fault(
    "ill-formed-chunks",
    gettext_noop(
        "Entities whose tags are not valid {scheme}: {count}. The first is in this sentence. "
        "The option strict leaves them out."
    ),
)
NOT_FOR_CONLL = Fault(
    "not-for-conll",
    gettext_noop("A gold in CoNLL has no fields or keys for this option to name. Empty it."),
)

FORMAT_OPTIONS = ("parts", "columns")

Parts = Mapping[str, Sequence[Sentence]]


@dataclass(frozen=True)
class ConllSheet(Sheet):
    sentences: Parts  # with no tags
    scheme: str  # in which the gold is written
    is_strict: bool

    def check(self, files: Sequence[File], findings: Findings) -> Answers:
        answers: dict[str, Tagged] = {}
        for part, given in self._read_parts(files, findings).items():
            asked, items = self.sentences[part], list(self.catalog.parts[part].values())
            alignment = Alignment(given, asked, items)
            try:
                alignment.check(self.catalog.fields.allow_partial, findings)
            except Refused as refusal:
                findings.refuse(*refusal.problems)
                continue
            by_item = dict(zip(items, alignment.given, strict=False))
            self.check_tags(by_item, findings)
            answers |= {item: Tagged(self.texts[item], s.tags) for item, s in by_item.items()}
        return answers

    def check_tags(self, sentences: Mapping[str, Sentence], findings: Findings) -> None:
        """Refuse unknown tags. In the strict mode, warn of the chunks that it leaves out."""
        prefixes = SCHEMES[self.scheme].prefixes if self.is_strict else PREFIXES
        names = {"prefixes": ", ".join(f"{p}-" for p in prefixes), "labels": listed(self.labels)}
        labels = set(self.labels)

        @cache
        def fault_of(tag: str) -> Fault | None:
            if not is_tag(tag) or tag[0] not in OUTSIDE + prefixes:
                return UNKNOWN_TAG if tag else MISSING_TAG
            if tag == OUTSIDE or not labels or tag[2:] in labels:
                return None
            return UNKNOWN_LABEL

        problems = (
            fault(sentence.place(item, position), value=quoted(tag), **names)
            for item, sentence in sentences.items()
            for position, tag in enumerate(sentence.tags)
            if (fault := fault_of(tag))
        )
        if first := next(problems, None):
            findings.refuse_each(chain([first], problems))
        elif self.is_strict:
            findings.warn(*_ill_formed(sentences, self.scheme))

    def elements_in(self, item: str, answers: Answers) -> Sequence[Element] | None:
        answer, tokens = answers.get(item), self.texts[item]
        if not isinstance(answer, Tagged) or not _is_same_sentence(answer.tokens, tokens):
            return None
        return find_chunks(answer.tags, self.scheme if self.is_strict else "")

    def write(self, task: AnyTaskType, inputs: Mapping[str, Row]) -> list[File]:
        conll = {"labels": self.labels, "scheme": self.scheme, "strict": self.is_strict}
        files = self._write("sheet", lambda _, sentence: sentence.tokens, DOCSTART)
        return [*files, write_format(task, FORMAT_OPTIONS, conll=conll)]

    def write_run(self, stem: str, elements_of: ElementsOf) -> list[File]:
        def lines(item: str, sentence: Sentence) -> Iterable[str]:
            tags = write_tags(elements_of(item), len(sentence.tokens), self.scheme)
            return map("\t".join, zip(sentence.tokens, tags, strict=True))

        return self._write(stem, lines, f"{DOCSTART}\t{OUTSIDE}")

    def tags_alone(self, file: File) -> File:
        """Return a run's file without its tokens, comments and other columns."""
        sentences = read_sentences(file, self.catalog.fields.columns)
        return File(file.name, "".join("\n".join([*s.tags, "\n"]) for s in sentences).encode())

    def _write(
        self, stem: str, lines_of: Callable[[str, Sentence], Iterable[str]], docstart: str
    ) -> list[File]:
        def lines(part: str) -> Iterator[str]:
            items = self.catalog.parts[part].values()
            for item, sentence in zip(items, self.sentences[part], strict=True):
                yield from [docstart, ""] * sentence.opens_document
                yield from [*lines_of(item, sentence), ""]

        return [text_file(stem, part, lines(part)) for part in self.catalog.parts]

    def _read_parts(self, files: Sequence[File], findings: Findings) -> Parts:
        """Return each part's sentences. A task with no parts joins its files, as its gold did."""
        found: dict[str, list[Sentence]] = {}
        for file in without_format(files):
            try:
                sentences = read_sentences(file, self.catalog.fields.columns)
                if not are_tagged(sentences):
                    is_sheet = any(map(is_format, files)) or self._is_blank(sentences[0])
                    raise Refused((BLANK_SHEET if is_sheet else NO_TAGS_IN_RUN)(Place(file.name)))
                if (part := part_of_lines(file, self.catalog)) and part in found:
                    raise Refused(ANSWERED_TWICE(Place(file.name), file=found[part][0].file))
                found.setdefault(part, []).extend(sentences)
            except Refused as refusal:
                findings.refuse(*refusal.problems)
        findings.raise_if_refused()
        return found

    def _is_blank(self, first: Sentence) -> bool:
        is_asked = any(first.tokens == asked[0].tokens for asked in self.sentences.values())
        return is_asked and (first.tags == first.tokens or set(first.tags) == {"_"})


def read_conll_gold(files: Sequence[File], options: Mapping[str, Any]) -> Gold:
    if unused := [name for name in ("part", "tags", "field", "match", "label") if options[name]]:
        raise Refused(*(NOT_FOR_CONLL(Place(field=name)) for name in unused))
    fields, findings = Fields.of(options), Findings()

    def read(file: File) -> list[Sentence]:
        sentences = read_sentences(file, fields.columns, is_gold=True)
        if not are_tagged(sentences) or not sentences[0].has_tokens:
            raise Refused(NO_TAGS_IN_GOLD(Place(file.name)))
        return sentences

    parts = _by_part(files, fields, read)
    sheet = _sheet(parts, options)
    sentences = dict(zip(sheet.catalog.items, chain(*parts.values()), strict=True))
    sheet.check_tags(sentences, findings)
    findings.raise_if_refused()
    scheme = sheet.scheme if sheet.is_strict else ""
    elements = {item: find_chunks(sentence.tags, scheme) for item, sentence in sentences.items()}
    if not any(elements.values()):
        raise Refused(SHEET_AS_GOLD(Place(files[0].name)))
    inputs = {item: {"tokens": " ".join(tokens)} for item, tokens in sheet.texts.items()}
    decided = {"scheme": scheme} if scheme else {}
    return Gold(sheet, elements, inputs, decided, findings.warnings, _documents(sheet))


def read_conll_sheet(
    files: Sequence[File], options: Mapping[str, Any], described: Format | None
) -> ConllSheet:
    """Read a sheet that we wrote, or an organizer's own. That tells the labels if it has tags."""
    fields = Fields.of(options)
    if described is None:
        parts = _by_part(files, fields, lambda file: read_sentences(file, fields.columns))
        return _sheet(parts, options)
    match described.content["conll"]:
        case {"labels": labels, "scheme": str(scheme), "strict": bool(is_strict)}:
            if are_texts(labels) and scheme in SCHEMES:
                sheet = _sheet(_by_part(files, fields, read_tokens), options)
                return replace(sheet, labels=labels, scheme=scheme, is_strict=is_strict)
    raise Refused(BAD_FORMAT(described.place))


def _by_part(
    files: Sequence[File], fields: Fields, read: Callable[[File], list[Sentence]]
) -> Parts:
    files, found = without_format(files), defaultdict[str, list[Sentence]](list)
    named = name_parts([file.name for file in files], fields.parts)
    for file in files:
        found[named[file.name]] += read(file)
    if len(found) > MOST_PARTS:
        raise Refused(TOO_MANY_PARTS(Place(files[0].name), limit=MOST_PARTS))
    return dict(sorted(found.items()))


def _sheet(parts: Parts, options: Mapping[str, Any]) -> ConllSheet:
    """Return the sheet of these sentences. Their tags settle what the options leave open."""
    numbers = {part: map(str, range(1, len(found) + 1)) for part, found in parts.items()}
    catalog, sentences = Catalog.of(Fields.of(options), numbers), list(chain(*parts.values()))
    texts = {item: s.tokens for item, s in zip(catalog.items, sentences, strict=True)}
    tags = [list(filter(is_tag, s.tags)) for s in sentences] if are_tagged(sentences) else []
    used = {tag[2:] for tag in set(chain(*tags)) - {OUTSIDE}}
    labels = split_names(options["labels"]) or sorted(used - {UNLABELLED} or used)
    scheme = options["scheme"] if options["scheme"] in SCHEMES else detect_scheme(tags)
    is_strict = options["strict"] and bool(tags or options["scheme"] in SCHEMES)
    blank = {part: [s._replace(tags=()) for s in found] for part, found in parts.items()}
    return ConllSheet(catalog, SPAN, labels, texts, blank, scheme, is_strict)


def _documents(sheet: ConllSheet) -> dict[str, str]:
    """Name each document by its first item. A lone -DOCSTART- at the top divides nothing."""
    documents = {}
    for part, sentences in sheet.sentences.items():
        if any(sentence.opens_document for sentence in sentences[1:]):
            first = ""
            for item, sentence in zip(sheet.catalog.parts[part].values(), sentences, strict=True):
                documents[item] = first = item if sentence.opens_document or not first else first
    return documents


def _ill_formed(sentences: Mapping[str, Sentence], scheme: str) -> Iterator[Problem]:
    counts = {item: count_ill_formed([s.tags], scheme) for item, s in sentences.items()}
    if item := next(filter(counts.get, counts), None):
        yield ILL_FORMED(sentences[item].place(item), scheme=scheme, count=sum(counts.values()))


def _is_same_sentence(one: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether a corrected gold still has this sentence here, if with other spellings."""
    if len(one) != len(other):
        return False
    return one == other or len(one) < 3 or likeness(words_of(one), words_of(other)) >= 0.5
