"""The linker on plain strings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..core.hardware import Hardware, check_device
from ..core.output import writing_folder
from ..kb import DEFAULT_KB, KbSource, load_vocabulary
from ..kb.normalize import normalize
from ..mentions.context import mentions_in
from ..mentions.mention import MAX_MENTION_CHARS, Mention
from .building import PAPER_BEAMS, Builder
from .cascade import Cascade
from .decision import decide
from .link import Link
from .model import Model
from .settings import LinkerSettings

_MENTIONS_PER_ROUND = 20_000
KB_FOLDER, MODEL_FOLDER = "kb", "model"


def hardware_for(model: Model, settings: LinkerSettings) -> Hardware:
    # 8 bits were measured to cost nothing only there, and only for the default model's kind.
    prefer_int8 = settings.mode == "hybrid" and model.checkpoint.spec.log_normalizer is not None
    return Hardware.choose(settings.device, settings.precision, prefer_int8)


def _cascade(builder: Builder, settings: LinkerSettings) -> Cascade:
    if settings.mode == "generative":
        return builder.generative(settings.depth or PAPER_BEAMS)
    ranker = builder.model.ranker
    search = ranker.search._replace(depth=settings.depth or ranker.search.depth)
    return builder.hybrid(replace(ranker, search=search), builder.model.classifier)


class Linker:
    """Links mentions to the concepts of `kb`. Threads can share one."""

    def __init__(self, builder: Builder, settings: LinkerSettings, cascade: Cascade | None = None) -> None:
        """Without a `cascade`, it builds that of the settings' mode."""
        self.builder = builder
        self.settings = settings
        self.cascade = cascade or _cascade(builder, settings)
        self.kb = builder.indexes.kb
        self.model = builder.model
        self.generator = builder.generator
        self.calibrated = settings.mode != "generative" and self.model.ranker.calibrated
        default_threshold = self.model.ranker.threshold if self.calibrated else 0.0
        self.threshold = default_threshold if settings.threshold is None else settings.threshold

    @classmethod
    def load(cls, kb: KbSource = DEFAULT_KB, model: str | PathLike[str] | Model | None = None, **settings: Any) -> Self:
        """`settings` are the fields of `LinkerSettings`."""
        checked = LinkerSettings.of(**settings)
        check_device(checked.device)  # fail before any download or compiling
        vocabulary = load_vocabulary(kb, checked.types, checked.under)
        opened = model if isinstance(model, Model) else Model.open(model)
        return cls(Builder.of(vocabulary, opened, hardware_for(opened, checked)), checked)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write `kb` and `model` folders that need no cache and no network."""
        with writing_folder(Path(folder), "linker") as scratch:
            self.builder.indexes.save(scratch / KB_FOLDER)
            self.model.save(scratch / MODEL_FOLDER, standalone=True)

    @property
    def context_chars(self) -> int:
        """How much text on each side of a mention the linker can use."""
        return max(self.model.checkpoint.spec.input_format.context_chars, 100)

    def link(self, mentions: Iterable[str | Mention]) -> list[Link]:
        """Link mentions that have nothing to do with one another."""
        if isinstance(mentions, str | Mention):
            raise TypeError('link takes a list of mentions, such as link(["heart attack"])')
        return [link for [link] in self.link_documents([_as_mention(mention)] for mention in mentions)]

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
        return any(map(str.isalnum, text)) or len(self.kb.exact_names([normalize(text)])[0]) > 0

    def _link_round(self, documents: list[Sequence[Mention]]) -> Iterator[list[Link]]:
        flags = [list(map(self._is_linkable, document)) for document in documents]
        linkable = [list(compress(document, own)) for document, own in zip(documents, flags, strict=True)]
        queries, places, candidates = self.cascade(linkable)
        decided = decide(queries, candidates, self.settings.k, self.threshold)
        for own, own_places in zip(flags, places, strict=True):
            links = map(decided.__getitem__, own_places)
            yield [next(links) if flag else Link() for flag in own]


def _as_mention(mention: str | Mention) -> Mention:
    if not isinstance(mention, str | Mention):
        raise TypeError(f"a mention must be a str or a Mention, not {type(mention).__name__}")
    return Mention(mention) if isinstance(mention, str) else mention
