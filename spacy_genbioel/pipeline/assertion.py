"""The `genbioel_assertion` component."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from ..core.output import writing_folder
from ..corpora.stored_links import link_of, store_assertion
from ..mentions.assertion import Asserter, Cues
from .annotating import matched_name
from .extensions import register_extensions

_RECORD = "cues.json"
_FORMAT_VERSION = 1


class GenBioELAssertion(Pipe):
    """Marks the entities and the spans of every group. A file of cues is opened at first use, as a vocabulary is."""

    def __init__(self, name: str, cues: Cues | str | None = None, language: str | None = None) -> None:
        Asserter(None if isinstance(cues, str) else cues, language)  # refuses a bad setting at `add_pipe`
        register_extensions()
        self.name, self._cues, self._language = name, cues, language

    @cached_property
    def asserter(self) -> Asserter:
        return Asserter(self._cues, self._language)

    def initialize(self, get_examples: Any = None, *, nlp: Any = None) -> None:
        _ = self.asserter

    def __call__(self, doc: Doc) -> Doc:
        # Each group on its own, since one of sentences or sections would hide every cue. The entities come last.
        groups = [spans for spans in map(list, (*doc.spans.values(), doc.ents)) if spans]
        text = doc.text if groups else ""
        for spans in groups:
            offsets = [(span.start_char, span.end_char) for span in spans]
            assertions = self.asserter(text, offsets, [matched_name(link_of(span)) for span in spans])
            for span, assertion in zip(spans, assertions, strict=True):
                store_assertion(span, assertion)
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with writing_folder(Path(path), "assertion") as scratch:
            write_json(scratch / _RECORD, {"format_version": _FORMAT_VERSION, "cues": self.asserter.cues})

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        cues = read_versioned_json(record := Path(path, _RECORD), _FORMAT_VERSION).get("cues")
        if not isinstance(cues, dict):
            raise InputError("is damaged: it holds no cues", record)
        self.asserter = Asserter(cues, self._language)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.asserter.cues, self._language)
