"""Reviewed files among the training data. Their verdicts hold for the whole of it, wording by wording."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.files import Source
from ..core.workbooks import is_workbook
from ..corpora.document import Annotation, Document
from ..corpora.folders import input_files
from ..corpora.gold import document_mentions
from ..corpora.reading import InputOptions, OnFault, read_corpus, read_files
from ..kb import Vocabulary
from ..linking.corrections import Corrections, Review, ReviewChecker
from ..linking.corrections.merging import merged
from ..linking.corrections.reading import RowFaults, decided, is_json, reviews_in
from ..linking.link import ACCEPT

_ID_COLUMN = re.compile(rb"kb[ _-]?id", re.IGNORECASE)


class TrainingData(NamedTuple):
    corpus: list[Document]
    dev: list[Document]
    corrections: Corrections


class _Part(NamedTuple):
    """What a path gives."""

    documents: list[Document]
    only_settled: bool = False  # its reviewer marked what is right, so a link with no verdict is unchecked


def _as_document(review: Review) -> Document:
    text = review.long_form or review.wording
    return Document(review.place, text, [Annotation(0, len(text), ids=review.ids)], is_prose=False)


class _Reader:
    def __init__(self, kb: Vocabulary, format: str | None, spans_key: str | None, on_fault: OnFault) -> None:
        self.reviews: list[Review] = []
        self.faults = RowFaults()
        self._kb = kb
        self._check = ReviewChecker(kb)
        self._options = InputOptions(format, spans_key=spans_key, annotated=True)
        self._on_fault = on_fault

    def _corpus(self, path: Path) -> list[Document]:
        return read_corpus([path], self._options.format, self._options.spans_key, self._on_fault)

    def _reviewed(self, path: Path) -> _Part | None:
        """None for a file that is learnt whole, as a corpus, though any edits and rejections in it count."""
        source = Source(path)
        try:
            if source.is_pipe or not (is_workbook(source) or is_json(source) or _has_id_column(source)):
                return None
            reviews = reviews_in(source, on_bad_line=lambda _: None)  # the corpus reader names it
            first = next(reviews)
        except InputError, StopIteration:  # it is in another format, or nobody has reviewed it
            return None
        # In any corpus, an annotator's id can be one that the vocabulary lacks.
        usable = (one for one in chain([first], reviews) if not one.is_edit or all(map(self._kb.__contains__, one.ids)))
        self.reviews += (own := decided(usable, self._check, self.faults))
        accepted = [one for one in own if one.verdict == ACCEPT]
        if first.span is not None and all(one.is_edit for one in accepted):
            return None
        has_context = first.span is not None and is_json(source)
        return _Part(self._corpus(path) if has_context else list(map(_as_document, accepted)), only_settled=True)

    def __call__(self, path: Path) -> list[_Part]:
        files = input_files([path])
        reviewed = {file.path: part for file in files if not file.fault and (part := self._reviewed(file.path))}
        self.faults.raise_if_any()  # a misspelt rejection must not be learnt as right
        if not reviewed:
            return [_Part(self._corpus(path))]
        others = read_files((file for file in files if file.path not in reviewed), self._options, self._on_fault)
        return [*reviewed.values(), _Part(list(others))]


def _has_id_column(source: Source) -> bool:
    return bool(_ID_COLUMN.search(source.start().replace(b"\0", b"")))  # with or without UTF-16's zeros


def _corrected(document: Document, corrections: Corrections, kb: Vocabulary, only_settled: bool) -> Document:
    notes = []
    for note, mention in zip(document.annotations, document_mentions(document, document.annotations, 0), strict=True):
        correction, ids = corrections.of_mention(mention, kb), () if only_settled else note.ids
        if correction and correction.verdict:
            ids = correction.accepted
        elif correction:
            ids = tuple(one for one in ids if one not in kb or kb[one].id not in correction.rejected)
        notes.append(note if ids == note.ids else replace(note, ids=ids, parts=()))
    return replace(document, annotations=notes)


def read_training_data(
    train: Sequence[Path],
    dev: Sequence[Path],
    kb: Vocabulary,
    format: str | None,
    spans_key: str | None,
    on_fault: OnFault,
) -> TrainingData:
    """Rows that conflict go to `on_fault`, and settle nothing."""
    read = _Reader(kb, format, spans_key, on_fault)
    splits = [[part for path in paths for part in read(path)] for paths in (train, dev)]
    corrections = Corrections(merged(read.reviews, on_fault))
    if corrections:
        settled = sum(bool(one.accepted) for one in corrections)
        print(f"Reviewed wordings: {settled:,} accepted, {len(corrections) - settled:,} turned down", file=sys.stderr)
    corpus, held_out = (
        [
            _corrected(document, corrections, kb, part.only_settled) if corrections else document
            for part in parts
            for document in part.documents
        ]
        for parts in splits
    )
    return TrainingData(corpus, held_out, corrections)
