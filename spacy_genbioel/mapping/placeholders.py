"""What people and programs put in a cell that has no value."""

import re

from ..kb.normalize import normalize, written_form
from ..linking.link import Link

_MISSING = re.compile(
    r"n ?a[nt]?|n [dk]|null|none|nil|nothing|blank|empty|missing|tb[acd]|no (?:data|answer|value|information)"
    r"|(?:not|none) (?:applicable|available|known|recorded|reported|given|stated|specified|provided|collected|done)"
)
_EXCEL_ERROR = re.compile(r"#[A-Z/0]+[!?]")
# Some vocabularies have these as concepts.
_ANSWERS = frozenset(
    """yes no y n true false unk unknown unsure unspecified undetermined other others pending refused declined normal
    negative positive""".split()
)


def is_missing(text: str) -> bool:
    """ "Na" is sodium."""
    return not text or bool(_EXCEL_ERROR.fullmatch(text) or (text != "Na" and _MISSING.fullmatch(normalize(text))))


def says_nothing(text: str, link: Link) -> bool:
    """Whether it is an answer such as "unknown", or has no letter, and the vocabulary has no such concept."""
    if normalize(text) in _ANSWERS:
        return not any(written_form(one.canonical_name) == written_form(text) for one in link)
    return not any(map(str.isalpha, text)) and not any(one.matched_synonym == text for one in link)
