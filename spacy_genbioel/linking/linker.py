"""The linker on plain strings."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..core.hardware import Hardware, check_device
from ..core.output import writing_folder
from ..generator.format import Passage
from ..generator.generator import Generator
from ..kb import DEFAULT_KB, KbSource, Vocabulary, load_vocabulary
from ..kb.normalize import normalize
from ..mentions.context import mentions_in
from ..mentions.mention import MAX_MENTION_CHARS, Mention
from .building import PAPER_BEAMS, Builder
from .cascade import Cascade
from .corrections import Corrections, open_corrections, read_corrections
from .corrections.cascade import corrected
from .decision import decide
from .finder import Finder
from .inputs import as_mentions
from .link import Link, Match
from .model import Model
from .settings import LinkerSettings
from .warming import warm_up_mentions

_MENTIONS_PER_ROUND = 20_000
KB_FOLDER, MODEL_FOLDER = "kb", "model"


def _corrections(settings: LinkerSettings, kb: KbSource, model: object, vocabulary: Vocabulary) -> Corrections:
    """The setting's or, where `kb` and `model` are the two folders of one saved linker, those saved with them."""
    if not settings.corrections and isinstance(kb, str | PathLike) and isinstance(model, str | PathLike):
        folders = [Path(one).expanduser().absolute() for one in (kb, model)]
        if folders == [folders[0].parent / name for name in (KB_FOLDER, MODEL_FOLDER)]:
            return open_corrections(folders[0].parent, vocabulary)
    return read_corrections(settings.corrections or (), vocabulary)


def hardware_for(model: Model, settings: LinkerSettings) -> Hardware:
    # 8 bits were measured to cost nothing only there, and only for the default model's kind.
    prefer_int8 = settings.mode == "hybrid" and model.checkpoint.spec.log_normalizer is not None
    return Hardware.choose(settings.device, settings.precision, prefer_int8)


def _cascade(builder: Builder, settings: LinkerSettings) -> Cascade:
    if settings.mode == "generative":
        return builder.generative(settings.depth or PAPER_BEAMS)
    ranker = builder.model.ranker
    search = ranker.search._replace(depth=settings.depth or ranker.search.depth)
    if settings.mode == "lexical":
        return builder.lexical(replace(ranker, search=search))
    return builder.hybrid(replace(ranker, search=search), builder.model.classifier)


