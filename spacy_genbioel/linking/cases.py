"""Sorting a batch of documents' mentions into those that an exact name settles, and cases for the model."""

from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..generator.format import Codec, Query
from ..kb import Vocabulary
from ..kb.normalize import normalize
from .exact import exact_matches, sole_match
from .labels import LabelTypes
from .mention import Mention


class Case(NamedTuple):
    """A question for the model. Mentions that ask the same one share its answer, across documents too."""

    query: Query
    name: str  # the mention, normalised
    label: str
    short_form: str  # normalised too


class Slot(NamedTuple):
    """A case in one document."""

    document: int
    case: int


@dataclass
class Triage:
    """`outcomes` has, for each mention, a synonym (0 or more) or `~slot` (below 0)."""

    cases: list[Case] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    outcomes: list[list[int]] = field(default_factory=list)


class _Verdict(NamedTuple):
    name: str
    synonym: int | None  # set where the exact name settles it
    is_name: bool
    is_shared: bool
    needs_context: bool


def is_short_form(text: str) -> bool:
    return len(text) <= 3 or (len(text) <= 6 and sum(map(str.isupper, text)) >= 2)


class Sorter:
    def __init__(self, kb: Vocabulary, codec: Codec, label_types: LabelTypes) -> None:
        self._kb = kb
        self._codec = codec
        self._label_types = label_types
        self.is_everyday_word = codec.is_everyday_word

    def _verdicts(self, spans: list[tuple[str, str]]) -> list[_Verdict]:
        kb, names = self._kb, [normalize(text) for text, _ in spans]
        matches = exact_matches(kb, names)
        synonyms = [sole_match(kb, text, found) for (text, _), found in zip(spans, matches, strict=True)]
        labels = {label: number for number, label in enumerate({label for _, label in spans})}
        label_of = np.array([labels[label] for _, label in spans])
        concepts = kb.synonym_concepts[[synonym or 0 for synonym in synonyms]]
        disagreements = self._label_types.disagree(list(labels), label_of, concepts).tolist()
        known = set(filter(self._label_types.is_known, labels))

        verdicts = []
        for (text, label), name, found, synonym, disagrees in zip(
            spans, names, matches, synonyms, disagreements, strict=True
        ):
            is_shared = synonym is None and len(found) > 1
            is_doubtful = synonym is not None and label not in known and self.is_everyday_word(name)
            # Among concepts whose names differ only in signs or case, the text has already chosen.
            is_risky = is_short_form(text) and len(found) == 1
            settled = None if disagrees or is_doubtful or is_risky else synonym
            needs_context = is_shared or is_doubtful or (disagrees and bool(found)) or not self._codec.format.context_optional
            verdicts.append(_Verdict(name, settled, bool(found), is_shared, needs_context))
        return verdicts

    def sort(self, documents: list[list[Mention]]) -> Triage:
        mentions = [mention for document in documents for mention in document]
        guesses = (
            (mention.likely_long_form, mention.label) for mention in mentions if mention.likely_long_form
        )
        spans = list(dict.fromkeys(chain((mention[:2] for mention in mentions), guesses)))
        verdicts = dict(zip(spans, self._verdicts(spans), strict=True)) if spans else {}
        cases: dict[Case, int] = {}
        triage = Triage()
        for number, document in enumerate(documents):
            slots: dict[object, int] = {}
            outcomes = []
            for mention in document:
                text, label, left, right, short_form, likely_long_form = mention
                if likely_long_form and not verdicts[text, label].is_name:
                    text, short_form = likely_long_form, text
                name, synonym, _, is_shared, needs_context = verdicts[text, label]
                if synonym is None:
                    # A text means the same throughout its document, unless several concepts have it as a name.
                    key = mention if is_shared else (text, label)
                    if key not in slots:
                        query = Query(text, left, right) if needs_context else Query(text)
                        case = cases.setdefault(Case(query, name, label, short_form and normalize(short_form)), len(cases))
                        slots[key] = len(triage.slots)
                        triage.slots.append(Slot(number, case))
                    synonym = ~slots[key]
                outcomes.append(synonym)
            triage.outcomes.append(outcomes)
        triage.cases = list(cases)
        return triage
