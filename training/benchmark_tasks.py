"""The four benchmarks, as the paper's protocol prepares them."""

import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_genbioel import Vocabulary, load_vocabulary
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.gold import mentions_as_names
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.kb import ReadOptions
from spacy_genbioel.kb.building import build_vocabulary

from .datasets import MEDIC, askapatient_file, askapatient_vocabulary, corpus

SPLITS = ("train", "dev", "test")


@dataclass
class Task:
    train: list[Document]
    dev: list[Document]
    test: list[Document]
    kb: Vocabulary
    test_kb: Vocabulary


def ncbi_splits(data: Path, work: Path) -> list[list[Document]]:
    if not (work / "ncbi-disease").exists():
        with tarfile.open(data / "biosyn/ncbi-disease.tar.gz") as archive:
            archive.extractall(work, filter="data")
    return [read_corpus([work / f"ncbi-disease/processed_{split}"]) for split in SPLITS]


def medic(data: Path, mentions: Sequence[Document], **rules: str) -> Vocabulary:
    return build_vocabulary([data / MEDIC], mentions=mentions_as_names(mentions), **rules)


def _enlarged(source: str | Path, umls: Path | None, code_source: str) -> Vocabulary:
    if umls is None:
        return load_vocabulary(source)
    options = ReadOptions(languages=("ENG",), codes_of=code_source)
    return build_vocabulary([source], options, [umls], shared_names="paper")


def load_task(name: str, data: Path, work: Path, fold: int = 0, umls: Path | None = None) -> Task:
    """With `umls`, MeSH and SNOMED CT gain its synonyms, as in the paper."""
    if name == "ncbi":
        train, dev, test = ncbi_splits(data, work)
        return Task(train, dev, test, medic(data, train), medic(data, train + dev))
    if name == "bc5cdr":
        splits, kb = [corpus(data, name, split) for split in SPLITS], _enlarged("mesh", umls, "MSH")
    elif name == "askapatient":
        splits = [read_corpus([askapatient_file(data, fold, split)]) for split in SPLITS]
        kb = load_vocabulary(askapatient_vocabulary(data))
    else:
        splits = [read_corpus([data / f"cometa/{split}.csv"]) for split in SPLITS]
        kb = _enlarged(next((data / "cometa").glob("sct2_Description_*")), umls, "SNOMEDCT_US")
    return Task(*splits, kb, kb)
