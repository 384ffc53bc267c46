"""The table of candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import best_per_group, locate, run_starts
from ..kb import Vocabulary

Columns = dict[str, np.ndarray]


def pair_keys(query: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Numbers that sort as the (query, row of the vocabulary) pairs do."""
    return query.astype(np.int64, copy=False) << 32 | rows


class Candidates(NamedTuple):
    """Parallel arrays, sorted by query. `concept` and `synonym` are rows of the vocabulary."""

    query: np.ndarray
    concept: np.ndarray
    synonym: np.ndarray
    score: np.ndarray  # 0 until a stage scores the row
    columns: Columns

    @classmethod
    def of(cls, kb: Vocabulary, query: np.ndarray, synonym: np.ndarray, **columns: np.ndarray) -> Candidates:
        return cls(query, kb.synonym_concepts[synonym], synonym, np.zeros(len(query)), columns)

    @classmethod
    def of_names(cls, kb: Vocabulary, query: np.ndarray, names: np.ndarray, **columns: np.ndarray) -> Candidates:
        """A row for the first synonym of each name."""
        return cls.of(kb, query, kb.first_synonyms_of(names), **columns)

    @classmethod
    def empty(cls) -> Candidates:
        rows = np.zeros(0, np.int64)
        return cls(rows, rows, rows, np.zeros(0), {})

    @classmethod
    def joined(cls, tables: Sequence[Candidates]) -> Candidates:
        """Each query's rows from one table after another. A column that a table lacks is 0 there."""
        tables = [table for table in tables if table.size]
        if len(tables) < 2:
            return tables[0] if tables else cls.empty()
        columns = {
            name: np.concatenate([table.columns.get(name, np.zeros(table.size)) for table in tables])
            for name in {name for table in tables for name in table.columns}
        }
        query, concept, synonym, score = (np.concatenate([table[part] for table in tables]) for part in range(4))
        return cls(query, concept, synonym, score, columns).take(query.argsort(kind="stable"))

    @property
    def size(self) -> int:
        return len(self.query)

    def take(self, rows: np.ndarray) -> Candidates:
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Candidates(self.query[rows], self.concept[rows], self.synonym[rows], self.score[rows], columns)

    def with_columns(self, **columns: np.ndarray) -> Candidates:
        return self._replace(columns=self.columns | columns)

    def first_per_concept(self) -> Candidates:
        """The row where each query meets each concept for the first time."""
        keys = pair_keys(self.query, self.concept)
        order = keys.argsort(kind="stable")
        return self.take(np.sort(order[run_starts(keys[order])]))

    def best(self, count: int | None = None) -> Candidates:
        """Each query's `count` highest scores, best first. Ties keep their order."""
        return self.take(best_per_group(self.query, self.score, count or self.size))

    def top_scores(self, queries: int) -> np.ndarray:
        """Each query's highest score."""
        scores = np.zeros(queries)
        np.maximum.at(scores, self.query, self.score)
        return scores

    def scores_in(self, other: Candidates) -> np.ndarray:
        """Each row's score in a table that has one row for each concept; 0 where that lacks the concept."""
        keys = pair_keys(other.query, other.concept)
        order = keys.argsort()
        places, is_there = locate(keys[order], pair_keys(self.query, self.concept))
        return np.where(is_there, other.score[order[places]], 0)
