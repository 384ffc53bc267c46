"""A reviewer's decisions about wordings, which overrule the model.

Corpus readers import this, so `cascade`, which needs PyTorch, is left for the linker to import.
"""

from .checking import ReviewChecker
from .corrections import FILE_NAME, Correction, Corrections, saved_sources
from .reading import open_corrections, read_corrections
from .review import Review
from .wording import wording_key

__all__ = [
    "FILE_NAME",
    "Correction",
    "Corrections",
    "Review",
    "ReviewChecker",
    "open_corrections",
    "read_corrections",
    "saved_sources",
    "wording_key",
]
