"""Vocabularies: reading, compiling and searching them."""

from .concept import Concept
from .loading import DEFAULT_KB, KbSource, load_vocabulary, read_concepts
from .readers import ReadOptions
from .vocabulary import Vocabulary

__all__ = [
    "DEFAULT_KB",
    "Concept",
    "KbSource",
    "ReadOptions",
    "Vocabulary",
    "load_vocabulary",
    "read_concepts",
]
