"""Which of a sentence's entities are a relative's. A relative who only reports, or comes along, has none."""

from typing import NamedTuple

from .cues import KINSHIP, OPENERS, RELATIVES, Roles
from .scopes import entities_before

_MODIFIERS = frozenset(("filler", "kin", "number"))
_MAX_WORDS_TO_VERB = 5
_MAX_WORDS_TO_OWN = 8


class Subject(NamedTuple):
    """Whom a sentence is about at some point of it."""

    is_family: bool = False
    sex: str = ""  # the relative's
    is_patient: bool = False  # in so many words, which counts even under a family heading


_PATIENT = Subject(is_patient=True)


def _run_end(items: list[Roles], start: int) -> int:
    """The place after "mother and two older sisters"."""
    end = start + 1
    for place in range(end, len(items)):
        if items[place] & RELATIVES:
            end = place + 1
        elif not items[place] & (_MODIFIERS | {"and", "or", "comma"}) or "having" in items[place]:
            break
    return end


def _only_reports(items: list[Roles], end: int) -> bool:
    for place in range(end, min(len(items), end + _MAX_WORDS_TO_VERB)):
        roles = items[place]
        if roles >= {"absent_before", "absent_after"} and "copula" not in items[place - 1]:  # "has not noticed"
            return True
        if "reporting" in roles:
            rest = items[place + 1 : place + _MAX_WORDS_TO_OWN]
            # In "was found to have" the relative is the one who is looked at.
            is_passive = items[place - 1] & {"copula", "plural_copula"} and any("having" in one for one in rest[:2])
            return not is_passive and not any("himself" in one for one in rest)
        if roles & {"entity", "colon", "comma", "preposition", "and"}:
            break
    return False


def _lead(items: list[Roles], start: int) -> int:
    """The place of the word that leads to a relative, as "in" does in "in his two older sisters"."""
    place = start - 1
    while place >= 0 and items[place] & _MODIFIERS and not items[place] & {"companion", "owner", "having"}:
        place -= 1
    return place


def _relative(items: list[Roles], start: int, end: int, found: set[int]) -> Subject | None:
    """Whom the sentence is about after some relatives, or None if they change nothing."""
    lead = _lead(items, start)
    before = items[lead] if lead >= 0 else frozenset()
    after = [roles for roles in items[end : end + 3] if not roles & {"comma", "kin", "filler"}][:1] or [frozenset()]
    sexes = {role for roles in items[end - 1 : end] for role in roles & RELATIVES} - {"relative"}
    subject = Subject(True, sexes.pop().removesuffix("_relative") if sexes else "")
    has_more = bool(after[0] & {"relative_pronoun", "having"})
    if "owner" in before or (
        before & {"open", "dash", "colon"} and not has_more and not after[0] & {"entity", "colon"}
    ):
        is_bracketed = "owner" not in before
        place = lead - 1 if lead > 0 and not is_bracketed and items[lead - 1] & {"observed", "verb"} else lead
        if not _only_reports(items, end) and (entities := entities_before(items, place, takes_phrase=False)):
            found.update(entities[:1] if is_bracketed else entities)
            return subject if has_more else None
    if "and" in before and lead and items[lead - 1] & {"patient", "he", "she"}:  # "she and her mother have"
        return None
    if "companion" in before:
        is_described = "relative_pronoun" in after[0] or (has_more and "having" in before and "verb" not in after[0])
        if not is_described:
            return None
    return Subject() if _only_reports(items, end) else subject


def family_in(items: list[Roles], subject: Subject, patient_sex: str) -> tuple[set[int], Subject]:
    """The places of relatives' entities, and whom the sentence ends on. It starts on `subject`."""
    found: set[int] = set()
    default, outer = subject._replace(sex=""), list[Subject]()
    if subject.sex:  # carried over by a pronoun
        default = Subject()
    has_predicate = has_colon = subject.is_family
    skip_to = 0
    for place, roles in enumerate(items):
        if place < skip_to:
            continue
        if "entity" in roles:
            has_predicate = True
            found |= {place} if subject.is_family else set()
        elif "family_after" in roles and (entities := entities_before(items, place, takes_phrase=False)):
            found.update(entities)
        elif "parental" in roles and any("entity" in one for one in items[place + 1 : place + 2]):
            found.add(place + 1)
        elif roles & RELATIVES:
            skip_to = _run_end(items, place)
            if (changed := _relative(items, place, skip_to, found)) is not None:
                subject, has_predicate, has_colon = changed if changed.is_family else default, False, False
        elif roles & KINSHIP:
            subject, has_predicate, has_colon = Subject(True), True, False
        elif "open" in roles:
            outer.append(subject)
        elif "close" in roles:
            subject = outer.pop() if outer else subject
        elif roles & {"patient", "examination"}:
            is_aside = default.is_family and any(one & (KINSHIP | OPENERS) for one in items[place + 1 : place + 3])
            subject = subject if is_aside else _PATIENT
        elif not subject.is_family or default.is_family:
            continue
        elif roles & {"he", "she"} and not any("himself" in one for one in items[place + 1 : place + 2]):
            sex = "male" if "he" in roles else "female"
            subject = subject if subject.sex == sex != patient_sex else default
        elif ("visit" in roles and has_predicate) or "bullet" in roles or ("semicolon" in roles and not has_colon):
            subject = default
        elif roles & {"having", "colon", "dash"} or roles & OPENERS:
            has_predicate, has_colon = True, has_colon or "colon" in roles
        elif "and" in roles and place == skip_to:  # "the son of healthy parents and has"
            subject = default
        elif "comma" in roles and not has_predicate:  # "born to healthy parents, hypotonia at birth"
            beside = items[place - 1 : place + 2]
            is_aside = any(one & {"number", "kin", "relative_pronoun", "having", "verb", "copula"} for one in beside)
            subject = subject if is_aside else default
    return found, subject
