"""BioC documents, in the dictionaries of its JSON form, to which its XML is converted.

The standard's offsets count UTF-8 bytes, but PubTator's and BC5CDR's count characters. Each document shows which.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, count
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.files import Source
from .checking import (
    BadSpan,
    Records,
    checked_name,
    checked_offset,
    checked_pieces,
    extent,
    nth_document,
    whole_characters,
)
from .document import Annotation, Document, Original, Passage, assertion_key
from .ids import NO_ID, id_field, split_id_field
from .jsonl import score_key

MAX_GAP_CHARS = 1_000_000
_ID_KEYS = ("identifier", "mesh", "concept_id", "id", "cui", "ncbi gene", "ncbi gene identifier", "ncbi taxonomy")
_OUR_HEADER = {"source": "spacy-genbioel", "date": "", "key": "", "infons": {}}

Node = dict[str, Any]


@dataclass(eq=False)
class Collection:
    """What a file has around its documents."""

    header: Node = field(default_factory=_OUR_HEADER.copy)
    counts_bytes: bool = False  # as its last document that showed it did
    has_doctype: bool = True
    documents: int = 0
    comments: int = 0
    json_key: str = "documents"
    json_shape: str = "collection"  # or collections, documents or lines


@dataclass
class _Block:
    """A passage or a sentence that has text."""

    node: Node
    text: str
    counts_bytes: bool
    offset: int = 0  # as the file's annotations count it
    start: int = 0  # in the document's text

    @cached_property
    def _byte_offsets(self) -> array[int] | None:
        if not self.counts_bytes or self.text.isascii():
            return None
        return array("q", accumulate((len(character.encode()) for character in self.text), initial=0))

    @property
    def length(self) -> int:
        return self._byte_offsets[-1] if self._byte_offsets else len(self.text)

    def position(self, offset: int) -> int:
        """From the file's offsets to the text's."""
        within = offset - self.offset
        if not self._byte_offsets or within <= 0:
            return self.start + within
        if within >= self.length:
            return self.start + len(self.text) + within - self.length
        return self.start + bisect_left(self._byte_offsets, within)

    def offset_of(self, position: int) -> int:
        within = position - self.start
        if not self._byte_offsets or within <= 0:
            return self.offset + within
        return self.offset + self._byte_offsets[min(within, len(self.text))] + max(0, within - len(self.text))


class _Layout:
    """A document's blocks, as they lie if its offsets count bytes or if they count characters."""

    def __init__(self, node: Node, counts_bytes: bool) -> None:
        self.counts_bytes = counts_bytes
        self.blocks: list[_Block] = []
        self.passages: list[Passage] = []
        self.adjoining = 0  # how many blocks start where the one before ends, or one later
        self._pieces: list[str] = []
        self._end = self._following = self._gaps = 0
        for passage in children(node, "passages"):
            first = len(self.blocks)
            for part in [passage] if _text(passage) else children(passage, "sentences"):
                self._add(_Block(part, _text(part), counts_bytes))
            if len(self.blocks) > first:
                kind = checked_name(infon(passage, "type"), "a passage's type")
                self.passages.append(Passage(self.blocks[first].start, self._end, kind))
        self.text = "".join(self._pieces)
        self._by_offset = sorted(self.blocks, key=lambda block: block.offset)
        self._by_node = {id(block.node): block for block in self.blocks}

    def _add(self, block: _Block) -> None:
        if not block.text:
            return
        usual, stated = self._following + bool(self.blocks), block.node.get("offset")
        block.offset = usual if stated in (None, "") else checked_offset(stated)
        # BC5CDR's files count `&apos;` as six characters in a passage's offset, but as one in its annotations'.
        if not _fits(block, block.offset) and _fits(block, usual):
            block.offset = usual
        gap = block.offset - self._following
        self.adjoining += gap in (0, 1)
        gap = 1 if gap < 0 else gap  # some programs start every passage at 0
        self._gaps += max(0, gap - 10)
        if self._gaps > MAX_GAP_CHARS:
            raise InputError(f"the gaps between its passages are over the limit of {MAX_GAP_CHARS:,} characters")
        block.start = self._end + gap
        self._pieces += [" " * gap, block.text]
        self._end, self._following = block.start + len(block.text), block.offset + block.length
        self.blocks.append(block)

    def position(self, offset: int, parent: Node) -> int:
        block = self._by_node.get(id(parent))
        if block is None or not block.offset <= offset <= block.offset + block.length:
            if not self.blocks:
                return offset
            block = self._by_offset[max(0, bisect_right(self._by_offset, offset, key=lambda one: one.offset) - 1)]
        return block.position(offset)

    def block_at(self, position: int) -> _Block:
        return self.blocks[max(0, bisect_right(self.blocks, position, key=lambda block: block.start) - 1)]


