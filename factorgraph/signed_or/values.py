"""The exact values of signed ORs at given assignments."""

import numpy as np

from factorgraph.signed_or.kernels import Factors
from jitkit import kernel


@kernel
def _log_add(a: float, b: float, maximise: bool) -> float:
    return max(a, b) if maximise else np.logaddexp(a, b)


@kernel
def evaluate(factors: Factors, assignments: np.ndarray, m: bool, values: np.ndarray) -> None:
    """Each factor's log value at each assignment, from log weights and tables."""
    offsets, steps, classes, weights, tables = factors
    for row in range(len(assignments)):
        for factor in range(len(tables)):
            none, minus, plus, both = tables[factor, 0], tables[factor, 1], tables[factor, 2], tables[factor, 3]
            for path in range(offsets[factor], offsets[factor + 1]):
                valid, sign = True, 0
                for place in range(steps.shape[1]):
                    step = steps[path, place]
                    if step >= 0 and valid:
                        state = assignments[row, step >> 1] - 1
                        valid, sign = state >> 1 == step & 1, sign ^ (state & 1)
                if valid:
                    off, on = weights[classes[path], sign, 0], weights[classes[path], sign, 1]
                    none = _log_add(off + none, on + (minus if sign else plus), m)
                    minus = _log_add(off + minus, on + (minus if sign else both), m)
                    plus = _log_add(off + plus, on + (both if sign else plus), m)
                    both += _log_add(off, on, m)
            values[row, factor] = none
