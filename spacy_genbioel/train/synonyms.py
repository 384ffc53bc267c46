"""KB-guided pre-training examples, made on demand from the memory-mapped vocabulary."""

from collections.abc import Callable
from itertools import compress
from random import Random

import numpy as np

from ..generator.format import Passage
from ..kb.normalize import loosen
from ..table import Indexes
from .example import Example, shuffled
from .near_misses import near_misses, nearness_of
from .settings import SynonymSettings
from .targets import similarities
from .templates import in_clause
from .wording import Rewording

_CONCEPTS_FOR_WORD_SWAPS = 25_000
_MOST_SYNONYMS_COMPARED = 50


class SynonymExamples:
    """Each synonym is the target once an epoch, with another wording of its concept as the mention."""

    def __init__(
        self,
        indexes: Indexes,
        settings: SynonymSettings,
        seed: int,
        loosely: Callable[[str, Random], str] | None = None,
    ) -> None:
        """`loosely` rewords the made mentions further."""
        self._indexes = indexes
        self._kb = vocabulary = indexes.kb
        self._loosely = loosely or (lambda mention, _: mention)
        self._settings = settings
        self._seed = seed
        sample = range(0, len(vocabulary), len(vocabulary) // _CONCEPTS_FOR_WORD_SWAPS + 1)
        self._reword = Rewording(
            vocabulary.names.texts(vocabulary.names_of(row)) for row in (sample if settings.reworded else ())
        )

    def __call__(self, index: int, rng: Random) -> Example:
        kb, settings = self._kb, self._settings
        synonym = shuffled(index, len(kb.synonyms), self._seed)
        concept = kb.concept(kb.synonym_concepts[synonym])
        name, target = kb.synonyms[synonym], kb.names[kb.synonym_names[synonym]]
        rows = kb.names_of(kb.synonym_concepts[synonym]).tolist()
        rows = rng.sample(rows, min(len(rows), _MOST_SYNONYMS_COMPARED))
        # Plurals and reorderings teach little, so only the paper's random pairs include them.
        key = loosen if settings.nearest else str
        others = [row for row in rows if key(kb.names[row]) != key(target)]
        if others and settings.least_nearness:
            others = list(
                compress(others, nearness_of(self._indexes, target, np.array(others)) >= settings.least_nearness)
            )
        if rng.random() < (settings.reworded if others else 2 * settings.reworded):
            if rng.random() < 0.25:  # other vocabularies word their names differently, too
                name = target = self._reword(target, rng)
            mention = self._loosely(self._reword(target, rng), rng)
        elif not others:
            mention = target
        else:
            nearest = rng.random() < settings.nearest
            mention = kb.names[others[similarities(kb, target, np.array(others)).argmax() if nearest else 0]]
            if rng.random() < settings.reworded / 2:
                mention = self._reword(mention, rng)

        wrong_names = near_misses(self._indexes, mention, target, rows, settings.wrong_names, rng)
        if rng.random() >= settings.in_context:
            return Example(Passage(mention), name, wrong_names)
        spare = [text for text in kb.names.texts(np.array(rows)) if text not in (mention, target)]
        return Example(in_clause(mention, concept.definition, spare, rng), name, wrong_names)
