"""One pass over the tokens that proposes spans: a vocabulary's names, and runs of words that may paraphrase one."""

import numpy as np

from ..core.kernels import compiled, first_at_least, inlined
from .lexicon import MOST_WORDS, PAIR, PART, SHORT_NAME, WHOLE, Lexicon, may_hold
from .tokens import COLON, EDGE, GLUED, LINE, SLASH, SPACE, Tokens
from .words import AFFINITY, COMMONNESS, IS_MINOR, IS_NUMBER, KNOWN, PARTS_PHRASES, Words

# A proposal's columns. Its tokens are `FIRST` to `LAST`, less `GAP_START` up to `GAP_END`. In "Ears: low set",
# the name also takes the word of the heading, which is `HEADING` tokens before the first.
FIRST, LAST, GAP_START, GAP_END, HEADING, KIND, NAME, RESPELT, DERIVED, MOVED, OTHER_NAMES, SWAPPED = range(12)
COLUMNS = 12
NAMED, RUN, SHORT_FORM = range(3)  # its kinds
NO_NAME = -1
_MOST_TOKENS = MOST_WORDS + 4
_WIDEST_GAP = 4
_MOST_HEADED = 4  # tokens of a span that a heading completes
_NAMES_COMPARED = 16
_LONGEST_RUN = 7
_MOST_FROM_A_TOKEN = 512
_LONGEST_HEADING = 3
_HEADING_REACH = 30  # tokens
_LEAST_AFFINITY = -1.0
_TECHNICAL = 1.0  # commonness in English under which even a word that no name has may be a mention


@inlined
def _differences(rows: np.ndarray, words: Words, lexicon: Lexicon, name: int) -> tuple[int, int, int]:
    """How many of a span's words the name spells otherwise, has in no inflection, and has elsewhere."""
    own, respelt, derived, moved = lexicon.words[lexicon.offsets[name] : lexicon.offsets[name + 1]], 0, 0, 0
    for place, row in enumerate(rows):
        is_spelt, found = False, -1
        for other, word in enumerate(own):
            is_spelt |= lexicon.spellings[word] == words.spellings[row]
            if lexicon.stems[word] == words.stems[row] and found != place:
                found = other
        respelt, derived, moved = respelt + (not is_spelt), derived + (found < 0), moved + (0 <= found != place)
    if len(rows) != len(own):  # one of them has a prefix apart, which is no other word
        return 1, max(0, derived - 1 - (len(rows) > len(own))), 0
    return respelt, derived, moved


@inlined
def _compare_names(proposal: np.ndarray, key: int, own: np.ndarray, words: Words, lexicon: Lexicon) -> None:
    """Fill in the nearest of the names with this key, if it is nearer than the proposal's."""
    first = first_at_least(lexicon.name_keys, key)
    for place in range(first, min(first + _NAMES_COMPARED, len(lexicon.name_keys))):
        if lexicon.name_keys[place] != key:
            break
        name = lexicon.key_names[place]
        respelt, derived, moved = _differences(own, words, lexicon, name)
        is_first = proposal[NAME] == NO_NAME
        proposal[OTHER_NAMES] += not is_first
        if is_first or (derived, moved, respelt) < (proposal[DERIVED], proposal[MOVED], proposal[RESPELT]):
            proposal[NAME], proposal[RESPELT], proposal[DERIVED], proposal[MOVED] = name, respelt, derived, moved


