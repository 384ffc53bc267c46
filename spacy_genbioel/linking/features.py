"""What the ranker knows about each (case, concept) pair."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..kb import Vocabulary
from ..kb.arrays import offsets_of, run_starts, spread, unpack
from ..kb.meanings import MeaningIndex
from ..kb.normalize import normalize, roots
from ..kb.word_vectors import WordVectors
from .cases import Case, Triage, is_short_form
from .labels import LabelTypes
from .proposals import Scored

Columns = dict[str, np.ndarray]

_WORST_LOG_PROB = -30.0
_NEAR_WORDS = 3
_AFTER_HEAD = re.compile(r", | of | in | \(")
_MOST_SYNONYMS = 12
_WORD_FEATURES = (
    "exact",
    "same_words",
    "is_short_form_of",
    "mention_words_found",
    "name_words_found",
    "completed_by_context",
    "lacks_code",
    "adds_code",
)


class Pairs(NamedTuple):
    """Rows sorted by owner, one for each concept that is proposed for it, with the concept's best synonym."""

    owners: np.ndarray
    synonyms: np.ndarray
    columns: Columns

    def for_slots(self, triage: Triage) -> "Pairs":
        """Pairs that belong to cases, repeated for each of their slots."""
        counts = np.bincount(self.owners, minlength=len(triage.cases))
        cases = np.array([slot.case for slot in triage.slots])
        slots, rows = spread(offsets_of(counts)[cases], counts[cases])
        return Pairs(slots, self.synonyms[rows], {name: column[rows] for name, column in self.columns.items()})


class _Words(NamedTuple):
    all: frozenset[str]
    codes: frozenset[str]  # numbers and single letters, as in "type 2" and "hepatitis B"


def _words(name: str) -> _Words:
    words = roots(name) or [name]
    return _Words(frozenset(words), frozenset([word for word in words if len(word) == 1 or word.isdecimal()]))


_words_of_name = lru_cache(maxsize=1 << 15)(_words)


def _head(text: str) -> list[str]:
    """The root of the main noun: "sore" in "Cold Sore", "Sore, Cold" and "sore of the lip"."""
    return roots(normalize(_AFTER_HEAD.split(text, 1)[0]))[-1:]


_head_of_synonym = lru_cache(maxsize=1 << 15)(_head)


def _neighbours(case: Case) -> frozenset[str]:
    _, left, right = case.query
    near = left.split()[-_NEAR_WORDS:] + right.split()[:_NEAR_WORDS]
    return _words(normalize(" ".join(near))).all if near else frozenset()


def _word_table(cases: list[Case], owners: np.ndarray, names: list[str]) -> np.ndarray:
    rows, last = [], -1
    for number, name in zip(owners.tolist(), names, strict=True):
        if number != last:
            case, last = cases[number], number
            (mention, mention_codes), neighbours = _words(case.name), _neighbours(case)
        words, codes = _words_of_name(name)
        shared = len(mention & words)
        rows.append(
            (
                name == case.name,
                mention == words,
                name == case.short_form,
                shared / len(mention),
                shared / len(words),
                bool(neighbours) and shared < len(words) and words - mention <= neighbours,
                not mention_codes <= codes,
                not codes <= mention_codes,
            )
        )
    return np.array(rows, np.float32)


