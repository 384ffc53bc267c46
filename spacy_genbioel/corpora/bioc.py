"""BioC XML. Offsets count characters, as PubTator's and BC5CDR's files do."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from ..core.errors import InputError
from ..core.files import xml_elements
from .document import MAX_TEXT_CHARS, Annotation, Document, checked_span, split_ids

_ID_KEYS = ("identifier", "mesh", "concept_id", "id", "cui")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _infons(element: Element) -> dict[str, str]:
    return {infon.get("key", "").lower(): (infon.text or "").strip() for infon in element.findall("infon")}


def _offset(passage: Element, content: str, following: int) -> int:
    """BC5CDR's files count `&apos;` as six characters in a passage's offset, but as one in its annotations'."""
    stated, location = int(passage.findtext("offset") or following), passage.find("annotation/location")
    if location is None:
        return stated
    start, mention = int(location.get("offset", "")), passage.findtext("annotation/text", "")
    return next((offset for offset in (stated, following) if content.startswith(mention, start - offset)), stated)


def _text(document: Element) -> str:
    text = ""
    for part in document.iter():
        if part.tag in ("passage", "sentence") and (content := part.findtext("text")):
            offset = _offset(part, content, len(text) + bool(text))
            if not len(text) <= offset <= MAX_TEXT_CHARS:
                raise ValueError(f"the passage at offset {offset} overlaps the one before, or is past the size limit")
            text = text.ljust(offset) + content
    return text


def _annotation(element: Element, text: str) -> Annotation:
    infons, locations = _infons(element), element.findall("location")
    mention = element.findtext("text") if len(locations) == 1 else None
    starts_and_lengths = ((int(place.get("offset", "")), int(place.get("length", ""))) for place in locations)
    pieces = sorted(checked_span(text, start, start + length, mention) for start, length in starts_and_lengths)
    if not pieces:
        raise ValueError("an annotation has no location")
    ids = split_ids(next((infons[key] for key in _ID_KEYS if key in infons), ""))
    return Annotation(
        pieces[0][0], pieces[-1][1], infons.get("type", ""), ids, fragments=tuple(pieces) * (len(pieces) > 1)
    )


def read_bioc(path: Path) -> Iterator[Document]:
    document = None
    for element in xml_elements(path, {"document"}):
        name = element.findtext("id", "").strip()
        try:
            document = Document(name, _text(element))
            # A composite's parts repeat the composite, which is an annotation of its own.
            whole = (
                note for note in element.iter("annotation") if _infons(note).get("compositerole") != "IndividualMention"
            )
            document.annotations = [_annotation(note, document.text) for note in whole]
        except ValueError as error:
            raise InputError(f"document {name}: {error}", path) from None
        passages = element.findall("passage")
        title_end = len(passages[0].findtext("text", "")) if len(passages) > 1 else 0
        if title_end and document.text[title_end : title_end + 1] == " ":
            document.title_end = title_end
        yield document
    if document is None:
        raise InputError("has no BioC <document>", path)


def _add(parent: Element, tag: str, text: object, **attributes: str) -> None:
    SubElement(parent, tag, attributes).text = _NOT_XML.sub(" ", str(text))


def write_bioc(documents: Iterable[Document], stream: TextIO) -> None:
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n')
    stream.write("<collection><source>spacy-genbioel</source><date></date><key></key>\n")
    for document in documents:
        element = Element("document")
        _add(element, "id", document.id)
        passage = SubElement(element, "passage")
        _add(passage, "offset", 0)
        _add(passage, "text", document.text)
        for number, note in enumerate(document.annotations):
            annotation = SubElement(passage, "annotation", id=str(number))
            _add(annotation, "infon", note.label, key="type")
            if note.ids:
                _add(annotation, "infon", "|".join(note.ids), key="identifier")
            if note.ids and note.link:
                _add(annotation, "infon", round(note.link[0].score, 4), key="score")
            for start, end in note.pieces:
                SubElement(annotation, "location", offset=str(start), length=str(end - start))
            _add(annotation, "text", " ".join(document.text[start:end] for start, end in note.pieces))
        # A parser drops a bare carriage return, which would shift the offsets.
        stream.write(tostring(element, "unicode").replace("\r", "&#13;") + "\n")
    stream.write("</collection>\n")
