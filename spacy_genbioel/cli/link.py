"""`genbioel link` and `genbioel lookup`."""

import json
import sys
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from ..core.errors import InputError
from . import options

if TYPE_CHECKING:
    from spacy.language import Language

    from ..corpora.document import Document
    from ..corpora.reading import InputOptions


def _documents(files: list[Path], how: "InputOptions", failures: list[InputError]) -> Iterator["Document"]:
    from ..corpora.reading import read_documents

    for file in files:
        try:
            yield from read_documents(file, how)
        except InputError as error:
            failures.append(error)
            echo(f"genbioel: {error}", err=True)


def link(
    files: Annotated[list[Path] | None, Argument(help="Files and folders. None, or -, reads standard input.")] = None,
    kb: options.Kb = "mesh",
    model: options.Model = None,
    ner: options.Ner = None,
    format: Annotated[
        str | None,
        Option(
            help="table, jsonl, tsv, csv, pubtator, bioc, brat, spacy or html.",
            show_default="by -o's suffix, or table",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Where to write.", show_default="standard output")
    ] = None,
    input_format: options.InputFormat = None,
    text_column: Annotated[str | None, Option(help="The CSV column or JSON key with the text.")] = None,
    id_column: Annotated[str | None, Option(help="The CSV column or JSON key with the document's id.")] = None,
    ignore_spans: Annotated[bool, Option("--ignore-spans", help="Run the NER even where a file has spans.")] = False,
    overwrite: Annotated[bool, Option("--overwrite/--keep-ids", help="Link spans that already have an id.")] = True,
    spans_key: options.SpansKey = None,
    mode: options.Mode = "hybrid",
    labels: options.Labels = None,
    types: options.Types = None,
    k: options.K = 5,
    threshold: options.Threshold = None,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Find the entities in text, or take its own spans, and link them."""
    from ..core.progress import progress
    from ..corpora.reading import InputOptions, files_read, input_files
    from ..corpora.writing import check_output, output_format, write_documents
    from ..pipeline.annotating import annotate

    @cache
    def get_ner() -> "Language":
        from ..pipeline.loading import load_ner

        return load_ner(ner)

    format, failures = output_format(format, output), list[InputError]()
    if not files and sys.stdin.isatty():
        raise InputError("name a file or a folder, or pipe text in")
    inputs = [file for path in files or [Path("-")] for file in input_files(path)]
    if output:
        check_output(format, output, [*files_read(inputs), *options.files_loaded(kb, model), ner])
    documents = _documents(
        inputs,
        InputOptions(input_format, text_column, id_column, spans_key, ignore_spans=ignore_spans),
        failures,
    )
    first = next(documents, None)
    if first is None and failures:
        raise Exit(1)
    linker = options.load_linker(
        kb,
        model,
        mode=mode,
        labels=labels,
        types=types,
        k=k,
        threshold=threshold,
        device=device,
        precision=precision,
    )
    linked = annotate(chain([first] if first else [], documents), linker, get_ner, spans_key, overwrite)
    write_documents(
        progress(linked, "Linking", "documents") if output or not sys.stdout.isatty() else linked,
        format,
        output,
    )
    if failures:
        echo(
            f"genbioel: {len(failures)} of {len(inputs)} inputs could not be read to the end; the rest is linked",
            err=True,
        )
        raise Exit(1)


def lookup(
    terms: Annotated[list[str], Argument(help="The terms, each in quotes if it has spaces.")],
    kb: options.Kb = "mesh",
    model: options.Model = None,
    label: Annotated[str, Option(help="The terms' entity label, such as DISEASE.")] = "",
    mode: options.Mode = "hybrid",
    types: options.Types = None,
    k: options.K = 5,
    threshold: options.Threshold = None,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
    as_json: options.Json = False,
) -> None:
    """Show the candidates for some terms. A star marks what is linked."""
    from ..corpora.document import one_line
    from ..corpora.tabular import aligned
    from ..mentions.mention import Mention

    linker = options.load_linker(
        kb, model, mode=mode, types=types, k=k, threshold=threshold, device=device, precision=precision
    )
    rows: list[tuple[str, ...]] = [("term", "", "kb_id", "name", "matched synonym", "score")]
    for term, found in zip(terms, linker.link(Mention(term, label) for term in terms), strict=True):
        if as_json:
            candidates = [candidate._asdict() for candidate in found]
            echo(json.dumps({"term": term, "kb_id": found.id, "kb_ids": found.ids, "candidates": candidates}))
        for place, (concept_id, name, synonym, score) in enumerate(found):
            rows.append(
                (
                    "" if place else term,
                    "*" * (concept_id in found.ids),
                    concept_id,
                    name,
                    synonym,
                    f"{score:.2f}",
                )
            )
        rows += [] if found else [(term, "", "-", "", "", "")]
    if not as_json:
        echo(aligned([tuple(map(one_line, row)) for row in rows]), nl=False)
