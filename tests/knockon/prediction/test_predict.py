from functools import cache

import numpy as np
import pandas as pd
import pytest

import knockon
from knockon.metrics import auc, calibration_error
from tests.knockon.screens import MODELS, demo, run

CHANCES = ["p_down", "p_none", "p_up"]


def pairs_of(*rows, columns=("knockout", "gene")):
    return pd.DataFrame([row.split() for row in rows], columns=list(columns))


@cache
def held_out(hide):
    """Predictions for what was hidden of a simulated screen, beside its measurements."""
    network, effects, _ = knockon.simulate(genes=150, deleted=0.6, seed=2)
    effects = effects[effects["knockout"].astype(str) != effects["gene"].astype(str)]
    number = np.arange(len(effects)) if hide == "pairs" else pd.factorize(effects["knockout"])[0]
    hidden = (np.random.default_rng(0).random(len(effects)) < 0.25)[number]
    return knockon.predict(knockon.infer(network, effects[~hidden], max_length=3), effects[hidden])


@pytest.mark.parametrize("hide", ["pairs", "knockouts"])
def test_chances_of_hidden_measurements_are_calibrated_and_informative(hide):
    found = held_out(hide)
    for column, sign in ("p_down", -1), ("p_up", 1):
        happened = (found["p_value"] < 0.02) & (np.sign(found["log_ratio"]) == sign)
        assert calibration_error(found[column], happened) < 0.015
        assert auc(found[column], happened) > (0.68 if hide == "pairs" else 0.55)
    assert set(found["basis"]) == {"screened" if hide == "pairs" else "new knockout"}


@pytest.mark.parametrize("model", MODELS)
def test_rows_keep_their_order_index_and_columns_whatever_else_is_asked(model):
    pairs = pairs_of("ste12 FUS1", "MCM1 STE2", "FUS3+KSS1 FUS1", "ste12 FUS1", "TUP1 STE5").assign(mine=range(5))
    pairs.index = [9, 3, 7, 1, 5]
    found = knockon.predict(demo(model), pairs)
    pd.testing.assert_frame_equal(found[list(pairs)], pairs)
    assert np.allclose(found[CHANCES].sum(axis=1), 1) and (found[CHANCES] > 0).all(axis=None)
    assert np.allclose(knockon.predict(demo(model), pairs[2:0:-1])[CHANCES], found[CHANCES][2:0:-1])
    assert found["basis"].tolist() == ["screened", "new knockout", "new knockout", "screened", "new gene"]
    assert found["measured"].fillna("").tolist() == ["down", "", "", "down", ""]


@pytest.mark.parametrize("model", MODELS)
def test_a_gain_turns_the_sign_of_a_loss(model):
    rows = "STE12 FUS1 loss", "STE12 FUS1 overexpression", "STE12 STE12 loss", "STE12 STE12 gain"
    found = knockon.predict(demo(model), pairs_of(*rows, columns=["knockout", "gene", "perturbation"]))
    assert np.sign(found["p_up"] - found["p_down"]).tolist() == [-1, 1, -1, 1]
    assert found["p_down"][0] > 5 * found["p_up"][0]


def test_a_double_mutant_inherits_its_halves_effects_even_outside_the_network():
    screen = demo("calibrated").effects.query("knockout == 'TUP1'")
    found = knockon.predict(demo("calibrated"), screen[["gene"]].assign(knockout="TUP1+SIN3"))
    assert (np.sign(found["p_up"] - found["p_down"]) == np.sign(screen["log_ratio"])).mean() > 0.8


def test_several_experiments_on_one_knockout_are_averaged_unless_one_is_named():
    genes = [f"G{i}" for i in range(30)]
    network = pd.DataFrame({"source": "A", "target": genes, "type": "pd"})
    effects = pd.concat(
        pd.DataFrame({"experiment": name, "knockout": "A", "gene": genes, "log_ratio": ratio, "p_value": p})
        for name, ratio, p in [("warm", -2.0, 1e-6), ("cold", 0.01, 0.8)]
    )
    pairs = pd.DataFrame({"knockout": "A", "gene": "G1", "experiment": ["warm", "cold", ""]})
    found = knockon.predict(knockon.infer(network, effects, unlisted="unmeasured"), pairs)
    assert found["p_down"][0] > 0.5 > found["p_down"][1]
    assert np.allclose(found[CHANCES][:2].mean(), found[CHANCES].loc[2])
    assert found["measured"].tolist() == ["down", "none", "mixed"]


def test_an_unknown_name_is_marked_and_warned_of(caplog):
    pairs = pairs_of("STE12 FUS1", "STE122 FUS1", "STE12 FUSS", "STE12+XYZ FUS1")
    found = knockon.predict(demo("calibrated"), pairs)
    assert found["basis"].tolist() == ["screened", "unknown knockout", "unknown gene", "unknown knockout"]
    assert "STE122" in caplog.text and "FUSS" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("knockout\tgene\nSTE122\tFUS1\n", "row 2: There is no gene 'STE122'"),
        ("knockout\tgene\tperturbation\nSTE12\tFUS1\tless\n", "row 2: the perturbation is 'less'"),
        ("knockout\tother\nSTE12\tFUS1\n", "no gene column"),
        ("knockout\tgene\n", "pairs.tsv"),
    ],
)
def test_the_command_refuses_bad_pairs_and_writes_nothing(tmp_path, folder, text, message):
    (tmp_path / "pairs.tsv").write_text(text)
    done = run("predict", folder, tmp_path / "pairs.tsv", "--out", tmp_path / "out.tsv")
    assert done.exit_code == 2 and message in done.stderr
    assert not (tmp_path / "out.tsv").exists()


def test_the_command_answers_from_the_folder_as_python_does_and_keeps_text(tmp_path, folder):
    (tmp_path / "pairs.csv").write_text("knockout,gene,note\nSTE7,FUS1,007\nGPA1,FUS1,NA\n")
    run("predict", folder, tmp_path / "pairs.csv", "--out", tmp_path / "out.tsv")
    assert run("predict", folder, tmp_path / "pairs.csv").stdout == (tmp_path / "out.tsv").read_text()
    found = pd.read_csv(tmp_path / "out.tsv", sep="\t", dtype={"note": str}, keep_default_na=False)
    assert found["note"].tolist() == ["007", "NA"]
    expected = knockon.predict(demo("calibrated"), pairs_of("STE7 FUS1", "GPA1 FUS1"))
    assert np.allclose(found[CHANCES], expected[CHANCES], atol=1e-5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("predict") / "demo"
    demo("calibrated").save(path)
    return path
