"""Does `prior` find the known pair in breast tumours, and does its output improve `infer`?

python -m benchmarks.priors_accuracy ../shared/data
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import knockon
from benchmarks.harness import heading, row
from knockon.metrics import auc
from knockon.read import read_matrix
from knockon.scenario import GENERATORS

EDGE = ["source", "target", "type"]
SEEDS = range(8)


def breast(data):
    protein, mrna = (read_matrix(data / "breast_layers" / f"{layer}.tsv") for layer in ("protein", "mrna"))
    pairs = pd.MultiIndex.from_product([protein, mrna], names=EDGE[:2]).to_frame(index=False)
    found = knockon.prior(pairs, protein, mrna, edge_type="pd")
    print(f"{found['log_bayes_factor'].count():,} pairs tested. The best mRNAs for STAT5-alpha:")
    heading("mRNA", "ln Bayes factor", "Coefficient")
    for edge in found.query("source == 'STAT5-alpha'").nlargest(3, "log_bayes_factor").itertuples():
        row(edge.target, f"{edge.log_bayes_factor:.1f}", f"{edge.coefficient:.2f} ± {edge.coefficient_sd:.2f}")


def cohort(truth, samples, rng):
    """Proteins and mRNAs of unperturbed samples, which break the one-edge model as real ones do.

    An mRNA follows all its true regulators' proteins and a programme common to many genes. A protein follows its own
    mRNA and its true upstream partners, so genes also correlate through indirect paths.
    """
    genes = pd.Index(sorted({*truth["source"], *truth["target"]}))
    real = truth[truth["present"] == 1]
    source, target = genes.get_indexer(real["source"]), genes.get_indexer(real["target"])
    turned, is_pp = (real["direction"] == "reverse").to_numpy(), (real["type"] == "pp").to_numpy(int)
    weights = np.zeros((2, len(genes), len(genes)))
    strength = real["sign"].to_numpy(float) * rng.uniform(0, 0.6, len(real))
    weights[is_pp, np.where(turned, target, source), np.where(turned, source, target)] = strength
    own_mrna, protein = rng.normal(size=(2, samples, len(genes)))
    own_mrna += np.outer(rng.normal(size=samples), rng.normal(0, 0.4, len(genes)))
    own_protein = protein
    for _ in range(4):
        mrna = own_mrna + protein @ weights[0]
        protein = own_protein + 0.5 * mrna + protein @ weights[1]
    return [pd.DataFrame(layer + rng.normal(0, 0.5, layer.shape), columns=genes) for layer in (protein, mrna)]


def scores(edges, truth):
    both = truth.merge(edges, on=EDGE, suffixes=("", "_called"), validate="1:1").query("type == 'pd'")
    called, real = both[both["sign_called"].notna()], both[both["present"] == 1]
    right = (called["sign_called"] == called["sign"]).sum()
    return {
        "presence AUC": auc(both["p_present"], both["present"] == 1),
        "sign AUC": auc(real["p_activating"], real["sign"] == 1),
        "right sign calls": right,
        "wrong or absent": len(called) - right,
    }


def trials():
    for generator in GENERATORS:
        for seed in SEEDS:
            network, effects, truth = knockon.simulate(generator=generator, seed=seed)
            networks = {"infer alone": network}
            for samples in (30, 100):
                layers = cohort(truth, samples, np.random.default_rng(seed))
                networks[f"prior on {samples} samples, then infer"] = knockon.prior(network, *layers)
            for name, given in networks.items():
                edges = knockon.infer(given, effects, max_length=3).edges
                yield {"generator": generator, "method": name, **scores(edges, truth)}


def simulation():
    means = pd.DataFrame(trials()).groupby(["generator", "method"], sort=False).mean()
    print(f"\nProtein-DNA edges, mean of {len(SEEDS)} simulations")
    heading("Generator", "Method", *means)
    for (generator, method), presence, sign, right, wrong in means.itertuples():
        row(generator, method, f"{presence:.3f}", f"{sign:.3f}", f"{right:.0f}", f"{wrong:.1f}")


if __name__ == "__main__":
    breast(Path(sys.argv[1]))
    simulation()
