"""From rows of numbers to the rows that hold each number."""

from typing import NamedTuple

import numpy as np

from factorgraph.arrays import offsets_of
from jitkit import kernel


class Index(NamedTuple):
    """Number `n` is in `rows[offsets[n]:offsets[n + 1]]`, in rising order."""

    offsets: np.ndarray
    rows: np.ndarray


def index_of(table: np.ndarray, count: int, shift: int = 0) -> Index:
    """Index an int32 table, padded with -1, whose entries give numbers below `count` once shifted right.

    >>> [each.tolist() for each in index_of(np.array([[2, 0], [2, -1]], np.int32), 3)]
    [[0, 1, 1, 3], [0, 0, 1]]
    """
    counts = np.zeros(count, np.int64)
    _place(table, shift, counts, np.empty(0, np.uint32))
    offsets = offsets_of(counts)
    rows = np.empty(offsets[-1], np.uint32)
    _place(table, shift, offsets[:-1].copy(), rows)
    return Index(offsets, rows)


@kernel
def _place(table: np.ndarray, shift: int, cursors: np.ndarray, out: np.ndarray) -> None:
    """Advance a number's cursor for each of its rows, and write the row there unless `out` is empty."""
    for row in range(len(table)):
        for column in range(table.shape[1]):
            number = table[row, column] >> shift
            if number >= 0:
                if len(out):
                    out[cursors[number]] = row
                cursors[number] += 1
