"""Reading a solved model's beliefs back onto paths, for tables, explanations and predictions."""

from dataclasses import dataclass

import numpy as np

from factorgraph import Semiring
from factorgraph.arrays import offsets_of
from factorgraph.signed_or import PathMessages, SignedOr
from knockon.annotation import Annotation, Model, cardinalities, possible
from knockon.candidates import Candidates


@dataclass(frozen=True)
class Trace:
    """Probabilities; under the published model, 1 or 0 by the joint annotation. Plus is the sign that activates."""

    factors: SignedOr
    messages: PathMessages  # `logs()` is the support that each path gives to each of its edges
    on: np.ndarray  # (paths, plus or minus) that the path carries the effect with this sign
    expected: np.ndarray  # (pairs, any plus on, any minus on) before the pair's own measurement is heard
    outcome: np.ndarray  # the same after it


def trace(model: Model, annotation: Annotation, is_pp: np.ndarray, candidates: Candidates) -> Trace:
    """Trace these pairs' paths. What each pair told the edges is taken out before it is heard again."""
    factors, beliefs = model.factors(candidates), annotation.beliefs[possible(is_pp)]
    messages = factors.messages(offsets_of(cardinalities(is_pp)), model.semiring)
    if model.semiring is Semiring.MAX:
        _, on, expected = messages.read(beliefs)
        outcome = expected + factors.tables
        best = outcome.reshape(-1, 4).argmax(axis=1)
        return Trace(factors, messages, np.exp(on), _shares(expected), np.eye(4)[best].reshape(-1, 2, 2))
    messages.settle(beliefs)
    _, on, expected = messages.read(beliefs)
    with np.errstate(divide="ignore"):
        return Trace(factors, messages, on, expected, _shares(np.log(expected) + factors.tables))


def _shares(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max(axis=(1, 2), keepdims=True))
    return weights / weights.sum(axis=(1, 2), keepdims=True)
