"""Fitting the ranker on mentions that the generator did not train on."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from random import Random

import numpy as np

from ..corpora.gold import GoldMention
from ..evaluation.recall import gold_rows
from ..generator.search import Beams
from ..kb import Vocabulary, load_vocabulary
from ..linking.building import Builder
from ..ranking.classifier import RANKER_ALONE, Classifier
from ..ranking.features import Features, feature
from ..ranking.features.generated import GENERATED_FEATURES
from ..ranking.ranker import Ranker
from ..ranking.reranking import EARLIER_SCORE
from ..ranking.scorer import GAP, Scorer
from ..ranking.search import SearchSettings
from ..retrieval import source
from ..retrieval.exact import settled
from ..table import NO_ROW, Candidates, Chain, Otherwise, Queries, Retrieve
from .scorers import Examples, fit_scorer, refit_scorer

GoldDocuments = list[list[GoldMention]]


# An exact name is checked with a few cheap features, and the pre-ranker takes every one.
EXACT_FEATURES = """
    canonical_exact canonical_cosine canonical_embedding canonical_words popularity children namesakes is_related
    is_broad is_narrow is_abbreviation is_borrowed same_writing name_is_capitals annotated_uses label_fits
    label_disagrees mention_unknown mention_length mention_is_short_form mention_rarity mention_words mention_is_defined
    definition_fit mention_is_capitals organism_share organism_first organism_near organism_beside organism_default
    organism_named organisms_missing organisms_named is_human has_organism label_excludes organism_count
    organism_early organism_clinical
