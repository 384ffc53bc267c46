"""A linear-chain CRF over BIO tags.

Tag 0 is O; label `n` has B as tag `2n + 1` and I as tag `2n + 2`. `emissions` are [texts, tokens, tags].
`transitions` is [tags + 1, tags + 1], from row to column, and its last index stands for both ends of a text.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

OUTSIDE = 0
_FORBIDDEN = -1e9


def begin_tag(label: int) -> int:
    return 2 * label + 1


def inside_tag(label: int) -> int:
    return 2 * label + 2


def spans_of(tags: list[int]) -> Iterator[tuple[int, int, int]]:
    """(start, end, label) for each entity in a valid sequence."""
    for start, tag in enumerate(tags):
        if tag % 2:
            end = start + 1
            while end < len(tags) and tags[end] == tag + 1:
                end += 1
            yield start, end, tag // 2


def _valid(transitions: Tensor) -> Tensor:
    """An I tag can only follow its own B or I."""
    tags = torch.arange(len(transitions), device=transitions.device)
    is_inside = (tags % 2 == 0) & (tags != OUTSIDE)
    continues = (tags[:, None] == tags) | (tags[:, None] == tags - 1)
    return transitions.masked_fill(is_inside & ~continues, _FORBIDDEN)


def restrict(emissions: Tensor, allowed: Tensor) -> Tensor:
    return emissions.masked_fill(~allowed, _FORBIDDEN)


def log_partition(emissions: Tensor, transitions: Tensor, lengths: Tensor) -> Tensor:
    """For each text, the log of the summed weights of its valid sequences."""
    transitions = _valid(transitions)
    scores = transitions[-1, :-1] + emissions[:, 0]
    for place in range(1, emissions.shape[1]):
        advanced = (scores[:, :, None] + transitions[:-1, :-1]).logsumexp(1) + emissions[:, place]
        scores = torch.where((place < lengths)[:, None], advanced, scores)
    return (scores + transitions[:-1, -1]).logsumexp(1)


def log_likelihood(emissions: Tensor, transitions: Tensor, lengths: Tensor, allowed: Tensor) -> Tensor:
    """For each text, the log-probability that every token has one of its allowed tags."""
    return log_partition(restrict(emissions, allowed), transitions, lengths) - log_partition(
        emissions, transitions, lengths
    )


def best_paths(emissions: Tensor, transitions: Tensor, lengths: Tensor) -> list[list[int]]:
    transitions = _valid(transitions).double()  # a long text's score would outgrow fp32's precision
    scores = transitions[-1, :-1] + emissions[:, 0]
    stay = torch.arange(emissions.shape[2], device=emissions.device)
    pointers = []
    for place in range(1, emissions.shape[1]):
        best, previous = (scores[:, :, None] + transitions[:-1, :-1]).max(1)
        is_live = (place < lengths)[:, None]
        scores = torch.where(is_live, best + emissions[:, place], scores)
        pointers.append(torch.where(is_live, previous, stay))
    tags = [(scores + transitions[:-1, -1]).argmax(1, keepdim=True)]
    for previous in reversed(pointers):
        tags.append(previous.gather(1, tags[-1]))
    return [path[:length] for path, length in zip(torch.cat(tags[::-1], 1).tolist(), lengths.tolist(), strict=True)]
