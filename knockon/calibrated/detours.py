"""Routes to a regulator that the network does not list.

A knockout can move a whole regulon by a route that is missing or too long. Taken as independent, the regulon's genes
would then prove any listed path to the regulator, however false. So each experiment has a hidden *detour* to each
regulator that its paths pass through: one more variable, which competes with those paths for the same evidence.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from factorgraph import FactorGraph
from factorgraph.signed_or import SignedOr
from jitkit import kernel
from knockon.pairs import Pairs
from knockon.parts import in_parts
from knockon.study import Network
from pathfinding import MixedGraph

PRIOR_RATE = 0.02
NEGLIGIBLE = 0.05
LEAST_EVIDENCE = 3.0  # a detour whose regulon could not give it these log odds is left out


@dataclass
class Detours:
    variables: np.ndarray
    experiment: np.ndarray
    regulator: np.ndarray
    possible: np.ndarray  # for each experiment, its detours including those left out
    rate: float = PRIOR_RATE
    transmission: float = 0.6

    def priors(self, active: np.ndarray) -> np.ndarray:
        """Learn from the chance that each detour is `active`, and return their log priors.

        Sick mutants have more detours, so each one's prior follows the others of its experiment.
        """
        self.rate = float((active.sum() + 1) / (self.possible.sum() + 1 / PRIOR_RATE))
        others = np.bincount(self.experiment, active)[self.experiment] - active
        prior = (others + 1) / (self.possible[self.experiment] + 1 / self.rate)
        return np.log(np.column_stack([1 - prior, prior / 2, prior / 2]))

    def refit(self, valid: float, on: float) -> None:
        """Learn how often a detour reaches each gene of the regulon, from expected counts."""
        self.transmission = (on + 6) / (valid + 10)

    def reach(self, signs: np.ndarray, network: Network, edges: np.ndarray, genes: int) -> np.ndarray:
        """Rows of experiment, gene, and the chances that some detour is on with plus and with minus.

        `signs` and `edges` are the plus and minus probabilities of the detours and of the network's edges.
        """
        likely, pd = signs.sum(axis=1) > NEGLIGIBLE, ~network.is_pp & (edges.sum(axis=1) > NEGLIGIBLE)
        places = self.experiment[likely], self.regulator[likely]
        plus, minus = (csr_array((each, places), (len(self.possible), genes)) for each in signs[likely].T)
        # Complex numbers let one sparse matrix carry both signs: plus is real and minus imaginary.
        same, flipped = (
            csr_array((edges[pd] @ way, (network.source[pd], network.target[pd])), (genes, genes))
            for way in ([1, 1j], [1j, 1])
        )
        both = (plus @ same + minus @ flipped).sorted_indices().tocoo()
        chances = np.minimum(np.column_stack([both.data.real, both.data.imag]), 1) * self.transmission
        return np.column_stack([*both.coords, chances]).astype(np.float32)


def fold_detours(tables: np.ndarray, pairs: Pairs, reach: np.ndarray) -> None:
    """Sum the fitted detours into these pairs' log tables, for questions about the listed paths alone."""
    keys = np.append(reach[:, 0].astype(np.int64) << 32 | reach[:, 1].astype(np.int64), -1)
    wanted = pairs.experiment.astype(np.int64) << 32 | pairs.gene
    row = np.searchsorted(keys[:-1], wanted)
    reached = np.flatnonzero(keys[row] == wanted)
    values, (plus, minus) = np.exp(tables[reached]), reach[row[reached], 2:].T[:, :, None]
    values[:, 0, :] += plus * (values[:, 1, :] - values[:, 0, :])
    values[:, :, 0] += minus * (values[:, :, 1] - values[:, :, 0])
    tables[reached] = np.log(values / values[:, :1, :1])


def add_detours(graph: FactorGraph, listed: SignedOr, experiment: np.ndarray, network: MixedGraph) -> Detours:
    """Add the detours' variables, and the `listed` factors with the detours' paths as a last class."""
    promise = np.maximum(np.maximum(listed.tables[:, 0, 1], listed.tables[:, 1, 0]), 0)
    pair, step = _last_steps(listed.offsets, listed.steps)
    regulators, regulator = np.unique(network.tail[::2], return_inverse=True)
    shape = experiment.max(initial=-1) + 1, len(regulators)
    route = experiment[pair].astype(np.int64) * len(regulators) + regulator[step >> 1]
    exists = np.bincount(route, minlength=np.prod(shape)) > 0
    kept = np.bincount(route, promise[pair], len(exists)) > LEAST_EVIDENCE

    variables = graph.add_variables(np.full(kept.sum(), 3))
    pair, step, route = (each[kept[route]] for each in (pair, step, route))
    first = 2 * variables[(np.cumsum(kept) - 1)[route]]
    offsets = listed.offsets + np.cumsum(np.bincount(pair + 1, minlength=len(listed) + 1))
    steps, classes = np.empty((offsets[-1], listed.steps.shape[1]), np.int32), np.empty(offsets[-1], np.uint16)
    old, added = (listed.offsets, listed.steps, listed.classes), (first, step, len(listed.weights))
    in_parts(lambda pairs: _merge(pairs.start, pairs.stop, *old, *added, offsets, steps, classes), len(listed))
    graph.add(SignedOr(offsets, steps, classes, np.ones((len(listed.weights) + 1, 2, 2)), listed.tables))
    experiments, columns = np.nonzero(kept.reshape(shape))
    return Detours(variables, experiments, regulators[columns], exists.reshape(shape).sum(axis=1))


@kernel
def _merge(
    start: int,
    stop: int,
    old_offsets: np.ndarray,
    old_steps: np.ndarray,
    old_classes: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    added_class: int,
    offsets: np.ndarray,
    steps: np.ndarray,
    classes: np.ndarray,
) -> None:
    """Write each pair's old paths, and after them its share of the added ones, each a `first` and a `last` step."""
    for pair in range(start, stop):
        added_before, old_end = offsets[pair] - old_offsets[pair], old_offsets[pair + 1]
        for path in range(offsets[pair], offsets[pair + 1]):
            old = path - added_before
            classes[path] = old_classes[old] if old < old_end else added_class
            for place in range(steps.shape[1]):
                steps[path, place] = old_steps[old, place] if old < old_end else -1
            if old >= old_end:
                steps[path, 0], steps[path, 1] = first[path - old_end], last[path - old_end]


def _last_steps(offsets: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair with each distinct step that ends one of its indirect paths."""
    found = np.empty((2, len(steps)), np.int32)
    count = _list_last_steps(offsets, steps, np.full(steps.max(initial=0) + 1, -1), found)
    return found[0, :count], found[1, :count]


@kernel
def _list_last_steps(offsets: np.ndarray, steps: np.ndarray, seen_in: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for pair in range(len(offsets) - 1):
        for path in range(offsets[pair], offsets[pair + 1]):
            place = steps.shape[1] - 1
            while steps[path, place] < 0:
                place -= 1
            if place > 0 and seen_in[steps[path, place]] != pair:
                seen_in[steps[path, place]] = pair
                found[0, count], found[1, count] = pair, steps[path, place]
                count += 1
    return count
