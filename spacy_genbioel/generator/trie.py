"""A prefix tree over the names' tokens, in flat arrays."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from ..core.arrays import KeyIndex, Ragged, distinct, offsets_of, spread
from ..core.kernels import compiled, first_at_least, frozen
from ..core.progress import progress
from ..kb.consistency import Checker
from ..kb.store import open_index, save_index
from ..kb.vocabulary import Vocabulary

RECORD = "trie.json"
ROOT = 0
_NODE_MASK = (1 << 32) - 1
_FEW_CHILDREN = 3


@dataclass(frozen=True)
class Trie:
    """Nodes are numbered level by level, so a node's children are consecutive.

    Every sequence ends in the end-of-text token, which makes its last node a leaf.
    """

    tokens: np.ndarray  # the token that leads into each node
    first_child: np.ndarray  # the children of n are first_child[n]:first_child[n + 1]
    name_leaves: np.ndarray
    leaf_names: KeyIndex  # several names can have the same tokens

    @classmethod
    def build(cls, sequences: Ragged) -> Self:
        lengths = sequences.lengths
        width = int(sequences.values.max()) + 1
        nodes = np.zeros(len(sequences), np.int64)
        unfinished = np.arange(len(sequences))
        tokens, child_counts = [np.zeros(1, np.int32)], []
        level_start, level_end = 0, 1
        for depth in progress(range(lengths.max()), "Building the trie", "levels"):
            unfinished = unfinished[lengths[unfinished] > depth]
            edges = nodes[unfinished] * width + sequences.values[sequences.offsets[unfinished] + depth]
            edges, which = np.unique(edges, return_inverse=True)
            nodes[unfinished] = level_end + which
            tokens.append((edges % width).astype(np.int32))
            counts = np.bincount(edges // width - level_start, minlength=level_end - level_start)
            child_counts.append(counts.astype(np.int32))
            level_start, level_end = level_end, level_end + len(edges)
        child_counts.append(np.zeros(level_end - level_start, np.int32))
        first_child = (offsets_of(np.concatenate(child_counts)) + 1).astype(np.int32)
        leaves = nodes.astype(np.int32)
        compact_tokens = np.concatenate(tokens).astype(np.min_scalar_type(width))
        return cls(compact_tokens, first_child, leaves, KeyIndex.of(leaves))

    @classmethod
    def open(cls, folder: Path, kb: Vocabulary, token_count: int = _NODE_MASK) -> Self:
        """`token_count` is how many tokens the tokenizer has, which a trie without checksums is checked against."""
        check = partial(_check, name_count=len(kb.names), token_count=token_count)
        arrays = open_index(folder, RECORD, kb.fingerprint, check, token_count)
        leaf_names = KeyIndex.stored(arrays, "leaf_names")
        return cls(arrays["tokens"], arrays["first_child"], arrays["name_leaves"], leaf_names)

    def save(self, folder: Path, fingerprint: str) -> None:
        arrays = {"tokens": self.tokens, "first_child": self.first_child, "name_leaves": self.name_leaves}
        save_index(folder, RECORD, arrays | self.leaf_names.arrays("leaf_names"), fingerprint)

    def child_counts(self, nodes: np.ndarray) -> np.ndarray:
        return self.first_child[nodes + 1] - self.first_child[nodes]

    def children(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """All children of some nodes, as (place in `nodes`, child)."""
        return spread(self.first_child[nodes], self.child_counts(nodes))

    def parents(self, nodes: np.ndarray) -> np.ndarray:
        """The root's parent is -1."""
        return self.first_child.searchsorted(nodes.astype(np.int32), "right") - 1

    def with_ancestors(self, keys: np.ndarray) -> np.ndarray:
        """For `owner << 32 | node` keys, those of every node on the way from the root, which is left out."""
        return _with_ancestors(frozen(self.first_child), keys)

    def nearby_descendants(self, keys: np.ndarray, most: int) -> np.ndarray:
        """For each such key, those of up to `most` inner nodes below it, as far as the trie hardly branches."""
        return _nearby_descendants(frozen(self.first_child), keys, most)


def _check(checker: Checker, name_count: int, token_count: int) -> None:
    nodes = len(checker.array("tokens", (np.uint8, np.uint16, np.uint32), None))
    tokens, first_child = checker.within("tokens", 0, token_count), checker.indices("first_child", nodes + 1, nodes + 1)
    child_counts = np.diff(first_child)
    is_tree = first_child[0] == 1 and first_child[-1] == nodes and (child_counts >= 0).all()
    is_tree = is_tree and (first_child[:-1] > np.arange(nodes, dtype=np.int32)).all()
    checker.require(is_tree, "its nodes do not form a tree", "first_child")
    checker.rising(tokens[1:] > tokens[:-1], first_child, "tokens", "first_child")
    leaves = checker.indices("name_leaves", name_count, nodes)
    leaf_names = checker.key_index("leaf_names", np.int32, name_count, name_count)
    agree = np.array_equal(leaves[checker.permutation("leaf_names_rows", name_count)], leaf_names.keys)
    checker.require(agree, "they give a name different leaves", "name_leaves", "leaf_names_keys")
    agree = np.array_equal(distinct(leaves), np.flatnonzero(child_counts == 0))
    checker.require(agree, "its leaves are not the names'", "first_child", "name_leaves")
    checker.require((tokens[leaves] == tokens[leaves[0]]).all(), "a name lacks the end-of-text token", "tokens")


@compiled
def _with_ancestors(first_child: np.ndarray, keys: np.ndarray) -> np.ndarray:
    depth, level_start = 0, 1
    while level_start < first_child[-1]:
        depth, level_start = depth + 1, max(level_start + 1, first_child[level_start])
    found = np.empty(len(keys) * depth, np.int64)
    count = 0
    for key in keys:
        node = key & _NODE_MASK
        while node != ROOT and count < len(found):
            found[count] = key & ~_NODE_MASK | node
            count += 1
            node = first_at_least(first_child, node + 1) - 1  # as in Trie.parents
    return found[:count]


@compiled
def _nearby_descendants(first_child: np.ndarray, keys: np.ndarray, most: int) -> np.ndarray:
    found = np.empty(len(keys) * most, np.int64)
    count = 0
    for key in keys:
        node, waiting, limit = key & _NODE_MASK, count, count + most
        while True:
            if first_child[node + 1] - first_child[node] <= _FEW_CHILDREN:
                for child in range(first_child[node], first_child[node + 1]):
                    if count < limit and first_child[child + 1] > first_child[child]:
                        found[count] = key & ~_NODE_MASK | child
                        count += 1
            if waiting == count:
                break
            node = found[waiting] & _NODE_MASK
            waiting += 1
    return found[:count]
