"""The sections of the accuracy benchmark on the other screens. Each docstring is its table's caption."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import knockon
from benchmarks.accuracy_yeast import MODELS, Rows, inputs
from knockon.inference import solve
from knockon.metrics import auc, bootstrap, share
from knockon.options import Options
from knockon.pairs import Pairs, significant_pairs
from knockon.prediction.matrix import Matrix
from knockon.prediction.paths import path_chances
from knockon.prediction.predictor import from_network, from_screen
from knockon.study import Study
from knockon.validation.hiding import without_pairs

PSEUDOCOUNT = 0.05
DRAWS = 3
CASCADE = "STE4 STE5, STE4 STE11, STE11 STE7, STE7 FUS3, STE7 KSS1, FUS3 STE12, KSS1 STE12"
GALACTOSE_GENES = ["GAL1", "GAL7", "GAL10"]


def dream4(data: Path) -> Rows:
    """DREAM4: one decoy edge from the same source for each true one, pooled over three draws. With half the knockouts
    withheld, only edges from those genes are scored. The published model takes a twofold change as an effect."""
    for number in 1, 2:
        stem = data / "dream4" / f"insilico_size100_{number}"
        levels = pd.read_csv(f"{stem}_knockouts.tsv", sep="\t")
        levels.index = levels.columns
        gold = pd.read_csv(f"{stem}_goldstandard_signed.tsv", sep="\t", names=["source", "target", "truth"])
        for title, withheld in ("all", False), ("half withheld", True):
            scored = pd.concat(_dream_draw(levels, gold, withheld, seed) for seed in range(DRAWS))
            for method, found in scored.groupby("method", sort=False):
                true = found[found["truth"].notna()]
                present = bootstrap(auc, found["p_present"], found["truth"].notna(), groups=found["source"])
                sign = bootstrap(auc, true["p_activating"], true["truth"] == "+", groups=true["source"])
                row = {"Network": str(number), "Knockouts": title, "Method": str(method)}
                yield row | {"Presence AUC": f"{present:.3f}", "Sign AUC": f"{sign:.3f}"}


def pheromone(data: Path) -> Rows:
    """Pheromone, length 5: each effect that has a path is hidden in turn, and its sign predicted. A tie is wrong."""
    study = knockon.read_study(data / "pheromone" / "network.tsv", data / "pheromone" / "effects.tsv")
    effects, screen = significant_pairs(study), study.screen
    effects = effects[solve(study, Options(max_length=5)).finder.count(effects) > 0]
    sign = np.sign(screen.log_ratio[effects.row])

    def right(lean: np.ndarray) -> str:
        hits = np.sign(lean) == sign
        return f"{hits.sum()} of {len(hits)}, {bootstrap(share, hits, groups=effects.experiment):.1%}"

    for method, options in {
        "calibrated": Options(max_length=5),
        "published": Options("published", 5),
        "published, intermediates ignored": Options("published", 5, "ignore"),
    }.items():
        leans = np.array([_left_out(study, options, effects[i : i + 1]) for i in range(len(effects))])
        edges = solve(study, options).edges
        ste12 = edges["sign"][(edges["source"] == "STE12") & (edges["type"] == "pd")]
        yield {
            "Method": method,
            "Sign right": right(leans[:, 0]),
            "By the paths alone": right(leans[:, 1]),
            "STE12's edges": f"{(ste12 == 1).sum()} activating and {(ste12 == -1).sum()} repressing of {len(ste12)}",
            "Cascade edges called reversed or inhibitory": ", ".join(_miscalled(edges)) or "none",
        }
    votes = np.bincount(screen.experiment, np.sign(screen.log_ratio) * screen.significant)
    yield {"Method": "the knockout's commoner sign", "Sign right": right(votes[effects.experiment] - sign)}


def galactose(data: Path) -> Rows:
    """Galactose: GAL4's edges, and the effect of deleting GAL80, from the whole screen and without that deletion."""
    network, names = data / "galactose" / "network.sif", data / "yeast" / "names.tsv.gz"
    effects = pd.read_csv(data / "galactose" / "effects.tsv.gz", sep="\t")
    others = effects[~effects["experiment"].str.startswith("gal80")]
    pairs = pd.DataFrame({"knockout": "GAL80", "gene": GALACTOSE_GENES})
    for model in MODELS:
        whole, partial = (knockon.infer(network, table, names=names, model=model) for table in (effects, others))
        edges = whole.edges.query("source_name == 'GAL4' and type == 'pd'").set_index("target_name")
        calls = edges["sign"].map({1: "activating", -1: "repressing"}).fillna("no call")
        seen, unseen = (knockon.predict(result, pairs).set_index("gene") for result in (whole, partial))
        for gene in GALACTOSE_GENES:
            yield {
                "Method": model,
                "Gene": gene,
                "GAL4's edge": calls[gene],
                "Deleting GAL80: up / down": "{p_up:.2f} / {p_down:.2f}".format(**seen.loc[gene]),
                "With it withheld": "{p_up:.2f} / {p_down:.2f}".format(**unseen.loc[gene]),
            }


