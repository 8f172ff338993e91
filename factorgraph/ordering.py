"""Elimination orders: greedy ones under a cap on the size of a table, and the best of several for each component."""

from typing import NamedTuple

import numpy as np

from factorgraph.flat import Flat, Incidence
from jitkit import kernel

# Exact elimination may take this many entries in one table, and in all: about 1 GB and a few seconds.
MOST_BITS = 25.0
MOST_ENTRIES = 2.0**28
_MOST_TRIES = 60
# Table entries that could be eliminated in the time that ordering takes for one link.
_ENTRIES_PER_LINK = 2000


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
    fill: float
    size: float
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
    flat: Flat,
    sizes: np.ndarray,
    most_bits: float,
    priority: np.ndarray,
    *,
    fill: float = 0.0,
    size: float = 0.0,
    cut: np.ndarray | None = None,
) -> Plan:
    """Eliminate variables of these `sizes`, lowest `priority + fill * edges added + size * bits of the table` first.

    When every table would pass `most_bits`, stop; or, given `cut`, set aside the variable with the highest
    `cut * bits` and go on. Variables with one state, and those set aside, have no rank.
    """
    count, bits = len(sizes), np.log2(np.maximum(sizes, 1))
    rule = Rule(most_bits + 1e-6, priority, fill, size, np.zeros(count) if cut is None else cut)
    room = 2 ** int(2 * flat.offsets[-1] + 16).bit_length()
    while True:
        lists = np.full(count, -1), np.empty((room, 2), np.int32), np.full(room, -1), np.zeros(1, np.int64)
        graph = Neighbours(bits, bits.copy(), bits > 0, *lists)
        firsts, counts = np.zeros((2, count), np.int64)
        plan = Plan(np.full(count, -1), np.zeros(count), firsts, counts, np.empty(room, np.int64))
        used = _order(flat, graph, rule, plan, np.full(2 * count + 2, np.inf), *np.zeros((2, count + 64), np.int64))
        if used >= 0:
            return plan._replace(members=plan.members[:used].copy())
        room *= 4


def exact_plan(flat: Flat, incidence: Incidence, sizes: np.ndarray, most_entries: float) -> tuple[Plan, np.ndarray]:
    """A plan for as many components as fit in `most_entries`, cheapest first, and which variables are left out."""
    count, random = len(sizes), np.random.default_rng(0)
    best = greedy_plan(flat, sizes, MOST_BITS, np.zeros(count), size=1.0)
    try_cost = _ENTRIES_PER_LINK * (len(flat.variables) + 100)
    if np.all((best.ranks >= 0) | (sizes < 2)) and best.entries.sum() < min(try_cost, most_entries):
        return best, np.zeros(count, bool)
    components, visits = _breadth_first(flat, incidence, sizes, np.arange(count))

    def costs_of(plan: Plan) -> np.ndarray:
        return np.bincount(components, np.where((plan.ranks < 0) & (sizes > 1), np.inf, plan.entries), count)

    costs = costs_of(best)
    for attempt in range(min(_MOST_TRIES, int(most_entries / try_cost))):
        if attempt * try_cost > costs.sum():
            break
        if attempt % 8 == 1:  # A sweep from the far end suits lattices.
            visits = _breadth_first(flat, incidence, sizes, np.argsort(-visits))[1]
            plan = greedy_plan(flat, sizes, MOST_BITS, visits.astype(float))
        else:
            plan = greedy_plan(flat, sizes, MOST_BITS, random.random(count) * (1 + attempt % 3), fill=1.0, size=0.1)
        better = (costs_of(plan) < costs)[components]
        plan = plan._replace(firsts=plan.firsts + len(best.members))
        merged = [np.where(better, new, old) for new, old in zip(plan[:-1], best[:-1], strict=True)]
        best = Plan._make([*merged, np.append(best.members, plan.members)])
        costs = costs_of(best)
    cheapest = np.argsort(costs, kind="stable")
    hard = np.isin(components, cheapest[np.cumsum(costs[cheapest]) > most_entries])
    return best._replace(ranks=np.where(hard, -1, best.ranks)), hard


