"""Which of a concept's names a mention should generate."""

from random import Random

import numpy as np

from ..core.arrays import Strings
from ..kb import Vocabulary
from ..kb.normalize import normalize


def similarities(kb: Vocabulary, text: str, names: np.ndarray) -> np.ndarray:
    """Cosines of character 3-gram TF-IDF between a normalised text and some names."""
    return kb.lexical.compare(Strings.of_texts([text]), np.zeros(len(names), np.int64), names)[0]


def choose_name(kb: Vocabulary, concept: int, mention: str, rule: str, rng: Random) -> str:
    """`rule` is "tfidf" (the name nearest to the mention), "shortest" or "sampled"."""
    synonyms = np.arange(kb.first_synonym[concept], kb.first_synonym[concept + 1])
    texts = kb.synonyms.texts(synonyms)
    if rule == "tfidf":
        return texts[similarities(kb, normalize(mention), kb.synonym_names[synonyms]).argmax()]
    return min(texts, key=len) if rule == "shortest" else rng.choice(texts)
