"""Exact matching: which mentions a name or a prior settles, and which need their context."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..kb import Vocabulary
from ..kb.normalize import normalize, written_form
from ..mentions.short_forms import ABBREVIATED_GENUS, is_short_form
from ..retrieval.names import synonyms_of
from ..retrieval.priors import Priors
from ..table import NO_ROW, Indexes
from ..table.labels import DISAGREES

_Synonyms = dict[int, list[int]]  # those that are a mention's name, by concept


class Match(NamedTuple):
    name: str
    namesakes: int
    settled: int  # a synonym, or `NO_ROW`
    by_prior: bool
    is_ambiguous: bool  # several concepts have the name, as it is written
    needs_context: bool


def _synonyms(kb: Vocabulary, names: list[str]) -> list[_Synonyms]:
    places, found = kb.exact_names(names)
    which, synonyms = synonyms_of(kb, found)
    matches: list[_Synonyms] = [{} for _ in names]
    rows = zip(places[which].tolist(), kb.synonym_concepts[synonyms].tolist(), synonyms.tolist(), strict=True)
    for place, concept, synonym in rows:
        matches[place].setdefault(concept, []).append(synonym)
    return matches


def _sole_match(kb: Vocabulary, text: str, matches: _Synonyms) -> int:
    """The matching synonym, if one concept alone has the name, or has it with the text's signs and case."""
    synonyms = [synonym for own in matches.values() for synonym in own]
    if len(synonyms) > 1:
        form = written_form(text)
        alike = [synonym for synonym in synonyms if written_form(kb.synonyms[synonym]) == form]
        # An annotated mention's case is an accident of its sentence, so it does not rule out another's.
        if alike and not kb.synonym_uses[synonyms].any():
            synonyms = alike
        if len(set(kb.synonym_concepts[synonyms].tolist())) > 1:
            return NO_ROW
    return synonyms[0] if synonyms else NO_ROW


@dataclass(frozen=True)
class Matcher:
    indexes: Indexes
    priors: Priors

    def _answer(self, text: str, name: str, matches: _Synonyms) -> int:
        kb = self.indexes.kb
        # What a shared name or a short form means depends on its document, whatever it meant in others.
        if len(matches) < 2 and not is_short_form(text):
            concept = self.priors.concept_of(name, kb, bool(matches))
            if concept is not None and concept not in matches:
                return int(kb.first_synonym[concept])
        return _sole_match(kb, text, matches)

    def __call__(self, spans: list[tuple[str, str]]) -> list[Match]:
        """For each (text, label)."""
        kb, types, names = self.indexes.kb, self.indexes.labels, [normalize(text) for text, _ in spans]
        found, labels = _synonyms(kb, names), [label for _, label in spans]
        answers = list(map(self._answer, (text for text, _ in spans), names, found, strict=False))
        concepts = kb.synonym_concepts[np.maximum(answers, 0)]
        disagreements = (types.agreement(labels, np.arange(len(spans)), concepts) == DISAGREES).tolist()
        known = set(filter(types.is_known, set(labels)))

        matches = []
        for (text, label), name, own, answer, disagrees in zip(
            spans, names, found, answers, disagreements, strict=True
        ):
            is_short = is_short_form(text)
            is_ambiguous = answer == NO_ROW and len(own) > 1
            is_doubtful = answer != NO_ROW and label not in known and self.indexes.codec.is_everyday_word(name)
            # Among concepts whose names differ only in signs or case, the text has already chosen.
            is_risky = is_short and len(own) == 1
            settled = NO_ROW if disagrees or is_doubtful or is_risky else answer
            is_abbreviated = settled == NO_ROW and (is_short or bool(ABBREVIATED_GENUS.match(text)))
            needs_context = is_ambiguous or is_doubtful or is_abbreviated or (disagrees and bool(own))
            by_prior = settled != NO_ROW and (not own or kb.synonym_concepts[settled] not in own)
            matches.append(Match(name, len(own), settled, by_prior, is_ambiguous, needs_context))
        return matches
