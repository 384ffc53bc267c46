"""The mention alone, and its label."""

import numpy as np

from ...mentions.short_forms import is_short_form
from ...table import Columns
from ...table.labels import DISAGREES, FITS
from .pairs import Pairs, feature


@feature("mention_unknown", "mention_length", "mention_is_short_form")
def wording(pairs: Pairs) -> Columns:
    queries = pairs.queries
    return {
        "mention_unknown": queries.wordings.guessed_shares()[pairs.query],
        "mention_length": np.log([min(len(name), 60) + 1 for name in queries.names])[pairs.query],
        "mention_is_short_form": np.array([is_short_form(query.text) for query in queries.items])[pairs.query],
    }


@feature("label_fits", "label_disagrees")
def label(pairs: Pairs) -> Columns:
    labels = [query.label for query in pairs.queries.items]
    agreement = pairs.queries.indexes.labels.agreement(labels, pairs.query, pairs.concept)
    return {"label_fits": agreement == FITS, "label_disagrees": agreement == DISAGREES}
