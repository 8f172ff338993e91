import json
import os
import re
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest

import knockon
from factorgraph.signed_or.messages import CHUNK_PATHS
from knockon.cli import main
from tests.knockon.screens import MODELS, contents, demo, effects_of, network_of, run, write_inputs

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux signals, limits and CPU sets")

NETWORK = "source\ttarget\ttype\nA\tB\tpd\nA\tC\tpd\n"
EFFECTS = "knockout\tgene\tlog_ratio\tp_value\nA\tB\t-2\t0.001\nA\tC\t2\t0.001\n"


def run_apart(*arguments, prelude="", **environment):
    """Run the command line in a process of its own, after some lines of Python."""
    command = [sys.executable, "-c", f"{prelude}\nfrom knockon.cli import main\nmain()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def infer(tmp_path, network, effects, *options):
    """The printed summary and the loaded result of a run that must succeed."""
    done = run("infer", *write_inputs(tmp_path, network, effects), "--out", tmp_path / "out", *options)
    assert done.exit_code == 0, done.stderr
    return done.stdout, knockon.load(tmp_path / "out")


def tables(folder):
    return {name: data for name, data in contents(folder).items() if name.endswith(".tsv")}


def test_help_imports_nothing_heavy_and_every_command_has_a_function():
    listing = "import atexit, sys\natexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = run_apart("--help", prelude=listing)
    assert {"numpy", "pandas", "numba"} & set(done.stderr.split()) == set()
    for name in main.list_commands(None):
        assert f"\n  {name} " in done.stdout
        assert run(name, "--help").exit_code == 0
        assert callable(getattr(knockon, name))


@pytest.mark.parametrize(
    ("network", "effects", "options", "words"),
    [
        (NETWORK, EFFECTS.replace("2\t0.001\nA", "2\t1.2\nA"), "", ["effects.tsv", "row 2", "1.2"]),
        (NETWORK, EFFECTS.replace("\t2\t", "\thigh\t"), "", ["effects.tsv", "row 3", "high"]),
        (NETWORK, EFFECTS.replace("log_ratio", "size"), "", ["effects.tsv", "log_ratio"]),
        (NETWORK, EFFECTS.replace("\nA", "\nZ"), "", ["effects.tsv", "knockouts", "--names"]),
        (NETWORK, EFFECTS.split("A")[0], "", ["effects.tsv"]),
        (NETWORK, "", "", ["effects.tsv"]),
        (NETWORK, b"\x89PNG\r\n\x1a\n\x00\xff", "", ["effects.tsv"]),
        (NETWORK, None, "", ["effects.tsv"]),
        (NETWORK.replace("C\tpd", "C\tzz"), EFFECTS, "", ["network.tsv", "row 3", "zz", "pp"]),
        (NETWORK.replace("A\tC", "\tC"), EFFECTS, "", ["network.tsv", "row 3"]),
        (EFFECTS, NETWORK, "", ["network.tsv"]),
        (NETWORK, EFFECTS, "--max-length 0", ["length"]),
        (NETWORK, EFFECTS, "--redundant A,NOPE", ["NOPE"]),
        (NETWORK, EFFECTS, "--model published --intermediates soft", ["strict"]),
        (NETWORK, EFFECTS, "--seed -1", ["seed"]),
        (NETWORK, EFFECTS, "--effort nan", ["effort"]),
        (NETWORK, EFFECTS, "--threads 0", ["--threads"]),
        (NETWORK, EFFECTS, "--names absent.tsv", ["absent.tsv"]),
        (NETWORK, EFFECTS, "--out .", ["not an earlier result"]),
        (NETWORK, EFFECTS, "--out network.tsv", ["not an earlier result"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_exits_with_2_names_the_cause_and_leaves_nothing(
    network, effects, options, words, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, text in ("network.tsv", network), ("effects.tsv", effects):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    before, refused = (
        contents(tmp_path),
        run("infer", "network.tsv", "effects.tsv", "--out", "new/out", *options.split()),
    )
    assert (refused.exit_code, refused.stdout, contents(tmp_path)) == (2, "", before)
    message = refused.stderr.split("Error: ")[1]
    assert all(word in message for word in words), message


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("edges", "effect", "reason"),
    [
        (["A pd B"], "A B 0.1 0.5", "Nothing in the screen is significant"),
        (["B pd A"], "A B -2 1e-6", "No effect has a path"),
        (["A pp B"], "A B -2 1e-6", "ends in a protein-DNA edge"),
        (["A pd A", "B pd B"], "A B -2 1e-6", "No effect has a path"),
    ],
)
def test_an_empty_result_is_valid_and_gives_its_reason(model, edges, effect, reason, tmp_path):
    summary, result = infer(tmp_path, network_of(*edges), effects_of(effect), "--model", model)
    assert reason in summary
    assert (len(result.edges), result.edges["sign"].count(), len(result.paths)) == (len(edges), 0, 0)
    assert result.edges.filter(regex="^p_").notna().all(axis=None)
    assert run("explain", tmp_path / "out", "A", "B").exit_code == 0


@pytest.mark.parametrize("model", MODELS)
def test_several_components_are_each_solved(model, tmp_path):
    network = network_of(*(f"{source} pd {source}{i}" for source in "AB" for i in range(8)))
    rows = [f"{source} {source}{i} {ratio} 1e-9" for source, ratio in (("A", -3), ("B", 3)) for i in range(8)]
    rows += [f"{source} {other}{i} 0.05 0.7" for source, other in ("AB", "BA") for i in range(1, 8)]
    _, result = infer(tmp_path, network, effects_of(*rows, "A B0 -3 1e-9"), "--model", model)
    assert result.edges["sign"].tolist() == [1] * 8 + [-1] * 8
    assert result.effects["status"].value_counts().to_dict() == {"explained": 16, "no path": 1}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("model", MODELS)
def test_extreme_numbers_give_finite_results(model, tmp_path):
    network = network_of("A pd B", "A pd C", "A pp D", "D pd E", "A pd F").assign(probability=[1, 0, 1, 0.5, 1])
    effects = effects_of("A B -inf 0", "A C inf 1e-320", "A E -1e300 0", "A F 0 1", "D E inf 0")
    _, result = infer(tmp_path, network, effects, "--model", model)
    explained = knockon.explain(result, "A", "B")
    for table in result.edges, result.effects, result.paths, explained.edges, explained.paths:
        assert np.isfinite(table.select_dtypes(float)).all(axis=None)
    assert result.edges["map_sign"][0] == 1
    assert json.loads((tmp_path / "out" / "run.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("model", MODELS)
def test_a_hub_with_billions_of_paths_is_refused_before_any_is_stored(model, tmp_path, monkeypatch):
    network = network_of(
        *(f"G{a} pp G{b}" for a in range(150) for b in range(a)),
        *(f"G{a} pd T{b}" for a in range(150) for b in range(50)),
    )
    inputs = write_inputs(tmp_path, network, effects_of(*(f"G0 T{b} -2 1e-6" for b in range(50))))
    monkeypatch.delattr("knockon.candidates.find_paths")
    refused = run("infer", *inputs, "--out", tmp_path / "out", "--model", model, "--max-length", 5)
    assert (refused.exit_code, (tmp_path / "out").exists()) == (2, False)
    estimate = float(re.search(r"about (\S+) paths", refused.stderr)[1].replace(",", ""))
    assert estimate == pytest.approx(149 * 148 * 147 * 146 * 50, rel=0.1)
    assert "--max-length" in refused.stderr


@linux
@pytest.mark.parametrize("model", MODELS)
def test_tables_are_identical_under_shuffled_rows_another_hash_seed_one_cpu_and_no_home(model, tmp_path):
    network, effects, _ = knockon.simulate(genes=150, edges=1400, seed=2)
    options = "--model", model, "--max-length", 3, "--intermediates", "ignore", "--effort", 0.05
    _, result = infer(tmp_path, network, effects, *options, "--threads", 3)
    assert model == "published" or result.record["paths"] > 2 * CHUNK_PATHS

    shuffled = write_inputs(tmp_path, *(table.sample(frac=1, random_state=0) for table in (network, effects)))
    one_cpu, nowhere = "import os\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", str(shuffled[0] / "home")
    homeless = {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "XDG_CONFIG_HOME": nowhere}
    done = run_apart(
        "infer", *shuffled, "--out", tmp_path / "again", *options, prelude=one_cpu, PYTHONHASHSEED="7", **homeless
    )
    assert done.returncode == 0, done.stderr
    assert tables(tmp_path / "again") == tables(tmp_path / "out") != {}


@linux
def test_kernels_run_where_neither_the_installation_nor_the_home_can_hold_a_cache(tmp_path):
    (tmp_path / "doubling.py").write_text("from jitkit import kernel\n@kernel\ndef double(x): return 2 * x")
    (blocked := tmp_path / "__pycache__").touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    prelude = f"import sys\nsys.path.append({str(tmp_path)!r})\nimport doubling\nprint(doubling.double(21))"
    assert run_apart("--version", prelude=prelude, **places).stdout.startswith("42\n")


def test_ctrl_c_stops_a_run_and_leaves_the_earlier_result_whole(tmp_path, monkeypatch):
    demo("published").save(tmp_path / "out")
    before = contents(tmp_path)
    monkeypatch.setattr(np, "savez", Mock(side_effect=KeyboardInterrupt))
    stopped = run("demo", "--out", tmp_path / "out", "--model", "published", "--max-length", 2)
    assert (stopped.exit_code, stopped.stderr.split()[-1], contents(tmp_path)) == (1, "Aborted!", before)


@linux
@pytest.mark.parametrize(
    ("prelude", "status", "words"),
    [
        ("import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))", 2, "File too large"),
        ("import numpy, signal\nnumpy.savez = lambda *_, **__: signal.raise_signal(signal.SIGKILL)", -9, ""),
    ],
    ids=["a full disk", "a kill"],
)
def test_a_run_that_is_stopped_leaves_the_earlier_result_whole(prelude, status, words, tmp_path):
    demo("published").save(tmp_path / "out")
    before = contents(tmp_path / "out")
    done = run_apart("demo", "--out", tmp_path / "out", "--model", "published", "--max-length", 3, prelude=prelude)
    assert (done.returncode, done.stdout, contents(tmp_path / "out")) == (status, "", before)
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    if status < 0:
        assert len(list(tmp_path.iterdir())) == 2
        demo("published").save(tmp_path / "out")
    assert list(tmp_path.iterdir()) == [tmp_path / "out"]
