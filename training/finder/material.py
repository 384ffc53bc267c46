"""The texts and vocabularies that the finder learns from. HPO and its corpora are never among them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from spacy_genbioel import Concept, Vocabulary, load_vocabulary
from spacy_genbioel.corpora.document import Document
from spacy_genbioel.kb import ReadOptions, read_concepts

from ..datasets import DATASETS, DOID
from ..made_mentions import held_out_names
from ..mentions import CRAFT, split_documents
from ..vocabularies import PARTS, compiled, whole_part
from ..word_vectors import english_words
from .notes import described_parts, notes, phrases_of, spliced

CORPORA = [*CRAFT, "nlm-gene", "linnaeus", "bc5cdr", "ncbi"]
# BC5CDR's chemicals leave out proteins, enzymes, nucleic acids, mixtures and classes of action.
_NOT_CHEMICALS = "D011506 D045762 D009696 D045424 D001685 D001697 D004364 D020164 D006730".split()
_BODILY_QUALITIES = {"PATO:0000051", "PATO:0000140", "PATO:0000014"}  # morphology, position and colour
_NOUN_ENDINGS = ("ity", "ion", "th", "ness", "ure")


class Material(NamedTuple):
    title: str
    kb: Vocabulary
    documents: list[Document]
    weight: float = 1
    unmarked: np.ndarray | None = None  # for each concept, whether the corpus passes over its mentions


def _under(kb: Vocabulary, ids: list[str]) -> np.ndarray:
    found = np.zeros(len(kb), bool)
    for one in filter(kb.__contains__, ids):
        found[kb.hierarchy.under(kb.row(one))] = True
    return found


def _typed(kb: Vocabulary, name: str) -> np.ndarray:
    rows, types = kb.concept_types.gather(np.arange(len(kb)))
    return np.bincount(rows, types == kb.types.index(name), len(kb)) > 0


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
    is_disease = _typed(mesh, "C") | _under(mesh, ["D001523"])
    is_marked = is_disease | (_typed(mesh, "D") & ~_under(mesh, _NOT_CHEMICALS))
    yield Material("BC5CDR", mesh, cdr, 1.5, ~is_marked)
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
    concepts = described + list(parts["SYMP"]) + rng.sample(list(parts["MeSH diseases"]), 1500)
    kb = compiled(work, "described parts", concepts.copy)
    phrase = phrases_of(concepts, others)
    yield Material("findings", kb, notes(concepts, phrase, body + treatments[::2], 5000, rng))
    yield Material("findings in abstracts", kb, spliced(_diseases(data), phrase, rng))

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
        concepts, others = held_out_names(parts[title], 450, Random(title))
        kb, concepts = (
            compiled(work, f"{title}, names held out", concepts.copy),
            [one for one in concepts if one.names[0].count(" ") < 4],
        )
        yield Material(title, kb, notes(concepts, phrases_of(concepts, others), strangers, count, rng))
        for size in (8, 40, 300):
            listed, unlisted = rng.sample(concepts, min(size, len(concepts))), rng.sample(concepts, 40)
            kb, others = load_vocabulary(listed), [(one.names[0].lower(), one.id) for one in unlisted]
            yield Material(
                f"{title}, {size} concepts", kb, notes(listed, phrases_of(listed, others), strangers, 60, rng)
            )


def material(data: Path, work: Path) -> list[Material]:
    return [*papers(data, work, Random(0)), *made(data, work, Random(1))]
