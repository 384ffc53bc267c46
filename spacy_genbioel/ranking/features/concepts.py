"""What a concept's names say together, whichever of them was proposed."""

import numpy as np

from ...core.arrays import offsets_of, spread
from ...embeddings.texts import group_cosines
from ...table import Columns
from .pairs import Pairs, feature

_MOST_SYNONYMS = 12


@feature("best_embedding", "mean_embedding", "centroid_embedding", "context_embedding", "context_fit", "synonym_count")
def all_names(pairs: Pairs) -> Columns:
    kb, queries, index = pairs.kb, pairs.queries, pairs.queries.indexes.embeddings
    firsts = kb.first_synonym[pairs.concept]
    counts = np.minimum(kb.first_synonym[pairs.concept + 1] - firsts, _MOST_SYNONYMS)
    pair, synonyms = spread(firsts, counts)
    query, names, bounds = pairs.query[pair], kb.synonym_names[synonyms].astype(np.int64), offsets_of(counts)
    (cosines, centroids), starts = group_cosines(queries.vectors, pairs.query, index.names, names, bounds), bounds[:-1]
    exact = (pairs["exact"] > 0)[pair]
    around = index.cosines(queries.context_vectors, query[exact], names[exact])
    # The same for only what a name adds to the mention: "temperature" in "cold temperature".
    own, overlap = cosines[exact], (queries.vectors * queries.context_vectors).sum(1)[query[exact]]
    added = np.zeros(len(pair), np.float32)
    added[exact] = (around - own * overlap) / np.sqrt(np.maximum(1 - own * own, 0.05))
    return {
        "best_embedding": np.maximum.reduceat(cosines, starts),
        "mean_embedding": np.add.reduceat(cosines, starts) / counts,
        "centroid_embedding": centroids,
        "context_embedding": np.bincount(pair[exact], around, len(counts)) / counts,
        "context_fit": np.maximum.reduceat(added, starts),
        "synonym_count": np.log(counts),
    }
