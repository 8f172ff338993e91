"""A multinomial regression for down, unchanged and up, with a prior that holds where the cases are few."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

DOWN, NONE, UP = range(3)
SIGNS = np.array([-1, 1], np.float32)


class Term(NamedTuple):
    """A reason for a change, which has one coefficient for both signs, and that coefficient's normal prior."""

    values: np.ndarray  # broadcasts to (pairs, down or up)
    mean: float = 0.0
    sd: float = 0.3


def chances(terms: Sequence[Term], coefficients: np.ndarray) -> np.ndarray:
    """(pairs, 3) probabilities. The log odds of a sign against no change is the weighted sum of the terms."""
    return _softmax(np.tensordot(coefficients, _design(terms), 1))


def fit(terms: Sequence[Term], outcome: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The most probable coefficients, by Newton's method with step halving."""
    design = _design(terms)
    mean, sd = np.array([term[1:] for term in terms]).T
    seen = outcome[:, None] == [DOWN, UP]

    def judge(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        found = _softmax(np.tensordot(coefficients, design, 1))
        cost = np.square((coefficients - mean) / sd).sum() / 2 - weight @ np.log(np.choose(outcome, found.T))
        return cost, found[:, ::2]

    coefficients = mean
    cost, changes = judge(coefficients)
    for _ in range(50):
        gradient = np.tensordot(design, weight[:, None] * (changes - seen)) + (coefficients - mean) / sd**2
        within = (design * np.sqrt(weight[:, None] * changes)).reshape(len(design), -1)
        between = np.einsum("tps,ps->tp", design, np.sqrt(weight[:, None]) * changes)
        step = np.linalg.solve(within @ within.T - between @ between.T + np.diag(sd**-2), gradient)
        while (trial := judge(coefficients - step))[0] > cost and step @ gradient > 1e-2:
            step /= 2
        coefficients, (cost, changes) = coefficients - step, trial
        if step @ gradient < 1e-2:
            break
    return coefficients


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Those of down and of up, against no change."""
    return np.log(probabilities[:, ::2] / probabilities[:, 1:2])


def _design(terms: Sequence[Term]) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*(term.values for term in terms)), dtype=float)


def _softmax(logits: np.ndarray) -> np.ndarray:
    down, up = np.exp(np.clip(logits, -30, 30)).T
    return np.column_stack([down, np.ones_like(down), up]) / (1 + down + up)[:, None]
