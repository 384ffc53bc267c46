"""The mention alone, and its label."""

import math

import numpy as np

from ...mentions.short_forms import initials_fit, is_short_form
from ...table import Columns, Queries
from ...table.labels import DISAGREES, FITS, NEUTRAL
from .pairs import Pairs, feature

_NAMES = (
    "mention_unknown",
    "mention_is_short_form",
    "mention_length",
    "mention_rarity",
    "mention_words",
    "mention_is_defined",
    "definition_fit",
    "mention_is_capitals",
    "has_context",
    "name_is_shared",
    "label_excludes",  # for a vocabulary that has nothing of the label's kind, as one of diseases has no gene
)


def _forms(queries: Queries) -> np.ndarray:
    rarity, excludes = queries.indexes.codec.rarity, queries.indexes.labels.excludes
    table = [
        (
            unknown_share,
            is_short_form(query.text),
            math.log(min(len(query.name), 60) + 1),
            rarity(query.name),
            min(query.name.count(" "), 5),
            bool(query.short_form),
            initials_fit(query.short_form, query.name) if query.short_form else 0,
            query.text.isupper(),
            bool(query.left or query.right),
            query.namesakes > 1,
            excludes(query.label),
        )
        for query, unknown_share in zip(queries.items, queries.unknown_shares.tolist(), strict=True)
    ]
    return np.array(table, np.float32)


@feature(*_NAMES)
def form(pairs: Pairs) -> Columns:
    return dict(zip(_NAMES, pairs.queries.once(_forms).take(pairs.query, 0).T, strict=True))


@feature("label_fits", "label_disagrees")
def label(pairs: Pairs) -> Columns:
    labels = [query.label for query in pairs.queries.items]
    agreement = pairs.queries.indexes.labels.agreement(labels, pairs.query, pairs.concept)
    fits, present = agreement == FITS, set(agreement.tobytes())
    if FITS in present and NEUTRAL in present:
        # The ranker has hardly seen a neutral type beside one that fits, and would take it for one that disagrees.
        is_name = pairs["same_words"] > 0
        fits |= (
            (agreement == NEUTRAL) & is_name & (pairs.query_total(fits) > 0) & (pairs.query_total(fits & is_name) == 0)
        )
    return {"label_fits": fits, "label_disagrees": agreement == DISAGREES}
