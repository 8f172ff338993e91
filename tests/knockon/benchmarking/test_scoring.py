import io

import numpy as np
import pandas as pd
import pytest

import knockon
from knockon import metrics
from knockon.benchmarking import baselines
from knockon.benchmarking.scoring import answers, calibration_rows, pooled_calibration_error, score_rows


def table(text):
    return pd.read_csv(io.StringIO(text), sep=r"\s+", na_values=".")


TRUTH = table("""source target type present sign direction
    A x pd 1  1 forward
    A y pd 0  . forward
    B x pd 1 -1 forward
    A B pp 1  1 reverse
    B C pp 1 -1 forward""")
EDGES = table("""source target type sign direction p_present p_activating p_forward
    B C pp  . .       0.3 0.2 0.6
    A B pp -1 reverse 0.9 0.1 0.1
    B x pd -1 forward 0.9 0.0 1
    A y pd  1 forward 0.9 0.9 1
    A x pd  1 forward 1.0 1.0 1""")


def test_the_scores_of_a_worked_example():
    scores = pd.DataFrame(score_rows(answers(EDGES, TRUTH, {"A"}), True)).set_index(["question", "subset"])
    assert scores[["true", "calls", "right"]].to_numpy().tolist() == [
        [4, 4, 3],
        [2, 1, 1],
        [4, 4, 2],
        [2, 1, 1],
        [2, 1, 1],
        [1, 0, 0],
    ]
    shown = scores.loc[("sign", "all"), ["precision", "recall", "auc", "calibration_error"]]
    assert shown.tolist() == pytest.approx([0.5, 0.5, 0.75, 0.3])


def test_pooled_calibration_is_that_of_all_the_runs_edges_together():
    rng = np.random.default_rng(0)
    runs = [answers(EDGES.assign(p_present=rng.random(5)), TRUTH, ()) for _ in range(8)]
    rows = pd.DataFrame([row for run in runs for row in calibration_rows(run)])
    stated, true = np.hstack([(run["presence"].probability, run["presence"].truth) for run in runs])
    pooled = pooled_calibration_error(rows, ["question"])["presence"]
    assert pooled == pytest.approx(metrics.calibration_error(stated, true))


def test_the_baselines_on_a_worked_example():
    network = table("source target type\nA B pp\nA x pd\nA y pd\nA z pd\nB G pp\nB x pd\nG x pd")
    effects = table("""knockout gene log_ratio p_value perturbation
        A x -3.0 0.001 loss
        A y  1.0 0.001 loss
        A z  0.1 0.5   loss
        A B  2.0 0.001 loss
        G x  1.0 0.001 gain""")
    study = knockon.read_study(network, effects)
    assert baselines.direct_effect(study)["sign"].fillna(0).tolist() == [0, 1, -1, 0, 0, 0, 1]
    assert baselines.regulator_mean(study)["sign"].fillna(0).tolist() == [0, 1, 1, 0, 0, 0, 1]
    assert baselines.deleted_end(study)["direction"].dropna().to_dict() == {0: "forward", 4: "reverse"}
