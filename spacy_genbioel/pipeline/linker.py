"""The `genbioel_linker` component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from ..core.fork import ForkSafeLock
from ..core.hardware import check_device
from ..corpora.stored_links import NIL, set_entity_id, store_link
from ..kb import Vocabulary
from ..linking.corrections import FILE_NAME, saved_sources
from ..linking.link import Link
from ..linking.linker import KB_FOLDER, MODEL_FOLDER, Linker
from ..linking.settings import LinkerSettings
from ..mentions.context import mentions_in
from .extensions import claim_kb_ents, register_extensions, scispacy_long_forms
from .scoring import score_links


class GenBioELLinker(Pipe):
    """Opens no file until it is first used, because `spacy.load` makes it before it calls `from_disk`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        kb: str,
        model: str | None,
        settings: LinkerSettings,
        spans_key: str | None = None,
        overwrite: bool = False,
    ) -> None:
        check_device(settings.device)
        register_extensions()
        self.name = name
        self.settings = settings
        self.spans_key = spans_key
        self.overwrite = overwrite
        self._nlp = nlp
        self._sources: tuple[str | Path, str | Path | None] = (kb, model)
        self._linker: Linker | None = None
        self._loading = ForkSafeLock()

    @property
    def linker(self) -> Linker:
        with self._loading:
            if self._linker is None:
                self._check_labels()
                self._linker = Linker.load(*self._sources, **self.settings.model_dump())
        return self._linker

    @property
    def kb(self) -> Vocabulary:
        return self.linker.kb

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

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        """Load now, rather than at the first text."""
        _ = self.linker

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def spans_of(self, doc: Doc) -> Sequence[Span]:
        return list(doc.spans.get(self.spans_key, ())) if self.spans_key else doc.ents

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

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.linker.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path).resolve()
        self._sources, self._linker = (folder / KB_FOLDER, folder / MODEL_FOLDER), None
        # The saved corrections stand for the files that they came from, unless an override names others.
        if (folder / FILE_NAME).exists() and saved_sources(folder / FILE_NAME) == self.settings.corrections:
            self.settings = self.settings.model_copy(update={"corrections": None})
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy loads for itself, and shares the vocabulary's pages."""
        return Pipe.__new__, (type(self),), vars(self) | {"_linker": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        register_extensions()
