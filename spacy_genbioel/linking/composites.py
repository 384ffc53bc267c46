"""Linking a coordinated mention, such as "breast and ovarian cancer", in parts."""

from dataclasses import dataclass

import numpy as np

from ..mentions.composites import splittings
from ..mentions.mention import Mention
from ..table import Candidates, Queries
from .cascade import Cascade

PART = "part"
_SURE_PART = 0.4
_LEAD = 0.05


def _ways_to_split(queries: Queries, wholes: np.ndarray) -> dict[int, list[tuple[str, ...]]]:
    """A name of the vocabulary, such as "head and neck cancer", stays whole."""
    unsure = (wholes + _LEAD <= 1).nonzero()[0].tolist()
    ways = [(row, found) for row in unsure if (found := splittings(queries.items[row].text))]
    named = set(queries.kb.loose_names([queries.names[row] for row, _ in ways], 1)[0].tolist()) if ways else ()
    return dict(way for place, way in enumerate(ways) if place not in named)


@dataclass(frozen=True)
class Composites:
    """A stage: adds a row for each part of a composite, numbered from 1 in the column `part`.

    It takes the first reading whose parts name several concepts, each more surely than the whole names one.
    """

    link_parts: Cascade

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        wholes = candidates.top_scores(len(queries))
        ways = _ways_to_split(queries, wholes)
        parts = sorted({(part, queries.items[row].label) for row, own in ways.items() for way in own for part in way})
        if not parts:
            return candidates
        linked = self.link_parts([[Mention(*part)] for part in parts])
        best = linked.candidates.best(1)
        sure = {query: row for row, query in enumerate(best.query.tolist()) if best.score[row] >= _SURE_PART}
        rows_of = {part: sure.get(place) for part, [place] in zip(parts, linked.places, strict=True)}
        chosen = []
        for query, own in ways.items():
            for way in own:
                rows = [rows_of[part, queries.items[query].label] for part in way]
                found = [row for row in rows if row is not None]
                answers = {best.concept[row]: row for row in found}
                if len(answers) > 1 and rows[0] is not None and best.score[found].min() >= wholes[query] + _LEAD:
                    chosen += [(query, row, number) for number, row in enumerate(answers.values(), 1)]
                    break
        if not chosen:
            return candidates
        owners, taken, numbers = np.array(chosen).T
        added = best.take(taken)._replace(query=owners, columns={PART: numbers})
        return Candidates.joined([added, candidates]).first_per_concept()
