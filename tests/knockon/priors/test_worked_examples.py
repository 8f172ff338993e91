"""The numbers of a published worked analysis, "From Curated Interactions to Cross-Layer Estimates"."""

import numpy as np
import pandas as pd
import pytest

from knockon import prior

SAMPLES = [f"s{i}" for i in range(8)]
X = pd.DataFrame({"TF": [1.0] * 4 + [-1.0] * 4}, SAMPLES)
Y = pd.DataFrame({"G": [1.5, -0.5, 1.5] + [-0.5] * 5}, SAMPLES)
STATED = {"noise_variance": 1, "effect_variance": 0.25, "scale": False}


def edge(kind="pd", **columns):
    return pd.DataFrame([{"source": "TF", "target": "G", "type": kind, **columns}])


def odds(probability):
    return probability / (1 - probability)


@pytest.fixture(scope="module")
def main():
    return prior(edge(likelihood_ratio=4), X, Y, baseline=0.1, **STATED).iloc[0]


@pytest.mark.parametrize(
    ("start", "ratio", "expected_odds", "expected"),
    [
        (0.1, 1, 0.1111, 0.1),
        (0.1, 4, 0.4444, 0.3077),
        (0.5, 0.08 / 0.04, 2, 0.6667),
        (0.2, 1, 0.25, 0.2),
        (0.2, 3, 0.75, 0.4286),
        (0.25, 1, 0.3333, 0.25),
        (0.25, 3, 1, 0.5),
    ],
)
def test_a_likelihood_ratio_multiplies_the_odds(start, ratio, expected_odds, expected):
    from_baseline = prior(edge(likelihood_ratio=ratio), baseline=start).probability[0]
    from_column = prior(edge(likelihood_ratio=ratio, probability=start)).probability[0]
    assert [from_baseline, from_column, odds(from_column)] == pytest.approx(
        [expected, expected, expected_odds], abs=5e-5
    )


def test_the_conditional_coefficient_is_shrunk_to_a_third(main):
    found = [main.coefficient, main.coefficient_sd**2, main.coefficient_sd, main.p_activating]
    assert found == pytest.approx([0.3333, 0.08333, 0.2887, 0.8759], abs=5e-5)
    assert main.coefficient / main.coefficient_sd == pytest.approx(1.155, abs=5e-4)


def test_the_samples_raise_the_inclusion_only_slightly(main):
    assert main.p_curated == pytest.approx(4 / 13)
    assert np.exp(main.log_bayes_factor) == pytest.approx(0.5774 * 1.9477, abs=1e-4)
    # The text rounds too early, and prints 1.1247, 0.4999 and 0.3333.
    found = [np.exp(main.log_bayes_factor), odds(main.probability), main.probability]
    assert found == pytest.approx([1.12452, 0.49979, 0.33324], abs=5e-6)


def test_an_included_and_positive_edge_is_less_probable_than_either(main):
    assert main.probability * main.p_activating == pytest.approx(0.2919, abs=5e-5)


def test_no_prior_a_soft_prior_and_a_hard_constraint_stand_side_by_side(main):
    assert [main.p_no_prior, main.probability, main.p_hard] == pytest.approx([1.12452 / 2.12452, 0.33324, 1], abs=5e-6)
    assert main.prior_sensitive == 1
    assert prior(edge(likelihood_ratio=0.25), X, Y, baseline=0.1, **STATED).p_hard[0] == 0


def test_a_protein_interaction_gains_neither_a_sign_nor_a_direction():
    forward = prior(edge("pp"), X, Y, **STATED)
    reverse = prior(edge("pp", source="G", target="TF"), X, Y, **STATED)
    assert np.exp(forward.log_bayes_factor[0]) == pytest.approx(1.12452, abs=5e-6)
    assert forward.p_activating.isna().all()
    assert not {"sign", "directed"} & set(forward)
    pd.testing.assert_frame_equal(forward.iloc[:, 2:], reverse.iloc[:, 2:])
