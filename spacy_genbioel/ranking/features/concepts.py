"""What a concept's names say together, whichever of them was proposed."""

import numpy as np

from ...core.kernels import compiled, dot
from ...embeddings.texts import Wordings, add_up
from ...table import Columns
from .pairs import Pairs, feature

_NAMES = ("best_embedding", "mean_embedding", "centroid_embedding", "context_embedding", "context_fit", "synonym_count")
_MOST_SYNONYMS = 12


@compiled
def _compare(
    vectors: tuple[np.ndarray, ...], pairs: tuple[np.ndarray, ...], names: Wordings, kb: tuple[np.ndarray, ...]
) -> np.ndarray:
    (mentions, contexts), (query, concept, exact), (first_synonym, synonym_names) = vectors, pairs, kb
    table = np.zeros((len(_NAMES), len(query)), np.float32)
    total, centroid = np.empty(mentions.shape[1], np.float32), np.empty(mentions.shape[1], np.float32)
    for row in range(len(query)):
        mention, context, first = mentions[query[row]], contexts[query[row]], first_synonym[concept[row]]
        count, best, fit = min(first_synonym[concept[row] + 1] - first, _MOST_SYNONYMS), -1.0, -9.0
        centroid[:] = 0
        for synonym in range(first, first + count):
            share = np.float32(1 / add_up(names, synonym_names[synonym], total))
            own = float(dot(total, mention) * share)
            best, table[1, row] = max(best, own), table[1, row] + own / count
            for place in range(len(centroid)):
                centroid[place] += share * total[place]
            if exact[row]:
                around = dot(total, context) * share
                table[3, row] += around / count
                # The same for only what a name adds to the mention: "temperature" in "cold temperature".
                fit = max(fit, (around - own * dot(mention, context)) / np.sqrt(max(1.0 - own * own, 0.05)))
        table[0, row], table[2, row] = best, dot(centroid, mention) / (np.sqrt(dot(centroid, centroid)) + 1e-9)
        table[4, row], table[5, row] = fit * exact[row], np.log(count)
    return table


@feature(*_NAMES)
def all_names(pairs: Pairs) -> Columns:
    kb, queries = pairs.kb, pairs.queries
    vectors, rows = (queries.vectors, queries.context_vectors), (pairs.query, pairs.concept, pairs["exact"])
    table = _compare(vectors, rows, queries.indexes.embeddings.names, (kb.first_synonym, kb.synonym_names))
    return dict(zip(_NAMES, table, strict=True))
