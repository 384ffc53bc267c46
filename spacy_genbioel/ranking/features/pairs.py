"""From a row for each synonym to a row for each concept, with features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import run_starts
from ...core.registry import Registry
from ...table import Candidates, Columns, Queries
from ...table.candidates import pair_keys
from .comparison import WORD_COLUMNS, compare_words

NAME_COLUMNS = (*WORD_COLUMNS, "cosine", "mention_grams_found", "name_grams_found", "exact", "is_short_form_of")

feature = Registry[Callable[["Pairs"], Columns]](__package__)


def _compare(queries: Queries, query: np.ndarray, names: np.ndarray) -> np.ndarray:
    """`NAME_COLUMNS` for each row. Neighbouring rows with the same name are compared once."""
    starts = run_starts(pair_keys(query, names))
    repeats, query, names = np.diff(starts, append=len(query)), query[starts], names[starts].astype(np.int64)
    parts = (
        compare_words(queries.wordings, queries.vectors, query, queries.indexes.embeddings.names, names),
        queries.kb.lexical.compare(queries.names, query, names),
        queries.exact_names[query] == names[:, None],
    )
    return np.concatenate(parts, axis=1).repeat(repeats, axis=0)


class Pairs:
    """The distinct (query, concept) pairs of a table. `pairs[name]` is a feature, with a value for each pair.

    `rows` has each pair's rows together, the synonym that is nearest to the mention first, and `best` has those
    first rows. Both have `NAME_COLUMNS`, which compare the row's name with the mention.
    """

    def __init__(self, queries: Queries, candidates: Candidates) -> None:
        table = _compare(queries, candidates.query, queries.kb.synonym_names[candidates.synonym])
        compared = dict(zip(NAME_COLUMNS, table.T, strict=True))
        nearness = 100 * compared["exact"] + compared["cosine"] + compared["embedding"]
        keys = pair_keys(candidates.query, candidates.concept)
        order = np.lexsort((-nearness, keys))
        self.queries = queries
        self.kb = queries.kb
        self.starts = run_starts(keys[order])
        self.name_table = table[order]
        self.rows = candidates.take(order).with_columns(**dict(zip(NAME_COLUMNS, self.name_table.T, strict=True)))
        self.best = self.rows.take(self.starts)
        self.query, self.concept = self.best.query, self.best.concept
        self._computed: Columns = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._computed:
            self._computed |= feature.entries[name](self)
        return self._computed[name]

    def maximum(self, values: np.ndarray) -> np.ndarray:
        """Each pair's largest value, from a value for each of `rows`."""
        return np.maximum.reduceat(values, self.starts)

    def query_total(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the sum of `values` over all its query's pairs."""
        return np.bincount(self.query, values)[self.query]


@dataclass(frozen=True)
class Features:
    """A stage: one row for each concept, with its nearest synonym, and these features as its columns."""

    names: tuple[str, ...]

    @classmethod
    def among(cls, names: Iterable[str]) -> "Features":
        """For a ranker's inputs, some of which other stages provide."""
        return cls(tuple(name for name in dict.fromkeys(names) if name in feature.entries))

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        if not candidates.size:
            return candidates
        pairs = Pairs(queries, candidates)
        return pairs.best._replace(score=np.zeros(pairs.best.size), columns={name: pairs[name] for name in self.names})
