"""From a row for each synonym to a row for each concept, with features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.kernels import compiled
from ...core.registry import Registry
from ...table import Candidates, Columns, Queries
from ...table.candidates import pair_keys
from .comparison import WORD_COLUMNS, compare_words

NAME_COLUMNS = (*WORD_COLUMNS, "cosine", "mention_grams_found", "name_grams_found", "exact", "is_short_form_of")
# A concept has the best value among its names; of these, which count against a name, it has the nearest name's.
_FAULTS = tuple(map(NAME_COLUMNS.index, ("lacks_code", "adds_code", "mention_unaligned", "name_unaligned")))

feature = Registry[Callable[["Pairs"], Columns]](__package__)


@compiled
def _arrange(
    order: np.ndarray,
    rows: tuple[np.ndarray, ...],
    names: np.ndarray,
    words: np.ndarray,
    grams: np.ndarray,
    exact_names: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Move each pair's nearest row to its front, in an `order` by pair.

    Returns [start, query, concept, synonym, name] and `NAME_COLUMNS` for the pairs, and which rows are exact names.
    """
    (query, concept, synonym), count, width = rows, 0, len(WORD_COLUMNS)
    pairs, is_exact = np.empty((5, len(order)), np.int64), np.empty(len(order), np.bool_)
    columns, values = np.empty((len(NAME_COLUMNS), len(order)), np.float32), np.empty(len(NAME_COLUMNS), np.float32)
    nearest = np.float32(0)
    for place, row in enumerate(order):
        for column in range(width):
            values[column] = words[row, column]
        values[width], values[width + 1], values[width + 2] = grams[0, row], grams[1, row], grams[2, row]
        values[-2] = is_exact[place] = names[row] == exact_names[query[row], 0]
        values[-1] = names[row] == exact_names[query[row], 1]
        is_first = not count or query[row] != pairs[1, count - 1] or concept[row] != pairs[2, count - 1]
        if is_first:
            pairs[0, count], pairs[1, count], pairs[2, count], count = place, query[row], concept[row], count + 1
        pair, nearness = count - 1, np.float32(100) * values[-2] + values[width] + values[0]
        is_nearest = is_first or nearness > nearest
        for column, value in enumerate(values):
            if is_first or (is_nearest if column in _FAULTS else value > columns[column, pair]):
                columns[column, pair] = value
        if is_nearest:
            start, nearest, pairs[3, pair], pairs[4, pair] = pairs[0, pair], nearness, synonym[row], names[row]
            order[place], order[start] = order[start], row
            is_exact[place], is_exact[start] = is_exact[start], is_exact[place]
    return pairs[:, :count], columns[:, :count], is_exact


class Pairs:
    """The distinct (query, concept) pairs of a table. `pairs[name]` is a feature, with a value for each pair.

    `rows` has each pair's rows together, the synonym that is nearest to the mention first, and `synonym` is that one.
    """

    def __init__(self, queries: Queries, candidates: Candidates) -> None:
        self.queries, self.kb = queries, queries.kb
        query, names = candidates.query, self.kb.synonym_names[candidates.synonym].astype(np.int64)
        table = compare_words(queries.wordings, queries.vectors, query, queries.indexes.embeddings.names, names)
        grams = self.kb.lexical.compare(queries.spellings, query, names)
        order = pair_keys(query, candidates.concept).argsort(kind="stable")
        rows = (query, candidates.concept.astype(np.int64, copy=False), candidates.synonym.astype(np.int64, copy=False))
        pairs, columns, self.is_exact = _arrange(order, rows, names, table, grams, queries.exact_names)
        self.starts, self.query, self.concept, self.synonym, self.name = pairs
        self.rows = candidates.take(order)
        self.computed: Columns = dict(zip(NAME_COLUMNS, columns, strict=True))

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.computed:
            self.computed |= feature.entries[name](self)
        return self.computed[name]

    @cached_property
    def canonical_name(self) -> np.ndarray:
        return self.kb.synonym_names[self.kb.first_synonym[self.concept]].astype(np.int64)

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
    def among(cls, names: Iterable[str]) -> Features:
        """For a ranker's inputs, some of which other stages provide."""
        return cls(tuple(name for name in dict.fromkeys(names) if name in feature.entries))

    @cached_property
    def _first_names(self) -> list[str]:
        """One for each function that computes them."""
        return list({feature.entries[name]: name for name in self.names}.values())

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        if not candidates.size:
            return candidates
        pairs = Pairs(queries, candidates)
        for name in self._first_names:
            _ = pairs[name]
        columns = dict(zip(self.names, map(pairs.computed.__getitem__, self.names), strict=True))
        return Candidates(pairs.query, pairs.concept, pairs.synonym, np.zeros(len(pairs.query)), columns)
