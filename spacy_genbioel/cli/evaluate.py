"""`genbioel evaluate` and `genbioel score-ner`."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, echo

from ..core.errors import InputError
from . import options
from .faults import Faults
from .link import Nested, chosen_recognition
lazy from ..core.files import read_text
lazy from ..core.output import check_file, writing_text
lazy from ..core.progress import progress
lazy from ..corpora.brat import read_annotations
lazy from ..corpora.document import Annotation, Document
lazy from ..corpora.folders import files_read
lazy from ..corpora.reading import read_corpus
lazy from ..corpora.tabular import aligned
lazy from ..evaluation.ehealthkd import score_entities
lazy from ..evaluation.protocols import link_corpus
lazy from ..evaluation.raw_text import RawTextScores, score_raw_text, write_mistakes
lazy from ..evaluation.report import over_runs, report, write_errors
lazy from ..pipeline.annotating import Annotator

# By whether raw text is scored.
_HEADLINES = {
    False: {"recall_at_1": "recall@1", "recall_at_5": "recall@5"},
    True: {"concept_f1": "F1 by concepts", "span_f1": "F1 by spans"},
}


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def _print_report(report: dict[str, Any]) -> None:
    groups = {"all": report, **report["subpopulations"]}
    groups |= {f"similarity {band}": figures for band, figures in report["by_similarity"].items()}
    rows: list[tuple[str, ...]] = [(f"{report['protocol']} protocol", "mentions", "recall@1", "recall@5")]
    for name, group in groups.items():
        recalls = (f"{_percent(group[f'recall_at_{k}'])} ({group[f'correct_at_{k}']})" for k in (1, 5))
        rows.append((name.replace("_", " "), str(group["mentions"]), *recalls))
    echo(aligned(rows))
    dropped = ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in report["dropped"].items())
    echo(f"Dropped: {dropped}. Counted as wrong: {report['outside_vocabulary']} outside vocabulary.")
    at = report["at_threshold"]
    echo(f"At the threshold, {at['linked']} are linked and {_percent(at['precision'])}% of those are right.")


def _print_raw_report(report: dict[str, Any]) -> None:
    rows: list[tuple[str, ...]] = [("raw text", "gold", "found", "right", "precision", "recall", "F1")]
    for key, name in ("concepts", "documents' concepts"), ("spans", "exact spans and ids"):
        counts, shares = ("gold", "found", "right"), ("precision", "recall", "f1")
        rows.append((name, *(str(report[key][one]) for one in counts), *(_percent(report[key][one]) for one in shares)))
    echo(aligned(rows))
    outside, unplaced = report["outside_vocabulary"], report["unplaced"]
    echo(f"Gold ids that count as missed: {outside} outside vocabulary; and among spans, {unplaced} that have none.")


def _print_reports(reports: list[dict[str, Any]], summary: dict[str, Any], is_raw: bool) -> None:
    for one in reports:
        (_print_raw_report if is_raw else _print_report)(one)
        if one["unread"]:
            echo(f"Not counted: {one['unread']:,} that could not be read.")
    for key, name in _HEADLINES[is_raw].items() if len(reports) > 1 else ():
        echo(f"{name} over {len(reports)} runs: {_percent(summary[key])} ± {_percent(summary[f'{key}_std'])}")


def _score_raw_text(annotator: Annotator, documents: list[Document]) -> RawTextScores:

    def covered(notes: Iterable[Annotation]) -> list[Annotation]:
        return [note for note in notes if not note.label or annotator.linker.settings.covers(note.label)]

    gold = [
        replace(one, annotations=covered(one.annotations), unplaced=tuple(covered(one.unplaced))) for one in documents
    ]
    linked = progress(
        annotator(Document(one.id, one.text) for one in documents), "Linking", "documents", len(documents)
    )
    found = ([(note.start, note.end, note.ids) for note in document.annotations] for document in linked)
    return score_raw_text(annotator.linker.kb, gold, found)


@options.with_linking("model", "k", "threshold")
def evaluate(
    corpus: Annotated[list[Path], Argument(help="Annotated text: files or folders.")],
    linking: options.Linking,
    model: Annotated[
        list[str] | None, Option(help="A model folder or hub name. Several give a mean and deviation.")
    ] = None,
    protocol: Annotated[Literal["strict", "paper"], Option(help="What counts.")] = "strict",
    train: Annotated[list[Path] | None, Option(help="The training corpus, for the unseen and top-100 figures.")] = None,
    errors: Annotated[
        Path | None, Option(help="Write the (last model's) errors, with their context, to this TSV.")
    ] = None,
    as_json: options.Json = False,
    input_format: options.InputFormat = None,
    spans_key: options.SpansKey = None,
    k: Annotated[int, Option("--k", "-k", min=5, help="Candidates to keep for each mention.")] = 5,
    threshold: Annotated[float | None, Option(help="Count a mention that scores less as wrong.")] = None,
    raw_text: Annotated[
        bool, Option("--raw-text", help="Find the mentions too, and give F1. --ner and --nested imply it.")
    ] = False,
    ner: options.Ner = None,
    nested: Nested = False,
) -> None:
    """Measure recall on a corpus's gold spans or, from its raw text, F1 by concepts and by spans."""
    is_raw, recognition = raw_text or nested or ner is not None, chosen_recognition(linking, ner, nested)
    if is_raw and (train or protocol != "strict"):
        raise InputError("--train and --protocol are for gold spans, and not for raw text")
    if errors:
        loaded = [*linking.files(), *(model or ()), ner]
        check_file(errors, [*files_read([*corpus, *(train or [])]), *loaded])
    faults, reports = Faults(), []
    documents = read_corpus(corpus, input_format, spans_key, faults)
    unread = faults.count
    training = read_corpus(train or [], input_format, spans_key, faults)
    if is_raw and not all(document.is_prose for document in documents):
        raise InputError("lists mentions without their text, so it cannot be scored as raw text", corpus[0])
    for one in [*model] if model else [None]:
        linker = replace(linking, model=one, k=k, threshold=threshold).load()
        if is_raw:
            scores = _score_raw_text(
                Annotator(linker, recognition, None, spans_key, nested or bool(spans_key)), documents
            )
            figures, write = scores.figures(), partial(write_mistakes, scores.mistakes)
        else:
            run = link_corpus(linker, documents, protocol)
            if not run.outcomes:
                hint = "; gold with no spans is scored with --raw-text" * any(one.unplaced for one in documents)
                raise InputError(f"no mention is left to score; dropped: {run.dropped}{hint}", corpus[0])
            figures, write = report(run, linker.kb, training), partial(write_errors, run)
        reports.append(figures | {"calibrated": linker.calibrated, "unread": unread})
    if errors:
        with writing_text(errors) as stream:
            write(linker.kb, stream)
    summary = over_runs(reports, list(_HEADLINES[is_raw]))
    if as_json:
        echo(json.dumps(summary if len(reports) > 1 else reports[0], indent=1))
    else:
        _print_reports(reports, summary, is_raw)
    faults.exit_if_any("the figures are for the rest")


def score_ner(
    gold: Annotated[Path, Argument(help="The gold .ann file, with its .txt beside it.")],
    predicted: Annotated[Path, Argument(help="The predicted .ann file, for the same text.")],
    as_json: options.Json = False,
) -> None:
    """Score entities as eHealth-KD's subtask A does."""
    text = read_text(gold.with_suffix(".txt"))
    figures = score_entities(text, read_annotations(gold, text), read_annotations(predicted, text)).figures()
    lines = (f"{name:<10} {value if isinstance(value, int) else f'{value:.5f}'}" for name, value in figures.items())
    echo(json.dumps(figures, indent=1) if as_json else "\n".join(lines))
