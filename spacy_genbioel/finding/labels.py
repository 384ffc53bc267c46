"""The entity label that a concept's type gives its mentions."""

import re

import numpy as np

from ..kb import Vocabulary

UNTYPED = "CONCEPT"
_MESH_ID = re.compile(r"(?:\w+:)?[CD]\d{6,9}")
_MENTAL = ["D001523", "D001526"]  # mental disorders and behavioural symptoms, which MeSH does not file with diseases
# Where a heading is in several categories, the first of these counts.
_MESH_CATEGORIES = dict(
    pair.split(":")
    for pair in """C:DISEASE D:CHEMICAL A:ANATOMY B:SPECIES E:PROCEDURE F:PSYCHOLOGY G:PHENOMENON H:DISCIPLINE I:SOCIETY
    J:TECHNOLOGY K:HUMANITIES L:INFORMATION M:PERSON N:HEALTH_CARE V:PUBLICATION Z:PLACE""".split()
)
# Proteins, enzymes, nucleic acids, mixtures, materials and classes of action: seldom what a paper calls a chemical.
_LESSER_CHEMICALS = "D011506 D045762 D009696 D045424 D001685 D001697 D004364 D020164 D006730".split()
MESH_LABELS = ("DISEASE", "CHEMICAL")
DISEASE, CHEMICAL, LESSER_CHEMICAL, OTHER = range(1, 5)  # MeSH's classes


def _under(kb: Vocabulary, ids: list[str]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.int64), *(kb.hierarchy.under(kb.row(one)) for one in ids if one in kb)])


class ConceptLabels:
    """A concept's first type, as the vocabulary writes it. MeSH's letters are spelt out."""

    def __init__(self, kb: Vocabulary) -> None:
        self._kb, self._types, self._mental = kb, kb.concept_types, _under(kb, _MENTAL)
        self.is_mesh = bool(_MESH_ID.fullmatch(kb.ids[0])) and set(kb.types) <= _MESH_CATEGORIES.keys()
        self.names = [*(_MESH_CATEGORIES.values() if self.is_mesh else kb.types), UNTYPED]
        self._numbers = np.arange(len(kb.types))
        if self.is_mesh:
            self._numbers = np.array(list(map(list(_MESH_CATEGORIES).index, kb.types)), np.int64)

    def classes(self) -> np.ndarray:
        """The class of each of MeSH's concepts."""
        labels, lesser = self(np.arange(len(self._kb))), _under(self._kb, _LESSER_CHEMICALS)
        found = np.select([labels == 0, labels == 1], [DISEASE, CHEMICAL], OTHER).astype(np.int8)
        found[lesser[found[lesser] == CHEMICAL]] = LESSER_CHEMICAL
        return found

    def __call__(self, concepts: np.ndarray) -> np.ndarray:
        """Places in `names`."""
        found, (rows, types) = np.full(len(concepts), len(self.names) - 1), self._types.gather(concepts)
        if self.is_mesh:
            np.minimum.at(found, rows, self._numbers[types])
            found[np.isin(concepts, self._mental)] = 0
        else:
            found[rows[::-1]] = types[::-1]
        return found
