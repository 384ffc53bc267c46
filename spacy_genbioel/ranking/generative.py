"""The paper's ranking: by the generator's probability alone."""

from dataclasses import dataclass

import numpy as np

from ..kb.normalize import written_form
from ..table import Candidates, Queries


@dataclass(frozen=True)
class ByProbability:
    """A stage: one row for each concept, scored by its likeliest name over its length to a power."""

    length_penalty: float

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        kb, (query, concept, synonym, _, columns) = queries.kb, candidates
        scores = np.exp(columns["log_prob"] / columns["length"] ** self.length_penalty)
        # Concepts with the same name go by signs and case, annotated uses, canonical name, and order.
        forms = [written_form(one.text) for one in queries.items]
        texts = zip(kb.synonyms.texts(synonym), query.tolist(), strict=True)
        differs = np.array([written_form(text) != forms[row] for text, row in texts])
        is_alias = kb.first_synonym[concept] != synonym
        order = np.lexsort((synonym, is_alias, -kb.synonym_uses[synonym], differs, -scores, query))
        return candidates._replace(score=scores, columns={}).take(order).first_per_concept()
