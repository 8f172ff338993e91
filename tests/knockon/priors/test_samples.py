import numpy as np
import pandas as pd
import pytest
from scipy import stats

from knockon import InputError, prior


def layers(samples=30, genes=4, slope=0.5, seed=0):
    rng = np.random.default_rng(seed)
    names = [f"s{i:03}" for i in range(samples)]
    x = pd.DataFrame(rng.normal(3, 1, (samples, genes)), names, [f"R{i:04}" for i in range(genes)])
    y = pd.DataFrame(slope * x.to_numpy() + rng.normal(size=x.shape), names, [f"T{i:04}" for i in range(genes)])
    return pd.DataFrame({"source": x.columns, "target": y.columns, "type": "pd"}), x, y


def integrated(x, y, design, t, noise):
    """The Bayes factor and the coefficient's moments, from the likelihood on a grid over b and ln v."""
    from scipy.linalg import null_space

    contrasts = null_space(np.column_stack([np.ones(len(x)), design]).T).T  # flat priors on the mean and covariates
    x, y = contrasts @ x, contrasts @ y
    b = np.linspace(-8, 8, 4000)[:, None]
    v = np.exp(np.linspace(-7, 7, 300)) if noise is None else np.array([noise])

    def likelihood(b):
        return v ** (-len(x) / 2) * np.exp(-((y - b * x) ** 2).sum(axis=-1, keepdims=True) / (2 * v))

    density = (likelihood(b) * stats.norm.pdf(b, 0, np.sqrt(t * v if noise is None else t))).sum(axis=1)
    b, weight = b[:, 0], density / density.sum()
    log_bf = np.log(density.sum() * (b[1] - b[0]) / likelihood(0).sum())
    return [log_bf, weight @ b, np.sqrt(weight @ (b - weight @ b) ** 2), weight[b > 0].sum()]


@pytest.mark.parametrize("noise", [None, 0.7])
@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("covariates", [0, 2])
def test_the_posterior_agrees_with_numerical_integration(noise, gaps, covariates):
    network, x, y = layers(24, 3)
    rng = np.random.default_rng(1)
    design = pd.DataFrame(rng.normal(size=(24, covariates)), x.index)
    x, y = x.mask(rng.random(x.shape) < gaps * np.array([0, 1, 1])), y.mask(rng.random(y.shape) < gaps)
    options = {"noise_variance": noise, "effect_variance": 0.4, "scale": False}
    for edge in prior(network, x, y, covariates=design if covariates else None, **options).itertuples():
        seen = x[edge.source].notna() & y[edge.target].notna()
        expected = integrated(
            x[edge.source][seen].to_numpy(), y[edge.target][seen].to_numpy(), design[seen], 0.4, noise
        )
        found = [edge.log_bayes_factor, edge.coefficient, edge.coefficient_sd, edge.p_activating]
        assert found == pytest.approx(expected, abs=2e-5)
        assert edge.samples == seen.sum()


def test_the_units_the_order_and_the_orientation_of_the_tables_make_no_difference():
    network, x, y = layers()
    other = prior(network[::-1], (1000 * x + 5)[::-1].rename(columns=str.lower), y.T.iloc[::-1])
    pd.testing.assert_frame_equal(other, prior(network, x, y))


def test_a_frames_column_of_sample_numbers_is_matched_and_not_its_positions():
    network, x, y = layers()
    numbered = [layer.set_axis(pd.Index(range(100, 130), name="sample")) for layer in (x, y)]
    found = prior(network, numbered[0].reset_index(), numbered[1][::-1].reset_index())
    pd.testing.assert_frame_equal(found, prior(network, x, y))


def test_a_batch_effect_is_no_evidence_once_the_batch_is_a_covariate():
    network, x, y = layers(60, slope=0)
    batch = pd.DataFrame({"batch": ["one", "two", "three"] * 20}, x.index)
    shift = 5 * pd.factorize(batch["batch"])[0][:, None]
    assert prior(network, x + shift, y + shift).log_bayes_factor.min() > 20
    assert prior(network, x + shift, y + shift, covariates=batch).log_bayes_factor.max() < 1


def test_unmatched_samples_are_left_out_and_named(caplog):
    network, x, y = layers()
    found = prior(network, x.drop("s003"), y.drop("s007"))
    pd.testing.assert_frame_equal(found, prior(network, x.drop(["s003", "s007"]), y.drop(["s003", "s007"])))
    assert "s003" in caplog.text
    assert "s007" in caplog.text


