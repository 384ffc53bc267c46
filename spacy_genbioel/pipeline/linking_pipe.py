"""What the linker and the finder share as components: settings, loading and saving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from ..core.fork import ForkSafeLock
from ..core.hardware import check_device
from ..kb import Vocabulary
from ..linking.corrections import FILE_NAME, saved_sources
from ..linking.linker import KB_FOLDER, MODEL_FOLDER, Linker
from ..linking.settings import LinkerSettings
from .extensions import register_extensions


class LinkingPipe[Prediction](Pipe):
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
        """Called once, before loading."""

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Prediction]) -> None:
        raise NotImplementedError

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        """Load and compile now, rather than at the first text."""
        self.linker.warm_up()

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
