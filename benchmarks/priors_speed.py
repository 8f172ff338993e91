"""How long `prior` takes, from Python and from the command line, beside a loop over scipy's `linregress`.

python -m benchmarks.priors_speed
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import linregress

import knockon
from benchmarks.harness import command, heading, row, wall_and_cpu

SAMPLES = 200


def inputs(edges, regulators, targets):
    rng = np.random.default_rng(0)
    x, y = (
        pd.DataFrame(rng.normal(size=(SAMPLES, genes)).round(4)).add_prefix(prefix).add_prefix("s", axis=0)
        for prefix, genes in (("R", regulators), ("T", targets))
    )
    source, target = np.divmod(rng.choice(regulators * targets, edges, replace=False), targets)
    network = pd.DataFrame({"source": x.columns[source], "target": y.columns[target], "type": "pd"})
    return network.assign(probability=rng.random(edges).round(3)), x, y


def main():
    knockon.prior(*inputs(100, 10, 100))
    heading("Edges", "How", "Wall s", "CPU s", "Peak MB")
    for size in ((10_000, 100, 2000), (1_000_000, 1000, 20_000)):
        network, x, y = inputs(*size)
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in ("network.tsv", "x.tsv", "y.tsv", "out.tsv")]
            for table, path in zip((network.set_index("source"), x, y), paths, strict=False):
                table.to_csv(path, sep="\t")
            cost = command("prior", paths[0], "--regulators", paths[1], "--targets", paths[2], "--out", paths[3])
        row(f"{size[0]:,}", "command line", cost.cells())
        rng = np.random.default_rng(1)
        gappy, covariates = y.mask(rng.random(y.shape) < 0.1), pd.DataFrame(rng.normal(size=(SAMPLES, 3)), x.index)
        some = [(x[edge.source].to_numpy(), y[edge.target].to_numpy()) for edge in network[:2000].itertuples()]
        runs = {
            "Python": wall_and_cpu(knockon.prior, network, x, y),
            "Python, 10% missing, 3 covariates": wall_and_cpu(knockon.prior, network, x, gappy, covariates=covariates),
            "`linregress`, scaled up from 2,000": np.multiply(
                wall_and_cpu(list, (linregress(*p) for p in some)), size[0] / 2000
            ),
        }
        for name, (wall, cpu) in runs.items():
            row(f"{size[0]:,}", name, f"{wall:.2f}", f"{cpu:.2f}", "")


if __name__ == "__main__":
    main()
