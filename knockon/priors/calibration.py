"""A database score counts only through a calibration, which the user states or which is fitted to a reference set."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from knockon.errors import InputError
from knockon.evidence import log_odds, log_ratio
from knockon.read import Source, Table, read_table
from knockon.read.columns import CODES

QUANTILES = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97, 1)
MIN_EXAMPLES = 10
STEP_SD = 1.5  # prior on the change in ln LR from one knot to the next
LEVEL_SD = 10.0


class Curve(NamedTuple):
    """A ln likelihood ratio at each of some rising scores: straight between them, and flat beyond."""

    score: np.ndarray
    log_lr: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """The ln likelihood ratio of each score; 0 where there is none."""
        return np.where(np.isnan(scores), 0, np.interp(scores, self.score, self.log_lr))

    def __str__(self) -> str:
        return ", ".join(
            f"{score:.4g}: {ratio:.3g}" for score, ratio in zip(self.score, np.exp(self.log_lr), strict=True)
        )


def read_curve(source: Source, baseline: float) -> Curve:
    """Read a table of score and likelihood_ratio, or of score and the probability to which it lifts the baseline."""
    table = read_table(source, ["score"], ["likelihood_ratio", "probability"])
    if "likelihood_ratio" in table.frame:
        log_lr = log_ratio(table.numbers("likelihood_ratio"))
    elif "probability" in table.frame:
        log_lr = log_odds(table.numbers("probability")) - logit(baseline)
    else:
        raise InputError(
            f"{table.name} does not say what its scores mean. Add a likelihood_ratio or probability column."
        )
    score = table.numbers("score")
    if len(score) < 2:
        raise InputError(f"{table.name} has fewer than two scores. Give at least a low one and a high one.")
    table.refuse(~np.isfinite(score + log_lr), "score", "score {} or its meaning is missing. Give a number for both.")
    table.refuse(pd.Index(score).duplicated(), "score", "score {} is given twice. Keep one row.")
    return Curve(np.sort(score), log_lr[score.argsort()])


def label(edges: pd.DataFrame, reference: Table, genes: Mapping[str, str]) -> np.ndarray:
    """1 for true edges, 0 for false ones, NaN where the reference does not say.

    If it has no false edges, those are the other `pd` edges of its sources, and the other `pp` edges among its genes.
    """
    known = reference.frame[["source", "target"]].astype(object).map(genes.get)
    known["present"] = reference.numbers("present", CODES["directed"]) if "present" in reference.frame else 1.0
    reference.refuse(~known["present"].isin([0, 1]), "present", "present is '{}'. Write 1 or 0.")
    present = known.groupby(["source", "target"])["present"].max()
    source, target, is_pp = edges["source"], edges["target"], (edges["type"] == "pp").to_numpy()
    forward, reverse = (
        present.reindex(pd.MultiIndex.from_arrays(ends)).to_numpy() for ends in ([source, target], [target, source])
    )
    labels = np.where(is_pp, np.fmax(forward, reverse), forward)
    if present.all():
        studied = {*known["source"], *known["target"]}
        covered = np.where(is_pp, source.isin(studied) & target.isin(studied), source.isin(known["source"]))
        labels[covered & np.isnan(labels)] = 0
    true, false = (labels == 1).sum(), (labels == 0).sum()
    if min(true, false) < MIN_EXAMPLES:
        raise InputError(
            f"{reference.name} marks {true:,} of the network's edges true and {false:,} false, and a calibration needs "
            f"{MIN_EXAMPLES} of each. Check that both use the same gene names, or state one with --calibration."
        )
    return labels


def fit_curves(scores: Mapping[str, np.ndarray], labels: np.ndarray) -> dict[str, Curve]:
    """Fit logit P(true) = logit(share true) + the sum of one curve for each score, by penalised Newton steps.

    The curves are fitted together, so what two scores have in common counts once.
    """
    from scipy.linalg import block_diag

    examples = np.column_stack([*scores.values(), labels])[~np.isnan(labels)]
    *values, true = examples[np.lexsort(examples.T)].T
    knots = [_knots(name, score) for name, score in zip(scores, values, strict=True)]
    basis = np.column_stack(
        [Curve(at, unit)(score) for at, score in zip(knots, values, strict=True) for unit in np.eye(len(at))]
    )
    steps = block_diag(*(np.diff(np.eye(len(at)), axis=0) for at in knots))
    penalty = steps.T @ steps / STEP_SD**2 + np.eye(basis.shape[1]) / LEVEL_SD**2
    log_lr = np.zeros(basis.shape[1])
    for _ in range(100):
        p = expit(logit(true.mean()) + basis @ log_lr)
        step = np.linalg.solve(basis.T * (p * (1 - p)) @ basis + penalty, basis.T @ (true - p) - penalty @ log_lr)
        log_lr += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    parts = np.split(log_lr, np.cumsum([len(at) for at in knots])[:-1])
    return dict(zip(scores, map(Curve, knots, parts), strict=True))


def _knots(name: str, scores: np.ndarray) -> np.ndarray:
    scores = scores[np.isfinite(scores)]
    if len(scores) < MIN_EXAMPLES:
        raise InputError(f"Only {len(scores)} edges of the reference have a '{name}'. Give a larger reference set.")
    return np.unique(np.quantile(scores, QUANTILES, method="nearest"))
