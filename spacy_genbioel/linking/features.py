"""What the ranker knows about each (mention, concept) pair."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..generator.generator import Generator
from ..kb import Vocabulary
from ..kb.normalize import normalize, stems
from .cases import Case, is_short_form
from .labels import LabelTypes
from .proposals import Proposals

Columns = dict[str, np.ndarray]

_WORST_LOG_PROB = -40.0
_NEAR_WORDS = 3


class Pairs(NamedTuple):
    """Rows sorted by owner, one for each concept that is proposed for it, with the concept's best synonym."""

    owners: np.ndarray
    synonyms: np.ndarray
    columns: Columns

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.owners[rows], self.synonyms[rows], {name: c[rows] for name, c in self.columns.items()})


class _Words(NamedTuple):
    all: frozenset[str]
    codes: frozenset[str]  # numbers and single letters, as in "type 2" and "hepatitis B"


@lru_cache(maxsize=1 << 16)
def _words_of_name(name: str) -> _Words:
    return _words(name)


def _words(name: str) -> _Words:
    words = frozenset(stems(name))
    return _Words(words, frozenset(word for word in words if len(word) == 1 or word.isdecimal()))


def _word_columns(kb: Vocabulary, cases: list[Case], proposals: Proposals) -> Columns:
    mentions = [_words(case.name) for case in cases]
    short_forms = [normalize(case.short_form) for case in cases]
    neighbours = [
        set(stems(normalize(" ".join(left.split()[-_NEAR_WORDS:] + right.split()[:_NEAR_WORDS])))) if left or right else set()
        for (_, left, right), *_ in cases
    ]
    rows = []
    for number, name in zip(proposals.cases.tolist(), kb.names.texts(proposals.names), strict=True):
        mention, words = mentions[number], _words_of_name(name)
        extra = words.all - mention.all
        rows.append(
            (
                name == cases[number].name,
                mention.all == words.all,
                name == short_forms[number],
                1 - len(mention.all - words.all) / max(1, len(mention.all)),
                1 - len(extra) / max(1, len(words.all)),
                not mention.codes <= words.codes,
                not words.codes <= mention.codes,
                bool(extra) and extra <= neighbours[number],
            )
        )
    names = ("exact", "same_words", "is_short_form_of", "mention_words_found", "name_words_found", "lacks_code", "adds_code", "completed_by_context")  # fmt: skip
    return dict(zip(names, np.array(rows, np.float32).T, strict=True))


def _name_columns(kb: Vocabulary, generator: Generator, cases: list[Case], proposals: Proposals) -> Columns:
    """Features of each (case, name)."""
    log_probs = np.maximum(proposals.log_probs, _WORST_LOG_PROB)
    cosine, of_mention, of_name = kb.lexical.compare([case.name for case in cases], proposals.cases, proposals.names).T
    first_token, all_tokens = generator.familiarity(proposals.names).T
    return _word_columns(kb, cases, proposals) | {
        "log_prob": log_probs,
        "mean_log_prob": np.maximum(proposals.log_probs / proposals.lengths, -10),
        "less_first_token_prior": log_probs - 0.5 * first_token,
        "less_token_priors": log_probs - 0.3 * np.maximum(all_tokens, 2 * _WORST_LOG_PROB),
        "cosine": cosine,
        "mention_grams_found": of_mention,
        "name_grams_found": of_name,
    }


def case_pairs(kb: Vocabulary, generator: Generator, labels: LabelTypes, cases: list[Case], proposals: Proposals) -> Pairs:
    """Features of each (case, concept). A concept has the best value among its proposed names."""
    by_name = _name_columns(kb, generator, cases, proposals)
    rows, synonyms = kb.name_synonyms.gather(proposals.names)
    keys = proposals.cases[rows] << 32 | kb.synonym_concepts[synonyms]
    fit = by_name["exact"] * 100 + by_name["cosine"] * 10 + by_name["log_prob"]
    order = np.lexsort((-fit[rows], keys))
    rows, synonyms, keys = rows[order], synonyms[order], keys[order]
    starts = (np.diff(keys, prepend=-1) > 0).nonzero()[0]
    owners, concepts, best = keys[starts] >> 32, keys[starts] & 0xFFFFFFFF, rows[starts]

    table = np.stack(list(by_name.values()), axis=1)
    columns = dict(zip(by_name, np.maximum.reduceat(table[rows], starts).T, strict=True))
    columns |= {name: by_name[name][best] for name in ("lacks_code", "adds_code")}
    is_exact, is_canonical = by_name["exact"][rows] > 0, kb.first_synonym[keys & 0xFFFFFFFF] == synonyms
    inexact_log_probs = np.where(is_exact & ~is_canonical, _WORST_LOG_PROB, by_name["log_prob"][rows])
    uses = np.add.reduceat(kb.synonym_uses[synonyms] * is_exact, starts)
    label_numbers = {label: number for number, label in enumerate({case.label for case in cases})}
    label_of = np.array([label_numbers[case.label] for case in cases])[owners]
    columns |= {
        "log_prob": np.logaddexp.reduceat(by_name["log_prob"][rows], starts),
        "rival_names_log_prob": np.maximum.reduceat(inexact_log_probs, starts).clip(-20) / 20 * columns["exact"],
        "canonical": is_canonical[starts],
        "synonym_count": np.log(np.minimum(kb.first_synonym[concepts + 1] - kb.first_synonym[concepts], 20)),
        "annotated_uses": np.log1p(uses),
        "label_disagrees": labels.disagree(list(label_numbers), label_of, concepts),
        "mention_length": np.log([min(len(case.name), 60) + 1 for case in cases])[owners],
        "mention_is_short_form": np.array([is_short_form(case.query.mention) for case in cases])[owners],
    }
    return Pairs(owners, synonyms[starts], columns)
