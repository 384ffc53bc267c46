"""Choosing a writer, and putting its output in place whole."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TextIO

from ..core.errors import InputError
from ..core.output import Reads, check_file, check_folder, writing_text
from .bioc import write_bioc
from .brat import write_brat
from .document import Document
from .jsonl import write_jsonl
from .pubtator import write_pubtator
from .tabular import write_table, write_tsv


def _write_html(documents: Iterable[Document], stream: TextIO) -> None:
    from .html import write_html  # spaCy is slow to import

    write_html(documents, stream)


def _write_docbin(documents: Iterable[Document], path: Path) -> None:
    from .docbin import write_docbin

    write_docbin(documents, path)


_TO_STREAM: dict[str, Callable[[Iterable[Document], TextIO], None]] = {
    "table": write_table,
    "jsonl": write_jsonl,
    "tsv": write_tsv,
    "csv": partial(write_tsv, delimiter=","),
    "pubtator": write_pubtator,
    "bioc": write_bioc,
    "html": _write_html,
}
_TO_PATH = {"brat": write_brat, "spacy": _write_docbin}
OUTPUT_FORMATS = (*_TO_STREAM, *_TO_PATH)


def output_format(chosen: str | None, output: Path | None) -> str:
    """The format that was asked for, or else the one that the output's suffix names, checked against it."""
    suffix = output.suffix.lower()[1:] if output else ""
    name = (chosen or {"xml": "bioc", "htm": "html", "txt": "table", "": "table"}.get(suffix, suffix)).lower()
    if name not in OUTPUT_FORMATS:
        raise InputError(f"--format: expected one of {', '.join(OUTPUT_FORMATS)}, not {name}")
    if name in _TO_PATH and output is None:
        raise InputError(f"--format {name} needs -o")
    return name


def check_output(format: str, output: Path, reads: Reads) -> None:
    if format == "brat":
        check_folder(output, None, reads)
    else:
        check_file(output, reads)


def write_documents(documents: Iterable[Document], format: str, output: Path | None = None) -> None:
    if output is None:
        _TO_STREAM[format](documents, sys.stdout)
    elif format in _TO_PATH:
        _TO_PATH[format](documents, output)
    else:
        with writing_text(output) as stream:
            _TO_STREAM[format](documents, stream)
