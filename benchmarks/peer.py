"""scispaCy's real linker on one of our vocabularies: python -m benchmarks.peer DATA builds its indexes."""

import json
from pathlib import Path

import joblib
import numpy as np
import scipy.sparse
import spacy
import typer
from spacy.language import Language

from spacy_genbioel import load_vocabulary
from training.datasets import FILES, vocabulary_source

CACHE = Path("runs/scispacy")


def build_index(kb: str, folder: Path) -> None:
    """scispaCy's own builder fails on current SciPy, so this writes the same files, with a lighter graph."""
    import nmslib
    from sklearn.feature_extraction.text import TfidfVectorizer

    folder.mkdir(parents=True, exist_ok=True)
    names: dict[str, None] = {}
    with (folder / "kb.jsonl").open("w") as stream:
        for concept in load_vocabulary(kb):
            record = {
                "concept_id": concept.id,
                "canonical_name": concept.names[0],
                "aliases": concept.names[1:],
            }
            stream.write(json.dumps(record | {"types": concept.types}) + "\n")
            names.update(dict.fromkeys(concept.names))
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), min_df=10, dtype=np.float32)
    vectors = vectorizer.fit_transform(names)
    usable = vectors.getnnz(axis=1) > 0
    joblib.dump(vectorizer, folder / "tfidf_vectorizer.joblib")
    scipy.sparse.save_npz(folder / "tfidf_vectors_sparse.npz", vectors[usable])
    (folder / "concept_aliases.json").write_text(
        json.dumps([name for name, keep in zip(names, usable, strict=True) if keep])
    )
    index = nmslib.init(method="hnsw", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR)
    index.addDataPointBatch(vectors[usable])
    index.createIndex({"M": 32, "efConstruction": 200, "post": 0})
    index.saveIndex(str(folder / "index.part"))
    (folder / "index.part").rename(folder / "nmslib_index.bin")


def build_indexes(data: Path) -> None:
    for name in reversed(FILES):
        if not (CACHE / name / "nmslib_index.bin").exists():
            build_index(vocabulary_source(data, name), CACHE / name)


def load_scispacy(name: str) -> Language:
    """Its abbreviation detector and linker, with no threshold."""
    import scispacy.abbreviation  # noqa: F401
    from scispacy.candidate_generation import DEFAULT_KNOWLEDGE_BASES, DEFAULT_PATHS, LinkerPaths
    from scispacy.linking import EntityLinker  # noqa: F401
    from scispacy.linking_utils import KnowledgeBase

    DEFAULT_PATHS[name] = LinkerPaths.from_directory(CACHE / name)
    DEFAULT_KNOWLEDGE_BASES[name] = lambda: KnowledgeBase(CACHE / name / "kb.jsonl")
    nlp = spacy.blank("en")
    nlp.add_pipe("abbreviation_detector")
    nlp.add_pipe("scispacy_linker", config={"linker_name": name, "threshold": 0.0, "filter_for_definitions": False})
    return nlp


if __name__ == "__main__":
    typer.run(build_indexes)