def _fits(block: _Block, offset: int) -> bool:
    """Whether the block's first annotation has its text if the block starts there."""
    for note in children(block.node, "annotations")[:1]:
        try:
            within = checked_offset(children(note, "locations")[0].get("offset")) - offset
            text = block.text.encode() if block.counts_bytes else block.text
            mention = _text(note).encode() if block.counts_bytes else _text(note)
            return within >= 0 and text[within : within + len(mention)] == mention
        except InputError, IndexError:  # named when the annotation is read
            break
    return False


def children(node: Node, key: str) -> list[Node]:
    found = node.get(key) or []
    if not (isinstance(found, list) and all(isinstance(child, dict) for child in found)):
        raise InputError(f'"{key}" must be a list of objects')
    return found


def infons(node: Node) -> Node:
    found = node.get("infons") or {}
    if not isinstance(found, dict):
        raise InputError('"infons" must be an object')
    return found


def _infon_key(node: Node, *names: str) -> str | None:
    keys = {key.lower(): key for key in infons(node)}
    return next((keys[name] for name in names if name in keys), None)


def infon(node: Node, *names: str) -> Any:
    key = _infon_key(node, *names)
    return None if key is None else infons(node)[key]


def _text(node: Node) -> str:
    if not isinstance(text := node.get("text"), str | None):
        raise InputError('"text" must be a string')
    return whole_characters(text or "")


def _containers(node: Node) -> Iterator[Node]:
    """The document, its passages and their sentences."""
    yield node
    for passage in children(node, "passages"):
        yield passage
        yield from children(passage, "sentences")


def _annotation_nodes(node: Node) -> Iterator[tuple[Node, Node]]:
    return ((parent, note) for parent in _containers(node) for note in children(parent, "annotations"))


def _is_mention(note: Node) -> bool:
    """A composite's parts repeat the composite, and an index term has no place in the text."""
    is_placed = any(str(location.get("length")) != "0" for location in children(note, "locations"))
    return is_placed and infon(note, "compositerole") != "IndividualMention"


@dataclass
class BiocDocument(Original):
    """An annotation's place is its number among all of the document's."""

    format = "bioc"
    node: Node
    collection: Collection
    layout: _Layout
    notes: list[Node]
    places: set[int]  # of the annotations that were read
    is_first: bool  # of its collection

    def extras(self) -> Counter[str]:
        header = self.collection.header
        extras = Counter({"collection headers": int(self.is_first and header != _OUR_HEADER and any(header.values()))})
        for parent in _containers(self.node):
            extras["relations"] += len(children(parent, "relations"))
            extras["sentences"] += len(children(parent, "sentences"))
            extras["infons"] += len(infons(parent)) - (parent is not self.node and "type" in infons(parent))
        for note in map(self.notes.__getitem__, self.places):
            extras["annotation ids"] += bool(note.get("id"))
            extras["infons"] += len(infons(note).keys() - {_infon_key(note, "type"), _infon_key(note, *_ID_KEYS)})
        extras["annotations that are not mentions"] = len(self.notes) - len(self.places)
        return extras


def _annotation(place: int, parent: Node, note: Node, layout: _Layout) -> Annotation:
    offsets = []
    for location in children(note, "locations"):
        start = checked_offset(location.get("offset"))
        end = start + checked_offset(location.get("length"))
        offsets.append((layout.position(start, parent), layout.position(end, parent)))
    # Corpora disagree on what the text of several locations is.
    pieces = checked_pieces(layout.text, offsets, (_text(note) or None) if len(offsets) == 1 else None)
    label = checked_name(infon(note, "type"), "the type").strip()
    ids = infon(note, *_ID_KEYS)
    ids = "|".join(checked_name(one, "a concept id") for one in (ids if isinstance(ids, list) else [ids])).strip()
    fragments = pieces * (len(pieces) > 1)
    return Annotation(*extent(pieces), label, split_id_field(ids), fragments=fragments, place=place, id_field=ids)


class _Reading(NamedTuple):
    layout: _Layout
    notes: list[Annotation]
    faults: list[str]
    exact: int  # how many annotations have their very text


def _reading(node: Node, counts_bytes: bool) -> _Reading:
    layout, notes, faults, exact = _Layout(node, counts_bytes), [], [], 0
    for place, (parent, note) in enumerate(_annotation_nodes(node)):
        try:
            if _is_mention(note):
                found, mention = _annotation(place, parent, note, layout), _text(note)
                exact += len(mention) == found.end - found.start and layout.text.startswith(mention, found.start)
                notes.append(found)
        except InputError as error:
            faults.append(f"annotation {place + 1}: {error}")
    return _Reading(layout, notes, faults, exact)


def _best_reading(node: Node, collection: Collection) -> _Reading:
    def fit(reading: _Reading) -> tuple[int, int, int]:
        return len(reading.notes), reading.exact, reading.layout.adjoining

    best = _reading(node, collection.counts_bytes)
    if not best.layout.text.isascii():
        best = max(best, _reading(node, not collection.counts_bytes), key=fit)
        collection.counts_bytes = best.layout.counts_bytes
    return best


