"""The p1 sampler beside JAGS: do they agree, and how many effective samples a second does each give?

python -m benchmarks.rewiring_jags ../shared/data          (needs `jags` on the PATH)
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import heading, row
from jitkit import thread_limit
from knockon.rewiring import posterior
from knockon.rewiring.conditions import from_expression
from knockon.rewiring.pairs import Cutoffs, degrees
from knockon.rewiring.pathways import read_gmt

MODEL = """model {
  for (k in 1:pairs) { for (c in 1:2) { y[k, c] ~ dbern(p[k, c])
                                        logit(p[k, c]) <- %s } }
  for (g in 1:genes) { %s }
  for (c in 1:2) { theta[c] ~ dnorm(0, tau) }
  tau ~ dgamma(0.001, 0.001)
  omega ~ dwish(identity, 2)
}"""
STATED = MODEL % ("theta[c] + alpha[i[k], c] + alpha[j[k], c]", "alpha[g, 1:2] ~ dmnorm(zero, omega)")
# The same posterior without the ridge between theta and alpha, as one who knows JAGS would write it.
CENTRED = MODEL % (
    "b[i[k], c] + b[j[k], c]",
    "b[g, 1:2] ~ dmnorm(theta / 2, omega)\n alpha[g, 1:2] <- b[g, 1:2] - theta / 2",
)
RIVALS = {
    "JAGS, the model as stated": (STATED, False, 100, 250),
    "JAGS, centred": (CENTRED, False, 150, 400),
}
# JAGS's block sampler mixes well, but takes minutes for a few sweeps at 370 genes, so it runs on fewer.
BLOCKED = {"JAGS, glm module": (STATED, True, 50, 300)}


def lapatinib_links(data, genes):
    """The two correlation networks of some of the pathways' genes."""
    folder = data / "lapatinib"
    listed = set().union(*read_gmt(folder / "pathways.gmt").values())
    tables = folder / "parental.csv.gz", folder / "resistant.csv.gz"
    cutoffs = Cutoffs(0.2, None, 0.5, 10, True)
    links = np.array(from_expression(*tables, listed, (), cutoffs, None).links)
    chosen = np.random.default_rng(0).choice(links.shape[1], genes, replace=False)
    return links[:, chosen][:, :, chosen]


def clocks():
    """Seconds on the wall, and of CPU in this process and its children."""
    return np.array([time.perf_counter(), time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])


def as_r(**values):
    lines = []
    for name, value in values.items():
        cells = ",".join(map(str, np.ravel(value, "F").tolist()))
        lines.append(
            f"{name} <- "
            + (f"structure(c({cells}), .Dim=c{np.shape(value)})" if np.ndim(value) == 2 else f"c({cells})")
        )
    return "\n".join(lines) + "\n"


def run_jags(links, model, glm, warm_up, sweeps):
    """Draws (1 x draw x parameter) of theta, inverse(Sigma) and alpha, and the kept sweeps' share of the time."""
    genes = links.shape[1]
    i, j = np.triu_indices(genes, 1)
    y = links[:, i, j].T.astype(int)
    data = as_r(y=y, i=i + 1, j=j + 1, pairs=len(i), genes=genes, zero=[0, 0], identity=np.eye(2))
    monitors = "".join(f"monitor {name}\n" for name in ("theta", "omega", "alpha"))
    script = "load glm\n" * glm + 'model in "model"\ndata in "data"\ncompile\nparameters in "start"\ninitialize\n'
    script += f"update {warm_up}\n{monitors}update {sweeps}\ncoda *\n"
    with tempfile.TemporaryDirectory() as folder:
        start = '".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- 1\n' + as_r(theta=[-1.5, -1.5], tau=1)
        for name, text in {"model": model, "data": data, "start": start, "script": script}.items():
            Path(folder, name).write_text(text)
        began = clocks()
        subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
        spent = clocks() - began
        values = pd.read_csv(Path(folder, "CODAchain1.txt"), sep=r"\s+", header=None)[1].to_numpy()
    return values.reshape(-1, sweeps).T[None], spent * sweeps / (warm_up + sweeps)


def run_knockon(links):
    """The same from one thread, charged with all of its time: warm-up and diagnostics too."""
    began = clocks()
    with thread_limit(1):
        draws = posterior.sample(degrees(tuple(links)), 4, 32_000, 0).draws
    spent = clocks() - began
    precision = draws.precision.reshape(*draws.theta.shape[:2], 4)
    return np.dstack([draws.theta, precision, *(posterior.alpha(draws, c, slice(None)) for c in range(2))]), spent


def agreement(links):
    runs = [run_knockon(links)[0], run_jags(links, STATED, False, 2000, 40_000)[0]]
    print(f"Agreement on {links.shape[1]} genes, {runs[0].shape[2]} parameters")
    heading("Posterior", "Difference in Monte Carlo errors: root mean square", "Largest")
    for method in ("mean", "sd"):
        ours, theirs = ((np.mean if method == "mean" else np.std)(draws, axis=(0, 1)) for draws in runs)
        errors = [posterior.arviz().mcse(np.moveaxis(draws, 2, 0), method=method) for draws in runs]
        z = (ours - theirs) / np.hypot(*errors)
        row(method, f"{np.sqrt(np.mean(z**2)):.2f}", f"{np.abs(z).max():.2f}")


def speed(links, rivals):
    runs = {"knockon": run_knockon(links)} | {name: run_jags(links, *rival) for name, rival in rivals.items()}
    print(f"\nThe slowest parameter at {links.shape[1]} genes, on one core")
    rates = "ESS per CPU s", "ESS per wall s", "Lead", "Lead, were its draws independent"
    heading("Sampler", "Draws", "ESS", "CPU s", *rates)
    best = None
    for name, (draws, (wall, cpu)) in runs.items():
        ess, size = posterior.diagnose(draws)["ess"].min(), draws[..., 0].size
        best = best or ess / cpu
        leads = ["" if name == "knockon" else f"{best * cpu / worth:,.0f}x" for worth in (ess, size)]
        row(name, f"{size:,}", f"{ess:,.0f}", f"{cpu:.1f}", f"{ess / cpu:,.2f}", f"{ess / wall:,.2f}", *leads)


if __name__ == "__main__":
    agreement(lapatinib_links(Path(sys.argv[1]), 30))
    speed(lapatinib_links(Path(sys.argv[1]), 370), RIVALS)
    speed(lapatinib_links(Path(sys.argv[1]), 80), BLOCKED)
