"""When the default model declines, and its NER: python -m benchmarks.accuracy --help"""

import json
from pathlib import Path
from typing import Literal

import numpy as np
import typer
from spacy.scorer import PRFScore

from spacy_genbioel import Linker
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.evaluation.protocols import link_corpus
from spacy_genbioel.evaluation.report import threshold_figures
from spacy_genbioel.pipeline.annotating import find_entities
from spacy_genbioel.pipeline.loading import load_ner
from spacy_genbioel.train.ranking import without_some_gold
from training.datasets import corpus, vocabulary_source

app = typer.Typer()
Split = Literal["dev", "test"]


@app.command()
def abstention(
    data: Path, split: Split = "test", model: str | None = None, output: Path = Path("runs/abstention.json")
) -> None:
    """Precision and calibration with a fifth of the gold concepts taken out of the vocabulary."""
    curves = {}
    for name in ("bc5cdr", "gsc"):
        documents, whole = corpus(data, name, split), Linker.load(vocabulary_source(data, name), model)
        reduced = Linker.load(without_some_gold(whole.kb, [gold_mentions(one) for one in documents]), model)
        for title, linker in ((name, whole), (f"{name}, a fifth removed", reduced)):
            outcomes = link_corpus(linker, documents).outcomes
            print(title, json.dumps(threshold_figures(outcomes)), flush=True)
            scores, right = np.array([(one.link[0].score, one.rank == 1) for one in outcomes]).T
            cuts = np.arange(0, 0.91, 0.05)
            curves[title] = [(cut, (scores >= cut).mean(), right[scores >= cut].mean()) for cut in cuts]
    output.write_text(json.dumps(curves))


@app.command()
def ner(data: Path, split: Split = "test") -> None:
    """The shipped NER on BC5CDR, by exact offsets and label."""
    gold = corpus(data, "bc5cdr", split)
    found, score = [Document(one.id, one.text) for one in gold], PRFScore()
    find_entities(load_ner(), found)
    score.score_set(
        *(
            {(one.id, note.start, note.end, note.label.upper()) for one in side for note in one.annotations}
            for side in (found, gold)
        )
    )
    print(score.to_dict())


if __name__ == "__main__":
    app()
