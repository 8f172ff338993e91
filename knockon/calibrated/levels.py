"""Every kind of measurement as one of a few hundred levels, with a likelihood under each kind of change."""

from functools import cache

import numpy as np
from scipy.special import stdtr

from knockon.pairs import Pairs
from knockon.parts import fill
from knockon.study import Screen

SIZES = 1.5 * 2.0 ** np.arange(5)  # of a change, in units of noise
NOISE_DEGREES = 10
THRESHOLD = 2.326  # the score below which a hit list with p-values leaves a gene out
LISTED, LISTED_WHEN_CUT_OFF = 0.8, 0.4  # the chance that a changed gene is in a list of signs

_CUTS = np.sinh(np.linspace(-1, 1, 240) * np.arcsinh(40))
# After the levels of scores come those of signs (down, none, up), of signs in a list that was cut off, and two more.
SIGNS, CUT_OFF_SIGNS, BELOW_THRESHOLD, UNMEASURED = (len(_CUTS) + offset for offset in (2, 5, 7, 8))


def row_levels(screen: Screen, scores: np.ndarray) -> np.ndarray:
    """The level of each row of the screen."""

    def of_scores(part: slice) -> np.ndarray:
        place = np.arcsinh(np.nan_to_num(scores[part])) / np.arcsinh(_CUTS[-1])
        return np.clip(np.floor((place + 1) * (len(_CUTS) - 1) / 2 + 1), 0, len(_CUTS))

    levels = fill(np.empty(len(scores), np.uint8), of_scores)
    rows = np.flatnonzero(np.isnan(scores))
    none = np.where([each.unlisted == "cut-off" for each in screen.experiments], CUT_OFF_SIGNS, SIGNS)
    levels[rows] = none[screen.experiment[rows]] + np.sign(screen.log_ratio[rows]) * screen.significant[rows]
    return levels


def pair_levels(screen: Screen, levels: np.ndarray, pairs: Pairs) -> np.ndarray:
    """The level of each pair, listed or not. One that was never measured gets `UNMEASURED`."""
    listed = pairs.row >= 0
    if listed.all():
        return levels[pairs.row]
    with_p = np.bincount(screen.experiment[levels <= len(_CUTS)], minlength=len(pairs.experiments)) > 0
    unlisted = np.array([each.unlisted for each in pairs.experiments])
    kinds = [unlisted == "unmeasured", unlisted == "cut-off", with_p]
    left_out = np.select(kinds, [UNMEASURED, CUT_OFF_SIGNS, BELOW_THRESHOLD], SIGNS).astype(np.uint8)
    found = np.where(screen.measured[pairs.gene], left_out[pairs.experiment], np.uint8(UNMEASURED))
    found[listed] = levels[pairs.row[listed]]
    return found


@cache
def likelihoods() -> tuple[np.ndarray, np.ndarray]:
    """P(level | no change), and P(level | change) by level, down or up, and size.

    Noise is Student t. The sizes overlap, each spread in proportion to itself, so that their mixtures are smooth.
    """
    centres = np.append(0, SIZES)

    def below(cuts: np.ndarray) -> np.ndarray:
        return stdtr(NOISE_DEGREES, (cuts[:, None] - centres) / np.hypot(1, centres / 2.5))

    def signs(listed: float) -> np.ndarray:
        down, up = np.where(centres, 0.005, 1e-4), np.where(centres, listed, 1e-4)
        return np.array([down, 1 - down - up, up])

    blocks = [
        np.diff(below(np.r_[-np.inf, _CUTS, np.inf]), axis=0),
        signs(LISTED),
        signs(LISTED_WHEN_CUT_OFF),
        np.diff(below(np.array([-THRESHOLD, THRESHOLD])), axis=0),
        np.ones((1, len(centres))),
    ]
    up, down = np.vstack(blocks), np.vstack([block[::-1] for block in blocks])
    return up[:, 0].copy(), np.stack([down[:, 1:], up[:, 1:]], axis=1)
