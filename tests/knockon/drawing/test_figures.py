from base64 import b64decode
from xml.etree import ElementTree

import pandas as pd
import pytest

import knockon
from knockon.drawing import arcs, choose


@pytest.fixture(scope="module")
def result():
    return knockon.demo(model="published")


def texts(svg):
    return {text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}


def test_the_core_names_every_called_gene_and_has_a_legend(result, tmp_path):
    result.plot(file=tmp_path / "core.svg")
    called = result.edges[result.edges["sign"].notna()]
    expected = {*called["source"], *called["target"], "activates", "represses", "sign undecided", "perturbed gene"}
    assert expected <= texts((tmp_path / "core.svg").read_text())


@pytest.mark.parametrize(("suffix", "opening"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_a_figure_has_the_format_of_its_suffix_and_the_same_bytes_every_time(result, tmp_path, suffix, opening):
    files = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for file in files:
        result.plot(gene="ste7", file=file)
    assert files[0].read_bytes().startswith(opening)
    assert files[0].read_bytes() == files[1].read_bytes()


def test_a_submodel_is_drawn_whole(result):
    for number, members in result.edges.groupby("submodel"):
        assert set(members.index) <= set(choose(result, submodel=number))
    assert number > 1


def test_effects_carried_agree_with_the_paths_table(result):
    steps = result.paths.assign(edge=result.paths["edges"].str.split(",")).explode("edge").astype({"edge": int})
    expected = steps.drop_duplicates(["experiment", "gene", "edge"])["edge"].value_counts()
    assert arcs.Arcs.of(result).carried.tolist() == expected.reindex(result.edges.index, fill_value=0).tolist()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"gene": "STE122"}, "STE122"),
        ({"gene": "TUP1"}, "no edge"),
        ({"submodel": 0}, "from 1 to"),
        ({"submodel": 99}, "no submodel 99"),
        ({"gene": "STE12", "submodel": 1}, "one of the two"),
        ({"file": "figure.jpg"}, ".svg, .pdf or .png"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_refused_with_the_cause(result, asked, message):
    with pytest.raises(knockon.InputError, match=message):
        result.plot(**asked)


def test_names_stay_text_in_figures_and_notebooks():
    names = ["$\\frac{a$", "<b>&amp;", "$x^2$"]
    network = pd.DataFrame({"source": "A", "target": names, "type": "pd"})
    effects = pd.DataFrame({"knockout": "A", "gene": names, "log_ratio": -2.0, "p_value": 1e-6})
    page = knockon.infer(network, effects, model="published")._repr_html_()
    assert "3 signs called among 3 edges" in page
    assert set(names) <= texts(b64decode(page.split("base64,")[1].split('"')[0]))
