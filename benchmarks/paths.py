"""Path enumeration beside rustworkx and networkx, on the yeast screen's significant effects.

    python -m benchmarks.paths ../shared/data

The peers get a directed multigraph with each pp edge both ways, and one query for each knockout with all its targets.
They know nothing of the rule that a path ends on a pd edge, so each target is a separate node that only pd edges enter.
networkx answers an evenly spaced sample of the knockouts. Each count is checked against ours. All are timed on
one thread, in CPU seconds, with their graphs already built.
"""

import argparse
import time
from pathlib import Path

import networkx as nx
import numpy as np
import rustworkx as rx

from benchmarks.harness import heading, row
from jitkit import thread_limit
from knockon.candidates import Finder
from knockon.options import Options
from knockon.pairs import significant_pairs
from knockon.read import read_study

EVERY = {(3, "rustworkx"): 1, (3, "networkx"): 4, (4, "rustworkx"): 1, (4, "networkx"): 40}


def arcs_of(study):
    """Gene `g` as a target is node `g + genes`."""
    network, genes = study.network, len(study.genes)
    for a, b, is_pp in zip(network.source.tolist(), network.target.tolist(), network.is_pp, strict=True):
        if a != b:
            yield from [(a, b), (b, a)] if is_pp else [(a, b), (a, b + genes)]


def rustworkx(arcs, genes):
    graph = rx.PyDiGraph()
    graph.add_nodes_from(range(2 * genes))
    graph.add_edges_from_no_data(arcs)
    return lambda start, ends, length: rx.digraph_all_simple_paths(graph, start, ends, cutoff=length)


def networkx(arcs, genes):
    graph = nx.MultiDiGraph(arcs)
    graph.add_nodes_from(range(2 * genes))
    return lambda start, ends, length: list(nx.all_simple_paths(graph, start, ends, length))


def time_peer(ask, pairs, genes, length):
    """Seconds in the peer's own calls, and its number of paths that do not cross their target."""
    seconds = found = 0
    for experiment in np.unique(pairs.experiment):
        (start,), ends = pairs.experiments[experiment].genes, pairs.gene[pairs.experiment == experiment] + genes
        started = time.process_time()
        paths = ask(start, ends.tolist(), length)
        seconds += time.process_time() - started
        found += sum(path[-1] - genes not in path for path in paths)
    return seconds, found


def time_ours(finder, pairs):
    times = []
    for _ in range(5):
        started = time.process_time()
        found = len(finder.find(pairs).paths.steps)
        times.append(time.process_time() - started)
    return np.median(times), found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "yeast"
    study = read_study(folder / "network.tsv.gz", folder / "effects.tsv.gz")
    pairs, genes, arcs = significant_pairs(study), len(study.genes), list(arcs_of(study))
    heading("Length", "Peer", "Knockouts", "Paths", "pathfinding, s", "Peer, s", "Faster")
    for length in 3, 4:
        finder = Finder.of(study, Options("published", length, "ignore"))
        for peer in rustworkx, networkx:
            knockouts = np.unique(pairs.experiment)[:: EVERY[length, peer.__name__]]
            sample = pairs[np.isin(pairs.experiment, knockouts)]
            with thread_limit(1):
                ours, paths = time_ours(finder, sample)
            theirs, found = time_peer(peer(arcs, genes), sample, genes, length)
            if found != paths:
                raise SystemExit(f"{peer.__name__} found {found:,} paths, and pathfinding {paths:,}.")
            sizes = f"{len(knockouts)} of {len(np.unique(pairs.experiment))}", f"{paths:,}"
            row(length, peer.__name__, *sizes, f"{ours:.4f}", f"{theirs:.2f}", f"{theirs / ours:,.0f}x")


if __name__ == "__main__":
    main()
