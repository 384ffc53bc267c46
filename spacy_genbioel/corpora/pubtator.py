"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..files import numbered_lines
from .document import Annotation, Document, split_ids

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _annotation(fields: list[str], text: str) -> Annotation:
    _, start, end, mention, label, ids, parts = (fields + [""] * 3)[:7]
    if not (start.isdecimal() and end.isdecimal() and int(start) < int(end) <= len(text)):
        raise ValueError(f"the offsets are not a span of the text, which has {len(text)} characters")
    if _letters(text[int(start) : int(end)]) != _letters(mention):
        raise ValueError(f"the text at {start}-{end} is not the mention on this line")
    single_mentions = tuple(parts.split("|")) if "|" in parts else ()
    return Annotation(int(start), int(end), label, split_ids(ids), single_mentions)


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
            document = Document(document_id, text)
            continue
        fields = [field.strip() for field in line.split("\t")]
        if len(fields) < 4 or not document or fields[0] != document.id:
            cause = "expected id|t|title, id|a|abstract, or that id, start, end and mention separated by tabs"
            raise InputError(cause, path, number)
        if not fields[1][:1].isalpha():  # a relation has its kind there
            try:
                document.annotations.append(_annotation(fields, document.text))
            except ValueError as error:
                raise InputError(str(error), path, number) from None
    if document:
        yield document
