"""The finder's first half: proposed spans pass the gate, and those that do are linked."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..core.arrays import rank_within
from ..core.kernels import compiled
from ..finding.features import Names, SpanFeatures, sole_concept
from ..finding.proposals import DERIVED, KIND, NAME, NAMED, OTHER_NAMES, RESPELT, RUN, SWAPPED, is_plain
from ..finding.rivals import Links, link_features
from ..finding.spans import Proposer, Spans
from ..mentions.abbreviations import expand
from ..mentions.context import mentions_in
from ..mentions.mention import Mention
from .cascade import Cascade, Ranked

_BLOCK = 4096  # spans whose features are in memory at once
_LEAST_GATE = 0.03
_SURE_GATE = 0.7

Offsets = list[tuple[int, int, int]]


class Examined(NamedTuple):
    spans: Spans
    links: Links
    describe: SpanFeatures
    queries: np.ndarray  # for each span that is not sure, its place in `ranked`
    ranked: Ranked


@compiled
def _sole_synonyms(table: np.ndarray, names: Names, capitalised: np.ndarray) -> np.ndarray:
    """For a span that is one concept's name, at most inflected or reordered, that synonym; else -1."""
    found = np.full(len(table), -1)
    for row, proposal in enumerate(table):
        name = proposal[NAME]
        is_inflected = proposal[KIND] == NAMED and not (proposal[DERIVED] or proposal[SWAPPED] or capitalised[name])
        if is_inflected and not (proposal[OTHER_NAMES] and proposal[RESPELT]) and sole_concept(names, name) >= 0:
            found[row] = names.synonyms[names.offsets[name]]
    return found


def in_blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, max(count, 1), _BLOCK)]


class Examiner:
    def __init__(self, propose: Proposer, cascade: Cascade, context_chars: int) -> None:
        self.propose, self.cascade, self.context_chars = propose, cascade, context_chars
        self.names = Names.of(propose.kb)
        self.least_gate, self.least_run_gate, self.sure_gate = _LEAST_GATE, _LEAST_GATE, _SURE_GATE

    def mentions(self, spans: Spans) -> list[list[Mention]]:
        """For each text that has spans. Only names and short forms are worth their context."""
        offsets, documents = spans.offsets(), []
        is_bare = ((spans.table[:, KIND] == RUN) | ~is_plain(spans.table)).tolist()
        rows = zip(offsets, spans.wordings(offsets), is_bare, strict=True)
        for document, group in groupby(rows, lambda row: row[0][0]):
            own, long_forms = list(group), spans.long_forms[document]
            placed = [(start, end, "") for (_, start, end), _, bare in own if not bare]
            found = iter(mentions_in(spans.texts[document], placed, self.context_chars))
            documents.append([Mention(expand(text, long_forms)) if bare else next(found) for _, text, bare in own])
        return documents

    def __call__(self, texts: Sequence[str]) -> Examined:
        propose, kb = self.propose, self.propose.kb
        spans = propose(texts)
        describe = SpanFeatures(spans, propose.lexicon, self.names)
        gate = np.concatenate([propose.model.gate(describe(spans.table[rows])) for rows in in_blocks(len(spans))])[:, 0]
        passes = gate >= np.where(spans.table[:, KIND] == RUN, self.least_run_gate, self.least_gate)
        spans, gate = spans.take(passes), gate[passes]

        synonym = _sole_synonyms(spans.table, self.names, propose.lexicon.capitalised)
        is_sure = (synonym >= 0) & is_plain(spans.table) & (gate >= self.sure_gate)
        doubtful = (~is_sure).nonzero()[0]
        ranked, queries = self.cascade(self.mentions(spans.take(doubtful))), np.full(len(spans), -1)
        queries[doubtful] = [place for own in ranked.places for place in own]
        best = ranked.candidates.best(2)
        scores, synonyms = np.zeros((len(ranked.queries) + 1, 2)), np.zeros((len(ranked.queries) + 1, 2), np.int64)
        cells = best.query, rank_within(best.query)
        scores[cells], synonyms[cells] = best.score, best.synonym
        score, runner_up = np.maximum(scores[queries, 0], is_sure), scores[queries, 1].copy()
        synonym = np.where(is_sure, synonym, synonyms[queries, 0])
        links = Links(gate, synonym, kb.synonym_concepts[synonym], score, runner_up, is_sure)
        return Examined(spans, links, describe, queries, ranked)

    def link_features(self, examined: Examined) -> np.ndarray:
        linked = self.propose.kb.synonym_names[examined.links.synonym]
        return link_features(examined.spans, examined.links, self.propose.lexicon, self.names, linked)

    def scores(self, examined: Examined) -> np.ndarray:
        """Each span's chance of being a mention, with those bounds, of the concept that it is linked to."""
        table, linked, chooser = examined.spans.table, self.link_features(examined), self.propose.model.chooser
        blocks = (np.hstack([examined.describe(table[rows]), linked[rows]]) for rows in in_blocks(len(table)))
        return np.concatenate(list(map(chooser, blocks))) * (examined.links.score > 0)[:, None]
