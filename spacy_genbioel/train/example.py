"""What the generator learns from."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from ..generator.format import Passage


@dataclass(frozen=True)
class Example:
    passage: Passage
    name: str
    wrong_names: tuple[str, ...] = ()  # other concepts' names, which `name` should outscore
    unrelated_name: str = ""  # which should be all but impossible


# Makes the nth example of an endless stream. All its randomness comes from the generator that it is given.
Source = Callable[[int, Random], Example]


def shuffled(index: int, count: int, seed: int) -> int:
    """The `index`th item when `count` items are dealt in a new order each epoch, in constant memory."""
    epoch, place = divmod(index, count)
    rng = Random(f"{seed} {epoch}")
    # A stride that is a prime above any count visits every item once.
    stride = rng.choice((2654435761, 2246822519, 3266489917, 668265263, 374761393))
    return (place * stride + rng.randrange(count)) % count
