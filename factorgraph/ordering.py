"""Greedy elimination orders, under a cap on the size of a table."""

from typing import NamedTuple

import numpy as np

from factorgraph.flat import Flat
from jitkit import kernel


class Plan(NamedTuple):
    """Variable `v` is eliminated at `ranks[v]`, or never if that is -1, by a table of `entries[v]` entries.

    The table is over `v` and its separator, `members[firsts[v]:firsts[v] + counts[v]]`.
    """

    ranks: np.ndarray
    entries: np.ndarray
    firsts: np.ndarray
    counts: np.ndarray
    members: np.ndarray


class Rule(NamedTuple):
    """The arguments of `greedy_plan`."""

    most_bits: float
    priority: np.ndarray
    cut: np.ndarray


class Neighbours(NamedTuple):
    """Which variables share a table. `loads` is the `bits` of each variable and its `live` neighbours.

    Each variable's list starts at `heads` and goes through `cells` of (neighbour, next cell), of which `used[0]` are
    taken. `edges` is a hash table of the same pairs.
    """

    bits: np.ndarray
    loads: np.ndarray
    live: np.ndarray
    heads: np.ndarray
    cells: np.ndarray
    edges: np.ndarray
    used: np.ndarray


def greedy_plan(
    flat: Flat, sizes: np.ndarray, most_bits: float, priority: np.ndarray, cut: np.ndarray | None = None
) -> Plan:
    """Eliminate variables of these `sizes`, the one with the lowest `priority` plus bits of its table first.

    When every table would pass `most_bits`, stop; or, given `cut`, set aside the variable with the highest
    `cut * bits` and go on. Variables with one state, and those set aside, have no rank.
    """
    count, bits = len(sizes), np.log2(np.maximum(sizes, 1))
    rule = Rule(most_bits + 1e-6, priority, np.zeros(count) if cut is None else cut)
    room = 2 ** int(3 * flat.offsets[-1] + 256).bit_length()
    while True:
        lists = np.full(count, -1), np.empty((room, 2), np.int32), np.full(room, -1), np.zeros(1, np.int64)
        graph = Neighbours(bits, bits.copy(), bits > 0, *lists)
        firsts, counts = np.zeros((2, count), np.int64)
        plan = Plan(np.full(count, -1), np.zeros(count), firsts, counts, np.empty(room, np.int64))
        used = _order(flat, graph, rule, plan, np.full(2 * count + 2, np.inf), np.zeros(count + 1, np.int64))
        if used >= 0:
            return plan._replace(members=plan.members[:used].copy())
        room *= 4


@kernel
def _order(flat: Flat, graph: Neighbours, rule: Rule, plan: Plan, tree: np.ndarray, clique: np.ndarray) -> int:
    """Fill in the plan. Returns its number of members, or -1 if the graph ran out of room.

    `tree` is a tournament: leaf `count + v` holds the key of `v`, and each node the lower key of its two children.
    """
    count, rank, members = len(graph.bits), 0, 0
    for factor in range(len(flat.places)):
        length = 0
        for link in range(flat.offsets[factor], flat.offsets[factor + 1]):
            clique[length] = flat.variables[link]
            length += graph.live[clique[length]]
        if not _join(graph, clique, length):
            return -1
    length = count
    for v in range(count):
        clique[v] = v
    while True:
        for i in range(length):
            v, key = clique[i], np.inf
            if graph.live[v] and graph.loads[v] <= rule.most_bits:
                key = rule.priority[v] + graph.loads[v]
            elif graph.live[v] and rule.cut[v]:
                key = 1e12 + 1e15 / (1 + rule.cut[v] * graph.loads[v])
            node = count + v
            while node and tree[node] != key:
                tree[node], key, node = key, min(key, tree[node ^ 1]), node >> 1
        if tree[1] == np.inf:
            return members
        node = 1
        while node < count:
            node = 2 * node + (tree[2 * node] != tree[node])
        v = node - count
        length, cell, graph.live[v] = 0, graph.heads[v], False
        while cell >= 0:
            clique[length] = graph.cells[cell, 0]
            length, cell = length + graph.live[clique[length]], graph.cells[cell, 1]
        for i in range(length):
            graph.loads[clique[i]] -= graph.bits[v]
        if graph.loads[v] <= rule.most_bits:
            plan.ranks[v], plan.entries[v], plan.firsts[v], plan.counts[v] = rank, 2 ** graph.loads[v], members, length
            for i in range(length):
                plan.members[members + i] = clique[i]
            rank, members = rank + 1, members + length
            if not _join(graph, clique, length):
                return -1
        clique[length], length = v, length + 1


@kernel(forceinline=True)
def _join(graph: Neighbours, clique: np.ndarray, length: int) -> bool:
    """Make these variables all neighbours of each other. Returns whether there was room."""
    mask = len(graph.edges) - 1
    if graph.used[0] + length * length > mask:
        return False
    for i in range(length):
        for j in range(i):
            a, b = min(clique[i], clique[j]), max(clique[i], clique[j])
            edge = a << 32 | b
            place = (edge * 0x2545F4914F6CDD1D >> 33) & mask
            while graph.edges[place] != edge and graph.edges[place] >= 0:
                place = (place + 1) & mask
            if graph.edges[place] < 0:
                graph.edges[place] = edge
                for one, other in ((a, b), (b, a)):
                    graph.cells[graph.used[0], 0], graph.cells[graph.used[0], 1] = other, graph.heads[one]
                    graph.heads[one] = graph.used[0]
                    graph.used[0] += 1
                    graph.loads[one] += graph.bits[other]
    return True
