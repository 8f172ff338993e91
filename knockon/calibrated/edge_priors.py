"""Each edge's prior: it must exist, and one of its ends must send a signal along it.

An *arc* is an edge with a way to cross it. A pd edge has one and a pp edge two. If both ends would send, a coin
decides.
"""

import numpy as np
from scipy.special import expit

from knockon.annotation import STATES
from knockon.calibrated.senders import ACTIVE, Classes, Senders
from knockon.options import LONGEST
from knockon.study import Network

EXISTS = 0.95  # for an edge with no evidence
STATED = 0.95  # the most that a soft prior sign or direction is trusted
# Paths mostly fix only products of pp signs, so no pp class is pure enough to call a sign by itself.
CLASSES = {
    "pd": Classes(np.array([0.03, 0.25, 0.5, 0.75, 0.97]), np.outer(np.ones(len(ACTIVE)), [2, 1, 1, 1, 3])),
    "pp": Classes(np.array([0.25, 0.5, 0.75]), np.outer(0.7 ** np.arange(len(ACTIVE)), [1, 2, 5])),
}


class EdgePriors:
    """The priors of the edges of one type."""

    def __init__(self, network: Network, edges: np.ndarray, hard: bool) -> None:
        self.edges, self.type = edges, "pp" if network.is_pp[edges[0]] else "pd"
        self._ways = 2 if self.type == "pp" else 1
        ends, log_lr = np.column_stack([network.source, network.target])[edges], network.log_lr[edges]
        self._exists = np.where(np.isnan(log_lr), EXISTS, expit(log_lr))[:, None, None]
        trust = 1 if hard else STATED
        activating, self._forward = (
            np.clip(np.nan_to_num(stated[edges], nan=0.5), 1 - trust, trust)
            for stated in (network.p_activating, network.p_forward)
        )
        traits = {"log_evidence": np.repeat(np.log(np.maximum(log_lr, 1)), self._ways)}
        if self.type == "pp":
            partners = np.log(np.bincount(ends.ravel())[ends]).sum(axis=1)  # of both ends, so it favours no direction
            traits["log_partners"] = np.repeat(partners, 2)
            distance = _contacts_to_a_regulator(network)[ends]
            traits["towards_a_regulator"] = np.sign(distance - distance[:, ::-1]).ravel()
        plus = _informed(CLASSES[self.type].activating, np.repeat(activating, self._ways)[:, None])
        self.senders = Senders(ends[:, : self._ways].ravel(), traits, plus, CLASSES[self.type])
        self._sending = np.zeros((len(edges), self._ways, 2))  # each arc's chance, by sign, were it unopposed

    def update(self, evidence: np.ndarray) -> np.ndarray:
        """Learn from the likelihood of every edge's states, and return the prior over these edges' states."""
        absent = evidence[self.edges, :1, None]
        arcs = evidence[self.edges, 1 : 1 + 2 * self._ways].reshape(self._sending.shape)
        opposed, overruled = self._opposite(self._sending), self._opposite(self._sending * arcs)
        unreal = (1 - self._exists) * absent
        quiet = unreal + self._exists * ((1 - opposed) * absent + overruled)
        sent = unreal + self._exists * ((1 - opposed / 2) * arcs + overruled / 2)
        self._sending = self.senders.update((sent / quiet).reshape(-1, 2)).reshape(arcs.shape)

        carried = self._exists * self._sending * (1 - self._opposite(self._sending) / 2)
        if self.type == "pp":
            ways = carried.sum(axis=2)
            forward = _informed(ways[:, 0] / ways.sum(axis=1), self._forward)
            carried *= (np.column_stack([forward, 1 - forward]) * ways.sum(axis=1, keepdims=True) / ways)[:, :, None]
        prior = np.zeros((len(self.edges), STATES))
        prior[:, 1 : 1 + 2 * self._ways] = carried.reshape(len(self.edges), -1)
        prior[:, 0] = np.maximum(1 - prior.sum(axis=1), 1e-9)
        return prior

    def flip_log_odds(self, lean: np.ndarray, genes: int) -> np.ndarray:
        """For each gene, how much likelier its arcs' signs would be if flipped. `lean` is -1 to 1 for each step."""
        own = lean.reshape(-1, 2)[self.edges, : self._ways].ravel()
        return np.bincount(self.senders.genes, self.senders.flip_log_odds(own), genes)

    def _opposite(self, by_sign: np.ndarray) -> np.ndarray:
        """For each arc, the sum over the arc that runs against it."""
        return (by_sign[:, ::-1, :1] + by_sign[:, ::-1, 1:]) * (self._ways - 1)


def edge_priors(network: Network, hard: bool) -> list[EdgePriors]:
    """The priors of each type of edge that the network has. Self-loops take no part."""
    by_type = (np.flatnonzero((network.is_pp == pp) & (network.source != network.target)) for pp in (False, True))
    return [EdgePriors(network, edges, hard) for edges in by_type if len(edges)]


def _contacts_to_a_regulator(network: Network) -> np.ndarray:
    """The fewest pp edges from each gene to one that binds DNA, or `LONGEST` if no path could reach that far."""
    ends = np.stack([network.source, network.target])
    distance, contacts = np.full(ends.max() + 1, LONGEST), ends[:, network.is_pp]
    distance[network.source[~network.is_pp]] = 0
    for _ in range(LONGEST - 1):
        np.minimum.at(distance, contacts, distance[contacts[::-1]] + 1)
    return distance


def _informed(pooled: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """A stated probability q counts as knowing the answer with chance |2q - 1|; otherwise the pooled one holds."""
    return pooled * (1 - np.abs(2 * stated - 1)) + np.maximum(2 * stated - 1, 0)
