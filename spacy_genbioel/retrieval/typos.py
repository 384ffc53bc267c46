"""Names that a short, unknown word is one slip away from. Such a word shares too few n-grams with its name."""

import numpy as np

from ..embeddings.slips import slips
from ..table import Candidates, Queries
from . import source

_LENGTHS = range(4, 8)


@source("typos")
def by_typos(queries: Queries, depth: int) -> Candidates:
    tried = [
        (row, slip)
        for row, (text, name, *_) in enumerate(queries.items)
        if len(name) in _LENGTHS and name.isalpha() and text[1:].islower() and queries.unknown_shares[row]
        for slip in slips(name)
    ]
    if not tried:
        return Candidates.empty()
    places, names = queries.kb.exact_names([slip for _, slip in tried])
    return Candidates.of_names(queries.kb, np.array([tried[place][0] for place in places], np.int64), names)
