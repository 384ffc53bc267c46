"""Where each public data set lies in the data folder, and what the shipped models may learn from."""

from pathlib import Path

from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.pubtator import read_pubtator

FILES = {
    "bc5cdr": {
        "train": "bc5cdr/CDR_TrainingSet.PubTator.txt",
        "dev": "bc5cdr/CDR_DevelopmentSet.PubTator.txt",
        "test": "bc5cdr/CDR_TestSet.PubTator.txt",
    },
    "ncbi": {
        "train": "ncbi-disease/NCBItrainset_corpus.txt",
        "dev": "ncbi-disease/NCBIdevelopset_corpus.txt",
        "test": "ncbi-disease/NCBItestset_corpus.txt",
    },
    "gsc": {"dev": "gsc-plus/GSCplus_dev_gold.tsv", "test": "gsc-plus/GSCplus_test_gold.tsv"},
}
DOID = "doid/doid.obo.gz"


def clean_training_split(data: Path, corpus: str) -> list[Document]:
    """A training split without repeats, and without the abstracts of any dev or test split."""
    held_out = {
        document.id
        for name in ("bc5cdr", "ncbi")
        for split in ("dev", "test")
        for document in read_pubtator(data / FILES[name][split])
    }
    for file in FILES["gsc"].values():
        held_out |= {line for line in (data / file).read_text(encoding="utf-8").split("\n") if line.isdecimal()}
    documents = {document.id: document for document in read_pubtator(data / FILES[corpus]["train"])}
    return [document for document in documents.values() if document.id not in held_out]
