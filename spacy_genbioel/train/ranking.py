"""Fitting the ranker on mentions that the generator did not train on."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from ..corpora.gold import GoldMention
from ..evaluation.recall import gold_rows
from ..kb import Vocabulary, load_vocabulary
from ..linking.features import Columns, Pairs
from ..linking.hybrid import HybridLinking
from ..linking.linker import Linker
from ..linking.ranker import Ranker, Scorer, feature_matrix

GoldDocuments = list[list[GoldMention]]


def _with_gaps(names: str) -> list[str]:
    return [name + suffix for name in names.split() for suffix in ("", "_gap")]


SCREEN_FEATURES = [
    *_with_gaps("cosine mention_grams_found name_grams_found mention_words_found name_words_found"),
    *_with_gaps("exact same_words meaning best_meaning mean_meaning annotated_uses context_meaning"),
    *"is_short_form_of name_is_shared same_head lacks_code adds_code completed_by_context".split(),
    *"canonical synonym_count".split(),
    *"label_disagrees share_of_head mention_unknown mention_length mention_is_short_form".split(),
]
JUDGE_FEATURES = [*SCREEN_FEATURES, *_with_gaps("log_prob mean_log_prob other_name_log_prob"), "linked_in_document"]
THRESHOLD = 0.6  # balances precision against right links kept, on the dev splits with concepts removed
_HIDDEN_UNITS = 12
_NETWORKS = 5
_PRIOR_EXACT_MENTIONS = 200


class Evidence(NamedTuple):
    owners: np.ndarray
    columns: Columns
    right: np.ndarray
    weight: float


class Lesson:
    """Annotated mentions as one linker sees them, and how much they count."""

    def __init__(self, linker: Linker, documents: GoldDocuments, weight: float = 1.0) -> None:
        assert isinstance(linker.method, HybridLinking)
        self._method, self._kb, self._weight = linker.method, linker.kb, weight
        self._triage = self._method.sorter.sort([[gold.mention for gold in document] for document in documents])
        self._answers: set[tuple[int, int]] = set()
        self.exact_outcomes: list[bool] = []
        for document, outcomes in zip(documents, self._triage.outcomes, strict=True):
            for gold, outcome in zip(document, outcomes, strict=True):
                rows = gold_rows(self._kb, gold.ids)
                if outcome >= 0:
                    self.exact_outcomes.append(self._kb.synonym_concepts[outcome] in rows)
                else:
                    self._answers.update((~outcome, row) for row in rows)
        self._screened = self._method.screen(self._triage.cases) if self._triage.cases else None

    def _evidence(self, pairs: Pairs) -> Evidence:
        rows = zip(pairs.owners.tolist(), self._kb.synonym_concepts[pairs.synonyms].tolist(), strict=True)
        return Evidence(pairs.owners, pairs.columns, np.array([row in self._answers for row in rows]), self._weight)

    def for_screen(self) -> Evidence | None:
        return self._screened and self._evidence(self._screened.pairs.for_slots(self._triage))

    def for_judge(self, screen: Scorer) -> Evidence | None:
        """What the judge sees behind this screen."""
        if not self._screened:
            return None
        self._method.ranker = replace(self._method.ranker, screen=screen)
        owners, _, columns = self._screened.pairs
        pairs = self._method.examine(
            self._triage, self._screened._replace(scores=screen.probabilities(owners, columns))
        )
        return pairs and self._evidence(pairs)


def without_some_gold(kb: Vocabulary, documents: GoldDocuments, share: float = 0.2, seed: int = 0) -> Vocabulary:
    """The vocabulary less a share of the concepts that the documents mention."""
    rows = sorted(gold_rows(kb, (one for document in documents for gold in document for one in gold.ids)))
    removed = set(Random(seed).sample(rows, int(share * len(rows))))
    return load_vocabulary(concept for row, concept in enumerate(kb) if row not in removed)


def _stack(evidence: list[Evidence], features: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    matrix = np.concatenate([feature_matrix(features, part.owners, part.columns) for part in evidence])
    weights = np.concatenate([np.full(len(part.owners), part.weight) for part in evidence])
    return matrix, np.concatenate([part.right for part in evidence]), weights


def fit_scorer(evidence: list[Evidence], features: list[str]) -> Scorer:
    """The mean logit of a few small networks, which is itself one wider network."""
    matrix, right, weights = _stack(evidence, features)
    center, scale = matrix.mean(0), np.maximum(matrix.std(0), 0.1)
    settings = {"alpha": 0.1, "batch_size": min(512, len(right)), "learning_rate_init": 0.004}
    passes = max(12, min(100, 800_000 // len(right)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few passes are the point
        networks = [
            MLPClassifier(_HIDDEN_UNITS, max_iter=passes, random_state=seed, **settings).fit(
                (matrix - center) / scale, right, weights
            )
            for seed in range(_NETWORKS)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scale[:, None]
    hidden_bias = np.concatenate([network.intercepts_[0] for network in networks]) - center @ hidden
    output = np.vstack([network.coefs_[1] for network in networks]) / _NETWORKS
    output_bias = np.mean([network.intercepts_[1] for network in networks], axis=0)
    return Scorer(list(features), [(hidden, hidden_bias), (output, output_bias)])


def _refit_scorer(evidence: list[Evidence], start: Scorer) -> Scorer:
    """Fit a correction to the output layer. Its penalty leaves little data with little say."""
    if sum(part.right.sum() for part in evidence) < 20 or all(part.right.all() for part in evidence):
        return start
    matrix, right, weights = _stack(evidence, start.features)
    (hidden, hidden_bias), (output, output_bias) = start.layers
    units = np.maximum(matrix @ hidden + hidden_bias, 0)
    # The present logit goes in enlarged, so that the penalty hardly touches its weight.
    inputs = np.hstack([100 * (units @ output + output_bias), units])
    fitted = LogisticRegression(C=0.01, solver="newton-cholesky").fit(inputs, right, weights)
    keep, change = 100 * fitted.coef_[0, 0], fitted.coef_[0, 1:, None]
    return Scorer(start.features, [start.layers[0], (keep * output + change, keep * output_bias + fitted.intercept_)])


def fit_ranker(lessons: Sequence[Lesson], start: Ranker | None = None) -> Ranker:
    """A new ranker, or `start` adjusted to the lessons."""

    def fitted(evidence_of: Callable[[Lesson], Evidence | None], features: list[str], present: Scorer | None) -> Scorer:
        evidence = list(filter(None, map(evidence_of, lessons)))
        return _refit_scorer(evidence, present) if present else fit_scorer(evidence, features)

    screen = fitted(Lesson.for_screen, SCREEN_FEATURES, start.screen if start else None)
    judge = fitted(lambda lesson: lesson.for_judge(screen), JUDGE_FEATURES, start.judge if start else None)
    outcomes = [outcome for lesson in lessons for outcome in lesson.exact_outcomes]
    prior = start.exact_score if start else 0.95
    exact_score = (sum(outcomes) + prior * _PRIOR_EXACT_MENTIONS) / (len(outcomes) + _PRIOR_EXACT_MENTIONS)
    return Ranker(judge, screen, round(exact_score, 3), start.threshold if start else THRESHOLD, calibrated=True)