""".split()
# The re-ranker has few examples. With every feature, it learns its vocabularies' habits and does worse on others.
# The generator forgives typos, so it takes the spelling's features to tell those from a look-alike.
RE_RANKER_FEATURES = (
    "embedding cosine fewest_edits same_consonants exact name_is_shared has_context mention_unknown".split()
)
THRESHOLD = 0.6  # balances precision against right links kept, on the dev splits
NEW_SEARCH = SearchSettings(
    depth=12,
    shared_sure=0.85,
    shared_short_forms=False,
    scored_concepts=4,
    least_share=0.08,
    beams=Beams(2, margin=0.5, floor=-2, lookahead=8),
)
_BAND = (
    "hopeless",
    "search_below",
    "sure",
    "shared_sure",
    "clear_lead",
    "scored_concepts",
    "least_share",
    "composites",
)
_PRIOR_EXACT_MENTIONS = 200

Stages = Callable[[Builder], Chain]


def _parents(kb: Vocabulary | None, ids: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(parent for row in gold_rows(kb, ids) for parent in kb.ids.texts(kb.parents.row(row))) if kb else ()


class TrainingSet:
    """Annotated mentions as queries, and how much they count."""

    def __init__(
        self, builder: Builder, documents: GoldDocuments, weight: float = 1.0, whole: Vocabulary | None = None
    ) -> None:
        """`whole` is the vocabulary before some concepts were removed. Their parents are then the best near misses."""
        self._builder, self._weight = builder, weight
        kb = builder.indexes.kb
        self.queries, places = builder.build_queries([[gold.mention for gold in own] for own in documents])
        pairs = zip(chain.from_iterable(places), chain.from_iterable(documents), strict=True)
        asked = [(place, gold) for place, gold in pairs if gold.ids]  # the others are only their documents' context
        rows_of = cache(lambda ids: gold_rows(kb, ids))
        self._counts = np.bincount([place for place, _ in asked], minlength=len(self.queries))
        self._answers = Counter((place, row) for place, gold in asked for row in rows_of(gold.ids))
        parents_of = cache(lambda ids: () if rows_of(ids) else rows_of(_parents(whole, ids)))
        self._broader = {(place, row) for place, gold in asked for row in parents_of(gold.ids)}
        settled = ((self.queries.items[place].settled, gold) for place, gold in asked)
        self.exact_outcomes = [kb.synonym_concepts[one] in rows_of(gold.ids) for one, gold in settled if one != NO_ROW]

    def examples(self, stages: Stages, after: Stages = lambda builder: Chain()) -> Examples | None:
        """The table that `stages` make for the queries that `after` leaves open, with which rows are right."""
        if not len(self.queries):
            return None
        answered = np.union1d(after(self._builder)(self.queries).query, (self._counts == 0).nonzero()[0])
        marks = Candidates.of(self.queries.kb, answered, np.zeros(len(answered), np.int64))
        table = Otherwise(stages(self._builder))(self.queries, marks)
        if not (table := table.take(~np.isin(table.query, answered))).size:
            return None
        rows, counts = list(zip(table.query.tolist(), table.concept.tolist(), strict=True)), self._counts[table.query]
        right = 2 * np.array([self._answers[row] for row in rows]) >= counts
        # A wording that is used often counts for more, but not in proportion: it is still one wording.
        return Examples(table, right, self._weight * counts**0.5, np.array([row in self._broader for row in rows]))


def examples_of(sets: Sequence[TrainingSet], stages: Stages, after: Stages) -> list[Examples]:
    return [examples for one in sets if (examples := one.examples(stages, after))]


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

    return refit_scorer(examples_of(sets, stages_of, lambda builder: builder.exact(ranker)), RANKER_ALONE)


def _with_gaps(names: Iterable[str]) -> list[str]:
    return [name + suffix for name in names for suffix in ("", GAP)]


def _by_prior(queries: Queries) -> Candidates:
    found = settled(queries)
    return found.take(np.array([queries.items[query].by_prior for query in found.query], bool))


def fit_ranker(
    sets: Sequence[TrainingSet],
    start: Ranker | None = None,
    keep: Callable[[str], bool] = lambda feature: True,
    search: SearchSettings = NEW_SEARCH,
) -> Ranker:
    """`start` adjusted to the training sets, or a new ranker over every source and the features to `keep`.

    Each scorer is fitted on the table that the stages before it make when it serves.
    """
    if start and start.pre_ranker:
        # A generator that has learnt the user's own names and mentions is worth asking more often.
        wide = {name: getattr(search, name) for name in _BAND}
        ranker = replace(start, search=start.search._replace(**wide))
    else:
        ranker = replace(start or Ranker.unfitted(), search=search._replace(sources=tuple(sorted(source.entries))))

    def fitted(name: str, features: list[str], stages: Callable[[Builder, list[str]], Chain], after: Stages) -> Ranker:
        present = start and getattr(start, name)
        features = present.features if present else list(filter(keep, features))
        columns = [feature.removesuffix(GAP) for feature in features]
        examples = examples_of(sets, lambda builder: stages(builder, columns), after)
        scorer = refit_scorer(examples, present) if present else fit_scorer(examples, features) if examples else None
        return replace(ranker, **{name: scorer}) if scorer else ranker  # type: ignore[arg-type]

    def open_ones(builder: Builder) -> Chain:
        return builder.exact(ranker)

    if not start or start.exact_ranker:
        ranker = fitted(
            "exact_ranker",
            EXACT_FEATURES,
            lambda _, columns: Chain(Retrieve(settled), Features.among(columns)),
            lambda _: Chain(Retrieve(_by_prior)),
        )
    every = sorted(feature.entries)
    listed = _with_gaps(name for name in every if name not in GENERATED_FEATURES)
    ranker = fitted("pre_ranker", listed, lambda builder, columns: builder.listed(ranker.search, columns), open_ones)
    ranker = fitted(
        "re_ranker",
        _with_gaps([*RE_RANKER_FEATURES, *GENERATED_FEATURES, EARLIER_SCORE]),
        lambda builder, columns: Chain(*builder.pre_ranked(ranker), builder.shortlisted(ranker.search, columns)),
        open_ones,
    )
    outcomes = [outcome for one in sets for outcome in one.exact_outcomes]
    prior = start.exact_score if start else 0.95
    exact_score = (sum(outcomes) + prior * _PRIOR_EXACT_MENTIONS) / (len(outcomes) + _PRIOR_EXACT_MENTIONS)
    threshold = start.threshold if start else THRESHOLD
    return replace(ranker, exact_score=round(exact_score, 3), threshold=threshold, calibrated=True)
