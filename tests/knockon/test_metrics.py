import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from knockon import metrics


@pytest.mark.parametrize("seed", range(5))
def test_auc_is_the_scaled_mann_whitney_statistic_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(200) < 0.3
    score = (rng.normal(size=200) + truth).round()
    pairs = truth.sum() * (~truth).sum()
    assert metrics.auc(score, truth) == pytest.approx(mannwhitneyu(score[truth], score[~truth]).statistic / pairs)


def test_a_score_that_the_cases_cannot_define_is_nan():
    scores = [
        metrics.auc([0.1, 0.2], [True, True]),
        metrics.auc([0.1, 0.2], [False, False]),
        metrics.auc([0.1, np.nan], [False, True]),
        metrics.precision([0, 0], [1, -1]),
        metrics.recall([1, 1], [0, 0]),
        metrics.calibration_error([], []),
        *metrics.bootstrap(metrics.share, [], draws=5),
    ]
    assert np.isnan(scores).all()


def test_calibration_error_is_small_for_honest_probabilities_and_measures_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.random(50_000)
    truth = rng.random(50_000) < honest
    assert metrics.calibration_error(honest, truth) < 0.01
    assert metrics.calibration_error(honest.round(), truth) == pytest.approx(0.25, abs=0.01)


def test_the_bootstrap_interval_of_a_share_matches_the_binomial_one():
    interval = metrics.bootstrap(metrics.share, np.arange(400) < 200)
    assert interval == pytest.approx((0.5, 0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.007)


def test_copies_of_a_case_in_one_group_do_not_narrow_the_interval():
    hits, groups = np.arange(50) < 30, np.arange(50)
    copied = metrics.bootstrap(metrics.share, hits.repeat(20), groups=groups.repeat(20))
    assert copied == pytest.approx(metrics.bootstrap(metrics.share, hits))
