"""Whether the patient has what a mention names."""

from .asserter import Asserter
from .cues import ABSENT, ASSERTIONS, FAMILY, POSSIBLE, PRESENT, Cues, read_cues

__all__ = ["ABSENT", "ASSERTIONS", "FAMILY", "POSSIBLE", "PRESENT", "Asserter", "Cues", "read_cues"]