@kernel
def _breadth_first(
    flat: Flat, incidence: Incidence, sizes: np.ndarray, roots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each variable's component, named by its root, and when it was visited. Variables with one state join nothing."""
    components, visits, queue = np.full(len(sizes), -1), np.full(len(sizes), -1), np.full(len(sizes), -1)
    head, tail = 0, 0
    for root in roots:
        if components[root] < 0:
            components[root], queue[tail] = root, root
            tail += 1
        while head < tail:
            variable = queue[head]
            visits[variable] = head
            head += 1
            for own in range(incidence.bounds[variable], incidence.bounds[variable + 1]):
                factor = incidence.factors[own]
                for link in range(flat.offsets[factor], flat.offsets[factor + 1]):
                    other = flat.variables[link]
                    if components[other] < 0 and sizes[other] > 1 and sizes[variable] > 1:
                        components[other], queue[tail] = root, other
                        tail += 1
    return components, visits


@kernel
def _order(
    flat: Flat, graph: Neighbours, rule: Rule, plan: Plan, tree: np.ndarray, clique: np.ndarray, near: np.ndarray
) -> int:
    """Fill in the plan. Returns its number of members, or -1 if the graph ran out of room.

    `tree` is a tournament: leaf `count + v` holds the key of `v`, and each node the lower key of its two children.
    """
    count, rank, members = len(graph.bits), 0, 0
    for factor in range(len(flat.places)):
        length = 0
        for link in range(flat.offsets[factor], flat.offsets[factor + 1]):
            clique[length] = flat.variables[link]
            length += graph.live[clique[length]]
        if _join(graph, clique, length, np.True_) < 0:
            return -1
    length = count
    for v in range(count):
        clique[v] = v
    while True:
        for i in range(length):
            v, key = clique[i], np.inf
            if graph.live[v] and graph.loads[v] <= rule.most_bits:
                key = rule.priority[v] + rule.size * graph.loads[v]
                if rule.fill:
                    key += rule.fill * _join(graph, near, _around(graph, v, near), np.False_)
            elif graph.live[v] and rule.cut[v]:
                key = 1e10 - rule.cut[v] * graph.loads[v]
            node = count + v
            while node and tree[node] != key:
                tree[node], key, node = key, min(key, tree[node ^ 1]), node >> 1
        if tree[1] == np.inf:
            return members
        node = 1
        while node < count:
            node = 2 * node + (tree[2 * node] != tree[node])
        v = node - count
        length, graph.live[v] = _around(graph, v, clique), False
        for i in range(length):
            graph.loads[clique[i]] -= graph.bits[v]
        if graph.loads[v] <= rule.most_bits:
            plan.ranks[v], plan.entries[v], plan.firsts[v], plan.counts[v] = rank, 2 ** graph.loads[v], members, length
            for i in range(length):
                plan.members[members + i] = clique[i]
            rank, members = rank + 1, members + length
            if _join(graph, clique, length, np.True_) < 0:
                return -1
        clique[length], length = v, length + 1


@kernel(forceinline=True)
def _around(graph: Neighbours, variable: int, out: np.ndarray) -> int:
    """List a variable's live neighbours, and return their number."""
    length, cell = 0, graph.heads[variable]
    while cell >= 0:
        out[length] = graph.cells[cell, 0]
        length, cell = length + graph.live[out[length]], graph.cells[cell, 1]
    return length


@kernel(forceinline=True)
def _join(graph: Neighbours, clique: np.ndarray, length: int, adding: np.bool) -> int:
    """Count the edges that these variables lack, and add them if `adding`. Returns -1 if there is no room."""
    missing, mask = 0, len(graph.edges) - 1
    if adding and graph.used[0] + length * length > mask:
        return -1
    for i in range(length):
        for j in range(i):
            a, b = min(clique[i], clique[j]), max(clique[i], clique[j])
            edge = a << 32 | b
            place = (edge * 0x2545F4914F6CDD1D >> 33) & mask
            while graph.edges[place] != edge and graph.edges[place] >= 0:
                place = (place + 1) & mask
            missing += graph.edges[place] < 0
            if adding and graph.edges[place] < 0:
                graph.edges[place] = edge
                for one, other in ((a, b), (b, a)):
                    graph.cells[graph.used[0], 0], graph.cells[graph.used[0], 1] = other, graph.heads[one]
                    graph.heads[one] = graph.used[0]
                    graph.used[0] += 1
                    graph.loads[one] += graph.bits[other]
    return missing
