"""The `genbioel_tagger` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from torch import Tensor

from ..core.files import read_versioned_json
from ..tagger import crf
from .tagger_model import head_of

FORMAT_VERSION = 1
_TOKENS_PER_BATCH = 1024
_BLOCKED_OR_INSIDE = (1, 3)  # values of Token.ent_iob


def _by_length(docs: Sequence[Doc]) -> Iterator[list[int]]:
    """The places of the Docs that have tokens, in batches of like lengths."""
    batch: list[int] = []
    for place in sorted((place for place, doc in enumerate(docs) if len(doc)), key=lambda place: len(docs[place])):
        if batch and (len(batch) + 1) * len(docs[place]) > _TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


def _score(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    return get_ner_prf(examples)


class GenBioELTagger(TrainablePipe):
    def __init__(self, vocab: Vocab, model: Model, name: str = "genbioel_tagger") -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"format_version": FORMAT_VERSION, "labels": []}
        self.scorer = _score

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "GenBioELTagger.initialize")
        found = labels or sorted({entity.label_ for example in get_examples() for entity in example.reference.ents})
        if not found:
            raise ValueError(f"{self.name}: the training data has no entities to take labels from")
        self.cfg["labels"] = list(found)
        head_of(self.model).resize(2 * len(found) + 1)
        self.model.initialize(X=[next(example.predicted for example in get_examples() if len(example.predicted))])

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        read_versioned_json(Path(path) / "cfg", FORMAT_VERSION)
        super().from_disk(path, exclude=exclude)
        return self

    def predict(self, docs: Iterable[Doc]) -> list[list[int]]:
        """Each Doc's tags. Tokens of an entity that is already set stay outside the new ones."""
        docs = list(docs)
        paths: list[list[int]] = [[] for _ in docs]
        for places in _by_length(docs):
            batch = [docs[place] for place in places]
            emissions, transitions = self.model.predict(batch)
            allowed = torch.ones_like(emissions, dtype=torch.bool)
            for row, doc in enumerate(batch):
                allowed[row, [token.i for token in doc if token.ent_iob in _BLOCKED_OR_INSIDE], crf.OUTSIDE + 1 :] = (
                    False
                )
            found = crf.best_paths(crf.restrict(emissions, allowed), transitions.detach(), _lengths(batch, emissions))
            for place, path in zip(places, found, strict=True):
                paths[place] = path
        return paths

    def set_annotations(self, docs: Iterable[Doc], paths: list[list[int]]) -> None:
        for doc, path in zip(docs, paths, strict=True):
            spans = [_trimmed(Span(doc, start, end, self.labels[label])) for start, end, label in crf.spans_of(path)]
            doc.set_ents([*doc.ents, *filter(None, spans)])

    def _allowed_tags(self, examples: list[Example], like: Tensor) -> Tensor:
        """A token whose gold tag is unknown, or does not align with it, may have any."""
        allowed = torch.ones_like(like, dtype=torch.bool)
        for row, example in enumerate(examples):
            for place, biluo in enumerate(example.get_aligned_ner()):
                kind, _, label = (biluo or "-").partition("-")
                if kind == "O":
                    tag = crf.OUTSIDE
                elif label in self.labels:
                    tag = (crf.begin_tag if kind in "BU" else crf.inside_tag)(self.labels.index(label))
                else:
                    continue
                allowed[row, place] = False
                allowed[row, place, tag] = True
        return allowed

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = [example for example in examples if len(example.predicted)]
        if not examples:
            return losses
        set_dropout_rate(self.model, drop)
        docs = [example.predicted for example in examples]
        scores, backprop = self.model.begin_update(docs)
        emissions, transitions = (part.detach().requires_grad_() for part in scores)
        allowed = self._allowed_tags(examples, emissions)
        loss = -crf.log_likelihood(emissions, transitions, _lengths(docs, emissions), allowed).sum() / sum(
            map(len, docs)
        )
        backprop(torch.autograd.grad(loss, (emissions, transitions)))
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss.item()
        return losses


def _lengths(docs: Sequence[Doc], like: Tensor) -> Tensor:
    return torch.tensor(list(map(len, docs)), device=like.device)


def _trimmed(span: Span) -> Span | None:
    """The span without white space at its ends, which the encoder does not see."""
    words = [token.i for token in span if not token.is_space]
    return Span(span.doc, words[0], words[-1] + 1, span.label) if words else None
