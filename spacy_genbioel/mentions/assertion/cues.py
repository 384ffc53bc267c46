"""The phrases that assertion goes by: ours for each language, and the user's."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise, product
from os import PathLike
from pathlib import Path

from ...core.errors import InputError
from ...core.files import read_text
from .words import ascii_words, fold, tokens_of

PRESENT, ABSENT, POSSIBLE, FAMILY = ASSERTIONS = ("present", "absent", "possible", "family")
LANGUAGES = ("en", "es")
MAX_CUE_WORDS = 12
MAX_CUE_FILE_CHARS = 1_000_000
_FOLDER = Path(__file__).parents[2] / "assets" / "cues"

Cues = Mapping[str, Sequence[str]]
Phrase = tuple[str, ...]
Roles = frozenset[str]

# The roles that users can add to. The others in our files are grammar, and are explained where they are used.
HEADINGS = ("family_heading", "absent_heading", "possible_heading", "heading")
USER_ROLES = (
    *("absent_before", "absent_after", "possible_before", "possible_after", "hypothetical_before"),
    *("family_before", "family_after", "relative", "reporting", "pseudo", "stop"),
    *HEADINGS,
)
# Before an entity: `_before` takes a whole list, a determiner one that looks like a list, and an adverb or an
# adjective the next entity. After one: an answer must also end its phrase, as in "Fever: no".
OPENERS = frozenset(
    "absent_before absent_determiner absent_adverb absent_adjective possible_before possible_adjective "
    "hypothetical_before".split()
)
CLOSERS = frozenset("absent_after absent_answer possible_after possible_answer present_after".split())
RELATIVES = frozenset(("relative", "female_relative", "male_relative"))
KINSHIP = RELATIVES | {"family_before", "family_after"}
TRIGGERS = (OPENERS | CLOSERS | KINSHIP | {"alternative"}) - {"present_after"}
_WORD_LISTS = ("common_words", "false_friends", "abbreviation", "allergy", "male", "female")


def _phrase(text: str) -> Phrase:
    return tokens_of(fold(text))


def _expanded(pattern: str) -> Iterable[str]:
    parts = re.split(r"[{}]", pattern)
    return map("".join, product(*(part.split("|") for part in parts)))


@cache
def _shipped(language: str) -> dict[str, set[Phrase]]:
    lists = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
    return {
        role: {_phrase(text) for pattern in re.split(r"[,\n]", patterns) for text in _expanded(pattern)} - {()}
        for role, patterns in lists.items()
    }


@cache
def common_words(language: str) -> frozenset[bytes]:
    return frozenset(word.encode() for (word,) in _shipped(language)["common_words"])


def _checked(cues: object) -> dict[str, list[str]]:
    if not isinstance(cues, Mapping):
        raise InputError('expected lists of phrases by their kind, such as {"absent_before": ["no trace of"]}')
    for role, phrases in cues.items():
        if role not in USER_ROLES:
            raise InputError(f"{role!r} is not a kind of cue; the kinds are {', '.join(USER_ROLES)}")
        if not isinstance(phrases, list | tuple) or not all(isinstance(phrase, str) for phrase in phrases):
            raise InputError(f"{role} must be a list of strings")
        for number, phrase in enumerate(phrases, 1):
            if not 1 <= len(_phrase(phrase)) <= MAX_CUE_WORDS:
                raise InputError(f"phrase {number} of {role} must have from 1 to {MAX_CUE_WORDS} words")
    return {role: list(phrases) for role, phrases in cues.items()}


def read_cues(source: Cues | str | PathLike[str] | None) -> dict[str, list[str]]:
    """A user's cues, checked, from a mapping or a TOML file."""
    is_file = isinstance(source, str | PathLike)
    text = read_text(Path(source), MAX_CUE_FILE_CHARS) if isinstance(source, str | PathLike) else ""
    try:
        return _checked(tomllib.loads(text) if is_file else {} if source is None else source)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'is not TOML, such as absent_before = ["no trace of"]: {error}', str(source)) from None
    except RecursionError:
        raise InputError("nests its lists too deeply", str(source)) from None
    except InputError as error:
        raise InputError(str(error), str(source) if is_file else "cues") from None


class Lexicon:
    """The cues for text in one language. Notes mix languages, so those of the others count too where they can."""

    def __init__(self, language: str, own: Cues) -> None:
        shipped, lists = _shipped(language), defaultdict[str, set[Phrase]](set)
        for other in LANGUAGES:
            for role, phrases in _shipped(other).items():
                lists[role] |= phrases if other == language else phrases - shipped["false_friends"]
        either = lists.pop("absent_either")
        lists["absent_before"] |= either
        lists["absent_after"] |= either
        lists["preposition"] |= lists["given"]
        words = {role: lists.pop(role) for role in _WORD_LISTS}
        self.abbreviations = {"".join(phrase) for phrase in words["abbreviation"]}
        self.allergies = {word for (word,) in words["allergy"]}
        self.sexes = {phrase: sex for sex in ("male", "female") for phrase in words[sex]}
        self.headings = {phrase: role for role in (*HEADINGS, "allergy_heading") for phrase in lists.pop(role)}
        lists["word"] = lists["investigation"] | lists["ability"] | lists["nothing"]  # otherwise as any other word
        roles = _by_phrase(lists)
        # A user's phrase has only the roles that the user gives it, so `pseudo` can switch one of ours off.
        added = {role: set(map(_phrase, phrases)) for role, phrases in own.items()}
        self.headings |= {phrase: role for role in HEADINGS for phrase in added.pop(role, ())}
        self.roles = roles | _by_phrase(added)
        self.prefixes = {phrase[:length] for phrase in self.roles for length in range(1, len(phrase))}
        self._singles, self._pairs = _keys([phrase for phrase, roles in self.roles.items() if roles & TRIGGERS])

    def may_have_cue(self, words: bytes) -> bool:
        """A quick test of some `ascii_words`, which most sentences fail."""
        split = [b"", *words.split()]  # the empty word stands for a user's cue in another script
        return not (self._singles.isdisjoint(split) and self._pairs.isdisjoint(pairwise(split)))


def _by_phrase(lists: Mapping[str, set[Phrase]]) -> dict[Phrase, Roles]:
    roles = defaultdict(set)
    for role, phrases in lists.items():
        for phrase in phrases:
            roles[phrase].add(role)
    return {phrase: frozenset(own) for phrase, own in roles.items()}


def _keys(phrases: list[Phrase]) -> tuple[set[bytes], set[tuple[bytes, bytes]]]:
    """Words, and pairs of words, of which each phrase has one. A long pair is likely a rare one."""
    singles, pairs = set[bytes](), set[tuple[bytes, bytes]]()
    for words in sorted((ascii_words(" ".join(phrase)).split() or [b""] for phrase in phrases), key=len):
        if len(words) == 1:
            singles.add(words[0])
        elif singles.isdisjoint(words):
            pairs.add(max(pairwise(words), key=lambda pair: len(pair[0] + pair[1])))
    return singles, pairs
