"""Result folders that earlier releases wrote, less their reports. They are never edited or written again.

`demo_*` are from `knockon demo`. `mixed_calibrated` is a simulated screen with a name map, an overexpression, a failed
double mutant, and a hit list with a missing value.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import knockon
from knockon.result.folder import FORMAT
from tests.knockon.screens import run

FOLDERS = sorted(record.parent for record in Path(__file__).parent.glob("format_*/*/run.json"))
each_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"{folder.parent.name}/{folder.name}")


def table(file):
    return pd.read_csv(file, sep="\t")


def record(folder):
    return json.loads((folder / "run.json").read_text("utf-8"))


def test_every_format_has_a_saved_folder_of_each_model():
    saved = {(each["format"], each["options"]["model"]) for each in map(record, FOLDERS)}
    assert saved == {(number + 1, model) for number in range(FORMAT) for model in ("calibrated", "published")}


@each_folder
def test_a_saved_folder_gives_the_tables_and_record_that_it_was_saved_with(folder, tmp_path):
    for source in folder, tmp_path / "out":  # as it was saved, then as this release saves it
        knockon.load(source).save(tmp_path / "out")
        for name in "edges", "effects", "paths", "submodels", "experiments":
            saved = table(folder / f"{name}.tsv")
            pd.testing.assert_frame_equal(table(tmp_path / "out" / f"{name}.tsv")[saved.columns], saved, rtol=1e-4)
        for key in "options", "inputs", "fit", "counts":
            assert record(folder)[key].items() <= record(tmp_path / "out")[key].items()


@each_folder
def test_a_saved_folder_explains_its_effects_edges_and_genes(folder):
    best = table(folder / "paths.tsv").iloc[0]
    edge = table(folder / "edges.tsv").dropna(subset="sign").iloc[0]
    assert best["path"] in run("explain", folder, best["knockout"], best["gene"], "--only=effect").stdout
    assert len(knockon.explain(folder, edge["source"], edge["target"], only="edge").evidence)
    assert edge.get("target_name", edge["target"]) in run("explain", folder, edge["source"], "--top=99").stdout


@each_folder
def test_a_saved_folder_predicts_the_way_of_the_effects_that_it_explains(folder):
    effects = table(folder / "effects.tsv").query("p_explained > 0.9 and experiment == knockout")
    predicted = knockon.predict(folder, effects[["knockout", "gene"]])
    np.testing.assert_allclose(predicted[["p_down", "p_none", "p_up"]].sum(axis=1), 1, atol=1e-5)
    assert np.mean((predicted["p_up"] > predicted["p_down"]).to_numpy() == (effects["log_ratio"] > 0)) > 0.9


@each_folder
def test_a_saved_folder_suggests_untested_knockouts(folder):
    suggested = set(knockon.suggest(folder, n=2)["knockout"])
    assert len(suggested) == 2
    assert suggested.isdisjoint(table(folder / "experiments.tsv")["knockout"])


@each_folder
def test_a_saved_folder_is_exported(folder, tmp_path):
    for suffix in "sif", "graphml", "xlsx", "uai":
        assert all(file.stat().st_size for file in knockon.export(folder, tmp_path / f"result.{suffix}"))
    assert knockon.load(folder).to_networkx().number_of_edges() == len(table(folder / "edges.tsv"))
