from itertools import pairwise

import pandas as pd
import pytest

import knockon
from tests.knockon.screens import AWKWARD, MODELS, awkward, demo, effects_of, network_of, run


@pytest.fixture(scope="module")
def obstacles():
    network = network_of("A pp B", "B pd C", "C pd D", "D pd E", "A pd F", "X pd Y", "A pp P")
    hits = [f"A {gene} -2 1e-6" for gene in "CDEFYPZ"]
    effects = effects_of(*hits, "A B 0 0.9", "B C 0 0.9", "Q C 2 1e-6")
    return knockon.infer(network, effects, model="published", max_length=3)


@pytest.mark.parametrize(
    ("knockout", "gene", "reason"),
    [
        ("Q", "C", "no edge at Q"),
        ("A", "Z", "no edge at Z"),
        ("A", "P", "No protein-DNA edge leads to P"),
        ("A", "Y", "No route of any length"),
        ("A", "E", "A -pp-> B -pd-> C -pd-> D -pd-> E, has 4 edges, and this run allowed 3. --max-length 4"),
        ("A", "C", "A -pp-> B -pd-> C, that is B. Name genes that stand in for each other with --redundant"),
    ],
)
def test_an_effect_with_no_path_names_the_obstacle(obstacles, knockout, gene, reason):
    found = knockon.explain(obstacles, knockout, gene, only="effect")
    assert reason in found.effects["reason"].item()
    assert found.paths.empty


def test_pairs_with_nothing_to_explain_say_why(obstacles):
    assert "not significant, log ratio 0, p 0.9" in knockon.explain(obstacles, "B", "C").text
    assert "not measured" in knockon.explain(obstacles, "B", "D").text
    assert "No experiment perturbs X" in knockon.explain(obstacles, "X", "Y").text
    assert "own response" in knockon.explain(obstacles, "A", "A").text


def test_a_hit_list_tells_a_gene_that_it_leaves_out_from_one_with_a_missing_value():
    effects = effects_of("A X -2 1e-6", "A Y 2 1e-6", "B X nan nan", "B Z -2 1e-6", "C Z 2 1e-6")
    result = knockon.infer(network_of("A pd X", "B pd Z", "C pd Y"), effects, model="published")
    changes = [knockon.explain(result, knockout, "X").effects["change"].item() for knockout in "ABC"]
    assert changes == ["down", "not measured", "not listed"]
    assert "in 1 experiment and left out of 1 hit list," in knockon.explain(result, "X").text


@pytest.mark.parametrize("model", MODELS)
def test_an_effect_has_the_status_and_the_best_paths_of_the_tables(model):
    result = demo(model)
    for effect in result.effects.iloc[::6].itertuples():
        found = knockon.explain(result, effect.knockout, effect.gene, only="effect")
        assert (found.effects["status"].item(), len(found.paths)) == (effect.status, effect.paths)
        listed = result.paths.query("experiment == @effect.experiment and gene == @effect.gene")
        if len(listed):
            assert found.paths["path"][: len(listed)].tolist() == listed["path"].tolist()
            assert found.paths["probability"][: len(listed)].tolist() == pytest.approx(listed["probability"].tolist())


def test_a_published_path_explains_exactly_when_it_predicts_the_change():
    result = demo("published")
    for effect in result.effects.query("paths > 0").iloc[::5].itertuples():
        paths = knockon.explain(result, effect.knockout, effect.gene, only="effect").paths
        predicted = paths["joint"] == f"predicts {'up' if effect.log_ratio > 0 else 'down'}"
        assert predicted.tolist() == (paths["probability"] == 1).tolist()


def test_a_broken_path_names_the_step_that_breaks_it():
    network = network_of("A pp B", "A pd C", "B pd D", "B pd E")
    effects = effects_of("A D -2 1e-9", "A E -2 1e-9", "B C -2 1e-3")
    result = knockon.infer(network, effects, model="published", intermediates="ignore")
    assert knockon.explain(result, "B", "C").paths["joint"].tolist() == ["B -pp-> A runs the other way"]


def test_overexpression_double_mutants_and_named_experiments_are_explained():
    effects = effects_of("A C 2 1e-6", "A+B C -2 1e-6").assign(perturbation=["gain", "loss"], experiment=["x", "y"])
    result = knockon.infer(network_of("A pd C", "B pd C"), effects, model="published")
    raised, double = knockon.explain(result, "A", "C"), knockon.explain(result, "b+a", "C")
    assert "Effect of raising A on C" in raised.text
    assert raised.paths[["probability", "joint"]].to_numpy().tolist() == [[1, "predicts up"]]
    assert (len(double.edges), set(double.paths["joint"])) == (2, {"predicts down"})
    assert knockon.explain(result, double.effects["experiment"].item(), "C").text == double.text


def test_a_gene_is_found_in_the_network_the_screen_or_nowhere(obstacles):
    hub, outside = knockon.explain(obstacles, "a"), knockon.explain(obstacles, "Z")
    assert "0 regulators, 1 target and 2 protein partners" in hub.text
    assert (len(hub.edges), len(hub.effects)) == (3, 7)
    assert "it has no edge" in outside.text
    assert outside.effects["status"].tolist() == ["not in network"]
    missing = knockon.explain(demo("published"), "STE13").text
    assert "Did you mean" in missing
    assert "How the inputs were read" in missing


def test_names_from_a_name_map_are_understood_and_shown():
    names = pd.DataFrame({"identifier": ["Y1", "Y2"], "name": ["GAL4", "GAL1"]})
    result = knockon.infer(network_of("Y1 pd Y2"), effects_of("Y1 Y2 -2 1e-6"), model="published", names=names)
    text = knockon.explain(result, "gal4", "Y2").text
    assert "GAL4 activates GAL1" in text
    assert "Y1" not in text
    assert "Gene GAL1 (Y2)" in knockon.explain(result, "GAL1").text


def test_awkward_names_can_be_asked_about():
    for source, target in pairwise(AWKWARD):
        found = knockon.explain(awkward(), source, target)
        assert found.paths["path"].tolist() == [f"{source} -pd-> {target}"]


def test_the_command_prints_what_python_returns_and_refuses_bad_questions(tmp_path):
    demo("published").save(tmp_path / "out")
    printed = run("explain", tmp_path / "out", "STE12", "FUS1", "--top", 2).stdout
    assert printed == knockon.explain(demo("published"), "STE12", "FUS1", top=2).text + "\n"
    assert "For (the first 2 of" in printed
    for question, cause in [(["STE12", "FUS11"], "Did you mean"), (["STE12", "--only", "edge"], "needs two genes")]:
        refused = run("explain", tmp_path / "out", *question)
        assert (refused.exit_code, refused.stdout, cause in refused.stderr) == (2, "", True)
