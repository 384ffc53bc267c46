"""Where each public data set lies in the data folder, and what the shipped models may learn from."""

from pathlib import Path

from spacy_genbioel.core.files import read_json
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.kb import Concept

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
HPO = "hpo/hp.obo.gz"
MEDIC = "medic-2012/medic_06Jul2012.txt"
DOID = "doid/doid.obo.gz"


def askapatient_file(data: Path, fold: int, split: str) -> Path:
    return data / f"askapatient/AskAPatient.fold-{fold}.{'validation' if split == 'dev' else split}.txt"


def askapatient_vocabulary(data: Path) -> list[Concept]:
    names = read_json(data / "askapatient/askapatient.json")
    return [Concept(concept_id, tuple(name for _, name in own)) for concept_id, own in names.items()]


def corpus(data: Path, name: str, split: str) -> list[Document]:
    return read_corpus([data / FILES[name][split]])


def vocabulary_source(data: Path, name: str) -> str:
    """The `kb` that a corpus is annotated with."""
    return {"bc5cdr": "mesh", "ncbi": str(data / MEDIC), "gsc": str(data / HPO)}[name]


def clean_training_split(data: Path, name: str) -> list[Document]:
    """A training split without repeats, and without the abstracts of any dev or test split."""
    held_out = {document.id for other in FILES for split in ("dev", "test") for document in corpus(data, other, split)}
    documents = {document.id: document for document in corpus(data, name, "train")}
    return [document for document in documents.values() if document.id not in held_out]
