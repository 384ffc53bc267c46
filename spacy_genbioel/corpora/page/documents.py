"""The page for documents: each one's text with its entities, then its concepts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from typing import TextIO

from ...linking.link import Link
from ..concepts import findings_of
from ..document import Annotation, Document
from ..gold import document_mentions
from .concepts import concept_html
from .entities import ASSERTIONS, entity_html
from .frame import write_page
from .wordings import Wordings

# A browser lays out only the blocks that are in view. One ends at a line's end or, failing that, anywhere.
_ENTITIES_PER_BLOCK, _MOST_ENTITIES_PER_BLOCK = 40, 200

_Entity = tuple[Annotation, str]


def _entities(document: Document, wordings: Wordings) -> Iterator[_Entity]:
    notes = sorted(document.annotations, key=lambda note: (note.start, -note.end))
    for note, mention in zip(notes, document_mentions(document, notes, 0), strict=True):
        link = replace(Link() if note.link is None else note.link, ids=note.ids)
        long_form = mention.text if mention.short_form and not note.fragments else ""
        group = wordings.add(document.text_of(note), long_form, link)
        yield note, entity_html(document.text[note.start : note.end], link, group, note.label, note.assertion)


def _text(text: str, entities: list[_Entity]) -> Iterator[str]:
    yield '<div class="text">'
    end, count = 0, 0
    for note, entity in entities:
        gap = text[end : note.start]
        if count >= _MOST_ENTITIES_PER_BLOCK or (count >= _ENTITIES_PER_BLOCK and "\n" in gap):
            before, gap = gap.split("\n", 1) if "\n" in gap else (gap, "")
            yield f'{escape(before)}</div><div class="text">'
            count = 0
        yield escape(gap) + entity
        end, count = note.end, count + 1
    yield f"{escape(text[end:])}</div>\n"


def _concepts(document: Document) -> Iterator[str]:
    items = defaultdict(list)
    for one in findings_of(document, None):
        items[one.assertion].append(f"<li>{concept_html(one.id, one.name)}{f' ×{one.count}' * (one.count > 1)}</li>")
    assertions = {note.assertion for note in document.annotations}
    yield '<dl class="concepts">'
    # The script fills a list that is empty now, once a decision gives it a concept.
    for assertion in filter(assertions.__contains__, dict.fromkeys(["", *ASSERTIONS, *sorted(assertions)])):
        heading = escape(ASSERTIONS.get(assertion, assertion or "Concepts"))
        yield f'<div data-assertion="{escape(assertion)}"{" hidden" * (assertion not in items)}><dt>{heading}</dt>'
        yield f"<dd><ul>{''.join(items.get(assertion, ()))}</ul></dd></div>"
    yield "</dl>\n"


def _document(document: Document, wordings: Wordings) -> Iterator[str]:
    inline: list[_Entity] = []
    overlapping: list[_Entity] = []
    for note, entity in _entities(document, wordings):
        (overlapping if inline and note.start < inline[-1][0].end else inline).append((note, entity))
    yield f"<article><h2>{escape(document.id)}</h2>\n"
    yield from _text(document.text, inline)
    if overlapping:
        yield "<h3>Spans that overlap others</h3>"
    for start in range(0, len(overlapping), _ENTITIES_PER_BLOCK):
        yield f'<div class="text">{" ".join(one for _, one in overlapping[start : start + _ENTITIES_PER_BLOCK])}</div>'
    yield from _concepts(document)
    yield "</article>\n"


def write_html(documents: Iterable[Document], stream: TextIO) -> None:
    wordings = Wordings()
    content = ("".join(_document(document, wordings)) for document in documents)
    write_page(content, wordings, stream, "Linked entities", "mention")
