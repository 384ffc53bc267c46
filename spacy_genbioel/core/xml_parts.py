"""The XML parts of a workbook, as trees that can be written back.

Tags keep their prefixes, as `x:row`, and declarations stay plain attributes. ElementTree's own parser would rename
and drop them, and Excel refuses a part whose `mc:Ignorable` then names a prefix that is gone.
"""

from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers.expat import ParserCreate

from .files import Input, XmlChunks

DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def prefix_of(element: Element) -> str:
    return element.tag[: element.tag.find(":") + 1]


def named(parent: Element, name: str) -> list[Element]:
    """The children with this name and the parent's own prefix."""
    tag = prefix_of(parent) + name
    return [child for child in parent if child.tag == tag]


def listed(parent: Element, group: str) -> list[Element]:
    """What a child such as `cols` or `cellXfs` holds, if there is one."""
    return [item for holder in named(parent, group) for item in holder]


def _refuse_doctype(*_: object) -> None:
    raise ValueError("the format allows no DTD")


def _growing(chunks: XmlChunks) -> Iterator[Element]:
    """The root, each time that more of the tree has been read."""
    builder, parser = TreeBuilder(), ParserCreate()
    document = builder.start("document", {})
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, _refuse_doctype
    while chunk := chunks.read():
        parser.Parse(chunk)
        yield from document
    parser.Parse(b"", True)
    yield from document


def parse(stream: IO[bytes], source: Input) -> Element:
    *_, root = _growing(XmlChunks(stream, source))
    return root


def batches(stream: IO[bytes], source: Input, holder: str = "") -> Iterator[tuple[Element, list[Element]]]:
    """The root, with a few children at a time that are taken out of it, or out of its child `holder`.

    What stands before the holder is whole at the first batch, and all of the tree at the last, which may be empty.
    """
    chunks = XmlChunks(stream, source)
    parents: list[Element] = []
    for root in _growing(chunks):
        parents = parents or (named(root, holder) if holder else [root])
        if parents and (ended := parents[0][:-1]):
            del parents[0][:-1]
            chunks.record_bytes = 0
            yield root, ended
    ended = parents[0][:]
    del parents[0][:]
    yield root, ended


def serialized(element: Element) -> bytes:
    return tostring(element, "unicode").replace("\r", "&#13;").encode()  # a bare CR would be read as LF


def tags(element: Element) -> tuple[bytes, bytes]:
    """The element's start and end tags."""
    end = f"</{element.tag}>".encode()
    return serialized(Element(element.tag, element.attrib)).removesuffix(b" />") + b">", end
