"""Annotated text as a tagger needs it: a line at a time, with spans that BIO tags can express."""

import re
from bisect import bisect_right
from dataclasses import replace

from .document import Annotation, Document


def shifted(note: Annotation, by: int) -> Annotation:
    fragments = tuple((start + by, end + by) for start, end in note.fragments)
    return replace(note, start=note.start + by, end=note.end + by, fragments=fragments)


def lines_of(document: Document) -> list[tuple[int, Document]]:
    """Each line that is not empty, with its offset and the annotations that lie within it."""
    lines = [(line.start(), Document(document.id, line[0])) for line in re.finditer(r"[^\r\n]+", document.text)]
    starts = [start for start, _ in lines]
    for note in document.annotations:
        start, line = lines[bisect_right(starts, note.start) - 1]
        if start <= note.start and note.end <= start + len(line.text):
            line.annotations.append(shifted(note, -start))
    return lines


def is_continuous(note: Annotation, text: str) -> bool:
    """Fragments with only white space between them, as eHealth-KD writes every multi-word entity, are one span."""
    return not any(text[end:start].strip() for (_, end), (start, _) in zip(note.pieces, note.pieces[1:], strict=False))


def taggable(document: Document) -> list[Annotation]:
    """The continuous annotations, less any that overlaps a longer one."""
    kept: list[Annotation] = []
    taken: set[int] = set()
    for note in sorted(document.annotations, key=lambda note: (note.start - note.end, note.start)):
        if is_continuous(note, document.text) and taken.isdisjoint(range(note.start, note.end)):
            kept.append(replace(note, fragments=()))
            taken.update(range(note.start, note.end))
    return sorted(kept, key=lambda note: note.start)
