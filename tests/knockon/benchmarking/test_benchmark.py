import pandas as pd
import pytest
from click.testing import CliRunner

import knockon
from knockon import benchmarking
from knockon.benchmarking import plots, trial
from knockon.cli import main
from knockon.errors import TooLargeError

QUICK = {"genes": 60, "noise": [0.1, 0.4], "methods": ["direct-effect", "deleted-end"], "replicates": 2, "threads": 1}


def test_the_command_scores_every_method_in_every_cell_and_draws_it(tmp_path):
    options = "--genes 80 --noise 0.1 --noise 0.4 --replicates 1 --max-length 2 --threads 1"
    run = CliRunner().invoke(main, ["benchmark", "--out", str(tmp_path / "out"), *options.split()])
    assert run.exit_code == 0
    assert "calibration_error" in run.stdout
    assert [file.name for file in tmp_path.iterdir()] == ["out"]
    assert {file.stem for file in (tmp_path / "out").glob("*.png")} == {"accuracy", "calibration", "by_noise"}
    scores, cost = (pd.read_csv(tmp_path / "out" / f"{name}.tsv", sep="\t") for name in ("scores", "cost"))
    assert scores.groupby(["generator", "noise", "method", "question", "subset"]).size().tolist() == [1] * 120
    assert set(scores.dropna(subset="calibration_error")["method"]) == {"calibrated"}
    assert len(cost) == 20


def test_a_row_can_be_reproduced_from_its_settings_and_seed():
    row = knockon.benchmark(**QUICK, seed=7).scores.query("method == 'direct-effect' and subset == 'all'").iloc[-2]
    _, effects, truth = knockon.simulate(generator=row.generator, genes=row.genes, noise=row.noise, seed=row.seed)
    hits = effects[effects["p_value"] < 0.02]
    direct = truth.query("type == 'pd'").merge(hits, left_on=["source", "target"], right_on=["knockout", "gene"])
    assert (row.question, row.seed) == ("sign", 8)
    assert (row.calls, row.right) == (len(direct), (direct["sign"] * direct["log_ratio"] < 0).sum())


def test_an_interrupted_run_resumes_without_repeating_a_trial(tmp_path, monkeypatch):
    ran = []

    def stopping(network, job):
        ran.append(job)
        if len(ran) == 6:
            raise KeyboardInterrupt
        return trial.run_trial(network, job)

    monkeypatch.setattr(plots, "figures", lambda *_: [])
    knockon.benchmark(**QUICK, out=tmp_path / "whole")
    monkeypatch.setattr(benchmarking, "run_trial", stopping)
    with pytest.raises(KeyboardInterrupt):
        knockon.benchmark(**QUICK, out=tmp_path / "resumed")
    assert not (tmp_path / "resumed").exists()
    knockon.benchmark(**QUICK, out=tmp_path / "resumed")
    assert len(ran) == 16 + 1
    assert (tmp_path / "resumed/scores.tsv").read_bytes() == (tmp_path / "whole/scores.tsv").read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["resumed", "whole"]


def test_a_checkpoint_serves_only_the_same_trial_on_the_same_network(tmp_path):
    network, job = knockon.simulate(genes=20).network, trial.Trial({"noise": 0.1}, 0, "published", None)
    checkpoints = benchmarking.Checkpoints(tmp_path / "out", network)
    checkpoints.save(job, {"cost": []})
    assert checkpoints.load(job) == {"cost": []}
    assert checkpoints.load(job._replace(settings={"noise": 0.2})) is None
    assert benchmarking.Checkpoints(tmp_path / "out", network[1:]).load(job) is None


def test_a_cluster_that_loses_a_worker_gives_the_local_table(cluster, monkeypatch):
    def losing_a_worker(*arguments, **options):
        for finished in run_jobs(*arguments, **options):
            cluster.workers[0].kill()
            yield finished

    local, run_jobs = knockon.benchmark(**QUICK), benchmarking.run_jobs
    monkeypatch.setattr(benchmarking, "run_jobs", losing_a_worker)
    assert knockon.benchmark(**QUICK, scheduler=cluster.address).scores.equals(local.scores)


def test_the_users_own_network_is_simulated_with_its_evidence_and_prior_knowledge():
    own = knockon.simulate(genes=40).network.assign(p_value=[1e-3, 1e-9] * 80, sign=[1, None, None, -1] * 40)
    own["directed"] = own["type"].map({"pp": 1})
    _, effects, truth = knockon.simulate(own)
    assert set(truth["direction"].dropna()) == {"forward"}
    edges = trial.BASELINES["direct-effect"](knockon.read_study(own, effects))
    scores = knockon.benchmark(own, generator="model", methods="direct-effect", replicates=1).scores
    assert scores["right"][2] == (edges["sign"] == truth["sign"]).sum() > 0
    assert scores["true"][4] == (truth["present"] * (truth["type"] == "pp")).sum()


def test_a_method_that_refuses_the_size_is_left_out_with_a_warning(monkeypatch, caplog):
    def refusing(study):
        if len(study.genes) > 50:
            raise TooLargeError("Too many paths.")
        return trial.baselines.deleted_end(study)

    monkeypatch.setitem(trial.BASELINES, "deleted-end", refusing)
    assert set(knockon.benchmark(**QUICK).scores["method"]) == {"direct-effect"}
    assert "Left out deleted-end" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method guess", "no method 'guess'"),
        ("--noise 0.1 --noise -1", "noise is -1"),
        ("--deleted 0.2 --deleted 0 --threads 1", "Give a larger share"),
        ("--max-length 0", "maximum length"),
    ],
)
def test_a_bad_grid_is_refused_before_any_trial_and_leaves_nothing_behind(options, message, tmp_path):
    run = CliRunner().invoke(main, ["benchmark", "--out", str(tmp_path / "out"), *options.split()])
    assert (run.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in run.stderr
