import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from knockon.prediction.programmes import _echo
from knockon.prediction.regression import Term, fit


def test_the_regression_finds_the_most_probable_coefficients():
    rng = np.random.default_rng(0)
    terms = [Term(rng.normal(size=(60, 2)) * 3, mean, sd) for mean, sd in [(4, 1), (0, 0.3), (-2, 5)]]
    outcome, weight = rng.integers(3, size=60), rng.uniform(1, 5, 60)

    def cost(coefficients):
        logits = np.insert(sum(c * term.values for c, term in zip(coefficients, terms, strict=True)), 1, 0, axis=1)
        prior = sum(((c - term.mean) / term.sd) ** 2 for c, term in zip(coefficients, terms, strict=True)) / 2
        return prior + weight @ (logsumexp(logits, axis=1) - logits[np.arange(60), outcome])

    assert np.allclose(fit(terms, outcome, weight), minimize(cost, np.zeros(3)).x, atol=1e-3)


def test_a_cell_has_no_part_in_its_own_echo():
    residuals = np.random.default_rng(1).normal(size=(7, 5))
    changed = residuals.copy()
    changed[2, 3] = 9
    before, after = _echo(residuals), _echo(changed)
    assert np.isclose(before[2, 3], after[2, 3]) and not np.isclose(before[1, 3], after[1, 3])
