"""spaCy's tokenizer, in linear time.

spaCy takes punctuation off a run of text one character at a time, and searches the whole run again after each, so a
line of 20,000 equals signs takes a minute. Here a long run is tokenised in pieces.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

TOKENIZER = "spacy-genbioel.Tokenizer.v1"
LONGEST_RUN = 500
_CACHED_WORDS = 50_000  # spaCy's 10,000 fill up within a few hundred abstracts

_LONG_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN + 1},}}")
_PIECE = re.compile(rf".{{1,{LONGEST_RUN - 1}}}[\W_]|.{{1,{LONGEST_RUN}}}")  # ends between words, where it can


def _cuts(text: str) -> Iterator[int]:
    for run in _LONG_RUN.finditer(text):
        yield from (piece.end() for piece in _PIECE.finditer(text, *run.span()) if piece.end() < run.end())


class BoundedTokenizer(Tokenizer):
    def __call__(self, text: str) -> Doc:
        if not (cuts := list(_cuts(text))):
            return super().__call__(text)
        pieces = [Tokenizer.__call__(self, text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
        return Doc.from_docs(pieces, ensure_whitespace=False, attrs=["ORTH", "NORM"])

    @classmethod
    def like(cls, other: Tokenizer) -> BoundedTokenizer:
        affixes = other.prefix_search, other.suffix_search, other.infix_finditer
        matches = other.token_match, other.url_match
        return cls(other.vocab, other.rules, *affixes, *matches, other.faster_heuristics, _CACHED_WORDS)


@registry.tokenizers(TOKENIZER)
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: BoundedTokenizer.like(registry.tokenizers.get("spacy.Tokenizer.v1")()(nlp))


def bound_tokenizer(nlp: Language) -> None:
    """Replace spaCy's own tokenizer, in the pipeline and in what it saves. Any other kind is left alone."""
    if type(nlp.tokenizer) is Tokenizer:
        nlp.tokenizer = BoundedTokenizer.like(nlp.tokenizer)
        nlp.config["nlp"]["tokenizer"] = {"@tokenizers": TOKENIZER}