class Features:
    def __init__(self, kb: Vocabulary, meanings: MeaningIndex, word_vectors: WordVectors, labels: LabelTypes) -> None:
        self._kb = kb
        self._meanings = meanings
        self._word_vectors = word_vectors
        self._labels = labels

    def pairs(self, cases: list[Case], vectors: np.ndarray, keys: np.ndarray, scored: Scored | None = None) -> Pairs:
        """Features for sorted (case, name) keys. A concept has the best value among its names there."""
        kb, (of_case, names) = self._kb, unpack(keys)
        table = np.column_stack(
            [
                _word_table(cases, of_case, kb.names.texts(names)),
                kb.lexical.compare([case.name for case in cases], of_case, names),
                self._meanings.cosines(vectors, of_case, names),
            ]
        )
        features = (*_WORD_FEATURES, "cosine", "mention_grams_found", "name_grams_found", "meaning")
        by_name = dict(zip(features, table.T, strict=True))
        fit = 100 * by_name["exact"] + by_name["cosine"] + by_name["meaning"]

        rows, synonyms = kb.name_synonyms.gather(names)
        pair_keys = of_case[rows] << 32 | kb.synonym_concepts[synonyms]
        order = np.lexsort((-fit[rows], pair_keys))
        rows, synonyms, starts = rows[order], synonyms[order], run_starts(pair_keys[order])
        owners, concepts = unpack(pair_keys[order[starts]])
        is_exact = by_name["exact"][rows] > 0
        is_canonical = kb.first_synonym[kb.synonym_concepts[synonyms]] == synonyms

        columns = dict(zip(features, np.maximum.reduceat(table[rows], starts).T, strict=True))
        columns |= {name: by_name[name][rows[starts]] for name in ("lacks_code", "adds_code")}
        heads, texts = [_head(case.query.mention) for case in cases], kb.synonyms.texts(synonyms[starts])
        columns["same_head"] = np.array(
            [_head_of_synonym(text) == heads[owner] for owner, text in zip(owners.tolist(), texts, strict=True)]
        )
        columns["name_is_shared"] = (np.bincount(owners, columns["exact"]) > 1)[owners]
        columns["canonical"] = is_canonical[starts]
        columns["annotated_uses"] = np.log1p(np.add.reduceat(kb.synonym_uses[synonyms] * is_exact, starts))
        columns |= self._concept_columns(cases, vectors, owners, concepts, columns["exact"] > 0)
        has_head = columns["same_head"] & ~columns["label_disagrees"]
        columns["share_of_head"] = has_head / np.maximum(1, np.bincount(owners, has_head))[owners]
        if scored:
            log_probs = np.maximum(scored.log_probs, _WORST_LOG_PROB)[rows]
            # A shared name scores the same for all its concepts, so their other names must tell them apart.
            rivals = np.maximum.reduceat(np.where(is_exact & ~is_canonical, _WORST_LOG_PROB, log_probs), starts)
            columns |= {
                "log_prob": np.maximum.reduceat(log_probs, starts),
                "mean_log_prob": np.maximum.reduceat(np.maximum(scored.log_probs / scored.lengths, -10)[rows], starts),
                "other_name_log_prob": (1 - rivals / _WORST_LOG_PROB) * columns["exact"],
            }
        return Pairs(owners, synonyms[starts], columns)

    def _concept_columns(
        self, cases: list[Case], vectors: np.ndarray, owners: np.ndarray, concepts: np.ndarray, is_exact: np.ndarray
    ) -> Columns:
        """The features that do not depend on which of a concept's names was proposed."""
        kb, firsts = self._kb, self._kb.first_synonym[concepts]
        counts = np.minimum(kb.first_synonym[concepts + 1] - firsts, _MOST_SYNONYMS)
        rows, synonyms = spread(firsts, counts)
        names = kb.synonym_names[synonyms]
        cosines, starts = self._meanings.cosines(vectors, owners[rows], names), offsets_of(counts)[:-1]
        labels = {label: number for number, label in enumerate({case.label for case in cases})}
        label_of = np.array([labels[case.label] for case in cases])[owners]

        context_meaning = np.zeros(len(concepts))
        if is_exact.any():
            contexts = [normalize(" ".join(left.split()[-6:] + right.split()[:6])) for (_, left, right), *_ in cases]
            asked = (is_exact & np.array(list(map(bool, contexts)))[owners])[rows]
            around = self._meanings.cosines(
                self._word_vectors.embed(contexts).numpy(), owners[rows[asked]], names[asked]
            )
            context_meaning = np.bincount(rows[asked], around, len(concepts)) / counts
        return {
            "best_meaning": np.maximum.reduceat(cosines, starts),
            "mean_meaning": np.add.reduceat(cosines, starts) / counts,
            "context_meaning": context_meaning,
            "synonym_count": np.log(counts),
            "label_disagrees": self._labels.disagree(list(labels), label_of, concepts),
            "mention_unknown": self._word_vectors.unknown_share(case.name for case in cases)[owners],
            "mention_length": np.log([min(len(case.name), 60) + 1 for case in cases])[owners],
            "mention_is_short_form": np.array([is_short_form(case.query.mention) for case in cases])[owners],
        }
