"""The default way to link: exact names first, then nearby and generated names, judged by the ranker."""

from typing import NamedTuple

import numpy as np

from ..generator.generator import Generator
from ..kb.arrays import best_per_group, distinct
from ..kb.normalize import normalize
from .candidates import describe, first_per_concept, rankings
from .cases import Case, Sorter, Triage
from .composites import best_reading, splittings
from .features import Features, Pairs
from .indexes import Indexes
from .labels import LabelTypes
from .mention import Mention, Ranking
from .proposals import Effort, exact_keys, generate, list_names
from .questions import Questions
from .ranker import Ranker, per_owner


class Screened(NamedTuple):
    questions: Questions
    pairs: Pairs
    scores: np.ndarray


class HybridLinking:
    def __init__(self, indexes: Indexes, generator: Generator, ranker: Ranker, k: int) -> None:
        self._kb = indexes.kb
        self._word_vectors = indexes.word_vectors
        self._meanings = indexes.meanings()
        self._generator = generator
        self._k = k
        self._labels = LabelTypes(self._kb)
        self._features = Features(self._kb, self._meanings, self._labels)
        self.sorter = Sorter(self._kb, generator.codec, self._labels)
        self.ranker = ranker
        self.effort = Effort(lexical_concepts=max(k, Effort().lexical_concepts))

    def screen(self, cases: list[Case]) -> Screened:
        """Each case's listed concepts, and how likely they are before the generator has its say."""
        questions = Questions.of(cases, self._kb, self._word_vectors, self._labels)
        pairs = self._features.pairs(questions, list_names(self._kb, self._meanings, questions, self.effort))
        screen = self.ranker.screen
        scores = screen.probabilities(pairs.owners, pairs.columns) if screen else np.zeros(len(pairs.owners))
        return Screened(questions, pairs, scores)

    def examine(self, triage: Triage, screened: Screened) -> Pairs | None:
        """For the slots that the screen is not sure of, their candidates' features with the generator's scores."""
        kb, effort, (questions, (owners, synonyms, columns), scores) = self._kb, self.effort, screened
        best = np.zeros(len(triage.cases))
        np.maximum.at(best, owners, scores)
        rivals = np.bincount(owners, scores * effort.clear_lead > best[owners], len(best))
        is_sure = (best >= effort.sure) | ((best >= effort.search_below) & (rivals == 1))
        # The screen cannot weigh a shared name's context as the generator can.
        is_unsure = ~is_sure | (np.bincount(owners, columns["name_is_shared"], len(best)) > 0)
        if not is_unsure.any():
            return None
        kept = best_per_group(owners, scores, effort.scored_concepts if self.ranker.screen else len(scores))
        kept = kept[scores[kept] >= effort.least_share * best[owners[kept]]]
        keys = distinct(
            np.concatenate([owners[kept] << 32 | kb.synonym_names[synonyms[kept]], exact_keys(kb, questions)])
        )
        scored = generate(
            self._generator, triage.cases, keys[is_unsure[keys >> 32]], best < effort.search_below, effort.beams
        )
        pairs = self._features.pairs(questions, scored.keys, scored).for_slots(triage)

        documents = [triage.slots[slot].document for slot in pairs.owners.tolist()]
        linked = {number: self._settled_concepts(triage.outcomes[number]) for number in set(documents)}
        concepts = zip(documents, kb.synonym_concepts[pairs.synonyms].tolist(), strict=True)
        pairs.columns["linked_in_document"] = np.array([concept in linked[number] for number, concept in concepts])
        return pairs

    def _settled_concepts(self, outcomes: list[int]) -> set[int]:
        return set(self._kb.synonym_concepts[[outcome for outcome in outcomes if outcome >= 0]].tolist())

    def _rank_slots(self, triage: Triage, screen_only: bool) -> list[Ranking]:
        screened = self.screen(triage.cases)
        slots, synonyms, columns = screened.pairs._replace(columns={"score": screened.scores}).for_slots(triage)
        scores = columns["score"]
        if not screen_only and (examined := self.examine(triage, screened)):
            judged = self.ranker.judge.probabilities(examined.owners, examined.columns)
            # The concepts that the generator did not score stay as near misses, behind those that it did.
            ceilings = np.ones(len(triage.slots))
            ceilings[examined.owners] = per_owner(np.minimum, examined.owners, judged)
            scores = np.concatenate([judged, np.minimum(scores, ceilings[slots])])
            slots, synonyms = np.concatenate([examined.owners, slots]), np.concatenate([examined.synonyms, synonyms])
        rows = first_per_concept(self._kb, slots, synonyms)
        best = rows[best_per_group(slots[rows], scores[rows], self._k)]
        return rankings(self._kb, len(triage.slots), slots[best], synonyms[best], scores[best])

    def _rank_whole(self, documents: list[list[Mention]], screen_only: bool = False) -> list[list[Ranking]]:
        triage = self.sorter.sort(documents)
        by_outcome = {
            ~slot: ranking for slot, ranking in enumerate(self._rank_slots(triage, screen_only) if triage.cases else ())
        }
        if settled := list({outcome for outcomes in triage.outcomes for outcome in outcomes if outcome >= 0}):
            exact = describe(self._kb, np.array(settled), np.full(len(settled), self.ranker.exact_score))
            by_outcome |= {synonym: Ranking((candidate,)) for synonym, candidate in zip(settled, exact, strict=True)}
        return [[by_outcome[outcome] for outcome in outcomes] for outcomes in triage.outcomes]

    def rank(self, documents: list[list[Mention]]) -> list[list[Ranking]]:
        ranked = self._rank_whole(documents)
        ways = self._ways_to_split({mention.text for document in documents for mention in document})
        if not ways:
            return ranked
        composites = {mention[:2] for document in documents for mention in document if mention.text in ways}
        parts = sorted({(part, label) for text, label in composites for way in ways[text] for part in way})
        # Most trial parts are wrong readings, which are not worth the generator's time.
        ranked_parts = self._rank_whole([[Mention(*part)] for part in parts], screen_only=bool(self.ranker.screen))
        by_part = {part: ranking for part, [ranking] in zip(parts, ranked_parts, strict=True)}
        for document, own in zip(documents, ranked, strict=True):
            for place, (text, label, *_) in enumerate(document):
                if text in ways:
                    readings = [[by_part[part, label] for part in way] for way in ways[text]]
                    own[place] = best_reading(own[place], readings, self._k)
        return ranked

    def _ways_to_split(self, texts: set[str]) -> dict[str, list[tuple[str, ...]]]:
        """A name of the vocabulary, such as "head and neck cancer", stays whole."""
        ways = [(text, found) for text in texts if (found := splittings(text))]
        named = set(self._kb.loose_names([normalize(text) for text, _ in ways], 1)[0].tolist()) if ways else ()
        return dict(way for place, way in enumerate(ways) if place not in named)
