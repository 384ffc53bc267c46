"""A vocabulary's names as bags of words, for the pass that proposes spans."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import offsets_of
from ..core.kernels import compiled, frozen, inlined
from ..core.progress import progress
from ..kb import Vocabulary
from ..kb.store import open_index, save_index
from .forms import Forms, forms_of
from .swaps import swaps_of
from .tokens import hashed, tokenize, word_hashes

RECORD = "lexicon.json"
MOST_WORDS = 16  # of a name that can be found
SHORT_NAME = 6  # words, up to which a name is also found with a gap
WHOLE, PART, PAIR = 0, 0x1D8E4E27C47D124F, 0x0545F4914F6CDD1D  # salts of the filter's three kinds of entry
_BITS_PER_ENTRY = 24
_MOST_BITS = 1 << 29
_NAMES_PER_BLOCK = 100_000


@inlined
def _bits(filter_: np.ndarray, key: int) -> tuple[int, int]:
    key = hashed(key, 0)
    return key >> 20 & len(filter_) - 1, 1 << (key >> 58 & 63) | 1 << (key >> 52 & 63) | 1 << (key >> 46 & 63)


@inlined
def may_hold(filter_: np.ndarray, key: int) -> bool:
    """A Bloom filter whose bits for one key lie in one word."""
    place, bits = _bits(filter_, key)
    return filter_[place] & bits == bits


@inlined
def _add(filter_: np.ndarray, key: int) -> None:
    place, bits = _bits(filter_, key)
    filter_[place] |= bits


@compiled
def _enter_names(keys: np.ndarray, offsets: np.ndarray, stems: np.ndarray, filter_: np.ndarray) -> np.ndarray:
    """Each name's key. The filter gets that, its words in pairs, and its key less each word; and every stem."""
    for stem in stems:
        _add(filter_, stem)
    totals = np.zeros(len(offsets) - 1, np.int64)
    for name in range(len(totals)):
        own = keys[offsets[name] : offsets[name + 1]]
        totals[name] = own.sum()
        _add(filter_, totals[name] + WHOLE)
        for place in range(len(own) if 1 < len(own) <= SHORT_NAME else 0):
            _add(filter_, totals[name] - own[place] + PART)
            for other in own[:place]:
                _add(filter_, own[place] + other + PAIR)
    return totals


@compiled
def _capitalised(text: np.ndarray, offsets: np.ndarray, names: np.ndarray, count: int) -> np.ndarray:
    """For each name, whether every synonym with that spelling has a capital inside a word, as short forms do."""
    found = np.ones(count, np.bool_)
    for synonym in range(len(names)):
        inside = False
        for place in range(offsets[synonym] + 1, offsets[synonym + 1]):
            inside |= 65 <= text[place] <= 90 and text[place - 1] > 47
        found[names[synonym]] &= inside
    return found


def _as_words(names: Iterable[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Every token's word, every token's name, and the distinct words."""
    numbers: dict[str, int] = {}
    words, owners, done, rest = [], [], 0, iter(names)
    while block := list(islice(rest, _NAMES_PER_BLOCK)):
        (tokens, bounds), joined = tokenize(block), "".join(block)
        _, firsts, which = np.unique(tokens.hashes, return_index=True, return_inverse=True)
        spans = zip(tokens.starts[firsts].tolist(), tokens.ends[firsts].tolist(), strict=True)
        own = [numbers.setdefault(joined[start:end], len(numbers)) for start, end in spans]
        words.append(np.array(own, np.int32)[which])
        owners.append((bounds.searchsorted(tokens.starts, "right") - 1 + done).astype(np.int32))
        done += len(block)
    return np.concatenate(words), np.concatenate(owners), list(numbers)


def _uses(roots: np.ndarray, forms: Forms, words: np.ndarray) -> np.ndarray:
    """How often each root is among some words, whole or as a part."""
    counts = np.bincount(words, minlength=len(forms.keys))
    weights = np.concatenate([counts, *[counts * (forms.parts[:, 0] != 0)] * 2])
    return np.bincount(roots.searchsorted([forms.keys, *forms.parts.T]).ravel(), weights, len(roots)).astype(np.int32)


class Lexicon(NamedTuple):
    offsets: np.ndarray  # each name's bounds in `words`, which leaves out fillers
    words: np.ndarray
    capitalised: np.ndarray
    spellings: np.ndarray  # each word's hashes
    stems: np.ndarray
    keys: np.ndarray
    name_keys: np.ndarray  # sorted, beside `key_names`
    key_names: np.ndarray
    filter: np.ndarray
    roots: np.ndarray  # the words' distinct keys, sorted, beside how often they are used, and used last
    uses: np.ndarray
    last_uses: np.ndarray
    swaps: np.ndarray  # and the keys that can take their place
    sorted_stems: np.ndarray  # beside `stem_keys`
    stem_keys: np.ndarray

    @classmethod
    def build(cls, kb: Vocabulary) -> Self:
        total = len(kb.names)
        words, owners, texts = _as_words(progress(kb.names, "Listing words", "names"))
        forms = forms_of(texts)
        is_kept = (forms.keys != 0)[words]
        words, lengths = words[is_kept], np.bincount(owners[is_kept], minlength=total)
        offsets, short = offsets_of(lengths), lengths[lengths <= SHORT_NAME]
        entries = total + len(texts) + int((short * (short + 1) // 2).sum())
        filter_ = np.zeros(min(1 << (entries * _BITS_PER_ENTRY + 4096).bit_length() - 1, _MOST_BITS) // 64, np.int64)
        stems = word_hashes(forms.stems)
        keys = _enter_names(forms.keys[words], offsets, stems, filter_)
        names = ((lengths > 0) & (lengths <= MOST_WORDS)).nonzero()[0]
        names = names[keys[names].argsort(kind="stable")].astype(np.int32)

        roots = np.unique([forms.keys, *forms.parts.T])
        root_of, is_word, by_stem = roots.searchsorted(forms.keys), np.zeros(len(roots), bool), stems.argsort()
        is_word[root_of] = [len(text) > 2 and text.isalpha() for text in texts]
        uses, last_uses = (_uses(roots, forms, used) for used in (words, words[offsets[1:][lengths > 0] - 1]))
        capitalised = _capitalised(kb.synonyms.values, kb.synonyms.offsets, kb.synonym_names, total)
        of_words = (offsets, words, capitalised, word_hashes(forms.spellings), stems, forms.keys)
        swaps = swaps_of(kb, offsets, root_of.astype(np.int32)[words], roots, is_word)
        of_roots = (roots, uses, last_uses, swaps, stems[by_stem], forms.keys[by_stem])
        return cls(*map(frozen, (*of_words, keys[names], names, filter_, *of_roots)))

    @classmethod
    def open(cls, folder: Path, kb: Vocabulary) -> Self:
        arrays = open_index(
            folder, RECORD, kb.fingerprint, lambda checker: checker.require(False, "it has no manifest")
        )
        return cls(*(arrays[field] for field in cls._fields))

    def save(self, folder: Path, fingerprint: str) -> None:
        save_index(folder, RECORD, self._asdict(), fingerprint)
