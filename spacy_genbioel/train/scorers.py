"""Fitting the small networks that turn a query's candidates into probabilities."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ..core.arrays import offsets_of, run_starts
from ..ranking.scorer import Scorer, feature_matrix
from ..table import Candidates

_HIDDEN_UNITS = 12
_NETWORKS = 8
_NEW_PENALTY = 3.0
_REFIT_PENALTY = 50.0  # leaves little data with little say
_LINEAR_PENALTY = 0.3
_LEAST_STRETCH = 0.25
_FEWEST_RIGHT = 20


class Examples(NamedTuple):
    candidates: Candidates
    right: np.ndarray
    weights: np.ndarray


class _Table(NamedTuple):
    matrix: np.ndarray
    right: np.ndarray
    weights: np.ndarray
    starts: np.ndarray  # of each query's rows


def _stack(examples: list[Examples], features: list[str]) -> _Table:
    firsts = offsets_of(np.array([part.candidates.size for part in examples]))
    return _Table(
        np.concatenate([feature_matrix(features, part.candidates) for part in examples]),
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


def fit_scorer(examples: list[Examples], features: list[str]) -> Scorer:
    """A few small networks learn from single candidates. Their hidden units, side by side, get one new output."""
    table = matrix, right, weights, _ = _stack(examples, features)
    center, scale = matrix.mean(0), np.maximum(matrix.std(0), 0.1)
    settings = {"alpha": 0.1, "batch_size": min(512, len(right)), "learning_rate_init": 0.004}
    passes = max(12, min(100, 800_000 // len(right)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few passes are the point
        networks = [
            MLPClassifier(_HIDDEN_UNITS, max_iter=passes, random_state=seed, **settings).fit(
                (matrix - center) / scale, right, weights
            )
            for seed in range(_NETWORKS)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scale[:, None]
    hidden_bias = np.concatenate([network.intercepts_[0] for network in networks]) - center @ hidden
    output = np.vstack([network.coefs_[1] for network in networks]) / _NETWORKS
    output_bias = np.mean([network.intercepts_[1] for network in networks], axis=0)
    return _with_output_fitted(
        Scorer(list(features), [(hidden, hidden_bias), (output, output_bias)]), table, _NEW_PENALTY
    )


def refit_scorer(examples: list[Examples], start: Scorer) -> Scorer:
    """`start` with its output adjusted, if the examples are enough to go by."""
    if sum(part.right.sum() for part in examples) < _FEWEST_RIGHT or all(part.right.all() for part in examples):
        return start
    penalty = _REFIT_PENALTY if len(start.layers) > 1 else _LINEAR_PENALTY
    return _with_output_fitted(start, _stack(examples, start.features), penalty)
