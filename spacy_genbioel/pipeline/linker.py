"""The `genbioel_linker` component."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..corpora.stored_links import NIL, set_entity_id, store_link
from ..linking.link import Link
from ..mentions.context import mentions_in
from .extensions import claim_kb_ents, scispacy_long_forms
from .linking_pipe import LinkingPipe
from .scoring import score_links


class GenBioELLinker(LinkingPipe[dict[int, Link]]):
    """Links the spans that the components before it have found."""

    def _check_labels(self) -> None:
        nlp, wanted = self._nlp, self.settings.labels
        assigned = "doc.spans" if self.spans_key else "doc.ents"
        offered = {
            label
            for name, pipe in takewhile(lambda entry: entry[1] is not self, nlp.pipeline)
            if assigned in nlp.get_pipe_meta(name).assigns
            for label in getattr(pipe, "labels", ())
        }
        if wanted and offered and not any(map(self.settings.covers, offered)):
            warnings.warn(
                f"{self.name} will link nothing: its labels are {sorted(wanted)}, but the components before it "
                f"give {sorted(offered)}",
                stacklevel=2,
            )

    def link_spans(self, docs: Sequence[Doc], spans: Sequence[Sequence[Span]]) -> list[list[Link]]:
        """Link some spans of each Doc, whatever ids they have."""
        linker = self.linker
        documents = (
            mentions_in(
                doc.text if own else "",
                [(span.start_char, span.end_char, span.label_) for span in own],
                linker.context_chars,
                scispacy_long_forms(doc),
            )
            for doc, own in zip(docs, spans, strict=True)
        )
        return list(linker.link_documents(documents))

    def predict(self, docs: Sequence[Doc]) -> list[dict[int, Link]]:
        """For each Doc, the links of the spans to be linked, by their place among its spans."""
        chosen = [
            {
                place: span
                for place, span in enumerate(self.spans_of(doc))
                if (self.overwrite or span.kb_id_ in ("", NIL)) and self.settings.covers(span.label_)
            }
            for doc in docs
        ]
        links = self.link_spans(docs, [list(spans.values()) for spans in chosen])
        return [dict(zip(spans, own, strict=True)) for spans, own in zip(chosen, links, strict=True)]

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[dict[int, Link]]) -> None:
        claim_kb_ents()  # making scispaCy's linker replaces it
        for doc, links in zip(docs, predictions, strict=True):
            spans = self.spans_of(doc)
            for place, link in links.items():
                span = spans[place]
                if self.spans_key:
                    span.kb_id_ = link.id or NIL
                    doc.spans[self.spans_key][place] = span
                else:
                    set_entity_id(span, link.id or NIL)
                store_link(span, self.name, link)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        def spans_of(doc: Doc) -> list[Span]:
            return [span for span in self.spans_of(doc) if self.settings.covers(span.label_)]

        return score_links(list(examples), self.kb, spans_of, self.link_spans)
