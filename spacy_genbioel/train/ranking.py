"""Fitting the ranker on mentions that the generator did not train on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from ..corpora.gold import GoldMention
from ..evaluation.recall import gold_rows
from ..kb import Vocabulary, load_vocabulary
from ..linking.classifier import BLEND_FEATURES, Classifier, SecondOpinion
from ..linking.features import Pairs
from ..linking.hybrid import HybridLinking
from ..linking.linker import Linker
from ..linking.proposals import Effort
from ..linking.ranker import Ranker, Scorer
from .scorers import Evidence, fit_scorer, refit_scorer

GoldDocuments = list[list[GoldMention]]


def _with_gaps(names: str) -> list[str]:
    return [name + suffix for name in names.split() for suffix in ("", "_gap")]


_SHARED_FEATURES = [
    *_with_gaps("cosine mention_grams_found name_grams_found mention_words_found name_words_found"),
    *_with_gaps("exact same_words meaning best_meaning mean_meaning annotated_uses context_meaning context_fit"),
    *_with_gaps("mention_aligned name_aligned mention_unaligned name_unaligned"),
    *"is_short_form_of name_is_shared same_head lacks_code adds_code completed_by_context".split(),
    *"canonical synonym_count".split(),
    *"label_disagrees share_of_head mention_unknown mention_length mention_is_short_form".split(),
]
SCREEN_FEATURES = [*_SHARED_FEATURES, "meaning_lead", "cosine_lead"]
JUDGE_FEATURES = [*_SHARED_FEATURES, *_with_gaps("screen log_prob mean_log_prob other_name_log_prob")]
THRESHOLD = 0.65  # balances precision against right links kept, on the dev splits with concepts removed
_PRIOR_EXACT_MENTIONS = 200


class Lesson:
    """Annotated mentions as one linker sees them, and how much they count."""

    def __init__(self, linker: Linker, documents: GoldDocuments, weight: float = 1.0) -> None:
        assert isinstance(linker.method, HybridLinking)
        self._method, self._kb, self._weight = linker.method, linker.kb, weight
        self._method.effort = Effort()  # as it will be with the new screen
        triage = self._method.sorter.sort([[gold.mention for gold in document] for document in documents])
        self._askings = np.zeros(len(triage.cases))  # a case counts once for each document that has it
        self._answers: Counter[tuple[int, int]] = Counter()
        self.exact_outcomes: list[bool] = []
        for document, outcomes in zip(documents, triage.outcomes, strict=True):
            answers: set[tuple[int, int]] = set()
            for gold, outcome in zip(document, outcomes, strict=True):
                rows = gold_rows(self._kb, gold.ids)
                if outcome >= 0:
                    self.exact_outcomes.append(self._kb.synonym_concepts[outcome] in rows)
                else:
                    answers.update((~outcome, row) for row in rows)
            self._answers.update(answers)
            self._askings[[~outcome for outcome in outcomes if outcome < 0]] += 1
        self._screened = self._method.screen(triage.cases) if triage.cases else None

    def _evidence(self, pairs: Pairs) -> Evidence:
        rows = zip(pairs.owners.tolist(), self._kb.synonym_concepts[pairs.synonyms].tolist(), strict=True)
        askings = self._askings[pairs.owners]
        right = 2 * np.array([self._answers[row] for row in rows]) >= askings
        return Evidence(pairs.owners, pairs.columns, right, self._weight * askings)

    def for_screen(self) -> Evidence | None:
        return self._screened and self._evidence(self._screened.pairs)

    def for_judge(self, screen: Scorer) -> Evidence | None:
        """What the judge sees behind this screen."""
        if not self._screened:
            return None
        self._method.ranker = replace(self._method.ranker, screen=screen)
        pairs = self._method.examine(self._method.rate(self._screened.questions, self._screened.pairs))
        return pairs and self._evidence(pairs)

    def for_blend(self, ranker: Ranker, classifier: Classifier) -> Evidence | None:
        """What the classifier makes of this ranker's verdicts."""
        opinion = SecondOpinion(classifier, self._kb)
        if not self._screened or not opinion.applies:
            return None
        self._method.ranker = ranker
        screened = self._method.rate(self._screened.questions, self._screened.pairs)
        return self._evidence(opinion.pairs(screened.questions.texts, *self._method.judge(screened)))


def without_some_gold(kb: Vocabulary, documents: GoldDocuments, share: float = 0.2, seed: int = 0) -> Vocabulary:
    """The vocabulary less a share of the concepts that the documents mention."""
    rows = sorted(gold_rows(kb, (one for document in documents for gold in document for one in gold.ids)))
    removed = set(Random(seed).sample(rows, int(share * len(rows))))
    return load_vocabulary(concept for row, concept in enumerate(kb) if row not in removed)


def fit_blend(lessons: Sequence[Lesson], ranker: Ranker, classifier: Classifier) -> Scorer:
    """Weigh the classifier against the ranker, starting from the ranker alone."""
    alone = np.array([[name == "ranker"] for name in BLEND_FEATURES], float)
    evidence = [part for lesson in lessons if (part := lesson.for_blend(ranker, classifier))]
    return refit_scorer(evidence, Scorer(BLEND_FEATURES, [(alone, np.zeros(1))]))


def fit_ranker(lessons: Sequence[Lesson], start: Ranker | None = None) -> Ranker:
    """A new ranker, or `start` adjusted to the lessons."""

    def fitted(evidence_of: Callable[[Lesson], Evidence | None], features: list[str], present: Scorer | None) -> Scorer:
        evidence = list(filter(None, map(evidence_of, lessons)))
        return refit_scorer(evidence, present) if present else fit_scorer(evidence, features)

    screen = fitted(Lesson.for_screen, SCREEN_FEATURES, start.screen if start else None)
    judge = fitted(lambda lesson: lesson.for_judge(screen), JUDGE_FEATURES, start.judge if start else None)
    outcomes = [outcome for lesson in lessons for outcome in lesson.exact_outcomes]
    prior = start.exact_score if start else 0.95
    exact_score = (sum(outcomes) + prior * _PRIOR_EXACT_MENTIONS) / (len(outcomes) + _PRIOR_EXACT_MENTIONS)
    return Ranker(judge, screen, round(exact_score, 3), start.threshold if start else THRESHOLD, calibrated=True)
