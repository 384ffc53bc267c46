"""Scoring what was found in raw text: by each document's set of concepts, and by exact span and id."""

from collections import Counter
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TextIO

from ..corpora.document import Document
from ..corpora.tabular import write_rows
from ..kb import Vocabulary
from ..kb.concept import comparable_id

_CONTEXT_CHARS = 80

Found = tuple[int, int, Sequence[str]]  # start, end and ids


class Counts(NamedTuple):
    right: int = 0
    found: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.right / max(1, self.found)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.gold)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.found + self.gold)

    def plus(self, found: AbstractSet[object], gold: AbstractSet[object]) -> Counts:
        return Counts(self.right + len(found & gold), self.found + len(found), self.gold + len(gold))

    def figures(self) -> dict[str, Any]:
        return self._asdict() | {"precision": self.precision, "recall": self.recall, "f1": self.f1}


class Mistake(NamedTuple):
    """A span and id that only the gold has, or only the predictions. Gold with no span has the offsets 0."""

    document: Document
    start: int
    end: int
    concept_id: str
    is_missed: bool


class RawTextScores(NamedTuple):
    concepts: Counts
    spans: Counts
    unplaced: int  # gold ids with no span, which count as missed spans
    outside_vocabulary: int  # gold ids, which count as missed
    mistakes: list[Mistake]

    def figures(self) -> dict[str, Any]:
        measures: dict[str, Any] = {"concepts": self.concepts.figures(), "spans": self.spans.figures()}
        measures |= {"concept_f1": self.concepts.f1, "span_f1": self.spans.f1}
        return measures | {"unplaced": self.unplaced, "outside_vocabulary": self.outside_vocabulary}


def score_raw_text(kb: Vocabulary, gold: Iterable[Document], predicted: Iterable[Iterable[Found]]) -> RawTextScores:
    """Micro figures, from the spans that were found in each document. Each id of a span counts on its own."""

    @cache
    def resolved(concept_id: str) -> tuple[str, bool]:
        row = kb.row_of(concept_id)
        return (comparable_id(concept_id), False) if row is None else (kb.ids[row], True)

    concepts, spans, counts, mistakes = Counts(), Counts(), Counter[str](), []
    for document, own in zip(gold, predicted, strict=True):
        found = {(start, end, resolved(one)[0]) for start, end, ids in own for one in ids}
        marked = [
            (note.start, note.end, one) for note in (*document.annotations, *document.unplaced) for one in note.ids
        ]
        wanted = {(start, end, resolved(one)[0]) for start, end, one in marked}
        unplaced = [one for note in document.unplaced for one in note.ids]
        # Several mentions of one concept can lack a span, and each is a span that was missed.
        repeats = len(unplaced) - len({resolved(one)[0] for one in unplaced})
        spans = spans._replace(gold=spans.gold + repeats).plus(found, wanted)
        concepts = concepts.plus({one for _, _, one in found}, {one for _, _, one in wanted})
        counts.update(unplaced=len(unplaced), outside=sum(not resolved(one)[1] for _, _, one in marked))
        mistakes += [Mistake(document, *span, span in wanted) for span in sorted(found ^ wanted)]
    return RawTextScores(concepts, spans, counts["unplaced"], counts["outside"], mistakes)


def context_of(document: Document, start: int, end: int) -> tuple[str, str]:
    return document.text[max(0, start - _CONTEXT_CHARS) : start], document.text[end : end + _CONTEXT_CHARS]


def write_mistakes(mistakes: Iterable[Mistake], kb: Vocabulary, stream: TextIO) -> None:
    def row(mistake: Mistake) -> tuple[object, ...]:
        document, start, end, concept_id, is_missed = mistake
        left, right = context_of(document, start, end)
        place = (start, end, left, document.text[start:end], right) if end else ("",) * 5
        name = kb[concept_id].canonical_name if concept_id in kb else ""
        return document.id, *place, concept_id, name, "missed" if is_missed else "not in gold"

    header = "document start end left mention right kb_id name error".split()
    write_rows(chain([header], map(row, mistakes)), stream)
