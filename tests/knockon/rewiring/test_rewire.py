import itertools
import json
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from benchmarks.rewiring_simulations import p1_networks, planted
from knockon import InputError, rewire
from knockon.cli import main
from knockon.rewiring import conditions

A, B = planted(60, 60, 4, np.random.default_rng(0))
HUBS = list(A.index[:4])
SETS = {"MY_PATHWAY": A.index[[0, 1, 10, 11]], "OTHER": A.index[10:30], "THIRD": A.index[25:40]}
QUICK = {"permutations": 0, "chains": 2, "max_sweeps": 1100}


@pytest.fixture(scope="module")
def result():
    return rewire(A, B, genes=A.index, gmt=SETS, pathway="my", permutations=99)


def test_the_planted_hubs_come_first_and_beat_chance(result):
    genes = result.genes.set_index("gene")
    assert set(genes.index[:4]) == set(HUBS)
    assert genes.p_permuted[:3].max() <= 0.05 < genes.p_permuted[4:].min()
    assert np.sign(genes.change[HUBS]).tolist() == [1, -1, 1, -1]
    assert (result.pairs.gene_1.isin(HUBS)).mean() > 0.9
    assert result.converged
    assert "clear excess" in result.summary


def test_the_pairs_are_those_that_the_definition_gives(result):
    genes, theta = result.genes.set_index("gene"), result.parameters["mean"][:2].to_numpy()
    correlations = [table.T.corr() for table in (A, B)]
    cuts = [np.sort(np.abs(r.to_numpy()[np.triu_indices(60, 1)]))[-354] for r in correlations]  # a fifth of 1,770
    expected = {}
    for one, two in itertools.combinations(A.index, 2):
        p = expit(theta + genes.loc[[one, two], ["alpha_a", "alpha_b"]].to_numpy().sum(axis=0))
        r = [matrix.at[one, two] for matrix in correlations]
        linked = np.abs(r) >= cuts
        if p.max() > 0.5 and p.max() > 10 * p.min() and linked[p.argmax()] and not linked[p.argmin()]:
            expected[one, two] = pytest.approx([*p, *r], abs=1e-6)
    pairs = result.pairs.set_index(["gene_1", "gene_2"])
    assert len(pairs) > 20
    assert pairs[["p_a", "p_b", "correlation_a", "correlation_b"]].T.to_dict("list") == expected
    assert pairs.ratio.is_monotonic_decreasing
    assert pairs.eval("p_a_low < p_a < p_a_high and p_b_low < p_b < p_b_high").all()
    assert (pairs.change == "gained").equals(pairs.linked_b == 1)


def test_a_crosstalk_leaves_the_pathway_for_another(result):
    inside, outside = set(SETS["MY_PATHWAY"]), set(A.index[12:40])
    ends = list(zip(result.pairs.gene_1, result.pairs.gene_2, strict=True))
    expected = {(one, two) for pair in ends for one, two in (pair, pair[::-1]) if one in inside and two in outside}
    assert set(zip(result.crosstalks.gene_1, result.crosstalks.gene_2, strict=True)) == expected != set()
    for row in result.crosstalks.itertuples():
        assert row.pathways_of_gene_2 == ";".join(name for name in SETS if row.gene_2 in SETS[name])


def test_pairs_that_are_not_themselves_rewired_come_only_on_request():
    assert not rewire(A, B, own_link=False, **QUICK).pairs.eval("linked_a != linked_b").all()


def test_conditions_that_differ_only_in_level_show_no_excess():
    found = rewire(*planted(60, 9, 0, np.random.default_rng(0)), permutations=39)
    assert "no excess over chance" in found.summary
    assert found.summary.endswith("none.")


def test_ready_made_networks_may_be_graphs_or_tables(tmp_path):
    links = p1_networks(40, [-1, -1], [[2, 0], [0, 2]], np.random.default_rng(0))[1]
    graphs = [nx.from_numpy_array(network) for network in links]
    nx.to_pandas_edgelist(graphs[0])[["target", "source"]].to_csv(tmp_path / "a.csv", index=False)
    found = rewire(*graphs, **QUICK)
    pd.testing.assert_frame_equal(rewire(tmp_path / "a.csv", graphs[1], **QUICK).pairs, found.pairs)
    assert len(found.pairs) > 0
    assert dict(zip(found.genes.gene.astype(int), found.genes.degree_b, strict=True)) == dict(graphs[1].degree)


