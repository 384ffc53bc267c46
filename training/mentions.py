"""The annotated mentions that the default model learns from. The ranker's are new to the models beneath it."""

from functools import cache
from pathlib import Path

from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.gold import gold_mentions
from spacy_genbioel.kb import ReadOptions, load_vocabulary, read_concepts
from spacy_genbioel.train.mentions import MentionGroup, group_mentions

from .datasets import DATASETS, DOID
from .vocabularies import own_mesh

CRAFT = [name for name in DATASETS if name.startswith("craft")]
# How much of each train split the generator and the word vectors learn. The ranker has the rest, and the dev split.
LEARNT_SHARES = {"bc5cdr": 1, "ncbi": 1, **dict.fromkeys([*CRAFT, "linnaeus"], 2 / 3), "nlm-gene": 0}
LEARNT_CORPORA = ["BC5CDR train", "NCBI-disease train", "two thirds of CRAFT's and Linnaeus's train"]


@cache
def _document_ids(data: Path, split: str) -> set[str]:
    papers = (one for one in DATASETS.values() if split in one.files and one.name not in ("bc8", "ukb", "codiesp"))
    return {document.id for one in papers for document in one.documents(data, split)}


def split_documents(data: Path, name: str, split: str) -> list[Document]:
    """Without repeats, and without the papers of any later split of any corpus."""
    later = _document_ids(data, "test") | (_document_ids(data, "dev") if split == "train" else set())
    documents = {document.id: document for document in DATASETS[name].documents(data, split)}
    return [document for document in documents.values() if document.id not in later]


def learnt_documents(data: Path, name: str) -> list[Document]:
    train = split_documents(data, name, "train")
    return train[: round(LEARNT_SHARES[name] * len(train))]


def ranker_documents(data: Path, name: str) -> list[Document]:
    return split_documents(data, name, "train")[len(learnt_documents(data, name)) :] + split_documents(
        data, name, "dev"
    )


def mention_groups(data: Path) -> list[MentionGroup]:
    """NCBI-disease's mentions take MeSH's names or, for an OMIM id, the Disease Ontology's."""
    doid, groups = load_vocabulary(read_concepts(data / DOID, ReadOptions(codes_of="OMIM"))), []
    for names in (["bc5cdr", "ncbi"], *([name] for name in [*CRAFT, "linnaeus"])):
        documents = [document for name in names for document in learnt_documents(data, name)]
        mentions = [gold for document in documents for gold in gold_mentions(document, 200, split_composites=True)]
        for kb in (load_vocabulary(own_mesh()), doid) if "ncbi" in names else (DATASETS[names[0]].kb(data),):
            groups += group_mentions(mentions, kb)
    return groups