@inlined
def _fill_name(proposal: np.ndarray, rows: np.ndarray, words: Words, lexicon: Lexicon, own: np.ndarray) -> bool:
    """Look for a name with the proposal's words; failing that, with one in another form, or swapped."""
    keys, count, key = words.keys, int(proposal[HEADING] > 0), 0
    own[0] = rows[proposal[FIRST] - proposal[HEADING]]
    for token in range(proposal[FIRST], proposal[LAST] + 1):
        own[count] = rows[token]
        count += keys[rows[token], 0] != 0 and not proposal[GAP_START] <= token < proposal[GAP_END]
    for place in range(count):
        key += keys[own[place], 0]
    _compare_names(proposal, key, own[:count], words, lexicon)
    for form in range(1, keys.shape[1] if count > 1 else 2):
        for place in range(count if proposal[NAME] == NO_NAME else 0):
            other = key - keys[own[place], 0] + keys[own[place], form]
            if keys[own[place], form] and may_hold(lexicon.filter, other + WHOLE):
                _compare_names(proposal, other, own[:count], words, lexicon)
                proposal[SWAPPED] = form > 1
    return proposal[NAME] != NO_NAME


@inlined
def _may_be_name(key: int, rows: np.ndarray, first: int, last: int, keys: np.ndarray, filter_: np.ndarray) -> bool:
    """A quick test of some tokens' key, as it is and with one of them varied."""
    if may_hold(filter_, key + WHOLE):
        return True
    for token in range(first, last + 1 if last - first <= SHORT_NAME + _WIDEST_GAP else first):
        row = rows[token]
        if (keys[row, 1] or keys[row, 2]) and (first == last or may_hold(filter_, key - keys[row, 0] + PART)):
            for form in range(1, keys.shape[1]):
                if keys[row, form] and may_hold(filter_, key - keys[row, 0] + keys[row, form] + WHOLE):
                    return True
    return False


@inlined
def _may_meet(one: int, other: int, keys: np.ndarray, filter_: np.ndarray) -> bool:
    """Whether a name has two words, or one of them and a variant of the other."""
    found = False
    for form in range(keys.shape[1]):
        found = found or (keys[one, form] != 0 and may_hold(filter_, keys[one, form] + keys[other, 0] + PAIR))
        found = found or (
            form > 0 and keys[other, form] != 0 and may_hold(filter_, keys[one, 0] + keys[other, form] + PAIR)
        )
    return found


@inlined
def _begin(proposal: np.ndarray, first: int, last: int, kind: int) -> None:
    for column in range(COLUMNS):
        proposal[column] = 0
    proposal[FIRST], proposal[LAST], proposal[KIND], proposal[NAME] = first, last, kind, NO_NAME


@compiled
def _headings(breaks: np.ndarray) -> np.ndarray:
    """For each token, the first and the end of the few words before the last colon, if that is near."""
    found, clause, first, end = np.zeros((len(breaks), 2), np.int32), 0, 0, 0
    for token in range(len(breaks)):
        if breaks[token] == COLON and token - clause <= _LONGEST_HEADING:
            first, end = clause, token
        elif breaks[token] == EDGE or token - end > _HEADING_REACH:
            first = end = token
        clause = token if breaks[token] >= LINE else clause
        found[token, 0], found[token, 1] = first, end
    return found


@inlined
def _run_length(first: int, breaks: np.ndarray, rows: np.ndarray, traits: np.ndarray) -> tuple[int, int]:
    """The least and the most tokens of a run from here: it needs a word that is at home in the names, or technical."""
    least, size, minor, strangers = _LONGEST_RUN + 1, 0, 0, 0
    while size < _LONGEST_RUN and (not size or breaks[first + size] <= SLASH):
        row = rows[first + size]
        minor, strangers = minor + (traits[row, IS_MINOR] > 0), strangers + (not traits[row, KNOWN])
        if minor > (2 if size else 0) or strangers > 1 or traits[row, PARTS_PHRASES]:
            break
        size += 1
        if not (traits[row, IS_MINOR] or traits[row, IS_NUMBER]):
            is_at_home = traits[row, KNOWN] and traits[row, AFFINITY] > _LEAST_AFFINITY
            if is_at_home or (size == 1 and traits[row, COMMONNESS] < _TECHNICAL):
                least = min(least, size)
    return least, size


