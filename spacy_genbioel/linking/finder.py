"""Finding a vocabulary's mentions in raw text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from ..core.errors import InputError
from ..finding.labels import MESH_LABELS, ConceptLabels
from ..finding.proposals import LAST
from ..finding.selection import nested_names, winners
from ..finding.short_forms import shared_scores
from ..finding.spans import Proposer
from ..mentions.context import mentions_in
from ..mentions.mention import Mention
from .building import Builder
from .corrections import Corrections
from .corrections.cascade import corrected
from .decision import decide
from .examining import QUICK, THOROUGH, Examined, Examiner
from .link import Candidate, Link, Match
from .matches import composed, in_order, scored
from .reviewed import Reviewed
from .settings import LinkerSettings
from .warming import warm_up_text

LinkDocuments = Callable[[Iterable[Sequence[Mention]]], Iterator[list[Link]]]

_CHARS_PER_ROUND = 400_000
_UNOPPOSED = 0.6  # of the gate's and the link's probability: the least that a name scores
_MOST_LABELS_NAMED = 20


def _rounds(texts: Iterable[str]) -> Iterator[list[str]]:
    waiting, size = [], 0
    for text in texts:
        waiting.append(text)
        size += len(text) + 20
        if size >= _CHARS_PER_ROUND:
            yield waiting
            waiting, size = [], 0
    if waiting:
        yield waiting


def _relink_below(builder: Builder, settings: LinkerSettings) -> float:
    """Spans are chosen without a transformer. The mode's own cascade then has the last word on the doubtful ones."""
    model = builder.model
    if model.priors.uses or model.classifier or settings.mode == "generative":
        return np.inf
    return model.ranker.threshold if settings.mode == "hybrid" and model.ranker.pre_ranker else 0


