"""The entity label that a concept's type gives its mentions."""

import re

import numpy as np

from ..kb import Vocabulary

UNTYPED = "CONCEPT"
_MESH_ID = re.compile(r"(?:\w+:)?[CD]\d{6,9}")
_MENTAL_DISORDERS = "D001523"  # MeSH files these with behaviour, not with diseases
# Where a heading is in several categories, the first of these counts.
_MESH_CATEGORIES = dict(
    pair.split(":")
    for pair in """C:DISEASE D:CHEMICAL A:ANATOMY B:SPECIES E:PROCEDURE F:PSYCHOLOGY G:PHENOMENON H:DISCIPLINE I:SOCIETY
    J:TECHNOLOGY K:HUMANITIES L:INFORMATION M:PERSON N:HEALTH_CARE V:PUBLICATION Z:PLACE""".split()
)


class ConceptLabels:
    """A concept's first type, as the vocabulary writes it. MeSH's letters are spelt out."""

    def __init__(self, kb: Vocabulary) -> None:
        self._types, self._mental = kb.concept_types, np.zeros(0, np.int64)
        self._is_mesh = bool(_MESH_ID.fullmatch(kb.ids[0])) and set(kb.types) <= _MESH_CATEGORIES.keys()
        self.names = [*(_MESH_CATEGORIES.values() if self._is_mesh else kb.types), UNTYPED]
        self._numbers = np.arange(len(kb.types))
        if self._is_mesh:
            self._numbers = np.array(list(map(list(_MESH_CATEGORIES).index, kb.types)), np.int64)
            if (row := kb.row_of(_MENTAL_DISORDERS)) is not None:
                self._mental = kb.hierarchy.under(row)

    def __call__(self, concepts: np.ndarray) -> np.ndarray:
        """Places in `names`."""
        found, (rows, types) = np.full(len(concepts), len(self.names) - 1), self._types.gather(concepts)
        if self._is_mesh:
            np.minimum.at(found, rows, self._numbers[types])
            found[np.isin(concepts, self._mental)] = 0
        else:
            found[rows[::-1]] = types[::-1]
        return found
