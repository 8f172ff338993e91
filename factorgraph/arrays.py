"""Flat, ragged arrays, and the checks that callers' arrays pass before a kernel sees them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.errors import GraphError
from jitkit import in_threads

# Steps of work, each about a nanosecond, that are worth a thread.
_CHUNK = 2**23


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    """Where each run starts when runs of these lengths lie end to end, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `first:first + length`, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(firsts - offsets[:-1], lengths) + np.arange(offsets[-1])


def extended(array: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`array` and then `values`, as the head of a buffer with room to spare, so that growth takes linear time."""
    length = len(array) + len(values)
    buffer = array.base
    if not isinstance(buffer, np.ndarray) or buffer.ndim != 1 or len(buffer) < length:
        buffer = np.empty(length + len(array), array.dtype)
    if buffer.ctypes.data != array.ctypes.data:
        buffer[: len(array)] = array
    buffer[len(array) : length] = values
    return buffer[:length]


def stack_by_shape(factors: Iterable[tuple[ArrayLike, np.ndarray]]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Single factors, each its variables and its table, stacked into one such pair for each shape of table."""
    shapes = defaultdict(list)
    for variables, table in factors:
        shapes[table.shape].append((variables, table))
    return [(np.array([v for v, _ in same], np.int64), np.array([t for _, t in same])) for same in shapes.values()]


def in_ranges(work: Callable[[int, int], object], count: int, cost: float) -> None:
    """Call `work(low, high)` on ranges that cover `count` items of `cost` steps each, in threads if there are many."""
    step = max(1, int(_CHUNK / cost))
    if count <= step:
        work(0, count)
    else:
        in_threads(lambda low: work(low, min(low + step, count)), range(0, count, step))


def even_chunks(offsets: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Cut the runs into 1, 2, 4 or 8 ranges for threads, of about equal length and roughly `size` or more.

    >>> even_chunks(np.array([0, 1, 2, 6, 12, 12]), 5)
    [(0, 3), (3, 5)]
    """
    count = min(8, 2 ** int(np.log2(1 + offsets[-1] / size)))
    firsts = np.searchsorted(offsets, np.linspace(0, offsets[-1], count + 1)[:-1])
    return list(pairwise([*firsts.tolist(), len(offsets) - 1]))


def as_integers(values: ArrayLike, what: str) -> np.ndarray:
    """The values as contiguous int64, refusing fractions and text."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iub":
        raise GraphError(f"{what} must be whole numbers, not {array.dtype}.")
    return np.require(array, np.int64, ["C", "W"])


def as_logs(values: ArrayLike) -> np.ndarray:
    """Log potentials as contiguous float64. An array that already is one is shared, not copied."""
    logs = np.require(values, np.float64, ["C", "W"])
    if not logs.max(initial=0) < np.inf:
        raise GraphError("A log potential is NaN or plus infinity. Use finite numbers, or minus infinity for a zero.")
    return logs


def as_log_of(potentials: ArrayLike) -> np.ndarray:
    """The logs of plain potentials."""
    values = np.asarray(potentials, np.float64)
    if not (values.min(initial=0) >= 0 and values.max(initial=0) < np.inf):
        raise GraphError("A potential is negative, infinite or NaN. Potentials are finite and at least 0.")
    with np.errstate(divide="ignore"):
        return np.log(values)


def check_variables(variables: np.ndarray, count: int) -> None:
    """Refuse ids outside a graph of `count` variables."""
    if variables.size and not 0 <= variables.min() <= variables.max() < count:
        stray = variables[(variables < 0) | (variables >= count)][0]
        raise GraphError(f"There is no variable {stray}: the graph has {count}, numbered from 0.")


def check_scopes(offsets: np.ndarray, variables: np.ndarray, count: int) -> None:
    """Refuse unknown variables, and a variable that appears twice in one factor."""
    check_variables(variables, count)
    keys = np.repeat(np.arange(len(offsets) - 1) * count, np.diff(offsets))
    keys += variables
    keys.sort()
    repeated = keys[1:][keys[1:] == keys[:-1]]
    if len(repeated):
        factor, variable = divmod(repeated[0], count)
        raise GraphError(f"Factor {factor} has variable {variable} twice. A factor's variables must differ.")
