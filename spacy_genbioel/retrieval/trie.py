"""Names that the generator writes under the trie, and its scores for names that other sources found."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Ragged, run_starts
from ..generator.format import Passage
from ..generator.generator import Generator
from ..generator.search import Beams
from ..table import Candidates, Queries
from .names import distinct_names

_NAMES_PER_LEAF = 32  # names that differ only in what the generator does not read


@dataclass(frozen=True)
class TrieSearch:
    """Its rows have the columns `log_prob` and `length`, in tokens."""

    generator: Generator
    beams: Beams
    search_below: float = np.inf  # a query with a candidate that scores this much is not searched

    def retrieve(self, queries: Queries) -> Candidates:
        return self._generate(queries, np.arange(len(queries)), None, None)

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        """A stage: the candidates' names, and the beams' for the same queries, from the same passes."""
        if not candidates.size:
            return candidates
        rows, names = distinct_names(queries.kb, candidates)
        starts = run_starts(candidates.query[rows])
        asked = candidates.query[rows[starts]]
        listed = Ragged(self.generator.trie.name_leaves[names], np.append(starts, len(rows)))
        return self._generate(queries, asked, listed, candidates.top_scores(len(queries))[asked] < self.search_below)

    def _generate(
        self, queries: Queries, asked: np.ndarray, listed: Ragged | None, searched: np.ndarray | None
    ) -> Candidates:
        passages = [Passage(query.text, query.left, query.right) for query in queries.take(asked).items]
        paths = self.generator.search(passages, self.beams, listed, searched)
        paths = paths.take(paths.mentions.argsort(kind="stable"))
        places, names = self.generator.trie.leaf_names.find(paths.nodes, _NAMES_PER_LEAF)
        query, _, log_probs, lengths = paths.take(places)
        return Candidates.of_names(queries.kb, asked[query], names, log_prob=log_probs, length=lengths)
