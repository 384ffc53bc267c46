"""What the finder knows of each word of the texts. It is worked out once, and kept only in memory."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import locate, text_hashes
from ..core.fork import ForkSafeLock
from ..core.kernels import compiled
from ..mentions.word_forms import nouns_of
from .forms import forms_of
from .lexicon import WHOLE, Lexicon, may_hold
from .model import ENDINGS, SpanModel
from .tokens import Tokens, code_points, word_hashes
from .typos import corrected

# A word's first traits. The model's vector for it follows them.
KNOWN, SHARE, AFFINITY, FREQUENCY, COMMONNESS, LENGTH, ENDS_NAMES, IS_NAME = range(8)
IS_MINOR, PARTS_PHRASES, IS_NUMBER, VARIED, TYPO, TRAITS = range(8, 14)
EDGE_WORD = 0  # the row that stands for no word
_CAPACITY = 1 << 17
_LONGEST_WORD = 60
_SHORTEST_TYPO = 5
_SINGLE_NUMERALS = {"i": "1", "v": "5", "x": "10"}
# Minor words that a name may have, but that a paraphrase of one does not cross: "insulin for diabetes".
_PARTING_WORDS = frozenset(
    """about after also because before but by can could did do does during for had has have he here however if it may
    she should since so such that then there these they this those thus we what when where whereas whether which while
    who will would para que""".split()
)
_MINOR_WORDS = _PARTING_WORDS.union(
    """a all an and any are as at be been being between both each from her his in into is its most no nor not of on only
    or other our some than the their through to under upon very was were with within without
    al con de del e el en es la las los ni o por se sin su u un una y""".split()
)


class Words(NamedTuple):
    keys: np.ndarray  # for each: the one that names have, if any; then, or 0, another form's and those of its swaps
    spellings: np.ndarray
    stems: np.ndarray
    traits: np.ndarray
    model_rows: np.ndarray  # [words, 2]: of the model's vectors, and of its endings


@compiled
def _look_up(slots: np.ndarray, hashes: np.ndarray, fresh: int) -> np.ndarray:
    """Each hash's row in an open-addressed table. New ones get rows from `fresh` on or, if that is 0, stay 0."""
    rows = np.empty(len(hashes), np.int64)
    for token, wanted in enumerate(hashes):
        slot = wanted >> 8 & len(slots) - 1
        while slots[slot, 1] and slots[slot, 0] != wanted:
            slot = slot + 1 & len(slots) - 1
        if fresh and not slots[slot, 1]:
            slots[slot, 0], slots[slot, 1] = wanted, fresh + token
        rows[token] = slots[slot, 1]
    return rows


