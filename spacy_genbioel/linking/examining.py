"""The finder's first half: proposed spans pass the gate, and those that do are linked."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..core.arrays import rank_within
from ..core.kernels import compiled
from ..finding.features import Names, SpanFeatures, sole_concept
from ..finding.labels import DISEASE, ConceptLabels
from ..finding.proposals import (
    DERIVED,
    KIND,
    NAME,
    NAMED,
    NO_NAME,
    OTHER_NAMES,
    RESPELT,
    RUN,
    SHORT_FORM,
    SWAPPED,
    is_plain,
)
from ..finding.rivals import Links, link_features
from ..finding.selection import are_minor_words, are_phrases
from ..finding.short_forms import NO_SPAN, long_form_spans
from ..finding.spans import Proposer, Spans
from ..mentions.abbreviations import expand
from ..mentions.context import mentions_in
from ..mentions.mention import Mention
from .cascade import Cascade, Ranked

_BLOCK = 4096  # spans whose features are in memory at once
_LEAST_GATE = 0.03
_LONE_SHORT_FORM = 0.3  # the same for a short form that is no name, and stands for no likely span
_SURE = 0.7
_NO_IDEA = 0.25  # the cascade's best score, under which a span's own name is the better guess


class Search(NamedTuple):
    """How many spans reach the cascade, which takes most of the time. The limits are on the gate's probability."""

    all_runs: bool
    least_name: float
    least_run: float
    sure: float  # from here on, a plain name needs no cascade
    trusts_names: bool  # nor does any other span that has the words of one concept's name


THOROUGH = Search(all_runs=True, least_name=0.04, least_run=0.1, sure=_SURE, trusts_names=False)
QUICK = Search(all_runs=False, least_name=0.3, least_run=0.7, sure=0, trusts_names=True)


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
    def __init__(self, propose: Proposer, cascade: Cascade, context_chars: int, search: Search) -> None:
        kb, labels = propose.kb, propose.model.labels
        self.propose, self.cascade, self.context_chars, self.search = propose, cascade, context_chars, search
        self.names = Names.of(kb, ConceptLabels(kb).classes() if labels else np.zeros(len(kb), np.int8))

    def mentions(self, spans: Spans, labels: np.ndarray) -> list[list[Mention]]:
        """For each text that has spans. Only names and short forms are worth their context."""
        offsets, documents, names = spans.offsets(), [], self.propose.model.labels or ("",)
        is_bare = ((spans.table[:, KIND] == RUN) | ~is_plain(spans.table)).tolist()
        rows = zip(offsets, spans.wordings(offsets), map(names.__getitem__, labels.tolist()), is_bare, strict=True)
        for document, group in groupby(rows, lambda row: row[0][0]):
            own, defined = list(group), spans.abbreviations[document]
            placed = [(start, end, label) for (_, start, end), _, label, bare in own if not bare]
            found = iter(mentions_in(spans.texts[document], placed, self.context_chars, defined=defined))
            documents.append(
                [Mention(expand(text, defined.first), label) if bare else next(found) for _, text, label, bare in own]
            )
        return documents

    def _gated(self, spans: Spans, describe: SpanFeatures) -> tuple[Spans, np.ndarray, np.ndarray]:
        """The spans that may be mentions, with that probability and their likeliest label."""
        gate, table = self.propose.model.gate, spans.table
        outputs = np.concatenate([gate(describe(table[rows])) for rows in in_blocks(len(table))])
        chances = np.minimum(outputs.sum(1), 1)
        if not self.propose.model.labels:  # what it knows of other vocabularies' words must not hide this one's names
            chances = np.maximum(chances, _SURE * are_phrases(spans, self.propose.lexicon))
        passes = ((chances >= _LEAST_GATE) & ~are_minor_words(spans)) | (table[:, KIND] == SHORT_FORM)
        return spans.take(passes), chances[passes], outputs[passes].argmax(1)

    def _triaged(self, spans: Spans, gate: np.ndarray, label: np.ndarray) -> tuple[np.ndarray, ...]:
        """Which spans stay; their gates and labels; the synonym that names each, or -1; and whether it is sure."""
        search, table = self.search, spans.table
        named = _sole_synonyms(table, self.names, self.propose.lexicon.capitalised)
        classes = self.names.classes[self.names.concepts[named]]
        named[(classes != 0) & (classes != DISEASE + label)] = -1
        is_sure = (named >= 0) & (gate >= search.sure) & (search.trusts_names | _is_inflected(table))
        long, is_whole = long_form_spans(spans, gate)
        is_defined, inherits = long != NO_SPAN, is_whole & is_sure[long]
        is_unlikely = (
            (table[:, KIND] == SHORT_FORM) & ~is_defined & (table[:, NAME] == NO_NAME) & (gate < _LONE_SHORT_FORM)
        )
        gate, label = np.where(is_defined, np.maximum(gate, gate[long]), gate), np.where(is_defined, label[long], label)
        named, is_sure = np.where(inherits, named[long], named), is_sure | inherits
        least = np.where(table[:, KIND] == RUN, search.least_run, search.least_name)
        return is_sure | ((gate >= least) & ~is_unlikely), gate, label, named, is_sure

    def __call__(self, texts: Sequence[str]) -> Examined:
        kb, spans = self.propose.kb, self.propose(texts, self.search.all_runs)
        describe = SpanFeatures(spans, self.propose.lexicon, self.names)
        spans, gate, label = self._gated(spans, describe)
        stays, *columns = self._triaged(spans, gate, label)
        spans, (gate, label, named, is_sure) = spans.take(stays), (column[stays] for column in columns)

        ranked, queries = self.cascade(self.mentions(spans.take(~is_sure), label[~is_sure])), np.full(len(spans), -1)
        queries[~is_sure] = [place for own in ranked.places for place in own]
        best = ranked.candidates.best(2)
        scores, synonyms = np.zeros((len(ranked.queries) + 1, 2)), np.zeros((len(ranked.queries) + 1, 2), np.int64)
        cells = best.query, rank_within(best.query)
        scores[cells], synonyms[cells] = best.score, best.synonym
        score, runner_up, synonym = scores[queries, 0].copy(), scores[queries, 1].copy(), synonyms[queries, 0]
        is_other = kb.synonym_concepts[synonym] != kb.synonym_concepts[named]
        by_name = is_sure | ((named >= 0) & is_other & (score < _NO_IDEA))
        queries[by_name], synonym[by_name], score[by_name] = -1, named[by_name], np.maximum(is_sure[by_name], 0.01)
        is_plain_name = _is_inflected(spans.table) & (spans.table[:, KIND] == NAMED)
        links = Links(gate, label, synonym, kb.synonym_concepts[synonym], score, runner_up, is_sure, is_plain_name)
        return Examined(spans, links, describe, queries, ranked)

    def link_features(self, examined: Examined) -> np.ndarray:
        linked = self.propose.kb.synonym_names[examined.links.synonym]
        return link_features(examined.spans, examined.links, self.propose.lexicon, self.names, linked)

    def scores(self, examined: Examined) -> np.ndarray:
        """Each span's chance of being a mention, with those bounds, of the concept that it is linked to."""
        table, linked, chooser = examined.spans.table, self.link_features(examined), self.propose.model.chooser
        blocks = (np.hstack([examined.describe(table[rows]), linked[rows]]) for rows in in_blocks(len(table)))
        return np.concatenate(list(map(chooser, blocks))) * (examined.links.score > 0)[:, None]
