"""Choosing a writer, counting what its format cannot hold, and putting its output in place whole."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO

lazy import spacy
lazy from spacy.language import Language

from ..core.errors import InputError
from ..core.output import Reads, check_file, check_folder, writing_text
from ..kb import Vocabulary
from ..mentions.assertion import PRESENT
from .bioc_json import write_bioc_json
from .bioc_xml import write_bioc_xml
from .brat import write_brat
from .concepts import write_concepts
from .document import Document, printable
from .jsonl import write_jsonl
from .phenopacket import Packets, is_folder_of_packets, write_packet_folder, write_packets
from .pubtator import write_pubtator
from .tabular import write_table, write_tsv
from .xrefs import CrossReferences
lazy from .docbin import write_docbin
lazy from .page import write_html

_BY_SUFFIX = {"xml": "bioc", "json": "bioc-json", "ndjson": "jsonl", "htm": "html", "txt": "table", "": "table"}


def _blank_pipeline() -> Language:
    return spacy.blank("en")


@dataclass
class _Job:
    xrefs: CrossReferences | None
    get_tokenizer: "Callable[[], Language]"  # noqa: UP037 (a dataclass evaluates it, which would import spaCy)
    kb: Vocabulary | None
    suffix: str  # the output's
    lost: Counter[str] = field(default_factory=Counter)

    def packets(self) -> Packets:
        if self.kb is None:
            raise InputError("phenopackets need the vocabulary that the documents were linked to")
        return Packets(self.kb, self.lost)


def _write_html(documents: Iterable[Document], stream: TextIO, _: _Job) -> None:
    write_html(documents, stream)


def _write_docbin(documents: Iterable[Document], path: Path, job: _Job) -> None:
    write_docbin(documents, path, job.get_tokenizer(), job.lost)


def _write_concepts(documents: Iterable[Document], stream: TextIO, job: _Job) -> None:
    write_concepts(documents, stream, job.kb, job.xrefs, "," if job.suffix == ".csv" else "\t")


def _write_packets(documents: Iterable[Document], stream: TextIO, job: _Job) -> None:
    write_packets(documents, stream, job.packets(), as_one_value=job.suffix == ".json")


class _Format(NamedTuple):
    write: Callable[[Iterable[Document], Any, _Job], None]  # to a stream, or to a path
    keeps: str | None = None  # the format whose originals it writes back
    holds: tuple[str, ...] = ()  # of fragments, passages and xrefs
    is_view: bool = False  # a summary, or for a person, who expects no more than it shows
    needs_path: bool = False


_FORMATS = {
    "table": _Format(lambda docs, to, job: write_table(docs, to, job.xrefs), holds=("xrefs",), is_view=True),
    "jsonl": _Format(lambda docs, to, job: write_jsonl(docs, to, job.xrefs), "jsonl", ("fragments", "xrefs")),
    "tsv": _Format(lambda docs, to, job: write_tsv(docs, to, job.xrefs, "\t"), holds=("xrefs",)),
    "csv": _Format(lambda docs, to, job: write_tsv(docs, to, job.xrefs, ","), holds=("xrefs",)),
    "pubtator": _Format(lambda docs, to, job: write_pubtator(docs, to, job.lost), "pubtator", ("passages",)),
    "bioc": _Format(lambda docs, to, job: write_bioc_xml(docs, to, job.lost), "bioc", ("fragments", "passages")),
    "bioc-json": _Format(lambda docs, to, job: write_bioc_json(docs, to, job.lost), "bioc", ("fragments", "passages")),
    "html": _Format(_write_html, is_view=True),
    "brat": _Format(lambda docs, to, job: write_brat(docs, to, job.lost), "brat", ("fragments",), needs_path=True),
    "spacy": _Format(_write_docbin, "spacy", needs_path=True),
    "concepts": _Format(_write_concepts, holds=("xrefs",), is_view=True),
    "phenopacket": _Format(_write_packets, is_view=True),
}
_PACKET_FOLDER = _Format(
    lambda docs, to, job: write_packet_folder(docs, to, job.packets()), is_view=True, needs_path=True
)


def _writer(format: str, output: Path | None) -> _Format:
    return _PACKET_FOLDER if format == "phenopacket" and is_folder_of_packets(output) else _FORMATS[format]


def output_format(chosen: str | None, output: Path | None, has_xrefs: bool = False) -> str:
    """The format that was asked for, or else the one that the output's suffix names, checked against it."""
    suffix = output.suffix.lower()[1:] if output else ""
    name = (chosen or _BY_SUFFIX.get(suffix, suffix)).lower()
    if name not in _FORMATS:
        raise InputError(f"--format: expected one of {', '.join(_FORMATS)}, not {name}")
    if _FORMATS[name].needs_path and output is None:
        raise InputError(f"--format {name} needs -o")
    if has_xrefs and "xrefs" not in _FORMATS[name].holds:
        fitting = ", ".join(name for name, format in _FORMATS.items() if "xrefs" in format.holds)
        raise InputError(f"--xrefs: {name} has no place for cross-references; these have: {fitting}")
    return "bioc-json" if (name, suffix) == ("bioc", "json") else name


def check_output(format: str, output: Path, reads: Reads) -> None:
    if format == "brat" or _writer(format, output) is _PACKET_FOLDER:
        check_folder(output, None, reads)
    else:
        check_file(output, reads)


def _counting_losses(documents: Iterable[Document], format: _Format, lost: Counter[str]) -> Iterator[Document]:
    for document in documents:
        if not format.is_view and not (document.original and document.original.format == format.keeps):
            if document.original:
                lost.update(document.original.extras())
            if document.original and "passages" not in format.holds:
                lost["breaks between passages"] += len(document.passages[1:])
            if "fragments" not in format.holds:
                lost["gaps in discontinuous spans"] += sum(len(note.pieces) - 1 for note in document.annotations)
            if format.keeps == "pubtator":
                unusual = (note.assertion not in ("", PRESENT) for note in document.annotations)
                lost["assertions other than present"] += sum(unusual)
        yield document


class _Terminal(io.TextIOBase):
    """PubTator has no escapes, so a file gets its control characters back, but a terminal must not."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(printable(text))


def write_documents(
    documents: Iterable[Document],
    format: str,
    output: Path | None = None,
    xrefs: CrossReferences | None = None,
    get_tokenizer: Callable[[], Language] = _blank_pipeline,
    kb: Vocabulary | None = None,
) -> Counter[str]:
    """Returns what the documents held that the output does not, with counts."""
    chosen, job = _writer(format, output), _Job(xrefs, get_tokenizer, kb, output.suffix.lower() if output else "")
    documents = _counting_losses(documents, chosen, job.lost)
    if chosen.needs_path:
        chosen.write(documents, output, job)
    else:
        with writing_text(output) if output else nullcontext(sys.stdout) as stream:
            chosen.write(documents, _Terminal(stream) if stream.isatty() else stream, job)
            stream.flush()
    return +job.lost
