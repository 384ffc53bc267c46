"""What rankers know of each candidate. A function marked `@feature(names)` in any module here can be asked for."""

from .pairs import Features, Pairs, feature

__all__ = ["Features", "Pairs", "feature"]
