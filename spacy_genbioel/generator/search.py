"""Searching and scoring the trie's names for a batch of mentions."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Ragged, best_per_group, distinct, locate, rank_within, spread, unpack
from ..core.kernels import compiled
from .format import Encoded
from .network import DecoderState, Network
from .tokens import OutputLayer
from .trie import ROOT, Trie


class Beams(NamedTuple):
    """How far a search goes. With only `width` set, it is plain beam search."""

    width: int
    margin: float = np.inf  # a path ends when its log-probability is this far behind the mention's best,
    floor: float = -np.inf  # or below this
    lookahead: int = 0  # nodes below a beam that are decoded along with it, where the trie hardly branches


class Paths(NamedTuple):
    """Paths from the trie's root, with the sum of their tokens' log-probabilities."""

    mentions: np.ndarray
    nodes: np.ndarray
    log_probs: np.ndarray
    lengths: np.ndarray

    def take(self, which: np.ndarray) -> Paths:
        return Paths(self.mentions[which], self.nodes[which], self.log_probs[which], self.lengths[which])

    @staticmethod
    def joined(parts: list[Paths]) -> Paths:
        return Paths(*map(np.concatenate, zip(*parts, strict=True)))


class _Tips(NamedTuple):
    """Paths whose last node is yet to be decoded, with the decoder's row for the node before."""

    paths: Paths
    parent_slots: np.ndarray


class _Decoded(NamedTuple):
    """One pass of the decoder: the keys of all nodes that it reached, and a row for each that is not a leaf."""

    keys: np.ndarray
    paths: Paths
    slots: np.ndarray
    hidden: np.ndarray
    normalizers: np.ndarray


@compiled
def _accumulate(steps: np.ndarray, parents: np.ndarray, log_probs: np.ndarray, lengths: np.ndarray) -> None:
    """Add to each step what its parent, an earlier row, has."""
    for place in range(len(steps)):
        log_probs[steps[place]] += log_probs[parents[place]]
        lengths[steps[place]] += lengths[parents[place]]


