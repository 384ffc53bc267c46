"""The span extensions, over the links that a Doc stores."""

from typing import Any

from spacy.tokens import Doc, Span

from ..corpora.stored_links import NIL, extension_key, link_of, set_entity_id
from ..linking.link import Candidate
from .originals import originals_of


def _set_kb_id(span: Span, kb_id: str | None) -> None:
    entity, members = originals_of(span)
    for group, place in members:
        member = group[place]
        member.kb_id_ = kb_id or NIL
        group[place] = member  # type: ignore[index]
    if entity:
        set_entity_id(span, kb_id or NIL)
    span.kb_id_ = kb_id or NIL


def _get_kb_id(span: Span) -> str | None:
    return None if span.kb_id_ in ("", NIL) else span.kb_id_


def _get_kb_ids(span: Span) -> list[str]:
    return list(link_of(span).ids)


def _get_candidates(span: Span) -> list[Candidate]:
    return list(link_of(span))


def _get_kb_ents(span: Span) -> list[tuple[str, float]]:
    """What scispaCy's linker assigned, if it ran; otherwise our candidates, if the span is linked."""
    assigned = span.doc.user_data.get(extension_key("kb_ents", span))
    if assigned is not None:
        return assigned
    link = link_of(span)
    return [(candidate.id, candidate.score) for candidate in link] if link.ids else []


def _set_kb_ents(span: Span, value: Any) -> None:
    span.doc.user_data[extension_key("kb_ents", span)] = value


def register_extensions() -> None:
    """Making any of our components does this. Call it yourself to read saved Docs without one."""
    Span.set_extension("kb_id", getter=_get_kb_id, setter=_set_kb_id, force=True)
    Span.set_extension("kb_ids", getter=_get_kb_ids, force=True)
    Span.set_extension("kb_candidates", getter=_get_candidates, force=True)
    Span.set_extension("assertion", default=None, force=True)
    claim_kb_ents()


def claim_kb_ents() -> None:
    if not Span.has_extension("kb_ents") or Span.get_extension("kb_ents")[2] is not _get_kb_ents:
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
