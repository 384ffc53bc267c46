"""What the gate knows of a span, before it is linked. A stored finder depends on every column, and on their order."""

from typing import NamedTuple

import numpy as np

from ..core.kernels import compiled, inlined
from ..kb import Vocabulary
from ..kb.concept import KINDS
from .lexicon import PAIR, PART, Lexicon, may_hold
from .proposals import (
    DERIVED,
    FIRST,
    GAP_END,
    GAP_START,
    HEADING,
    KIND,
    LAST,
    MOVED,
    NAME,
    NAMED,
    NO_NAME,
    OTHER_NAMES,
    RESPELT,
    SHORT_FORM,
    SWAPPED,
)
from .spans import Spans
from .tokens import CLOSING, COLON, COMMA, EDGE, HYPHEN, LINE, LOWER, OPENING, SLASH, SPACE, TITLE, Tokens, word_hashes
from .words import AFFINITY, EDGE_WORD, FREQUENCY, IS_MINOR, IS_NUMBER, KNOWN, SHARE, TYPO, VARIED, Words

NEIGHBOURS = 4  # words whose traits lead the row: the one before, the first, the last, and the one after
_BREAK_KINDS = 7
_OWN_COLUMNS = 74
_CONJUNCTIONS = ("and", "or", "nor", "y", "o", "e", "ni")
_EXACT_KIND = KINDS.index("exact")


class Names(NamedTuple):
    """The vocabulary's arrays that say how much a name counts."""

    offsets: np.ndarray
    synonyms: np.ndarray
    concepts: np.ndarray
    firsts: np.ndarray
    kinds: np.ndarray
    sources: np.ndarray
    children: np.ndarray
    classes: np.ndarray  # for the MeSH finder; else 0
    conjunctions: np.ndarray

    @classmethod
    def of(cls, kb: Vocabulary, classes: np.ndarray) -> Names:
        own = (kb.synonym_concepts, kb.first_synonym, kb.synonym_kinds, kb.synonym_sources, kb.children.offsets)
        return cls(kb.name_synonyms.offsets, kb.name_synonyms.values, *own, classes, word_hashes(_CONJUNCTIONS))


@inlined
def sole_concept(names: Names, name: int) -> int:
    """The concept that has the name, or -1 if several do."""
    synonyms = names.synonyms[names.offsets[name] : names.offsets[name + 1]]
    for synonym in synonyms[1:]:
        if names.concepts[synonym] != names.concepts[synonyms[0]]:
            return -1
    return names.concepts[synonyms[0]]


@inlined
def is_coordinated(proposal: np.ndarray, tokens: Tokens, rows: np.ndarray, words: Words, names: Names) -> bool:
    """Whether its gap holds the rest of a list: "short, broad thumbs", "cleft lip and palate"."""
    found = False
    for token in range(proposal[GAP_START], proposal[GAP_END]):
        found |= tokens.breaks[token] in (COMMA, SLASH) or tokens.breaks[token + 1] in (COMMA, SLASH)
        for conjunction in names.conjunctions:
            found |= words.spellings[rows[token]] == conjunction
    return found


@inlined
def neighbours(proposal: np.ndarray, breaks: np.ndarray, rows: np.ndarray) -> tuple[int, int, int, int]:
    first, last = proposal[FIRST], proposal[LAST]
    before = rows[first - 1] if breaks[first] < LINE else EDGE_WORD
    return before, rows[first], rows[last], rows[last + 1] if breaks[last + 1] < LINE else EDGE_WORD


@compiled
def reaches(table: np.ndarray, count: int) -> np.ndarray:
    """For each token, the last token of the longest name that starts there, and of any that starts before it."""
    found = np.full((count + 1, 2), -1, np.int32)
    for proposal in table:
        if proposal[NAME] != NO_NAME and not (proposal[GAP_END] or proposal[HEADING] or proposal[SWAPPED]):
            found[proposal[FIRST], 0] = max(found[proposal[FIRST], 0], proposal[LAST])
    for token in range(count):
        found[token + 1, 1] = max(found[token, 0], found[token, 1])
    return found


