"""A sentence as a list of items: its entities, its cues and its other words, each as the set of its roles."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .cues import TRIGGERS, Lexicon, Phrase, Roles
from .words import WORD, bare, fold, tokens_of

WORD_ROLES, ENTITY = frozenset({"word"}), frozenset({"entity"})
_NEGATIONS = frozenset(("absent_determiner", "absent_adverb"))
_DESCRIPTIONS = frozenset(("degree", "descriptor"))
_CUES = TRIGGERS | {"pseudo"}
_STEM_CHARS = 5
_TOKEN = re.compile(
    r"(?! )(?:(?![a-z]{2})(?:"  # most tokens are plain words, which these two tests speed past the rest
    r"(?P<no>(?<=[:|\t?] )n(?= *(?:$|[,;|]))|(?<=[:|\t?])n(?= *(?:$|[,;|]))"
    r"|\[ ?\] ?yes\W{{1,6}}x\] ?no\b|☐ ?yes\s+[☑☒] ?no\b)"
    r"|(?P<yes>(?:\[x\]|[☑☒]) ?yes\s+(?:\[ ?\]|☐) ?no\b)"
    r"|(?P<minus>[\[(] ?- ?[\])]|\[ ?\]|[☐∅✗✘]|ø(?= )|-ve\b(?: +for\b)?)"
    r"|(?P<plus>[\[(] ?[+x✓✔] ?[\])]|[☑☒✓✔]|\+ve\b|(?<![\w+])\+(?!/))"
    r"|(?P<bullet>(?<!\S)\d\d?\)|[•·▪◦‣])"
    r"|(?P<number>\d+(?:[.,:]\d+)+))"
    rf"|{WORD}|(?P<sign>(?<![^\s,:;])-(?=[a-z])|(?<=, )-(?= ))|(?P<leader>\.{{3,}}|-+>?|=>?|\t)|[^\s*_\"])"
)
# Signs that can change an assertion, for the quick test of a sentence.
SIGNS = re.compile(
    r"[-?¿\[☐∅ø✗✘:|\t](?:(?<=[?¿☐∅ø✗✘])|(?<=\[) ?\]|(?<=-)(?: ?[\])]|ve\b|(?<!\w-)[a-z])|(?<=[:|\t]) ?n\b)"
)
_SIGN_ROLES = {
    name: frozenset(roles.split())
    for names, roles in {
        "no": "absent_after",
        "yes": "present_after",
        "minus": "minus",
        "plus": "plus",
        "sign": "sign",
        "bullet": "stop bullet",
        "number": "word number",
        "leader |": "dash",
        ",": "comma",
        ";": "semicolon",
        ":": "colon",
        "( [": "open",
        ") ]": "close",
        "?": "question",
        "¿": "possible_before",
    }.items()
    for name in names.split()
}
_MARKS = frozenset(("minus", "plus", "sign", "question"))


class Entity(NamedTuple):
    """Overlapping spans, which share one assertion."""

    start: int
    end: int
    spans: list[int]
    name: str  # of the longest one's concept, where that is known


class Items(NamedTuple):
    roles: list[Roles]
    entities: dict[int, Entity]  # by their place among the items


def _is_beside_the_name(words: Sequence[str], name: Sequence[str]) -> bool:
    """Whether a span such as "nails not hyperconvex" spells its concept's name without its own negation."""
    stems = {word[:_STEM_CHARS].removesuffix("s") for word in words}
    return bool(name) and all(word[:_STEM_CHARS].removesuffix("s") in stems for word in name if len(word) > 2)


def _negates_itself(words: Sequence[str], name: str, lexicon: Lexicon) -> bool:
    negations = [word for word in words if not lexicon.roles.get((word,), WORD_ROLES).isdisjoint(_NEGATIONS)]
    named = tokens_of(fold(name)) if negations else ()
    return any(word not in named for word in negations) and _is_beside_the_name(words, named)


