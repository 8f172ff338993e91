"""From edges to a diagram without cycles, in which a regulator's targets share a box and one line.

A gene is a node where it passes signal on, and is listed in a box where it is only transcribed. One that feeds back
on its own regulator is both, so that signal can always flow from left to right.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from knockon.drawing.arcs import Arcs

FEW_SHARED = 3  # boxes of targets with several regulators; past this, small ones are listed under each regulator


class View(NamedTuple):
    """What a picture is to show."""

    edges: np.ndarray
    caption: str = ""  # says what was left out
    centre: int | None = None  # a gene that is always a node
    listed: frozenset[int] = frozenset()  # protein-DNA edges that always end in a box


class Block(NamedTuple):
    genes: tuple[int, ...]
    boxed: bool


class Link(NamedTuple):
    left: int  # a block
    right: int
    edges: tuple[int, ...]
    backward: bool = False  # it closes a cycle, so its head is on the left


def diagram(arcs: Arcs, view: View) -> tuple[list[Block], list[Link]]:
    """Blocks, and links that form no cycle when read from left to right."""
    edges, _, centre, listed = view
    proteins = sorted(_proteins(arcs, edges) | ({centre} if centre is not None else set()))
    regulating, relaying = _proteins(arcs, edges[~arcs.is_pp[edges]]), _proteins(arcs, edges[arcs.used[edges]])
    block = {gene: index for index, gene in enumerate(proteins)}
    below = [1 << index for index in range(len(proteins))]  # as bits, the blocks that each leads to
    links, regulators, distance = [], defaultdict(list), _distances(arcs, edges)
    for edge in edges[np.lexsort([~arcs.directed[edges], ~arcs.used[edges], ~arcs.is_pp[edges]])].tolist():
        tail, head = int(arcs.tail[edge]), int(arcs.head[edge])
        if not arcs.directed[edge] and distance.get(tail, 0) < distance.get(head, 0):
            tail, head = head, tail
        to_node = arcs.is_pp[edge] or head == centre or head in regulating or (arcs.used[edge] and head in relaying)
        left, right = block[tail], block[head] if to_node and edge not in listed else None
        backward = right is not None and bool(below[right] >> left & 1)
        if right is None or (backward and not arcs.is_pp[edge]):
            regulators[head].append((left, int(arcs.look[edge]), edge))
            continue
        if backward:
            left, right = right, left
        below = [reach | below[right] if reach >> left & 1 else reach for reach in below]
        links.append(Link(left, right, (edge,), backward))

    blocks = [Block((gene,), False) for gene in proteins]
    for inputs, targets in _boxes(regulators).items():
        genes = sorted(targets, key=lambda gene: arcs.labels[gene])
        for place, (left, _) in enumerate(inputs):
            links.append(Link(left, len(blocks), tuple(targets[gene][place] for gene in genes)))
        blocks.append(Block(tuple(genes), True))
    return blocks, links


def components(blocks: int, links: list[Link]) -> list[list[int]]:
    """The blocks of each connected part."""
    part = [[block] for block in range(blocks)]
    for link in links:
        if part[link.left] is not part[link.right]:
            joined = part[link.left] + part[link.right]
            for block in joined:
                part[block] = joined
    return [sorted(members) for block, members in enumerate(part) if members[0] == block]


def _proteins(arcs: Arcs, edges: np.ndarray) -> set[int]:
    return {*arcs.tail[edges].tolist(), *arcs.head[edges[arcs.is_pp[edges]]].tolist()}


def _distances(arcs: Arcs, edges: np.ndarray) -> dict[int, int]:
    """Protein-protein steps from each gene to a regulator. An edge with no direction is laid towards the nearest."""
    distance = dict.fromkeys(arcs.tail[edges[~arcs.is_pp[edges]]].tolist(), 0)
    pairs = np.c_[arcs.tail[edges], arcs.head[edges]][arcs.is_pp[edges]]
    steps = [*pairs.tolist(), *pairs[:, ::-1].tolist()]
    while found := {far: distance[near] + 1 for near, far in steps if near in distance and far not in distance}:
        distance |= found
    return distance


_Inputs = tuple[tuple[int, int], ...]  # each regulator's block, and the look of its edge


def _boxes(regulators: dict[int, list[tuple[int, int, int]]]) -> dict[_Inputs, dict[int, list[int]]]:
    """Targets that are regulated alike, each with its edges."""
    ordered = {gene: sorted(found) for gene, found in regulators.items()}
    inputs = {gene: tuple(each[:2] for each in found) for gene, found in ordered.items()}
    shared = Counter(each for each in inputs.values() if len(each) > 1)
    kept = {each for each, size in shared.most_common(FEW_SHARED) if size >= 4 or len(shared) <= FEW_SHARED}
    boxes: dict[_Inputs, dict[int, list[int]]] = defaultdict(dict)
    for gene, found in ordered.items():
        for part in [found] if inputs[gene] in kept else [[each] for each in found]:
            boxes[tuple(each[:2] for each in part)][gene] = [edge for *_, edge in part]
    return dict(sorted(boxes.items()))
