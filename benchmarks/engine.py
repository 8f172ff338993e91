"""Loopy propagation beside PGMax: time per message, agreement, peak memory, and time from arrays to an answer.

    python -m benchmarks.engine

Each library gets a fresh process for each graph, held to the stated number of cores. Both run the same damped, parallel
sweeps. A message goes from one factor to one variable. Linux only.
"""

import argparse
import os
import time
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from benchmarks.harness import apart, heading, peak_megabytes, row

SWEEPS = 50
SEMIRINGS = {"max": 0.0, "sum": 1.0}  # With PGMax's temperatures.


class Problem(NamedTuple):
    unary: np.ndarray
    pairs: np.ndarray = np.zeros((0, 2), int)
    tables: np.ndarray = np.zeros(0)
    ors: np.ndarray = np.zeros((0, 0), int)
    ands: np.ndarray = np.zeros((0, 0), int)


class Measure(NamedTuple):
    first_answer: float
    megabytes: float
    sweep_seconds: dict[str, float]
    beliefs: dict[str, np.ndarray]


def grid(side, states):
    """Binary grids have a random table on each edge; others share a truncated linear one, as in stereo vision."""
    random, cells = np.random.default_rng(0), np.arange(side * side).reshape(side, side)
    pairs = np.concatenate([np.stack([c[:-1], c[1:]], -1).reshape(-1, 2) for c in (cells, cells.T)])
    distance = abs(np.arange(states)[:, None] - np.arange(states))
    tables = random.normal(0, 0.5, (len(pairs), 2, 2)) if states == 2 else -0.4 * np.minimum(distance, 4)
    return Problem(random.normal(size=(side * side, states)), pairs, tables)


def gates(count):
    """Half are ANDs of two leaves, and half are ORs of four of those ANDs. The output is last in each row."""
    random, half = np.random.default_rng(0), count // 2

    def rows(inputs, layer):
        distinct = np.cumsum(random.integers(1, half // inputs, (half, inputs)), axis=1) + np.arange(half)[:, None]
        return np.column_stack([distinct % half + layer * half, np.arange(half) + (layer + 1) * half])

    return Problem(random.normal(size=(3 * half, 2)), ands=rows(2, 0), ors=rows(4, 1))


PROBLEMS = {
    "5x5 binary grid": partial(grid, 5, 2),
    "100x100 binary grid": partial(grid, 100, 2),
    "50x50 16-label grid": partial(grid, 50, 16),
    "200,000 OR and AND": partial(gates, 200_000),
}


def ours():
    import factorgraph as fg

    def build(problem):
        graph = fg.FactorGraph()
        graph.add_unary(graph.add_variables(np.full(len(problem.unary), problem.unary.shape[1])), problem.unary)
        if len(problem.pairs):
            graph.add(fg.Tables(problem.pairs, problem.tables))
        else:
            graph.add(fg.Or(problem.ors[:, :-1], problem.ors[:, -1]))
            graph.add(fg.And(problem.ands[:, :-1], problem.ands[:, -1]))
        start = cache(lambda semiring: fg.Propagation(graph, fg.Semiring(semiring)))
        return lambda semiring: start(semiring).run(SWEEPS, 0.5, tolerance=0).beliefs.copy()

    return build


def pgmax():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import jax
    from pgmax import fgraph, fgroup, infer, vgroup

    def build(problem):
        variables = vgroup.NDVarArray(num_states=problem.unary.shape[1], shape=(len(problem.unary),))
        graph, named = fgraph.FactorGraph(variable_groups=variables), variables[:]

        def scopes(rows):
            return [[named[variable] for variable in scope] for scope in rows.tolist()]

        if len(problem.pairs):
            graph.add_factors(fgroup.PairwiseFactorGroup(scopes(problem.pairs), log_potential_matrix=problem.tables))
        else:
            graph.add_factors([fgroup.ORFactorGroup(scopes(problem.ors)), fgroup.ANDFactorGroup(scopes(problem.ands))])
        solver = infer.build_inferer(graph.bp_state, backend="bp")
        arrays = solver.init(evidence_updates={variables: problem.unary})

        @partial(jax.jit, static_argnums=1)
        def run(arrays, temperature):
            return solver.get_beliefs(solver.run(arrays, SWEEPS, 0.5, temperature))[variables]

        return lambda semiring: np.asarray(run(arrays, SEMIRINGS[semiring]))

    return build


def measure(library, name, cores):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])
    # On one core, CPU time is the wall time less what other programs took.
    clock = time.process_time if cores == 1 else time.perf_counter
    problem, started = PROBLEMS[name](), clock()
    run = library()(problem)
    answers = {"max": run("max")}
    first_answer, seconds, beliefs = clock() - started, {}, {}
    answers["sum"] = run("sum")
    for semiring in SEMIRINGS:
        logs, times = answers[semiring].reshape(problem.unary.shape), []
        while len(times) < 2 or sum(times) < 0.5:
            started = clock()
            run(semiring)
            times.append(clock() - started)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        seconds[semiring], beliefs[semiring] = min(times) / SWEEPS, weights / weights.sum(axis=1, keepdims=True)
    return Measure(first_answer, peak_megabytes(), seconds, beliefs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    options, totals = parser.parse_args(), []
    heading("Graph", "Cores", "Semiring", "factorgraph, ns a message", "PGMax", "Faster", "Largest belief difference")
    for name, make in PROBLEMS.items():
        problem = make()
        messages = problem.pairs.size + problem.ors.size + problem.ands.size
        apart(measure, ours, name, 1)  # Fills numba's cache, as any earlier use would have.
        for cores in options.cores if messages > 1000 else options.cores[:1]:
            mine, theirs = (apart(measure, library, name, cores) for library in (ours, pgmax))
            for semiring in SEMIRINGS:
                fast, slow = (side.sweep_seconds[semiring] / messages * 1e9 for side in (mine, theirs))
                difference = abs(mine.beliefs[semiring] - theirs.beliefs[semiring]).max()
                row(name, cores, semiring, f"{fast:.1f}", f"{slow:.1f}", f"{slow / fast:.1f}x", f"{difference:.0e}")
            if cores == options.cores[0]:
                totals.append((name, mine, theirs))
    heading("Graph", f"Import, build and {SWEEPS} sweeps, s", "PGMax", "Peak memory, MB", "PGMax")
    for name, *sides in totals:
        row(name, *(f"{side.first_answer:.2f}" for side in sides), *(f"{side.megabytes:.0f}" for side in sides))


if __name__ == "__main__":
    main()
