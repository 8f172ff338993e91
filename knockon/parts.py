"""Work on long columns in parts, which fit the cache and can go to any thread."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from jitkit import in_threads

PART = 1 << 18

Value = TypeVar("Value")


def in_parts(work: Callable[[slice], Value], size: int) -> list[Value]:
    """`work(part)` for each part of `size` rows, in order."""
    return in_threads(work, _parts(size))


def fill(column: np.ndarray, values: Callable[[slice], np.ndarray]) -> np.ndarray:
    """Put `values(part)` in each part of the column, and return it."""
    in_parts(lambda part: column.__setitem__(part, values(part)), len(column))
    return column


def occurring(codes: np.ndarray, size: int) -> np.ndarray:
    """Which of `size` codes occur."""
    found = np.zeros(size, bool)
    in_parts(lambda part: found.__setitem__(codes[part].astype(np.intp), True), len(codes))
    return found


def compacted(column: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """`column[keep]`, in the column's own memory."""
    size = 0
    for part in _parts(len(column)):
        kept = column[part][keep[part]]
        column[size : size + len(kept)] = kept
        size += len(kept)
    return column[:size]


def _parts(size: int) -> list[slice]:
    return [slice(start, min(start + PART, size)) for start in range(0, size, PART)]
