"""The mention alone, and its label."""

import numpy as np

from ...mentions.short_forms import initials_fit
from ...table import Columns, Queries
from ...table.labels import DISAGREES, FITS, NEUTRAL
from .pairs import Pairs, feature

_WORDING_FEATURES = ("mention_unknown", "mention_length", "mention_is_short_form")
_FORM_FEATURES = (
    "mention_rarity",
    "mention_words",
    "mention_is_defined",
    "definition_fit",
    "mention_is_capitals",
    "has_context",
)


def _wordings(queries: Queries) -> np.ndarray:
    lengths = np.log([min(len(name), 60) + 1 for name in queries.names])
    return np.stack([queries.unknown_shares, lengths, queries.is_short_form])


@feature(*_WORDING_FEATURES)
def wording(pairs: Pairs) -> Columns:
    return dict(zip(_WORDING_FEATURES, pairs.queries.once(_wordings)[:, pairs.query], strict=True))


def _forms(queries: Queries) -> np.ndarray:
    rarity = queries.indexes.codec.rarity
    table = [
        (
            rarity(query.name),
            min(query.name.count(" "), 5),
            bool(query.short_form),
            initials_fit(query.short_form, query.name) if query.short_form else 0,
            query.text.isupper(),
            bool(query.left or query.right),
        )
        for query in queries.items
    ]
    return np.array(table, float).T


@feature(*_FORM_FEATURES)
def form(pairs: Pairs) -> Columns:
    return dict(zip(_FORM_FEATURES, pairs.queries.once(_forms)[:, pairs.query], strict=True))


@feature("label_fits", "label_disagrees", "label_excludes")
def label(pairs: Pairs) -> Columns:
    """`label_excludes` is for a vocabulary that has nothing of the label's kind, as one of diseases has no gene."""
    labels, types = [query.label for query in pairs.queries.items], pairs.queries.indexes.labels
    agreement = types.agreement(labels, pairs.query, pairs.concept)
    excluded = {label: types.excludes(label) for label in set(labels)}
    fits = agreement == FITS
    if fits.any() and (is_neutral := agreement == NEUTRAL).any():
        # The ranker has hardly seen a neutral type beside one that fits, and would take it for one that disagrees.
        is_name = pairs["same_words"] > 0
        fits |= is_neutral & is_name & (pairs.query_total(fits) > 0) & (pairs.query_total(fits & is_name) == 0)
    return {
        "label_fits": fits,
        "label_disagrees": agreement == DISAGREES,
        "label_excludes": np.array(list(map(excluded.get, labels)))[pairs.query],
    }
