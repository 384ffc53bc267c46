"""Wrong names to train the generator against.

By likelihood alone it prefers a short or familiar name to the right one, wherever that is long or new to it.
"""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

from ..core.arrays import Strings
from ..embeddings.texts import Wordings
from ..kb.normalize import loosen, normalize, stems
from ..table import Indexes
from .example import Example

_SEARCHED = 10  # names from each index
_MOST_LEAD = 0.12  # a name that is this much nearer to the mention than the right one may be right too
_ALPHABETICAL_REACH = 100  # names, on each side


def nearness_of(indexes: Indexes, mention: str, names: np.ndarray) -> np.ndarray:
    """The mean of some names' cosines with a normalised mention, by spelling and by meaning."""
    zeros = np.zeros(len(names), np.int64)
    vector = Wordings.of([mention], indexes.word_vectors).vectors(zeros[:1])
    spelt = indexes.kb.lexical.compare(Strings.of_texts([mention]), zeros, names)[0]
    return (spelt + indexes.embeddings.cosines(vector, zeros, names)) / 2


def near_misses(
    indexes: Indexes, mention: str, target: str, own: list[int], count: int, rng: Random
) -> tuple[str, ...]:
    """Up to `count` names that are like a normalised mention, but not its `target` nor its concept's `own` names."""
    if not count:
        return ()
    kb, words, spelling = indexes.kb, indexes.word_vectors, Strings.of_texts([mention])
    vector = Wordings.of([mention], words).vectors(np.zeros(1, np.int64))
    found = np.union1d(kb.lexical.search(spelling, _SEARCHED)[1], indexes.embeddings.search(vector, _SEARCHED)[1])
    rows = np.concatenate([own, found]).astype(np.int64)
    texts, nearness = kb.names.texts(rows), nearness_of(indexes, mention, rows)
    most = nearness[texts.index(target) if target in texts else 0] + _MOST_LEAD
    taken = set(map(loosen, (mention, target, *texts[: len(own)])))
    # The nearest are the likeliest to be drawn.
    order = sorted((nearness <= most).nonzero()[0], key=lambda place: rng.gauss(0, 0.1) - nearness[place])
    wrong: dict[str, str] = {}
    for place in order:
        wrong.setdefault(loosen(texts[place]), texts[place])
    return tuple(name for key, name in wrong.items() if key not in taken)[:count]


def with_unrelated_names(examples: list[Example], share: float, rng: Random) -> Iterator[Example]:
    """A share of the examples get another's name. Half of those start much as the mention does, as a typo would."""
    names = sorted(normalize(example.name) for example in examples) if share else []
    for example in examples:
        if share and rng.random() < share:
            mention = normalize(example.passage.mention)
            middle, reach = bisect(names, mention), rng.choice((_ALPHABETICAL_REACH, len(names)))
            name = min((names[(middle + rng.randint(-reach, reach)) % len(names)] for _ in range(2)), key=len)
            taken = {word[:4] for word in stems(f"{mention} {normalize(example.name)}")}
            if taken.isdisjoint(word[:4] for word in stems(name)):
                example = replace(example, unrelated_name=name)
        yield example
