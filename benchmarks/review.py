"""What reviewing dev's commonest doubtful wordings gains on test: python -m benchmarks.review --help

The review is simulated: a wording gets the concept that dev's gold gives it most often.
"""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from spacy_genbioel import Linker, Vocabulary
from spacy_genbioel.core.output import writing_text
from spacy_genbioel.corpora.page import DOUBTFUL_BELOW
from spacy_genbioel.corpora.tabular import write_rows
from spacy_genbioel.evaluation.protocols import Outcome, link_corpus
from spacy_genbioel.linking.corrections import wording_key
from training.datasets import DATASETS

HEADER = "| Reviewed wordings | Test mentions that they settle | Recall@1 | Linked and right | Linked and wrong |"


def doubtful_wordings(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """The mentions of each wording that is unlinked or scores little, the most frequent first."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[wording_key(outcome.gold.mention.text)].append(outcome)

    def is_doubtful(outcome: Outcome) -> bool:
        return not outcome.link.ids or outcome.link[0].score < DOUBTFUL_BELOW

    return sorted((group for group in groups.values() if any(map(is_doubtful, group))), key=len, reverse=True)


def reviewed_rows(groups: Sequence[Sequence[Outcome]], kb: Vocabulary) -> Iterator[tuple[str, ...]]:
    yield "mention", "kb_id", "kb_name", "verdict"
    for group in groups:
        gold = Counter(kb[one].id for outcome in group for one in outcome.gold.ids if one in kb)
        for concept_id, _ in gold.most_common(1):
            yield group[0].gold.mention.text, concept_id, kb[concept_id].canonical_name, "accept"


def _row(count: int, outcomes: Sequence[Outcome]) -> str:
    tests = [
        (
            bool(one.link.verdict),
            one.rank == 1,
            one.rank == 1 and bool(one.link.ids),
            one.rank != 1 and bool(one.link.ids),
        )
        for one in outcomes
    ]
    return f"| {count} | {' | '.join(f'{100 * statistics.fmean(column):.1f}' for column in zip(*tests, strict=True))} |"


def main(
    data: Annotated[Path, Argument(help="The data folder.", exists=True, file_okay=False)],
    name: Annotated[str, Option("--set", help="A set with dev and test splits.")] = "bc8",
    wordings: Annotated[list[int] | None, Option(help="How many to review. It may be repeated.")] = None,
    output: Annotated[Path, Option(help="A folder for the corrections files.")] = Path("runs/review"),
) -> None:
    """Print a table in percent of the test split's gold mentions."""
    dataset = DATASETS[name]
    plain, test = Linker.load(dataset.kb(data)), dataset.documents(data, "test")
    doubtful = doubtful_wordings(link_corpus(plain, dataset.documents(data, "dev")).outcomes)
    before = link_corpus(plain, test).outcomes
    print(f"Dev has {len(doubtful):,} doubtful wordings, and test {len(before):,} mentions.\n")
    print(HEADER, "|" + " --- |" * 5, _row(0, before), sep="\n")
    for count in wordings or (50, 200, 500):
        with writing_text(path := output / f"{name}-{count}.csv") as stream:
            write_rows(reviewed_rows(doubtful[:count], plain.kb), stream, ",")
        linker = Linker.load(plain.kb, plain.model, corrections=path)
        print(_row(min(count, len(doubtful)), link_corpus(linker, test).outcomes), flush=True)


if __name__ == "__main__":
    typer.run(main)
