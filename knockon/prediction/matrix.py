"""The screen as a matrix of experiments by genes, and its margins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri

from knockon.completion import Grid
from knockon.pairs import Pairs, measured_pairs
from knockon.prediction.regression import NONE
from knockon.study import Screen, Study

SAMPLE = 20_000, 80_000, 20_000  # the most pairs to learn from: down, unchanged and up
PRETENDED_HITS = 1.0  # what each margin starts from


def outcomes(screen: Screen, pairs: Pairs) -> np.ndarray:
    """DOWN, NONE or UP for each measured pair."""
    signs = np.append(np.sign(screen.log_ratio).astype(np.int8) * screen.significant, np.int8(0))
    return NONE + signs[pairs.row]


@dataclass(frozen=True)
class Matrix:
    """The last row and column are blank. They stand for every experiment and gene that has no measurement."""

    study: Study
    pairs: Pairs  # those that were measured
    row_of: np.ndarray
    column_of: np.ndarray
    seen: np.ndarray
    hits: np.ndarray  # (down or up, rows, columns) bool

    @classmethod
    def of(cls, study: Study) -> Self:
        pairs = measured_pairs(study)
        grid = Grid.of(pairs.experiment, pairs.gene)
        row_of, column_of = np.full(len(pairs.experiments) + 1, -1), np.full(len(study.genes) + 1, -1)
        row_of[grid.experiments], column_of[grid.genes] = np.arange(len(grid.experiments)), np.arange(len(grid.genes))
        outcome = outcomes(study.screen, pairs)
        seen, *hits = (np.pad(grid.spread(mask), (0, 1)) for mask in (outcome >= 0, outcome < NONE, outcome > NONE))
        return cls(study, pairs, row_of, column_of, seen, np.stack(hits))

    def cells(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's row and column. Its gene may be -1, for one that the study does not know."""
        return self.row_of[np.minimum(pairs.experiment, len(self.row_of) - 1)], self.column_of[pairs.gene]

    def spread(self, values: np.ndarray) -> np.ndarray:
        """The matrix of one value for each row of the screen, with zeros elsewhere."""
        screen, matrix = self.study.screen, np.zeros(self.seen.shape, np.float32)
        matrix[self.row_of[screen.experiment], self.column_of[screen.gene]] = values
        return matrix

    @cached_property
    def scores(self) -> np.ndarray:
        """Each measurement on a signed scale where significance starts at 1, and the largest are drawn in."""
        screen = self.study.screen
        has_p = ~np.isnan(screen.p_value)
        sizes = np.where(has_p, -ndtri(np.maximum(screen.p_value, 1e-300) / 2), np.abs(screen.log_ratio))
        signs_only = np.array([each.signs_only for each in screen.experiments], bool)[screen.experiment]
        for kind in has_p, ~has_p & signs_only, ~has_p & ~signs_only:
            hits = sizes[kind & screen.significant & (sizes > 0)]
            sizes[kind] /= hits.min() if len(hits) else sizes[kind].max(initial=0) or 1
        return self.spread(np.sign(screen.log_ratio) * 3 * np.arcsinh(sizes / 3))

    @cached_property
    def sample(self) -> tuple[Pairs, np.ndarray, np.ndarray]:
        """Pairs to learn from, their outcomes, and how many pairs each stands for."""
        outcome = outcomes(self.study.screen, self.pairs)
        rng, chosen, weights = np.random.default_rng(0), [], np.ones(3)
        for kind, most in enumerate(SAMPLE):
            members = np.flatnonzero(outcome == kind)
            chosen.append(rng.choice(members, min(most, len(members)), replace=False))
            weights[kind] = max(1, len(members) / most)
        kept = np.sort(np.concatenate(chosen))
        return self.pairs[kept], outcome[kept], weights[outcome[kept]]

    @cached_property
    def rates(self) -> np.ndarray:
        """The shares of all pairs that are down, unchanged and up."""
        down, up = self.hits.sum(axis=(1, 2))
        counts = np.array([down, len(self.pairs) - down - up, up]) + 1.0
        return counts / counts.sum()

    def margins(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """ln of hits found over hits expected, down and up, among the experiment's other pairs and the gene's."""
        row, column = self.cells(pairs)
        own, seen = self.hits[:, row, column].T, self.seen[row, column][:, None]
        (row_hits, row_expected, row_rates), (column_hits, column_expected, column_rates) = self._tallies
        return (
            _excess(row_hits[row] - own, row_expected[row] - seen * column_rates[column]),
            _excess(column_hits[column] - own, column_expected[column] - seen * row_rates[row]),
        )

    @cached_property
    def _tallies(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For rows and then columns: their hits, those that the crossing lines' rates lead one to expect, and rates."""
        seen, found = self.seen.astype(np.float32), []
        hits = self.hits.sum(axis=2).T, self.hits.sum(axis=1).T
        rates = [
            self.rates[::2] * np.exp(_excess(count, seen.sum(axis)[:, None] * self.rates[::2]))
            for count, axis in zip(hits, (1, 0), strict=True)
        ]
        for count, mask, own, crossing in zip(hits, (seen, seen.T), rates, rates[::-1], strict=True):
            found.append((count, mask @ crossing.astype(np.float32), own))
        return found


def _excess(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((found + PRETENDED_HITS) / (expected + PRETENDED_HITS))
