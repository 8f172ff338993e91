"""The cleaned inputs. Genes are codes into `Study.genes`, and all is sorted, so the input's row order is gone."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Unlisted = Literal["unmeasured", "unaffected", "cut-off"]
"""What it means when an experiment does not list a gene of `Screen.measured`. In a list that was cut off, little."""


@dataclass(frozen=True)
class Network:
    """One entry for each distinct edge, self-loops included, sorted by source, target and type."""

    source: np.ndarray  # int32
    target: np.ndarray  # int32
    is_pp: np.ndarray  # bool: protein-protein, otherwise protein-DNA
    log_lr: np.ndarray  # ln likelihood ratio that the edge exists; finite, or NaN where no evidence was given
    p_activating: np.ndarray  # prior knowledge, NaN where none; a stated sign is exactly 0 or 1
    p_forward: np.ndarray  # the same for a pp edge's direction

    def __len__(self) -> int:
        return len(self.source)


@dataclass(frozen=True)
class Experiment:
    """One perturbed strain or cell population, compared with its wild type."""

    name: str  # unique in the screen; the knockout where the table names no experiments
    knockout: str  # "FUS3", or "FUS3+KSS1" for a double mutant
    genes: tuple[int, ...]  # the perturbed genes
    gain: bool = False  # overexpression, which flips the required sign
    unlisted: Unlisted = "unmeasured"
    signs_only: bool = False  # its log ratios are just -1, 0 or 1
    own_log_ratio: float | None = None  # the perturbed gene's own response, where measured
    failed: bool = False  # the perturbation visibly did not work, so it never counts as a silent intermediate

    @property
    def has_all_ratios(self) -> bool:
        """Whether it gives a log ratio for every gene that it measured, rather than signs or hits alone."""
        return self.unlisted == "unmeasured" and not self.signs_only


@dataclass(frozen=True)
class Screen:
    """One entry for each measurement, sorted by experiment and gene. A perturbed gene's own response is left out."""

    experiments: tuple[Experiment, ...]  # sorted by knockout and name
    experiment: np.ndarray  # int32, an index into `experiments`
    gene: np.ndarray  # int32
    log_ratio: np.ndarray  # float32, finite; mutant over wild type
    p_value: np.ndarray  # float64, positive; NaN where none was given
    significant: np.ndarray  # bool
    measured: np.ndarray  # bool for each gene: those that `Experiment.unlisted` speaks of
    missing: np.ndarray = field(default_factory=lambda: np.empty((2, 0), np.int32))  # experiments, genes: exceptions

    def __len__(self) -> int:
        return len(self.gene)


@dataclass(frozen=True)
class Study:
    """A network and a screen over one list of genes."""

    genes: np.ndarray  # sorted identifiers (str objects) of every gene in the network, the screen or a knockout
    labels: np.ndarray  # for each gene, the name to show: from the name map, otherwise the identifier
    network: Network
    screen: Screen
    notes: tuple[str, ...] = ()  # sentences: what was recognised, merged and dropped, with counts
    aliases: dict[str, int] = field(default_factory=dict)  # the codes of the genes' other names in the name map

    def perturbed(self) -> np.ndarray:
        """Whether each gene is deleted or raised in some experiment."""
        return np.isin(np.arange(len(self.genes)), [gene for each in self.screen.experiments for gene in each.genes])

    def knockout_label(self, experiment: Experiment) -> str:
        """Its perturbed genes, by the names to show."""
        return "+".join([self.labels[gene] for gene in experiment.genes])
