"""Flat, ragged arrays, and the checks that callers' arrays pass before a kernel sees them."""

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.errors import GraphError


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    """Where each run starts when runs of these lengths lie end to end, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `first:first + length`, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(firsts - offsets[:-1], lengths) + np.arange(offsets[-1])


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
