"""Text as cues are matched in it."""

import re
import unicodedata
from functools import lru_cache

ACCENTS = re.compile("[\u0300-\u036f]")
# A hyphen between words only joins them, and a possessive ending says nothing.
WORD = r"(?P<word>[^\W_][\w\u0300-\u036f]*(?:'t\b)?)(?:'s?(?!\w))?(?:-(?=[^\W_])(?!ve\b))?"
_TOKEN = re.compile(rf"{WORD}|\S")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOOK_ALIKES = dict.fromkeys("’‘´ʼ", "'") | dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("\x85\u2028\u2029", "\n")
_ONLY_WORDS = bytes(code if bytes([code]).isalnum() else 32 for code in range(256))


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    return _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKD", character)[0].lower()[0]


def fold(text: str) -> str:
    """In lower case and without accents, character for character, so that offsets hold."""
    return (text if text.isascii() else _NOT_ASCII.sub(lambda match: _plain(match[0]), text)).lower()


def bare(word: str) -> str:
    """Without the accents that are characters of their own."""
    return word if word.isascii() else ACCENTS.sub("", word)


def tokens_of(folded: str) -> tuple[str, ...]:
    return tuple(bare(match["word"] or match[0]) for match in _TOKEN.finditer(folded))


def ascii_words(folded: str) -> bytes:
    """A space for all but ASCII letters and digits. Splitting this is several times as quick as finding tokens."""
    return folded.encode("ascii", "replace").replace(b"'s", b"  ").translate(_ONLY_WORDS)
