"""The span extensions, and how a Doc stores its links.

The linked id lives in spaCy's own `kb_id`. The rest is plain data in `doc.user_data`, under an
extension's kind of key, which spaCy shifts when Docs are cut or joined. A record counts only while
the span still has the label and `kb_id` that it was made for, so it cannot go stale.
"""

from typing import Any

from spacy.tokens import Doc, Span

from ..linking.link import Candidate, Link

NIL = "NIL"


def _key(name: str, span: Span) -> Any:
    return ("._.", name, span.start_char, span.end_char)


def store_link(span: Span, component: str, link: Link) -> None:
    data, key, label = span.doc.user_data, _key("genbioel_links", span), span.label_
    record = (component, label, link.ids, tuple(map(tuple, link.candidates)))
    data[key] = (*(other for other in data.get(key, ()) if tuple(other[:2]) != (component, label)), record)


def link_of(span: Span) -> Link:
    for _, label, ids, candidates in reversed(span.doc.user_data.get(_key("genbioel_links", span), ())):
        if label == span.label_ and (ids[0] if ids else NIL) == span.kb_id_:
            return Link(tuple(Candidate(*candidate) for candidate in candidates), tuple(ids))
    return Link(ids=() if span.kb_id_ in ("", NIL) else (span.kb_id_,))


def set_entity_id(entity: Span, kb_id: str) -> None:
    """A span from `doc.ents` is a copy; its tokens hold the id."""
    entity.kb_id_ = kb_id
    for token in entity:
        token.ent_kb_id = entity.kb_id


def _set_kb_id(span: Span, kb_id: str | None) -> None:
    def is_same(other: Span) -> bool:
        return (other.start, other.end, other.label, other.kb_id) == (
            span.start,
            span.end,
            span.label,
            span.kb_id,
        )

    for entity in filter(is_same, span.doc.ents):
        set_entity_id(entity, kb_id or NIL)
    for group in span.doc.spans.values():
        for place, member in enumerate(group):
            if is_same(member):
                member.kb_id_ = kb_id or NIL
                group[place] = member
    span.kb_id_ = kb_id or NIL


def _get_kb_id(span: Span) -> str | None:
    return None if span.kb_id_ in ("", NIL) else span.kb_id_


def _get_kb_ids(span: Span) -> list[str]:
    return list(link_of(span).ids)


def _get_candidates(span: Span) -> list[Candidate]:
    return list(link_of(span))


def _get_kb_ents(span: Span) -> list[tuple[str, float]]:
    """What scispaCy's linker assigned, if it ran; otherwise our candidates, if the span is linked."""
    assigned = span.doc.user_data.get(_key("kb_ents", span))
    if assigned is not None:
        return assigned
    link = link_of(span)
    return [(candidate.id, candidate.score) for candidate in link] if link.ids else []


def _set_kb_ents(span: Span, value: Any) -> None:
    span.doc.user_data[_key("kb_ents", span)] = value


def register_extensions() -> None:
    """Making a linker does this. Call it yourself to read saved Docs without one."""
    Span.set_extension("kb_id", getter=_get_kb_id, setter=_set_kb_id, force=True)
    Span.set_extension("kb_ids", getter=_get_kb_ids, force=True)
    Span.set_extension("kb_candidates", getter=_get_candidates, force=True)
    claim_kb_ents()


def claim_kb_ents() -> None:
    Span.set_extension("kb_ents", getter=_get_kb_ents, setter=_set_kb_ents, force=True)


def scispacy_long_forms(doc: Doc) -> dict[str, str]:
    """The abbreviations that scispaCy's detector left on the Doc, as spans or in its serialisable form."""
    long_forms = {}
    for short in (Doc.has_extension("abbreviations") and doc._.abbreviations) or ():
        if isinstance(short, dict):
            long_forms[short["short_text"]] = short["long_text"]
        elif short._.long_form is not None:
            long_forms[short.text] = str(short._.long_form)
    return long_forms