def _check_shape(node: Node) -> None:
    """Of the parts that only a writer looks at."""
    for parent in _containers(node):
        for item in (parent, *children(parent, "annotations"), *children(parent, "relations")):
            infons(item)
            children(item, "locations")
            children(item, "nodes")


def read_document(source: Source, name: str, number: int, node: Any, collection: Collection) -> Records:
    place = nth_document(number, "")
    try:
        if not isinstance(node, dict):
            raise InputError("expected an object with passages")
        own_id = checked_name(node.get("id"), "the id").strip()
        place = nth_document(number, own_id)
        layout, notes, faults, _ = _best_reading(node, collection)
        _check_shape(node)
    except InputError as error:
        yield InputError(f"{place}: {error}", source)
        return
    yield from (BadSpan(f"{place}, {fault}", source) for fault in faults)
    places = {note.place for note in notes if note.place is not None}
    collection.documents += 1
    nodes = [note for _, note in _annotation_nodes(node)]
    own = BiocDocument(node, collection, layout, nodes, places, collection.documents == 1)
    passages = tuple(layout.passages)
    yield Document(own_id or f"{name}:{number}", layout.text, notes, passages, original=own, unread_spans=len(faults))


def _with_link(node: Node, note: Annotation, lost: Counter[str], is_new: bool = False) -> Node:
    """The id goes into the infon that held it, which is the one that the file's users read."""
    node, key = copy(node), _infon_key(node, *_ID_KEYS)
    node["infons"] = changed = dict(infons(node))
    if note.ids != split_id_field(note.id_field) or (is_new and note.ids):
        changed[key or "identifier"] = id_field(note, lost) or NO_ID
    if note.score is not None:
        changed[score_key(changed, key is not None)] = str(note.score)
    elif note.link is not None and key is not None:
        changed.pop(score_key(changed, True), None)
    if note.assertion and (note.link is not None or is_new):
        changed[assertion_key(note, changed, _infon_key(node, "assertion") or "assertion", "kb_assertion")] = (
            note.assertion
        )
    return node


def _new_annotation(key: str, document: Document, note: Annotation, layout: _Layout, lost: Counter[str]) -> Node:
    locations = []
    for start, end in note.pieces:
        offset = layout.block_at(start).offset_of(start)
        locations.append({"offset": offset, "length": layout.block_at(end - 1).offset_of(end) - offset})
    node = {"id": key, "infons": {"type": note.label}, "text": document.text_of(note), "locations": locations}
    return _with_link(node, note, lost, is_new=True)


def _new_document(document: Document) -> Node:
    passages = [
        {
            "offset": start,
            "infons": {"type": kind} if kind else {},
            "text": document.text[start:end],
            "sentences": [],
            "annotations": [],
            "relations": [],
        }
        for start, end, kind in document.passages or [Passage(0, len(document.text), "")]
    ]
    return {"id": document.id, "infons": {}, "passages": passages, "relations": []}


def collection_of(document: Document) -> Collection | None:
    return document.original.collection if isinstance(document.original, BiocDocument) else None


def linked_node(document: Document, lost: Counter[str]) -> Node:
    """The document as it came, or a new one, with its links. The original stays as it is."""
    own = document.original if isinstance(document.original, BiocDocument) else None
    root = own.node if own else _new_document(document)
    layout = own.layout if own else _Layout(root, counts_bytes=False)
    taken = {str(note.get("id")) for note in own.notes} if own else set()
    keys = (key for key in map(str, count()) if key not in taken)
    relinked, added = {}, defaultdict(list)
    for note in document.annotations:
        if own and note.place is not None:
            relinked[id(own.notes[note.place])] = _with_link(own.notes[note.place], note, lost)
        elif layout.blocks:
            added[id(layout.block_at(note.start).node)].append(
                _new_annotation(next(keys), document, note, layout, lost)
            )

    def rebuilt(node: Node, *inner_keys: str) -> Node:
        new = copy(node)
        notes = [relinked.get(id(note), note) for note in children(node, "annotations") if not document.spans_dropped]
        if (notes := notes + added[id(node)]) or node.get("annotations"):
            new["annotations"] = notes
        if document.spans_dropped and (relations := children(node, "relations")):
            new["relations"] = [relation for relation in relations if not relation.get("nodes")]
            lost["relations of what was replaced"] += len(relations) - len(new["relations"])
        if inner_keys and node.get(inner_keys[0]):
            new[inner_keys[0]] = [rebuilt(child, *inner_keys[1:]) for child in node[inner_keys[0]]]
        return new

    return rebuilt(root, "passages", "sentences")


def count_other_headers(first: Collection, others: set[Collection | None], lost: Counter[str]) -> None:
    """One output has one header, whatever number of files went into it."""
    collections = {first, *filter(None, others)}
    lost["collection headers that differ from the first"] += sum(one.header != first.header for one in collections)
    lost["XML comments"] += sum(one.comments for one in collections)
