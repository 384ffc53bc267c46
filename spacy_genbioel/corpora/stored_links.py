"""How a Doc stores its links.

The linked id lives in spaCy's own `kb_id`. The rest is plain data in `doc.user_data`, under an
extension's kind of key, which spaCy shifts when Docs are cut or joined. A record counts only while
the span still has the label and `kb_id` that it was made for, so it cannot go stale.
"""

from typing import Any

from spacy.tokens import Span

from ..linking.link import Candidate, Link

NIL = "NIL"


def extension_key(name: str, span: Span) -> Any:
    return ("._.", name, span.start_char, span.end_char)


def store_link(span: Span, component: str, link: Link) -> None:
    data, key, label = span.doc.user_data, extension_key("genbioel_links", span), span.label_
    record = (component, label, link.ids, tuple(map(tuple, link.candidates)))
    data[key] = (*(other for other in data.get(key, ()) if tuple(other[:2]) != (component, label)), record)


def link_of(span: Span) -> Link:
    for _, label, ids, candidates in reversed(span.doc.user_data.get(extension_key("genbioel_links", span), ())):
        if label == span.label_ and (ids[0] if ids else NIL) == span.kb_id_:
            return Link(tuple(Candidate(*candidate) for candidate in candidates), tuple(ids))
    return Link(ids=() if span.kb_id_ in ("", NIL) else (span.kb_id_,))


def store_assertion(span: Span, assertion: str) -> None:
    """Where spaCy keeps `span._.assertion`. It follows from the text alone, so spans with one extent share it."""
    span.doc.user_data[extension_key("assertion", span)] = assertion


def assertion_of(span: Span) -> str | None:
    return span.doc.user_data.get(extension_key("assertion", span))


def set_entity_id(entity: Span, kb_id: str) -> None:
    """A span from `doc.ents` is a copy; its tokens hold the id."""
    entity.kb_id_ = kb_id
    for token in entity:
        token.ent_kb_id = entity.kb_id
