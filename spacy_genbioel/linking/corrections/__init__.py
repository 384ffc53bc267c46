"""A reviewer's decisions about wordings, which overrule the model."""

from .cascade import corrected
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
    "corrected",
    "open_corrections",
    "read_corrections",
    "saved_sources",
    "wording_key",
]
