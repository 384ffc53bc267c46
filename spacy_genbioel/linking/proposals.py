"""The names worth considering for each case, as sorted `case << 32 | name` keys."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Ragged, distinct, rank_within, run_starts, unpack
from ..embeddings.index import MeaningIndex
from ..generator.generator import Generator
from ..generator.search import Beams
from ..kb import Vocabulary
from .candidates import first_per_concept
from .cases import Case
from .questions import NO_NAME, Questions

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
    beams: Beams = Beams(2, margin=0.5, floor=-3, lookahead=8)


class Scored(NamedTuple):
    keys: np.ndarray
    log_probs: np.ndarray
    lengths: np.ndarray


def _first_concepts(kb: Vocabulary, owners: np.ndarray, names: np.ndarray, count: int) -> np.ndarray:
    """From each owner's names, best first, the best name of each of its first `count` concepts."""
    best = first_per_concept(kb, owners, kb.first_synonyms_of(names))
    best = best[rank_within(owners[best]) < count]
    return owners[best] << 32 | names[best]


def exact_keys(kb: Vocabulary, questions: Questions) -> np.ndarray:
    """Each case's exact name, and the canonical names of the concepts that have it."""
    owners = (questions.exact_names[:, 0] != NO_NAME).nonzero()[0]
    if not len(owners):
        return owners
    names = questions.exact_names[owners, 0]
    which, synonyms = kb.name_synonyms.gather(names)
    few = rank_within(which) < _MOST_OWNERS
    return np.concatenate([owners << 32 | names, owners[which[few]] << 32 | canonical_names(kb, synonyms[few])])


def canonical_names(kb: Vocabulary, synonyms: np.ndarray) -> np.ndarray:
    return kb.synonym_names[kb.first_synonym[kb.synonym_concepts[synonyms]]]


def list_names(kb: Vocabulary, meanings: MeaningIndex, questions: Questions, effort: Effort) -> np.ndarray:
    """The names that are found without the generator."""
    owners, names = kb.loose_names(questions.texts, _LOOSE_NAMES)
    abbreviated = (questions.exact_names[:, 1] != NO_NAME).nonzero()[0]
    keys = [exact_keys(kb, questions), owners << 32 | names, abbreviated << 32 | questions.exact_names[abbreviated, 1]]
    if count := effort.lexical_concepts:
        keys.append(_first_concepts(kb, *kb.lexical.search(questions.texts, _NAMES_PER_CONCEPT * count), count))
    if count := effort.meaning_concepts:
        keys.append(_first_concepts(kb, *meanings.search(questions.vectors, _NAMES_PER_CONCEPT * count), count))
    return distinct(np.concatenate(keys))


def generate(generator: Generator, cases: list[Case], keys: np.ndarray, searched: np.ndarray, beams: Beams) -> Scored:
    """Score the listed names, and add those that the beams find for the cases marked in `searched`."""
    trie, (owners, names) = generator.trie, unpack(keys)
    starts = run_starts(owners)
    asked, listed = owners[starts], Ragged(trie.name_leaves[names], np.concatenate([starts, [len(keys)]]))
    paths = generator.search([cases[number].query for number in asked], beams, listed, searched[asked])
    which, names = trie.leaf_names.find(paths.nodes, _MOST_OWNERS)
    keys = asked[paths.mentions[which]] << 32 | names
    order = keys.argsort()
    return Scored(keys[order], paths.log_probs[which[order]], paths.lengths[which[order]])
