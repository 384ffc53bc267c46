"""Train the tagger on eHealth-KD 2021 with `spacy train`: python -m training.tagger DATA"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import spacy
import typer
from spacy.cli.init_config import fill_config
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_genbioel.corpora.docbin import to_doc
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.reading import InputOptions, read_documents
from spacy_genbioel.corpora.sentences import lines_of, taggable

# The three published runs.
RUNS = {
    "crf": {"kernel_sizes": [], "lstm_width": 0},
    "bilstm-crf": {"kernel_sizes": []},
    "cnn-bilstm-crf": {},
}
DEV_REPEATS = 3  # the dev split has the only English sentences


def sentences(data: Path, split: str) -> list[Document]:
    files = sorted((data / "ehealthkd-2021" / split).glob("*.ann"))
    return [
        line for file in files for document in read_documents(file, InputOptions()) for _, line in lines_of(document)
    ]


def save(documents: Iterable[Document], path: Path) -> None:
    nlp = spacy.blank("es")
    DocBin(docs=(to_doc(nlp, Document(one.id, one.text, taggable(one))) for one in documents)).to_disk(path)


def main(
    data: Path,
    run: Literal["crf", "bilstm-crf", "cnn-bilstm-crf"] = "cnn-bilstm-crf",
    config: Path = Path("training/tagger/multilingual.cfg"),
    with_dev: bool = True,
    work: Path = Path("runs/tagger"),
) -> None:
    """With dev among the training data, use model-last; without it, model-best."""
    output = work / run
    output.mkdir(parents=True, exist_ok=True)
    dev = sentences(data, "dev")
    save(sentences(data, "train") + dev * DEV_REPEATS * with_dev, output / "train.spacy")
    save(dev, output / "dev.spacy")
    fill_config(output / "config.cfg", config)
    overrides: dict[str, object] = {f"paths.{split}": str(output / f"{split}.spacy") for split in ("train", "dev")}
    overrides |= {f"components.genbioel_tagger.model.{name}": value for name, value in RUNS[run].items()}
    train(output / "config.cfg", output, overrides=overrides)


if __name__ == "__main__":
    typer.run(main)