@inlined
def _break_kind(kind: int) -> int:
    if kind in (SPACE, HYPHEN, COMMA, COLON):
        return (kind == HYPHEN) + 2 * (kind == COMMA) + 3 * (kind == COLON)
    return 4 if kind in (OPENING, CLOSING) else 5 if kind >= LINE else 6


@inlined
def _shape(proposal: np.ndarray, tokens: Tokens, out: np.ndarray) -> None:
    first, last, breaks, shapes = proposal[FIRST], proposal[LAST], tokens.breaks, tokens.shapes
    out[_break_kind(breaks[first])] = out[_BREAK_KINDS + _break_kind(breaks[last + 1])] = 1
    out = out[2 * _BREAK_KINDS :]
    out[0] = shapes[first] == TITLE and breaks[first] < LINE
    for token in range(first, last + 1):
        out[1] = out[1] or shapes[token] > TITLE
        out[2] += (shapes[token] == LOWER) / (last - first + 1)
        if token > first:
            out[3 + (breaks[token] > HYPHEN) + (breaks[token] > SLASH) + (breaks[token] > CLOSING)] = 1
    out[7] = np.log(tokens.ends[last] - tokens.starts[first])
    # Capitals say nothing where the words around have them too.
    out[8] = breaks[first] < EDGE and shapes[first - 1] != LOWER
    out[9] = breaks[last + 1] < EDGE and shapes[last + 1] != LOWER


@inlined
def _content(proposal: np.ndarray, rows: np.ndarray, words: Words, out: np.ndarray) -> None:
    count = 0
    out[1], out[2], out[3], out[4] = 9, -9, 0, -20
    for token in range(proposal[FIRST], proposal[LAST] + 1):
        own = words.traits[rows[token]]
        if proposal[GAP_START] <= token < proposal[GAP_END]:
            continue
        out[5] += own[IS_MINOR]
        if not own[IS_MINOR] or proposal[FIRST] == proposal[LAST]:
            count += 1
            out[1], out[2] = min(out[1], own[AFFINITY]), max(out[2], own[AFFINITY])
            out[3], out[4] = min(out[3], own[FREQUENCY]), max(out[4], own[SHARE])
            out[6], out[7], out[8] = out[6] + 1 - own[KNOWN], out[7] + own[VARIED], out[8] + own[TYPO]
            out[9] += own[IS_NUMBER]
    out[0], out[10], out[11] = np.log(max(count, 1)), count == 1, count == 2


@inlined
def _likeness(
    proposal: np.ndarray, around: tuple[int, ...], rows: np.ndarray, words: Words, filter_: np.ndarray, out: np.ndarray
) -> None:
    """Whether names hold these words together, or all but one of them, or with a word beside them."""
    own, keys, total, pairs = rows[proposal[FIRST] : proposal[LAST] + 1], words.keys, 0, 0
    for row in own:
        total += keys[row, 0]
    for place, row in enumerate(own if proposal[NAME] == NO_NAME else own[:0]):
        out[0] = out[0] or (len(own) > 2 and keys[row, 0] != 0 and may_hold(filter_, total - keys[row, 0] + PART))
        for other in own[:place]:
            if not (words.traits[row, IS_MINOR] or words.traits[other, IS_MINOR]):
                pairs, out[1] = pairs + 1, out[1] + may_hold(filter_, keys[row, 0] + keys[other, 0] + PAIR)
    before, first, last, after = keys[around[0], 0], keys[around[1], 0], keys[around[2], 0], keys[around[3], 0]
    out[2], out[1] = pairs and out[1] == pairs, out[1] / max(pairs, 1)
    out[3], out[4] = may_hold(filter_, total + PART), len(own) > 1 and may_hold(filter_, first + last + PAIR)
    out[5] = before != 0 and may_hold(filter_, before + last + PAIR)
    out[6] = after != 0 and may_hold(filter_, after + last + PAIR)


