"""Edge priors that are pooled by the gene that sends the signal.

A gene's outgoing edges of one type share a hidden class: how many of them carry signal, and how many of those
activate. How common each class is, is learned. Either end of a pp edge may send; if both would, one wins at random.
An edge's prior uses what the gene's *other* edges have shown, so no evidence is counted twice.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from knockon.annotation import STATES
from knockon.calibrated.knobs import K
from knockon.study import Network

ACTIVE = np.array([0.01, 0.05, 0.15, 0.35, 0.65, 0.95])
ACTIVATING = np.array([0.03, 0.25, 0.5, 0.75, 0.97])
PRIOR_CLASSES = np.outer(np.ones(len(ACTIVE)), [2, 1, 1, 1, 3]) / (8 * len(ACTIVE))
EXISTS = 0.95  # for an edge with no evidence
STATED = 0.95  # the most that a soft prior sign or direction is trusted


class Senders:
    """The arcs of one type of edge, each an edge with a way to cross it, grouped by the gene that they leave."""

    def __init__(self, network: Network, pp: bool, hard: bool) -> None:
        self.edges = np.flatnonzero((network.is_pp == pp) & (network.source != network.target))
        self.ways, self.name = 1 + pp, "pp" if pp else "pd"
        self.trait_names = range(4 if pp else 1)
        ends = np.column_stack([network.source, network.target])[self.edges]
        self.genes, self.sender = np.unique(ends[:, : self.ways], return_inverse=True)
        log_lr = network.log_lr[self.edges]
        self.exists = np.where(np.isnan(log_lr), EXISTS, expit(log_lr))
        if pp:
            partners = np.log(np.bincount(self.sender.ravel())[self.sender])
            binds = np.isin(ends, network.source[~network.is_pp])
            traits = [np.repeat(partners.sum(axis=1, keepdims=True), 2, axis=1) * K.get("pphub", 1), binds[:, ::-1] * K.get("totf", 1), binds * K.get("fromtf", 1), partners[:, ::-1] * K.get("rdeg", 0)]
        else:
            traits = [np.log(np.maximum(log_lr, 1))[:, None]]
        stacked = np.stack(traits, axis=2)
        known = ~np.isnan(stacked)
        self.traits = np.where(known, stacked - np.nansum(stacked, (0, 1)) / np.maximum(known.sum((0, 1)), 1), 0)
        trust = 1 if hard else STATED
        self.activating, self.forward = (
            np.clip(np.nan_to_num(stated[self.edges], nan=0.5), 1 - trust, trust)
            for stated in (network.p_activating, network.p_forward)
        )
        self.prior = PRIOR_CLASSES
        if pp:
            self.prior = np.outer(K.get("ppdecay", 0.7) ** np.arange(6), [[1e-9, 1e-9, 1e-9, 1, 1e-9], [1, 1, 1, 2, 3], [1e-9, 1e-9, 1, 1e-9, 1e-9]][int(K.get("ppsign", 1))])
            self.prior /= self.prior.sum()
        self.classes, self.slopes = self.prior, np.zeros(len(traits))
        self.sending = np.zeros((*self.sender.shape, 2))  # the chance of each arc, by sign, were the other end silent

    def update(self, evidence: np.ndarray) -> np.ndarray:
        """Learn from each state's likelihood, and return each edge's prior over its states."""
        likelihood = evidence[self.edges]
        absent, arcs = likelihood[:, :1], likelihood[:, 1 : 1 + 2 * self.ways].reshape(-1, self.ways, 2)
        active = expit(logit(ACTIVE) + (self.traits @ self.slopes)[..., None]).astype(np.float32)

        # The likelihood of each arc if its gene does not send, and if it sends with each sign.
        other = self.sending[:, ::-1] * (self.ways - 1)
        other_sends, other_wins = other.sum(axis=2), (other * arcs[:, ::-1]).sum(axis=2)
        exists = self.exists[:, None]
        quiet = (1 - exists) * absent + exists * ((1 - other_sends) * absent + other_wins)
        sends = ((1 - exists) * absent + exists * other_wins / 2)[..., None] + (exists * (1 - other_sends / 2))[..., None] * arcs
        plus = _informed(ACTIVATING, self.activating[:, None])
        ratio = ((sends[..., :1] * plus[:, None] + sends[..., 1:] * (1 - plus[:, None])) / (quiet[..., None] + 1e-30)).astype(np.float32)
        on = active[..., None] * ratio[:, :, None, :]
        message = (1 - active)[..., None] + on
        logs = np.log(message).reshape(-1, self.classes.size)
        sender = self.sender.ravel()
        totals = np.column_stack([np.bincount(sender, column) for column in logs.T])
        heard = np.exp(totals - totals.max(axis=1, keepdims=True, initial=-np.inf))
        informative = heard[heard.min(axis=1, initial=1) < 0.9]
        for _ in range(int(K.get("inner", 5))):
            posterior = _shares(informative * self.classes.ravel())
            self.classes = _shares(posterior.sum(axis=0) + K.get("cw0", 5) * self.prior.ravel()).reshape(self.prior.shape)

        cavity = (totals - totals.max(axis=1, keepdims=True, initial=-np.inf) + np.log(self.classes.ravel())).astype(np.float32)[sender] - logs
        cavity = _shares(np.exp(cavity - cavity.max(axis=1, keepdims=True))).reshape(message.shape)
        posterior = cavity * message
        surprise = (cavity * on - posterior * active[..., None]).sum(axis=(2, 3)) / posterior.sum(axis=(2, 3))
        gradients = np.einsum("ew,ewt->et", surprise, self.traits)
        curvature = gradients.T @ gradients + 4 * np.eye(len(self.slopes))
        self.slopes += np.clip(np.linalg.solve(curvature, gradients.sum(axis=0) - 4 * self.slopes), -0.3, 0.3)

        by_sign = np.einsum("ewas,ewa->ews", cavity, active).astype(float)
        self.sending = np.stack([(by_sign * share[:, None]).sum(axis=2) for share in (plus, 1 - plus)], axis=2)
        wins = self.sending * (1 - (self.ways - 1) * self.sending[:, ::-1].sum(axis=2, keepdims=True) / 2)
        if self.ways == 2:
            total = wins.sum(axis=(1, 2))
            forward = _informed(wins[:, 0].sum(axis=1) / total, self.forward)
            wins *= (np.column_stack([forward, 1 - forward]) * total[:, None] / wins.sum(axis=2))[..., None]
        prior = np.zeros((len(self.edges), STATES))
        prior[:, 1 : 1 + 2 * self.ways] = exists * wins.reshape(-1, 2 * self.ways)
        prior[:, 0] = 1 - prior.sum(axis=1)
        return prior

    def flip_log_odds(self, signs: np.ndarray, genes: int) -> np.ndarray:
        """How much likelier each gene's arcs would be with their signs flipped. `signs` is -1 to 1 for each arc."""
        plus = _informed(ACTIVATING, self.activating[:, None, None])
        own = signs[self.edges, : self.ways, None]
        totals = []
        for way in own, -own:
            logs = np.abs(own) * np.log(np.where(way > 0, plus, 1 - plus) + 1e-300)
            summed = np.column_stack([np.bincount(self.sender.ravel(), each) for each in logs.reshape(-1, len(ACTIVATING)).T])
            totals.append(np.logaddexp.reduce(summed + np.log(self.classes.sum(axis=0)), axis=1))
        found = np.zeros(genes)
        found[self.genes] = totals[1] - totals[0]
        return found


def _informed(pooled: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """A stated probability q counts as knowing the answer with chance |2q - 1|; otherwise the pooled one holds."""
    return pooled * (1 - np.abs(2 * stated - 1)) + np.maximum(2 * stated - 1, 0)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)
