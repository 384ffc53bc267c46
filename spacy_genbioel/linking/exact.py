"""Mentions that are exactly a name."""

from ..kb import Vocabulary
from ..kb.normalize import written_form

# A mention's matching synonyms, by concept.
Matches = dict[int, list[int]]


def exact_matches(kb: Vocabulary, normalized: list[str]) -> list[Matches]:
    places, names = kb.exact_names(normalized)
    which, synonyms = kb.name_synonyms.gather(names)
    matches: list[Matches] = [{} for _ in normalized]
    rows = zip(places[which].tolist(), kb.synonym_concepts[synonyms].tolist(), synonyms.tolist(), strict=True)
    for place, concept, synonym in rows:
        matches[place].setdefault(concept, []).append(synonym)
    return matches


def sole_match(kb: Vocabulary, text: str, matches: Matches) -> int | None:
    """The matching synonym, if one concept alone has the name, or has it with the text's signs and case."""
    synonyms = [synonym for own in matches.values() for synonym in own]
    if len(synonyms) > 1:
        form = written_form(text)
        alike = [synonym for synonym in synonyms if written_form(kb.synonyms[synonym]) == form]
        # An annotated mention's case is an accident of its sentence, so it does not rule out another's.
        if alike and not kb.synonym_uses[synonyms].any():
            synonyms = alike
        if len(set(kb.synonym_concepts[synonyms].tolist())) > 1:
            return None
    return synonyms[0] if synonyms else None
