"""The measure of eHealth-KD's subtask A."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..corpora.document import Annotation


class _Phrase(NamedTuple):
    spans: tuple[tuple[int, int], ...]
    label: str


@dataclass
class Counts:
    correct: int = 0
    incorrect: int = 0
    partial: int = 0
    spurious: int = 0
    missing: int = 0

    def figures(self) -> dict[str, float]:
        points, matched = self.correct + self.partial / 2, self.correct + self.incorrect + self.partial
        precision, recall = points / max(1, matched + self.spurious), points / max(1, matched + self.missing)
        f1 = 2 * precision * recall / (precision + recall) if points else 0.0
        return vars(self) | {"precision": precision, "recall": recall, "f1": f1}


def _by_sentence(text: str, annotations: list[Annotation]) -> dict[int, list[_Phrase]]:
    line_starts = [match.end() for match in re.finditer("\n", text)]
    sentences = defaultdict(list)
    for note in annotations:
        words = tuple(word.span() for word in re.compile("[^ ]+").finditer(text, note.start, note.end))
        sentences[bisect_right(line_starts, note.start)].append(_Phrase(note.fragments or words, note.label))
    return sentences


def _overlap(one: _Phrase, other: _Phrase) -> bool:
    return one.label == other.label and any(a < d and c < b for a, b in one.spans for c, d in other.spans)


def _match(gold: list[_Phrase], predicted: list[_Phrase], agree: Callable[[_Phrase, _Phrase], bool]) -> int:
    """Pair each predicted phrase with the first gold one that agrees, and take both out."""
    before = len(gold)
    for phrase in list(predicted):
        if partner := next((other for other in gold if agree(phrase, other)), None):
            gold.remove(partner)
            predicted.remove(phrase)
    return before - len(gold)


def score_entities(text: str, gold: list[Annotation], predicted: list[Annotation]) -> Counts:
    """`text` has a sentence on each line."""
    counts, gold_sentences, predicted_sentences = (
        Counts(),
        _by_sentence(text, gold),
        _by_sentence(text, predicted),
    )
    for line in gold_sentences.keys() | predicted_sentences.keys():
        own, found = sorted(gold_sentences[line]), sorted(predicted_sentences[line])
        counts.correct += _match(own, found, lambda one, other: one == other)
        counts.incorrect += _match(own, found, lambda one, other: one.spans == other.spans)
        counts.partial += _match(own, found, _overlap)
        counts.spurious += len(found)
        counts.missing += len(own)
    return counts
