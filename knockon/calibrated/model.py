"""The calibrated model with its parameters set."""

from dataclasses import asdict, dataclass, fields
from functools import cached_property

import numpy as np
from scipy.special import expit

from factorgraph import FactorGraph, Semiring
from factorgraph.signed_or import SignedOr
from knockon.annotation import edge_graph
from knockon.calibrated import transmission
from knockon.calibrated.background import Background
from knockon.calibrated.detours import fold_detours
from knockon.calibrated.levels import pair_levels
from knockon.candidates import Candidates, Finder

_ARRAYS = "levels", "coefficients", "priors", "detours"


@dataclass
class CalibratedModel:
    finder: Finder
    levels: np.ndarray  # of each row of the screen
    background: Background
    coefficients: np.ndarray  # of the paths' transmission
    priors: np.ndarray  # (edges, STATES) probabilities
    detours: np.ndarray  # the rows of `Detours.reach`
    semiring = Semiring.SUM

    def factors(self, candidates: Candidates) -> SignedOr:
        """One factor for each pair. It is 0 throughout for a pair that was not measured."""
        return self.classified_factors(candidates, *self.classes(candidates))

    def classified_factors(self, candidates: Candidates, kinds: np.ndarray, classes: np.ndarray) -> SignedOr:
        """The same, for paths whose `classes` have been found."""
        levels = pair_levels(self.finder.study.screen, self.levels, candidates.pairs)
        weights = transmission.weights(expit(transmission.traits(kinds) @ self.coefficients))
        tables = self.background.tables(candidates.pairs, levels)
        fold_detours(tables, candidates.pairs, self.detours)
        return SignedOr(*candidates.paths, classes, weights, tables)

    def classes(self, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """The classes that these paths have, and each path's place among them."""
        codes = transmission.path_classes(self.finder, self._context, candidates)
        used = np.zeros(2**16, bool)
        used[codes] = True
        return np.flatnonzero(used), (np.cumsum(used) - 1).astype(np.uint16)[codes]

    def graph(self, candidates: Candidates) -> FactorGraph:
        """The whole factor graph over these pairs."""
        graph = edge_graph(self.finder.study.network.is_pp, self.log_priors())
        graph.add(self.factors(candidates))
        return graph

    def log_priors(self) -> np.ndarray:
        """Minus infinity for a state that is ruled out."""
        with np.errstate(divide="ignore"):
            return np.log(self.priors)

    def arrays(self) -> dict[str, np.ndarray]:
        """What `restore` needs."""
        return {name: getattr(self, name) for name in _ARRAYS} | asdict(self.background)

    @cached_property
    def _context(self) -> transmission.Context:
        return transmission.Context.of(self.finder)


def restore(finder: Finder, arrays: dict[str, np.ndarray]) -> CalibratedModel:
    """The model of a saved result."""
    background = Background(**{field.name: arrays[field.name] for field in fields(Background)})
    return CalibratedModel(finder, background=background, **{name: arrays[name] for name in _ARRAYS})