@compiled
def _propose_from(
    start: int,
    table: np.ndarray,
    breaks: np.ndarray,
    headings: np.ndarray,
    rows: np.ndarray,
    words: Words,
    lexicon: Lexicon,
    all_runs: bool,
) -> tuple[int, int]:
    """Fill the table from one token on, until it is nearly full. Returns the next token and the next row."""
    keys, traits, filter_ = words.keys, words.traits, lexicon.filter
    sums, own, count = np.zeros(_MOST_TOKENS + 1, np.int64), np.zeros(_MOST_TOKENS + 2, np.int64), 0
    for first in range(start, len(rows)):
        if count + _MOST_FROM_A_TOKEN > len(table):
            return first, count
        if breaks[first] == GLUED or not keys[rows[first], 0]:
            continue
        (shortest_run, longest_run), strangers = _run_length(first, breaks, rows, traits), 0
        for last in range(first, min(first + _MOST_TOKENS, len(rows))):
            row, size = rows[last], last - first + 1
            sums[size], strangers = sums[size - 1] + keys[row, 0], strangers + (not traits[row, KNOWN])
            may_go_on = traits[rows[first], KNOWN] and strangers <= (2 if size <= SHORT_NAME + _WIDEST_GAP else 0)
            if (size > 1 and breaks[last] > LINE) or not (size <= longest_run or may_go_on):
                break
            if breaks[last + 1] == GLUED or not keys[row, 0]:
                continue
            if size <= _MOST_HEADED and not strangers and max(breaks[first], breaks[last + 1]) > SPACE:
                for token in range(headings[first, 0], headings[first, 1]):
                    if keys[rows[token], 0] and may_hold(filter_, sums[size] + keys[rows[token], 0] + WHOLE):
                        _begin(table[count], first, last, NAMED)
                        table[count, HEADING] = first - token
                        count += _fill_name(table[count], rows, words, lexicon, own)
            if not strangers and _may_be_name(sums[size], rows, first, last, keys, filter_):
                _begin(table[count], first, last, NAMED)
                if _fill_name(table[count], rows, words, lexicon, own):
                    count += 1
                    continue
            is_run = shortest_run <= size <= longest_run and not traits[row, IS_MINOR]
            if is_run and (all_runs or (size > 1 and _may_meet(rows[first], row, keys, filter_))):
                _begin(table[count], first, last, RUN)
                count += 1
            if (
                2 < size <= SHORT_NAME + _WIDEST_GAP
                and traits[row, KNOWN]
                and _may_meet(rows[first], row, keys, filter_)
            ):
                for before in range(1, size - 1):
                    for after in range(before + 1, min(before + _WIDEST_GAP, size - 1) + 1):
                        is_tight = keys[rows[first + before], 0] != 0 and keys[rows[first + after - 1], 0] != 0
                        if is_tight and _may_be_name(
                            sums[size] - sums[after] + sums[before], rows, first, last, keys, filter_
                        ):
                            _begin(table[count], first, last, NAMED)
                            table[count, GAP_START], table[count, GAP_END] = first + before, first + after
                            count += _fill_name(table[count], rows, words, lexicon, own)
    return len(rows), count


def propose(tokens: Tokens, rows: np.ndarray, words: Words, lexicon: Lexicon, all_runs: bool) -> np.ndarray:
    """A row for each proposal, in order. Without `all_runs`, some name must have a run's first and last word."""
    tables, token, headings = [np.zeros((0, COLUMNS), np.int32)], 0, _headings(tokens.breaks)
    while token < len(rows):
        table = np.empty((min(2 * len(rows), 1 << 18) + _MOST_FROM_A_TOKEN, COLUMNS), np.int32)
        token, count = _propose_from(token, table, tokens.breaks, headings, rows, words, lexicon, all_runs)
        tables.append(table[:count])
    return np.concatenate(tables)


def is_plain(table: np.ndarray) -> np.ndarray:
    """Whether each proposal says just what its tokens do."""
    return (table[:, GAP_END] == 0) & (table[:, HEADING] == 0)
