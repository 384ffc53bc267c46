"""Biomedical entity linking for spaCy."""

# spaCy imports this package on every `spacy.load`, so each name is imported when it is first used.
lazy from .core.errors import InputError
lazy from .kb import Concept, Vocabulary, load_vocabulary
lazy from .linking.link import Candidate, Link, Match
lazy from .linking.linker import Linker
lazy from .mentions.mention import Mention
lazy from .pipeline.extensions import register_extensions
lazy from .pipeline.loading import load

__all__ = [
    "Candidate",
    "Concept",
    "InputError",
    "Link",
    "Linker",
    "Match",
    "Mention",
    "Vocabulary",
    "load",
    "load_vocabulary",
    "register_extensions",
]
