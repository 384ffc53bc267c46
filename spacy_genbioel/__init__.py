"""Biomedical entity linking for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.errors import InputError
    from .kb import Concept, Vocabulary, load_vocabulary
    from .linking.link import Candidate, Link, Match
    from .linking.linker import Linker
    from .mentions.mention import Mention
    from .pipeline.extensions import register_extensions
    from .pipeline.loading import load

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

# spaCy imports this package on every `spacy.load`, so each name is imported when it is first used.
_MODULES = {
    "InputError": ".core.errors",
    "Linker": ".linking.linker",
    "register_extensions": ".pipeline.extensions",
    "load": ".pipeline.loading",
    **dict.fromkeys(("Concept", "Vocabulary", "load_vocabulary"), ".kb"),
    **dict.fromkeys(("Candidate", "Link", "Match"), ".linking.link"),
    "Mention": ".mentions.mention",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
