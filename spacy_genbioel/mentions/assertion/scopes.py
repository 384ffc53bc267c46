"""How far a cue of absence or doubt reaches, forwards and backwards, among a sentence's items."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from .cues import ABSENT, CLOSERS, KINSHIP, OPENERS, POSSIBLE, PRESENT, Roles

_MAX_GAP = 10  # words from a cue, a comma or the last entity to the next entity
_MAX_ADJECTIVE_GAP = 3
_MAX_LIST_ITEMS = 120  # that are searched for a list's "or"
_MAX_WORDS_BEFORE_CLOSER = 6
_VERBS = frozenset(("verb", "copula", "plural_copula"))
_CLAUSES = _VERBS | {"subject", "link"}
_SEPARATORS = frozenset(("comma", "and", "or"))
_CONTENT = frozenset(("word", "entity", "degree", "descriptor"))
_ENDS = frozenset(("stop", "semicolon", "question", "pseudo"))
_LIST_ENDS = _ENDS | OPENERS | CLOSERS | KINSHIP | {"colon", "subject", "link"}
_BETWEEN = frozenset(("filler", "copula", "plural_copula", "colon", "dash", "question", "open", "test", "having"))
_NOTHING: Roles = frozenset()


def _assertion_after(roles: Roles) -> str:
    if roles & {"possible_after", "possible_answer"}:
        return POSSIBLE
    return PRESENT if "present_after" in roles else ABSENT


def entities_before(items: list[Roles], cue: int, takes_phrase: bool = True) -> list[int]:
    """The entities that a cue comes after: the last one and, in "A, B and C were absent", its list."""
    place, is_plural = cue - 1, False
    while place >= max(0, cue - _MAX_GAP) and items[place] & _BETWEEN and "preposition" not in items[place]:
        is_plural |= "plural_copula" in items[place]
        place -= 1
    if takes_phrase:  # "a mass in the left lung was not seen"
        for start in range(place, max(0, place - _MAX_WORDS_BEFORE_CLOSER), -1):
            if "preposition" in items[start] and "having" not in items[start] and "entity" in items[start - 1]:
                place = start - 1 if start < place else place
            if not items[start] & {"word", "filler", "descriptor"}:
                break
    if place < 0 or not ("entity" in items[place] or (is_plural and "absent_after" in items[cue])):
        return []
    if place and items[place - 1] >= {"having", "preposition"} and items[cue - 1] & _VERBS:
        return []  # in "patients with gout were excluded" it is not the gout
    found, joined, own = list[int](), False, 0
    for start in range(place, -1, -1):
        roles = items[start]
        if "entity" in roles:
            found.append(start)
            own += start == place - own
        elif roles & {"and", "or"}:
            joined = True
        elif "comma" in roles:
            if not (joined or is_plural):
                break
        elif roles & {"having", "verb"} or roles & OPENERS:  # the list is that verb's, and the cue starts a clause
            return found[:own]
        elif not roles & {"word", "filler", "descriptor", "degree"}:
            break
    is_singular = "copula" in items[cue - 1] and any("and" in one for one in items[min(found, default=cue) : cue])
    return found if (joined or (is_plural and own)) and not is_singular else found[:own]


def _ends_phrase(items: list[Roles], place: int) -> bool:
    """Whether nothing follows that the cue at `place` could be about; the next label of a form does not count."""
    following = items[place + 1 : place + 5]
    if not following or not following[0] & (_CONTENT | {"filler", "verb", "link", "test", "subject"}):
        return True
    for roles, after in zip(following, following[1:], strict=False):
        if not roles & _CONTENT:
            break
        if "colon" in after:
            return True
    return False


def _has_object(items: list[Roles], place: int) -> bool:
    """Whether an entity is next, as in "ruled out a large stroke", and is not the next label of a form."""
    for roles in items[place + 1 : place + _MAX_WORDS_BEFORE_CLOSER]:
        if "entity" in roles:
            return not _ends_phrase(items, place)
        if not roles & (_CONTENT | {"filler"}):
            break
    return False


def _looks_back(items: list[Roles], place: int) -> bool:
    roles, before = items[place], items[place - 1]
    if roles & {"absent_after", "possible_after", "present_after"}:
        return not (roles & OPENERS and _has_object(items, place) and not before & {"copula", "plural_copula"})
    return _ends_phrase(items, place) or ("absent_adjective" in roles and "entity" in before)  # "HIV-negative man"


def _closers(items: list[Roles]) -> Iterator[tuple[int, list[int], str]]:
    """Each cue that is about what comes before it, with those entities and their assertion."""
    for place, roles in enumerate(items):
        if "question" in roles:
            yield place, entities_before(items, place), POSSIBLE
        elif "alternative" in roles and 0 < place < len(items) - 1:
            if "entity" in items[place - 1] and "entity" in items[place + 1]:
                yield -1, [place - 1, place + 1], POSSIBLE
        elif place and roles & CLOSERS and _looks_back(items, place):
            takes_phrase = bool(roles & {"absent_after", "possible_after"}) or "copula" in items[place - 1]
            if entities := entities_before(items, place, takes_phrase):
                yield place, entities, _assertion_after(roles)


class _Rest(NamedTuple):
    """The rest of a list, from one of its separators."""

    end: int
    last_or: int
    separators: int
    is_repeated: bool  # another "no" follows


def _rest_of_list(items: list[Roles], start: int) -> _Rest:
    last_or, separators, end = -1, 0, start
    for end in range(start, min(len(items), start + _MAX_LIST_ITEMS)):
        roles = items[end]
        if "or" in roles:
            last_or = end
        elif roles & (_LIST_ENDS | _VERBS):
            is_repeated = "absent_determiner" in roles and bool(items[end - 1] & _SEPARATORS)
            return _Rest(end, last_or, separators - is_repeated, is_repeated)
        separators += bool(roles & _SEPARATORS)
    return _Rest(end + 1, last_or, separators, False)


@dataclass
class Scope:
    assertion: str
    role: str  # of the cue that opened it
    is_amid_findings: bool = False
    has_content: bool = False
    has_colon: bool = False
    is_paused: bool = False  # by a preposition, until the list's next member
    members: int = 1
    gap: int = 0
    rest: _Rest = _Rest(0, -1, 0, False)

    @property
    def is_narrow(self) -> bool:
        return self.role.endswith(("adverb", "adjective"))

    @property
    def max_gap(self) -> int:
        if self.is_narrow and self.members == 1:
            return 0 if self.assertion == ABSENT else _MAX_ADJECTIVE_GAP
        return _MAX_GAP * (2 if self.role == "hypothetical_before" else 1)

    def goes_on(self, items: list[Roles], separator: int) -> bool:
        """Whether what follows a comma or an "and" is one more of a list, and not a statement of its own."""
        if separator >= self.rest.end:
            self.rest = _rest_of_list(items, separator)
        member = []
        for roles in items[separator + 1 : separator + _MAX_GAP]:
            if roles & _SEPARATORS:
                break
            member.append(roles)
        if not member or (items[separator - 1] & {"descriptor", "degree"} and "entity" not in items[separator - 1]):
            return True
        if member[0] & {"preposition", "present_after"} or member[0] & _CLAUSES:
            return self.role == "hypothetical_before" and ("or" in items[separator] or "verb" in member[0])
        if separator < self.rest.last_or:
            return True
        if self.is_narrow:
            return self.assertion == POSSIBLE and "and" in items[separator] and "entity" in member[0]
        is_clause = any(roles & _VERBS for roles in member) and not any("observed" in roles for roles in member)
        if is_clause:  # unless its verb is the whole list's: "risks of bleeding and stroke were discussed"
            is_shared = self.role == "hypothetical_before" or any("plural_copula" in roles for roles in member)
            return "and" in items[separator] and is_shared
        if self.role == "hypothetical_before":  # "if fever recurs, treat the pain"
            return self.rest.separators > 1 or "entity" in member[0] or "entity" in items[separator - 1]
        if member[0] & {"degree", "number"}:
            return False
        if self.role != "absent_determiner":
            return True
        is_pair = self.members == 1 and self.rest.separators <= 1 and "comma" in items[separator]
        if "descriptor" in member[0] or (is_pair and (self.rest.is_repeated or len(member) > 1)):
            return False
        return not self.is_amid_findings or "and" in items[separator]


def _opened(items: list[Roles], place: int, outer: Scope | None, is_amid_findings: bool) -> Scope | None:
    roles, before = items[place], items[place - 1] if place else _NOTHING
    role = min(roles & OPENERS, key=lambda role: (not role.endswith("before"), role))
    if role == "absent_adjective" and before & {"word", "entity"}:  # "Coombs negative anaemia"
        return outer
    if outer and not outer.is_paused and not before & _SEPARATORS:
        if outer.role == "hypothetical_before":  # "if there is no fever"
            return outer
        if outer.assertion == ABSENT and role.startswith("possible") and outer.members == 1:  # "no signs suggesting"
            return Scope(ABSENT, "absent_before") if role == "possible_before" or not outer.has_content else outer
    if role == "absent_determiner" and place + 1 < len(items) and "verb" in items[place + 1]:  # "no refiere"
        role = "absent_before"
    return Scope(ABSENT if role.startswith("absent") else POSSIBLE, role, is_amid_findings)


def _advanced(scope: Scope, items: list[Roles], place: int) -> Scope | None:
    """The scope after an item that is no entity and no cue."""
    roles = items[place]
    if roles & _ENDS:
        return scope if "semicolon" in roles and scope.has_colon and scope.goes_on(items, place) else None
    if roles & _SEPARATORS:
        if not scope.has_content:  # "denies, however, fever"
            return None if scope.role.endswith(("determiner", "adverb", "adjective")) else scope
        if "or" not in roles and not scope.goes_on(items, place):
            return None
        scope.members, scope.gap, scope.is_paused = scope.members + 1, 0, False
        scope.has_content = not any("verb" in one for one in items[place + 1 : place + 2])  # "or develop"
    elif "observed" in roles and scope.has_content and scope.assertion == ABSENT:  # only an "or" carries it further
        scope.role, scope.is_paused = "absent_adverb", True
    elif "dash" in roles and any(one & _SEPARATORS for one in items[place + 1 : place + 2]):  # "intra- or"
        pass
    elif roles & {"colon", "dash"}:
        scope.has_colon |= "colon" in roles
        is_lead_in = scope.role.endswith("before") and scope.members == 1 and "entity" not in items[place - 1]
        if (scope.has_content and not is_lead_in) or scope.is_narrow and scope.assertion == ABSENT:
            return None
        scope.gap, scope.is_paused, scope.has_content = 0, False, False
    elif (
        "likeness" in roles and scope.members == 1 and scope.role == "absent_determiner"
    ):  # "no changes consistent with"
        scope.gap = 0
    elif roles & _CLAUSES or "observed" in roles:
        if scope.has_content and (scope.role != "hypothetical_before" or "link" in roles):
            return None
        if (
            scope.role == "absent_adverb" and scope.members == 1 and roles & {"verb", "observed", "link"}
        ):  # "does not have"
            scope.role = "absent_before"
    elif "preposition" in roles:
        follows_cue = scope.role.endswith("before") and not scope.has_content  # "no evidence on CT of"
        scope.is_paused = "given" in roles or not (follows_cue or scope.role == "hypothetical_before")
    elif "filler" not in roles:
        scope.is_amid_findings |= "ability" in roles
        scope.has_content = True
        scope.gap += 1
        if scope.gap > _MAX_ADJECTIVE_GAP and scope.is_narrow:
            return None
    return scope


def assertions_in(items: list[Roles]) -> tuple[dict[int, str], str]:
    """The assertion of each entity that a cue reaches, by its place, and that of the scope that is left open."""
    closers = list(_closers(items))
    used, found = {place for place, _, _ in closers}, dict[int, str]()
    scope: Scope | None = None
    outer: list[Scope | None] = []
    is_amid_findings = False
    for place, roles in enumerate(items):
        if "entity" in roles:
            is_amid_findings = True
            if scope:
                if not scope.is_paused and scope.gap <= scope.max_gap:
                    found[place] = scope.assertion
                    scope.gap = 0
                scope.has_content = True
                scope.gap += scope.is_narrow and scope.assertion == ABSENT  # "non-progressive ataxia"
        elif place in used:
            scope = scope if scope and scope.role == "hypothetical_before" and "question" not in roles else None
        elif "open" in roles:
            outer.append(scope)
            scope = scope and replace(scope, has_content=False)
        elif "close" in roles:
            scope = outer.pop() if outer else scope
        elif roles & OPENERS and not (scope and "or" in roles and scope.assertion == ABSENT):
            scope = _opened(items, place, scope, is_amid_findings)
        elif scope:
            scope = _advanced(scope, items, place)
    for _, entities, assertion in closers:
        found |= dict.fromkeys(entities, assertion)
    return found, scope.assertion if scope else ""
