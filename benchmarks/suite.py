"""A model on fifteen sets, under the strict protocol and beside TF-IDF: python -m benchmarks.suite --help"""

import csv
import json
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer
from typer import Argument, Option

from spacy_genbioel import InputError, Linker, Vocabulary
from spacy_genbioel.core.output import writing_text
from spacy_genbioel.corpora.document import one_line
from spacy_genbioel.corpora.tabular import as_cell
from spacy_genbioel.evaluation.protocols import Outcome, link_corpus
from spacy_genbioel.evaluation.recall import gold_rows, is_gold
from spacy_genbioel.evaluation.report import threshold_figures
from training.datasets import ABSTRACTS, DATASETS, SUITE, Dataset, relabelled

from .tfidf import kept_nearest_concepts

HEADER = "| Set | Mentions | TF-IDF | Recall@1 | Linked | Precision | Calibration error |\n|" + " --- |" * 7
_ERROR_COLUMNS = "count mention read_as gold_ids gold_names gold_rank kb_id name matched_synonym score linked example"
_MOST_ERRORS = 200
_EXAMPLE_CHARS = 60


class Figures(NamedTuple):
    mentions: int
    tfidf_recall_at_1: float
    recall_at_1: float
    linked: float
    precision: float | None  # None where nothing was linked
    calibration_error: float

    def row(self, title: str) -> str:
        cells = ("" if share is None else f"{100 * share:.1f}" for share in self[1:])
        return f"| {title} | {self.mentions:,} | {' | '.join(cells)} |"


def _written(outcome: Outcome) -> str:
    return " ".join(outcome.document.text[start:end] for start, end in outcome.gold.annotation.pieces)


def figures_of(outcomes: Sequence[Outcome], kb: Vocabulary, baselines: Path) -> Figures:
    nearest = kept_nearest_concepts(kb, list(map(_written, outcomes)), baselines)
    pairs = zip(nearest, outcomes, strict=True)
    at_threshold = threshold_figures(outcomes)
    return Figures(
        len(outcomes),
        statistics.fmean(answer is not None and is_gold(kb, answer, outcome.gold.ids) for answer, outcome in pairs),
        statistics.fmean(outcome.rank == 1 for outcome in outcomes),
        at_threshold["linked"] / len(outcomes),
        at_threshold["precision"],
        at_threshold["calibration_error"],
    )


def mean_of(sets: Sequence[Figures]) -> Figures:
    """Each set counts alike, whatever its size."""
    counts, *columns = zip(*sets, strict=True)
    return Figures(sum(counts), *(None if None in column else statistics.fmean(column) for column in columns))


def write_commonest_errors(outcomes: Sequence[Outcome], kb: Vocabulary, path: Path) -> None:
    """A row for each mention, gold concept and wrong answer, shown by the first time that they met."""
    groups = defaultdict(list)
    for outcome in outcomes:
        if outcome.rank != 1:
            groups[_written(outcome), outcome.gold.ids, outcome.link[0].id if outcome.link else ""].append(outcome)
    with writing_text(path) as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(_ERROR_COLUMNS.split())
        for group in sorted(groups.values(), key=len, reverse=True)[:_MOST_ERRORS]:
            gold, link, written = group[0].gold, group[0].link, _written(group[0])
            names = "|".join(kb.concept(row).canonical_name for row in sorted(gold_rows(kb, gold.ids)))
            answer = [""] * 4
            if link:
                answer = [link[0].id, link[0].canonical_name, link[0].matched_synonym, f"{link[0].score:.2f}"]
            example = f"{gold.mention.left[-_EXAMPLE_CHARS:]}[[{written}]]{gold.mention.right[:_EXAMPLE_CHARS]}"
            read_as = "" if gold.mention.text == written else gold.mention.text
            row = len(group), written, read_as, "|".join(gold.ids), names, group[0].rank or "", *answer, bool(link.ids)
            writer.writerow(as_cell(one_line(str(cell))) for cell in (*row, example))


def _chosen(only: list[str], split: str) -> list[Dataset]:
    names = [name for listed in only for name in listed.split(",")]
    for name in names:
        if name not in DATASETS:
            raise InputError(f"--only: there is no set {name}; the sets are {', '.join(DATASETS)}")
        if split not in DATASETS[name].files:
            raise InputError(f"--only: {name} has no {split} split")
    return [one for one in DATASETS.values() if split in one.files and (not names or one.name in names)]


def main(
    data: Annotated[Path, Argument(help="The data folder.", exists=True, file_okay=False)],
    split: Literal["dev", "test"] = "dev",
    model: Annotated[str | None, Option(help="A folder or hub name, in place of the default model.")] = None,
    mode: Literal["hybrid", "lexical", "generative"] = "hybrid",
    only: Annotated[list[str] | None, Option(help="A set to run, or several with commas. It may be repeated.")] = None,
    label: Annotated[str | None, Option(help="One label for every span, such as ENTITY.")] = None,
    output: Annotated[Path | None, Option(help="A folder for the results, in place of runs/suite/SPLIT.")] = None,
    baselines: Annotated[Path, Option(help="The folder that keeps TF-IDF's answers.")] = Path("runs/tfidf"),
) -> None:
    """Print a table in percent, and write figures.json and each dev split's commonest errors."""
    chosen, output = _chosen(only or [], split), output or Path("runs/suite", split)
    figures: dict[str, Figures] = {}

    def record(title: str, own: Figures) -> None:
        figures[title] = own
        print(own.row(title), flush=True)
        with writing_text(output / "figures.json") as stream:  # after each set, since a run is long
            settings = {"split": split, "model": model, "mode": mode, "label": label}
            json.dump(settings | {"sets": {name: one._asdict() for name, one in figures.items()}}, stream, indent=1)

    def score(dataset: Dataset) -> Figures:
        documents = dataset.documents(data, split)
        linker = Linker.load(dataset.kb(data), model, mode=mode)
        outcomes = link_corpus(linker, relabelled(documents, label) if label else documents).outcomes
        if split == "dev":  # a test split's errors are never looked at
            write_commonest_errors(outcomes, linker.kb, output / f"errors-{dataset.name}.tsv")
        record(dataset.name, own := figures_of(outcomes, linker.kb, baselines))
        return own

    print(HEADER)
    suite = [score(dataset) for dataset in chosen if dataset in SUITE]
    if len(suite) > 1:
        record(f"Mean of {len(suite)}", mean_of(suite))
    for dataset in chosen:
        if dataset in ABSTRACTS:
            score(dataset)


if __name__ == "__main__":
    try:
        typer.run(main)
    except InputError as error:
        raise SystemExit(str(error)) from None
