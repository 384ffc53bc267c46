"""The texts and vocabularies that the finder learns from. HPO and its corpora are never among them."""

from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from spacy_genbioel import Concept, Vocabulary, load_vocabulary
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.finding.labels import CHEMICAL, DISEASE, LESSER_CHEMICAL, OTHER, ConceptLabels
from spacy_genbioel.kb import ReadOptions, read_concepts
from spacy_genbioel.kb.normalize import normalize

from ..datasets import DATASETS, DOID
from ..mentions import CRAFT, split_documents
from ..vocabularies import PARTS, compiled, natural_names, whole_part
from ..word_vectors import english_words
from .notes import Phrase, described_parts, less_some_names, notes, phrases_of, spliced

CORPORA = [*CRAFT, "nlm-gene", "linnaeus", "bc5cdr", "ncbi"]
_BODILY_QUALITIES = {"PATO:0000051", "PATO:0000140", "PATO:0000014"}  # morphology, position and colour
_HORMONES = "D036361"  # those that are peptides
_NOUN_ENDINGS = ("ity", "ion", "th", "ness", "ure")


class Material(NamedTuple):
    title: str
    kb: Vocabulary
    documents: list[Document]
    weight: float = 1
    unmarked: np.ndarray | None = None  # for each concept, whether the corpus passes over its mentions


def _diseases(data: Path) -> list[Document]:
    return [
        replace(one, annotations=[note for note in one.annotations if note.label.casefold() != "chemical"])
        for name in ("bc5cdr", "ncbi")
        for one in split_documents(data, name, "train")
    ]


def papers(data: Path, work: Path, rng: Random) -> Iterator[Material]:
    for name in CORPORA[:-2]:
        yield Material(name, DATASETS[name].kb(data), split_documents(data, name, "train"))
    mesh, cdr = load_vocabulary("mesh"), split_documents(data, "bc5cdr", "train")
    classes = ConceptLabels(mesh).classes()
    is_disease = classes == DISEASE
    yield Material("BC5CDR", mesh, cdr, 1.5, classes > CHEMICAL)
    diseases = _diseases(data)
    of_mesh = compiled(work, "MeSH's diseases", lambda: map(mesh.concept, is_disease.nonzero()[0].tolist()))
    yield Material("diseases", of_mesh, diseases)
    doid = compiled(work, "DOID with MeSH", lambda: read_concepts(data / DOID, ReadOptions(codes_of="MESH")))
    yield Material("diseases, other names", doid, diseases[::2], 0.5)
    mentioned = sorted({one for document in cdr for note in document.annotations for one in note.ids if one in mesh})
    for size in (5, 20, 60, 200):
        listed = [
            replace(mesh[one], names=mesh[one].names[: rng.choice((1, 3))]) for one in rng.sample(mentioned, size)
        ]
        ids = {one.id for one in listed}
        own = [one for one in cdr if any(ids.intersection(note.ids) for note in one.annotations)]
        yield Material(f"abstracts, {size} concepts", load_vocabulary(listed), own[:80], 2)


def _short(kb: Vocabulary, words: int) -> list[Concept]:
    return [one for one in kb if one.names[0].count(" ") < words]


def made(data: Path, work: Path, rng: Random) -> Iterator[Material]:
    parts = {part.title: whole_part(data, part, work) for part in PARTS}
    is_plain = {word for word in english_words() if not word.endswith(_NOUN_ENDINGS)}.__contains__
    anatomy = _short(parts["Uberon"], 3)  # of all animals; MeSH has the familiar ones
    anatomy = [
        anatomy[one] for one in parts["MeSH body and mind"].loose_names([one.names[0].lower() for one in anatomy], 1)[0]
    ]
    drugs, procedures = _short(parts["MeSH chemicals"], 2), _short(parts["MAXO"], 4)
    body, ills = [one.names[0].lower() for one in anatomy], [one.names[0].lower() for one in parts["SYMP"]]
    treatments = [one.names[0].lower() for one in rng.sample(drugs, 300) + rng.sample(procedures, 300)]

    qualities = [
        replace(one, names=plain)
        for one in parts["PATO"]
        if parts["PATO"].ancestors(one.id) & _BODILY_QUALITIES and (plain := tuple(filter(is_plain, one.names)))
    ]
    described, others = described_parts(qualities, anatomy, rng)
    named, synonyms = less_some_names([*parts["SYMP"], *rng.sample(list(parts["Disease Ontology"]), 2500)], rng)
    kb, phrase = load_vocabulary(concepts := described + named), phrases_of(concepts, others + 2 * synonyms)
    yield Material("findings", kb, notes(concepts, phrase, body + treatments[::2], 7000, rng))
    yield Material("findings in abstracts", kb, spliced(_diseases(data), lambda _: phrase, rng))

    for title, strangers, count in (
        ("MeSH diseases", body + treatments, 1200),
        ("MONDO", body + treatments, 800),
        ("ICD-10-CM", body + treatments, 500),
        ("SYMP", body + treatments, 800),
        ("MeSH chemicals", body + ills, 600),
        ("MAXO", body + ills, 300),
        ("Uberon", treatments, 300),
        ("Cell Ontology", treatments, 200),
    ):
        concepts, others = less_some_names(parts[title], rng)
        kb, concepts = load_vocabulary(concepts), [one for one in concepts if one.names[0].count(" ") < 4]
        yield Material(title, kb, notes(concepts, phrases_of(concepts, others), strangers, count, rng))
        for size in (8, 40, 300):
            listed, unlisted = rng.sample(concepts, min(size, len(concepts))), rng.sample(concepts, 40)
            kb, others = load_vocabulary(listed), [(one.names[0].lower(), one.id) for one in unlisted]
            yield Material(
                f"{title}, {size} concepts", kb, notes(listed, phrases_of(listed, others), strangers, 60, rng)
            )


