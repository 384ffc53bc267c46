"""The names worth considering for each case, as sorted `case << 32 | name` keys."""

from typing import NamedTuple

import numpy as np

from ..generator.generator import Generator
from ..generator.search import Paths
from ..kb import Vocabulary
from ..kb.arrays import Ragged, offsets_of, rank_within, unpack
from ..kb.meanings import MeaningIndex
from .candidates import first_per_concept
from .cases import Case

_NAMES_PER_CONCEPT = 3
_LOOSE_NAMES = 2
_MOST_OWNERS = 32  # of one name


class Effort(NamedTuple):
    """How much work a case gets. The thresholds are on the screen's probability for the case's best concept."""

    lexical_concepts: int = 8
    meaning_concepts: int = 8
    sure: float = 0.75  # from here on, the generator does not run
    search_below: float = 0.6  # below this, it searches the trie as well as scoring
    clear_lead: float = 4  # between the two, it does not run if the best is this many times the next
    scored_concepts: int = 2
    least_share: float = 0.2  # of the best concept's probability, for another to be scored
    beams: int = 2
    margin: float = 1.5


class Scored(NamedTuple):
    keys: np.ndarray
    log_probs: np.ndarray
    lengths: np.ndarray


def _first_concepts(kb: Vocabulary, owners: np.ndarray, names: np.ndarray, count: int) -> np.ndarray:
    """From each owner's names, best first, the best name of each of its first `count` concepts."""
    best = first_per_concept(kb, owners, kb.name_synonyms.values[kb.name_synonyms.offsets[names]])
    best = best[rank_within(owners[best]) < count]
    return owners[best] << 32 | names[best]


def exact_keys(kb: Vocabulary, cases: list[Case]) -> np.ndarray:
    """Each case's exact name, and the canonical names of the concepts that have it."""
    owners, names = kb.exact_names([case.name for case in cases])
    which, synonyms = kb.name_synonyms.gather(names)
    few = rank_within(which) < _MOST_OWNERS
    canonical = kb.synonym_names[kb.first_synonym[kb.synonym_concepts[synonyms[few]]]]
    return np.concatenate([owners << 32 | names, owners[which[few]] << 32 | canonical])


def list_names(
    kb: Vocabulary, meanings: MeaningIndex, cases: list[Case], vectors: np.ndarray, effort: Effort
) -> np.ndarray:
    """The names that are found without the generator."""
    texts = [case.name for case in cases]
    looked_up = (kb.loose_names(texts, _LOOSE_NAMES), kb.exact_names([case.short_form for case in cases]))
    keys = [exact_keys(kb, cases), *(owners << 32 | names for owners, names in looked_up)]
    if count := effort.lexical_concepts:
        keys.append(_first_concepts(kb, *kb.lexical.search(texts, _NAMES_PER_CONCEPT * count), count))
    if count := effort.meaning_concepts:
        keys.append(_first_concepts(kb, *meanings.search(vectors, _NAMES_PER_CONCEPT * count), count))
    return np.unique(np.concatenate(keys))


def generate(generator: Generator, cases: list[Case], keys: np.ndarray, searched: np.ndarray, effort: Effort) -> Scored:
    """Score the listed names, and add those that the beams find for the cases marked in `searched`."""
    trie, (owners, names) = generator.trie, unpack(keys)
    listed = Ragged(trie.name_leaves[names], offsets_of(np.bincount(owners, minlength=len(cases))))
    found = []
    for places, batch in generator.batches([case.query for case in cases]):
        mentions, leaves = listed.gather(places)
        parts = [batch.score(*unpack(np.unique(mentions << 32 | leaves)))] if len(leaves) else []
        if effort.beams and searched[places].any():
            parts.append(batch.search(effort.beams, effort.margin, searched[places].nonzero()[0], *parts))
        found += [paths._replace(mentions=places[paths.mentions]) for paths in parts]
    paths = Paths.joined(found)
    which, names = trie.leaf_names.find(paths.nodes, _MOST_OWNERS)
    keys, first = np.unique(paths.mentions[which] << 32 | names, return_index=True)
    return Scored(keys, paths.log_probs[which[first]], paths.lengths[which[first]])
