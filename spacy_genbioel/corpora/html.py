"""One self-contained page for reading links, on displaCy."""

import re
from collections.abc import Iterable
from html import escape
from typing import TextIO
from urllib.parse import quote

from spacy.displacy.render import EntityRenderer

from ..linking.link import Candidate
from .document import Annotation, Document, printable

DOUBTFUL_BELOW = 0.8
_BROWSERS = (
    (r"(?:MESH:)?([CD](?:\d{6}|\d{9}))", "https://meshb.nlm.nih.gov/record/ui?ui={}"),
    (r"(?:UMLS:)?(C\d{7})", "https://uts.nlm.nih.gov/uts/umls/concept/{}"),
    (r"(HP:\d{7})", "https://hpo.jax.org/browse/term/{}"),
    (r"O?MIM:(\d{6})", "https://omim.org/entry/{}"),
    (r"((?:DOID|MONDO|GO|CHEBI|UBERON|CL|MP|NCIT|ORDO|EFO):\w+)", "https://bioregistry.io/{}"),
    (r"(\d{3,15}[01]0\d)", "https://browser.ihtsdotools.org/?perspective=full&conceptId1={}"),
)
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="referrer" content="no-referrer"><title>Linked entities</title><style>
body { font: 16px system-ui, sans-serif; max-width: 60em; margin: 2em auto 14em; padding: 0 1em; color: #1c1c1c }
h2 { font-size: 1em; border-top: 1px solid #ccc; padding-top: 1em; overflow-wrap: anywhere }
mark { position: relative; padding: .3em .45em; border-radius: .35em; color: inherit; background: #dcefe0 }
mark.doubtful { background: #ffe2a8; outline: 2px solid #c77700 }
mark.unlinked { background: #eee; outline: 2px dashed #888 }
mark > small { font-size: .72em; margin-left: .4em } a { color: #14508c }
.more { display: none; position: absolute; z-index: 1; left: 0; top: 100%; width: max-content; max-width: 26em;
 padding: .5em .8em; background: #fff; border: 1px solid #999; border-radius: .35em; font-size: .8em; line-height: 1.7 }
mark:hover .more, mark:focus-within .more { display: block }
</style></head><body>
<p><mark>linked</mark> <mark class="doubtful">doubtful</mark> <mark class="unlinked">not linked</mark>
&nbsp; Point at an entity, or tab to it, for the alternatives.</p>
"""
_ENTITY = '<mark class="{state}" tabindex="0">{text}<small>{answer}</small><span class="more">{more}</span></mark>'


def browser_url(concept_id: str) -> str | None:
    """The page of the vocabulary's own browser, where the id's form shows which it is."""
    found = ((re.fullmatch(pattern, concept_id), url) for pattern, url in _BROWSERS)
    return next((url.format(quote(match[1], safe=":")) for match, url in found if match), None)


def _concept(candidate: Candidate) -> str:
    url, name = browser_url(candidate.id), escape(candidate.id)
    anchor = f'<a href="{escape(url)}">{name}</a>' if url else name
    return f"{escape(candidate.canonical_name)} {anchor} <b>{candidate.score:.2f}</b>"


def _entity(note: Annotation, shift: int) -> dict[str, object]:
    candidates = list(note.link or ())
    linked = [candidate for candidate in candidates if candidate.id in note.ids]
    is_doubtful = any(candidate.score < DOUBTFUL_BELOW for candidate in linked)
    params = {
        "state": "unlinked" if not note.ids else "doubtful" if is_doubtful else "linked",
        "answer": " + ".join(map(_concept, linked)) or escape(" + ".join(note.ids)),
        "more": "<br>".join([f"<b>{escape(note.label)}</b>", *map(_concept, candidates)]),
    }
    return {"start": note.start - shift, "end": note.end - shift, "label": "", "params": params}


def write_html(documents: Iterable[Document], stream: TextIO) -> None:
    renderer = EntityRenderer({"template": _ENTITY})
    stream.write(_HEAD)
    for document in documents:
        inline: list[Annotation] = []
        overlapping: list[Annotation] = []
        for note in sorted(document.annotations, key=lambda note: (note.start, -note.end)):
            (overlapping if inline and note.start < inline[-1].end else inline).append(note)
        parts = [
            f"<h2>{escape(document.id)}</h2>\n",
            renderer.render_ents(document.text, [_entity(note, 0) for note in inline], None),
            "<p>Spans that overlap others:</p>" if overlapping else "",
        ]
        for note in overlapping:
            parts.append(renderer.render_ents(document.text[note.start : note.end], [_entity(note, note.start)], None))
        stream.write(printable("".join(parts)))
    stream.write("</body></html>\n")