def material(data: Path, work: Path) -> list[Material]:
    return [*papers(data, work, Random(0)), *made(data, work, Random(1))]


def _labelled(documents: list[Document], chemicals: Container[str] = ()) -> list[Document]:
    def labelled(note: Annotation) -> Annotation:
        return replace(note, label="chemical" if note.ids[0] in chemicals else "disease")

    return [replace(one, annotations=[labelled(note) for note in one.annotations if note.ids]) for one in documents]


def _symptoms(data: Path, mesh: Vocabulary) -> list[Phrase]:
    """MeSH files some of them outside its diseases."""
    symptoms = [normalize(one.names[0]) for one in read_concepts(data / "ontologies/symp.jsonl.xz")]
    places, names = mesh.exact_names(symptoms)
    rows = zip(places.tolist(), mesh.synonym_concepts[mesh.first_synonyms_of(names)].tolist(), strict=True)
    return [(symptoms[place], mesh.ids[row]) for place, row in rows]


def mesh_material(data: Path) -> list[Material]:
    """For the finder of MeSH's diseases and chemicals, which BC5CDR defines."""
    mesh, rng = load_vocabulary("mesh"), Random(2)
    classes = ConceptLabels(mesh).classes()
    cdr, ncbi = (
        [one for split in ("train", "dev") for one in split_documents(data, name, split)] for name in CORPORA[-2:]
    )

    def headings(kind: int) -> list[Concept]:
        own = (mesh.concept(row) for row in (classes == kind).nonzero()[0].tolist() if mesh.ids[row][0] == "D")
        return [one for one in natural_names(own) if one.names[0].count(" ") < 3]

    # BC5CDR passes over insulin and other proteins that are medicines, but a user would not.
    hormones = mesh.descendants(_HORMONES)
    drugs = [one for one in headings(LESSER_CHEMICAL) if "NLM" in mesh[one.id].name_sources or one.id in hormones]
    is_drug = np.isin(np.arange(len(mesh)), [mesh.row(one.id) for one in drugs])
    concepts = {"disease": headings(DISEASE), "chemical": headings(CHEMICAL) + drugs}
    others = {
        "disease": _symptoms(data, mesh),
        "chemical": [(one.names[0].lower(), one.id) for one in drugs],
    }
    phrases = {label: phrases_of(own, others[label]) for label, own in concepts.items()}
    strangers = [one.names[0].lower() for one in headings(OTHER) if set(one.types) & set("AEGILMN")]

    def either(rng: Random) -> Phrase:
        return phrases["disease" if rng.random() < 0.7 else "chemical"](rng)

    chemicals = {one.id for one in concepts["chemical"]}
    written = _labelled(notes(concepts["disease"], either, strangers, 5500, rng), chemicals)
    return [
        Material("BC5CDR", mesh, cdr, 2, is_drug),
        Material("NCBI-disease", mesh, _labelled(ncbi), 0.7, (classes == CHEMICAL) | (classes == LESSER_CHEMICAL)),
        Material("other names in BC5CDR", mesh, spliced(cdr[::2], lambda note: phrases[note.label.lower()], rng), 0.4),
        Material("notes", mesh, written, 0.7),
    ]
