"""Expectation-maximisation: sum-product gives the beliefs, and the beliefs give the parameters."""

from typing import Any, cast

import numpy as np
from scipy.special import expit

from factorgraph import Propagation, Semiring
from factorgraph.signed_or import PathMessages, SignedOr
from knockon.annotation import STATES, edge_graph, possible
from knockon.calibrated import transmission
from knockon.calibrated.background import Background
from knockon.calibrated.detours import add_detours
from knockon.calibrated.edge_priors import edge_priors
from knockon.calibrated.levels import SIZES, pair_levels, row_levels
from knockon.calibrated.model import CalibratedModel
from knockon.calibrated.scores import scores
from knockon.candidates import Candidates, Finder
from knockon.pairs import Pairs

TOLERANCE = 1e-3
SWEEPS_PER_ROUND = 2
ROUNDS_PER_LENGTH = 3
PUSH = 2.0  # in log odds, enough to open a route that had lost
UNSETTLED = 0.1  # the range of a probability over the averaged sweeps


class Learner:
    """The model, its factor graph and its messages, improved together a round at a time."""

    def __init__(self, finder: Finder, pairs: Pairs, connected: np.ndarray, candidates: Candidates) -> None:
        """Learn from all `pairs`. The `connected` ones have paths, and are the `candidates`."""
        network = finder.study.network
        self.model = model = _untrained(finder, candidates)
        self._states = possible(network.is_pp)
        self._pairs, self._levels = pairs, pair_levels(finder.study.screen, model.levels, pairs)
        self._connected, self._connected_levels = candidates.pairs, self._levels[connected]
        self._factor = np.where(connected, np.cumsum(connected, dtype=np.int32) - 1, np.int32(-1))
        self._signs = np.tile(np.array([[0.7, 0.15], [0.15, 0]], np.float32), (len(candidates.pairs), 1, 1))
        for _ in range(4):
            model.background = model.background.updated(pairs, self._levels, self._factor, self._signs)

        self.edge_priors = edge_priors(network, finder.options.hard_priors)
        kinds, classes = model.classes(candidates)
        self._traits, self._lengths = transmission.traits(kinds), transmission.lengths(kinds)
        graph = edge_graph(network.is_pp, model.log_priors())
        listed = model.classified_factors(candidates, kinds, classes)
        self.detours = add_detours(graph, listed, candidates.pairs.experiment, finder.graph)
        self.factors, self.run = cast(SignedOr, graph.groups[0]), Propagation(graph, Semiring.SUM)
        self.messages = cast(PathMessages, self.run.messages[0])
        self._evidence = np.ones((len(network), STATES))
        self._active = np.full(len(self.detours.variables), self.detours.rate)

    def round(self, longest: int) -> None:
        """Propagate with the paths of up to `longest` edges, and learn from the result."""
        self.update_parameters()
        self._admit(longest)
        self._propagate()
        valid, on, self._signs = self.messages.by_class
        self.model.coefficients = transmission.refit(self.model.coefficients, self._traits, valid[:-1], on[:-1].sum(1))
        if on[-1].any():
            self.detours.refit(valid[-1], on[-1].sum())

    def update_parameters(self) -> None:
        """Update the background and the priors, and put them into the graph."""
        model = self.model
        model.background = model.background.updated(self._pairs, self._levels, self._factor, self._signs)
        self.factors.tables = model.background.tables(self._connected, self._connected_levels)
        self._pool_edges()
        self._pool_detours()

    def doubt(self) -> None:
        """Make each experiment's detours as likely as they would be if no longer path were listed.

        A route that has won a regulon makes detours look rare, and so itself look sure. Restarts do not grant that.
        """
        self._admit(1, detours=True)
        for _ in range(ROUNDS_PER_LENGTH):
            self._propagate()
            self._pool_detours()

    def restart(self, random: np.random.Generator) -> None:
        """Let the longer paths join afresh, each length with a random push that may favour other routes."""
        self._admit(1)
        self.run.run(1, damping=0)
        self._evidence[self.model.finder.study.network.is_pp] = 1
        self._pool_edges()
        for longest in range(2, self.model.finder.max_length + 1):
            self._admit(longest)
            self.run.bias[:] = random.gumbel(scale=PUSH, size=len(self.run.bias))
            self.run.run(2 * SWEEPS_PER_ROUND)
        self.run.bias[:] = 0
        for _ in range(ROUNDS_PER_LENGTH):
            self._propagate()
            self._pool_edges()

    def finish(self, sweeps: int) -> tuple[np.ndarray, np.ndarray, int]:
        """Each edge's probabilities, the rows of `Detours.reach`, and how many edges are unsettled.

        Rival routes can take turns explaining the same effects, and never settle. So the later sweeps are averaged.
        """
        self._admit(self.model.finder.max_length)
        self.run.run(sweeps // 2, tolerance=TOLERANCE)
        visited = [self.run.run(1, tolerance=TOLERANCE).probabilities() for _ in range(sweeps // 2)]
        mean, study = np.mean(visited, axis=0), self.model.finder.study
        edges, detours = self.edges(mean), mean[self._states.sum() :].reshape(-1, 3)
        reach = self.detours.reach(detours[:, 1:], study.network, edges[:, 1:3], len(study.genes))
        return edges, reach, int((self.edges(np.ptp(visited, axis=0)) > UNSETTLED).any(axis=1).sum())

    def edges(self, flat: np.ndarray) -> np.ndarray:
        """The edges' part of an array over the graph's states, as (edges, STATES)."""
        found = np.zeros(self._states.shape)
        found[self._states] = flat[: self._states.sum()]
        return found

    def parameters(self) -> dict[str, Any]:
        """What was learned, for run.json."""
        background = self.model.background
        found = {
            "transmission_log_odds": dict(zip(transmission.PRIOR, self.model.coefficients, strict=True)),
            "background_odds": {"down": background.odds[0], "up": background.odds[1]},
            "background_change_sizes": dict(zip(SIZES, background.sizes[0], strict=True)),
            "path_change_sizes": dict(zip(SIZES, background.sizes[1], strict=True)),
            "detours": {"rate": self.detours.rate, "transmission": self.detours.transmission},
        }
        for priors in self.edge_priors:
            found |= {f"{priors.type}_{name}": values for name, values in priors.senders.parameters().items()}
        return {name: {str(key): round(float(x), 5) for key, x in values.items()} for name, values in found.items()}

    def _propagate(self) -> None:
        """Sweep, and note what the paths now say of each edge and detour."""
        self.run.run(SWEEPS_PER_ROUND, tolerance=TOLERANCE)
        probabilities, priors = self.run.probabilities(), self.model.priors
        evidence = np.divide(self.edges(probabilities), priors, where=priors > 0, out=np.zeros_like(priors))
        self._evidence = np.maximum(evidence / evidence.max(axis=1, keepdims=True), 1e-17)
        self._active = 1 - probabilities[self._states.sum() :: 3]

    def _pool_edges(self) -> None:
        for priors in self.edge_priors:
            self.model.priors[priors.edges] = priors.update(self._evidence)
        self.run.graph.unary[: self._states.sum()] = self.model.log_priors()[self._states]

    def _pool_detours(self) -> None:
        self.run.graph.unary[self._states.sum() :] = self.detours.priors(self._active).ravel()

    def _admit(self, longest: int, detours: bool = False) -> None:
        """Let only the paths of up to `longest` edges transmit. The `detours` join with the last length but one."""
        listed = expit(self._traits @ self.model.coefficients) * (self._lengths <= longest)
        # Whichever route joins first tends to keep a regulon, and the longest paths are the likeliest to be chance.
        detours |= longest >= max(2, self.model.finder.max_length - 1)
        self.factors.weights = transmission.weights(np.append(listed, self.detours.transmission * detours))


def _untrained(finder: Finder, candidates: Candidates) -> CalibratedModel:
    study, (offsets, steps) = finder.study, candidates.paths
    short = steps[:, 2:3].max(axis=1, initial=-1) < 0
    rows = candidates.pairs.row[np.logical_or.reduceat(short, offsets[:-1])]
    near = np.zeros(len(study.screen), bool)
    near[rows[rows >= 0]] = True
    levels = row_levels(study.screen, scores(study.screen, near))
    background = Background.prior(len(study.screen.experiments), len(study.genes))
    absent = np.tile(np.eye(STATES)[0], (len(study.network), 1))
    return CalibratedModel(finder, levels, background, transmission.MEAN, absent, np.empty((0, 4), np.float32))
