"""`genbioel link` and `genbioel lookup`."""

import sys
from collections import Counter
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo
lazy from spacy.language import Language

from ..core.errors import InputError
from . import options
from .faults import Faults, warn
lazy from ..core.files import STANDARD_INPUT, is_unicode, numbered_lines
lazy from ..core.progress import progress
lazy from ..corpora.columns import FOR_TERMS, TableRow
lazy from ..corpora.document import Document, one_line
lazy from ..corpora.folders import files_read, input_files
lazy from ..corpora.jsonl import dump_json
lazy from ..corpora.reading import InputOptions, read_files
lazy from ..corpora.tabular import aligned
lazy from ..corpora.writing import check_output, output_format, write_documents
lazy from ..corpora.xrefs import CrossReferences
lazy from ..linking.linker import Linker
lazy from ..mentions.assertion import Asserter
lazy from ..mentions.mention import Mention
lazy from ..pipeline.annotating import Annotator
lazy from ..pipeline.loading import blank_pipeline
lazy from ..pipeline.recognition import Recognition, recognition_for

_SAMPLE_DOCUMENTS, _TERM_WORDS = 20, 6

Nested = Annotated[bool, Option("--nested", help="Have the finder also give mentions that lie inside others.")]
Cues = Annotated[str | None, Option(help="A TOML file of further cues for assertion.")]


def _cross_references(linker: Linker, sources: list[str] | None) -> CrossReferences | None:
    return CrossReferences(linker.kb, options.listed(sources)) if sources else None


def _blank_pipeline() -> Language:
    return blank_pipeline()  # passing it by name would import spaCy, which is slow


def chosen_recognition(linking: options.Linking, ner: str | None, nested: bool) -> Recognition:
    recognition = recognition_for(linking.kb, ner, linking.settings())
    if nested and recognition.ner is not None:
        raise InputError("--nested needs the finder, so leave out --ner; an NER's own group of spans is --spans-key")
    return recognition


def _point_to_map(documents: list[Document]) -> None:
    cells = [one.text for one in documents if isinstance(one.original, TableRow) and one.text.strip()]
    terms = [
        cell for cell in cells if len(cell.split(maxsplit=_TERM_WORDS)) <= _TERM_WORDS and cell.rstrip()[-1] != "."
    ]
    if len(terms) > max(1, 0.8 * len(cells)):
        warn(f"these cells look like terms, and `link` writes only what it finds inside them. {FOR_TERMS}")


def _say_what_is_lost(lost: Counter[str], format: str) -> None:
    if lost:
        warn(f"not kept in the {format} output: " + "; ".join(f"{what} ({count:,})" for what, count in lost.items()))


@options.with_linking()
def link(
    files: Annotated[list[Path] | None, Argument(help="Files and folders. None, or -, reads standard input.")] = None,
    *,
    linking: options.Linking,
    ner: options.Ner = None,
    format: Annotated[
        str | None,
        Option(
            help="table, jsonl, tsv, csv, pubtator, bioc, bioc-json, brat, spacy, html, concepts or phenopacket.",
            show_default="by -o's suffix, or table",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Where to write.", show_default="standard output")
    ] = None,
    input_format: options.InputFormat = None,
    text_column: Annotated[str | None, Option(help="The CSV column or JSON key with the text.")] = None,
    id_column: Annotated[str | None, Option(help="The CSV column or JSON key with the document's id.")] = None,
    ignore_spans: Annotated[bool, Option("--ignore-spans", help="Find mentions even where a file has spans.")] = False,
    overwrite: Annotated[bool, Option("--overwrite/--keep-ids", help="Link spans that already have an id.")] = True,
    spans_key: options.SpansKey = None,
    xrefs: options.Xrefs = None,
    nested: Nested = False,
    cues: Cues = None,
) -> None:
    """Find the entities in text, or take its own spans, and link them."""
    format, faults = output_format(format, output, bool(xrefs)), Faults()
    how = InputOptions(input_format, text_column, id_column, spans_key, ignore_spans=ignore_spans)
    if not files and sys.stdin.isatty():
        raise InputError("name a file or a folder, or pipe text in")
    paths = files or [Path("-")]
    if output:
        check_output(format, output, [*files_read(paths), *linking.files(), ner, cues])
    asserter, recognition = Asserter(cues), chosen_recognition(linking, ner, nested)
    documents = read_files(input_files(paths), how, faults)
    first = list(islice(documents, 1))
    if not first:
        faults.exit_if_any("nothing is linked")
    if first and isinstance(first[0].original, TableRow):
        _point_to_map(first := [*first, *islice(documents, _SAMPLE_DOCUMENTS)])

    linker = linking.load()
    references = _cross_references(linker, xrefs)
    annotator = Annotator(linker, recognition, asserter, spans_key, nested or bool(spans_key), overwrite)
    linked = annotator(chain(first, documents))
    shown = progress(linked, "Linking", "documents") if output or not sys.stdout.isatty() else linked
    _say_what_is_lost(write_documents(shown, format, output, references, _blank_pipeline, linker.kb), format)
    faults.exit_if_any("the rest is linked")


@options.with_linking("labels")
def lookup(
    terms: Annotated[list[str], Argument(help="The terms, each in quotes if it has spaces; - reads one a line.")],
    linking: options.Linking,
    label: Annotated[str, Option(help="The terms' entity label, such as DISEASE.")] = "",
    xrefs: options.Xrefs = None,
    as_json: options.Json = False,
) -> None:
    """Show the candidates for some terms. A star marks what is linked."""
    if not all(map(is_unicode, terms)):
        raise InputError("a term is not UTF-8 text; check the terminal's encoding")
    if "-" in terms:
        piped = [line.strip() for _, line in numbered_lines(STANDARD_INPUT)]
        terms = [*terms[: terms.index("-")], *piped, *(term for term in terms[terms.index("-") :] if term != "-")]
    linker = linking.load()
    references = _cross_references(linker, xrefs)
    sources = references.sources if references else ()
    rows = [("term", "", "kb_id", "name", "matched synonym", "score", *sources)]
    for term, found in zip(terms, linker.link(Mention(term, label) for term in terms), strict=True):
        if as_json:
            record = {"term": term, "kb_id": found.id, "kb_ids": found.ids, "candidates": [c._asdict() for c in found]}
            echo(dump_json(record | ({"xrefs": references.of(found.ids)} if references else {})))
        for place, one in enumerate(found):
            concept = (one.id, one.canonical_name, one.matched_synonym, f"{one.score:.2f}")
            codes = references.cells(one.id) if references else []
            rows.append(("" if place else term, "*" * (one.id in found.ids), *concept, *codes))
        rows += [] if found else [(term, "", "-", "", "", "", *[""] * len(sources))]
    if not as_json:
        echo(aligned([tuple(map(one_line, row)) for row in rows]), nl=False)
