"""What the edges that leave one gene have in common.

Each sender has a hidden class: the share of its arcs that carry signal, and the share of those that activate. How
common each class is, is learned, and so is how an arc's traits shift its chance of carrying signal.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

ACTIVE = np.array([0.01, 0.05, 0.15, 0.35, 0.65, 0.95])
PRIOR_SENDERS = 5  # the weight of the prior over classes
SLOPE_PRECISION = 4


class Classes(NamedTuple):
    activating: np.ndarray  # the shares that a sender may have
    prior: np.ndarray  # weights by `ACTIVE` and `activating`


class Senders:
    def __init__(self, sender: np.ndarray, traits: dict[str, np.ndarray], plus: np.ndarray, kinds: Classes) -> None:
        """Each arc has a `sender`, `traits` (NaN where unknown), and a chance of `plus` under each activating share."""
        self.genes, self._sender = np.unique(sender, return_inverse=True)
        self._sum = csr_array((np.ones(len(sender)), (self._sender, np.arange(len(sender)))))
        values = np.column_stack(list(traits.values())).astype(float)
        known = ~np.isnan(values)
        self._traits = np.where(known, values - np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
        self._names, self._signs = list(traits), np.stack([plus, 1 - plus], axis=2)
        self._activating, self._prior = kinds.activating, kinds.prior / kinds.prior.sum()
        self.classes, self._slopes = self._prior, np.zeros(len(traits))

    def update(self, ratios: np.ndarray) -> np.ndarray:
        """Learn from each arc's likelihood ratios for sending plus and minus, and return its prior chances of those.

        An arc's prior uses only what its sender's *other* arcs have shown, so no evidence counts twice.
        """
        active = expit(logit(ACTIVE) + (self._traits @ self._slopes)[:, None]).astype(np.float32)[:, :, None]
        sent = active * np.matvec(self._signs, ratios).astype(np.float32)[:, None, :]
        likelihood = 1 - active + sent
        logs = np.log(likelihood).reshape(len(ratios), -1)
        totals = self._sum @ logs
        totals -= totals.max(axis=1, keepdims=True)
        self._learn_classes(np.exp(totals[totals.min(axis=1) < -0.1]))

        others = (totals + np.log(self.classes.ravel())).astype(np.float32)[self._sender] - logs
        others = _shares(np.exp(others - others.max(axis=1, keepdims=True))).reshape(sent.shape)
        weights = others * likelihood
        self._learn_slopes(np.einsum("nas,nas->n", others, sent - likelihood * active) / np.einsum("nas->n", weights))
        return np.vecmat(np.einsum("nas,na->ns", others, active[..., 0]), self._signs)

    def flip_log_odds(self, lean: np.ndarray) -> np.ndarray:
        """How much likelier each sender's signs would be if all were flipped. `lean` is -1 to 1 for each arc."""
        logs = np.log(self._signs + 1e-300)
        counts = np.column_stack([np.maximum(lean, 0), np.maximum(-lean, 0)])
        stays, flips = (self._sum @ np.matvec(logs, each) for each in (counts, counts[:, ::-1]))
        prior = np.log(self.classes.sum(axis=0))
        return np.logaddexp.reduce(flips + prior, axis=1) - np.logaddexp.reduce(stays + prior, axis=1)

    def parameters(self) -> dict[str, dict]:
        return {
            "senders_by_share_active": dict(zip(ACTIVE.tolist(), self.classes.sum(axis=1), strict=True)),
            "senders_by_share_activating": dict(zip(self._activating.tolist(), self.classes.sum(axis=0), strict=True)),
            "active_log_odds": dict(zip(self._names, self._slopes, strict=True)),
        }

    def _learn_classes(self, likelihood: np.ndarray) -> None:
        for _ in range(5):
            counts = _shares(likelihood * self.classes.ravel()).sum(axis=0) + PRIOR_SENDERS * self._prior.ravel()
            self.classes = _shares(counts).reshape(self._prior.shape)

    def _learn_slopes(self, surprise: np.ndarray) -> None:
        """A bounded scoring step, from how much more each arc sends than its class would have it."""
        gradients = surprise[:, None] * self._traits
        curvature = gradients.T @ gradients + SLOPE_PRECISION * np.eye(len(self._slopes))
        step = np.linalg.solve(curvature, gradients.sum(axis=0) - SLOPE_PRECISION * self._slopes)
        self._slopes += np.clip(step, -0.3, 0.3)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)