@compiled
def _are_names(filter_: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.array([may_hold(filter_, key + WHOLE) for key in keys])


def _forms_of(word: str) -> tuple[str, ...]:
    if word in _SINGLE_NUMERALS:
        return (_SINGLE_NUMERALS[word],)
    return (word[:-2], word[:-1]) if len(word) > 4 and word.endswith("er") else nouns_of(word)  # "longer", "wider"


def _other_forms(lexicon: Lexicon, spellings: list[str], own: np.ndarray) -> np.ndarray:
    """For each word, the key of the first other form of it that names have, or 0."""
    forms = [(place, form) for place, word in enumerate(spellings) for form in _forms_of(word)]
    places, hashes = np.array([place for place, _ in forms], np.int64), word_hashes([form for _, form in forms])
    rows, is_known = locate(lexicon.sorted_stems, hashes)
    is_known &= lexicon.stem_keys[rows] != own[places]
    found = np.zeros(len(own), np.int64)
    found[places[is_known][::-1]] = lexicon.stem_keys[rows[is_known]][::-1]
    return found


def _describe(texts: list[str], lexicon: Lexicon, model: SpanModel) -> Words:
    spellings, stems, keys, parts = forms_of(texts)
    places, is_listed = locate(model.stems, text_hashes(stems))
    rows, lengths = (places + 1) * is_listed, np.fromiter(map(len, stems), np.int64, len(stems))
    traits = np.zeros((len(texts), TRAITS + model.vectors.shape[1]), np.float32)

    has_known_parts = (locate(lexicon.roots, parts)[1] | (parts == 0)).all(1)
    others, is_strange = _other_forms(lexicon, spellings, keys), ~locate(lexicon.roots, keys)[1] & ~has_known_parts
    traits[:, VARIED] = is_varied = is_strange & (others != 0)
    keys, others = np.where(is_varied, others, keys), others * ~is_varied
    suspects = (is_strange & ~is_varied & ~is_listed & (lengths >= _SHORTEST_TYPO)).nonzero()[0]
    known = (lexicon.filter, lexicon.sorted_stems, lexicon.stem_keys)
    mended = corrected(*code_points([stems[one] for one in suspects]), known)
    keys[suspects], traits[suspects, TYPO] = np.where(mended, mended, keys[suspects]), mended != 0

    places, is_known = locate(lexicon.roots, keys)
    uses = lexicon.uses[places] * is_known
    traits[:, KNOWN] = is_known | has_known_parts
    traits[:, SHARE] = np.log((uses + 0.1) / (len(lexicon.capitalised) + 2000))
    traits[:, FREQUENCY : COMMONNESS + 1] = model.frequencies[rows]
    traits[:, AFFINITY] = traits[:, SHARE] - traits[:, FREQUENCY]
    traits[:, LENGTH] = np.log(lengths.clip(1, 16))
    traits[:, ENDS_NAMES] = (lexicon.last_uses[places] * is_known + 0.5) / (uses + 1)
    traits[:, IS_NAME] = _are_names(lexicon.filter, keys)
    traits[:, IS_MINOR] = [word in _MINOR_WORDS for word in spellings]
    traits[:, PARTS_PHRASES] = [word in _PARTING_WORDS for word in spellings]
    traits[:, IS_NUMBER] = [word.isdigit() for word in spellings]
    endings = word_hashes([word[-3:] for word in spellings]) % ENDINGS
    traits[:, TRAITS:] = model.vectors[rows] + model.endings[endings]
    hashes = word_hashes(spellings), word_hashes(stems)
    return Words(
        np.column_stack([keys, others, lexicon.swaps[places] * is_known[:, None]]),
        *hashes,
        traits,
        np.column_stack([rows, endings]),
    )


class WordTable:
    """Threads can share one: rows are only added, and a table that is full is replaced, not emptied."""

    def __init__(self, lexicon: Lexicon, model: SpanModel) -> None:
        self._lexicon, self._model = lexicon, model
        self._lock = ForkSafeLock()
        self._renew(_CAPACITY)

    def _renew(self, capacity: int) -> None:
        shapes = _describe(["word"], self._lexicon, self._model)
        self._words = Words(*(np.zeros((capacity, *part.shape[1:]), part.dtype) for part in shapes))
        self._slots, self._count = np.zeros((2 << (capacity - 1).bit_length(), 2), np.int64), EDGE_WORD + 1

    def __call__(self, text: str, tokens: Tokens) -> tuple[np.ndarray, Words]:
        """Each token's row, and the table."""
        with self._lock:
            rows = _look_up(self._slots, tokens.hashes, 0)
            if not rows.all():
                rows = self._add(text, tokens, (rows == 0).nonzero()[0])
            return rows, self._words

    def _add(self, text: str, tokens: Tokens, new: np.ndarray) -> np.ndarray:
        hashes, firsts = np.unique(tokens.hashes[new], return_index=True)
        if self._count + len(hashes) > len(self._words.keys):
            self._renew(max(_CAPACITY, len(np.unique(tokens.hashes)) + 1))
            return self._add(text, tokens, np.arange(len(tokens.hashes)))
        starts, ends = tokens.starts[new[firsts]], tokens.ends[new[firsts]]
        spans = zip(starts.tolist(), np.minimum(ends, starts + _LONGEST_WORD).tolist(), strict=True)
        described = _describe([text[start:end] for start, end in spans], self._lexicon, self._model)
        first, self._count = self._count, self._count + len(hashes)
        for column, values in zip(self._words, described, strict=True):
            column[first : self._count] = values
        _look_up(self._slots, hashes, first)
        return _look_up(self._slots, tokens.hashes, 0)
