"""Fitting the small networks that turn a query's candidates into probabilities."""

from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from scipy.optimize import minimize
from torch import Tensor, nn

from ..core.arrays import offsets_of, run_starts, spread
from ..core.hardware import has_bf16
from ..core.progress import progress
from ..generator.layers import padded
from ..ranking.reranking import EARLIER_SCORE
from ..ranking.scorer import GAP, Scorer
from ..table import Candidates

_NETWORKS, _WIDTH = 8, 24
_FEW_QUERIES = 3000  # up to which the networks are narrower
_BATCH = 256  # queries
_EPOCHS = 16
_FEWEST_STEPS = 300
_RATE = 4e-3
_WEIGHT_DECAY = 0.1
_NOISE = 0.2  # on the inputs, in standard deviations; without it, a network knows each mention by its features
_NOISY_SHARE = 0.85  # of the steps; the last ones fit the scores to the inputs as they are
_NOISE_ROWS = 4096  # drawn once, since drawing takes as long as a step
_LINEAR_BIAS = 10.0
_REFIT_PENALTY = 50.0  # leaves little data with little say
_LINEAR_PENALTY = 0.3
_LEAST_STRETCH = 0.25
_FEWEST_RIGHT = 20

Layers = list[tuple[np.ndarray, np.ndarray]]


class Examples(NamedTuple):
    candidates: Candidates
    right: np.ndarray
    weights: np.ndarray
    broader: np.ndarray  # wrong, but the best of a query that has no right row


class _Table(NamedTuple):
    matrix: np.ndarray
    right: np.ndarray
    weights: np.ndarray
    starts: np.ndarray  # of each query's rows


def _feature_matrix(features: list[str], candidates: Candidates) -> np.ndarray:
    """A feature named `x_gap` is how far `x` is below its best value among the query's candidates."""
    query = candidates.query
    matrix = np.array([candidates.columns[name.removesuffix(GAP)] for name in features], np.float64).T
    gaps = [name.endswith(GAP) for name in features]
    starts = run_starts(query)
    matrix[:, gaps] -= np.maximum.reduceat(matrix[:, gaps], starts)[query[starts].searchsorted(query)]
    return matrix


def _stack(examples: list[Examples], features: list[str]) -> _Table:
    firsts = offsets_of(np.array([part.candidates.size for part in examples]))
    return _Table(
        np.concatenate([_feature_matrix(features, part.candidates).astype(np.float32) for part in examples]),
        np.concatenate([part.right for part in examples]),
        np.concatenate([part.weights for part in examples]),
        np.concatenate(
            [first + run_starts(part.candidates.query) for first, part in zip(firsts, examples, strict=False)]
        ),
    )


