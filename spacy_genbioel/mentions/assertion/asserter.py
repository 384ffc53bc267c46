"""Reading a note from its first sentence to its last."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike

from ...core.errors import InputError
from .cues import ABSENT, FAMILY, KINSHIP, LANGUAGES, POSSIBLE, PRESENT, Cues, Lexicon, common_words, read_cues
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

    def _ends(self, section: _Section, sentence: Sentence, entities: list[Entity]) -> bool:
        start, end, gap, _ = sentence
        is_item, is_family = is_bullet(self.folded, start), section.assertion == FAMILY
        if not section.sentences:
            section.is_list, section.is_inline = is_item, not gap
        elif (gap > 1 or (gap and section.is_list and not is_family)) and not is_item:
            return True
        elif not is_family and not is_item and (section.is_inline and gap or not gap and section.is_lead_in):
            return True
        while start < end and self.text[start].isspace():
            start += 1
        line = self.text[start:end].strip(" #*=") if gap and end - start < _TITLE_CHARS else ""
        title_end = label_end(self.folded, start) or (
            end if line.isupper() or self.text[start:end][:1] == "#" else None
        )
        if not title_end or (entities and entities[0].start < title_end) or not section.sentences:
            return False
        # An unknown heading ends it, but "Mother:" and "Cardiac: father" are a family history's own.
        return not is_family or not any(one & KINSHIP for one in items_of(self.folded, start, end, (), self.lexicon)[0])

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
            if self.skims and not self.lexicon.may_have_cue(self.words[start:end]):
                if not SIGNS.search(folded, start, end):
                    return
        self._read_closely(sentence, entities, carried if gap < 2 else Subject(), is_lead_in)

    def _read_closely(self, sentence: Sentence, entities: list[Entity], carried: Subject, is_lead_in: bool) -> None:
        items, places = items_of(self.folded, sentence.start, sentence.end, entities, self.lexicon)
        in_family = bool(self.section and self.section.assertion == FAMILY)
        if self.section and items and items[0] & {"examination", *(() if in_family else ("patient", "he", "she"))}:
            self.section, in_family = None, False
        found, left_open = assertions_in(items)
        subject = Subject(in_family)
        pronoun = {"male": "he", "female": "she"}.get(carried.sex)
        if not in_family and items and pronoun in items[0] and self.patient_sex not in ("", carried.sex):
            subject = carried
        relatives: set[int] = set()
        if subject.is_family or any(not roles.isdisjoint(KINSHIP) for roles in items):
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

    def __reduce__(self) -> tuple[type["Asserter"], tuple[Cues, str | None]]:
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
        folded = fold(text)
        words = ascii_words(folded)
        reading = _Reading(text, folded, words, self._lexicon(words), len(spans))
        waiting = _entities(spans, [fold(name) for name in names])[::-1]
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