@inlined
def _match(proposal: np.ndarray, gap: np.ndarray, words: Words, out: np.ndarray) -> None:
    out[0], out[1] = proposal[KIND] == NAMED, proposal[KIND] == SHORT_FORM
    out[2], out[3], out[4] = min(proposal[RESPELT], 2), min(proposal[DERIVED], 2), proposal[MOVED] > 0
    out[5], out[6] = proposal[OTHER_NAMES] > 0, len(gap) > 0
    for row in gap:
        out[7] += 1 - words.traits[row, IS_MINOR]
        out[8] = max(out[8], words.traits[row, AFFINITY] / 4)


@inlined
def _overlaps(first: int, last: int, reach: np.ndarray, out: np.ndarray) -> None:
    """How the span lies among the names that the text has."""
    out[0], out[1] = reach[first, 0] > last or reach[first, 1] >= last, first <= reach[first, 1] < last
    for token in range(first, last + 1):
        end = reach[token, 0]
        if end > last:
            out[2] = token > first
        elif end >= 0 and (token > first or end < last):
            out[3] = max(out[3], (end - token + 1) / (last - first + 1))
            out[4], out[5] = out[4] or token == first, out[5] or end == last


@inlined
def _standing(name: int, names: Names, lexicon: Lexicon, out: np.ndarray) -> None:
    synonyms = names.synonyms[names.offsets[name] : names.offsets[name + 1]][:16]
    out[0], out[1], out[2], out[3], out[4] = 1, sole_concept(names, name) < 0, lexicon.capitalised[name], 1, 1
    for synonym in synonyms:
        concept = names.concepts[synonym]
        out[3], out[4] = out[3] and names.kinds[synonym] > _EXACT_KIND, out[4] and names.sources[synonym] > 0
        out[8 + names.classes[concept]] = 1
        out[5] = out[5] or names.firsts[concept] == synonym
        out[6] = max(out[6], np.log1p(min(names.children[concept + 1] - names.children[concept], 50)))
        out[7] = max(out[7], np.log(min(names.firsts[concept + 1] - names.firsts[concept], 20)))


@compiled
def _describe(
    table: np.ndarray, tokens: Tokens, rows: np.ndarray, words: Words, lexicon: Lexicon, names: Names, reach: np.ndarray
) -> np.ndarray:
    width = words.traits.shape[1]
    matrix = np.zeros((len(table), NEIGHBOURS * width + _OWN_COLUMNS), np.float32)
    for number in range(len(table)):
        proposal, out = table[number], matrix[number]
        around = neighbours(proposal, tokens.breaks, rows)
        for place in range(NEIGHBOURS):
            for trait in range(width):
                out[place * width + trait] = words.traits[around[place], trait]
        out = out[NEIGHBOURS * width :]
        _shape(proposal, tokens, out)
        _content(proposal, rows, words, out[24:])
        _likeness(proposal, around, rows, words, lexicon.filter, out[36:])
        _match(proposal, rows[proposal[GAP_START] : proposal[GAP_END]], words, out[43:])
        out[52] = is_coordinated(proposal, tokens, rows, words, names)
        _overlaps(proposal[FIRST], proposal[LAST], reach, out[53:])
        out[72], out[73] = proposal[HEADING] > 0, proposal[SWAPPED]
        if proposal[NAME] != NO_NAME:
            _standing(proposal[NAME], names, lexicon, out[59:])
    return matrix


class SpanFeatures:
    """For some of a batch's proposals at a time, which bounds the memory."""

    def __init__(self, spans: Spans, lexicon: Lexicon, names: Names) -> None:
        self._given = (spans.tokens, spans.rows, spans.words, lexicon, names, reaches(spans.table, len(spans.rows)))

    def __call__(self, table: np.ndarray) -> np.ndarray:
        return _describe(table, *self._given)
