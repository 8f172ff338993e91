"""Pairs of an experiment and a gene: the unit that paths explain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knockon.options import Options
from knockon.study import Experiment, Study


@dataclass(frozen=True)
class Pairs:
    """Distinct pairs, sorted by experiment and gene."""

    experiments: tuple[Experiment, ...]  # the screen's own, then any that were never made
    experiment: np.ndarray
    gene: np.ndarray
    row: np.ndarray  # the pair's place in the screen, or -1 if it is not listed there

    def __len__(self) -> int:
        return len(self.gene)

    def __getitem__(self, which: slice | np.ndarray) -> "Pairs":
        return Pairs(self.experiments, self.experiment[which], self.gene[which], self.row[which])

    @cached_property
    def gain(self) -> np.ndarray:
        """Whether each pair's experiment raises its gene rather than deleting it."""
        return np.array([experiment.gain for experiment in self.experiments], bool)[self.experiment]


def modelled_pairs(study: Study, options: Options) -> Pairs:
    """The pairs that the chosen model takes as evidence."""
    return significant_pairs(study) if options.model == "published" else measured_pairs(study)


def significant_pairs(study: Study) -> Pairs:
    """The screen's significant effects."""
    screen = study.screen
    rows = np.flatnonzero(screen.significant)
    return Pairs(screen.experiments, screen.experiment[rows], screen.gene[rows], rows)


def measured_pairs(study: Study) -> Pairs:
    """Every pair that the screen speaks of: those it lists, and those that its hit lists leave out."""
    screen = study.screen
    rows = np.arange(len(screen), dtype=np.int32)
    if all(experiment.unlisted == "unmeasured" for experiment in screen.experiments):
        return Pairs(screen.experiments, screen.experiment, screen.gene, rows)
    table = np.full((len(screen.experiments), len(study.genes)), -2, np.int32)
    for line, experiment in zip(table, screen.experiments, strict=True):
        if experiment.unlisted != "unmeasured":
            line[screen.measured] = -1
            line[list(experiment.genes)] = -2
    table[*screen.missing] = -2
    table[screen.experiment, screen.gene] = rows
    experiments, genes = np.nonzero(table > -2)
    return Pairs(screen.experiments, experiments.astype(np.int32), genes.astype(np.int32), table[experiments, genes])
