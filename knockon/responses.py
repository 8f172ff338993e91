"""What deleting a gene did to each other gene, which the intermediates rule asks of the genes inside a path."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from knockon.study import Study

UNKNOWN, SILENT, CHANGED = range(3)


class Responses(NamedTuple):
    genes: np.ndarray  # those that were deleted singly
    matrix: np.ndarray  # int8, with a row for each of them and a column for every gene


def intermediate_responses(study: Study, exempt: Collection[int]) -> Responses:
    """A pair is silent when it counts as unaffected in every deletion that measured it.

    Overexpression, double mutants and `exempt` genes say nothing, and a failed knockdown never says silent.
    """
    screen = study.screen
    deletions = {
        index: experiment
        for index, experiment in enumerate(screen.experiments)
        if len(experiment.genes) == 1 and not experiment.gain and experiment.genes[0] not in exempt
    }
    genes = np.array(sorted({experiment.genes[0] for experiment in deletions.values()}), np.int32)
    matrix = np.full((len(genes), len(study.genes)), UNKNOWN, np.int8)
    bounds = np.searchsorted(screen.experiment, np.arange(len(screen.experiments) + 1, dtype=np.int32))
    for index, experiment in deletions.items():
        rows, quiet = slice(*bounds[index : index + 2]), UNKNOWN if experiment.failed else SILENT
        seen = np.where(screen.measured & (experiment.unlisted == "unaffected"), np.int8(quiet), np.int8(UNKNOWN))
        seen[screen.missing[1, screen.missing[0] == index]] = UNKNOWN
        seen[screen.gene[rows]] = np.where(screen.significant[rows], CHANGED, quiet)
        line = matrix[np.searchsorted(genes, experiment.genes[0])]
        np.maximum(line, seen, out=line)
    return Responses(genes, matrix)
