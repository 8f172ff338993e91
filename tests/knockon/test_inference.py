import hashlib
import json

import numpy as np
import pandas as pd
import pytest

import knockon
from jitkit import thread_limit
from tests.knockon.screens import contents, demo, effects_of, network_of, run, write_inputs

NETWORK = network_of("A pp B", "B pd C", "B pd D")
EFFECTS = effects_of("A C -2 1e-6", "B C -2 1e-6", "B D 2 1e-6")


def test_numpy_numbers_serve_as_options(tmp_path):
    options = {"max_length": np.int64(2), "seed": np.uint8(3), "effort": np.float32(0.5), "hard_priors": np.True_}
    knockon.infer(NETWORK, EFFECTS, out=tmp_path / "result", **options)
    knockon.simulate(out=tmp_path / "simulation", genes=np.int64(20), seed=np.int64(3))
    inferred, simulated = (json.loads((tmp_path / name / "run.json").read_text()) for name in ("result", "simulation"))
    assert {name: inferred["options"][name] for name in options} == options
    assert simulated["options"]["seed"] == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_length": 2.5}, "max_length is 2.5. Give a whole number"),
        ({"seed": None}, "seed is None"),
        ({"effort": "2"}, "effort is '2'"),
        ({"maxlength": 2}, "no option 'maxlength'.*max_length"),
        ({"redundant": ["A", "B"]}, "just 'A'.*commas"),
    ],
)
def test_an_option_that_makes_no_sense_is_refused_by_name(options, words):
    with pytest.raises(knockon.InputError, match=words):
        knockon.infer(NETWORK, EFFECTS, **options)


def test_the_record_has_digests_of_the_input_files_and_of_no_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = [*write_inputs(tmp_path, NETWORK, EFFECTS), tmp_path / "genes.txt"]
    for name in "genes.txt", "published", "C":
        (tmp_path / name).write_text("C\nD\n")
    expected = [{"name": file.name, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()} for file in inputs]
    for measured, files in ("genes.txt", 3), (["C", "D"], 2):
        result = knockon.infer(*inputs[:2], model="published", measured=measured)
        assert result.run["inputs"]["files"] == expected[:files]


def test_a_ratio_of_zero_in_a_hit_list_favours_neither_sign():
    def edges(ratio):
        effects = effects_of("A C -2 1e-6", "A D 2 1e-6", "A E 2 1e-6", f"B C {ratio} 1e-9")
        return knockon.infer(network_of("B pd C"), effects).edges

    pd.testing.assert_frame_equal(edges("0.0"), edges("-0.0"))
    assert edges("0.0")["sign"].isna().all()
    assert edges("2")["sign"].tolist() == [-1]


def test_later_commands_know_a_gene_by_the_screens_name_and_by_any_alias(tmp_path):
    names = pd.DataFrame({"id": ["Y1", "Y2", "Y3", "Y4"], "name": ["A", "B|bee", "C|both", "D|both"]})
    effects = effects_of("Y1 Y3 -2 1e-6", "Y2 Y3 -2 1e-6", "Y2 Y4 2 1e-6")
    knockon.infer(NETWORK, effects, names=names, redundant="Y1,bee", out=tmp_path / "out")
    assert knockon.explain(tmp_path / "out", "y2", "Y3").text == knockon.explain(tmp_path / "out", "B", "C").text
    pairs = pd.DataFrame({"knockout": ["B", "Y2", "BEE", "B"], "gene": ["C", "Y3", "C", "both"]})
    answer = knockon.predict(tmp_path / "out", pairs)
    assert answer["basis"].tolist() == ["screened"] * 3 + ["unknown gene"]
    assert answer["p_down"][:3].nunique() == 1


@pytest.mark.parametrize(
    "command", ["predict out effects.tsv", "suggest out", "prior network.tsv", "validate network.tsv effects.tsv"]
)
def test_no_command_writes_over_a_results_own_table(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs(tmp_path, network_of("STE12 pd FUS1"), effects_of("STE12 FUS1 -2 1e-6"))
    demo("published").save("out")
    before, refused = contents(tmp_path), run(*command.split(), "--out", "out/effects.tsv")
    assert (refused.exit_code, contents(tmp_path)) == (2, before)
    assert "part of a result" in refused.stderr


def test_editing_a_results_frames_in_place_changes_no_later_answer():
    result = knockon.infer(NETWORK, EFFECTS)
    before = knockon.explain(result, "B", "D").text, result.summary()
    for table in result.edges, result.effects, result.paths:
        table.iloc[:] = table.iloc[::-1].set_axis(table.index)
        table.iloc[0, 0] = "other"
    assert (knockon.explain(result, "B", "D").text, result.summary()) == before
    assert "other" not in result.edges["source"].tolist()


def test_one_thread_is_kept_to_while_reading_too(monkeypatch):
    def no_pool(threads):
        raise AssertionError(f"asked for {threads} threads")

    monkeypatch.setattr("jitkit.threads.ThreadPoolExecutor", no_pool)
    network, effects, _ = knockon.simulate(genes=60)
    with thread_limit(4):
        assert len(knockon.infer(network, effects, threads=1, max_length=2).edges) == len(network)
