"""From documents' mentions to a batch of distinct queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..kb import Vocabulary
from ..kb.normalize import normalize
from ..mentions.mention import Mention
from ..mentions.readings import respelt, without_determiner
from ..table import NO_ROW, Queries, Query
from ..table.surroundings import Surroundings
from .matching import Match, Matcher

_TELLING_SHORT_FORM = 5  # characters, from which a short form seldom has two meanings

Documents = Sequence[Sequence[Mention]]


def _readings(kb: Vocabulary, mentions: Iterable[Mention]) -> dict[tuple[str, str, str], tuple[str, str]]:
    """For some mentions that are not a name, another (text, short form) to link in their place."""
    distinct = {(one.text, one.short_form, one.likely_long_form) for one in mentions}
    plain = {forms: respelt(without_determiner(forms[0])) for forms in distinct}
    doubtful = {forms: text for forms, text in plain.items() if forms != (text, "", "")}
    if not doubtful:
        return {}
    texts = list({text for forms, plainer in doubtful.items() for text in (*forms[:2], plainer)})
    named = {texts[place] for place in kb.loose_names(list(map(normalize, texts)), 1)[0].tolist()}
    readings = {}
    for forms, plainer in doubtful.items():
        text, short_form, likely_long_form = forms
        if text in named:
            continue
        if short_form in named and len(short_form) >= _TELLING_SHORT_FORM:
            readings[forms] = (short_form, "")
        elif likely_long_form:
            readings[forms] = (likely_long_form, short_form or text)
        else:
            readings[forms] = (plainer if plainer in named else without_determiner(text), short_form)
    return readings


def _surroundings(document: Sequence[Mention], matches: list[Match]) -> Surroundings:
    text = document[0].document or " ".join(f"{one.left}{one.text}{one.right}" for one in document)
    distinct = {match.name: match.settled for match in matches}
    return Surroundings(text, list(distinct), [synonym for synonym in distinct.values() if synonym != NO_ROW])


@dataclass(frozen=True)
class QueryBuilder:
    """A text means the same throughout its document, unless several concepts have it as a name.

    It keeps its context and its document only where they can change the answer, or the generator needs them.
    """

    matcher: Matcher

    def __call__(self, documents: Documents) -> tuple[Queries, list[list[int]]]:
        """The queries, and each mention's place among them."""
        indexes = self.matcher.indexes
        always_context = not indexes.codec.format.context_optional
        mentions = [mention for document in documents for mention in document]
        readings = _readings(indexes.kb, mentions)

        def read(mention: Mention) -> tuple[str, str]:
            forms = (mention.text, mention.short_form, mention.likely_long_form)
            return readings.get(forms) or forms[:2]

        spans = list(dict.fromkeys((read(mention)[0], mention.label) for mention in mentions))
        matches = dict(zip(spans, self.matcher(spans), strict=True)) if spans else {}
        by_organism = indexes.labels.has_organisms
        numbers: dict[Query, int] = {}
        places = []
        for document in documents:
            asked: dict[object, int] = {}
            own, surroundings = [], None
            for mention in document:
                (text, short_form), label = read(mention), mention.label
                name, namesakes, settled, by_prior, is_ambiguous, needs_context = matches[text, label]
                key = mention if is_ambiguous else (text, label)
                if key not in asked:
                    query = Query(text, name, label, "", "", short_form, namesakes, settled, by_prior)
                    if needs_context or by_organism or always_context:
                        query = query._replace(left=mention.left, right=mention.right)
                    if (needs_context or by_organism) and (mention.document or mention.left or mention.right):
                        surroundings = surroundings or _surroundings(
                            document, [matches[read(one)[0], one.label] for one in document]
                        )
                        query = query._replace(document=surroundings)
                    asked[key] = numbers.setdefault(query, len(numbers))
                own.append(asked[key])
            places.append(own)
        return Queries(list(numbers), indexes), places
