"""scispaCy's real linker on one of our vocabularies. It runs in scispaCy's own environment, which lacks our package."""

import json
from pathlib import Path

import joblib
import nmslib
import numpy as np
import scipy.sparse
import scispacy.abbreviation
import scispacy.linking  # noqa: F401 (both register their components)
import spacy
import typer
from scispacy.candidate_generation import DEFAULT_KNOWLEDGE_BASES, DEFAULT_PATHS, LinkerPaths
from scispacy.linking_utils import KnowledgeBase
from sklearn.feature_extraction.text import TfidfVectorizer
from spacy.language import Language

from .workload import measure, read_docs

app = typer.Typer()


@app.command()
def index(folder: Path) -> None:
    """Of the folder's kb.jsonl. Its own builder fails on current SciPy; this writes the same files, more lightly."""
    records = map(json.loads, (folder / "kb.jsonl").read_text().splitlines())
    names = list(dict.fromkeys(name for one in records for name in (one["canonical_name"], *one["aliases"])))
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), min_df=10, dtype=np.float32)
    vectors = vectorizer.fit_transform(names)
    usable = vectors.getnnz(axis=1) > 0
    joblib.dump(vectorizer, folder / "tfidf_vectorizer.joblib")
    scipy.sparse.save_npz(folder / "tfidf_vectors_sparse.npz", vectors[usable])
    (folder / "concept_aliases.json").write_text(
        json.dumps([name for name, keep in zip(names, usable, strict=True) if keep])
    )
    graph = nmslib.init(method="hnsw", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR)
    graph.addDataPointBatch(vectors[usable])
    graph.createIndex({"M": 32, "efConstruction": 200, "post": 0})
    graph.saveIndex(str(folder / "index.part"))
    (folder / "index.part").rename(folder / "nmslib_index.bin")


def _pipeline(folder: Path) -> Language:
    """Its abbreviation detector and linker, with no threshold."""
    DEFAULT_PATHS["ours"] = LinkerPaths.from_directory(folder)
    DEFAULT_KNOWLEDGE_BASES["ours"] = lambda: KnowledgeBase(folder / "kb.jsonl")
    nlp = spacy.blank("en")
    nlp.add_pipe("abbreviation_detector")
    nlp.add_pipe("scispacy_linker", config={"linker_name": "ours", "threshold": 0.0, "filter_for_definitions": False})
    return nlp


@app.command()
def worker(launched: float, folder: Path, workload: Path) -> None:
    nlp = _pipeline(folder)
    generate = nlp.get_pipe("scispacy_linker").candidate_generator
    measure(nlp, workload, launched, lambda texts: generate(texts, 30), lambda span: span._.kb_ents)


@app.command()
def script(folder: Path, docs: Path) -> None:
    """What `genbioel link` does for a file's own spans, as a scispaCy user would script it."""
    nlp = _pipeline(folder)
    for doc in nlp.pipe(read_docs(nlp, docs)):
        print([ent._.kb_ents for ent in doc.ents])


if __name__ == "__main__":
    app()
