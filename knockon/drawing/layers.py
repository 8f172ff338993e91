"""Layered drawing of a small connected graph without cycles (Sugiyama, Tagawa and Toda, 1981). It knows no genes."""

import math
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from typing import NamedTuple

SWEEPS = 6
SPACE, LINE_SPACE = 14, 12  # between two nodes, and beside a line that passes through a layer
SLOPE = 32  # a long, flat drawing is spread out towards this height for each layer

_Neighbours = dict[int, list[int]]


class Layered(NamedTuple):
    """Negative nodes are the bends of links that pass through a layer."""

    layer: dict[int, int]  # counted back from the last, which is 0
    y: dict[int, float]  # of the centre, with the top of the drawing at 0
    chains: list[list[int]]  # the nodes that each link visits
    height: float


def arrange(heights: dict[int, float], links: list[tuple[int, int]], last: set[int]) -> Layered:
    """Place nodes of these heights so that links run from layer to layer, short, level and with few crossings.

    The last layer is kept for the nodes in `last`, from which no link leaves.
    """
    layer, chains = _layers(list(heights), links, last), []
    for left, right in links:
        passed = range(layer[left] - 1, layer[right], -1)
        bends = {-len(layer) - index: place for index, place in enumerate(passed)}
        layer |= bends
        chains.append([left, *bends, right])
    before, after = _neighbours([step for chain in chains for step in pairwise(chain)])
    rows = _ordered(layer, before, after)
    y = _levelled(rows, heights, before, after)
    air = min(max(SLOPE * (len(rows) - 3) / (max(y.values()) - min(y.values()) + 1), 1), 1.6)
    y = _straightened({node: air * value for node, value in y.items()}, rows, heights, after, air)
    top = min(y[node] - heights.get(node, 0) / 2 for node in y)
    bottom = max(y[node] + heights.get(node, 0) / 2 for node in y)
    return Layered(layer, {node: value - top for node, value in y.items()}, chains, bottom - top)


def _neighbours(links: list[tuple[int, int]]) -> tuple[_Neighbours, _Neighbours]:
    before, after = defaultdict(list), defaultdict(list)
    for left, right in links:
        before[right].append(left)
        after[left].append(right)
    return before, after


def _layers(nodes: list[int], links: list[tuple[int, int]], last: set[int]) -> dict[int, int]:
    """Each node as late as it can be, then earlier where that shortens its links."""
    before, after = _neighbours(links)
    order = list(TopologicalSorter({node: after[node] for node in nodes}).static_order())
    layer: dict[int, int] = {}
    for node in order:
        layer[node] = 0 if node in last else 1 + max((layer[other] for other in after[node]), default=0)
    for node in reversed(order):
        if node not in last and len(before[node]) > len(after[node]):
            layer[node] = min(layer[other] for other in before[node]) - 1
    return layer


def _ordered(layer: dict[int, int], before: _Neighbours, after: _Neighbours) -> list[list[int]]:
    """Sweep to and fro, sorting each layer by its neighbours' mean place and swapping pairs. Keep the best order."""
    rows = [[node for node in layer if layer[node] == index] for index in range(max(layer.values()) + 1)]
    place = {node: index for row in rows for index, node in enumerate(row)}

    def crossings(upper: int, lower: int, sides: tuple[_Neighbours, ...]) -> int:
        return sum(place[a] > place[b] for side in sides for a in side[upper] for b in side[lower])

    def swap_pairs(row: list[int]) -> None:
        for index in range(len(row) - 1):
            upper, lower = row[index : index + 2]
            if crossings(lower, upper, (before, after)) < crossings(upper, lower, (before, after)):
                row[index : index + 2] = lower, upper
                place[lower], place[upper] = index, index + 1

    orders = []
    for sweep in range(SWEEPS):
        side, walk = (before, rows[::-1]) if sweep % 2 else (after, rows)
        for row in walk:
            row.sort(key=lambda node: _mean(place, side[node] or [node]))
            place |= {node: index for index, node in enumerate(row)}
        for row in rows * 2:
            swap_pairs(row)
        count = sum(crossings(upper, lower, (after,)) for row in rows[1:] for upper, lower in combinations(row, 2))
        orders.append((count, [row.copy() for row in rows]))
        if not count and sweep:
            break
    return min(orders)[1]


def _levelled(
    rows: list[list[int]], heights: dict[int, float], before: _Neighbours, after: _Neighbours
) -> dict[int, float]:
    """Move each layer's nodes as near to their neighbours as their order and heights allow."""
    stacks = []
    for row in rows:
        offsets = [0.0]
        for upper, lower in pairwise(row):
            offsets.append(offsets[-1] + _apart(upper, lower, heights))
        stacks.append(dict(zip(row, offsets, strict=False)))
    y = {node: offset - max(stack.values()) / 2 for stack in stacks for node, offset in stack.items()}
    for stack in (stacks + stacks[::-1]) * SWEEPS:
        wishes = [_mean(y, before[node] + after[node]) - offset for node, offset in stack.items()]
        y |= {node: shift + stack[node] for node, shift in zip(stack, _rising(wishes), strict=True)}
    return y


def _straightened(
    y: dict[int, float], rows: list[list[int]], heights: dict[int, float], after: _Neighbours, air: float
) -> dict[int, float]:
    """Give a link's bends one height, except where it crosses another link's, and push the rest apart to make room."""
    run = {node: node for node in y}
    for row in rows[::-1]:
        steps = [(bend, after[bend][0]) for bend in row if bend < 0 and after[bend][0] < 0]
        lowest = -math.inf
        for bend, following in steps:
            if y[following] > lowest:
                run[following], lowest = run[bend], y[following]
    members = defaultdict(list)
    for node in y:
        members[run[node]].append(node)
    pairs = [(run[a], run[b], air * _apart(a, b, heights)) for row in rows for a, b in pairwise(row)]
    above, _ = _neighbours([pair[:2] for pair in pairs])
    order = TopologicalSorter({node: above[node] for node in members}).static_order()
    rank = {node: index for index, node in enumerate(order)}
    down, up = ({node: _mean(y, members[node]) for node in rank} for _ in range(2))
    for upper, lower, room in sorted(pairs, key=lambda pair: rank[pair[0]]):
        down[lower] = max(down[lower], down[upper] + room)
    for upper, lower, room in sorted(pairs, key=lambda pair: -rank[pair[1]]):
        up[upper] = min(up[upper], up[lower] - room)
    return {node: (down[run[node]] + up[run[node]]) / 2 for node in y}


def _apart(upper: int, lower: int, heights: dict[int, float]) -> float:
    """The least distance between the centres of neighbours in a layer."""
    return (heights.get(upper, 0) + heights.get(lower, 0)) / 2 + (SPACE if min(upper, lower) >= 0 else LINE_SPACE)


def _mean(values: dict, nodes: list[int]) -> float:
    return sum(map(values.__getitem__, nodes)) / len(nodes)


def _rising(values: list[float]) -> list[float]:
    """The nearest sequence that never falls, by pooling adjacent violators.

    >>> _rising([1, 4, 2, 5])
    [1.0, 3.0, 3.0, 5.0]
    """
    pools: list[tuple[float, int]] = []
    for value in values:
        total, size = value, 1
        while pools and pools[-1][0] * size > total * pools[-1][1]:
            earlier, more = pools.pop()
            total, size = total + earlier, size + more
        pools.append((total, size))
    return [total / size for total, size in pools for _ in range(size)]
