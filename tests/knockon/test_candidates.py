import pandas as pd
import pytest

import knockon
from knockon import candidates
from knockon.errors import InputError

NETWORK = pd.DataFrame([("A", "M", "pp"), ("M", "G", "pd"), ("M", "H", "pd")], columns=["source", "target", "type"])


def paths_to_g(rows, **options):
    """How many paths the strict rule leaves from A through M to G, given experiments on M."""
    columns = ["experiment", "knockout", "gene", "log_ratio", "p_value", "perturbation"]
    effects = pd.DataFrame([("a", "A", "G", -2, 1e-5, "loss"), ("a", "A", "H", 0, 0.9, "loss"), *rows], columns=columns)
    found = knockon.infer(NETWORK, effects, model="published", **options).effects
    return found.set_index(["knockout", "gene"]).loc[("A", "G"), "paths"]


@pytest.mark.parametrize(
    ("rows", "paths"),
    [
        ([("m", "M", "G", 0.01, 0.9, "loss")], 0),
        ([("m", "M", "H", 0.01, 0.9, "loss")], 1),
        ([("m", "M", "G", 0.01, 0.9, "gain")], 1),
        ([("m", "M", "G", 0.01, 0.9, "loss"), ("n", "M", "G", -2, 1e-5, "loss")], 1),
        ([("m", "M", "H", 2, 1e-5, "loss")], 0),
    ],
    ids=["silent", "unmeasured", "overexpressed", "changed in one of two", "left out of a hit list"],
)
def test_the_strict_rule_drops_a_path_only_through_a_silent_deletion(rows, paths):
    assert paths_to_g(rows) == paths


def test_redundant_genes_are_exempt_from_the_rule():
    assert paths_to_g([("m", "M", "G", 0.01, 0.9, "loss")], redundant="m,H") == 1


def test_a_redundant_group_may_hold_a_name_with_a_comma_but_needs_two_genes():
    network = NETWORK.replace("M", "ARG5,6")
    effects = pd.DataFrame({"knockout": ["A"], "gene": ["G"], "sign": [1]})
    assert knockon.infer(network, effects, redundant="ARG5,6,A").finder.options.redundant == (("ARG5,6", "A"),)
    with pytest.raises(InputError, match="two genes"):
        knockon.infer(network, effects, redundant="ARG5,6")


def test_the_default_length_follows_the_number_of_paths(monkeypatch):
    def run(**options):
        return knockon.demo(model="published", intermediates="ignore", **options).record

    paths = {length: run(max_length=length)["paths"] for length in (3, 4)}
    assert run()["max_length"] == 5
    monkeypatch.setattr(candidates, "FEW_PATHS", paths[4] + 1)
    assert run()["max_length"] == 4
    monkeypatch.setattr(candidates, "FEW_PATHS", paths[4])
    assert run()["max_length"] == 3
    monkeypatch.setattr(candidates, "MANY_PATHS", paths[3] - 1)
    assert run()["max_length"] == 2


def test_too_many_paths_for_one_pair_are_refused(monkeypatch):
    monkeypatch.setattr(candidates, "MOST_FOR_ONE_PAIR", 10)
    with pytest.raises(InputError, match=r"paths from \w+ to \w+, and the limit for one pair is 10\. Lower"):
        knockon.demo(max_length=5)
