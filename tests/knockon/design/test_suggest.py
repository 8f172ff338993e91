import io

import pandas as pd
import pytest
from click.testing import CliRunner

import knockon
from knockon import InputError, design
from knockon.benchmarking.scoring import answers
from knockon.cli import main

MODELS = ["calibrated", "published"]


def infer(edges, hits, model, **options):
    network = pd.DataFrame([edge.split() for edge in edges], columns=["source", "type", "target"])
    effects = pd.DataFrame([hit.split() for hit in hits], columns=["knockout", "gene"])
    return knockon.infer(network, effects.assign(log_ratio=-2.0, p_value=1e-8), model=model, **options)


def regulon(regulator, prefix, size):
    return [f"{regulator} pd {prefix}{number}" for number in range(size)]


@pytest.fixture(scope="module")
def screen():
    return knockon.simulate(genes=150, deleted=1, seed=5)


def with_knockouts(screen, knockouts, **options):
    return knockon.infer(screen.network, screen.effects[screen.effects["knockout"].isin(knockouts)], **options)


@pytest.fixture(scope="module")
def early(screen):
    return with_knockouts(screen, screen.effects["knockout"].unique()[:8], max_length=3)


@pytest.mark.parametrize("model", MODELS)
def test_larger_unknown_regulons_come_first_and_their_targets_are_the_genes_to_measure(model):
    edges = regulon("DONE", "d", 9) + regulon("BIG", "b", 3) + regulon("SMALL", "s", 1)
    table = knockon.suggest(infer(edges, [f"DONE d{number}" for number in range(9)], model))
    assert table["knockout"].tolist() == ["BIG", "SMALL"]
    assert table["genes"].tolist() == ["b0, b1, b2", "s0"]
    assert table["edges"][1] == "SMALL pd s0"


def test_deleting_the_middle_of_an_explained_chain_settles_the_whole_submodel():
    result = infer(["A pp B", "B pd g"], ["A g"], "published")
    row = knockon.suggest(result).iloc[0]
    assert (row["knockout"], row["genes"]) == ("B", "g")
    assert set(row["edges"].split(", ")) == {"A pp B", "B pd g"}
    assert {int(row["submodels"])} == set(result.edges["submodel"])


def test_a_batch_passes_over_a_second_way_to_ask_the_same_question():
    edges = ["K1 pd T", "K2 pd T", "D pd d", *regulon("T", "t", 24), *regulon("U", "u", 19)]
    network = pd.DataFrame([edge.split() for edge in edges], columns=["source", "type", "target"])
    network["sign"] = network["source"].map({"K1": 1, "K2": 1})
    effects = pd.DataFrame({"knockout": ["D"], "gene": ["d"], "log_ratio": [-2.0], "p_value": [1e-8]})
    result = knockon.infer(network, effects, model="published", hard_priors=True)
    table = knockon.suggest(result, candidates=["K1", "K2", "U"])
    assert table["knockout"].tolist() == ["K1", "U", "K2"]
    assert table["bits_alone"][2] > table["bits_alone"][1]


def test_the_suggested_knockouts_give_twice_the_right_calls_of_the_next_in_line(screen, early):
    def gained(more):
        result = with_knockouts(screen, [*order[:8], *more], max_length=3)
        sign = answers(result.edges, screen.truth, ())["sign"]
        return ((sign.call == sign.truth) & (sign.call != 0)).sum()

    order = screen.effects["knockout"].unique()
    suggested = knockon.suggest(early, 6)["knockout"]
    assert not set(suggested) & set(order[:8])
    assert gained(suggested) - gained([]) > max(30, 2 * (gained(order[8:14]) - gained([])))


def test_only_the_candidates_are_suggested_and_only_measured_genes_count(caplog):
    result = infer(["D pd d", *regulon("BIG", "b", 3), *regulon("SMALL", "s", 2)], ["D d"], "calibrated")
    assert knockon.suggest(result, candidates=["small", "D", "TYPO"])["knockout"].tolist() == ["SMALL"]
    assert "TYPO" in caplog.text
    assert knockon.suggest(result, measured=["b1", "s0", "s1"])["genes"].tolist() == ["s0, s1", "b1"]
    with pytest.raises(InputError, match="None of the candidates"):
        knockon.suggest(result, candidates=["TYPO"])


@pytest.mark.parametrize("model", MODELS)
def test_with_nothing_left_to_ask_the_table_is_empty_and_says_so(model, caplog):
    table = knockon.suggest(infer(["D pd d"], ["D d"], model))
    assert table.empty
    assert "knockout" in table
    assert "No untested knockout" in caplog.text


def test_too_many_paths_shorten_the_look_ahead_and_the_run_says_so(early, monkeypatch, caplog):
    monkeypatch.setattr(design, "MOST_PATHS", 1000)
    assert len(knockon.suggest(early, 3)) == 3
    assert "Looking only 1 " in caplog.text


def test_the_command_prints_the_functions_table_from_a_folder_whatever_the_threads(early, tmp_path):
    early.save(tmp_path / "result")
    command = ["suggest", str(tmp_path / "result"), "-n", "4"]
    printed = CliRunner().invoke(main, [*command, "--threads", "1"]).stdout
    CliRunner().invoke(main, [*command, "--threads", "3", "--out", str(tmp_path / "next.tsv")])
    assert printed == (tmp_path / "next.tsv").read_text()
    table, expected = pd.read_csv(io.StringIO(printed), sep="\t"), knockon.suggest(early, 4)
    assert table["knockout"].tolist() == expected["knockout"].tolist()
    assert table["bits"].tolist() == pytest.approx(expected["bits"].tolist(), rel=1e-4)
