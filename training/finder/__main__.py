"""Fit the default model's finder, on its ranker: python -m training.finder DATA MODEL"""

from collections import Counter
from pathlib import Path

import numpy as np
import typer

from spacy_genbioel.core.arrays import Arrays, text_hashes
from spacy_genbioel.finding.model import ENDINGS, FinderModel
from spacy_genbioel.finding.spans import Proposer
from spacy_genbioel.kb.normalize import normalize, stem_of
from spacy_genbioel.linking.building import Builder
from spacy_genbioel.linking.examining import Examiner
from spacy_genbioel.linking.linker import hardware_for
from spacy_genbioel.linking.model import Model
from spacy_genbioel.linking.settings import LinkerSettings

from ..mentions import split_documents
from ..vocabularies import TITLES
from ..word_vectors import english_words
from .examples import chooser_examples, gate_examples
from .material import CORPORA, Material, material
from .networks import WIDTH, fit_chooser, fit_gate

DATA = {
    "vocabularies": TITLES,
    "corpora": ["the train splits of CRAFT, NLM-Gene, Linnaeus, BC5CDR and NCBI-disease", "notes made by rule"],
}
THRESHOLD = 0.35
_FEWEST_DOCUMENTS = 4  # below this a word counts as unseen, as most rare words of a user's texts are
_COMMON_WORDS = 1500


def word_tables(data: Path, model: Model) -> tuple[Arrays, np.ndarray, np.ndarray]:
    """How frequent each stem is in papers and in English; then its meaning, and whether it is common."""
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
    return {"stems": stems, "frequencies": frequencies, **vectors}, table, shares >= np.sort(shares)[-_COMMON_WORDS]


def examiner_for(one: Material, model: Model, arrays: Arrays) -> Examiner:
    builder = Builder.of(one.kb, model, hardware_for(model, LinkerSettings.of()))
    cascade = builder.whole(model.ranker, *builder.pre_ranked(model.ranker))
    return Examiner(Proposer(one.kb, builder.lexicon, FinderModel(arrays, THRESHOLD)), cascade, 144)


def fit_finder(data: Path, work: Path, model: Model) -> FinderModel:
    (arrays, meanings, is_common), sets = word_tables(data, model), material(data, work)
    arrays |= fit_gate([gate_examples(one, examiner_for(one, model, arrays)) for one in sets], meanings, is_common)
    arrays |= fit_chooser([chooser_examples(one, examiner_for(one, model, arrays)) for one in sets])
    return FinderModel(arrays, THRESHOLD)


def main(data: Path, model: Path, work: Path = Path("runs")) -> None:
    opened = Model.open(model)
    opened.taught(DATA, afresh=True, finder=fit_finder(data, work, opened)).save(model)


if __name__ == "__main__":
    typer.run(main)