class TrieDecoder:
    """A network and a trie. It holds nothing of any text, so threads can share it."""

    def __init__(self, network: Network, output: OutputLayer, trie: Trie) -> None:
        self._network = network
        self._output = output
        self._trie = trie
        first_tokens = trie.tokens[trie.children(np.array([ROOT]))[1]]
        self._first_tokens = len(first_tokens)
        self._root_layer = output.restricted_to(first_tokens)

    def search(self, inputs: list[Encoded], listed: np.ndarray, searched: np.ndarray, beams: Beams) -> Paths:
        """Score the `listed` names, as `mention << 32 | leaf`, and add what beams find for the `searched` mentions.

        The first pass decodes every prefix of the listed names, once. The beams branch off from those.
        """
        trie, (state, tips, root_tokens) = self._trie, self._start(inputs)
        planned, best, finished = trie.with_ancestors(listed), np.full(len(inputs), -np.inf), []
        while len(tips.parent_slots):
            decoded, leaves = self._decode(state, tips, planned, root_tokens)
            finished.append(leaves)
            if not searched.any():
                break
            np.maximum.at(best, leaves.mentions, leaves.log_probs)
            floors = np.where(searched, np.maximum(best - beams.margin, beams.floor), np.inf)
            grown, parent_slots = self._grow(decoded, floors, beams)
            is_leaf = trie.child_counts(grown.nodes) == 0
            finished.append(grown.take(is_leaf))
            np.maximum.at(best, finished[-1].mentions, finished[-1].log_probs)
            going = (~is_leaf).nonzero()[0]  # a finished path's place goes to the next best
            going = going[rank_within(grown.mentions[going]) < beams.width]
            tips = _Tips(grown.take(going), parent_slots[going])
            planned = trie.nearby_descendants(tips.paths.mentions << 32 | tips.paths.nodes, beams.lookahead)
        return Paths.joined(finished)

    def _start(self, inputs: list[Encoded]) -> tuple[DecoderState, _Tips, np.ndarray]:
        """Encode the mentions and decode their prompts, up to the last token, which leads into the root."""
        count, zeros = len(inputs), np.zeros(len(inputs), np.int64)
        state = self._network.encode(Ragged.of(encoded.source for encoded in inputs))
        prompts = Ragged.of(encoded.prompt[:-1] for encoded in inputs)
        if len(prompts.values):
            mentions, positions = spread(zeros, prompts.lengths)
            self._network.decode(
                state, mentions, prompts.values, np.where(positions, np.arange(len(positions)) - 1, -1)
            )
        roots = Paths(np.arange(count), zeros + ROOT, np.zeros(count, np.float32), zeros)
        tips = _Tips(roots, np.where(prompts.lengths, prompts.offsets[1:] - 1, -1))
        return state, tips, np.array([encoded.prompt[-1] for encoded in inputs])

    def _decode(
        self, state: DecoderState, tips: _Tips, planned: np.ndarray, root_tokens: np.ndarray
    ) -> tuple[_Decoded, Paths]:
        """Decode the tips and the `planned` nodes below them in one pass. Also returns the planned leaves."""
        trie, tip_keys = self._trie, tips.paths.mentions << 32 | tips.paths.nodes
        planned = distinct(planned)
        keys = np.sort(np.concatenate([tip_keys, planned]))
        mentions, nodes = unpack(keys)
        at_tips, steps = keys.searchsorted(tip_keys), keys.searchsorted(planned)
        parents = keys.searchsorted(mentions[steps] << 32 | trie.parents(nodes[steps]))
        is_inner = trie.child_counts(nodes) > 0
        inner, rows = is_inner.nonzero()[0], is_inner.cumsum() - 1

        slots = len(state.parents) + np.arange(len(inner))
        parent_slots = np.empty(len(keys), np.int64)
        parent_slots[at_tips], parent_slots[steps] = tips.parent_slots, slots[rows[parents]]
        tokens = np.where(nodes == ROOT, root_tokens[mentions], trie.tokens[nodes])
        states = self._network.decode(state, mentions[inner], tokens[inner], parent_slots[inner])
        hidden, normalizers = states.cpu().float().numpy(), self._output.normalizers(states)

        paths = Paths(mentions, nodes, np.empty(len(keys), np.float32), np.ones(len(keys), np.int64))
        paths.log_probs[at_tips], paths.lengths[at_tips] = tips.paths.log_probs, tips.paths.lengths
        paths.log_probs[steps] = self._log_probs(hidden, normalizers, rows[parents], tokens[steps])
        _accumulate(steps, parents, paths.log_probs, paths.lengths)
        return _Decoded(keys, paths.take(inner), slots, hidden, normalizers), paths.take(~is_inner)

    def _grow(self, decoded: _Decoded, floors: np.ndarray, beams: Beams) -> tuple[Paths, np.ndarray]:
        """Each mention's likeliest steps out of what was decoded, best first, with their parents' slots."""
        keys, paths, slots, hidden, normalizers = decoded
        alive = (paths.log_probs >= floors[paths.mentions]).nonzero()[0]
        rows, children = self._likely_children(hidden, alive, paths.nodes[alive], 2 * beams.width)
        is_new = ~locate(keys, paths.mentions[rows] << 32 | children)[1]
        rows, children = rows[is_new], children[is_new]
        steps = self._log_probs(hidden, normalizers, rows, self._trie.tokens[children])
        mentions, log_probs = paths.mentions[rows], paths.log_probs[rows] + steps

        best = best_per_group(mentions, log_probs, 2 * beams.width)
        leaders = log_probs[best[mentions[best].searchsorted(mentions[best])]]
        best = best[log_probs[best] >= np.maximum(leaders - beams.margin, floors[mentions[best]])]
        return Paths(mentions[best], children[best], log_probs[best], paths.lengths[rows[best]] + 1), slots[rows[best]]

    def _log_probs(
        self, hidden: np.ndarray, normalizers: np.ndarray, rows: np.ndarray, tokens: np.ndarray
    ) -> np.ndarray:
        return np.minimum(self._output.logits(hidden, rows, tokens) - normalizers[rows], 0)

    def _likely_children(
        self, hidden: np.ndarray, rows: np.ndarray, nodes: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """(row, child) pairs that include each row's `count` likeliest children."""
        # Names begin with thousands of tokens, for which one matrix product beats a dot product for each.
        is_wide = (nodes == ROOT) & (self._first_tokens > count)
        places, children = self._trie.children(nodes[~is_wide])
        if not is_wide.any():
            return rows[places], children
        best = self._output.best(hidden, rows[is_wide], self._root_layer, count).ravel() + self._trie.first_child[ROOT]
        return np.concatenate([rows[~is_wide][places], rows[is_wide].repeat(count)]), np.concatenate([children, best])