def human(data: Path) -> Rows:
    """Human hit lists: whether the run ends with finite results, and predictions for each protein-DNA edge's pair."""
    for model in MODELS:
        started = time.perf_counter()
        result = knockon.infer(*inputs(data / "human"), model=model)
        edges, solved = result.edges, time.perf_counter()
        pairs = edges[edges["type"] == "pd"].rename(columns={"source": "knockout", "target": "gene"})
        chances = knockon.predict(result, pairs[["knockout", "gene"]])
        finite = all(np.isfinite(table.filter(regex="^p_")).all(axis=None) for table in (edges, chances))
        yield {
            "Method": model,
            "Paths": f"{result.record['paths']:,} of up to {result.record['max_length']} edges",
            "Sign calls": f"{edges['sign'].count():,}",
            "All finite": "yes" if finite else "no",
            "Seconds to infer": f"{solved - started:.0f}",
            "Seconds to predict": f"{time.perf_counter() - solved:.0f}",
        }


def _dream_draw(levels: pd.DataFrame, gold: pd.DataFrame, withheld: bool, seed: int) -> pd.DataFrame:
    rng, genes = np.random.default_rng(seed), levels.columns
    decoys = [
        (source, decoy)
        for source, targets in gold.groupby("source")["target"]
        for decoy in rng.choice(genes.difference([source, *targets]), len(targets), replace=False)
    ]
    edges = pd.concat([gold, pd.DataFrame(decoys, columns=["source", "target"])]).assign(type="pd")
    gone = rng.permutation(genes)[: withheld * len(genes) // 2]
    made = levels.drop(index=gone)
    ratios = np.log2((made + PSEUDOCOUNT) / (made.median() + PSEUDOCOUNT))
    effects = ratios.stack().rename_axis(["knockout", "gene"]).reset_index(name="log_ratio")
    network = edges.drop(columns="truth")
    methods = {
        "calibrated": knockon.infer(network, effects).edges,
        "published": knockon.infer(network, effects, model="published", threshold=1).edges,
    }
    z = ((made - made.median()) / made.std()).stack()
    z = z.reindex(pd.MultiIndex.from_frame(edges[["source", "target"]])).fillna(0).to_numpy()
    methods["direct z-score"] = network.assign(p_present=np.abs(z), p_activating=-z)
    scored = edges[edges["source"].isin(gone) == withheld]
    return pd.concat(scored.merge(found).assign(method=method) for method, found in methods.items())


def _left_out(study: Study, options: Options, pair: Pairs) -> tuple[float, float]:
    """How much likelier up is than down: by `predict`, and by the paths alone."""
    rest, asked = without_pairs(study, pair)
    result = solve(rest, options)
    down, _, up = from_network(result, from_screen(Matrix.of(rest)))(asked)[0]
    return up - down, float(np.diff(path_chances(result, asked)[0])[0])


def _miscalled(edges: pd.DataFrame) -> list[str]:
    found = []
    for source, target in map(str.split, CASCADE.split(", ")):
        between = edges[edges[["source", "target"]].isin([source, target]).all(axis=1) & (edges["type"] == "pp")]
        backwards = np.where(between["source"] == source, "reverse", "forward")
        if (between["sign"] == -1).any() or (between["direction"] == backwards).any():
            found.append(f"{source}→{target}")
    return found