class Finder:
    def __init__(
        self,
        builder: Builder,
        settings: LinkerSettings,
        corrections: Corrections,
        link_documents: LinkDocuments,
        context_chars: int,
    ) -> None:
        self.kb, self.settings, self.labels = builder.indexes.kb, settings, ConceptLabels(builder.indexes.kb)
        if not any(map(settings.covers, self.labels.names)):
            raise InputError(
                f"labels: the finder would find nothing, since its labels are {sorted(settings.labels or ())}, but "
                f"the vocabulary's types give {self.labels.names[:_MOST_LABELS_NAMED]}"
            )
        model, self._link_documents, self._context_chars = builder.model, link_documents, context_chars
        is_covered = settings.labels and all(label.upper() in MESH_LABELS for label in settings.labels)
        own = model.finder.mesh if self.labels.is_mesh and is_covered else model.finder.general
        propose = Proposer(self.kb, builder.lexicon, own)
        cascade = corrected(builder.whole(model.ranker, *builder.pre_ranked(model.ranker)), corrections)
        self.examine = Examiner(propose, cascade, context_chars, QUICK if settings.mode == "lexical" else THOROUGH)
        self.threshold = own.threshold if settings.threshold is None else settings.threshold
        self._relink_below = _relink_below(builder, settings)
        self._reviewed = Reviewed(corrections, propose, self._link_spans, self._label_of) if corrections else None

    def warm_up(self) -> None:
        examined = self.examine([warm_up_text(self.kb)])
        self.choose(examined, nested=True)
        self.kb.hierarchy.ancestors(0)

    def _link_spans(self, text: str, spans: Iterable[tuple[int, int, str]]) -> list[Link]:
        return next(self._link_documents([mentions_in(text, spans, self._context_chars)]))

    def _label_of(self, link: Link) -> str:
        return self.labels.names[self.labels(np.array([self.kb.row(link.id)]))[0]] if link.id else ""

    def _named_links(self, synonyms: np.ndarray) -> Iterator[Link]:
        kb, (distinct, which) = self.kb, np.unique(synonyms, return_inverse=True)
        concepts = kb.synonym_concepts[distinct]
        texts = kb.ids.texts(concepts), kb.synonyms.texts(kb.first_synonym[concepts]), kb.synonyms.texts(distinct)
        links = [Link((Candidate(*own, 1.0),), own[:1]) for own in zip(*texts, strict=True)]
        return map(links.__getitem__, which.tolist())

    def _ranked_links(self, examined: Examined, queries: np.ndarray) -> Iterator[Link]:
        (asked, which), table = np.unique(queries, return_inverse=True), examined.ranked.candidates
        table = table.take(np.isin(table.query, asked))
        table = table._replace(query=asked.searchsorted(table.query))
        links = decide(examined.ranked.queries.take(asked), table, self.settings.k, 0) if len(asked) else []
        return map(links.__getitem__, which.tolist())

    def _links(self, examined: Examined, rows: np.ndarray) -> tuple[list[Link], np.ndarray]:
        """Some spans' links, and their first concepts."""
        found, by_name = examined.links, examined.queries[rows] < 0
        named = self._named_links(found.synonym[rows[by_name]])
        ranked = self._ranked_links(examined, examined.queries[rows[~by_name]])
        links, concepts = [next(named if flag else ranked) for flag in by_name.tolist()], found.concept[rows]
        if len(unsure := (found.score[rows] < self._relink_below).nonzero()[0]):
            mentions = self.examine.mentions(examined.spans.take(rows[unsure]), found.label[rows[unsure]])
            relinked = (link for own in self._link_documents(mentions) for link in own)
            for place, link in zip(unsure.tolist(), relinked, strict=True):
                if link.id:
                    links[place], concepts[place] = link, self.kb.row(link.id)
        return links, concepts

    def _labels(self, examined: Examined, rows: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """MeSH files some symptoms elsewhere, as it does anxiety. Its own finder's label then holds."""
        labels, own = self.labels(concepts), self.examine.propose.model.labels
        return np.where(labels < len(own), labels, examined.links.label[rows]) if own else labels

    def _nested_scores(self, examined: Examined, inside: np.ndarray, around: np.ndarray) -> np.ndarray:
        """A name that ends the mention around it, or is of a broader concept, counts: "cancer" in "skin cancer"."""
        linked, lasts = examined.links, examined.spans.table[:, LAST]
        ancestors = cache(lambda concept: set(self.kb.hierarchy.ancestors(concept).tolist()))
        pairs = zip(linked.concept[inside].tolist(), linked.concept[around].tolist(), strict=True)
        is_broader = np.array([own in ancestors(outer) for own, outer in pairs], bool)
        is_head = (lasts[inside] == lasts[around]) & linked.is_plain_name[inside]
        return linked.score[inside] * np.maximum(linked.gate[inside], _UNOPPOSED * (is_broader | is_head))

    def choose(self, examined: Examined, nested: bool) -> list[list[Match]]:
        spans, linked = examined.spans, examined.links
        least = _UNOPPOSED * linked.gate * linked.score * linked.is_plain_name
        has_bounds, scores = np.maximum(self.examine.scores(examined).T, least)
        scores = np.where(linked.score > 0.5, shared_scores(spans, linked.concept, scores), scores)
        wins = winners(spans, self.examine.names, has_bounds, (scores >= self.threshold) & (linked.score > 0))
        scores = np.where(wins, scores, -1)
        if nested:
            inside, around = nested_names(spans, wins)
            scores[inside] = self._nested_scores(examined, inside, around)
        rows = ((scores >= self.threshold) & (linked.score > 0)).nonzero()[0]
        links, concepts = self._links(examined, rows)
        labels = map(self.labels.names.__getitem__, self._labels(examined, rows, concepts).tolist())
        outer: list[list[Match]] = [[] for _ in spans.texts]
        inner: list[list[Match]] = [[] for _ in spans.texts]
        found = zip(spans.take(rows).offsets(), labels, links, scores[rows].tolist(), wins[rows].tolist(), strict=True)
        for (document, start, end), label, link, score, is_winner in found:
            (outer if is_winner else inner)[document].append(Match(start, end, label, scored(link, score)))
        parted = zip(map(composed, outer), inner, strict=True)
        return [in_order([*inside, *parts, *whole]) if nested else whole for (whole, parts), inside in parted]

    def __call__(self, texts: Iterable[str], nested: bool) -> Iterator[list[Match]]:
        for batch in _rounds(texts):
            examined = self.examine(batch)
            found = self.choose(examined, nested)
            for matches in self._reviewed(examined.spans, found, nested) if self._reviewed else found:
                yield [one for one in matches if self.settings.covers(one.label)] if self.settings.labels else matches
