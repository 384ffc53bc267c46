"""Which concept types an entity label points to, and which it points away from."""

import re

import numpy as np

from ..core.arrays import Ragged
from ..core.kernels import compiled
from ..kb import Vocabulary
from ..mentions.organisms import organism_of

FITS, NEUTRAL, DISAGREES = 1, 0, -1


def _umls(*ranges: tuple[int, int]) -> str:
    return " ".join(f"t{number:03}" for first, last in ranges for number in range(first, last + 1))


# Each family: labels (which also match types of the same name), then MeSH categories, UMLS types, SNOMED tags,
# OMOP domains and OBO namespaces.
_FAMILIES = (
    (
        "disease diseases disorder specificdisease diseaseclass problem condition diagnosis phenotype symptom "
        "sign_symptom finding",
        f"c f t019 t020 t033 t037 t184 t190 t191 {_umls((46, 50))} morphologic_abnormality disease_ontology "
        "human_phenotype",
    ),
    (
        "chemical chemicals simple_chemical drug drugs medication substance",
        f"d t103 t104 t109 t114 t116 t200 {_umls((120, 131), (195, 197))} product medicinal_product clinical_drug "
        "chebi_ontology",
    ),
    (
        "gene genes protein gene_or_gene_product ggp",
        "d t028 t087 t116 t123 t126 t129 t192 substance protein-coding protein-coding_gene",
    ),
    ("species organism taxon", f"b t194 t204 {_umls((1, 16))} genus"),
    (
        "anatomy organ tissue body_structure cell cell_type cellular_component",
        f"a t017 t018 {_umls((21, 26), (29, 31))} cell_structure spec_anatomic_site uberon",
    ),
    ("procedure test measurement", f"e {_umls((58, 63))} regime/therapy"),
)
_CODED_TYPE = re.compile(r"[a-nvz]|t\d{3}")  # a MeSH category or a UMLS type, even one that is in no family
_KNOWN_TYPES = {name for family in _FAMILIES for names in family for name in names.split()}
_KNOWN_LABELS = {name for labels, _ in _FAMILIES for name in labels.split()}
_MOST_LABELS = 1000


def _key(name: str) -> str:
    return name.casefold().replace(" ", "_")


@compiled
def _best_agreements(
    table: np.ndarray, rows: np.ndarray, concepts: np.ndarray, offsets: np.ndarray, types: np.ndarray
) -> np.ndarray:
    found = np.empty(len(concepts), np.int8)
    for place, concept in enumerate(concepts):
        found[place] = DISAGREES if offsets[concept + 1] > offsets[concept] else NEUTRAL
        for position in range(offsets[concept], offsets[concept + 1]):
            found[place] = max(found[place], table[rows[place], types[position]])
    return found


class LabelTypes:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._concept_types: Ragged = vocabulary.concept_types
        self._type_names = list(map(_key, vocabulary.types))
        self._is_known = np.array(
            [name in _KNOWN_TYPES or bool(_CODED_TYPE.fullmatch(name)) for name in self._type_names], bool
        )
        self._are_all_known = bool(self._type_names and self._is_known.all())
        organisms = np.array(list(map(organism_of, vocabulary.types)), np.int64)
        self.organisms = organisms * (len(set(organisms.tolist()) - {0}) > 1)  # each type's taxon, if there is a choice
        self.has_organisms = bool(self.organisms.any())
        self._by_label: dict[str, np.ndarray] = {}

    def _of_types(self, label: str) -> np.ndarray:
        """For each of the vocabulary's types, its agreement. With no type that fits, the label says nothing."""
        if (agreement := self._by_label.get(label)) is None:
            names = {_key(label)}
            for labels, types in _FAMILIES:
                if _key(label) in labels.split():
                    names.update(labels.split(), types.split())
            fits = np.array([name in names for name in self._type_names], bool)
            agreement = np.where(fits, FITS, np.where(self._is_known & fits.any(), DISAGREES, NEUTRAL)).astype(np.int8)
            if len(self._by_label) < _MOST_LABELS:
                self._by_label[label] = agreement
        return agreement

    def is_known(self, label: str) -> bool:
        """Whether the label names a kind of concept that this vocabulary has."""
        return FITS in self._of_types(label).tobytes()

    def excludes(self, label: str) -> bool:
        """Whether the label is of one kind that we know, and all the vocabulary's types are of others."""
        return _key(label) in _KNOWN_LABELS and self._are_all_known and not self.is_known(label)

    def agreement(self, labels: list[str], label_of: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """For each concept, how its best type stands to one of `labels`. A type that we know nothing of is neutral."""
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        if not any(map(self.is_known, numbers)):
            return np.zeros(len(concepts), np.int8)
        table, rows = np.array(list(map(self._of_types, numbers))), np.array(list(map(numbers.get, labels)))[label_of]
        types = self._concept_types
        return _best_agreements(table, rows, concepts.astype(np.int64, copy=False), types.offsets, types.values)
