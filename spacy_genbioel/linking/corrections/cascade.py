"""A cascade that follows corrections."""

from dataclasses import dataclass, replace

import numpy as np

from ...kb import Vocabulary
from ...mentions.composites import splittings
from ...mentions.mention import Mention
from ...table import NO_ROW, Candidates, Chain, Queries, Query
from ...table.candidates import pair_keys
from ..cascade import Cascade, Ranked
from ..composites import PART, Composites
from ..querying import Documents
from .corrections import Correction, Corrections, combined

_NONE = Correction("")


def _unsettled(query: Query, correction: Correction, kb: Vocabulary) -> Query:
    """A name that settled a mention left it no alternatives, which it needs once that link is rejected."""
    if query.settled != NO_ROW and kb.ids[kb.synonym_concepts[query.settled]] in correction.rejected:
        return query._replace(settled=NO_ROW, by_prior=False)
    return query


def _accepted(corrections: list[Correction], kb: Vocabulary) -> Candidates:
    rows = [
        (query, kb.row(concept_id), part if len(one.accepted) > 1 else 0)
        for query, one in enumerate(corrections)
        for part, concept_id in enumerate(one.accepted, 1)
    ]
    query, concept, part = np.array(rows, np.int64).reshape(-1, 3).T
    return Candidates(query, concept, kb.first_synonym[concept], np.ones(len(rows)), {PART: part})


def _without_rejected(candidates: Candidates, corrections: list[Correction], kb: Vocabulary) -> Candidates:
    pairs = [(query, kb.row(concept_id)) for query, one in enumerate(corrections) for concept_id in one.rejected]
    if not pairs:
        return candidates
    is_rejected = np.isin(pair_keys(candidates.query, candidates.concept), pair_keys(*np.array(pairs).T))
    return candidates.take((~is_rejected).nonzero()[0])


@dataclass(frozen=True)
class _Corrected(Cascade):
    """Mentions share a query only if they share a correction. Those that one settles never reach the stages."""

    corrections: Corrections

    def _correction(self, mention: Mention, query: Query, kb: Vocabulary) -> Correction:
        # The query can be another reading of the mention, such as the long form that it seems to stand for.
        found = [self.corrections.of_mention(mention, kb)]
        if query.text not in (mention.text, mention.short_form):
            found.append(self.corrections.of(query.text))
        if (ways := splittings(query.text)) and not len(kb.loose_names([query.name], 1)[0]):
            parts = filter(None, (self.corrections.of(part) for way in ways for part in way))
            found += [Correction(one.wording, rejected=one.rejected) for one in parts]
        return combined(found) or _NONE

    def __call__(self, documents: Documents) -> Ranked:
        queries, places = self.build_queries(documents)
        kb, numbers, seen = queries.kb, dict[tuple[int, Correction], int](), dict[tuple[int, str, str], int]()
        for document, own in zip(documents, places, strict=True):
            for at, (mention, place) in enumerate(zip(document, own, strict=True)):
                if (key := (place, mention.text, mention.short_form)) not in seen:
                    correction = self._correction(mention, queries.items[place], kb)
                    seen[key] = numbers.setdefault((place, correction), len(numbers))
                own[at] = seen[key]
        corrections = [correction for _, correction in numbers]
        queries = Queries([_unsettled(queries.items[place], one, kb) for place, one in numbers], queries.indexes)
        waiting = np.array([not one.verdict for one in corrections], bool).nonzero()[0]
        found = self.stages(queries.take(waiting)) if len(waiting) else Candidates.empty()
        found = _without_rejected(found._replace(query=waiting[found.query]), corrections, kb)
        return Ranked(queries, places, Candidates.joined([_accepted(corrections, kb), found]))


def corrected(cascade: Cascade, corrections: Corrections) -> Cascade:
    """The cascade with corrections for its mentions, and for the parts of those that it splits."""
    if not corrections:
        return cascade
    stages = (
        replace(stage, link_parts=corrected(stage.link_parts, corrections)) if isinstance(stage, Composites) else stage
        for stage in cascade.stages
    )
    return _Corrected(cascade.build_queries, Chain(*stages), corrections)
