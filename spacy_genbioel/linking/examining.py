"""The finder's first half: proposed spans pass the gate, and those that do are linked."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..core.arrays import rank_within
from ..core.kernels import compiled
from ..finding.features import Names, SpanFeatures, sole_concept
from ..finding.labels import DISEASE, ConceptLabels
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
_NO_IDEA = 0.25

Offsets = list[tuple[int, int, int]]


class Examined(NamedTuple):
    spans: Spans
    links: Links
    describe: SpanFeatures
    queries: np.ndarray  # each span's place in `ranked`, or -1 if it is linked to its name
    ranked: Ranked


@compiled
def _sole_synonyms(table: np.ndarray, names: Names, capitalised: np.ndarray) -> np.ndarray:
    """For a span that has the words of one concept's name, that synonym; else -1."""
    found = np.full(len(table), -1)
    for row in range(len(table)):
        name = table[row, NAME]
        if table[row, KIND] == NAMED and not capitalised[name] and sole_concept(names, name) >= 0:
            found[row] = names.synonyms[names.offsets[name]]
    return found


def _is_inflected(table: np.ndarray) -> np.ndarray:
    """Whether each span is its name, but for number and order."""
    has_rival = (table[:, OTHER_NAMES] > 0) & (table[:, RESPELT] > 0)
    return is_plain(table) & (table[:, DERIVED] == 0) & (table[:, SWAPPED] == 0) & ~has_rival


def in_blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, max(count, 1), _BLOCK)]


class Examiner:
    def __init__(self, propose: Proposer, cascade: Cascade, context_chars: int) -> None:
        kb, labels = propose.kb, propose.model.labels
        self.propose, self.cascade, self.context_chars = propose, cascade, context_chars
        self.names = Names.of(kb, ConceptLabels(kb).classes() if labels else np.zeros(len(kb), np.int8))
        self.least_gate, self.least_run_gate, self.sure_gate = _LEAST_GATE, _LEAST_GATE, _SURE_GATE

    def mentions(self, spans: Spans, labels: np.ndarray) -> list[list[Mention]]:
        """For each text that has spans. Only names and short forms are worth their context."""
        offsets, documents, names = spans.offsets(), [], self.propose.model.labels or ("",)
        is_bare = ((spans.table[:, KIND] == RUN) | ~is_plain(spans.table)).tolist()
        rows = zip(offsets, spans.wordings(offsets), map(names.__getitem__, labels.tolist()), is_bare, strict=True)
        for document, group in groupby(rows, lambda row: row[0][0]):
            own, long_forms = list(group), spans.long_forms[document]
            placed = [(start, end, label) for (_, start, end), _, label, bare in own if not bare]
            found = iter(mentions_in(spans.texts[document], placed, self.context_chars))
            documents.append(
                [Mention(expand(text, long_forms), label) if bare else next(found) for _, text, label, bare in own]
            )
        return documents

    def __call__(self, texts: Sequence[str]) -> Examined:
        propose, kb = self.propose, self.propose.kb
        spans = propose(texts)
        describe = SpanFeatures(spans, propose.lexicon, self.names)
        outputs = np.concatenate([propose.model.gate(describe(spans.table[rows])) for rows in in_blocks(len(spans))])
        gate = np.minimum(outputs.sum(1), 1)
        passes = gate >= np.where(spans.table[:, KIND] == RUN, self.least_run_gate, self.least_gate)
        spans, gate, label = spans.take(passes), gate[passes], outputs[passes].argmax(1)

        named = _sole_synonyms(spans.table, self.names, propose.lexicon.capitalised)
        classes = self.names.classes[kb.synonym_concepts[named]]
        is_named = (named >= 0) & ((classes == 0) | (classes == DISEASE + label))
        is_sure = is_named & _is_inflected(spans.table) & (gate >= self.sure_gate)
        ranked, queries = self.cascade(self.mentions(spans.take(~is_sure), label[~is_sure])), np.full(len(spans), -1)
        queries[~is_sure] = [place for own in ranked.places for place in own]
        best = ranked.candidates.best(2)
        scores, synonyms = np.zeros((len(ranked.queries) + 1, 2)), np.zeros((len(ranked.queries) + 1, 2), np.int64)
        cells = best.query, rank_within(best.query)
        scores[cells], synonyms[cells] = best.score, best.synonym
        score, runner_up, synonym = scores[queries, 0].copy(), scores[queries, 1].copy(), synonyms[queries, 0]
        # Where the cascade has no idea, as with a bad typo, the name that the words make is the better guess.
        is_other = kb.synonym_concepts[synonym] != kb.synonym_concepts[named]
        by_name = is_sure | (is_named & is_other & (score < _NO_IDEA))
        queries[by_name], synonym[by_name], score[by_name] = -1, named[by_name], np.maximum(is_sure[by_name], 0.01)
        links = Links(gate, label, synonym, kb.synonym_concepts[synonym], score, runner_up, is_sure)
        return Examined(spans, links, describe, queries, ranked)

    def link_features(self, examined: Examined) -> np.ndarray:
        linked = self.propose.kb.synonym_names[examined.links.synonym]
        return link_features(examined.spans, examined.links, self.propose.lexicon, self.names, linked)

    def scores(self, examined: Examined) -> np.ndarray:
        """Each span's chance of being a mention, with those bounds, of the concept that it is linked to."""
        table, linked, chooser = examined.spans.table, self.link_features(examined), self.propose.model.chooser
        blocks = (np.hstack([examined.describe(table[rows]), linked[rows]]) for rows in in_blocks(len(table)))
        return np.concatenate(list(map(chooser, blocks))) * (examined.links.score > 0)[:, None]
