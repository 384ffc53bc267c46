"""Finding the entity and the members of span groups that a `Span` is a copy of, without reading the whole Doc."""

from collections import defaultdict
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, SpanGroup

_SMALL_GROUP = 32

Member = tuple[SpanGroup, int]


def _extent(span: Span) -> tuple[int, int, int]:
    return span.start, span.end, span.label


class _GroupIndex:
    """The places of a group's members, by their extent."""

    def __init__(self, group: SpanGroup) -> None:
        self.group, self.size = group, len(group)
        self.places: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        for place, member in enumerate(group):
            self.places[_extent(member)].append(place)

    def holds_for(self, group: SpanGroup, span: Span) -> bool:
        """spaCy gives no notice when a group changes, so this checks what can be checked quickly."""
        if group is not self.group or len(group) != self.size or self.size <= _SMALL_GROUP:
            return False
        return all(_extent(group[place]) == _extent(span) for place in self.places.get(_extent(span), ()))


_indexes: WeakKeyDictionary[Doc, dict[str, _GroupIndex]] = WeakKeyDictionary()


def _is_entity(span: Span) -> bool:
    if not len(span) or not span.label:
        return False
    first, *rest = span
    continues = span.end < len(span.doc) and span.doc[span.end].ent_iob_ == "I"
    begins = (first.ent_iob_, first.ent_type, first.ent_kb_id) == ("B", span.label, span.kb_id)
    return begins and not continues and all(token.ent_iob_ == "I" for token in rest)


def _members(span: Span, indexes: dict[str, _GroupIndex]) -> list[Member]:
    members = []
    for name, group in span.doc.spans.items():
        if name not in indexes or not indexes[name].holds_for(group, span):
            indexes[name] = _GroupIndex(group)
        places = indexes[name].places.get(_extent(span), ())
        members += [(group, place) for place in places if group[place].kb_id == span.kb_id]
    return members


def originals_of(span: Span) -> tuple[bool, list[Member]]:
    """Whether an entity has the span's extent, label and id, and which members of groups have."""
    indexes = _indexes.setdefault(span.doc, {})
    is_entity, members = _is_entity(span), _members(span, indexes)
    if not is_entity and not members:  # it may have taken another member's place
        indexes.clear()
        members = _members(span, indexes)
    return is_entity, members
