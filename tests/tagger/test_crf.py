from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_genbioel.tagger import crf
from spacy_genbioel.tagger.head import TaggerHead

TAGS = 5


def is_valid(path):
    return all(tag in (0, 1, 3) or before in (tag, tag - 1) for before, tag in zip((0, *path), path, strict=False))


@given(st.integers(0, 10_000), st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_likelihood_and_best_path_equal_brute_force(seed, lengths):
    torch.manual_seed(seed)
    emissions, transitions = (
        3 * torch.randn(len(lengths), max(lengths), TAGS),
        torch.randn(TAGS + 1, TAGS + 1),
    )
    best = crf.best_paths(emissions, transitions, torch.tensor(lengths))
    allowed = torch.ones_like(emissions, dtype=torch.bool)
    for row, path in enumerate(best):
        allowed[row, : len(path)] = torch.eye(TAGS, dtype=torch.bool)[path]
    likelihoods = crf.log_likelihood(emissions, transitions, torch.tensor(lengths), allowed)
    for row, length in enumerate(lengths):
        paths = [list(path) for path in product(range(TAGS), repeat=length) if is_valid(path)]
        scores = torch.stack(
            [
                emissions[row, range(length), path].sum() + transitions[[TAGS, *path], [*path, TAGS]].sum()
                for path in paths
            ]
        )
        assert best[row] == paths[scores.argmax()]
        assert likelihoods[row].item() == pytest.approx(scores.log_softmax(0).max().item(), abs=1e-4)


def test_padding_does_not_reach_the_tokens():
    head, tokens = TaggerHead(8, (3, 5), 4, 6, 0.0), torch.randn(2, 7, 8)
    alone, padded = head(tokens[:1, :3], torch.tensor([3]))[0], head(tokens, torch.tensor([3, 7]))[0]
    assert torch.allclose(alone[0], padded[0, :3], atol=1e-5)