def test_linear_values_are_logged_repeats_averaged_and_unusable_genes_dropped(caplog):
    a, b = 2 ** (A + 9) - 1, 2 ** (B + 9) - 1
    a = pd.concat([a, a[:1]])
    a.loc["FLAT"], a.loc["GAP"], b.loc["FLAT"], b.loc["GAP"] = 1.0, a.iloc[5], b.iloc[5], b.iloc[5].shift()
    pd.testing.assert_frame_equal(rewire(a, b, **QUICK).pairs, rewire(A, B, **QUICK).pairs)
    assert "FLAT, GAP" in caplog.text


def test_samples_may_be_in_rows():
    tables = [table.rename(index=lambda gene: f"GENE{int(gene[1:])}") for table in (A, B)]
    turned = [table.T.rename_axis("sample") for table in tables]
    pd.testing.assert_frame_equal(rewire(*turned, **QUICK).genes, rewire(*tables, **QUICK).genes)


def test_identical_conditions_give_an_empty_result(tmp_path):
    rewire(A, A, gmt=SETS, pathway="MY", out=tmp_path, **QUICK)
    assert pd.read_csv(tmp_path / "pairs.tsv", sep="\t").shape == (0, 14)
    assert "Cross-talks of MY_PATHWAY: 0." in (tmp_path / "summary.txt").read_text()


def test_the_default_genes_are_the_gmts_or_else_the_most_variable(monkeypatch):
    assert set(rewire(A, B, gmt=SETS, **QUICK).genes.gene) == set().union(*SETS.values())
    monkeypatch.setattr(conditions, "MOST_VARIABLE", 20)
    assert set(rewire(A, B, **QUICK).genes.gene) == set((A.var(axis=1) + B.var(axis=1)).nlargest(20).index)


def test_the_command_writes_the_same_tables_whatever_the_row_order_and_threads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sets.gmt").write_text(
        "".join("\t".join([name, "", *genes, ""]) + "\n" for name, genes in SETS.items())
    )
    for threads, order in ((1, slice(None)), (2, slice(None, None, -1))):
        A[order].to_csv("a.csv", header=False)
        B[order].to_csv("b.tsv", sep="\t")
        command = (
            f"rewire a.csv b.tsv --gmt sets.gmt --pathway other --permutations 5 --threads {threads} --out {threads}"
        )
        run = CliRunner().invoke(main, command.split())
        assert run.stdout == (tmp_path / str(threads) / "summary.txt").read_text()
    files = json.loads((tmp_path / "1" / "run.json").read_text())["files"]
    assert len(files) == 7
    assert all((tmp_path / "1" / file).read_bytes() == (tmp_path / "2" / file).read_bytes() for file in files)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"a": A.iloc[:, :3]}, "has 3 samples"),
        ({"a": A.rename(index="x{}".format)}, "share no gene"),
        ({"a": nx.path_graph(9)}, "two of a kind"),
        ({"a": nx.path_graph(10_001), "b": nx.path_graph(9)}, "more than the limit"),
        ({"genes": ["G0001", "ABC"]}, "have 1 of the 2 listed genes"),
        ({"pathway": "MY"}, "--gmt"),
        ({"gmt": SETS, "pathway": "TH"}, "names 3 of the pathways"),
        ({"min_correlation": 0.999}, "Lower --min-correlation"),
        ({"density": 20}, "--density is 20"),
        ({"chains": 1}, "--chains is 1"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rewire(**{"a": A, "b": B, "out": tmp_path / "out"} | options)
    assert not list(tmp_path.iterdir())


def test_without_arviz_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "arviz_stats.base", None)
    with pytest.raises(InputError, match="'rewire' extra"):
        rewire(A, B)


def test_lapatinib_is_read_from_its_raw_files(shared):
    folder = shared / "lapatinib"
    genes = ["ADIPOQ", "EGFR", "ERBB2", "BAD", "DDIT3", "RIPK1", "7A5"]
    found = rewire(folder / "parental.csv.gz", folder / "resistant.csv.gz", genes=genes, **QUICK)
    assert sorted(found.genes.gene) == sorted(genes)
    assert (found.record["samples"], found.record["log2"]) == ([9, 9], [True, True])
