"""A batch of texts with their proposed spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.arrays import locate
from ..kb import Vocabulary
from ..mentions.abbreviations import Abbreviations, find_abbreviations
from ..table.candidates import pair_keys
from .lexicon import Lexicon
from .model import SpanModel
from .phrases import Phrases
from .proposals import (
    COLUMNS,
    FIRST,
    GAP_END,
    GAP_START,
    HEADING,
    KIND,
    LAST,
    NAME,
    NO_NAME,
    SHORT_FORM,
    is_plain,
    propose,
)
from .tokens import Tokens, tokenize
from .words import Words, WordTable

_BRACKETS = {"(": ")", "[": "]"}


@dataclass(frozen=True)
class Spans:
    texts: Sequence[str]
    joined: str
    bounds: np.ndarray  # of each text in `joined`
    abbreviations: list[Abbreviations]  # each text's
    tokens: Tokens
    rows: np.ndarray  # each token's row of `words`
    words: Words
    table: np.ndarray  # a row for each proposal, by its first token

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, table=self.table[rows])

    def where(self, phrases: Phrases, salts: np.ndarray | None = None) -> Self:
        """The same texts, with the places where some phrases stand as their proposals."""
        found = phrases.find(self.words.spellings[self.rows], self.tokens.breaks, salts)
        table = np.zeros((len(found), COLUMNS), np.int32)
        table[:, [FIRST, LAST]], table[:, KIND], table[:, NAME] = found, SHORT_FORM, NO_NAME
        return replace(self, table=table)

    @property
    def documents(self) -> np.ndarray:
        return self.bounds.searchsorted(self.tokens.starts[self.table[:, FIRST]], "right") - 1

    @property
    def token_bounds(self) -> np.ndarray:
        """Of each text, among the tokens."""
        return self.tokens.starts.searchsorted(self.bounds)

    def groups(self, concepts: np.ndarray) -> np.ndarray:
        """Numbers that are equal for the spans of one text that have the same concept."""
        return np.unique(pair_keys(self.documents, concepts), return_inverse=True)[1]

    def offsets(self) -> list[tuple[int, int, int]]:
        """Each span's text, start and end. One that opens a bracket takes the closing one too, as in "Ca(2+)"."""
        documents, found = self.documents, []
        starts = self.tokens.starts[self.table[:, FIRST]] - self.bounds[documents]
        ends = self.tokens.ends[self.table[:, LAST]] - self.bounds[documents]
        for document, start, end in zip(documents.tolist(), starts.tolist(), ends.tolist(), strict=True):
            text = self.texts[document]
            if "(" in (own := text[start:end]) or ")" in own or "[" in own or "]" in own:
                for opening, closing in _BRACKETS.items():
                    excess = own.count(opening) - own.count(closing)
                    end += excess > 0 and text[end : end + 1] == closing
                    start -= excess < 0 and text[start - 1 : start] == opening
            found.append((document, start, end))
        return found

    def wordings(self, offsets: list[tuple[int, int, int]]) -> list[str]:
        """What each span says, less its gap and with its heading."""
        found = [self.texts[document][start:end] for document, start, end in offsets]
        starts, ends = self.tokens.starts, self.tokens.ends
        for row in self.table[:, GAP_END].nonzero()[0].tolist():
            first, last, gap_start, gap_end = self.table[row, [FIRST, LAST, GAP_START, GAP_END]]
            found[row] = (
                f"{self.joined[starts[first] : ends[gap_start - 1]]} {self.joined[starts[gap_end] : ends[last]]}"
            )
        for row in self.table[:, HEADING].nonzero()[0].tolist():
            token = self.table[row, FIRST] - self.table[row, HEADING]
            found[row] = f"{found[row]} {self.joined[starts[token] : ends[token]]}".lower()
        return found


def _merged(table: np.ndarray, added: np.ndarray) -> np.ndarray:
    """The added proposals take the place of those with the same tokens, and keep their names."""
    if not len(added):
        return table
    places, is_taken = locate(pair_keys(added[:, FIRST], added[:, LAST]), pair_keys(table[:, FIRST], table[:, LAST]))
    is_same = is_taken & is_plain(table)
    added[places[is_same], NAME:] = table[is_same, NAME:]
    table = np.concatenate([table[~is_taken], added])
    return table[table[:, FIRST].argsort(kind="stable")]


class Proposer:
    def __init__(self, kb: Vocabulary, lexicon: Lexicon, model: SpanModel) -> None:
        self.kb, self.lexicon, self.model = kb, lexicon, model
        self._word_table = WordTable(lexicon, model)

    def phrases(self, texts: list[str], salts: np.ndarray | None = None) -> Phrases:
        tokens, bounds = tokenize(texts)
        rows, words = self._word_table("".join(texts), tokens)
        return Phrases.of(words.spellings[rows], tokens.starts.searchsorted(bounds), salts)

    def _short_forms(self, spans: Spans) -> np.ndarray:
        defined = [(document, short) for document, own in enumerate(spans.abbreviations) for short in own.first]
        if not defined:
            return spans.table[:0]
        phrases = self.phrases([short for _, short in defined], np.array([one for one, _ in defined]))
        documents = np.arange(len(spans.texts)).repeat(np.diff(spans.token_bounds))
        found = spans.where(phrases, documents)
        is_as_written = [
            spans.texts[one][start:end] in spans.abbreviations[one].first for one, start, end in found.offsets()
        ]
        return found.table[np.array(is_as_written, bool)]

    def __call__(self, texts: Sequence[str], all_runs: bool = True) -> Spans:
        (tokens, bounds), joined = tokenize(texts), "".join(texts)
        rows, words = self._word_table(joined, tokens)
        table = propose(tokens, rows, words, self.lexicon, all_runs)
        spans = Spans(texts, joined, bounds, list(map(find_abbreviations, texts)), tokens, rows, words, table)
        return replace(spans, table=_merged(table, self._short_forms(spans)))