def test_an_edge_that_the_samples_cannot_test_keeps_its_probability():
    network, x, y = layers(genes=5)
    x["R0000"], y["T0001"] = 0.1, np.nan
    y.iloc[3:, 2] = np.nan
    found = prior(network.assign(probability=0.3), x, y.drop(columns="T0003"))
    assert found.probability[:4].tolist() == pytest.approx([0.3] * 4)
    assert found.log_bayes_factor.notna().tolist() == [False] * 4 + [True]


def test_covariates_that_use_up_the_samples_leave_every_edge_untested(tmp_path):
    network, x, y = layers()
    found = prior(network, x, y, covariates=pd.DataFrame({"barcode": x.index}, x.index), plot=tmp_path / "plot.svg")
    assert found[["probability", "samples"]].to_numpy().tolist() == [[0.5, 0]] * 4


def test_a_gene_is_not_compared_with_itself_but_a_perfect_fit_stays_finite():
    _, x, _ = layers(2000)
    x["R0001"] = -x["R0000"]
    found = prior(pd.DataFrame({"source": "R0000", "target": ["R0000", "R0001"], "type": "pd"}), x, x)
    assert found.probability.tolist() == [0.5, 1]
    assert 1000 < found.log_bayes_factor[1] < np.inf
    assert 0 < found.p_activating[1] < 1e-5


def test_a_protein_interaction_has_the_mean_bayes_factor_of_its_two_orientations():
    _, x, y = layers(genes=2)
    x.columns, y.columns = ["A", "B"], ["B", "A"]
    found = prior(pd.DataFrame({"source": [*"AAB"], "target": [*"BBA"], "type": ["pd", "pp", "pd"]}), x, y)
    one, both, other = np.exp(found.log_bayes_factor)
    assert both == pytest.approx((one + other) / 2)


def test_a_stated_sign_stands_and_a_stated_probability_is_updated(caplog):
    network, x, y = layers(80, 3, slope=np.array([-1, 0.1, 0.1]))
    plain = prior(network, x, y).p_activating
    found = prior(network.assign(sign=[1, None, None], p_activating=[None, 0.2, None]), x, y).p_activating
    assert found.tolist() == pytest.approx([1, 0.2 * plain[1] / (0.2 * plain[1] + 0.8 * (1 - plain[1])), plain[2]])
    assert "opposes the stated sign of 1 edge" in caplog.text


def test_gross_outliers_are_named_and_clean_edges_are_not():
    network, x, y = layers(40, 1000)
    x.iloc[5, 0], y.iloc[9, 1], y.iloc[2, 1] = 20, -15, np.nan
    x.iloc[7, 2], y.iloc[7, 2] = 40, 20  # on the line, but it alone would make the line
    found = prior(network, x, y).outlier_sample
    assert found[:3].tolist() == ["s005", "s009", "s007"]
    assert found[3:].count() <= 1


def test_only_conclusions_that_turn_on_the_prior_are_flagged():
    network, x, y = layers(100, 3, slope=np.array([1, 0, 0]))
    found = prior(network.assign(probability=[0.2, 0.2, 0.97]), x, y)
    assert found.prior_sensitive.tolist() == [0, 0, 1]
    assert (found.p_low <= found.probability).all()
    assert (found.probability <= found.p_high).all()


def test_probabilities_are_calibrated_when_the_model_holds():
    rng = np.random.default_rng(3)
    present = rng.random(4000) < 0.3
    network, x, y = layers(20, 4000, slope=present * rng.normal(0, 0.5, 4000))
    found = prior(network, x, y, baseline=0.3, scale=False).probability
    for _, bin_ in found.groupby(pd.cut(found, [0, 0.2, 0.4, 0.8, 1])):
        assert present[bin_.index].mean() == pytest.approx(bin_.mean(), abs=0.05)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x.rename(index="x{}".format), "share 0 samples.*xs000"),
        (lambda x: x.rename(index={"s001": "s000"}), "names a sample twice: s000"),
        (lambda x: x.rename(columns="x{}".format), "No edge has its source among the regulators"),
    ],
)
def test_tables_that_do_not_match_are_refused(spoil, message):
    network, x, y = layers()
    with pytest.raises(InputError, match=message):
        prior(network, spoil(x), y)


def test_stat5a_is_the_best_mrna_for_its_protein(shared):
    protein, mrna = (shared / "breast_layers" / f"{layer}.tsv" for layer in ("protein", "mrna"))
    genes = [path.read_text().partition("\n")[0].split("\t")[1:] for path in (protein, mrna)]
    pairs = pd.MultiIndex.from_product(genes, names=["source", "target"]).to_frame(index=False)
    found = prior(pairs, protein, mrna, edge_type="pd")
    assert found.log_bayes_factor.count() == 28_400
    assert found.query("source == 'STAT5-alpha'").set_index("target").log_bayes_factor.idxmax() == "STAT5A"
