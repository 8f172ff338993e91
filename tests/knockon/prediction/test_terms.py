import numpy as np
import pytest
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


@pytest.mark.parametrize("work", [1e9, 100])
def test_a_cell_has_no_part_in_its_own_echo(monkeypatch, work):
    monkeypatch.setattr("knockon.prediction.programmes.ECHO_WORK", work)
    residuals = np.random.default_rng(1).normal(size=(7, 5))
    for cell in (2, 2), (2, 3):
        changed = residuals.copy()
        changed[cell] = 9
        before, after = _echo(residuals), _echo(changed)
        assert np.isclose(before[cell], after[cell]) and not np.allclose(before, after)
