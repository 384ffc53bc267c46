"""The page's entities in groups of equal wording, which one decision settles."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...linking.corrections import wording_key
from ...linking.link import ACCEPT, NO_MENTION, Candidate, Link
from ...mentions.mention import MAX_MENTION_CHARS
from ..document import printable
from .concepts import browser_url

DOUBTFUL_BELOW = 0.8
NEGLIGIBLE_BELOW = 0.02
_MOST_CHOICES = 9  # one for each digit key
_STATES = ("doubtful", "unlinked", "linked", "accepted", "no-mention")  # in the order of review

Ids = tuple[str, ...]


def answers(link: Link) -> list[Candidate]:
    return [one for one in link if one.id in link.ids]


def alternatives(link: Link) -> list[Candidate]:
    return [one for one in link if one.id not in link.ids and one.score >= NEGLIGIBLE_BELOW]


def state_of(link: Link) -> str:
    if link.verdict:
        return {ACCEPT: "accepted", NO_MENTION: "no-mention"}[link.verdict]
    is_doubtful = any(one.score < DOUBTFUL_BELOW for one in answers(link))
    return "unlinked" if not link.ids else "doubtful" if is_doubtful else "linked"


@dataclass
class Group:
    number: int
    forms: dict[tuple[str, str], None] = field(default_factory=dict)  # each way that it is written, with its long form
    states: set[str] = field(default_factory=set)
    linked: Counter[Ids] = field(default_factory=Counter)  # how often it got each answer, or none
    scores: dict[Ids, float] = field(default_factory=dict)  # the best of each answer and alternative
    names: dict[str, str] = field(default_factory=dict)

    def add(self, link: Link, count: int) -> None:
        self.states.add(state_of(link))
        self.linked[link.ids] += count
        own = answers(link)
        scored = [((one.id,), one.score) for one in own + alternatives(link)]
        for ids, score in scored + ([(link.ids, min(one.score for one in own))] if own else []):
            self.scores[ids] = max(score, self.scores.get(ids, 0))
        self.names |= {one.id: one.canonical_name for one in link}

    @property
    def state(self) -> str:
        """A wording that got several answers is in doubt, however sure each was."""
        return "doubtful" if len(self.linked) > 1 else min(self.states, key=_STATES.index)

    def choices(self) -> list[Ids]:
        given = [ids for ids, _ in self.linked.most_common() if ids]
        return list(dict.fromkeys(given + sorted(self.scores, key=lambda ids: -self.scores[ids])))[:_MOST_CHOICES]

    def rank(self) -> tuple[int, int, float]:
        """Doubtful first; then where one decision settles the most; then the least certain."""
        score = next((self.scores.get(ids, 1) for ids in self.choices()), 0)
        return _STATES.index(self.state), -self.linked.total(), score

    def record(self) -> dict[str, Any]:
        """As the script reads it."""
        choices = [
            {
                "concepts": [(printable(one), printable(self.names.get(one, "")), browser_url(one)) for one in ids],
                "score": round(self.scores[ids], 2) if ids in self.scores else None,
                "uses": self.linked[ids],
            }
            for ids in self.choices()
        ]
        forms = [list(map(printable, form)) for form in self.forms]
        total = self.linked.total()
        return {"number": self.number, "forms": forms, "state": self.state, "count": total, "choices": choices}


class Wordings:
    def __init__(self) -> None:
        self._groups: dict[str, Group] = {}

    def add(self, text: str, long_form: str, link: Link, count: int = 1) -> Group | None:
        """None for a text that no correction could apply to."""
        if len(text) > MAX_MENTION_CHARS or not text.strip():
            return None
        group = self._groups.setdefault(wording_key(long_form or text), Group(len(self._groups)))
        group.forms[" ".join(text.split()), long_form] = None
        group.add(link, count)
        return group

    def in_order(self) -> list[Group]:
        return sorted(self._groups.values(), key=Group.rank)
