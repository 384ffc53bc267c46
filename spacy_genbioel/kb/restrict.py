"""The settings `types` and `under`. What they allow is compiled on its own, so that no search ever sees another."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.errors import InputError
from .compile import compile_vocabulary
from .vocabulary import Vocabulary

_FACTS = ("restricted_to", "under")  # where a vocabulary records the types and the branches that it was cut down to


@dataclass(frozen=True)
class Restriction:
    vocabulary: Vocabulary
    types: list[str]
    under: list[str]

    @classmethod
    def of(cls, vocabulary: Vocabulary, types: list[str], under: list[str]) -> Self | None:
        """None if there is nothing to do, as when a saved pipeline's vocabulary is loaded with its own settings."""
        types, under = (
            [] if vocabulary.facts.get(fact) == one else one for fact, one in zip(_FACTS, (types, under), strict=True)
        )
        if unknown := sorted(set(types) - set(vocabulary.types)):
            known = ", ".join(vocabulary.types) or "none"
            raise InputError(f"types: the vocabulary has no type {', '.join(unknown)}; its types are: {known}")
        if unknown := [concept_id for concept_id in under if concept_id not in vocabulary]:
            cause = f"the vocabulary has no concept {', '.join(unknown)}; `genbioel kb info` lists its top branches"
            raise InputError(f"under: {cause}")
        if under and not vocabulary.hierarchy:
            cause = "its source gives no parents, or it was compiled by version 0.1 and has to be built again"
            raise InputError(f"under: the vocabulary has no hierarchy: {cause}")
        return cls(vocabulary, types, under) if types or under else None

    @property
    def _facts(self) -> dict[str, list[str]]:
        settings = zip(_FACTS, (self.types, self.under), strict=True)
        return {fact: value for fact, one in settings if (value := one or self.vocabulary.facts.get(fact))}

    @property
    def key(self) -> object:
        return self.vocabulary.fingerprint, self.vocabulary.facts["sources"], self._facts

    def _allowed(self) -> np.ndarray:
        kb = self.vocabulary
        has_type, is_under = np.full(len(kb), not self.types), np.full(len(kb), not self.under)
        rows, numbers = kb.concept_types.gather(np.arange(len(kb)))
        has_type[rows[np.isin(numbers, [kb.types.index(name) for name in self.types])]] = True
        if self.under:
            is_under[kb.hierarchy.under(*map(kb.row, self.under))] = True
        return has_type & is_under

    def build(self) -> Vocabulary:
        kb, allowed = self.vocabulary, self._allowed()
        if not allowed.any():
            raise InputError(f"no concept under {', '.join(self.under)} has the type {' or '.join(self.types)}")
        concepts = []
        for row, parents in zip(np.flatnonzero(allowed), kb.hierarchy.parents_among(allowed), strict=True):
            concept, ids = kb.concept(int(row)), tuple(map(kb.ids.__getitem__, parents))
            concepts.append(concept if concept.parents == ids else replace(concept, parents=ids))
        restricted = compile_vocabulary(concepts, kb.facts["sources"])
        restricted.facts |= self._facts
        return restricted
