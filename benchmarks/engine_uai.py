"""Best assignments, marginals and log Z on the UAI competition graphs, beside toulbar2 and PGMax's recorded results.

    python -m benchmarks.engine_uai ../shared/data

Each solver stops early on an instance that it proves. Assignments are scored from the file's own numbers.
"""

import argparse
import csv
import gzip
import math
import tempfile
import time
from pathlib import Path

import numpy as np

import factorgraph as fg
from benchmarks.harness import apart, heading, row, timed

PARTS = ["factorgraph", "toulbar2", "marginals"]


def load(folder, name):
    graph, observed = fg.read_uai(folder / f"{name}.uai.gz"), folder / f"{name}.uai.evid"
    return graph, fg.read_evidence(observed, graph) if observed.exists() else {}


def plain_score(path, evidence, states):
    """The sum of the log entries at an assignment, with no help from the engine."""
    tokens = iter(gzip.decompress(path.read_bytes()).split()[1:])

    def run_of(kind):
        return [kind(next(tokens)) for _ in range(int(next(tokens)))]

    sizes = run_of(int)
    entries = []
    for scope in [run_of(int) for _ in range(int(next(tokens)))]:
        entries.append(np.reshape(run_of(float), [sizes[v] for v in scope])[tuple(states[v] for v in scope)])
    possible = min(entries) > 0 and all(states[variable] == state for variable, state in evidence.items())
    return sum(map(math.log, entries)) if possible else -math.inf


def by_factorgraph(folder, name, seconds):
    result, took = timed(fg.best_assignment, *load(folder, name), time_limit=seconds)
    return result.assignment, took


def by_toulbar2(folder, name, seconds):
    """In a process of its own, because it keeps global state."""
    return apart(_toulbar2, folder, name, seconds)


def _toulbar2(folder, name, seconds):
    import pytoulbar2

    solver = pytoulbar2.CFN(resolution=7)
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.uai")
        # It would renormalise the tables of a BAYES file.
        model.write_bytes(gzip.decompress((folder / f"{name}.uai.gz").read_bytes()).replace(b"BAYES", b"MARKOV"))
        solver.Read(str(model))
    for variable, state in load(folder, name)[1].items():
        solver.CFN.wcsp.assign(variable, state)
    started = time.process_time()
    found = solver.Solve(timeLimit=math.ceil(seconds))
    earlier = solver.GetSolutions()
    return found[0] if found else earlier[-1][1] if earlier else None, time.process_time() - started


def best_assignments(folder, instances, solvers, seconds):
    heading("Instance", "Best known", *(column for name in solvers for column in (name, "s")), "PGMax")
    reached = np.zeros(len(solvers) + 1, int)
    for known in instances:
        name, best, gaps, cells = known["instance"], float(known["best_ln"]), [], []
        for solve in solvers.values():
            states, took = solve(folder, name, seconds)
            path, evidence = folder / f"{name}.uai.gz", load(folder, name)[1]
            gaps.append(-math.inf if states is None else plain_score(path, evidence, states) - best)
            cells += [shown(gaps[-1]), f"{took:.1f}"]
        gaps.append(float(known["pgmax_ln"]) - best)
        reached += np.array(gaps) > -1e-4
        row(name, f"{best:.3f}", *cells, shown(gaps[-1]))
    row("Reached or beaten", *(cell for times in reached for cell in ("", times)))


def shown(gap):
    return "impossible" if gap == -math.inf else "=" if abs(gap) < 1e-4 else f"{gap:+.3f}"


def marginals(folder, instances):
    heading("Instance", "Exact", "Mean total variation", "PGMax", "Error in log10 Z", "s")
    errors = []
    for known in instances:
        name, theirs = known["instance"], float(known["pgmax_marginal_error"])
        graph, evidence = load(folder, name)
        result, took = timed(fg.marginals, graph, evidence)
        numbers = np.array((folder / f"{name}.uai.MAR").read_text().split()[2:], float)
        truth = np.delete(numbers, graph.starts[:-1] + np.arange(len(graph)))
        ours = abs(truth - result.values).sum() / 2 / len(graph)
        miss = abs(fg.log_partition(graph, evidence).log_z / math.log(10) - float(known["log10_Z"]))
        row(name, "yes" if result.exact else "no", f"{ours:.0e}", f"{theirs:.4f}", f"{miss:.0e}", f"{took:.1f}")
        errors.append((ours, theirs))
    ours, theirs = np.mean(errors, axis=0)
    row("Mean", "", f"{ours:.0e}", f"{theirs:.4f}", "", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", default="", help="Run the instances with this in their name.")
    options = parser.parse_args()
    folder = options.data / "uai"
    table = csv.DictReader((folder / "reference.tsv").read_text().splitlines(), delimiter="\t")
    instances = [known for known in table if options.only in known["instance"]]
    for name in ["map14_Grids_19", "map14_Promedas_11"]:  # Compiles the kernels.
        fg.best_assignment(*load(folder, name), effort=0.01)
    solvers = {"factorgraph": by_factorgraph, "toulbar2": by_toulbar2}
    if solvers := {name: solve for name, solve in solvers.items() if name in options.parts}:
        best_assignments(folder, instances, solvers, options.seconds)
    if "marginals" in options.parts and (solved := [known for known in instances if known["log10_Z"]]):
        marginals(folder, solved)


if __name__ == "__main__":
    main()
