import numpy as np
import pytest
from scipy import stats
from scipy.special import log_expit

from benchmarks.rewiring_simulations import p1_networks
from jitkit import thread_limit
from knockon.rewiring import gibbs
from knockon.rewiring.pairs import degrees
from knockon.rewiring.posterior import alpha, diagnose, sample

SIGMA = [[1, 0.4], [0.4, 0.6]]


def test_the_grid_gives_each_pairs_log_likelihood_to_two_millionths():
    rng = np.random.default_rng(0)
    for x, y in [*rng.normal(0, 2, (2000, 2)), (-59.99, 59.99), (59.99, 59.99), (-59.99, -59.99)]:
        mass = np.zeros(gibbs.NODES)
        node = gibbs.spread(mass, y, 1.0)
        assert abs(gibbs.log_partition(x, mass, node, node + 4) - np.logaddexp(0, x + y)) < 2e-6


def test_the_posterior_agrees_with_importance_sampling_from_the_prior():
    rng = np.random.default_rng(0)
    i, j = np.triu_indices(4, 1)
    linked = np.array([[1, 1, 1, 0, 0, 0], [0, 1, 0, 1, 0, 1]])
    size = 400_000
    # With tau integrated out, the two thetas have a density in proportion to (0.001 + |theta|^2 / 2)^-1.001.
    radius, angle = np.exp(rng.uniform(np.log(1e-4), np.log(30), size)), rng.uniform(0, 2 * np.pi, size)
    theta = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    root = rng.normal(size=(size, 2, 2))  # root root' is Wishart(I, 2)
    effects = np.linalg.solve(root.transpose(0, 2, 1), rng.normal(size=(size, 2, 4)))
    log_odds = theta[:, :, None] + effects[:, :, i] + effects[:, :, j]
    weight = (
        np.exp(log_expit(log_odds * (2 * linked - 1)).sum(axis=(1, 2))) * radius**2 / (0.001 + radius**2 / 2) ** 1.001
    )

    def features(theta, effects, precision):
        return np.tanh(np.column_stack([theta, abs(theta), effects.reshape(-1, 8), precision.reshape(-1, 4) / 3]))

    expected = weight @ features(theta, effects, root @ root.transpose(0, 2, 1)) / weight.sum()
    degree, draws = np.array([[3, 1, 1, 1], [1, 1, 3, 1]]), gibbs.room_for((15_000,), 4)
    gibbs.advance(gibbs.start(degree, rng), degree, 100, draws, 10, rng)
    found = features(draws.theta, draws.propensity - draws.theta[:, :, None] / 2, draws.precision).mean(axis=0)
    assert found == pytest.approx(expected, abs=0.025)


def test_the_true_effects_rank_uniformly_among_the_draws():
    rng = np.random.default_rng(1)
    ranks = []
    for _ in range(30):
        truth, links = p1_networks(80, [-2, -1], SIGMA, rng)
        degree, draws = degrees(tuple(links)), gibbs.room_for((200,), 80)
        gibbs.advance(gibbs.start(degree, rng), degree, 30, draws, 1, rng)
        ranks += [(alpha(draws, c, slice(None)) < truth[c]).mean(axis=0) for c in range(2)]
    assert stats.kstest(np.ravel(ranks), "uniform").statistic < 0.04
    assert np.mean(np.abs(np.ravel(ranks) - 0.5) < 0.475) == pytest.approx(0.95, abs=0.02)


def test_sampling_goes_on_until_the_chains_agree_or_says_that_they_do_not():
    degree = degrees(tuple(p1_networks(40, [-4.5, -4.5], SIGMA, np.random.default_rng(0))[1]))
    cut_short, finished = sample(degree, 2, 1100, 0), sample(degree, 2, 200_000, 0)
    assert (cut_short.converged, cut_short.sweeps) == (False, 1100)
    assert finished.converged
    assert finished.sweeps > 1100


def test_chains_that_disagree_have_a_high_r_hat():
    draws = np.random.default_rng(0).normal(size=(4, 500, 2))
    draws[0, :, 1] += 2
    for ranked in (True, False):
        assert (diagnose(draws, ranked).r_hat > 1.01).tolist() == [False, True]


def test_networks_that_their_degrees_fix_give_finite_draws_on_any_number_of_threads():
    degree = np.array([[9] + [1] * 9, [9] * 10])
    with thread_limit(1):
        alone = sample(degree, 2, 1100, 0).draws
    with thread_limit(2):
        together = sample(degree, 2, 1100, 0).draws
    assert all(np.isfinite(one).all() and np.array_equal(one, two) for one, two in zip(alone, together, strict=True))
