"""The mention alone, and its label."""

import numpy as np

from ...mentions.short_forms import initials_fit, is_short_form
from ...table import Columns
from ...table.labels import DISAGREES, FITS
from .pairs import Pairs, feature

_FORM_FEATURES = (
    "mention_rarity",
    "mention_words",
    "mention_is_defined",
    "definition_fit",
    "mention_is_capitals",
    "has_context",
)


@feature("mention_unknown", "mention_length", "mention_is_short_form")
def wording(pairs: Pairs) -> Columns:
    queries = pairs.queries
    return {
        "mention_unknown": queries.wordings.guessed_shares()[pairs.query],
        "mention_length": np.log([min(len(name), 60) + 1 for name in queries.names])[pairs.query],
        "mention_is_short_form": np.array([is_short_form(query.text) for query in queries.items])[pairs.query],
    }


@feature(*_FORM_FEATURES)
def form(pairs: Pairs) -> Columns:
    rarity = pairs.queries.indexes.codec.rarity
    table = [
        (
            rarity(query.name),
            min(query.name.count(" "), 5),
            bool(query.short_form),
            initials_fit(query.short_form, query.name) if query.short_form else 0,
            query.text.isupper(),
            bool(query.left or query.right),
        )
        for query in pairs.queries.items
    ]
    return dict(zip(_FORM_FEATURES, np.array(table, float)[pairs.query].T, strict=True))


@feature("label_fits", "label_disagrees")
def label(pairs: Pairs) -> Columns:
    labels = [query.label for query in pairs.queries.items]
    agreement = pairs.queries.indexes.labels.agreement(labels, pairs.query, pairs.concept)
    return {"label_fits": agreement == FITS, "label_disagrees": agreement == DISAGREES}
