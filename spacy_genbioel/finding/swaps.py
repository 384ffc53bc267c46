"""Words that a vocabulary's own synonyms use for one another: "renal" and "kidney", "anomaly" and "abnormality"."""

import numpy as np

from ..core.arrays import best_per_group, rank_within, unpack
from ..core.kernels import compiled, holds, inlined
from ..kb import Vocabulary

SWAPS = 3  # for each word
_FEWEST_CONCEPTS = 3
_NAMES_COMPARED = 12  # of one concept
_MOST_CONCEPTS = 200_000


@inlined
def _sole_difference(own: np.ndarray, other: np.ndarray) -> int:
    """The one root that `other` lacks, or -1."""
    found = -1
    for root in own:
        if not holds(other, root):
            if found >= 0:
                return -1
            found = root
    return found


@compiled
def _pairs(firsts: np.ndarray, names: np.ndarray, offsets: np.ndarray, roots: np.ndarray, step: int) -> np.ndarray:
    """Each concept's distinct swaps, as `root << 32 | other root`."""
    found = [0][:0]
    for concept in range(0, len(firsts) - 1, step):
        own, start = names[firsts[concept] : firsts[concept + 1]][:_NAMES_COMPARED], len(found)
        for name in own:
            for other in own:
                left, right = roots[offsets[name] : offsets[name + 1]], roots[offsets[other] : offsets[other + 1]]
                if 1 < len(left) == len(right) <= 6:
                    lost, gained = _sole_difference(left, right), _sole_difference(right, left)
                    if min(lost, gained) >= 0 and (lost << 32 | gained) not in found[start:]:
                        found.append(lost << 32 | gained)
    return np.array(found)


def swaps_of(
    kb: Vocabulary, offsets: np.ndarray, roots: np.ndarray, keys: np.ndarray, is_word: np.ndarray
) -> np.ndarray:
    """For each root, the keys of those that most often take its place, or 0. `roots` are the names' words."""
    found = _pairs(kb.first_synonym, kb.synonym_names, offsets, roots, len(kb) // _MOST_CONCEPTS + 1)
    pairs, counts = np.unique(found, return_counts=True)
    lost, gained = unpack(pairs)
    is_kept = (counts >= _FEWEST_CONCEPTS) & is_word[lost] & is_word[gained]
    best = is_kept.nonzero()[0][best_per_group(lost[is_kept], counts[is_kept], SWAPS)]
    table = np.zeros((len(keys), SWAPS), np.int64)
    table[lost[best], rank_within(lost[best])] = keys[gained[best]]
    return table
