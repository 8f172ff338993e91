"""A group of signed ORs at one assignment."""

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from factorgraph.signed_or import moves
from factorgraph.signed_or.messages import factor_chunks
from factorgraph.signed_or.moves import BROKEN, Landscape, Position
from jitkit import in_threads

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
    profit, worth = np.maximum(gain, 0), np.zeros((len(logs), 3, 4))
    worth[:, :2] = np.stack([off, profit, gain, (off + profit)[:, ::-1] - (off + profit)], axis=-1)
    reluctant = np.isin(classes, np.flatnonzero(((-np.inf < gain) & (gain <= 0)).any(axis=1))).any()
    land = Landscape(offsets, steps, classes, worth, tables, bool(reluctant), unary, starts)

    within_lane = states[:, None] - [1, 3]
    codes = np.append(np.where(within_lane >> 1 == 0, within_lane, BROKEN), 0).astype(np.int32)
    sums = np.empty((len(group), 2)), np.empty(len(group)), np.zeros(1, np.int64)
    at = Position(states.astype(np.int64), codes, np.empty(len(steps), np.int8), *sums)
    moves.tally(land, at)
    return land, at


def conditionals(land: Landscape, at: Position) -> np.ndarray:
    """Flat logs: each state's unary potential, plus what the group gains by it over absence, all else as it is."""
    steps = len(at.codes)

    def gains(factors: tuple[int, int]) -> np.ndarray:
        logs, (touched, heard) = np.zeros_like(land.unary), np.full((2, steps), -1, np.int32)
        moves.add_conditionals(land, at, *factors, np.zeros((steps, 2, 3)), touched, heard, logs)
        return logs

    # Reluctant paths are judged by changing the position for a moment, so threads cannot share it.
    chunks = [(0, len(land.tables))] if land.reluctant else factor_chunks(land.offsets, steps)
    return reduce(np.add, in_threads(gains, chunks), land.unary)


def tallied(group: "SignedOr", states: np.ndarray) -> Position:
    """The paths' signs and the factors' values at an assignment."""
    return position(group, np.zeros(0), np.zeros(0, np.int64), states)[1]