def _fit_output(
    inputs: np.ndarray, table: _Table, start: tuple[np.ndarray, np.ndarray], penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The last layer, under a softmax over each query's candidates and "none of them". It stays near `start`."""
    starts, sizes = table.starts, np.diff(table.starts, append=len(inputs))
    has_answer, query_weights = np.logical_or.reduceat(table.right, starts), table.weights[starts]
    center, scale = inputs.mean(0), np.maximum(inputs.std(0), 0.1)
    present = inputs @ start[0][:, 0] + start[1]
    # The last two, which stretch and shift the present logits, are free of the penalty.
    design = np.column_stack([(inputs - center) / scale, present / 10, np.ones(len(inputs))])
    penalties = np.append(np.full(len(center), penalty), [1e-2, 1e-2])

    def loss_and_gradient(change: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(present + design @ change, -50, 50))
        totals = 1 + np.add.reduceat(odds, starts)
        rights = np.where(has_answer, np.add.reduceat(odds * table.right, starts), 1)
        errors = table.weights * odds * (1 / totals.repeat(sizes) - table.right / rights.repeat(sizes))
        loss = query_weights @ np.log(totals / rights) + penalties @ change**2
        return loss, errors @ design + 2 * penalties * change

    # Noisy labels may flatten the present logits, but never turn them over.
    bounds = [(None, None)] * len(center) + [(10 * (_LEAST_STRETCH - 1), None), (None, None)]
    change = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    stretch, weights = 1 + change[-2] / 10, change[:-2] / scale
    return stretch * start[0] + weights[:, None], stretch * start[1] + change[-1] - center @ weights


def _with_output_fitted(start: Scorer, table: _Table, penalty: float) -> Scorer:
    inputs = table.matrix
    for weights, biases in start.layers[:-1]:
        inputs = np.maximum(inputs @ weights + biases, 0)
    layers = [*start.layers[:-1], _fit_output(inputs, table, start.layers[-1], penalty)]
    return Scorer(start.features, layers, competing=True)


def _loss(logits: Tensor, query: Tensor, right: Tensor, best: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy under a softmax over each query's candidates and "none of them", and over those alone.

    `logits` is [networks, rows]. The `right` rows should win the first, and the `best` rows the second.
    """
    odds, zeros = logits.clamp(-30, 30).exp(), torch.zeros(len(logits), len(weights))
    totals, rights, bests = (zeros.index_add(1, query, values) for values in (odds, odds * right, odds * best))
    right_logs, best_logs = (torch.where(sums > 0, sums, 1).log() for sums in (rights, bests))
    among_candidates = (totals.log() - best_logs) * (bests > 0)
    return ((totals.log1p() - right_logs + among_candidates) @ weights).sum() / weights.sum()


class _Networks(nn.Module):
    """Several small networks that learn side by side. Their mean varies far less from one fit to the next."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        shapes = list(pairwise([features, width, width // 2, 1]))
        self.weights = nn.ParameterList(torch.randn(_NETWORKS, *shape) / (3 * shape[0]) ** 0.5 for shape in shapes)
        self.biases = nn.ParameterList(torch.zeros(_NETWORKS, 1, outputs) for _, outputs in shapes)

    def forward(self, values: Tensor) -> Tensor:
        (first, first_biases), *rest = zip(self.weights, self.biases, strict=True)
        # The first layers are one product, which is several times faster than one each.
        products = values @ first.transpose(0, 1).flatten(1).to(values.dtype)
        values = products.unflatten(1, (len(first), -1)).transpose(0, 1) + first_biases
        for weights, biases in rest:
            values = values.relu() @ weights + biases
        return values[..., 0]

    def merged(self) -> Layers:
        """One network that gives the mean of their logits."""
        (first, second, last), biases = (
            [part.detach().double().numpy() for part in parts] for parts in (self.weights, self.biases)
        )
        weights = (np.hstack(first), block_diag(*second), np.vstack(last) / _NETWORKS)
        return list(zip(weights, (biases[0].ravel(), biases[1].ravel(), biases[2].mean(0)[0]), strict=True))


def _with_shortcut(layers: Layers, feature: int) -> Layers:
    """Add one input to the logit, through a unit in each layer that a large bias keeps linear."""
    (first, first_bias), (second, second_bias), (last, last_bias) = layers
    return [
        (np.column_stack([first, np.arange(len(first)) == feature]), np.append(first_bias, _LINEAR_BIAS)),
        (block_diag(second, 1), np.append(second_bias, 0)),
        (np.vstack([last, 1]), last_bias - _LINEAR_BIAS),
    ]


def fit_scorer(examples: list[Examples], features: list[str], seed: int = 0) -> Scorer:
    """A new network, over those of the features that vary. If they have an earlier score, it learns to correct that."""
    matrix, right, weights, starts = _stack(examples, features)
    varying = np.ptp(matrix, axis=0) > 0
    matrix, features = matrix[:, varying], list(compress(features, varying))
    shortcut = features.index(EARLIER_SCORE) if EARLIER_SCORE in features else None
    earlier = torch.zeros(len(right)) if shortcut is None else torch.tensor(matrix[:, shortcut])
    center, scale = matrix.mean(0, np.float64), np.maximum(matrix.std(0), 0.1)
    dtype = torch.bfloat16 if has_bf16(torch.device("cpu")) else torch.float32
    inputs = torch.from_numpy((matrix - center.astype(np.float32)) / scale).to(dtype)
    sizes, steps = np.diff(starts, append=len(right)), max(_FEWEST_STEPS, _EPOCHS * len(starts) // _BATCH)
    torch.manual_seed(seed)
    networks, rng = _Networks(len(features), _WIDTH if len(starts) > _FEW_QUERIES else 8), np.random.default_rng(seed)
    optimizer = torch.optim.AdamW(
        [{"params": networks.weights, "weight_decay": _WEIGHT_DECAY}, {"params": networks.biases, "weight_decay": 0}]
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.1)
    is_right = torch.from_numpy(right)
    is_best = is_right | torch.from_numpy(np.concatenate([part.broader for part in examples]))
    noise = _NOISE * torch.randn(_NOISE_ROWS, len(features), dtype=dtype)
    for step in progress(range(steps), "Ranker", "steps"):
        chosen = rng.integers(len(starts), size=_BATCH)
        query, rows = map(torch.from_numpy, spread(starts[chosen], sizes[chosen]))
        values = inputs.index_select(0, torch.from_numpy(padded(rows.numpy())))
        if step < _NOISY_SHARE * steps:
            values += noise.index_select(0, torch.randint(len(noise), (len(values),)))
        logits = networks(values)[:, : len(rows)] + earlier[rows]
        _loss(
            logits, query, is_right[rows], is_best[rows], torch.from_numpy(weights[starts[chosen]]).float()
        ).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    (first, bias), *rest = networks.merged()
    layers = [(first / scale[:, None], bias - (center / scale) @ first), *rest]
    return Scorer(features, layers if shortcut is None else _with_shortcut(layers, shortcut), competing=True)


def refit_scorer(examples: list[Examples], start: Scorer) -> Scorer:
    """`start` with its output adjusted, if the examples are enough to go by."""
    if sum(part.right.sum() for part in examples) < _FEWEST_RIGHT or all(part.right.all() for part in examples):
        return start
    penalty = _REFIT_PENALTY if len(start.layers) > 1 else _LINEAR_PENALTY
    return _with_output_fitted(start, _stack(examples, start.features), penalty)
