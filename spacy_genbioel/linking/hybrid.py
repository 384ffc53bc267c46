"""The default way to link: exact names first, then nearby and generated names, judged by the ranker."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import best_per_group, distinct, locate
from ..generator.generator import Generator
from ..generator.search import Beams
from ..kb.normalize import normalize
from ..mentions.composites import splittings
from ..mentions.mention import Mention
from .candidates import describe, first_per_concept, rankings
from .cases import Case, Sorter
from .classifier import Classifier, SecondOpinion
from .composites import best_reading
from .features import Features, Pairs
from .indexes import Indexes
from .labels import LabelTypes
from .link import Ranking
from .precedents import Precedents
from .proposals import Effort, exact_keys, generate, list_names
from .questions import Questions
from .ranker import Ranker, log_odds


class Screened(NamedTuple):
    questions: Questions
    pairs: Pairs
    scores: np.ndarray


class HybridLinking:
    def __init__(
        self, indexes: Indexes, generator: Generator, ranker: Ranker, classifier: Classifier | None, k: int
    ) -> None:
        self._kb = indexes.kb
        self._word_vectors = indexes.word_vectors
        self._meanings = indexes.meanings()
        self._generator = generator
        self._k = k
        self._labels = LabelTypes(self._kb)
        self._features = Features(self._kb, self._meanings, self._labels)
        self.sorter = Sorter(self._kb, generator.codec, self._labels, Precedents.open(indexes.checkpoint.folder))
        self.ranker = ranker
        self._second_opinion = classifier and SecondOpinion(classifier, self._kb)
        self.effort = Effort(lexical_concepts=max(k, Effort().lexical_concepts))
        if not ranker.screen:  # nothing is known of how sure this generator is when it is right
            self.effort = self.effort._replace(beams=Beams(2, margin=1.5))

    def screen(self, cases: list[Case]) -> Screened:
        """Each case's listed concepts, and how likely they are before the generator has its say."""
        questions = Questions.of(cases, self._kb, self._word_vectors, self._labels)
        pairs = self._features.pairs(questions, list_names(self._kb, self._meanings, questions, self.effort))
        return self.rate(questions, pairs)

    def rate(self, questions: Questions, pairs: Pairs) -> Screened:
        screen = self.ranker.screen
        scores = screen.probabilities(pairs.owners, pairs.columns) if screen else np.zeros(len(pairs.owners))
        return Screened(questions, pairs, scores)

    def examine(self, screened: Screened) -> Pairs | None:
        """For the cases that the screen is not sure of, their candidates' features with the generator's scores."""
        kb, effort, (questions, (owners, synonyms, columns), scores) = self._kb, self.effort, screened
        best = np.zeros(len(questions.cases))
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
            self._generator, questions.cases, keys[is_unsure[keys >> 32]], best < effort.search_below, effort.beams
        )
        examined = self._features.pairs(questions, scored.keys, scored)

        # The judge sees few rivals, so it is told what the screen concluded from all of them.
        listed, wanted = (one.owners << 32 | kb.synonym_concepts[one.synonyms] for one in (screened.pairs, examined))
        places, is_listed = locate(listed, wanted)
        examined.columns["screen"] = log_odds(np.where(is_listed, scores[places], 0))
        return examined

    def judge(self, screened: Screened, screen_only: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ranker's verdicts, as (case, synonym, probability), with one row for each concept."""
        (owners, synonyms, _), scores = screened.pairs, screened.scores
        if not screen_only and (examined := self.examine(screened)):
            judged = self.ranker.judge.probabilities(examined.owners, examined.columns)
            # The concepts that the generator did not score stay as near misses, behind those that it did.
            ceilings = np.ones(len(screened.questions.cases))
            np.minimum.at(ceilings, examined.owners, judged)
            scores = np.concatenate([judged, np.minimum(scores, ceilings[owners])])
            owners, synonyms = np.concatenate([examined.owners, owners]), np.concatenate([examined.synonyms, synonyms])
        rows = first_per_concept(self._kb, owners, synonyms)
        return owners[rows], synonyms[rows], scores[rows]

    def _rank_cases(self, cases: list[Case], screen_only: bool) -> list[Ranking]:
        screened, opinion = self.screen(cases), self._second_opinion
        owners, synonyms, scores = self.judge(screened, screen_only)
        if opinion and opinion.applies and (blend := opinion.classifier.blend):
            owners, synonyms, columns = opinion.pairs(screened.questions.texts, owners, synonyms, scores)
            scores = blend.probabilities(owners, columns)
        best = best_per_group(owners, scores, self._k)
        return rankings(self._kb, len(cases), owners[best], synonyms[best], scores[best])

    def _rank_whole(self, documents: list[list[Mention]], screen_only: bool = False) -> list[list[Ranking]]:
        triage = self.sorter.sort(documents)
        ranked = self._rank_cases(triage.cases, screen_only) if triage.cases else []
        by_outcome = {~number: ranking for number, ranking in enumerate(ranked)}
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
