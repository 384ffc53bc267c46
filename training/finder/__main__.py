"""Fit the default model's finder, on its ranker: python -m training.finder DATA MODEL"""

from collections import Counter
from pathlib import Path

import numpy as np
import typer

from spacy_genbioel.core.arrays import Arrays, text_hashes
from spacy_genbioel.finding.labels import MESH_LABELS
from spacy_genbioel.finding.model import ENDINGS, FinderModel, SpanModel
from spacy_genbioel.finding.spans import Proposer
from spacy_genbioel.kb.normalize import normalize, stem_of
from spacy_genbioel.linking.building import Builder
from spacy_genbioel.linking.examining import QUICK, THOROUGH, Examiner, Search
from spacy_genbioel.linking.linker import hardware_for
from spacy_genbioel.linking.model import Model
from spacy_genbioel.linking.settings import LinkerSettings

from ..mentions import split_documents
from ..ranker import CONTEXT_CHARS
from ..vocabularies import TITLES
from ..word_vectors import english_words
from .examples import chooser_examples, gate_examples
from .material import CORPORA, Material, material, mesh_material
from .networks import WIDTH, Settings, fit_chooser, fit_gate

DATA = {
    "vocabularies": TITLES,
    "corpora": [
        "CRAFT train",
        "NLM-Gene train",
        "Linnaeus train",
        "BC5CDR train and dev",
        "NCBI-disease train and dev",
    ],
}
# Chosen on dev splits. The general finder must not lean on the words that it has seen; MeSH's can.
GENERAL = Settings(5, 7, common_words=1500, hidden_words=0.5, noise=0.25, weight_decay=0.3, threshold=0.3)
MESH = Settings(12, 6, common_words=8000, hidden_words=0.15, noise=0.2, weight_decay=0.1, threshold=0.5)
_FEWEST_DOCUMENTS = 4  # below this a word counts as unseen, as most rare words of a user's texts are


def word_tables(data: Path, model: Model) -> tuple[Arrays, np.ndarray]:
    """How frequent each stem is in papers and in English, and its meaning."""
    texts = {one.id: one.text for name in CORPORA for one in split_documents(data, name, "train")}
    uses, documents = Counter[str](), Counter[str]()
    for text in texts.values():
        own = list(map(stem_of, normalize(text).split()))
        uses.update(own)
        documents.update(set(own))
    seen = [stem for stem, count in documents.items() if count >= _FEWEST_DOCUMENTS]
    ranks = {stem_of(word): rank for rank, word in reversed(list(enumerate(english_words())))}
    words = sorted({*seen, *ranks})
    stems, meanings = model.word_vectors.known()
    meanings = dict(
        zip([*stems.tolist(), *text_hashes(words).tolist()], [*meanings, *model.word_vectors.words(words)], strict=True)
    )
    stems = np.array(sorted(meanings), np.uint64)
    shares, commonness = np.zeros((2, len(stems) + 1))
    shares[stems.searchsorted(text_hashes(seen)) + 1] = [uses[stem] / uses.total() for stem in seen]
    commonness[stems.searchsorted(text_hashes(ranks)) + 1] = np.log(40_000 / (200 + np.array(list(ranks.values()))))
    frequencies = np.column_stack([np.log(shares + 2e-6), commonness]).astype(np.float16)
    table = np.array([np.zeros_like(next(iter(meanings.values()))), *map(meanings.get, stems.tolist())], np.float32)
    table /= np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-6) / 4
    vectors = {"vectors": np.zeros((len(table), WIDTH), np.float16), "endings": np.zeros((ENDINGS, WIDTH), np.float16)}
    return {"stems": stems, "frequencies": frequencies, **vectors}, table


def examiner_for(builder: Builder, arrays: Arrays, labels: tuple[str, ...], search: Search) -> Examiner:
    ranker, propose = builder.model.ranker, Proposer(builder.indexes.kb, builder.lexicon, SpanModel(arrays, 0, labels))
    return Examiner(propose, builder.whole(ranker, *builder.pre_ranked(ranker)), CONTEXT_CHARS, search)


def fit_finder(data: Path, work: Path, model: Model) -> FinderModel:
    tables, meanings = word_tables(data, model)
    hardware = hardware_for(model, LinkerSettings.of())

    def fitted(sets: list[Material], settings: Settings, labels: tuple[str, ...] = ()) -> SpanModel:
        built = [(one, Builder.of(one.kb, model, hardware)) for one in sets]
        examples = [gate_examples(one, examiner_for(builder, tables, labels, THOROUGH)) for one, builder in built]
        arrays = tables | fit_gate(examples, meanings, tables["frequencies"][:, 0], settings)
        examples = [
            chooser_examples(one, examiner_for(builder, arrays, labels, search))
            for one, builder in built
            for search in (THOROUGH, QUICK)
        ]
        return SpanModel(arrays | fit_chooser(examples, settings), settings.threshold, labels)

    return FinderModel(fitted(material(data, work), GENERAL), fitted(mesh_material(data), MESH, MESH_LABELS))


def main(data: Path, model: Path, work: Path = Path("runs")) -> None:
    opened = Model.open(model)
    opened.taught(DATA, afresh=True, finder=fit_finder(data, work, opened)).save(model)


if __name__ == "__main__":
    typer.run(main)