def _resolve_marks(roles: list[Roles], words: list[str]) -> None:
    """A sentence puts its marks before its findings, "(-) fever (+) cough", or after them; the first one tells."""
    are_answers, has_plus = None, any("plus" in one for one in roles)
    for place, one in enumerate(roles):
        if one.isdisjoint(_MARKS):
            continue
        before = roles[place - 1] if place else frozenset()
        if "question" in one:
            is_prefix = words[place] == "prefix" or before.isdisjoint(("word", "entity", "close", "observed"))
            roles[place] = frozenset({"possible_adjective"}) if is_prefix else one
        elif "sign" in one:  # at the start of a line it is a bullet, unless other findings have a plus
            is_minus = has_plus or (place > 0 and "comma" in before and "sign" not in roles[0])
            roles[place] = frozenset({"absent_adverb" if is_minus else "dash"})
        else:
            if are_answers is None:
                subject = roles[place - 2] if place > 1 and before & {"colon", "dash", "copula", "test"} else before
                are_answers = "entity" in subject or (place + 1 == len(roles) or "comma" in roles[place + 1])
            if "minus" in one:
                roles[place] = frozenset({"absent_after" if are_answers and words[place] != "for" else "absent_before"})
            else:
                roles[place] = frozenset({"present_after", "stop"} if are_answers else {"stop"})


def items_of(folded: str, start: int, end: int, entities: Sequence[Entity], lexicon: Lexicon) -> Items:
    """A cue inside an entity is a part of its name. An entity inside a cue, as "Mother" can be, is left out."""
    tokens = list(_TOKEN.finditer(folded, start, end))
    words = [token["word"] or token[0] for token in tokens]
    if not folded.isascii():
        words = list(map(bare, words))
    known, prefixes = lexicon.roles, lexicon.prefixes
    items, notes, waiting = Items([], {}), list[str](), list(reversed(entities))
    place, count, has_marks = 0, len(tokens), False
    phrase: Phrase
    while place < count:
        token, phrase, after = tokens[place], (words[place],), place + 1
        roles, reach = known.get(phrase), after
        while phrase in prefixes and reach < count:
            phrase, reach = (*phrase, words[reach]), reach + 1
            if phrase in known:
                roles, after = known[phrase], reach
        if waiting and waiting[-1].start < (cue_end := tokens[after - 1].end()):
            entity, is_cue = waiting[-1], roles is not None and not roles.isdisjoint(_CUES)
            if is_cue and token.start() <= entity.start and entity.end <= cue_end:
                while waiting and waiting[-1].end <= cue_end:
                    waiting.pop()
            elif entity.start < token.end():
                first = place
                while place < count and tokens[place].start() < entity.end:
                    place += 1
                if entity.name and _negates_itself(words[first:place], entity.name, lexicon):
                    items.roles.append(frozenset({"absent_adverb"}))
                    notes.append("")
                items.entities[len(items.roles)] = waiting.pop()
                items.roles.append(ENTITY | known.get((words[first],), ENTITY) & _DESCRIPTIONS)
                notes.append("")
                continue
            elif roles is None or roles.isdisjoint(TRIGGERS):  # "no change in" gives way to "change in bowel habit"
                roles, after = known.get((words[place],)), place + 1
            else:
                while tokens[after - 1].end() > entity.start:
                    after -= 1
        note = ""
        if roles is None or (after == place + 1 and token.lastgroup not in ("word", None)):
            if token.lastgroup == "word":
                roles = _SIGN_ROLES["number"] if words[place][0].isdigit() else WORD_ROLES
            else:
                roles = _SIGN_ROLES.get(token.lastgroup or token[0], frozenset({"filler"}))
                has_marks |= not roles.isdisjoint(_MARKS)
                is_prefix = token[0] == "?" and folded[token.start() - 1 : token.start()] == " "
                note = "prefix" if is_prefix and after < count else token[0][-3:]
        items.roles.append(roles)
        notes.append(note)
        place = after
    if has_marks:
        _resolve_marks(items.roles, notes)
    return items
