"""`rewire` end to end: its cost, the coverage of its intervals, planted hubs, false alarms, and lapatinib.

python -m benchmarks.rewiring ../shared/data
"""

import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

import knockon
from benchmarks.harness import command, heading, row
from benchmarks.rewiring_simulations import p1_networks, planted
from knockon.progress import log
from knockon.read import read_matrix
from knockon.rewiring.chance import LEVEL, p_value

QUICK = {"chains": 2, "max_sweeps": 1100}


def cost(data, folder):
    heading("Command line, defaults", "Wall s", "CPU s", "Peak MB")
    paths = [folder / name for name in ("a.tsv", "b.tsv", "genes.txt")]
    for genes in (370, 3000):
        for table, path in zip(planted(genes, 30, 10, np.random.default_rng(0)), paths, strict=False):
            table.to_csv(path, sep="\t")
        paths[2].write_text("\n".join(table.index))
        cost = command("rewire", *paths[:2], "--genes", paths[2], "--out", folder / "out")
        row(f"{genes:,} genes", cost.cells())
    tables = [data / "lapatinib" / name for name in ("parental.csv.gz", "resistant.csv.gz")]
    options = ["--gmt", data / "lapatinib" / "pathways.gmt", "--pathway", "ERBB", "--out", folder / "out"]
    row("lapatinib", command("rewire", *tables, *options).cells())
    print("\n" + (folder / "out" / "summary.txt").read_text())
    print(pd.read_csv(folder / "out" / "crosstalks.tsv", sep="\t").iloc[:, :4].to_string(index=False))


def coverage(runs=100, genes=80):
    rng, hits = np.random.default_rng(0), []
    for seed in range(runs):
        theta, sd, correlation = rng.uniform(-3, -1, 2), rng.uniform(0.7, 1.4, 2), rng.uniform(-0.2, 0.8)
        alpha, links = p1_networks(genes, theta, np.outer(sd, sd) * [[1, correlation], [correlation, 1]], rng)
        found = knockon.rewire(*map(nx.from_numpy_array, links), seed=seed, **QUICK)
        shared = found.parameters[:5]
        inside = (shared["low"] <= [*theta, *sd, correlation]) & (shared["high"] >= [*theta, *sd, correlation])
        hits += zip(["theta", "theta", "sd of alpha", "sd of alpha", "correlation of alpha"], inside, strict=True)
        gene, one, two = (ends.astype(int) for ends in (found.genes.gene, found.pairs.gene_1, found.pairs.gene_2))
        for c, name in enumerate("ab"):
            hits += _covered("alpha", found.genes, f"alpha_{name}", alpha[c, gene])
            hits += _covered(
                "reported pairs", found.pairs, f"p_{name}", expit(theta[c] + alpha[c, one] + alpha[c, two])
            )
    heading(f"95% intervals, {runs} simulations of {genes} genes", "Intervals", "Covered")
    for name, size, share in pd.DataFrame(hits).groupby(0, sort=False)[1].agg(["size", "mean"]).itertuples():
        row(name, f"{size:,}", f"{share:.1%}")


def _covered(label, table, column, truth):
    return [(label, hit) for hit in (table[f"{column}_low"] <= truth) & (truth <= table[f"{column}_high"])]


def hubs(runs=3):
    heading("10 hubs among 370 genes: samples a condition", "In the top 10", "Hubs flagged", "Others flagged")
    for samples in (9, 30, 100):
        counts = []
        for seed in range(runs):
            a, b = planted(370, samples, 10, np.random.default_rng(seed))
            genes = knockon.rewire(a, b, permutations=39, **QUICK).genes
            is_hub, flagged = genes["gene"].isin(a.index[:10]), genes["p_permuted"] <= LEVEL
            counts.append([is_hub[:10].sum(), (is_hub & flagged).sum(), (~is_hub & flagged).sum()])
        row(samples, *(f"{mean:.1f}" for mean in np.mean(counts, axis=0)))


def false_alarms(data, runs=40):
    """Two random groups of nine breast tumours differ in nothing but the levels that are added here."""
    tumours, alarms = read_matrix(data / "breast_layers" / "mrna.tsv").T, []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        both = tumours.sample(100, random_state=rng).sample(18, axis=1, random_state=rng)
        a, b = both.iloc[:, :9], both.iloc[:, 9:] + rng.normal(0, 2, (100, 1))
        found = knockon.rewire(a, b, permutations=19, min_probability=0.35, min_ratio=3, seed=seed, **QUICK)
        p = p_value(len(found.pairs), found.permutations["pairs"]), found.genes["p_permuted"].min()
        alarms.append(np.array(p) <= LEVEL)
    print("\nOf {} splits with no rewiring, {} claim an excess of pairs and {} flag a gene.".format(runs, *sum(alarms)))


if __name__ == "__main__":
    log.setLevel("ERROR")  # Two short chains are often too few to call converged.
    with tempfile.TemporaryDirectory() as scratch:
        cost(Path(sys.argv[1]), Path(scratch))
    coverage()
    hubs()
    false_alarms(Path(sys.argv[1]))
