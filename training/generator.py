"""Train the default generator, one resumable stage at a time.

python -m training.generator pretrain DATA
python -m training.generator finetune DATA
python -m training.generator preference DATA
"""

from itertools import groupby, islice
from pathlib import Path

import typer

from spacy_genbioel.linking.model import Model
from spacy_genbioel.train.example import Source
from spacy_genbioel.train.mentions import MentionExamples, mine_wrong_names
from spacy_genbioel.train.run import train
from spacy_genbioel.train.settings import TrainSettings, read_settings
from spacy_genbioel.train.synonyms import SynonymExamples

from .mentions import LEARNT_CORPORA, mention_groups
from .paraphrases import Findings, Paraphraser, Phrases
from .small_bart import ENCODER, write_small_bart
from .vocabularies import PARTS, TITLES, learnt_part
from .word_vectors import phrases_in

CONFIGS = Path(__file__).with_name("configs")
DATA = {"vocabularies": TITLES, "corpora": LEARNT_CORPORA}
FINDINGS_SHARE, PHRASES_SHARE = 0.1, 0.25
_MOSTLY_CODES = ("ChEBI", "NCBI Gene", "NCBI Taxonomy")

Sources = list[tuple[Source, float]]

app = typer.Typer()


def synonym_sources(
    data: Path, work: Path, model: Model, settings: TrainSettings, share: float, loosely: Paraphraser | None = None
) -> Sources:
    indexes = [model.indexes(learnt_part(data, part, work)) for part in PARTS]
    examples = (SynonymExamples(own, settings.synonyms, settings.seed, loosely) for own in indexes)
    return [(own, share * part.share) for own, part in zip(examples, PARTS, strict=True)]


def preference_sources(data: Path, work: Path, model: Model, settings: TrainSettings) -> Sources:
    worded = [learnt_part(data, part, work) for part in PARTS if part.title not in _MOSTLY_CODES]
    prose = (concept.definition for kb in worded for concept in islice(kb, 0, None, 4))
    paraphrase = Paraphraser(model, (name for kb in worded for name in kb.names))
    groups, mentions = mention_groups(data), settings.mentions
    for kb, own in groupby(groups, lambda group: group.kb):
        mine_wrong_names(kb, model, list(own), 2 * mentions.wrong_names)
    return [
        *synonym_sources(data, work, model, settings, 1 - mentions.share - FINDINGS_SHARE - PHRASES_SHARE, paraphrase),
        (Findings(data, work, paraphrase, settings.synonyms.wrong_names), FINDINGS_SHARE),
        (Phrases(phrases_in(prose), paraphrase), PHRASES_SHARE),
        (MentionExamples(groups, mentions, settings.seed), mentions.share),
    ]


@app.command()
def pretrain(data: Path, work: Path = Path("runs")) -> None:
    settings, start = read_settings(CONFIGS / "default-pretrain.toml"), work / "small-bart"
    if not start.exists():
        write_small_bart(start, [name for part in PARTS for name in learnt_part(data, part, work).names])
    sources = synonym_sources(data, work, Model.open(start), settings, 1)
    train(start, sources, None, settings, work / "pretrained", {"encoder": ENCODER, "vocabularies": TITLES})


@app.command()
def finetune(data: Path, work: Path = Path("runs")) -> None:
    """Annotated mentions, mixed with synonyms. The result is rounded to 16 bits, which halves its file."""
    settings, start = read_settings(CONFIGS / "default-finetune.toml"), work / "pretrained"
    sources = synonym_sources(data, work, Model.open(start), settings, 1 - settings.mentions.share)
    sources.append((MentionExamples(mention_groups(data), settings.mentions, settings.seed), settings.mentions.share))
    train(start, sources, None, settings, work / "finetuned", DATA, halved)


@app.command()
def preference(data: Path, work: Path = Path("runs")) -> None:
    """Right names against wrong ones. The model must have its word vectors and contrasts by now."""
    settings, start = read_settings(CONFIGS / "default-preference.toml"), work / "finetuned"
    sources = preference_sources(data, work, Model.open(start), settings)
    train(start, sources, None, settings, work / "model", DATA, halved)


def halved(model: Model) -> Model:
    checkpoint = model.checkpoint
    checkpoint.save_whole(checkpoint.folder, {name: one.half().float() for name, one in checkpoint.weights().items()})
    return model


if __name__ == "__main__":
    app()
