"""Choosing a file's reader, and finding the files in a folder."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import STANDARD_INPUT, first_lines, plain_name, read_text
from .askapatient import is_published_file, read_askapatient
from .bioc import read_bioc
from .biosyn import read_biosyn
from .brat import read_brat
from .cometa import read_cometa
from .document import MAX_TEXT_CHARS, Document
from .gsc import read_gsc
from .jsonl import read_jsonl
from .pubtator import PASSAGE, read_pubtator
from .tabular import read_column

_BY_SUFFIX = {
    ".ann": "brat", ".concept": "biosyn", ".jsonl": "jsonl", ".ndjson": "jsonl", ".spacy": "spacy", ".xml": "bioc",
    ".xlsx": "csv", ".pubtator": "pubtator",
}  # fmt: skip
_NOT_PLAIN_TEXT = {".pdf", ".doc", ".docx", ".rtf", ".xls", ".zip", ".json", ".html", ".png", ".jpg"}
_BRAT_SUFFIXES = (".ann", ".txt")
_FOLDER_CLUTTER = {"annotation.conf", "visual.conf", "tools.conf", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class InputOptions:
    format: str | None = None  # told from the file where not given
    text_column: str | None = None
    id_column: str | None = None
    spans_key: str | None = None
    annotated: bool = False  # gold ids are expected, so the file is not plain text
    ignore_spans: bool = False


def _read_docbin(path: Path, options: InputOptions) -> Iterator[Document]:
    from .docbin import read_docbin  # spaCy is slow to import

    return read_docbin(path, options.spans_key)


READERS: dict[str, Callable[[Path, InputOptions], Iterable[Document]]] = {
    "text": lambda path, _: [Document(str(path), read_text(path, MAX_TEXT_CHARS))],
    "jsonl": lambda path, options: read_jsonl(path, options.text_column, options.id_column),
    "csv": lambda path, options: read_column(path, options.text_column, options.id_column),
    "pubtator": lambda path, _: read_pubtator(path),
    "bioc": lambda path, _: read_bioc(path),
    "brat": lambda path, _: read_brat(path),
    "spacy": _read_docbin,
    "askapatient": lambda path, _: read_askapatient(path),
    "cometa": lambda path, _: read_cometa(path),
    "biosyn": lambda path, _: read_biosyn(path),
    "gsc": lambda path, _: read_gsc(path),
}


def _format_of(path: Path, options: InputOptions) -> str:
    suffix = plain_name(path).suffix
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _NOT_PLAIN_TEXT:
        raise InputError(f"{suffix} files are not read; export the text, or name a format with --input-format", path)
    if is_published_file(path):
        return "askapatient"
    if suffix == ".txt" and path.with_suffix(".ann").exists():
        return "brat"
    first, _, third = (first_lines(path, 3) + [""] * 3)[:3]
    if PASSAGE.fullmatch(first):
        return "pubtator"
    if re.search(r"general.snomed.id", first, re.IGNORECASE):
        return "cometa"
    if first.strip().isalnum() and re.match(r"\d+\t\d+\t.+\t", third):
        return "gsc"
    if options.annotated and first.rstrip("\t").count("\t") == 2:
        return "askapatient"
    if suffix in (".csv", ".tsv"):
        return "csv"
    if not suffix and first.startswith(("<?xml", "<collection")):
        return "bioc"
    return "jsonl" if not suffix and re.match(r'\{\s*"', first) else "text"


def is_corpus(path: Path) -> bool:
    """Whether a file is in a format that holds annotated text and never a vocabulary."""
    if not path.is_file() or plain_name(path).suffix in _NOT_PLAIN_TEXT:
        return False
    return _format_of(path, InputOptions()) in ("pubtator", "spacy", "brat", "biosyn", "gsc", "cometa", "askapatient")


def input_files(path: Path) -> list[Path]:
    """The file, or a folder's files at any depth, less hidden ones and those that belong to another."""
    if path == STANDARD_INPUT or not path.is_dir():
        return [path]
    files = {
        file
        for file in path.rglob("*")
        if file.is_file()
        and file.name.lower() not in _FOLDER_CLUTTER
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    }
    companions = {file.with_suffix(".txt") for file in files if file.suffix in (".ann", ".concept")}
    if not files:
        raise InputError("the folder has no files", path)
    return sorted(files - companions)


def files_read(paths: Iterable[Path]) -> list[Path]:
    """Every file that reading `paths` opens: brat's come in pairs, and standard input can be a file."""
    files = [Path("/dev/stdin") if file == STANDARD_INPUT else file for path in paths for file in input_files(path)]
    pairs = (file.with_suffix(suffix) for file in files if file.suffix in _BRAT_SUFFIXES for suffix in _BRAT_SUFFIXES)
    return [*files, *pairs]


def read_documents(path: Path, options: InputOptions) -> Iterator[Document]:
    """One file's documents."""
    if options.format is not None and options.format not in READERS:
        raise InputError(f"input format: expected one of {', '.join(READERS)}, not {options.format}")
    for document in READERS[options.format or _format_of(path, options)](path, options):
        if len(document.text) > MAX_TEXT_CHARS:
            raise InputError(f"{document.id} is over the limit of {MAX_TEXT_CHARS:,} characters; split it", path)
        yield replace(document, annotations=[]) if options.ignore_spans else document


def read_corpus(paths: Iterable[Path], format: str | None = None, spans_key: str | None = None) -> list[Document]:
    """Annotated documents from files and folders, each of which must have a mention with an id."""
    options, corpus = InputOptions(format, spans_key=spans_key, annotated=True), []
    for path in paths:
        documents = [document for file in input_files(path) for document in read_documents(file, options)]
        if not any(note.ids for document in documents for note in document.annotations):
            raise InputError("has no mention with a concept id", path)
        corpus += documents
    return corpus
