"""Searching and scoring the trie's names for a batch of mentions."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..kb.arrays import Ragged, best_per_group, rank_within, spread, unpack
from ..kb.trie import ROOT, Trie
from .format import Encoded
from .network import Network
from .output import OutputLayer

_WIDE_NODE = 128  # with more children than this, one matrix product beats a dot product for each


class Paths(NamedTuple):
    """Paths from the trie's root, with the sum of their tokens' log-probabilities."""

    mentions: np.ndarray
    nodes: np.ndarray
    log_probs: np.ndarray
    lengths: np.ndarray

    def take(self, which: np.ndarray) -> "Paths":
        return Paths(*(column[which] for column in self))

    @staticmethod
    def joined(parts: list["Paths"]) -> "Paths":
        return Paths(*map(np.concatenate, zip(*parts, strict=True)))


class TrieDecoder:
    """A network and a trie. It holds nothing of any text, so threads can share it."""

    def __init__(self, network: Network, output: OutputLayer, trie: Trie) -> None:
        self.network = network
        self.output = output
        self.trie = trie
        self._wide_layer = lru_cache(maxsize=64)(self._layer_for_children)

    def _layer_for_children(self, node: int) -> tuple[Tensor, Tensor]:
        first, last = self.trie.first_child[node : node + 2]
        return self.output.restricted_to(self.trie.tokens[first:last])

    def likely_children(self, hidden: Tensor, nodes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(row, child) pairs that include each row's `count` likeliest children."""
        is_wide = self.trie.child_counts(nodes) > max(_WIDE_NODE, count)
        narrow = (~is_wide).nonzero()[0]
        places, children = self.trie.children(nodes[narrow])
        all_rows, all_children = [narrow[places]], [children]
        for node in set(nodes[is_wide].tolist()):
            rows = (nodes == node).nonzero()[0]
            best = self.output.best(hidden[self.network.tensor(rows)], self._wide_layer(node), count)
            all_rows.append(np.repeat(rows, best.shape[1]))
            all_children.append(best.ravel() + self.trie.first_child[node])
        return np.concatenate(all_rows), np.concatenate(all_children)


class Batch:
    """Some mentions, encoded once, for any number of searches and scorings."""

    def __init__(self, decoder: TrieDecoder, inputs: list[Encoded]) -> None:
        self._decoder = decoder
        self._count = len(inputs)
        network = decoder.network
        self._state = network.encode(Ragged.of(encoded.source for encoded in inputs))
        prompts = Ragged.of(encoded.prompt for encoded in inputs)
        mentions, positions = spread(np.zeros(len(inputs), np.int64), prompts.lengths)
        hidden, _ = network.decode(self._state, mentions, prompts.values, positions - 1)
        self._root_hidden = hidden[network.tensor(prompts.offsets[1:] - 1)]
        self._root_slots = prompts.lengths - 1
        self._root_normalizers = decoder.output.normalizers(self._root_hidden)

    def _log_probs(self, hidden: Tensor, normalizers: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        logits = self._decoder.output.logits(hidden, rows, self._decoder.trie.tokens[nodes])
        return np.minimum(logits - normalizers[rows], 0)

    def search(
        self, beams: int, margin: float = np.inf, mentions: np.ndarray | None = None, known: Paths | None = None
    ) -> Paths:
        """Beam search for some or all mentions. Returns every finished path, whose place goes to the next best.

        A beam is dropped once it is `margin` behind the mention's best: unfinished, finished or already `known`.
        """
        decoder, trie = self._decoder, self._decoder.trie
        mentions = np.arange(self._count) if mentions is None else mentions
        zeros = np.zeros_like(mentions)
        live = Paths(mentions, zeros + ROOT, np.zeros(len(mentions), np.float32), zeros)
        hidden = self._root_hidden[decoder.network.tensor(mentions)]
        normalizers, slots = self._root_normalizers[mentions], self._root_slots[mentions]
        self._state.forget_after(self._root_slots)
        best_finished = np.full(self._count, -np.inf)
        if known:
            np.maximum.at(best_finished, known.mentions, known.log_probs)
        finished = []
        while True:
            rows, children = decoder.likely_children(hidden, live.nodes, 2 * beams)
            log_probs = live.log_probs[rows] + self._log_probs(hidden, normalizers, rows, children)
            best = best_per_group(live.mentions[rows], log_probs, 2 * beams)
            rows = rows[best]
            grown = Paths(live.mentions[rows], children[best], log_probs[best], live.lengths[rows] + 1)
            ranks = rank_within(grown.mentions)
            leaders = np.maximum(grown.log_probs[np.arange(len(ranks)) - ranks], best_finished[grown.mentions])
            is_close, is_leaf = grown.log_probs >= leaders - margin, trie.child_counts(grown.nodes) == 0

            finished.append(grown.take(is_leaf & is_close))
            np.maximum.at(best_finished, finished[-1].mentions, finished[-1].log_probs)
            going = (is_close & ~is_leaf).nonzero()[0]
            going = going[rank_within(grown.mentions[going]) < beams]
            if not len(going):
                return Paths.joined(finished)
            live = grown.take(going)
            tokens, parents = trie.tokens[live.nodes], slots[rows[going]]
            hidden, slots = decoder.network.decode(self._state, live.mentions, tokens, parents)
            normalizers = decoder.output.normalizers(hidden)

    def score(self, mentions: np.ndarray, leaves: np.ndarray) -> Paths:
        """Score given names in one pass, in which a prefix that several share is computed once."""
        decoder = self._decoder
        paths, sources, targets = decoder.trie.steps(leaves)
        owners, log_probs = mentions[paths].astype(np.int64), np.empty(len(paths), np.float32)

        first = sources == ROOT
        log_probs[first] = self._log_probs(self._root_hidden, self._root_normalizers, owners[first], targets[first])
        if not first.all():
            keys, rows = np.unique(owners[~first] << 32 | sources[~first], return_inverse=True)
            hidden = self._decode_tree(keys)
            log_probs[~first] = self._log_probs(hidden, decoder.output.normalizers(hidden), rows, targets[~first])
        return Paths(mentions, leaves, np.bincount(paths, log_probs), np.bincount(paths))

    def _decode_tree(self, keys: np.ndarray) -> Tensor:
        """Hidden states for sorted (mention, node) keys that include each node's ancestors below the root."""
        trie, (mentions, nodes) = self._decoder.trie, unpack(keys)
        self._state.forget_after(self._root_slots)
        slots = self._root_slots[mentions] + 1 + rank_within(mentions)
        parents = trie.parents(nodes)
        parent_rows = keys.searchsorted(mentions << 32 | parents)
        parent_slots = np.where(parents == ROOT, self._root_slots[mentions], slots[parent_rows])
        return self._decoder.network.decode(self._state, mentions, trie.tokens[nodes], parent_slots)[0]
