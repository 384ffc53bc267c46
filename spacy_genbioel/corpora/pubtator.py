"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from ..core.errors import InputError
from ..core.files import numbered_lines
from .document import Annotation, Document, checked_span, one_line, split_ids

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


def _annotation(fields: list[str], text: str) -> Annotation:
    _, start, end, mention, label, ids, parts = (fields + [""] * 3)[:7]
    single_mentions = tuple(parts.split("|")) if "|" in parts else ()
    return Annotation(*checked_span(text, start, end, mention), label, split_ids(ids), single_mentions)


def _annotate(document: Document, fields: list[str]) -> None:
    try:
        document.annotations.append(_annotation(fields, document.text))
    except ValueError:
        # Spaces that an editor left after the title shift the abstract.
        title, rest = document.text[: document.title_end].rstrip(), document.text[document.title_end :]
        if any(note.end > len(title) for note in document.annotations):
            raise
        document.annotations.append(_annotation(fields, title + rest))
        document.text, document.title_end = title + rest, len(title)


def read_pubtator(path: Path) -> Iterator[Document]:
    document = None
    for number, line in numbered_lines(path):
        if passage := PASSAGE.fullmatch(line):
            document_id, kind, text = passage[1].strip(), passage[2], passage[3]
            if kind == "a" and document and document.id == document_id:
                document.text += f" {text}" if text else ""
                continue
            if document:
                yield document
            document = Document(document_id, text, title_end=len(text))
            continue
        fields = [field.strip() for field in line.split("\t")]
        if len(fields) < 4 or not document or fields[0] != document.id:
            cause = "expected id|t|title, id|a|abstract, or that id, start, end and mention separated by tabs"
            raise InputError(cause, path, number)
        if not fields[1][:1].isalpha():  # a relation has its kind there
            try:
                _annotate(document, fields)
            except ValueError as error:
                raise InputError(str(error), path, number) from None
    if document:
        yield document


def write_pubtator(documents: Iterable[Document], stream: TextIO) -> None:
    for document in documents:
        name, text = one_line(document.id).replace("|", "_"), one_line(document.text)
        title_end = len(text) if document.title_end is None else document.title_end
        stream.write(f"{name}|t|{text[:title_end]}\n{name}|a|{text[title_end + 1 :]}\n")
        for note in document.annotations:
            fields = (text[note.start : note.end], note.label, "|".join(note.ids) or "-1")
            stream.write("\t".join([name, str(note.start), str(note.end), *map(one_line, fields)]) + "\n")
        stream.write("\n")
