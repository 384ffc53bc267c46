"""The default way to link: exact names first, then generated and nearby names, judged by the ranker."""

from collections.abc import Iterator

import numpy as np

from ..generator.generator import Generator
from ..kb import Vocabulary
from ..kb.arrays import best_per_group, spread
from ..kb.normalize import normalize
from .candidates import describe, rankings
from .cases import Sorter, Triage
from .composites import splittings
from .features import Pairs, case_pairs
from .labels import LabelTypes
from .mention import Mention, Ranking
from .proposals import Effort, propose
from .ranker import Ranker

_SURE_PART = 0.5


class HybridLinking:
    def __init__(self, kb: Vocabulary, generator: Generator, ranker: Ranker, k: int) -> None:
        self._kb = kb
        self._generator = generator
        self._k = k
        self._labels = LabelTypes(kb)
        self.sorter = Sorter(kb, generator.codec, self._labels)
        self.ranker = ranker
        self.effort = Effort()._replace(lexical_concepts=max(k, Effort().lexical_concepts))

    def pairs(self, triage: Triage) -> Pairs:
        """The features of each slot's candidates."""
        kb = self._kb
        proposals = propose(kb, self._generator, triage.cases, self.effort)
        by_case = case_pairs(kb, self._generator, self._labels, triage.cases, proposals)
        documents, cases = np.array(triage.slots).T
        bounds = by_case.owners.searchsorted(np.arange(len(triage.cases) + 1))
        slots, rows = spread(bounds[cases], np.diff(bounds)[cases])
        _, synonyms, columns = by_case.take(rows)

        settled = [(number, one) for number, outcomes in enumerate(triage.outcomes) for one in set(outcomes) if one >= 0]
        settled_in, settled_synonyms = np.array(settled, np.int64).reshape(-1, 2).T
        linked = settled_in << 32 | kb.synonym_concepts[settled_synonyms]
        columns["linked_in_document"] = np.isin(documents[slots] << 32 | kb.synonym_concepts[synonyms], linked)
        return Pairs(slots, synonyms, columns)

    def _rank_whole(self, documents: list[list[Mention]]) -> list[list[Ranking]]:
        triage = self.sorter.sort(documents)
        by_outcome: dict[int, Ranking] = {}
        if triage.cases:
            slots, synonyms, columns = self.pairs(triage)
            scores = self.ranker.probabilities(slots, columns)
            best = best_per_group(slots, scores, self._k)
            ranked = rankings(self._kb, len(triage.slots), slots[best], synonyms[best], scores[best])
            by_outcome = {~slot: ranking for slot, ranking in enumerate(ranked)}
        settled = list({outcome for outcomes in triage.outcomes for outcome in outcomes if outcome >= 0})
        exact = describe(self._kb, np.array(settled, np.int64), np.full(len(settled), self.ranker.exact_score))
        by_outcome |= {synonym: Ranking((candidate,)) for synonym, candidate in zip(settled, exact, strict=True)}
        return [[by_outcome[outcome] for outcome in outcomes] for outcomes in triage.outcomes]

    def rank(self, documents: list[list[Mention]]) -> list[list[Ranking]]:
        ways = self._ways_to_split({mention.text for document in documents for mention in document})
        # A document of their own keeps trial parts from counting as what the real document links.
        composites = {mention[:2] for document in documents for mention in document if mention.text in ways}
        parts = sorted({(part, label) for text, label in composites for way in ways[text] for part in way})
        ranked = self._rank_whole(documents + [[Mention(*part)] for part in parts])
        by_part = {part: ranking for part, [ranking] in zip(parts, ranked[len(documents) :], strict=True)}
        for document, own in zip(documents, ranked, strict=False):
            for place, (text, label, *_) in enumerate(document if ways else ()):
                if text in ways:
                    readings = ([by_part[part, label] for part in way] for way in ways[text])
                    own[place] = self._best_reading(own[place], readings)
        return ranked[: len(documents)]

    def _ways_to_split(self, texts: set[str]) -> dict[str, list[tuple[str, ...]]]:
        """A name of the vocabulary, such as "head and neck cancer", stays whole."""
        ways = {text: found for text in texts if (found := splittings(text))}
        texts_in_order = list(ways)
        for place in set(self._kb.loose_names(list(map(normalize, ways)), 1)[0].tolist() if ways else ()):
            del ways[texts_in_order[place]]
        return ways

    def _best_reading(self, whole: Ranking, readings: Iterator[list[Ranking]]) -> Ranking:
        for parts in readings:
            answers = {part.candidates[0].id: part.candidates[0] for part in parts if part.score >= _SURE_PART}
            if len(answers) > 1 and parts[0].score >= _SURE_PART and max(part.score for part in parts) > whole.score:
                others = (candidate for candidate in whole.candidates if candidate.id not in answers)
                return Ranking((*answers.values(), *others)[: max(self._k, len(answers))], len(answers))
        return whole
