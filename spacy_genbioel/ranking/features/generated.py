"""The generator's scores, for rows that the trie search has passed."""

import numpy as np

from ...table import Columns
from .pairs import Pairs, feature

_WORST_LOG_PROB = -30.0
GENERATED_FEATURES = ("log_prob", "mean_log_prob", "other_name_log_prob")


@feature(*GENERATED_FEATURES)
def log_probs(pairs: Pairs) -> Columns:
    rows = pairs.rows
    sums = np.maximum(rows.columns["log_prob"], _WORST_LOG_PROB)
    # A shared name scores the same for all its concepts, so their other names must tell them apart.
    is_shared = pairs.is_exact & (pairs.kb.first_synonym[rows.concept] != rows.synonym)
    others = pairs.maximum(np.where(is_shared, _WORST_LOG_PROB, sums))
    return {
        "log_prob": pairs.maximum(sums),
        "mean_log_prob": pairs.maximum(np.maximum(rows.columns["log_prob"] / rows.columns["length"], -10)),
        "other_name_log_prob": (1 - others / _WORST_LOG_PROB) * pairs["exact"],
    }
