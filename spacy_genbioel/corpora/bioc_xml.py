"""BioC XML, to and from the dictionaries of `bioc`."""

import re
from collections import Counter
from collections.abc import Iterable
from copy import copy
from itertools import chain
from typing import Any, TextIO
from xml.etree.ElementTree import Element, tostring

from ..core.errors import InputError
from ..core.files import Source, xml_records
from .bioc import Collection, Node, collection_of, count_other_headers, infons, linked_node, read_document
from .checking import Records
from .document import CONTROLS, Document
from .jsonl import dump_json

# Each element's attributes, and its children in the order of BioC.dtd.
_ATTRIBUTES = {"annotation": ("id",), "relation": ("id",), "location": ("offset", "length"), "node": ("refid", "role")}
_CHILDREN = {
    "collection": ("source", "date", "key", "infon"),
    "document": ("id", "infon", "passage", "annotation", "relation"),
    "passage": ("infon", "offset", "text", "sentence", "annotation", "relation"),
    "sentence": ("infon", "offset", "text", "annotation", "relation"),
    "annotation": ("infon", "location", "text"),
    "relation": ("infon", "node"),
    "location": (),
    "node": (),
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Parsed(dict[str, Any]):
    """A node that keeps its element, and so whatever the dictionary has no place for."""

    element: Element


def _infons(element: Element) -> dict[str, str]:
    return {infon.get("key", ""): infon.text or "" for infon in element.findall("infon")}


def _node(element: Element) -> Node:
    node = _Parsed((name, element.attrib[name]) for name in _ATTRIBUTES.get(element.tag, ()) if name in element.attrib)
    node.element = element
    for tag in _CHILDREN[element.tag]:
        if tag == "infon":
            node["infons"] = _infons(element)
        elif tag in _CHILDREN:
            node[f"{tag}s"] = [_node(child) for child in element.findall(tag)]
        elif (child := element.find(tag)) is not None:
            node[tag] = "".join(child.itertext())
    for name in {"offset", "length"} & node.keys():
        if re.fullmatch(r"[0-9]{1,15}", digits := node[name].strip()):
            node[name] = int(digits)
    return node


def read_bioc_xml(source: Source, name: str) -> Records:
    collection = Collection(has_doctype=b"<!DOCTYPE" in source.start())
    header, number = Element("collection"), 0

    def is_record(element: Element, depth: int) -> bool:
        return element.tag == "document" or (depth == 1 and element.tag in _CHILDREN["collection"])

    def count_comment() -> None:
        collection.comments += 1

    for element, ancestors in xml_records(source, is_record, count_comment):
        if element.tag != "document":
            header.append(element)
            continue
        if (number := number + 1) == 1:
            if ancestors:
                header.attrib, header.text = ancestors[0].attrib, ancestors[0].text
            collection.header = _node(header)
        yield from read_document(source, name, number, _node(element), collection)
    if not number:
        raise InputError("has no BioC <document>; the XML that is read is BioC, PubMed's and JATS", source)


def _as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else dump_json(value)


def _leaf(tag: str, value: Any, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = _as_text(value)
    return element


def _new_element(tag: str, node: Node, lost: Counter[str]) -> Element:
    attributes = _ATTRIBUTES.get(tag, ())
    element = Element(tag, {name: _as_text(node[name]) for name in attributes if node.get(name) is not None})
    for child in _CHILDREN[tag]:
        if child == "infon":
            element.extend(_leaf("infon", value, key=key) for key, value in infons(node).items())
        elif child in _CHILDREN:
            element.extend(_element(child, one, lost) for one in node.get(f"{child}s") or ())
        elif child != "text" or node.get("text") or tag == "annotation":
            element.append(_leaf(child, node.get(child)))
    known = {"bioctype", "version", *attributes, *(name for child in _CHILDREN[tag] for name in (child, f"{child}s"))}
    lost["keys that are not BioC's"] += len(node.keys() - known)
    return element


def _insert(element: Element, new: list[Element]) -> None:
    """Where the DTD has their kind."""
    if new:
        order = _CHILDREN[element.tag]
        earlier = order[: order.index(new[0].tag) + 1]
        place = max((place + 1 for place, child in enumerate(element) if child.tag in earlier), default=0)
        for child in new:
            child.tail = element[place - 1].tail if place else None
        element[place:place] = new


def _element(tag: str, node: Node, lost: Counter[str]) -> Element:
    """A copy of the node's own element with the node's changes, or else a new one."""
    if not isinstance(node, _Parsed):
        return _new_element(tag, node, lost)
    element, old, new = copy(node.element), _infons(node.element), infons(node)
    inner = [(kind, one) for kind in _CHILDREN[tag] if kind in _CHILDREN for one in node[f"{kind}s"]]
    kept = {one.element: _element(kind, one, lost) for kind, one in inner if isinstance(one, _Parsed)}
    children = []
    for child in node.element:
        if child.tag == "infon" and (key := child.get("key", "")) in old and new.get(key) != old[key]:
            children += [changed := copy(child)] * (key in new)
            changed.text = new.get(key)
        elif child in kept or child.tag not in _CHILDREN or child.tag not in _CHILDREN[tag]:
            children.append(kept.get(child, child))
    element[:] = children
    _insert(element, [_leaf("infon", value, key=key) for key, value in new.items() if key not in old])
    _insert(element, [_new_element(kind, one, lost) for kind, one in inner if not isinstance(one, _Parsed)])
    return element


def _serialized(element: Element, lost: Counter[str]) -> str:
    element.tail = None
    text, replaced = _NOT_XML.subn(" ", tostring(element, "unicode", short_empty_elements=element.tag != "collection"))
    lost["control characters, which became spaces"] += replaced
    # A parser drops a bare carriage return, which would shift the offsets; a terminal would obey the others.
    return re.sub(rf"[\r{CONTROLS}]", lambda match: f"&#{ord(match[0])};", text)


def write_bioc_xml(documents: Iterable[Document], stream: TextIO, lost: Counter[str]) -> None:
    documents = iter(documents)
    first = next(documents, None)
    collection, others = (first and collection_of(first)) or Collection(), set()
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write('<!DOCTYPE collection SYSTEM "BioC.dtd">\n' * collection.has_doctype)
    opening = _serialized(_element("collection", collection.header, lost), lost).removesuffix("</collection>")
    stream.write(opening.rstrip() + "\n")
    for document in chain([first] if first else [], documents):
        others.add(collection_of(document))
        stream.write(_serialized(_element("document", linked_node(document, lost), lost), lost) + "\n")
    stream.write("</collection>\n")
    count_other_headers(collection, others, lost)
