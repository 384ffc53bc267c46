"""Reading a note from its first sentence to its last."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike

from ...core.errors import InputError
from .cues import (
    ABSENT,
    FAMILY,
    KINSHIP,
    LANGUAGES,
    OPENERS,
    POSSIBLE,
    PRESENT,
    Cues,
    Lexicon,
    Roles,
    common_words,
    read_cues,
)
from .items import SIGNS, Entity, items_of
from .layout import Layout, Sentence, is_bullet, label_end
from .relatives import Subject, family_in
from .scopes import assertions_in
from .words import ACCENTS, ascii_words, fold, tokens_of

_SAMPLE_CHARS = 400  # of a text's start, which tell its language and the patient's sex
_TITLE_CHARS = 40
_ALLERGY = "allergy"
_SECTIONS = {
    "family_heading": FAMILY,
    "absent_heading": ABSENT,
    "possible_heading": POSSIBLE,
    "allergy_heading": _ALLERGY,
}


def _entities(spans: Sequence[tuple[int, int]], names: Sequence[str]) -> list[Entity]:
    entities: list[Entity] = []
    for place in sorted(range(len(spans)), key=lambda place: (spans[place][0], -spans[place][1])):
        start, end = spans[place]
        if entities and start < entities[-1].end:
            entities[-1].spans.append(place)
            if end > entities[-1].end:
                entities[-1] = entities[-1]._replace(end=end)
        else:
            entities.append(Entity(start, end, [place], names[place] if names else ""))
    return entities


@dataclass
class _Section:
    """What a heading, or a line that ends in a colon, says of the sentences under it."""

    assertion: str
    is_lead_in: bool = False
    sentences: int = 0
    is_list: bool = False
    is_inline: bool = False  # it starts on the heading's own line


def _leaves(section: _Section, items: list[Roles]) -> bool:
    """Whether a sentence turns to the patient, with no heading to say so."""
    if section.assertion != FAMILY:
        return bool(items[0] & {"examination", "patient", "he", "she"})
    if section.sentences == 1:  # "Family history: negative"
        return len(items) == 1 and bool(items[0] & {"absent_answer", "nothing"})
    is_examined = "investigation" in items[0] or any("examination" in roles for roles in items)
    return is_examined and not any(roles & KINSHIP for roles in items)


class _Reading:
    def __init__(self, text: str, folded: str, words: bytes, lexicon: Lexicon, count: int) -> None:
        self.text, self.folded, self.words, self.lexicon = text, folded, words, lexicon
        self.assertions = [PRESENT] * count
        self.section: _Section | None = None
        self.subject = Subject()
        self.skims = text.isascii() or not ACCENTS.search(text)
        self._patient_sex: str | None = None

    @property
    def patient_sex(self) -> str:
        if self._patient_sex is None:
            words, sexes = tokens_of(self.folded[:_SAMPLE_CHARS]), self.lexicon.sexes
            phrases = (words[start : start + length] for start in range(len(words)) for length in (1, 2, 4))
            self._patient_sex = next((sexes[phrase] for phrase in phrases if phrase in sexes), "")
        return self._patient_sex

    def _is_heading(self, sentence: Sentence, entities: list[Entity]) -> bool:
        """Whether it starts with what looks like a heading, though not one that we know."""
        text = self.text[sentence.start : sentence.end].lstrip()
        is_title = sentence.gap and len(text) < _TITLE_CHARS and (text.isupper() or text.startswith("#"))
        end = label_end(self.folded, sentence.end - len(text)) or (is_title and sentence.end)
        return bool(end) and not (entities and entities[0].start < end)

    def _ends(self, section: _Section, sentence: Sentence, entities: list[Entity]) -> bool:
        start, end, gap, _ = sentence
        is_item = is_bullet(self.folded, start)
        if not section.sentences:
            section.is_list, section.is_inline = is_item, not gap
            return False
        if is_item:
            return self.text[start] == "#"
        if gap > 1:
            return True
        if section.assertion == FAMILY:  # "Mother:" and "Cardiac: father" are its own
            items = items_of(self.folded, start, end, (), self.lexicon).roles
            return self._is_heading(sentence, entities) and not any(roles & KINSHIP for roles in items)
        has_moved_on = section.is_list or section.is_inline if gap else section.is_lead_in and not section.is_list
        return has_moved_on or self._is_heading(sentence, entities)

    def _subject(self, items: list[Roles], carried: Subject) -> Subject:
        """Whom a sentence starts on. A pronoun can be the patient, or the relative of the sentence before."""
        sex = "male" if items and "he" in items[0] else "female" if items and "she" in items[0] else ""
        if self.section and self.section.assertion == FAMILY:
            is_patient = sex and sex != carried.sex and self.section.sentences > 1
            return Subject(not is_patient or any(roles & OPENERS for roles in items))
        return carried if sex and sex == carried.sex and self.patient_sex not in ("", sex) else Subject()

    def _default(self, entity: Entity) -> str:
        assertion = self.section.assertion if self.section else PRESENT
        if assertion == _ALLERGY:  # a drug that is not taken, or a reaction that would follow it
            words = tokens_of(self.folded[entity.start : entity.end])
            return POSSIBLE if self.lexicon.allergies.isdisjoint(words) else PRESENT
        return assertion

    def _set(self, entity: Entity, assertion: str) -> None:
        for span in entity.spans:
            self.assertions[span] = assertion

    def read(self, sentence: Sentence, entities: list[Entity]) -> None:
        start, end, gap, heading = sentence
        folded, carried, self.subject = self.folded, self.subject, Subject()
        if heading:
            self.section = _Section(_SECTIONS[heading]) if heading in _SECTIONS else None
            answer = tokens_of(folded[end : end + _TITLE_CHARS])[:1]  # "Allergies: none"
            for entity in entities if "absent_answer" in self.lexicon.roles.get(answer, ()) else ():
                self._set(entity, ABSENT)
            return
        if self.section and self._ends(self.section, sentence, entities):
            self.section = None
        section, is_lead_in = self.section, folded[start:end].rstrip(" \t*").endswith(":")
        if section:
            section.sentences += 1
        elif not carried.sex:
            is_followed = folded[end : end + 8].lstrip(". \r\n").startswith(("he ", "she "))
            if not (entities or is_lead_in or is_followed):
                return
            if self.skims and not (
                self.lexicon.may_have_cue(self.words[start:end]) or SIGNS.search(folded, start, end)
            ):
                return
        self._read_closely(sentence, entities, carried if gap < 2 else Subject(), is_lead_in)

    def _read_closely(self, sentence: Sentence, entities: list[Entity], carried: Subject, is_lead_in: bool) -> None:
        items, places = items_of(self.folded, sentence.start, sentence.end, entities, self.lexicon)
        if self.section and items and _leaves(self.section, items):
            self.section = None
        in_family = bool(self.section and self.section.assertion == FAMILY)
        found, left_open = assertions_in(items)
        subject = self._subject(items, carried)
        relatives: set[int] = set()
        if subject.is_family or not all(map(KINSHIP.isdisjoint, items)):
            relatives, self.subject = family_in(items, subject, self.patient_sex)
        for entity in entities if self.section else ():
            self._set(entity, self._default(entity))
        for place, entity in places.items():
            default = PRESENT if in_family else self._default(entity)
            self._set(entity, FAMILY if place in relatives else found.get(place, default))
        if is_lead_in and not in_family and (assertion := FAMILY if self.subject.is_family else left_open):
            self.section = _Section(assertion, is_lead_in=True)


class Asserter:
    """Marks the spans of a text as present, absent, possible or family. Threads can share one.

    `cues` adds phrases to ours, as a mapping or a TOML file. `language` is told from each text unless it is given.
    """

    def __init__(self, cues: Cues | str | PathLike[str] | None = None, language: str | None = None) -> None:
        if language not in (None, *LANGUAGES):
            raise InputError(f"language: expected {' or '.join(LANGUAGES)}, not {language}; `cues` can add another's")
        self.cues, self.language = read_cues(cues), language
        self._lexicons: dict[str, Lexicon] = {}

    def __reduce__(self) -> tuple[type[Asserter], tuple[Cues, str | None]]:
        return type(self), (self.cues, self.language)

    def _lexicon(self, words: bytes) -> Lexicon:
        sample = set(words[:_SAMPLE_CHARS].split())
        language = self.language or max(LANGUAGES, key=lambda language: len(sample & common_words(language)))
        if language not in self._lexicons:
            self._lexicons[language] = Lexicon(language, self.cues)
        return self._lexicons[language]

    def __call__(self, text: str, spans: Iterable[tuple[int, int]], names: Sequence[str] = ()) -> list[str]:
        """The assertion of each (start, end).

        A negation inside a span is taken to be its concept's, as in "absent speech". With `names`, by which the spans
        were linked, one that the name does not hold, as in "nails not hyperconvex", makes the span absent.
        """
        if not (spans := list(spans)):
            return []
        if not all(0 <= start <= end <= len(text) for start, end in spans):
            raise InputError(f"a span is not within the text, which has {len(text):,} characters")
        if "nitric oxide" in (folded := fold(text)):
            folded = fold(re.sub(r"\bNO\b", "XX", text))
        words = ascii_words(folded)
        reading = _Reading(text, folded, words, self._lexicon(words), len(spans))
        waiting = _entities(spans, names)[::-1]
        joined: Sentence | None = None
        entities: list[Entity] = []
        for sentence in Layout(text, folded, reading.lexicon).sentences():
            while waiting and waiting[-1].start < sentence.end:
                entities.append(waiting.pop())
            if joined:
                sentence = joined._replace(end=sentence.end, heading="")
            # No sentence ends inside an entity.
            joined = sentence if entities and entities[-1].end > sentence.end + 1 else None
            if not joined:
                reading.read(sentence, entities)
                entities = []
                if not waiting:
                    break
        return reading.assertions
