"""The `genbioel_finder` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..corpora.document import Annotation, Document
from ..corpora.ids import split_ids
from ..corpora.stored_links import store_link
from ..evaluation.raw_text import score_raw_text
from ..linking.link import Match
from ..linking.matches import composed, outermost
from .extensions import claim_kb_ents
from .linking_pipe import LinkingPipe


def _span(doc: Doc, match: Match) -> Span:
    span = doc.char_span(match.start, match.end, match.label, match.link.ids[0], alignment_mode="expand")
    assert span is not None
    return span


class GenBioELFinder(LinkingPipe[list[Match]]):
    """Finds the vocabulary's mentions and links them."""

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        self.linker.warm_up(finder=True)

    def predict(self, docs: Sequence[Doc]) -> list[list[Match]]:
        return self.linker.find([doc.text for doc in docs], nested=bool(self.spans_key))

    def _set_entities(self, doc: Doc, matches: list[Match]) -> None:
        outer = list(outermost(matches))
        spans = [_span(doc, match) for match in outer]
        if any(one.end > other.start for one, other in zip(spans, spans[1:], strict=False)):
            # Mentions that share a token become one entity, with the ids of all.
            widened = (
                one._replace(start=own.start_char, end=own.end_char) for one, own in zip(outer, spans, strict=True)
            )
            outer = composed(list(widened))[0]
            spans = [_span(doc, match) for match in outer]
        taken = {token: entity for entity in doc.ents for token in range(entity.start, entity.end)}
        kept, replaced = [], dict[int, Span]()
        for span, match in zip(spans, outer, strict=True):
            rivals = {token: taken[token] for token in range(span.start, span.end) if token in taken} if taken else {}
            if self.overwrite or not rivals:
                kept.append(span)
                replaced |= rivals
                store_link(span, self.name, match.link)
        if replaced:
            doc.set_ents([], outside=list({one.start: one for one in replaced.values()}.values()), default="unmodified")
        doc.set_ents(kept, default="unmodified")

    def _add_spans(self, doc: Doc, matches: list[Match], key: str) -> None:
        group = {(span.start, span.end, span.label, span.kb_id): span for span in doc.spans.get(key, ())}
        doc.spans.setdefault(key, [])
        for match in matches:
            span = _span(doc, match)
            if group.setdefault((span.start, span.end, span.label, span.kb_id), span) is span:
                doc.spans[key].append(span)
                store_link(span, self.name, match.link)

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[list[Match]]) -> None:
        claim_kb_ents()
        for doc, matches in zip(docs, predictions, strict=True):
            self._set_entities(doc, matches)
            if self.spans_key:
                self._add_spans(doc, matches, self.spans_key)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """By exact span and id. The texts are read afresh, since a predicted Doc may be a copy of its reference."""
        references = [example.reference for example in examples]
        gold = [
            Document(
                "",
                "",
                [
                    Annotation(one.start_char, one.end_char, ids=split_ids(one.kb_id_))
                    for one in self.spans_of(doc)
                    if self.settings.covers(one.label_)
                ],
            )
            for doc in references
        ]
        found = ([(one.start, one.end, one.link.ids) for one in own] for own in self.predict(references))
        counts = score_raw_text(self.kb, gold, found).spans
        scores = {"nel_micro_p": counts.precision, "nel_micro_r": counts.recall, "nel_micro_f": counts.f1}
        return dict(scores) if counts.gold else dict.fromkeys(scores)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        _ = self.linker.finder  # so that its index is saved too
        super().to_disk(path)
