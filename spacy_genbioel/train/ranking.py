"""Fitting the ranker on mentions that the generator did not train on."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from ..corpora.gold import GoldMention
from ..evaluation.recall import gold_rows
from ..kb import Vocabulary, load_vocabulary
from ..linking.building import Builder
from ..ranking.classifier import RANKER_ALONE, Classifier
from ..ranking.features.generated import GENERATED_FEATURES
from ..ranking.ranker import Ranker, SearchSettings
from ..ranking.reranking import EARLIER_SCORE
from ..ranking.scorer import GAP, Scorer
from ..table import NO_ROW, Candidates, Chain
from .scorers import Examples, fit_scorer, refit_scorer

GoldDocuments = list[list[GoldMention]]


def _with_gaps(names: str) -> list[str]:
    return [name + suffix for name in names.split() for suffix in ("", GAP)]


_SHARED_FEATURES = [
    *_with_gaps("cosine mention_grams_found name_grams_found mention_words_found name_words_found"),
    *_with_gaps(
        "exact same_words embedding best_embedding mean_embedding annotated_uses context_embedding context_fit"
    ),
    *_with_gaps("mention_aligned name_aligned mention_unaligned name_unaligned"),
    *"is_short_form_of name_is_shared same_head lacks_code adds_code completed_by_context".split(),
    *"canonical synonym_count".split(),
    *"label_disagrees share_of_head mention_unknown mention_length mention_is_short_form".split(),
]
PRE_RANKER_FEATURES = [*_SHARED_FEATURES, "embedding_lead", "cosine_lead"]
RE_RANKER_FEATURES = [*_SHARED_FEATURES, *_with_gaps(" ".join([EARLIER_SCORE, *GENERATED_FEATURES]))]
THRESHOLD = 0.65  # balances precision against right links kept, on the dev splits with concepts removed
_PRIOR_EXACT_MENTIONS = 200


class TrainingSet:
    """Annotated mentions as the queries that exact matching leaves open, and how much they count."""

    def __init__(self, builder: Builder, documents: GoldDocuments, weight: float = 1.0) -> None:
        self._builder, self._weight = builder, weight
        kb = builder.indexes.kb
        queries, places = builder.build_queries([[gold.mention for gold in document] for document in documents])
        settled = np.array([query.settled for query in queries.items], np.int64)
        is_open = settled == NO_ROW
        self.queries, numbers = queries.take(is_open.nonzero()[0]), is_open.cumsum() - 1
        self._counts = np.zeros(len(self.queries))  # a query counts once for each document that has it
        self._answers: Counter[tuple[int, int]] = Counter()
        self.exact_outcomes: list[bool] = []
        for document, own in zip(documents, places, strict=True):
            answers: set[tuple[int, int]] = set()
            for gold, place in zip(document, own, strict=True):
                rows = gold_rows(kb, gold.ids)
                if is_open[place]:
                    answers.update((numbers[place], row) for row in rows)
                else:
                    self.exact_outcomes.append(kb.synonym_concepts[settled[place]] in rows)
            self._answers.update(answers)
            self._counts[[numbers[place] for place in own if is_open[place]]] += 1

    def examples(self, stages_of: Callable[[Builder], Chain]) -> Examples | None:
        """The table that some stages make, with which rows are right."""
        table = stages_of(self._builder)(self.queries) if len(self.queries) else Candidates.empty()
        if not table.size:
            return None
        rows, counts = zip(table.query.tolist(), table.concept.tolist(), strict=True), self._counts[table.query]
        return Examples(table, 2 * np.array([self._answers[row] for row in rows]) >= counts, self._weight * counts)


def examples_of(sets: Sequence[TrainingSet], stages_of: Callable[[Builder], Chain]) -> list[Examples]:
    return [examples for one in sets if (examples := one.examples(stages_of))]


def without_some_gold(kb: Vocabulary, documents: GoldDocuments, share: float = 0.2, seed: int = 0) -> Vocabulary:
    """The vocabulary less a share of the concepts that the documents mention."""
    rows = sorted(gold_rows(kb, (one for document in documents for gold in document for one in gold.ids)))
    removed = set(Random(seed).sample(rows, int(share * len(rows))))
    return load_vocabulary(concept for row, concept in enumerate(kb) if row not in removed)


def fit_blend(sets: Sequence[TrainingSet], ranker: Ranker, classifier: Classifier) -> Scorer:
    """Weigh the classifier against the ranker, starting from the ranker alone."""

    def stages_of(builder: Builder) -> Chain:
        classify = builder.classified(classifier)[:1]
        return Chain(*builder.pre_ranked(ranker), *builder.re_ranked(ranker), *classify) if classify else Chain()

    return refit_scorer(examples_of(sets, stages_of), RANKER_ALONE)


def fit_ranker(
    sets: Sequence[TrainingSet], start: Ranker | None = None, keep: Callable[[str], bool] = lambda feature: True
) -> Ranker:
    """`start` adjusted to the training sets, or a new ranker over the features to `keep`."""
    search = start.search if start and start.pre_ranker else SearchSettings()

    def fitted(stages_of: Callable[[Builder, list[str]], Chain], features: list[str], present: Scorer | None) -> Scorer:
        features = present.features if present else list(filter(keep, features))
        columns = [name.removesuffix(GAP) for name in features]
        examples = examples_of(sets, lambda builder: stages_of(builder, columns))
        return refit_scorer(examples, present) if present else fit_scorer(examples, features)

    first = fitted(
        lambda builder, columns: builder.listed(search, columns),
        PRE_RANKER_FEATURES,
        start.pre_ranker if start else None,
    )
    second = fitted(
        lambda builder, columns: Chain(
            *builder.listed(search, first.columns), first, builder.shortlisted(search, columns)
        ),
        RE_RANKER_FEATURES,
        start.re_ranker if start else None,
    )
    outcomes = [outcome for one in sets for outcome in one.exact_outcomes]
    prior = start.exact_score if start else 0.95
    exact_score = (sum(outcomes) + prior * _PRIOR_EXACT_MENTIONS) / (len(outcomes) + _PRIOR_EXACT_MENTIONS)
    return Ranker(
        second, first, search, round(exact_score, 3), start.threshold if start else THRESHOLD, calibrated=True
    )
