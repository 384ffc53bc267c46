"""The names worth considering for each case, from the n-gram index and the trie, scored by the generator."""

from typing import NamedTuple

import numpy as np

from ..generator.generator import Generator
from ..generator.search import Paths
from ..kb import Vocabulary
from ..kb.arrays import Ragged, offsets_of, rank_within
from ..kb.normalize import normalize
from .candidates import first_per_concept
from .cases import Case

_NEAREST_NAMES = 24
_LOOSE_NAMES = 2
_MOST_OWNERS = 32  # of a shared name, whose canonical names are scored


class Effort(NamedTuple):
    lexical_concepts: int = 8
    beams: int = 4
    margin: float = 6.0


class Proposals(NamedTuple):
    """Distinct (case, name) rows, sorted."""

    cases: np.ndarray
    names: np.ndarray
    log_probs: np.ndarray
    lengths: np.ndarray


def _listed(kb: Vocabulary, cases: list[Case], effort: Effort) -> np.ndarray:
    """Sorted `case << 32 | name` keys of the names that need no model to be found."""
    texts = [case.name for case in cases]
    owners, names = kb.lexical.search(texts, max(_NEAREST_NAMES, 3 * effort.lexical_concepts))
    best = first_per_concept(kb, owners, kb.name_synonyms.values[kb.name_synonyms.offsets[names]])
    best = best[rank_within(owners[best]) < effort.lexical_concepts]
    found = [(owners[best], names[best]), kb.loose_names(texts, _LOOSE_NAMES)]
    found.append(kb.exact_names([normalize(case.short_form) for case in cases]))

    # A shared name scores the same for all its concepts, so their canonical names must tell them apart.
    owners, names = kb.exact_names(texts)
    which, synonyms = kb.name_synonyms.gather(names)
    few = rank_within(which) < _MOST_OWNERS
    canonical = kb.synonym_names[kb.first_synonym[kb.synonym_concepts[synonyms[few]]]]
    found += [(owners, names), (owners[which[few]], canonical)]
    return np.unique(np.concatenate([owners << 32 | names for owners, names in found]))


def propose(kb: Vocabulary, generator: Generator, cases: list[Case], effort: Effort) -> Proposals:
    trie, keys = generator.trie, _listed(kb, cases, effort)
    listed = Ragged(trie.name_leaves[keys & 0xFFFFFFFF], offsets_of(np.bincount(keys >> 32, minlength=len(cases))))
    found = []
    for places, batch in generator.batches([case.query for case in cases]):
        parts = [batch.search(effort.beams, effort.margin)] if effort.beams else []
        mentions, leaves = listed.gather(places)
        wanted = set((mentions << 32 | leaves).tolist())
        for paths in parts:
            wanted.difference_update((paths.mentions << 32 | paths.nodes).tolist())
        if wanted:
            rest = np.array(sorted(wanted))
            parts.append(batch.score(rest >> 32, rest & 0xFFFFFFFF))
        found += [paths._replace(mentions=places[paths.mentions]) for paths in parts]
    paths = Paths.joined(found)
    which, names = trie.leaf_names.find(paths.nodes, _MOST_OWNERS)
    order = np.lexsort((names, paths.mentions[which]))
    paths = paths.take(which[order])
    return Proposals(paths.mentions, names[order], paths.log_probs, paths.lengths)
