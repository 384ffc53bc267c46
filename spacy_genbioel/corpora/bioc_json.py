"""BioC JSON: a collection, a list of collections or of documents, or a document a line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TextIO

from ..core.errors import InputError
from ..core.files import Source, parse_json, unchecked_lines
from .bioc import Collection, collection_of, count_other_headers, infons, linked_node, read_document
from .checking import Records
from .document import Document
from .jsonl import dump_json, json_lines, whole_json

_DOCUMENTS_KEYS = ("documents", "PubTator3")


def is_bioc_json(start: str, has_json_suffix: bool) -> bool:
    """By a file's start. A JSON Lines record may have passages too, but has a text of its own."""
    with suppress(InputError):
        if isinstance(first := parse_json(start.lstrip().partition("\n")[0], Path()), dict):
            return "text" not in first and not first.keys().isdisjoint({"passages", *_DOCUMENTS_KEYS})
    keys = start if has_json_suffix else start.partition('"text"')[0]
    return any(f'"{key}"' in keys for key in ("passages", *_DOCUMENTS_KEYS))


def _is_document(content: Any) -> bool:
    return isinstance(content, dict) and "passages" in content


def _collection(content: Any, shape: str, source: Source) -> Iterator[tuple[Any, Collection]]:
    key = next((key for key in _DOCUMENTS_KEYS if isinstance(content, dict) and key in content), None)
    if key is None or not isinstance(content[key], list):
        raise InputError('is not BioC JSON, which has a list of "documents"', source)
    header = {name: value for name, value in content.items() if name != key}
    try:
        infons(header)
    except InputError as error:
        raise InputError(str(error), source) from None
    collection = Collection(header, json_key=key, json_shape=shape)
    return ((node, collection) for node in content[key])


def _nodes(source: Source) -> Iterator[tuple[Any, Collection]]:
    lines, content = unchecked_lines(source), None
    first = next(lines, (1, ""))
    lines = chain([first], lines)
    if '"documents"' not in first[1]:
        with suppress(InputError):
            content = parse_json(first[1], source)
    single = Collection(json_shape="lines")
    if _is_document(content):
        yield from ((node, single) for _, node in json_lines(source, lines))
    elif _is_document(content := whole_json(source, lines)):
        yield content, single
    elif not isinstance(content, list):
        yield from _collection(content, "collection", source)
    elif any(map(_is_document, content)):
        listed = Collection(json_shape="documents")
        yield from ((node, listed) for node in content)
    else:
        for collection in content:
            yield from _collection(collection, "collections", source)


def read_bioc_json(source: Source, name: str) -> Records:
    number = 0
    for number, (node, collection) in enumerate(_nodes(source), 1):
        yield from [node] if isinstance(node, InputError) else read_document(source, name, number, node, collection)
    if not number:
        raise InputError("has no BioC document", source)


def _write_list(documents: Iterable[Document], stream: TextIO, lost: Counter[str]) -> None:
    stream.write("[")
    for number, document in enumerate(documents):
        stream.write((",\n" if number else "\n") + dump_json(linked_node(document, lost)))
    stream.write("\n]")


def _write_collection(
    collection: Collection, documents: Iterable[Document], stream: TextIO, lost: Counter[str]
) -> None:
    stream.write(dump_json(collection.header | {collection.json_key: []}).removesuffix("[]}"))
    _write_list(documents, stream, lost)
    stream.write("}")


def write_bioc_json(documents: Iterable[Document], stream: TextIO, lost: Counter[str]) -> None:
    """In the shape of the first document's file."""
    rest, others = iter(documents), set()
    first = next(rest, None)
    collection = (first and collection_of(first)) or Collection()

    def noted() -> Iterator[Document]:
        for document in chain([first] if first else [], rest):
            others.add(collection_of(document))
            yield document

    if collection.json_shape == "collections":
        for number, (own, group) in enumerate(groupby(noted(), collection_of)):
            stream.write(",\n" if number else "[")
            _write_collection(own or Collection(), group, stream, lost)
        stream.write("]\n")
        return
    if collection.json_shape == "lines":
        stream.writelines(dump_json(linked_node(document, lost)) + "\n" for document in noted())
    else:
        if collection.json_shape == "documents":
            _write_list(noted(), stream, lost)
        else:
            _write_collection(collection, noted(), stream, lost)
        stream.write("\n")
    count_other_headers(collection, others, lost)
