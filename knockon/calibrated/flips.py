"""The doubt that propagation hides.

Flipping the sign of every edge at one gene leaves each path through it intact. When many such paths agree,
propagation settles on one of the two versions and is sure of it. Their true odds depend only on the edges' priors and
on the paths that start or end at the gene, so those are weighed here.
"""

import numpy as np
from scipy.special import expit

from jitkit import in_threads
from knockon.calibrated.learning import Learner
from knockon.candidates import BLOCK_PATHS
from knockon.study import Network

FIRM = 0.5  # an edge counts as having a sign when one is this much likelier than the other
LOCKED = 2.0  # the log odds by which paths through a gene must hold the signs of its outgoing edges
FLIPPED = [0, 2, 1, 4, 3]  # each state with the other sign


def flip_chances(learner: Learner, probabilities: np.ndarray) -> np.ndarray:
    """For each gene, the probability that the other version is the true one."""
    graph, priors = learner.model.finder.graph, learner.model.priors
    lean = _lean(probabilities)
    firm = lean * (np.abs(lean) > FIRM)
    held = _sign_support(learner, len(lean)) * lean

    def at(ends: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(ends, values, graph.nodes)

    locked = at(graph.tail, held[0].sum(axis=0)) > LOCKED
    anchors = at(graph.tail, held[1].sum(axis=0)) + at(graph.head, held[:, 1].sum(axis=0))
    received = at(graph.head, firm * _lean(np.log(priors + 1e-300)))
    sent = sum(each.flip_log_odds(firm, graph.nodes) for each in learner.edge_priors)
    return expit(sent - received - anchors) * locked


def with_flips(network: Network, probabilities: np.ndarray, flips: np.ndarray) -> np.ndarray:
    """Each edge's probabilities, allowing that either end may flip. A stated sign that no path holds stays."""
    source, target = flips[network.source], flips[network.target]
    firm = (np.abs(_lean(probabilities)) > FIRM).reshape(-1, 2).any(axis=1)
    chance = (source + target - 2 * source * target) * (firm | np.isnan(network.p_activating))
    return probabilities + chance[:, None] * (probabilities[:, FLIPPED] - probabilities)


def _lean(states: np.ndarray) -> np.ndarray:
    """For each step, its activating state less its repressing one."""
    return (states[:, 1::2] - states[:, 2::2]).ravel()


def _sign_support(learner: Learner, size: int) -> np.ndarray:
    """The log odds for plus that paths give each step, by whether they start and whether they end with it."""

    def work(first: int) -> np.ndarray:
        block, support = slice(first, first + BLOCK_PATHS), np.zeros((2, 2, size))
        steps, logs = learner.factors.steps[block], learner.messages.logs(block)
        for place in range(steps.shape[1]):
            last = steps[:, place + 1] < 0 if place + 1 < steps.shape[1] else True
            totals = np.bincount(2 * (steps[:, place] + 1) + last, logs[:, place, 0] - logs[:, place, 1], 2 * size + 2)
            support[int(place == 0)] += totals[2 : 2 * size + 2].reshape(-1, 2).T
        return support

    return sum(in_threads(work, range(0, len(learner.factors.steps), BLOCK_PATHS)), np.zeros((2, 2, size)))
