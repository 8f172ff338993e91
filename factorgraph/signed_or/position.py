"""A group of signed ORs at one assignment."""

from typing import TYPE_CHECKING

import numpy as np

from factorgraph.signed_or import moves
from factorgraph.signed_or.moves import BROKEN, Landscape, Position

if TYPE_CHECKING:
    from factorgraph.signed_or.factor import SignedOr

_LOWEST = -1e4  # stands in for the log of an `off` weight of zero
_GRAIN = 2.0**-30  # gains are multiples of this, so their running sums never drift


def position(
    group: "SignedOr", unary: np.ndarray, starts: np.ndarray, states: np.ndarray
) -> tuple[Landscape, Position]:
    """The group at an assignment, as the kernels take it."""
    offsets, steps, classes, logs, tables = group.arrays(logs=True)
    off = np.maximum(logs[..., 0], _LOWEST)
    gain = np.round((logs[..., 1] - off) / _GRAIN) * _GRAIN
    worth = np.zeros((len(logs), 3, 3))
    worth[:, :2] = np.stack([off, np.maximum(gain, 0), gain], axis=-1)
    reluctant = ((-np.inf < gain) & (gain <= 0)).any(axis=1)[classes].any()
    land = Landscape(offsets, steps, classes, worth, tables, bool(reluctant), unary, starts)

    within_lane = states[:, None] - [1, 3]
    codes = np.append(np.where(within_lane >> 1 == 0, within_lane, BROKEN), 0).astype(np.int32)
    sums = np.zeros((len(group), 2)), np.empty(len(group)), np.zeros(1, np.int64)
    at = Position(states.astype(np.int64), codes, np.empty(len(steps), np.int8), *sums)
    moves.tally(land, at)
    return land, at


def conditionals(group: "SignedOr", starts: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Flat logs: what the group gains by each state over absence, with every other variable at `states`."""
    logs, count = np.zeros(starts[-1]), len(states)
    scratch = np.zeros((2 * count, 2, 2)), np.empty(count, np.int64), np.full(count, -1)
    moves.add_conditionals(*position(group, np.zeros(starts[-1]), starts, states), *scratch, logs)
    return logs


def path_signs(group: "SignedOr", states: np.ndarray) -> np.ndarray:
    """For each path 0 if its sign is plus, 1 if it is minus, and 2 if it is invalid."""
    return position(group, np.zeros(0), np.zeros(0, np.int64), states)[1].signs
