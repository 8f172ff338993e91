"""The doubt that propagation hides.

Flipping the sign of every edge at one gene leaves each path through it intact. When many such paths agree,
propagation settles on one of the two versions and is sure of it. Their true odds depend only on the edges' priors and
on the paths that start or end at the gene, so those are weighed here.
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from factorgraph.signed_or import PathMessages, SignedOr
from knockon.calibrated.edge_priors import Senders
from knockon.calibrated.knobs import K
from knockon.candidates import Finder
from knockon.study import Network

FIRM = 0.5  # an arc counts as having a sign when one is this much likelier than the other
LOCKED = 2.0  # the log odds that paths through a gene must give, both into it and out of it


def flip_chances(
    finder: Finder,
    probabilities: np.ndarray,
    priors: np.ndarray,
    group: SignedOr,
    messages: PathMessages,
    senders: Iterable[Senders],
) -> np.ndarray:
    """For each gene, the probability that the other version is the true one."""
    tail, head, genes = finder.graph.tail, finder.graph.head, finder.graph.nodes
    lean = (probabilities[:, 1::2] - probabilities[:, 2::2]).ravel()  # by step
    firm = lean * (np.abs(lean) > FIRM)

    # How strongly paths hold each arc's sign, by whether they start and whether they end with it.
    held = np.zeros((2, 2, len(lean)))
    for place, (steps, logs) in enumerate(zip(group.steps.T, messages.logs().swapaxes(0, 1), strict=True)):
        last = group.steps[:, place + 1 : place + 2].max(axis=1, initial=-1) < 0
        totals = np.bincount(2 * (steps + 1) + last, logs[:, 0] - logs[:, 1], 2 * len(lean) + 2)
        held[int(place == 0)] += totals[2:].reshape(-1, 2).T * lean

    def at(ends: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(ends, values, genes)

    locked = np.minimum(at(tail, held[0].sum(axis=0)), at(head, held[:, 0].sum(axis=0))) > K.get("locked", LOCKED)
    anchors = at(tail, held[1].sum(axis=0)) + at(head, held[:, 1].sum(axis=0))
    prior_lean = (np.log(priors[:, 1::2] + 1e-300) - np.log(priors[:, 2::2] + 1e-300)).ravel()
    sent = sum(pool.flip_log_odds(firm.reshape(-1, 2), genes) for pool in senders)
    return expit(sent - K.get("inprior", 1) * at(head, firm * prior_lean) - anchors) * locked


def with_flips(network: Network, probabilities: np.ndarray, flips: np.ndarray) -> np.ndarray:
    """Each edge's probabilities, allowing that either end may flip. A stated sign stays unless paths hold the edge."""
    source, target = flips[network.source], flips[network.target]
    firm = np.abs(probabilities[:, 1::2] - probabilities[:, 2::2]).max(axis=1, initial=0) > FIRM
    chance = (source + target - 2 * source * target) * (firm | np.isnan(network.p_activating))
    return probabilities + chance[:, None] * (probabilities[:, [0, 2, 1, 4, 3]] - probabilities)
