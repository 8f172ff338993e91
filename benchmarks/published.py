"""The published model: scores and calls against HiGHS, the solver beside HiGHS and PGMax, and streaming at scale.

    python -m benchmarks.published ../shared/data [scores] [highs] [pgmax] [scale] [streaming]

Name the tables to print; each takes up to about three minutes. Times are wall seconds with numba's cache filled.
"""

import argparse
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.harness import apart, command, heading, peak_megabytes, row, timed
from benchmarks.published_peers import Program, pgmax_states, prepare_pgmax
from knockon import load
from knockon.candidates import Finder
from knockon.options import Options
from knockon.pairs import significant_pairs
from knockon.published import fit, fitting, restore
from knockon.read import read_study

PHEROMONE = [Path(files("knockon") / "example" / name) for name in ("network.tsv", "effects.tsv")]
SEEDS = 10
SOLVERS = "PGMax", "knockon"


def posed(study, length, rule, **options):
    finder, pairs = Finder.of(study, Options("published", length, rule, **options)), significant_pairs(study)
    return finder, pairs, finder.count(pairs)


def compiled(finder, pairs, counts):
    return restore(finder, {}).graph(finder.find(pairs[counts > 0], counts[counts > 0]))


def score_of(graph, states):
    """A peer's score. Self-loops, which the peers know nothing of, are absent."""
    return graph.score(np.where(graph.unary[graph.starts[:-1] + states] > -np.inf, states, 0))


def scores(yeast):
    """Scores over seeds. The calls of seed 0 are proven when the best annotation that breaks one scores less."""
    heading(
        "Problem",
        "Paths",
        "Fit, s",
        "Seed 0",
        f"Lowest and highest of {SEEDS} seeds",
        "Calls",
        "Best that breaks a call (HiGHS)",
    )
    studies = {"pheromone": read_study(*PHEROMONE), "yeast": read_study(*yeast)}
    for name, length, rule in (
        ("pheromone", 5, "strict"),
        ("pheromone", 5, "ignore"),
        ("yeast", 2, "strict"),
        ("yeast", 3, "strict"),
    ):
        problem = posed(studies[name], length, rule)
        fits, seconds = zip(
            *(timed(fit, *posed(studies[name], length, rule, seed=seed)) for seed in range(SEEDS)), strict=True
        )
        values, first, graph = [each.record["score"] for each in fits], fits[0].annotation, compiled(*problem)
        calls = first.sign != 0, (first.direction != 0) & studies[name].network.is_pp
        rival = "not tried"
        if problem[2].sum() < 2000:
            states, proven = Program(graph).solve(60, (first.state, *calls))
            rival = f"{score_of(graph, states):,.3f}" + ("" if proven else " (unproven)")
        spread = f"{min(values):,.3f} to {max(values):,.3f}"
        row(
            f"{name}, {length}, {rule}",
            f"{problem[2].sum():,}",
            f"{np.median(seconds):.2f}",
            f"{values[0]:,.3f}",
            spread,
            np.sum(calls),
            rival,
        )


def highs(yeast):
    problem = posed(read_study(*yeast), 3, "strict")
    found, seconds = min((timed(fit, *problem) for _ in range(2)), key=lambda run: run[1])
    graph = compiled(*problem)
    (states, _), theirs = timed(Program(graph).solve, 100 * seconds)
    heading("yeast, 3, strict", "Seconds", "Score")
    row("knockon, with its calls", f"{seconds:.2f}", f"{found.record['score']:,.1f}")
    row("HiGHS", f"{theirs:.0f}", f"{score_of(graph, states):,.1f}")


def from_files(solver, yeast, length, rule, cache):
    """Wall seconds, CPU seconds, peak megabytes and the score. Imports and the peer's scoring are not timed."""
    if solver == "PGMax":
        prepare_pgmax(cache)
    wall, cpu = time.perf_counter(), time.process_time()
    problem = posed(read_study(*yeast), length, rule)
    found = pgmax_states(graph := compiled(*problem)) if solver == "PGMax" else fit(*problem)
    cost = time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes()
    return *cost, score_of(graph, found) if solver == "PGMax" else found.record["score"]


def pgmax(yeast, problems=((3, "strict"), (3, "ignore"), (4, "strict")), runs=2):
    """Each solver's fastest of some fresh processes, taken in turns. After the first, compiled code is on disk."""
    heading("yeast", "Solver", "Files to annotation, s", "CPU s", "Peak MB", "Score", "Faster than PGMax")
    for length, rule in problems:
        with tempfile.TemporaryDirectory() as cache:
            turns = [[apart(from_files, each, yeast, length, rule, cache) for each in SOLVERS] for _ in range(runs)]
        fastest = [min(own) for own in zip(*turns, strict=True)]
        for solver, (wall, cpu, peak, score) in zip(SOLVERS, fastest, strict=True):
            figures = f"{wall:.2f}", f"{cpu:.2f}", f"{peak:,.0f}", f"{score:,.1f}", f"{fastest[0][0] / wall:.1f}x"
            row(f"{length}, {rule}", solver, *figures)


def scale(yeast):
    """The whole command, result folder included. Peak memory is as Linux reports it."""
    heading("knockon infer on yeast", "Threads", "Paths", "Seconds", "CPU seconds", "Peak memory, MB", "Score")
    for length, rule, threads in (3, "strict", 2), (4, "ignore", 2), (5, "ignore", 2), (5, "ignore", 1):
        with tempfile.TemporaryDirectory() as folder:
            options = f"--max-length={length}", f"--intermediates={rule}", f"--threads={threads}"
            cost = command("infer", *yeast, "--model=published", *options, f"--out={folder}/result")
            run = load(Path(folder) / "result").run
        row(f"{length}, {rule}", threads, f"{run['paths']:,}", cost.cells(), f"{run['fit']['score']:,.1f}")


def streaming(yeast, rules=("strict", "ignore")):
    """The full search against the streamed one, made to start from a sample of a tenth of the paths."""
    heading("yeast, length 4", "Route", "Fit, s", "Score", "Sign calls", "Direction calls")
    study = read_study(*yeast)
    for rule in rules:
        problem = posed(study, 4, rule)
        for route, held in ("held in memory", fitting.HELD_PATHS), ("streamed", problem[2].sum() // 10):
            with patch.object(fitting, "HELD_PATHS", held):
                found, seconds = timed(fit, *problem)
            calls = found.annotation.sign, found.annotation.direction[study.network.is_pp]
            row(rule, route, f"{seconds:.1f}", f"{found.record['score']:,.1f}", *map(np.count_nonzero, calls))


def main():
    tables = {each.__name__: each for each in (scores, highs, pgmax, scale, streaming)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=["scores"], metavar="TABLE", help=", ".join(tables))
    options = parser.parse_args()
    for name in options.tables:
        tables[name]([options.data / "yeast" / name for name in ("network.tsv.gz", "effects.tsv.gz")])


if __name__ == "__main__":
    main()
