"""What the ranker knows about each (case, concept) pair."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import offsets_of, run_starts, spread, unpack
from ..core.kernels import compiled
from ..embeddings.index import MeaningIndex
from ..embeddings.texts import WORD_FEATURES, word_table
from ..kb import Vocabulary
from .labels import LabelTypes
from .proposals import Scored
from .questions import Questions

Columns = dict[str, np.ndarray]

_WORST_LOG_PROB = -30.0
_MOST_SYNONYMS = 12
_WIDEST_LEAD = 0.4
_NAME_FEATURES = (*WORD_FEATURES, "cosine", "mention_grams_found", "name_grams_found", "exact", "is_short_form_of")
# These count against a name, so a concept has those of its best name.
_FAULTS = ("lacks_code", "adds_code", "mention_unaligned", "name_unaligned")


class Pairs(NamedTuple):
    """Rows sorted by owner, one for each concept that is proposed for it, with the concept's best synonym."""

    owners: np.ndarray
    synonyms: np.ndarray
    columns: Columns


@compiled
def _lead(owners: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How far each row is ahead of its owner's other rows, if it is."""
    firsts, seconds = np.zeros(owners[-1] + 1, np.float32), np.zeros(owners[-1] + 1, np.float32)
    for row, owner in enumerate(owners):
        seconds[owner] = max(seconds[owner], min(firsts[owner], values[row]))
        firsts[owner] = max(firsts[owner], values[row])
    leads = np.empty(len(owners), np.float32)
    for row, owner in enumerate(owners):
        leads[row] = min(max(values[row] - seconds[owner], 0), _WIDEST_LEAD)
    return leads


class Features:
    def __init__(self, kb: Vocabulary, meanings: MeaningIndex, labels: LabelTypes) -> None:
        self._kb = kb
        self._meanings = meanings
        self._labels = labels

    def pairs(self, questions: Questions, keys: np.ndarray, scored: Scored | None = None) -> Pairs:
        """Features for sorted (case, name) keys. A concept has the best value among its names there."""
        kb, (of_case, names) = self._kb, unpack(keys)
        parts = (
            word_table(questions.wordings, questions.vectors, of_case, self._meanings.names, names),
            kb.lexical.compare(questions.texts, of_case, names),
            questions.exact_names[of_case] == names[:, None],
        )
        table = np.concatenate(parts, axis=1)
        by_name = dict(zip(_NAME_FEATURES, table.T, strict=True))
        fit = 100 * by_name["exact"] + by_name["cosine"] + by_name["meaning"]

        rows, synonyms = kb.name_synonyms.gather(names)
        concepts = kb.synonym_concepts[synonyms]
        pair_keys = of_case[rows] << 32 | concepts
        order = np.lexsort((-fit[rows], pair_keys))
        rows, synonyms, concepts, starts = rows[order], synonyms[order], concepts[order], run_starts(pair_keys[order])
        best = rows[starts]
        owners, is_exact, is_canonical = (
            of_case[best],
            by_name["exact"][rows] > 0,
            kb.first_synonym[concepts] == synonyms,
        )

        columns = dict(zip(_NAME_FEATURES, np.maximum.reduceat(table[rows], starts).T, strict=True))
        columns |= {name: by_name[name][best] for name in _FAULTS}
        columns["same_head"] = self._meanings.heads[names[best]] == questions.heads[owners]
        columns["name_is_shared"] = (np.bincount(owners, columns["exact"]) > 1)[owners]
        columns["canonical"] = is_canonical[starts]
        columns["annotated_uses"] = np.log1p(np.add.reduceat(kb.synonym_uses[synonyms] * is_exact, starts))
        columns |= self._concept_columns(questions, owners, concepts[starts], columns["exact"] > 0)
        columns |= {name: column[owners] for name, column in questions.columns.items()}
        has_head = columns["same_head"] & ~columns["label_disagrees"]
        columns["share_of_head"] = has_head / np.maximum(1, np.bincount(owners, has_head))[owners]
        if not scored:
            columns |= {f"{name}_lead": _lead(owners, columns[name]) for name in ("meaning", "cosine")}
        else:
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
        self, questions: Questions, owners: np.ndarray, concepts: np.ndarray, is_exact: np.ndarray
    ) -> Columns:
        """The features that do not depend on which of a concept's names was proposed."""
        kb, firsts = self._kb, self._kb.first_synonym[concepts]
        counts = np.minimum(kb.first_synonym[concepts + 1] - firsts, _MOST_SYNONYMS)
        rows, synonyms = spread(firsts, counts)
        names, starts = kb.synonym_names[synonyms], offsets_of(counts)[:-1]
        cosines = self._meanings.cosines(questions.vectors, owners[rows], names)
        asked = is_exact[rows]
        around = self._meanings.cosines(questions.context_vectors, owners[rows[asked]], names[asked])
        # The same for only what a name adds to the mention: "temperature" in "cold temperature".
        own, overlap = cosines[asked], (questions.vectors * questions.context_vectors).sum(1)[owners[rows[asked]]]
        added = np.zeros(len(rows), np.float32)
        added[asked] = (around - own * overlap) / np.sqrt(np.maximum(1 - own * own, 0.05))
        return {
            "best_meaning": np.maximum.reduceat(cosines, starts),
            "mean_meaning": np.add.reduceat(cosines, starts) / counts,
            "context_meaning": np.bincount(rows[asked], around, len(concepts)) / counts,
            "context_fit": np.maximum.reduceat(added, starts),
            "synonym_count": np.log(counts),
            "label_disagrees": self._labels.disagree(questions.label_fits, owners, concepts),
        }
