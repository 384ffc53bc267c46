"""Synonyms-aware fine-tuning examples, from annotated mentions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from random import Random

from ..core.arrays import text_digest
from ..corpora.gold import GoldMention
from ..evaluation.recall import gold_rows
from ..generator.format import Passage
from ..kb import Vocabulary
from ..kb.normalize import normalize
from ..linking.corrections import Correction
from ..linking.linker import Linker
from ..linking.model import Model
from ..mentions.mention import Mention
from ..retrieval.priors import Priors
from .example import Example, shuffled
from .settings import MentionSettings
from .targets import choose_name

_EXACT_NAME_WEIGHT = 0.3
_FEWEST_BEAMS = 5


@dataclass
class MentionGroup:
    """The occurrences of one wording of one concept."""

    kb: Vocabulary
    concept: int
    occurrences: list[GoldMention] = field(default_factory=list)
    wrong_names: list[str] = field(default_factory=list)

    @property
    def wording(self) -> str:
        return normalize(self.occurrences[0].mention.text)

    @property
    def is_exact(self) -> bool:
        names = self.kb.names.texts(self.kb.names_of(self.concept))
        return self.wording in names


def group_mentions(mentions: Iterable[GoldMention], kb: Vocabulary) -> list[MentionGroup]:
    """Group the mentions whose concept is in the vocabulary. A composite stands for its first one."""
    groups: dict[tuple[str, int], list[GoldMention]] = defaultdict(list)
    for gold in mentions:
        concept = next((row for row in map(kb.row_of, gold.ids) if row is not None), None)
        if concept is not None:
            groups[normalize(gold.mention.text), concept].append(gold)
    return [MentionGroup(kb, concept, occurrences) for (_, concept), occurrences in groups.items()]


def annotated_wordings(groups: Iterable[MentionGroup]) -> Iterator[tuple[str, str, int]]:
    """(normalised text, concept reference, count) for each group, less its composite mentions."""
    for group in groups:
        if count := sum(len(gold.ids) == 1 for gold in group.occurrences):
            yield group.wording, group.kb.reference(group.concept), count


def without_turned_down(priors: Priors, corrections: Iterable[Correction], kb: Vocabulary) -> Priors:
    """An earlier fine-tuning may have learnt a link that a reviewer has since turned down."""
    uses = dict(priors.uses)
    for one in corrections:
        references = uses.get(digest := text_digest(normalize(one.wording)), ())
        rows = {row for row in map(kb.referred_to, references) if row is not None}
        if one.is_no_mention or any(kb.ids[row] in one.rejected for row in rows):
            uses.pop(digest, None)
    return Priors(uses)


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
        text, _, left, right, *_ = rng.choice(group.occurrences).mention
        passage = Passage(text, left, right) if rng.random() < self._settings.in_context else Passage(text)
        name = choose_name(group.kb, group.concept, text, self._settings.target, rng)
        wrong_names = rng.sample(group.wrong_names, min(self._settings.wrong_names, len(group.wrong_names)))
        return Example(passage, name, tuple(wrong_names))


def mine_wrong_names(
    kb: Vocabulary, model: Model, groups: list[MentionGroup], count: int, device: str = "auto"
) -> None:
    """Give each group the names that the model's beams find for other concepts, likeliest first."""
    beams = max(count + 1, _FEWEST_BEAMS)
    linker = Linker.load(kb, model, mode="generative", k=beams, depth=beams, device=device)
    links = linker.link(Mention(group.occurrences[0].mention.text) for group in groups)
    for group, link in zip(groups, links, strict=True):
        gold = {group.concept} | gold_rows(group.kb, (one for seen in group.occurrences for one in seen.ids))
        right = {name for row in gold for name in group.kb.names.texts(group.kb.names_of(row))}
        group.wrong_names = [one.matched_synonym for one in link if normalize(one.matched_synonym) not in right][:count]