class Linker:
    """Links mentions to the concepts of `kb`. Threads can share one."""

    def __init__(
        self,
        builder: Builder,
        settings: LinkerSettings,
        cascade: Cascade | None = None,
        corrections: Corrections | None = None,
    ) -> None:
        """Without a `cascade`, it builds that of the settings' mode."""
        self.builder = builder
        self.settings = settings
        self.corrections = corrections or Corrections()
        self.cascade = corrected(cascade or _cascade(builder, settings), self.corrections)
        self.kb = builder.indexes.kb
        self.model = builder.model
        self.calibrated = settings.mode != "generative" and self.model.ranker.calibrated
        default_threshold = self.model.ranker.threshold if self.calibrated else 0.0
        self.threshold = default_threshold if settings.threshold is None else settings.threshold

    @classmethod
    def load(cls, kb: KbSource = DEFAULT_KB, model: str | PathLike[str] | Model | None = None, **settings: Any) -> Self:
        """`settings` are the fields of `LinkerSettings`."""
        checked = LinkerSettings.of(**settings)
        check_device(checked.device)  # fail before any download or compiling
        whole = load_vocabulary(kb)
        vocabulary = load_vocabulary(whole, checked.types, checked.under)
        corrections = _corrections(checked, kb, model, whole).within(vocabulary)
        opened = model if isinstance(model, Model) else Model.open(model)
        return cls(Builder.of(vocabulary, opened, hardware_for(opened, checked)), checked, corrections=corrections)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write `kb` and `model` folders that need no cache and no network, and any corrections."""
        with writing_folder(Path(folder), "linker") as scratch:
            self.builder.save(scratch / KB_FOLDER)
            self.model.save(scratch / MODEL_FOLDER, standalone=True)
            if self.corrections.sources:
                self.corrections.save(scratch)

    @property
    def generator(self) -> Generator:
        return self.builder.generator

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.builder, self.settings, self.corrections, self.link_documents, self.context_chars)

    def find(self, texts: Iterable[Any], nested: bool = False) -> list[list[Match]]:
        """Each text's mentions of the vocabulary's concepts, in order. With `nested`, also those inside others."""
        if isinstance(texts, str):
            raise TypeError('find takes a list of texts, such as find(["No seizures."])')
        return list(self.finder((one.text for one in as_mentions(texts)), nested))

    def warm_up(self, finder: bool = False) -> None:
        """Compile or load the loops now, rather than at the first texts; with `finder`, `find`'s too."""
        mentions = warm_up_mentions(self.kb)
        self.cascade([mentions])
        if self.settings.mode == "hybrid":  # the ranker may not have asked the generator
            beams = self.model.ranker.search.beams._replace(floor=-np.inf)
            for one in mentions[-2:]:
                self.generator.trie.leaf_names.find(self.generator.search([Passage(one.text)], beams).nodes)
        if finder:
            self.finder.warm_up()
        gc.collect()  # after so many imports a full collection is due, and takes as long as fifty abstracts

    @property
    def context_chars(self) -> int:
        """How much text on each side of a mention the linker can use."""
        return max(self.model.checkpoint.spec.input_format.context_chars, 100)

    def link(self, mentions: Iterable[Any]) -> list[Link]:
        """Link strings or `Mention`s that have nothing to do with one another, or a pandas or Polars column."""
        return [link for [link] in self.link_documents([mention] for mention in as_mentions(mentions))]

    def link_spans(self, text: str, spans: Iterable[tuple[int, int, str]]) -> list[Link]:
        """Link the (start, end, label) spans of one text, using its context and abbreviations."""
        return next(self.link_documents([mentions_in(text, spans, self.context_chars)]))

    def link_documents(self, documents: Iterable[Sequence[Mention]]) -> Iterator[list[Link]]:
        """Link each document's mentions, in batches that span documents."""
        waiting: list[Sequence[Mention]] = []
        size = 0
        for document in documents:
            waiting.append(document)
            size += len(document) + 1
            if size >= _MENTIONS_PER_ROUND:
                yield from self._link_round(waiting)
                waiting, size = [], 0
        yield from self._link_round(waiting)

    def _is_linkable(self, mention: Mention) -> bool:
        text, label = mention.text, mention.label
        if len(text) > MAX_MENTION_CHARS or (label and not self.settings.covers(label)):
            return False
        # Bare punctuation is near to nothing; it can only be a name itself, as "%" is.
        if any(map(str.isalnum, text)) or self.corrections.of(text):
            return True
        return len(self.kb.exact_names([normalize(text)])[0]) > 0

    def _with_verdict(self, mention: Mention, link: Link) -> Link:
        may_be_settled = not link or link[0].score == 1
        correction = self.corrections.of_mention(mention, self.kb) if may_be_settled else None
        return replace(link, verdict=correction.verdict) if correction else link

    def _link_round(self, documents: list[Sequence[Mention]]) -> Iterator[list[Link]]:
        flags = [list(map(self._is_linkable, document)) for document in documents]
        linkable = [list(compress(document, own)) for document, own in zip(documents, flags, strict=True)]
        queries, places, candidates = self.cascade(linkable)
        decided = decide(queries, candidates, self.settings.k, self.threshold)
        for mentions, own, own_places in zip(linkable, flags, places, strict=True):
            links = map(decided.__getitem__, own_places)
            if self.corrections:
                links = map(self._with_verdict, mentions, links, strict=False)
            yield [next(links) if flag else Link() for flag in own]
