"""PubTator: `id|t|title`, `id|a|abstract` or a full text's passages, then a tab-separated line for each mention."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from ..core.errors import InputError
from ..core.files import Source, check_line, unchecked_lines
from .checking import BadSpan, Records, RecordSize, checked_span
from .document import Annotation, Document, Original, Passage, one_line
from .ids import NO_ID, id_field, split_id_field

# Files that were joined have byte-order marks inside.
_PASSAGE = re.compile(r"\ufeff?([^|\t]+)\|([\w -]{1,50})\|(.*)", re.DOTALL)
_KINDS = {"t": "title", "a": "abstract"}
_ID_COLUMN = 5


@dataclass
class _Lines(Original):
    """With their ends and the blank lines that follow. An annotation's place is its line's."""

    format = "pubtator"
    first_number: int
    lines: list[str]

    def extras(self) -> Counter[str]:
        rows = [_fields(line) for line in self.lines if not _PASSAGE.match(line)]
        further = (cell for row in rows if not _is_relation(row) for cell in row[_ID_COLUMN + 1 :])
        return Counter({"relations": sum(map(_is_relation, rows)), "further columns": sum(map(bool, further))})


def is_pubtator(first_line: str) -> bool:
    passage = _PASSAGE.match(first_line)
    if passage is None:
        return False
    # `id|title|abstract` is a table's header.
    is_full_text = passage[2].lower() in ("title", "front", "abstract", "paragraph")
    return passage[2].lower() in _KINDS or (is_full_text and any(map(str.isdigit, passage[1])))


def _fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("\t")]


def _is_relation(fields: list[str]) -> bool:
    return len(fields) >= 4 and fields[1][:1].isalpha()  # its kind stands where a mention has its start


def _records(source: Source) -> Iterator[_Lines]:
    record, size = _Lines(1, []), RecordSize(source)
    opening, follows_passage = None, False
    for number, line in unchecked_lines(source):
        if passage := _PASSAGE.match(line):
            # The same id can come twice, and a full text can have a second title.
            key = (passage[1].strip(), passage[2])
            if opening and (key[0] != opening[0] or (key == opening and not follows_passage)):
                yield record
                record, size, opening = _Lines(number, []), RecordSize(source), None
            opening = opening or key
        follows_passage = bool(passage)
        size.add(line, number)
        record.lines.append(line)
    yield record


def _annotation(place: int, fields: list[str], text: str) -> Annotation:
    _, start, end, mention, label, ids, parts = (fields + [""] * 3)[:7]
    single_mentions = tuple(parts.split("|")) if "|" in parts else ()
    span = checked_span(text, start, end, mention)
    return Annotation(*span, label, split_id_field(ids), single_mentions, place=place, id_field=ids)


def _document(
    source: Source, record: _Lines, name: str, sections: list[tuple[str, str]]
) -> tuple[Document, list[InputError]]:
    passages, start = [], 0
    while len(sections) > 1 and not sections[-1][1]:
        sections.pop()
    for kind, text in sections:
        passages.append(Passage(start, start + len(text), _KINDS.get(kind.lower(), kind)))
        start += len(text) + 1
    document = Document(name, " ".join(text for _, text in sections), passages=tuple(passages), original=record)
    faults: list[InputError] = []
    for place, line in enumerate(record.lines):
        if line.isspace() or _PASSAGE.match(line):
            continue
        fields, number = _fields(line), record.first_number + place
        if len(fields) < 4 or fields[0] != name:
            cause = "expected id|t|title, id|a|abstract, or that id, start, end and mention separated by tabs"
            faults.append(InputError(cause, source, number))
        elif not _is_relation(fields):
            try:
                document.annotations.append(_annotation(place, fields, document.text))
            except InputError as error:
                faults.append(BadSpan(str(error), source, number))
                document.unread_spans += 1
    return document, faults


def _read(source: Source, record: _Lines) -> Records:
    try:
        for number, line in enumerate(record.lines, record.first_number):
            check_line(line, source, number)
    except InputError as error:
        yield error
        return
    passages = [passage for line in record.lines if (passage := _PASSAGE.match(line.rstrip("\r\n")))]
    if not passages:
        if any(map(str.strip, record.lines)):
            yield InputError("has no line such as id|t|title, so it is not PubTator", source)
        return
    name, sections = passages[0][1].strip(), [(passage[2], passage[3]) for passage in passages]
    readings = [_document(source, record, name, sections)]
    if readings[0][0].unread_spans:  # spaces that an editor left after the title shift the abstract
        readings.append(_document(source, record, name, [(kind, text.rstrip()) for kind, text in sections]))
    document, faults = min(readings, key=lambda reading: reading[0].unread_spans)
    yield from faults
    yield document


def read_pubtator(source: Source) -> Records:
    for record in _records(source):
        yield from _read(source, record)


def _mention_line(name: str, document: Document, note: Annotation, lost: Counter[str]) -> str:
    fields = (document.text[note.start : note.end], note.label, id_field(note, lost) or NO_ID)
    return "\t".join([name, str(note.start), str(note.end), *map(one_line, fields)])


def _relinked(line: str, note: Annotation, lost: Counter[str]) -> str:
    if split_id_field(note.id_field) == note.ids:
        return line
    content = line.rstrip("\r\n")
    fields = content.split("\t")
    fields += [""] * (_ID_COLUMN + 1 - len(fields))
    fields[_ID_COLUMN] = one_line(id_field(note, lost)) or NO_ID
    return "\t".join(fields) + line[len(content) :]


def _written_back(document: Document, record: _Lines, lost: Counter[str]) -> str:
    lines = list(record.lines)
    if document.spans_dropped:
        lines = [line for line in lines if line.isspace() or _PASSAGE.match(line) or _is_relation(_fields(line))]
    for note in document.annotations:
        if note.place is not None:
            lines[note.place] = _relinked(lines[note.place], note, lost)
    if found := [
        _mention_line(document.id, document, note, lost) for note in document.annotations if note.place is None
    ]:
        last = max(place for place, line in enumerate(lines) if _PASSAGE.match(line))
        content = lines[last].rstrip("\r\n")
        ending = lines[last][len(content) :] or "\n"
        lines[last] = ending.join([content, *found]) + ending
    return "".join(lines)


def _sections(document: Document) -> list[tuple[str, str]]:
    """A line's end stands for one character, so a passage that has none before it stays on the line above."""
    passages = document.passages or (Passage(0, len(document.text), ""),)
    later = [one for before, one in zip(passages, passages[1:], strict=False) if one.start > before.end]
    starts, ends = [0, *(one.start for one in later)], [*(one.start - 1 for one in later), len(document.text)]
    texts = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
    kinds = [re.sub(r"[^\w-]+", "_", one.kind)[:50] for one in later]
    kinds = ["a" if kind.lower() in ("", "abstract") else kind for kind in kinds]
    return list(zip(["t", *kinds], texts, strict=True)) + [("a", "")] * (not later)


def _written_anew(document: Document, lost: Counter[str]) -> str:
    name = re.sub(r"[|\ufeff]", "_", one_line(document.id)).strip() or "document"
    lines = [f"{name}|{kind}|{one_line(text)}" for kind, text in _sections(document)]
    lost["document ids that were respelt"] += name != document.id
    lost["texts whose tabs, line breaks or control characters became spaces"] += any(
        one_line(part) != part for _, part in _sections(document)
    )
    return "\n".join([*lines, *(_mention_line(name, document, note, lost) for note in document.annotations), "\n"])


def write_pubtator(documents: Iterable[Document], stream: TextIO, lost: Counter[str]) -> None:
    owed = ""  # what the end of one file lacks of the blank line before another's documents
    for document in documents:
        record = document.original if isinstance(document.original, _Lines) else None
        text = _written_back(document, record, lost) if record else _written_anew(document, lost)
        stream.write(text if record and record.first_number > 1 else owed + text)
        ending = text[-4:].replace("\r\n", "\n")
        owed = "" if ending.endswith("\n\n") else "\n" if ending.endswith("\n") else "\n\n"
