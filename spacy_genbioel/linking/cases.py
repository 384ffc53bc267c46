"""Sorting a batch of documents' mentions into those that a name or a precedent settles, and cases for the model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..generator.format import Codec, Query
from ..kb import Vocabulary
from ..kb.normalize import normalize
from ..mentions.mention import Mention
from .exact import Matches, exact_matches, sole_match
from .labels import LabelTypes
from .precedents import Precedents

_TELLING_SHORT_FORM = 5  # characters, from which a short form seldom has two meanings


class Case(NamedTuple):
    """A question for the model. Mentions that ask the same one share its answer, across documents too."""

    query: Query
    name: str  # the mention, normalised
    label: str
    short_form: str  # normalised too


@dataclass
class Triage:
    """`outcomes` has, for each mention, a synonym (0 or more) or `~case` (below 0)."""

    cases: list[Case] = field(default_factory=list)
    outcomes: list[list[int]] = field(default_factory=list)


class _Verdict(NamedTuple):
    name: str
    synonym: int | None  # set where the exact name settles it
    is_shared: bool
    needs_context: bool


def is_short_form(text: str) -> bool:
    return len(text) <= 3 or (len(text) <= 6 and sum(map(str.isupper, text)) >= 2)


class Sorter:
    def __init__(self, kb: Vocabulary, codec: Codec, label_types: LabelTypes, precedents: Precedents) -> None:
        self._precedents = precedents
        self._kb = kb
        self._codec = codec
        self._label_types = label_types
        self.is_everyday_word = codec.is_everyday_word

    def _settling_synonym(self, text: str, name: str, matches: Matches) -> int | None:
        # What a shared name or a short form means depends on its document, whatever it meant in others.
        if len(matches) < 2 and not is_short_form(text):
            concept = self._precedents.concept_of(name, self._kb, bool(matches))
            if concept is not None and concept not in matches:
                return int(self._kb.first_synonym[concept])
        return sole_match(self._kb, text, matches)

    def _verdicts(self, spans: list[tuple[str, str]]) -> list[_Verdict]:
        kb, names = self._kb, [normalize(text) for text, _ in spans]
        matches = exact_matches(kb, names)
        synonyms = list(map(self._settling_synonym, (text for text, _ in spans), names, matches))
        labels = [label for _, label in spans]
        concepts = kb.synonym_concepts[[synonym or 0 for synonym in synonyms]]
        fits = self._label_types.fits(labels)
        disagreements = self._label_types.disagree(fits, np.arange(len(spans)), concepts).tolist()
        known = set(filter(self._label_types.is_known, set(labels)))

        verdicts = []
        for (text, label), name, found, synonym, disagrees in zip(
            spans, names, matches, synonyms, disagreements, strict=True
        ):
            is_shared = synonym is None and len(found) > 1
            is_doubtful = synonym is not None and label not in known and self.is_everyday_word(name)
            # Among concepts whose names differ only in signs or case, the text has already chosen.
            is_risky = is_short_form(text) and len(found) == 1
            settled = None if disagrees or is_doubtful or is_risky else synonym
            needs_context = (
                is_shared or is_doubtful or (disagrees and bool(found)) or not self._codec.format.context_optional
            )
            verdicts.append(_Verdict(name, settled, is_shared, needs_context))
        return verdicts

    def _readings(self, mentions: Iterable[Mention]) -> dict[tuple[str, str, str], tuple[str, str]]:
        """For abbreviated mentions that are not a name, another (text, short form) to link in their place."""
        abbreviated = list(
            {
                (one.text, one.short_form, one.likely_long_form)
                for one in mentions
                if one.short_form or one.likely_long_form
            }
        )
        if not abbreviated:
            return {}
        texts = list({text for forms in abbreviated for text in forms[:2]})
        named = {texts[place] for place in self._kb.loose_names(list(map(normalize, texts)), 1)[0].tolist()}
        readings = {}
        for text, short_form, likely_long_form in abbreviated:
            if text not in named and short_form in named and len(short_form) >= _TELLING_SHORT_FORM:
                readings[text, short_form, likely_long_form] = (short_form, "")
            elif text not in named and likely_long_form:
                readings[text, short_form, likely_long_form] = (likely_long_form, short_form or text)
        return readings

    def sort(self, documents: list[list[Mention]]) -> Triage:
        mentions = [mention for document in documents for mention in document]
        readings = self._readings(mentions)

        def read(mention: Mention) -> tuple[str, str]:
            text, _, _, _, short_form, likely_long_form = mention
            return readings.get((text, short_form, likely_long_form)) or (text, short_form)

        spans = list(dict.fromkeys((read(mention)[0], mention.label) for mention in mentions))
        verdicts = dict(zip(spans, self._verdicts(spans), strict=True)) if spans else {}
        cases: dict[Case, int] = {}
        triage = Triage()
        for document in documents:
            asked: dict[object, int] = {}
            outcomes = []
            for mention in document:
                (text, short_form), (_, label, left, right, *_) = read(mention), mention
                name, synonym, is_shared, needs_context = verdicts[text, label]
                if synonym is None:
                    # A text means the same throughout its document, unless several concepts have it as a name.
                    key = mention if is_shared else (text, label)
                    if key not in asked:
                        query = Query(text, left, right) if needs_context else Query(text)
                        case = Case(query, name, label, short_form and normalize(short_form))
                        asked[key] = cases.setdefault(case, len(cases))
                    synonym = ~asked[key]
                outcomes.append(synonym)
            triage.outcomes.append(outcomes)
        triage.cases = list(cases)
        return triage
