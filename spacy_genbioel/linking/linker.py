"""The linker on plain strings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..core.hardware import Hardware
from ..core.output import writing_folder
from ..generator.checkpoint import Checkpoint
from ..generator.generator import Generator
from ..kb import DEFAULT_KB, KbSource, Vocabulary, load_vocabulary
from ..kb.normalize import normalize
from ..mentions.context import mentions_in
from ..mentions.mention import MAX_MENTION_CHARS, Mention
from .classifier import Classifier, copy_classifier
from .generative import GenerativeLinking
from .hybrid import HybridLinking
from .indexes import Indexes
from .link import Link, Ranking
from .precedents import Precedents
from .ranker import Ranker
from .settings import LinkerSettings

_MENTIONS_PER_ROUND = 20_000
KB_FOLDER, MODEL_FOLDER = "kb", "model"


class Linker:
    """Links mentions to the concepts of `kb`. Threads can share one."""

    def __init__(self, kb: Vocabulary, checkpoint: Checkpoint, settings: LinkerSettings) -> None:
        self.kb = kb
        self.settings = settings
        self.indexes = Indexes.of(kb, checkpoint)
        is_hybrid = settings.mode == "hybrid"
        # 8 bits were measured to cost nothing only there, and only for the default model's kind.
        prefer_int8 = is_hybrid and checkpoint.spec.log_normalizer is not None
        hardware = Hardware.choose(settings.device, settings.precision, prefer_int8)
        self.generator = Generator(checkpoint, self.indexes.trie(), hardware)
        self.ranker = Ranker.open(checkpoint.folder)
        classifier = Classifier.open(checkpoint.folder, hardware) if is_hybrid else None
        self.method = (
            HybridLinking(self.indexes, self.generator, self.ranker, classifier, settings.k)
            if is_hybrid
            else GenerativeLinking(kb, self.generator, settings.k)
        )
        self.calibrated = is_hybrid and self.ranker.calibrated
        default_threshold = self.ranker.threshold if self.calibrated else 0.0
        self.threshold = default_threshold if settings.threshold is None else settings.threshold

    @classmethod
    def load(cls, kb: KbSource = DEFAULT_KB, model: str | PathLike[str] | None = None, **settings: Any) -> Self:
        """`settings` are `mode`, `labels`, `types`, `k`, `threshold`, `device` and `precision`."""
        checked = LinkerSettings.of(**settings)
        Hardware.choose(checked.device)  # fail before any download or compiling
        return cls(load_vocabulary(kb, checked.types), Checkpoint.open(model), checked)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write `kb` and `model` folders that need no cache and no network."""
        checkpoint = self.generator.checkpoint
        with writing_folder(Path(folder), "linker") as scratch:
            self.indexes.save_with_vocabulary(scratch / KB_FOLDER)
            with writing_folder(scratch / MODEL_FOLDER, "model") as model:
                checkpoint.save_whole(model, checkpoint.weights())
                self.indexes.word_vectors.save(model)
                self.ranker.save(model)
                Precedents.open(checkpoint.folder).save(model)
                copy_classifier(checkpoint.folder, model)

    @property
    def context_chars(self) -> int:
        """How much text on each side of a mention the linker can use."""
        return max(self.generator.codec.format.context_chars, 100)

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
        for own, ranked in zip(flags, self.method.rank(linkable), strict=True):
            links = map(self._decide, ranked)
            yield [next(links) if flag else Link() for flag in own]

    def _decide(self, ranking: Ranking) -> Link:
        answers = ranking.candidates[: ranking.parts]
        return Link(ranking.candidates, tuple(one.id for one in answers if one.score >= self.threshold))


def _as_mention(mention: str | Mention) -> Mention:
    if not isinstance(mention, str | Mention):
        raise TypeError(f"a mention must be a str or a Mention, not {type(mention).__name__}")
    return Mention(mention) if isinstance(mention, str) else mention
