"""`genbioel evaluate` and `genbioel score-ner`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, echo

from ..core.errors import InputError
from . import options
from .faults import Faults


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def _print_report(report: dict[str, Any]) -> None:
    from ..corpora.tabular import aligned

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
    if report["unread"]:
        echo(f"Not counted: {report['unread']:,} that could not be read.")


def _print_reports(reports: list[dict[str, Any]], summary: dict[str, Any]) -> None:
    for report in reports:
        _print_report(report)
    for cut in (1, 5) if len(reports) > 1 else ():
        mean, deviation = (_percent(summary[f"recall_at_{cut}{suffix}"]) for suffix in ("", "_std"))
        echo(f"recall@{cut} over {len(reports)} runs: {mean} ± {deviation}")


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
) -> None:
    """Measure recall@1 and recall@5 on a corpus's gold spans."""
    from ..core.output import check_file, writing_text
    from ..corpora.folders import files_read
    from ..corpora.reading import read_corpus
    from ..evaluation.protocols import link_corpus
    from ..evaluation.report import over_runs, report, write_errors

    if errors:
        loaded = [*linking.files(), *(model or ())]
        check_file(errors, [*files_read([*corpus, *(train or [])]), *loaded])
    faults, reports = Faults(), []
    documents = read_corpus(corpus, input_format, spans_key, faults)
    unread = faults.count
    training = read_corpus(train or [], input_format, spans_key, faults)
    for one in [*model] if model else [None]:
        linker = replace(linking, model=one, k=k, threshold=threshold).load()
        run = link_corpus(linker, documents, protocol)
        if not run.outcomes:
            raise InputError(f"no mention is left to score; dropped: {run.dropped}", corpus[0])
        reports.append(report(run, linker.kb, training) | {"calibrated": linker.calibrated, "unread": unread})
    if errors:
        with writing_text(errors) as stream:
            write_errors(run, linker.kb, stream)
    summary = over_runs(reports)
    if as_json:
        echo(json.dumps(summary if len(reports) > 1 else reports[0], indent=1))
    else:
        _print_reports(reports, summary)
    faults.exit_if_any("the figures are for the rest")


def score_ner(
    gold: Annotated[Path, Argument(help="The gold .ann file, with its .txt beside it.")],
    predicted: Annotated[Path, Argument(help="The predicted .ann file, for the same text.")],
    as_json: options.Json = False,
) -> None:
    """Score entities as eHealth-KD's subtask A does."""
    from ..core.files import read_text
    from ..corpora.brat import read_annotations
    from ..evaluation.ehealthkd import score_entities

    text = read_text(gold.with_suffix(".txt"))
    figures = score_entities(text, read_annotations(gold, text), read_annotations(predicted, text)).figures()
    lines = (f"{name:<10} {value if isinstance(value, int) else f'{value:.5f}'}" for name, value in figures.items())
    echo(json.dumps(figures, indent=1) if as_json else "\n".join(lines))
