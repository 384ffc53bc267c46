"""Train the default generator, one resumable stage at a time.

python -m training.generator pretrain DATA
python -m training.generator finetune DATA
"""

from pathlib import Path

import typer

from spacy_genbioel.linking.model import Model
from spacy_genbioel.train.example import Source
from spacy_genbioel.train.mentions import MentionExamples
from spacy_genbioel.train.run import train
from spacy_genbioel.train.settings import TrainSettings, read_settings
from spacy_genbioel.train.synonyms import SynonymExamples

from .mentions import LEARNT_CORPORA, mention_groups
from .small_bart import ENCODER, write_small_bart
from .vocabularies import PARTS, TITLES, learnt_part

CONFIGS = Path(__file__).with_name("configs")

app = typer.Typer()


def synonym_sources(data: Path, work: Path, settings: TrainSettings, share: float) -> list[tuple[Source, float]]:
    return [
        (SynonymExamples(learnt_part(data, part, work), settings.synonyms, settings.seed), share * part.share)
        for part in PARTS
    ]


@app.command()
def pretrain(data: Path, work: Path = Path("runs")) -> None:
    settings, start = read_settings(CONFIGS / "default-pretrain.toml"), work / "small-bart"
    if not start.exists():
        write_small_bart(start, [name for part in PARTS for name in learnt_part(data, part, work).names])
    sources, record = synonym_sources(data, work, settings, 1), {"encoder": ENCODER, "vocabularies": TITLES}
    train(start, sources, None, settings, work / "pretrained", record)


@app.command()
def finetune(data: Path, work: Path = Path("runs")) -> None:
    """Annotated mentions, mixed with synonyms. The result is rounded to 16 bits, which halves its file."""
    settings = read_settings(CONFIGS / "default-finetune.toml")
    sources = synonym_sources(data, work, settings, 1 - settings.mentions.share)
    sources.append((MentionExamples(mention_groups(data), settings.mentions, settings.seed), settings.mentions.share))
    record = {"vocabularies": TITLES, "corpora": LEARNT_CORPORA}
    train(work / "pretrained", sources, None, settings, work / "model", record, halved)


def halved(model: Model) -> Model:
    checkpoint = model.checkpoint
    checkpoint.save_whole(checkpoint.folder, {name: one.half().float() for name, one in checkpoint.weights().items()})
    return model


if __name__ == "__main__":
    app()
