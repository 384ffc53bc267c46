"""Which concepts are kinds of which, by row. Sources have cycles, so nothing here assumes a tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from ..core.arrays import Arrays, Ragged, offsets_of
from ..core.kernels import compiled, frozen

_MOST_BRANCHES_MEASURED = 500  # each costs a walk, and branches overlap


@compiled
def _walk(links: tuple[np.ndarray, ...], seen: np.ndarray, queue: np.ndarray, count: int, ends: np.ndarray) -> int:
    """Add to the first `count` rows of `queue` all that they lead to, not going past `ends`. `seen` is left clear."""
    (values, offsets), done = links, 0
    seen[queue[:count]] = True
    while done < count:
        row = queue[done]
        done += 1
        if not ends[row]:
            for other in values[offsets[row] : offsets[row + 1]]:
                if not seen[other]:
                    seen[other], queue[count] = True, other
                    count += 1
    seen[queue[:count]] = False
    return count


class _Walker:
    def __init__(self, links: Ragged, ends: np.ndarray | None = None) -> None:
        self._links = frozen(links.values), frozen(links.offsets)
        self._ends = np.zeros(len(links), bool) if ends is None else ends
        self._seen, self._queue = np.zeros(len(links), bool), np.empty(len(links), np.int32)

    def reach(self, *rows: int) -> np.ndarray:
        """These rows, and then the others that they lead to, nearest first."""
        starts = list(dict.fromkeys(rows))
        self._queue[: len(starts)] = starts
        return self._queue[: _walk(self._links, self._seen, self._queue, len(starts), self._ends)].copy()


@dataclass(frozen=True)
class Hierarchy:
    parents: Ragged
    children: Ragged

    @classmethod
    def of(cls, children: np.ndarray, parents: np.ndarray, count: int) -> Self:
        """From pairs that are sorted by child. Repeated pairs and a concept's link to itself are dropped."""
        firsts = np.sort(np.unique(children.astype(np.int64) << 32 | parents, return_index=True)[1])
        firsts = firsts[children[firsts] != parents[firsts]]
        children, parents = children[firsts].astype(np.int32), parents[firsts].astype(np.int32)
        by_parent = Ragged.grouping(parents, count)
        upward = Ragged(parents, offsets_of(np.bincount(children, minlength=count)))
        return cls(upward, Ragged(children[by_parent.values], by_parent.offsets))

    @classmethod
    def stored(cls, arrays: Arrays) -> Self:
        return cls(Ragged.stored(arrays, "parents"), Ragged.stored(arrays, "children"))

    def arrays(self) -> Arrays:
        return self.parents.arrays("parents") | self.children.arrays("children")

    def __bool__(self) -> bool:
        return len(self.parents.values) > 0

    def ancestors(self, row: int) -> np.ndarray:
        return _Walker(self.parents).reach(row)[1:]

    def under(self, *rows: int) -> np.ndarray:
        """These concepts, and then their descendants."""
        return _Walker(self.children).reach(*rows)

    def parents_among(self, is_kept: np.ndarray) -> Iterator[list[int]]:
        """For each kept concept, its nearest kept ancestors: its parents, once the others are gone."""
        walker = _Walker(self.parents, is_kept)

        @cache
        def standing_for(removed: int) -> list[int]:
            reached = walker.reach(removed)
            return reached[is_kept[reached]].tolist()

        for row in map(int, np.flatnonzero(is_kept)):
            parents = self.parents.row(row).tolist()
            yield [kept for parent in parents for kept in ([parent] if is_kept[parent] else standing_for(parent))]

    def top_branches(self, count: int) -> list[tuple[int, int]]:
        """The largest branches, as (row, concepts in it). A root that holds nearly all gives way to its children."""
        walker, child_counts = _Walker(self.children), self.children.lengths

        def measured(rows: np.ndarray) -> list[tuple[int, int]]:
            rows = rows[np.argsort(-child_counts[rows], kind="stable")[:_MOST_BRANCHES_MEASURED]]
            return sorted(((row, len(walker.reach(row))) for row in rows.tolist()), key=lambda one: (-one[1], one[0]))

        branches = measured(np.flatnonzero((self.parents.lengths == 0) & (child_counts > 0)))
        shown: dict[int, int] = {}
        while branches and len(shown) < count:
            row, size = branches.pop(0)
            if row not in shown:
                shown[row] = size
                if size > 0.8 * len(child_counts):
                    branches = sorted(branches + measured(self.children.row(row)), key=lambda one: -one[1])
        return list(shown.items())
