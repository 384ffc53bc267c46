"""Choosing a file's reader, and going on past what it cannot read."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import Source, first_lines, plain_name, read_text
from ..core.tables import MAX_ROWS_ABOVE_HEADER
from ..mentions.mention import MAX_MENTION_CHARS
from .articles import read_jats, read_pubmed
from .askapatient import is_published_file, read_askapatient
from .bioc_json import is_bioc_json, read_bioc_json
from .bioc_xml import read_bioc_xml
from .biosyn import read_biosyn
from .brat import TextFile, pair_of, read_brat
from .checking import BadSpan, Records, nth_document, whole_characters
from .columns import read_column
from .cometa import read_cometa
from .document import MAX_TEXT_CHARS, Document
from .folders import InputFile, input_files
from .gsc import read_gsc
from .jsonl import read_jsonl
from .link_rows import is_link_header
from .pubtator import is_pubtator, read_pubtator
lazy from .docbin import read_docbin

MAX_SPAN_LAYERS = 20
_BY_SUFFIX = {".ann": "brat", ".concept": "biosyn", ".spacy": "spacy", ".xlsx": "csv", ".pubtator": "pubtator"}
_XML_SUFFIXES = {".xml": "bioc", ".nxml": "jats"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_NOT_PLAIN_TEXT = {".pdf", ".doc", ".docx", ".rtf", ".xls", ".zip", ".tar", ".html", ".png", ".jpg"}
_XML_START = re.compile(
    r"\s*<(\?xml|!DOCTYPE (collection|Pubmed|article|pmc)|collection\b|Pubmed|pmc-|article [^>]*xmlns)"
)
_XML_ROOT = re.compile(r"<(?:(?P<bioc>collection)|(?P<pubmed>Pubmed\w+|MedlineCitation\w*)|(?P<jats>article))[\s>/]")
_ONLY_CORPORA = {"pubtator", "spacy", "brat", "biosyn", "gsc", "cometa", "askapatient", "bioc-json"}

OnFault = Callable[[InputError], None]


@dataclass(frozen=True)
class InputOptions:
    format: str | None = None  # told from the file where not given
    text_column: str | None = None
    id_column: str | None = None
    spans_key: str | None = None
    annotated: bool = False  # gold ids are expected, so the file is not plain text
    ignore_spans: bool = False

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in READERS:
            raise InputError(f"input format: expected one of {', '.join(READERS)}, not {self.format}")


def _read_text(source: Source, name: str, _: InputOptions) -> Records:
    own = None if source.is_pipe else TextFile(source.path, Path(name.removesuffix(".txt") or name))
    yield Document(whole_characters(str(source)), read_text(source, MAX_TEXT_CHARS), original=own)


def _read_docbin(source: Source, name: str, options: InputOptions) -> Records:
    return read_docbin(source, name, options.spans_key)


READERS: dict[str, Callable[[Source, str, InputOptions], Records]] = {
    "text": _read_text,
    "jsonl": lambda source, name, options: read_jsonl(source, name, options.text_column, options.id_column),
    "csv": lambda source, name, options: read_column(source, name, options.text_column, options.id_column),
    "pubtator": lambda source, *_: read_pubtator(source),
    "bioc": lambda source, name, _: read_bioc_xml(source, name),
    "bioc-json": lambda source, name, _: read_bioc_json(source, name),
    "brat": lambda source, name, _: read_brat(source, name),
    "spacy": _read_docbin,
    "pubmed": lambda source, *_: read_pubmed(source),
    "jats": lambda source, name, _: read_jats(source, name),
    "askapatient": lambda source, name, _: read_askapatient(source, name),
    "cometa": lambda source, name, _: read_cometa(source, name),
    "biosyn": lambda source, name, _: read_biosyn(source, name),
    "gsc": lambda source, *_: read_gsc(source),
}


def _markup_format(start: str, suffix: str, options: InputOptions) -> str | None:
    if suffix in _XML_SUFFIXES or _XML_START.match(start):
        root = _XML_ROOT.search(start)
        return root.lastgroup if root else _XML_SUFFIXES.get(suffix, "bioc")
    if suffix in _JSON_SUFFIXES or (not suffix and re.match(r'\s*(\[\s*)?\{\s*"', start)):
        if is_bioc_json(start, suffix == ".json") and not options.text_column:
            return "bioc-json"
        return "jsonl"
    return None


def _format_of(source: Source, options: InputOptions) -> str | None:
    suffix = plain_name(source).suffix
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _NOT_PLAIN_TEXT:
        return None
    if source.path.suffix.lower() == ".txt" and os.path.lexists(pair_of(source.path)[1]):
        return "brat"
    if format := _markup_format(source.start().decode("utf-8-sig", "replace"), suffix, options):
        return format
    if is_published_file(source):
        return "askapatient"
    lines = first_lines(source, MAX_ROWS_ABOVE_HEADER)
    first, _, third = (lines + [""] * 3)[:3]
    if is_pubtator(first):
        return "pubtator"
    if is_link_header(re.split(r"[\t,;]", first)):
        return "csv"
    if re.search(r"general.?snomed.?id", "\n".join(lines) if suffix in _TABLE_SUFFIXES else first, re.IGNORECASE):
        return "cometa"
    if first.strip().isalnum() and re.match(r"\d+\t\d+\t.+\t", third):
        return "gsc"
    if options.annotated and first.rstrip("\t").count("\t") == 2:
        return "askapatient"
    return "csv" if suffix in _TABLE_SUFFIXES or (options.text_column and source.is_pipe) else "text"


def is_corpus(path: Path) -> bool:
    """Whether a file is in a format that holds annotated text and never a vocabulary."""
    return path.is_file() and _format_of(Source(path), InputOptions()) in _ONLY_CORPORA


def _excess(document: Document) -> str | None:
    if len(document.text) > MAX_TEXT_CHARS:
        return f"is over the limit of {MAX_TEXT_CHARS:,} characters; split it"
    lengths = (
        max(note.end - note.start, sum(end - start for start, end in note.pieces)) for note in document.annotations
    )
    if sum(length for length in lengths if length > MAX_MENTION_CHARS) > MAX_SPAN_LAYERS * len(document.text):
        return f"has spans of over {MAX_MENTION_CHARS:,} characters that cover it more than {MAX_SPAN_LAYERS} times"
    return None


def _records(file: InputFile, options: InputOptions) -> Records:
    source, number = Source(file.path), 0
    try:
        if file.fault:
            raise file.fault
        if (format := options.format or _format_of(source, options)) is None:
            cause = "files are not read; export the text, or name a format with --input-format"
            raise InputError(f"{plain_name(source).suffix} {cause}", source)
        for record in READERS[format](source, file.name, options):
            if isinstance(record, Document):
                number += 1
                if excess := _excess(record):
                    record = InputError(f"{nth_document(number, record.id)} {excess}", source)
            yield record
    except InputError as error:
        yield InputError(f"{error}; nothing after this was read") if number else error
    except Exception as error:  # from a library, whose message could quote the text
        yield InputError(f"cannot be read to its end: an unexpected {type(error).__name__}", source)


def read_files(
    files: Iterable[InputFile], options: InputOptions, on_fault: OnFault | None = None
) -> Iterator[Document]:
    """A file, document or annotation that cannot be read is skipped and given to `on_fault`, or else raised."""
    for file in files:
        for record in _records(file, options):
            if isinstance(record, Document):
                dropping = options.ignore_spans and (record.annotations or record.unread_spans)
                yield replace(record, annotations=[], unread_spans=0, spans_dropped=True) if dropping else record
            elif not (options.ignore_spans and isinstance(record, BadSpan)):
                if on_fault is None:
                    raise record
                on_fault(record)


def read_documents(path: Path, options: InputOptions, on_fault: OnFault | None = None) -> Iterator[Document]:
    """A file's or a folder's documents."""
    return read_files(input_files([path]), options, on_fault)


def read_corpus(
    paths: Iterable[Path], format: str | None = None, spans_key: str | None = None, on_fault: OnFault | None = None
) -> list[Document]:
    """Annotated documents from files and folders, each of which must have a mention with an id."""
    options, corpus = InputOptions(format, spans_key=spans_key, annotated=True), []
    for path in paths:
        faults: list[InputError] = []
        documents = [replace(one, original=None) for one in read_documents(path, options, faults.append)]
        has_gold = any(note.ids for document in documents for note in (*document.annotations, *document.unplaced))
        for fault in faults:
            if on_fault is None or not has_gold:
                raise fault
            on_fault(fault)
        if not has_gold:
            raise InputError("has no mention with a concept id", path)
        corpus += documents
    return corpus
