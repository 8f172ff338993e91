import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import logit

from knockon import InputError, prior
from knockon.cli import main
from knockon.read import read_network


def edges(count=1, **columns):
    return pd.DataFrame({"source": "A", "target": [f"G{i:04}" for i in range(count)], "type": "pd", **columns})


def scored(count=4000):
    """Scores whose true ln likelihood ratio is 2 x score - 2."""
    rng = np.random.default_rng(0)
    present = rng.random(count) < 0.3
    return edges(count, score=rng.normal(2 * present, 1)), present


def test_evidence_columns_multiply_and_are_replaced_by_the_probability():
    network = edges(2, likelihood_ratio=[2, None], chip=[3, 0.5], p_value=[None, 0.02], note="kept")
    found = prior(network, evidence="chip", baseline=0.2)
    assert list(found) == ["source", "target", "type", "probability", "note"]
    assert np.exp(logit(found.probability)).tolist() == pytest.approx([0.25 * 6, 0.25 * 0.5 * 8.642], rel=1e-4)


def test_a_score_counts_for_nothing_until_it_is_calibrated():
    assert prior(edges(score=0.99), baseline=0.1).probability[0] == pytest.approx(0.1)
    with pytest.raises(InputError, match="no probability until it is calibrated"):
        prior(edges(score=0.99), scores="score")


def test_a_stated_calibration_is_straight_in_log_odds_and_flat_beyond_its_ends():
    network = edges(5, score=[0, 100, 500, 2000, None])
    as_ratios = pd.DataFrame({"score": [900, 100], "likelihood_ratio": [16, 1]})
    as_probabilities = pd.DataFrame({"score": [100, 900], "probability": [0.2, 0.8]})
    for calibration in (as_ratios, as_probabilities):
        found = prior(network, calibrations={"score": calibration}, baseline=0.2)
        assert found.probability.tolist() == pytest.approx([0.2, 0.2, 0.5, 0.8, 0.2])


@pytest.mark.parametrize("lists_false_edges", [True, False])
def test_a_fitted_calibration_recovers_the_true_likelihood_ratio(lists_false_edges):
    network, present = scored()
    reference = network.assign(present=present)[:3000] if lists_false_edges else network[present]
    found = prior(network, scores="score", reference=reference)
    middle = network.score.between(-0.5, 2.5)
    assert np.abs(logit(found.probability) - (2 * network.score - 2))[middle].max() < 0.4


def test_what_two_scores_have_in_common_counts_once():
    network, present = scored()
    once = prior(network, scores="score", reference=network[present])
    twice = prior(network.assign(copy=-network.score), scores=["score", "copy"], reference=network[present])
    assert (once.probability - twice.probability).abs().mean() < 0.02


def test_a_repeated_edge_keeps_its_strongest_evidence_and_its_stated_direction():
    network = pd.DataFrame({"source": [*"AB"], "target": [*"BA"], "type": "pp", "lr": [3, 9], "directed": [0, 1]})
    found = prior(network, evidence="lr")
    assert found[["source", "target", "directed"]].to_numpy().tolist() == [["B", "A", 1]]
    assert found.probability[0] == pytest.approx(0.9)


def test_certain_evidence_gives_finite_probabilities():
    network = edges(3, probability=[0, 1, None], likelihood_ratio=[np.inf, 0, None], p_value=[None, None, 0])
    assert prior(network).probability.tolist() == pytest.approx([0.5, 0.5, 129.6 / 130.6], abs=1e-4)


def test_a_graph_is_a_network():
    assert prior(nx.DiGraph([("A", "B", {"type": "pd", "likelihood_ratio": 3})])).probability[0] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": 1}, "--baseline is 1"),
        ({"effect_variance": float("nan")}, "--effect-variance is nan"),
        ({"evidence": "absent"}, "no column 'absent'"),
        ({"evidence": "score"}, "row 2: score is -1"),
        ({"evidence": "p_value"}, "would count twice"),
        ({"scores": "score", "reference": edges()}, "marks 1 of the network's edges true and 1 false"),
        ({"calibrations": {"score": pd.DataFrame({"score": [1, 2]})}}, "does not say what its scores mean"),
        ({"regulators": edges()}, "both --regulators and --targets"),
        ({"plot": "plot.doc"}, "no name for a plot"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        prior(edges(2, score=[1, -1]), **options)


def test_the_command_writes_a_network_and_a_plot_and_spares_its_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.tsv").write_text("source\ttarget\ttype\tlikelihood_ratio\nNA\t$x_$\tpd\t4\n")
    (tmp_path / "x.csv").write_text("sample,NA\n" + "".join(f"{i},{1 - 2 * (i > 3)}\n" for i in range(8)))
    (tmp_path / "y.csv").write_text("sample,$x_$\n" + "".join(f"{i},{2 * (i in (0, 2)) - 0.5}\n" for i in range(8)))
    command = "prior in.tsv --baseline 0.1 --regulators x.csv --targets y.csv --noise-variance 1 --no-scale --out"
    assert CliRunner().invoke(main, [*command.split(), "out.tsv", "--plot", "out.png"]).exit_code == 0
    edge = read_network("out.tsv").iloc[0]
    assert [edge.source, edge.target] == ["NA", "$x_$"]
    assert [edge.log_lr, edge.p_activating] == pytest.approx([np.log(0.49979), 0.8759], abs=1e-4)
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert CliRunner().invoke(main, [*command.split(), "in.tsv"]).exit_code == 2
