"""Where each public data set lies in the data folder, and what the shipped models may learn from."""

from dataclasses import dataclass, replace
from pathlib import Path

from spacy_genbioel.core.files import read_json
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.corpora.reading import read_corpus
from spacy_genbioel.kb import DEFAULT_KB, Concept, Vocabulary, load_vocabulary

HPO = "hpo/hp.obo.gz"
MEDIC = "medic-2012/medic_06Jul2012.txt"
DOID = "doid/doid.obo.gz"


@dataclass(frozen=True)
class Dataset:
    """A corpus and the vocabulary that it is annotated with. Paths are relative to the data folder."""

    name: str
    vocabulary: str
    files: dict[str, str]  # by split
    types: tuple[str, ...] = ()  # the part of the vocabulary that counts, if not all
    label: str = ""  # replaces the corpus's labels, where they are not kinds of entity
    may_train: bool = True  # whether a shipped model may learn from it

    def source(self, data: Path) -> str:
        return DEFAULT_KB if self.vocabulary == DEFAULT_KB else str(data / self.vocabulary)

    def kb(self, data: Path) -> Vocabulary:
        return load_vocabulary(self.source(data), self.types)

    def documents(self, data: Path, split: str) -> list[Document]:
        documents = corpus(data, self.name, split)
        return relabelled(documents, self.label) if self.label else documents


def _suite_files(name: str, *splits: str) -> dict[str, str]:
    return {split: f"suite/{name}/{split}.jsonl.xz" for split in splits}


def _suite_set(name: str, vocabulary: str, *types: str, may_train: bool = True) -> Dataset:
    files = _suite_files(name, "train", "dev", "test")
    return Dataset(name, f"suite/vocabularies/{vocabulary}.xz", files, types, may_train=may_train)


SUITE = (
    _suite_set("craft-cl", "cl.obo"),
    _suite_set("craft-uberon", "uberon.obo"),
    _suite_set("craft-go-bp", "go.obo", "biological_process"),
    _suite_set("craft-go-cc", "go.obo", "cellular_component"),
    _suite_set("craft-chebi", "chebi.obo"),
    _suite_set("craft-mondo", "mondo.jsonl"),
    _suite_set("nlm-gene", "genes.jsonl"),
    _suite_set("linnaeus", "taxonomy.jsonl"),
    Dataset("nlm-chem", DEFAULT_KB, _suite_files("nlm-chem", "test"), may_train=False),
    Dataset("bc8", HPO, _suite_files("bc8", "dev", "test"), may_train=False),
    Dataset("ukb", "suite/vocabularies/efo.jsonl.xz", _suite_files("ukb", "test"), may_train=False),
    _suite_set("codiesp", "cie10.jsonl", may_train=False),
)
ABSTRACTS = (
    Dataset(
        "bc5cdr",
        DEFAULT_KB,
        {
            "train": "bc5cdr/CDR_TrainingSet.PubTator.txt",
            "dev": "bc5cdr/CDR_DevelopmentSet.PubTator.txt",
            "test": "bc5cdr/CDR_TestSet.PubTator.txt",
        },
    ),
    Dataset(  # a shipped model may learn its mentions, but not MEDIC's names
        "ncbi",
        MEDIC,
        {
            "train": "ncbi-disease/NCBItrainset_corpus.txt",
            "dev": "ncbi-disease/NCBIdevelopset_corpus.txt",
            "test": "ncbi-disease/NCBItestset_corpus.txt",
        },
        label="DISEASE",
    ),
    Dataset(
        "gsc", HPO, {"dev": "gsc-plus/GSCplus_dev_gold.tsv", "test": "gsc-plus/GSCplus_test_gold.tsv"}, may_train=False
    ),
)
DATASETS = {dataset.name: dataset for dataset in SUITE + ABSTRACTS}
FILES = {dataset.name: dataset.files for dataset in ABSTRACTS}


def relabelled(documents: list[Document], label: str) -> list[Document]:
    return [replace(one, annotations=[replace(note, label=label) for note in one.annotations]) for one in documents]


def askapatient_file(data: Path, fold: int, split: str) -> Path:
    return data / f"askapatient/AskAPatient.fold-{fold}.{'validation' if split == 'dev' else split}.txt"


def askapatient_vocabulary(data: Path) -> list[Concept]:
    names = read_json(data / "askapatient/askapatient.json")
    return [Concept(concept_id, tuple(name for _, name in own)) for concept_id, own in names.items()]


def corpus(data: Path, name: str, split: str) -> list[Document]:
    return read_corpus([data / DATASETS[name].files[split]])


def vocabulary_source(data: Path, name: str) -> str:
    """The `kb` that a corpus is annotated with."""
    return DATASETS[name].source(data)


def clean_training_split(data: Path, name: str) -> list[Document]:
    """A training split without repeats, and without the abstracts of any dev or test split."""
    held_out = {
        document.id for other in {*FILES, name} for split in ("dev", "test") for document in corpus(data, other, split)
    }
    documents = {document.id: document for document in corpus(data, name, "train")}
    return [document for document in documents.values() if document.id not in held_out]
