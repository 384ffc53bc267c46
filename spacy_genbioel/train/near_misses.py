"""Wrong names to train the generator against.

By likelihood alone it prefers a short or familiar name to the right one, wherever that is long or new to it.
"""

from random import Random

import numpy as np

from ..core.arrays import Strings
from ..embeddings.texts import Wordings
from ..kb.normalize import loosen
from ..table import Indexes

_SEARCHED = 10  # names from each index
_MOST_LEAD = 0.12  # a name that is this much nearer to the mention than the right one may be right too
_FAR_SHARE = 0.5  # of the examples, which get one short name that is not near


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
    zeros, texts = np.zeros(len(rows), np.int64), kb.names.texts(rows)
    nearness = (kb.lexical.compare(spelling, zeros, rows)[0] + indexes.embeddings.cosines(vector, zeros, rows)) / 2
    most = nearness[texts.index(target) if target in texts else 0] + _MOST_LEAD
    taken = set(map(loosen, (mention, target, *texts[: len(own)])))
    # The nearest are the likeliest to be drawn.
    order = sorted((nearness <= most).nonzero()[0], key=lambda place: rng.gauss(0, 0.1) - nearness[place])
    names = [texts[place] for place in order]
    if rng.random() < _FAR_SHARE:
        names.insert(count - 1, min((kb.names[rng.randrange(len(kb.names))] for _ in range(6)), key=len))
    wrong = {key: name for name in reversed(names) if (key := loosen(name)) not in taken}
    return tuple(sorted(wrong.values(), key=names.index)[:count])
