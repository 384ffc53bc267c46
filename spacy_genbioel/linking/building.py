"""The cascades that modes, ablations and training runs are built from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from ..core.errors import InputError
from ..core.hardware import Hardware
from ..finding.lexicon import Lexicon
from ..generator.generator import Generator
from ..generator.search import Beams
from ..kb import Vocabulary
from ..kb.loading import load_derived
from ..ranking.classifier import Classifier, Classify
from ..ranking.exact import Confirm, Fixed
from ..ranking.features import Features
from ..ranking.generative import ByProbability
from ..ranking.ranker import Ranker
from ..ranking.reranking import Rerank, Restore, Shortlist, Unsure, WithEarlierScore
from ..ranking.search import SearchSettings
from ..retrieval import source
from ..retrieval.exact import exact_names, settled
from ..retrieval.names import namesakes
from ..retrieval.trie import TrieSearch
from ..table import Chain, Indexes, Otherwise, Retrieve, Stage
from .cascade import Cascade
from .composites import Composites
from .matching import Matcher
from .model import Model
from .querying import QueryBuilder

PAPER_BEAMS = 5
LEXICON = "lexicon-3"  # a change to the finder's words or keys needs a new number


@dataclass(frozen=True)
class Builder:
    """A model, loaded for a vocabulary."""

    model: Model
    indexes: Indexes
    hardware: Hardware
    build_queries: QueryBuilder

    @classmethod
    def of(cls, kb: Vocabulary, model: Model, hardware: Hardware) -> Self:
        indexes = model.indexes(kb)
        matcher = Matcher(indexes, model.priors)
        return cls(model, indexes, hardware, QueryBuilder(matcher))

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.model.checkpoint, self.indexes.trie, self.hardware)

    @cached_property
    def lexicon(self) -> Lexicon:
        kb = self.indexes.kb
        return load_derived(kb, LEXICON, Lexicon.open, lambda: Lexicon.build(kb))

    def save(self, folder: Path) -> None:
        """Write the vocabulary with its indexes; with the finder's, if that has been used."""
        self.indexes.save(folder, {LEXICON: self.lexicon} if "lexicon" in vars(self) else {})

    def exact(self, ranker: Ranker) -> Chain:
        """The mentions that a name or a prior settles."""
        stages = Chain(Retrieve(settled), Fixed(ranker.exact_score))
        if not (scorer := ranker.exact_ranker):
            return stages
        return Chain(*stages, Confirm(Chain(Features.among(scorer.columns), scorer), ranker.search.exact_sure))

    def listed(self, search: SearchSettings, features: Iterable[str]) -> Chain:
        """The concepts that are found without the generator, with their features."""
        sources = (partial(source.entries[name], depth=search.depth) for name in search.sources)
        return Chain(Retrieve(*sources), namesakes, Features.among(features))

    def generated(self, search: SearchSettings, features: Iterable[str]) -> Chain:
        """The table's names as the generator scores them, and those that it writes, with their features."""
        trie_search = TrieSearch(self.generator, search.beams, search.search_below)
        return Chain(
            Restore(partial(exact_names, depth=search.depth)), trie_search, namesakes, Features.among(features)
        )

    def shortlisted(self, search: SearchSettings, features: Iterable[str]) -> Stage:
        """`generated`, for what the pre-ranker is unsure of."""
        shortlist = Shortlist(search.scored_concepts, search.least_share)
        return WithEarlierScore(Chain(Unsure(search), shortlist, *self.generated(search, features)))

    def pre_ranked(self, ranker: Ranker) -> Chain:
        """The cheapest stages that give scores: with no pre-ranker, the generator scores every listed concept."""
        search, first, second = ranker.search, ranker.pre_ranker, ranker.re_ranker
        if first:
            return Chain(*self.listed(search, first.columns), first)
        return Chain(*self.listed(search, ()), Rerank(Chain(*self.generated(search, second.columns), second)))

    def re_ranked(self, ranker: Ranker) -> Chain:
        """The stages that follow `pre_ranked`."""
        stages = Chain(self.shortlisted(ranker.search, ranker.re_ranker.columns), ranker.re_ranker)
        return Chain(Rerank(stages)) if ranker.pre_ranker else Chain()

    def classified(self, classifier: Classifier | None) -> Chain:
        if classifier is None or not (classify := Classify(classifier, self.indexes.kb)).applies:
            return Chain()
        classifier.encoder.place(self.hardware)
        return Chain(classify, classifier.blend)

    def whole(self, ranker: Ranker, *stages: Stage) -> Cascade:
        """Links each mention as one: by exact matching, or else by `stages`."""
        _ = self.indexes.embeddings  # now, rather than at the first text
        return Cascade(self.build_queries, Chain(*self.exact(ranker), Otherwise(Chain(*stages))))

    def hybrid(self, ranker: Ranker, classifier: Classifier | None = None) -> Cascade:
        first, last = self.pre_ranked(ranker), self.classified(classifier)
        # Most trial parts are wrong readings, which are not worth the generator's time.
        composites = Composites(self.whole(ranker, *first, *last))
        whole = self.whole(ranker, *first, *self.re_ranked(ranker), *last)
        return Cascade(self.build_queries, Chain(*whole.stages, composites))

    def lexical(self, ranker: Ranker) -> Cascade:
        """Hybrid mode less its transformers."""
        if not ranker.pre_ranker:
            raise InputError('mode: "lexical" needs a model with a pre-ranker, as the default model is')
        whole = self.whole(ranker, *self.pre_ranked(ranker))
        return Cascade(self.build_queries, Chain(*whole.stages, Composites(whole)))

    def generative(self, beams: int = PAPER_BEAMS) -> Cascade:
        """The paper's way: generate a name, and answer with the concept that has it."""
        search = TrieSearch(self.generator, Beams(beams))
        stages = Chain(Retrieve(search.retrieve), namesakes, ByProbability(self.model.checkpoint.spec.length_penalty))
        return Cascade(self.build_queries, Chain(Otherwise(stages)))
