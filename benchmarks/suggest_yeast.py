"""The closed loop of `benchmarks.suggest`, replayed on the real yeast deletions.

python -m benchmarks.suggest_yeast DATA [--seeds 3]
"""

import argparse
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import heading, row
from benchmarks.suggest import STRATEGIES, Laboratory, tally
from knockon.jobs import run_jobs

SIZES = (3, 10, 25, 50, 100)
WIDELY_MEASURED = 0.1
"""The three parts of the screen measure different genes. `suggest` counts on those in this share of the deletions."""


def truth_tables(folder: Path, network: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The known signs and the known directions, each like truth.tsv."""
    signs = pd.read_csv(folder / "truth_sign.tsv", sep="\t").assign(type="pd", present=1, direction="forward")
    arrows = pd.read_csv(folder / "truth_direction.tsv", sep="\t").assign(type="pp", present=1, sign=None)
    backwards = arrows.rename(columns={"source": "target", "target": "source"})
    either = pd.concat([arrows.assign(direction="forward"), backwards.assign(direction="reverse")])
    return signs, either.merge(network[["source", "target", "type"]])


def replay(laboratory: Laboratory, truths: tuple[pd.DataFrame, ...], job: tuple[str, int]) -> list[tuple[Any, ...]]:
    strategy, seed = job
    final = laboratory.everything.edges
    rows = []
    for made, result in laboratory.rounds(strategy, seed, SIZES):
        called = result.edges["sign"].notna()
        kept = (result.edges["sign"] == final["sign"]).sum()
        signs, directions = tally(result, truths[0], ["sign"]), tally(result, truths[1], ["direction"])
        rows.append((strategy, made, called.sum(), kept, *signs, *directions))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.data / "yeast"
    network, effects = (pd.read_csv(folder / f"{name}.tsv.gz", sep="\t") for name in ("network", "effects"))
    deletions = effects["gene"].value_counts() / effects["knockout"].nunique()
    laboratory = Laboratory(network, effects, deletions.index[deletions >= WIDELY_MEASURED].tolist())
    work = partial(replay, laboratory, truth_tables(folder, network))
    finished = dict(run_jobs(work, product(STRATEGIES, range(arguments.seeds)), "Replays"))
    means = pd.DataFrame([line for job in sorted(finished) for line in finished[job]]).groupby([1, 0]).mean()

    print(f"{len(laboratory.candidates):,} candidates; means of {arguments.seeds} seeds.")
    heading("Knockouts", "Strategy", "Sign calls", "Kept at the end", "Known signs right", "Known directions right")
    for made, strategy in product(SIZES[2:], STRATEGIES):
        calls, kept, signs, right_signs, arrows, right_arrows = (f"{mean:.0f}" for mean in means.loc[made, strategy])
        row(made, strategy, calls, kept, f"{right_signs} of {signs}", f"{right_arrows} of {arrows}")


if __name__ == "__main__":
    main()
