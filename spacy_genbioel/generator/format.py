"""How a mention and a name become tokens, for training and for inference alike."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
import xxhash
from pydantic import BaseModel, ConfigDict, Field
from tokenizers import Tokenizer

from ..core.arrays import Ragged
from ..core.progress import progress
from ..kb import Vocabulary
from ..kb.normalize import normalize, surface

MAX_NAME_TOKENS = 64
MAX_CONTEXT_WORDS = 192
_CHARS_PER_WORD = 24
MAX_CONTEXT_CHARS = MAX_CONTEXT_WORDS * _CHARS_PER_WORD
_EVERYDAY_TOKENS = 10_000
_NAMES_PER_BLOCK = 200_000
_MAX_REMEMBERED_WORDS = 1_000_000
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


class InputFormat(BaseModel):
    """The defaults are the format of the published GenBioEL and ANGEL checkpoints."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    start_marker: str = "START"
    end_marker: str = "END"
    context_words: int = Field(default=MAX_CONTEXT_WORDS, ge=0, le=MAX_CONTEXT_WORDS)  # on each side
    context_optional: bool = False  # the model also trained on bare mentions, without context or markers
    prompt: bool = True  # the decoder starts with "<mention> is"
    spelling: Literal["published", "normalized"] = "published"

    @property
    def context_chars(self) -> int:
        return self.context_words * _CHARS_PER_WORD


class Passage(NamedTuple):
    """A mention between its left and right context."""

    mention: str
    left: str = ""
    right: str = ""


class Encoded(NamedTuple):
    source: list[int]
    prompt: list[int]


class SpecialTokens(NamedTuple):
    begin: int
    end: int
    decoder_start: int


class Codec:
    """An input format with a tokenizer."""

    def __init__(self, form: InputFormat, tokenizer: Tokenizer, special: SpecialTokens, positions: int) -> None:
        self.format = form
        self.special = special
        self._tokenizer = tokenizer
        self.token_count = tokenizer.get_vocab_size()
        self._positions = positions
        self._most_tokens = min(MAX_NAME_TOKENS, (positions - 4) // 2)
        self._word_tokens: dict[str, list[int]] = {}
        self._start = self._tokens(form.start_marker)
        self._end = self._tokens(form.end_marker)

    @property
    def trie_key(self) -> str:
        """Equal for codecs that give every name the same tokens."""
        words = self._tokenizer.to_str()
        return xxhash.xxh3_64_hexdigest(f"{self.format.spelling} {self._most_tokens} {words}".encode())

    def _tokens(self, text: str) -> list[int]:
        # BART's tokens never span a space, so a text's tokens are those of its words.
        if len(self._word_tokens) > _MAX_REMEMBERED_WORDS:
            self._word_tokens = {}
        known, tokens = self._word_tokens, []
        for word in text.split():
            if word not in known:
                known[word] = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
            tokens += known[word]
        return tokens

    def _context_words(self, text: str) -> list[str]:
        # Lower case also keeps a text's own "START" apart from the marker.
        return surface(text).lower().split()

    def _spell_mention(self, text: str) -> str:
        return normalize(text) if self.format.spelling == "normalized" else surface(text).lower()

    def _spell_name(self, text: str) -> str:
        if self.format.spelling == "normalized":
            return normalize(text)
        return _PUNCTUATION.sub(" ", text.lower()).strip() or text

    def _name_tokens(self, spelling: str) -> list[int]:
        return [*self._tokens(spelling)[: self._most_tokens], self.special.end]

    def is_everyday_word(self, text: str) -> bool:
        """Whether the text is one of the commonest tokens; tokenizers number them by their frequency in English."""
        return text.isalpha() and len(tokens := self._tokens(text)) == 1 and tokens[0] < _EVERYDAY_TOKENS

    def rarity(self, text: str) -> float:
        """From 0 for the commonest words to 1 for a text of several tokens."""
        if not text.isalpha() or len(tokens := self._tokens(text)) != 1:
            return 1.0
        return 0.8 * min(1, math.log(1 + tokens[0] / 500) / 4)

    def encode_name(self, name: str) -> list[int]:
        return self._name_tokens(self._spell_name(name))

    def encode(self, passage: Passage) -> Encoded:
        mention = self._tokens(self._spell_mention(passage.mention))[: self._most_tokens]
        left, right = [], []
        marked = self._start + mention + self._end
        words, room = self.format.context_words, (self._positions - len(marked) - 2) // 2
        if words and room > 0 and (passage.left or passage.right):
            left = self._tokens(" ".join(self._context_words(passage.left)[-words:]))[-room:]
            right = self._tokens(" ".join(self._context_words(passage.right)[:words]))[:room]
        if self.format.context_optional and not (left or right):
            marked = mention
        prompt = (mention + self._tokens("is"))[: self._most_tokens + 1] if self.format.prompt else []
        source = [self.special.begin, *left, *marked, *right, self.special.end]
        return Encoded(source, [self.special.decoder_start, *prompt])

    def encode_names(self, vocabulary: Vocabulary) -> Ragged:
        """The tokens of every name, ending in the end-of-text token."""
        spellings: Iterable[str] = vocabulary.names
        if self.format.spelling == "published":
            firsts = vocabulary.first_synonyms_of(np.arange(len(vocabulary.names)))
            spellings = map(self._spell_name, vocabulary.synonyms.take(firsts))
        names = iter(progress(spellings, "Tokenising names", "names", len(vocabulary.names)))
        blocks = []
        while block := list(islice(names, _NAMES_PER_BLOCK)):
            blocks.append(Ragged.of(map(self._name_tokens, block)))
        self._word_tokens = {}
        return Ragged.joined(blocks)
