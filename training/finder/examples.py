"""Proposed spans with their features, and whether each is a marked mention."""

from functools import cache
from typing import NamedTuple

import numpy as np

from spacy_genbioel.evaluation.recall import gold_rows
from spacy_genbioel.finding.features import SpanFeatures, neighbours
from spacy_genbioel.finding.proposals import KIND, NAME, NO_NAME, RUN, is_plain
from spacy_genbioel.finding.spans import Spans
from spacy_genbioel.linking.examining import Examiner

from .material import Material

_RUNS_PER_MENTION = 12  # of those that touch no mention; the rest are left out, and these count for them
_NAMES_PER_MENTION = 6


class Examples(NamedTuple):
    features: np.ndarray
    words: np.ndarray  # [spans, neighbours, 2]: rows of the vectors and of the endings, or -1 for no word
    targets: np.ndarray
    weights: np.ndarray


class _Judged(NamedTuple):
    is_marked: np.ndarray  # a mention has its bounds
    is_right: np.ndarray  # and its concept
    is_inside: np.ndarray  # it lies within a mention
    is_inside_unknown: np.ndarray  # within a phrase of which the vocabulary has no concept
    is_chemical: np.ndarray  # by that mention's label
    touches: np.ndarray
    touches_own: np.ndarray  # a mention of its concept


def _judge(material: Material, spans: Spans, concepts: np.ndarray) -> _Judged:
    rows_of = cache(lambda ids: gold_rows(material.kb, ids))
    notes = []
    for document in material.documents:
        notes.append({})
        for note in document.annotations:
            for block in range(note.start // 64, note.end // 64 + 1):
                notes[-1].setdefault(block, []).append((note.start, note.end, note.label.lower(), rows_of(note.ids)))
    table = np.zeros((len(spans), len(_Judged._fields)), bool)
    for row, ((document, start, end), concept) in enumerate(zip(spans.offsets(), concepts.tolist(), strict=True)):
        for block in range(start // 64, end // 64 + 1):
            for first, last, label, gold in notes[document].get(block, ()):
                if first < end and start < last:
                    is_same, is_inside = (first, last) == (start, end), first <= start and end <= last
                    is_own = concept in gold
                    table[row] |= (
                        is_same and bool(gold),
                        is_same and is_own,
                        is_inside,
                        is_inside and not gold,
                        is_same and label == "chemical",
                        True,
                        is_own,
                    )
    return _Judged(*table.T)


def _words(spans: Spans) -> np.ndarray:
    around = np.array([neighbours(one, spans.tokens.breaks, spans.rows) for one in spans.table], np.int64).reshape(
        -1, 4
    )
    return np.where(around[..., None] > 0, spans.words.model_rows[around], -1).astype(np.int32)


def _is_known(material: Material, spans: Spans, judged: _Judged, concepts: np.ndarray) -> np.ndarray:
    """Whether the corpus says anything of each span. A name in a phrase that has no id may well be a mention."""
    is_named = (spans.table[:, NAME] != NO_NAME) & is_plain(spans.table)
    unknown = judged.is_inside_unknown & is_named
    if material.unmarked is not None:
        unknown |= material.unmarked[concepts] & (concepts >= 0) & ~judged.is_inside
    return judged.is_marked | ~unknown


def _repeats(spans: Spans) -> np.ndarray:
    """A wording that is used often counts for more, but not in proportion."""
    wordings = [text.lower() for text in spans.wordings(spans.offsets())]
    _, which, counts = np.unique(np.array(list(map(hash, wordings)), np.int64), return_inverse=True, return_counts=True)
    return counts[which] ** -0.3


def gate_examples(material: Material, examiner: Examiner) -> Examples:
    """A name inside a longer mention is left out: the gate says whether it would be a mention on its own."""
    kb, rng = material.kb, np.random.default_rng(0)
    spans = examiner.propose([document.text for document in material.documents])
    describe, names = SpanFeatures(spans, examiner.propose.lexicon, examiner.names), spans.table[:, NAME]
    concepts = np.where(names != NO_NAME, kb.synonym_concepts[kb.first_synonyms_of(names.clip(0))], -1)
    judged, is_run, has_gap = _judge(material, spans, concepts), spans.table[:, KIND] == RUN, ~is_plain(spans.table)
    targets = np.where(has_gap, judged.is_right, judged.is_marked)
    is_nested = judged.is_inside & ~judged.is_marked & (names != NO_NAME) & ~has_gap
    is_known, chances = _is_known(material, spans, judged, concepts) & ~is_nested, np.ones(len(spans))
    for kind, most in (
        (is_run & ~judged.touches, _RUNS_PER_MENTION),
        (is_run & judged.touches, 3),
        (~is_run, _NAMES_PER_MENTION),
    ):
        wrong = kind & ~targets & is_known
        chances[wrong] = min(1, most * max(targets.sum(), 200) / max(1, wrong.sum()))
    is_kept = is_known & (rng.random(len(spans)) < chances)
    kept, outputs = (
        spans.take(is_kept),
        [~judged.is_chemical, judged.is_chemical] if examiner.propose.model.labels else [True],
    )
    targets = np.column_stack([targets & output for output in outputs])
    weights = material.weight * _repeats(kept) / chances[is_kept]
    return Examples(describe(kept.table).astype(np.float16), _words(kept), targets[is_kept], weights)


def chooser_examples(material: Material, examiner: Examiner) -> Examples:
    examined = examiner([document.text for document in material.documents])
    spans, concepts = examined.spans, examined.links.concept
    judged = _judge(material, spans, concepts)
    is_kept = _is_known(material, spans, judged, concepts)
    features = np.hstack([examined.describe(spans.table), examiner.link_features(examined)])[is_kept]
    targets = np.column_stack([judged.is_right, judged.touches_own])[is_kept]
    kept = spans.take(is_kept)
    return Examples(features.astype(np.float16), _words(kept), targets, material.weight * _repeats(kept))
