"""Synonyms-aware fine-tuning examples, from annotated mentions."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from ..corpora.gold import GoldMention
from ..generator.format import Query
from ..kb import Vocabulary
from ..kb.normalize import normalize
from .example import Example, shuffled
from .settings import MentionSettings
from .targets import choose_name

_EXACT_NAME_WEIGHT = 0.3


@dataclass
class MentionGroup:
    """The occurrences of one wording of one concept."""

    kb: Vocabulary
    concept: int
    occurrences: list[GoldMention] = field(default_factory=list)
    wrong_names: list[str] = field(default_factory=list)

    @property
    def is_exact(self) -> bool:
        names = self.kb.names.texts(self.kb.names_of(self.concept))
        return normalize(self.occurrences[0].mention.text) in names


def group_mentions(mentions: Iterable[GoldMention], kb: Vocabulary) -> list[MentionGroup]:
    """Group the mentions whose concept is in the vocabulary. A composite stands for its first one."""
    groups: dict[tuple[str, int], list[GoldMention]] = defaultdict(list)
    for gold in mentions:
        concept = next((row for row in map(kb.row_of, gold.ids) if row is not None), None)
        if concept is not None:
            groups[normalize(gold.mention.text), concept].append(gold)
    return [MentionGroup(kb, concept, occurrences) for (_, concept), occurrences in groups.items()]


class MentionExamples:
    def __init__(self, groups: list[MentionGroup], settings: MentionSettings, seed: int) -> None:
        self._settings = settings
        self._seed = seed
        self._epoch: list[MentionGroup] = []
        rng = Random(seed)
        for group in groups:
            weight: float = len(group.occurrences)
            if settings.balanced:
                weight = math.sqrt(weight) * (_EXACT_NAME_WEIGHT if group.is_exact else 1)
            self._epoch += [group] * int(weight + rng.random())
        self._epoch = self._epoch or groups

    def __len__(self) -> int:
        return len(self._epoch)

    def __call__(self, index: int, rng: Random) -> Example:
        group = self._epoch[shuffled(index, len(self._epoch), self._seed)]
        text, _, left, right, _ = rng.choice(group.occurrences).mention
        query = Query(text, left, right) if rng.random() < self._settings.in_context else Query(text)
        name = choose_name(group.kb, group.concept, text, self._settings.target, rng)
        wrong_names = rng.sample(group.wrong_names, min(self._settings.wrong_names, len(group.wrong_names)))
        return Example(query, name, tuple(wrong_names))
