"""The chance that a valid path transmits: a logistic regression on what is known of the path.

Paths with the same traits form a class, so the regression needs only each class's expected counts.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from jitkit import kernel
from knockon.candidates import Candidates, Finder
from knockon.options import LONGEST
from knockon.parts import in_parts
from knockon.read import find_genes
from knockon.responses import CHANGED, SILENT, UNKNOWN

# The prior mean and standard deviation of each coefficient, in log odds.
PRIOR = {
    "direct": (2.2, 0.05),
    "indirect": (1.5, 0.5),
    "per_pp_edge": (-0.4, 0.5),
    "per_inner_pd_edge": (-0.7, 0.5),
    "per_silent_intermediate": (-1.0, 0.5),
    "per_responsive_intermediate": (0.5, 0.5),
    "transcript_moved": (0.8, 0.5),
    "knockout_strength": (0.3, 0.3),
    "backed_up_knockout": (-4.0, 0.3),
}
MEAN, SD = np.array(list(PRIOR.values())).T

# A class's digits: pp edges, inner pd edges, silent and responsive intermediates, transcripts, the knockout.
_DIGITS = LONGEST, LONGEST, 3, 3, 3, 6
_BACKED_UP, _TYPICAL = 0, 3


class Context(NamedTuple):
    """What a path's traits are read from."""

    head: np.ndarray
    is_pp: np.ndarray
    deleted_row: np.ndarray  # each gene's row of `responses`, or -1
    responses: np.ndarray
    transcripts: np.ndarray  # (experiments, genes): whether each gene's own transcript moved

    @classmethod
    def of(cls, finder: Finder) -> "Context":
        study, network, screen = finder.study, finder.study.network, finder.study.screen
        deleted_row = np.full(len(study.genes), -1, np.int32)
        if finder.options.rule == "soft":
            deleted_row[finder.responses.genes] = np.arange(len(finder.responses.genes))
        complete = np.array([each.unlisted == "unaffected" for each in screen.experiments], bool)
        transcripts = np.where(np.outer(complete, screen.measured), np.int8(SILENT), np.int8(UNKNOWN))
        transcripts[*screen.missing] = UNKNOWN
        transcripts[screen.experiment, screen.gene] = np.where(screen.significant, np.int8(CHANGED), np.int8(SILENT))
        return cls(finder.graph.head, network.is_pp, deleted_row, finder.responses.matrix, transcripts)


def path_classes(finder: Finder, context: Context, candidates: Candidates) -> np.ndarray:
    """Each path's class."""
    pairs = candidates.pairs
    groups = [set(find_genes(finder.study, group)) for group in finder.options.redundant]
    knockouts = np.full(len(pairs.experiments), _TYPICAL)
    changed, seen = ((context.transcripts >= least).sum(axis=1) for least in (CHANGED, SILENT))
    expected = seen * changed.sum() / max(1, seen.sum())
    knockouts[: len(seen)] += np.clip(np.log((changed + 2) / (expected + 2)).round(), -2, 2).astype(int)
    for index, each in enumerate(pairs.experiments):
        backed_up = {gene for group in groups if not group <= set(each.genes) for gene in group}
        if not each.gain and backed_up.issuperset(each.genes):
            knockouts[index] = _BACKED_UP
    classes = np.empty(len(candidates.paths.steps), np.uint16)
    offsets, steps = candidates.paths

    def work(part: slice) -> None:
        _classify(offsets[part.start :], steps, pairs.experiment[part], pairs.gene[part], context, knockouts, classes)

    in_parts(work, len(pairs))
    return classes


def traits(classes: np.ndarray) -> np.ndarray:
    """The regression's rows for these classes, with a column for each entry of `PRIOR`."""
    pp, pd, silent, responsive, transcript, knockout = np.unravel_index(classes, _DIGITS)
    inner, backed_up = pp + pd, knockout == _BACKED_UP
    columns = inner == 0, inner > 0, pp, pd, silent, responsive, transcript - 1
    return np.column_stack([*columns, (knockout - _TYPICAL) * ~backed_up, backed_up]).astype(float)


def lengths(classes: np.ndarray) -> np.ndarray:
    """The number of edges in these classes' paths."""
    pp, pd, *_ = np.unravel_index(classes, _DIGITS)
    return 1 + pp + pd


def weights(chance: np.ndarray) -> np.ndarray:
    """Off and on weights, the same for either sign."""
    return np.repeat(np.column_stack([1 - chance, chance])[:, None], 2, axis=1)


def refit(coefficients: np.ndarray, rows: np.ndarray, valid: np.ndarray, on: np.ndarray) -> np.ndarray:
    """Newton steps towards the most probable coefficients, given how many of each class's valid paths were on."""
    for _ in range(4):
        chance = expit(rows @ coefficients)
        gradient = rows.T @ (on - valid * chance) - (coefficients - MEAN) / SD**2
        step = np.linalg.solve((rows.T * (valid * chance * (1 - chance))) @ rows + np.diag(SD**-2), gradient)
        coefficients = coefficients + step / max(1, np.abs(step).max())
    return coefficients


@kernel
def _classify(
    offsets: np.ndarray,
    steps: np.ndarray,
    experiment: np.ndarray,
    gene: np.ndarray,
    context: Context,
    knockouts: np.ndarray,
    classes: np.ndarray,
) -> None:
    head, is_pp, deleted_row, responses, transcripts = context
    for pair in range(len(gene)):
        for path in range(offsets[pair], offsets[pair + 1]):
            pp = pd = silent = responsive = 0
            transcript = 1  # a transcript on the way: 0 one stood still, 1 none was seen, 2 all seen moved
            for place in range(steps.shape[1] - 1):
                if steps[path, place + 1] < 0:
                    break
                inner = head[steps[path, place]]
                if is_pp[steps[path, place] >> 1]:
                    pp += 1
                else:
                    pd += 1
                    seen = transcripts[experiment[pair], inner] if experiment[pair] < len(transcripts) else UNKNOWN
                    if seen != UNKNOWN and transcript:
                        transcript = 2 if seen == CHANGED else 0
                if deleted_row[inner] >= 0:
                    silent += responses[deleted_row[inner], gene[pair]] == SILENT
                    responsive += responses[deleted_row[inner], gene[pair]] == CHANGED
            code = 0
            digits = pp, pd, silent, responsive, transcript, knockouts[experiment[pair]]
            for place in range(len(_DIGITS)):
                code = code * _DIGITS[place] + min(digits[place], _DIGITS[place] - 1)
            classes[path] = code
