"""Each method's accuracy and calibration on simulated screens, and the settings at which the default model fails.

python -m benchmarks.synthetic [--replicates 30] [--plots docs/img]
"""

import argparse
from pathlib import Path

import pandas as pd

import knockon
from benchmarks.harness import heading, row
from knockon.benchmarking import Benchmark
from knockon.benchmarking.plots import figures
from knockon.benchmarking.scoring import pooled, pooled_calibration_error
from knockon.metrics import bootstrap
from knockon.scenario import GENERATORS

STRAINS = {
    "noise": [0.05, 0.15, 0.3, 0.6],
    "false_edges": [0.1, 0.5, 0.8, 0.95],
    "missing_edges": [0.5, 0.8],
    "deleted": [0.02, 1.0],
    "redundancy": [0.8],
    "programmes": [0, 20],
    "background": [0.1],
    "edges": [8000],
}
PLOTTED = ("noise", "false_edges")


def calls(scores: pd.DataFrame) -> str:
    """The share of these calls that is right, with an interval over replicates, and their number in each."""
    each = scores.groupby("seed")[["right", "calls"]].sum()
    if not each["calls"].sum():
        return "none"
    right = bootstrap(lambda right, made: right.sum() / max(1, made.sum()), each["right"], each["calls"])
    return f"{right:.2f} of {each['calls'].mean():.0f}"


def accuracy(result: Benchmark) -> None:
    heading("Generator", "Edges", "Method", "Sign calls", "Direction calls", "Both", "Sign AUC", "Direction AUC")
    scores = result.scores[result.scores["question"] != "presence"]
    for generator in GENERATORS:
        for subset in "all", "undeleted":
            chosen = scores[(scores["generator"] == generator) & (scores["subset"] == subset)]
            for method, both in chosen.groupby("method", sort=False):
                sign, direction = (both[both["question"] == question] for question in ("sign", "direction"))
                if both["calls"].any() or method == "direct-effect":
                    aucs = (f"{part['auc'].mean():.2f}" for part in (sign, direction))
                    row(generator, subset, method, calls(sign), calls(direction), calls(both), *aucs)


def calibration(result: Benchmark) -> None:
    errors = pooled_calibration_error(result.calibration, ["generator", "question"]).unstack()
    heading("Calibration error", *errors.columns)
    for generator in GENERATORS:
        row(generator, *errors.loc[generator].map("{:.3f}".format))


def strained(setting: str, result: Benchmark) -> None:
    scores = result.scores[(result.scores["subset"] == "all") & (result.scores["generator"] == "mechanistic")]
    table = pooled(scores, [setting, "method", "question"]).set_index([setting, "method", "question"]).sort_index()
    for value in STRAINS[setting]:
        shown = [("calibrated", "sign"), ("calibrated", "direction"), ("direct-effect", "sign")]
        cells = (table.loc[value, *which] for which in shown)
        row(f"{setting} {value:g}", *(f"{cell['precision']:.2f} / {cell['recall']:.2f}" for cell in cells))


def save(result: Benchmark, names: set[str], folder: Path | None) -> None:
    for name, figure in figures(*result, result.varied()) if folder else ():
        if name in names:
            figure.savefig(folder / f"simulated_{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1000, help="by default, seeds that no test uses")
    parser.add_argument("--plots", type=Path)
    arguments = parser.parse_args()
    result = knockon.benchmark(replicates=arguments.replicates, seed=arguments.seed)
    accuracy(result)
    calibration(result)
    save(result, {"accuracy", "calibration"}, arguments.plots)

    heading("Mechanistic, precision / recall", "Calibrated: sign", "Calibrated: direction", "Direct effect: sign")
    for setting, values in STRAINS.items():
        grid = {"generator": "mechanistic", setting: values, "methods": ["calibrated", "direct-effect"]}
        result = knockon.benchmark(replicates=3, seed=arguments.seed, **grid)
        strained(setting, result)
        save(result, {f"by_{name}" for name in PLOTTED}, arguments.plots)


if __name__ == "__main__":
    main()
