"""The geometry of a picture, in pixels with y downwards. Signal flows from left to right, into boxes of targets."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knockon.drawing.arcs import Arcs
from knockon.drawing.diagram import Block, Link, View, components, diagram
from knockon.drawing.layers import Layered, arrange
from knockon.drawing.style import LOOKS, SIZES, shortened

SLIDE = 1280, 720  # the shape to aim for
PART_SPACE, PANEL_SPACE = 26, 56
BOX_COLUMNS = 4
LAID_OUT = 300  # edges; past these, `place_all` puts genes on a grid

Point = tuple[float, float]


class Shape(NamedTuple):
    """A node, or a box of targets in rows of `columns`."""

    genes: tuple[int, ...]
    boxed: bool
    columns: int
    x: float
    y: float
    width: float
    height: float

    def places(self) -> list[Point]:
        """The centre of each gene's label."""
        rows = math.ceil(len(self.genes) / self.columns)
        cell = (self.width - 2 * SIZES.padding) / self.columns
        left, top = self.x + SIZES.padding + cell / 2, self.y + (self.height - (rows - 1) * SIZES.row) / 2
        cells = (divmod(index, self.columns) for index in range(len(self.genes)))
        return [(left + column * cell, top + row * SIZES.row) for row, column in cells]


class Line(NamedTuple):
    """Edges that look alike, from tail to head. The line is level at each point, and eases from one to the next."""

    edges: tuple[int, ...]
    points: list[Point]


class Picture(NamedTuple):
    shapes: list[Shape]
    lines: list[Line]
    width: float
    height: float


class _Part(NamedTuple):
    links: list[Link]
    layered: Layered


def lay_out(arcs: Arcs, view: View) -> Picture:
    """Draw each connected part, and stack the parts in as many panels as best fill a slide."""
    blocks, links = diagram(arcs, view)
    entering, leaving = Counter(link.right for link in links), Counter(link.left for link in links)
    ports = entering | Counter({block: lines // 3 for block, lines in leaving.items()})  # tails need less room
    headed = (link.left for link in links if link.backward or LOOKS[arcs.look[link.edges[0]]].tail != "none")
    ports |= Counter({block: leaving[block] for block in headed})
    shapes = [_sized(block, arcs.labels, ports[index]) for index, block in enumerate(blocks)]
    parts = []
    for members in components(len(blocks), links):
        own = [link for link in links if link.left in members]
        heights, boxes = {b: shapes[b].height for b in members}, {b for b in members if shapes[b].boxed}
        parts.append(_Part(own, arrange(heights, [link[:2] for link in own], boxes)))
    parts.sort(key=lambda part: (-max(part.layered.layer.values()), -part.layered.height))
    pictures = [_in_panels(shapes, parts, panels) for panels in range(1, min(len(parts), 3) + 1)]
    return min(pictures, key=lambda p: max(p.width / SLIDE[0], p.height / SLIDE[1], 0.6), default=Picture([], [], 0, 0))


def place_all(arcs: Arcs, edges: np.ndarray) -> np.ndarray:
    """One place for each gene: the picture of the most telling edges, and under it the other genes in rows."""
    ranked = arcs.ranked(arcs.mask(edges))
    picture, places = lay_out(arcs, View(ranked[:LAID_OUT])), np.full((len(arcs.labels), 2), np.nan)
    for shape in sorted(picture.shapes, key=lambda shape: not shape.boxed):
        places[list(shape.genes)] = shape.places()
    by_tail = edges[np.argsort(arcs.tail[edges], kind="stable")]
    genes = dict.fromkeys(np.c_[arcs.tail[by_tail], arcs.head[by_tail]].ravel().tolist())
    rest = [gene for gene in genes if np.isnan(places[gene, 0])]
    rows, columns = np.divmod(np.arange(len(rest)), math.isqrt(len(rest)) + 1)
    places[rest] = np.c_[columns * 12 * SIZES.letter, picture.height + (rows + 2) * 2 * SIZES.node]
    return places


def _sized(block: Block, labels: np.ndarray, ports: int) -> Shape:
    cell = SIZES.letter * max(3, *(len(shortened(labels[gene])) for gene in block.genes)) + SIZES.padding
    columns = max(min(len(block.genes), BOX_COLUMNS), math.isqrt(len(block.genes) // 2))
    height = SIZES.node + (math.ceil(len(block.genes) / columns) - 1) * SIZES.row
    return Shape(*block, columns, 0, 0, columns * cell + 2 * SIZES.padding, max(height, ports * SIZES.port))


def _in_panels(shapes: list[Shape], parts: list[_Part], count: int) -> Picture:
    """Fill panels one after the other, to about equal heights."""
    total = sum(part.layered.height + PART_SPACE for part in parts)
    panels, filled = defaultdict(list), 0.0
    for part in parts:
        panels[int(count * (filled + part.layered.height / 2) / total)].append(part)
        filled += part.layered.height + PART_SPACE
    placed: list[Shape] = []
    lines, left, height = [], 0.0, 0.0
    for panel in panels.values():
        columns, top = _columns(shapes, panel, left), 0.0
        for part in panel:
            moved = _placed(shapes, part.layered, columns, top)
            placed += moved.values()
            lines += _lines(moved, part, columns, top)
            top += part.layered.height + PART_SPACE
        left, height = max(right for _, right in columns.values()) + PANEL_SPACE, max(height, top - PART_SPACE)
    return Picture(placed, lines, left - PANEL_SPACE, height)


def _columns(shapes: list[Shape], panel: list[_Part], left: float) -> dict[int, tuple[float, float]]:
    """The left and right of each layer. The gap after a layer widens with its steepest line."""
    widths: dict[int, float] = defaultdict(float)
    climbs: dict[int, float] = defaultdict(float)
    for layer, y, chains, _ in (part.layered for part in panel):
        for node, index in layer.items():
            widths[index] = max(widths[index], shapes[node].width if node >= 0 else 0)
        for start, end in (step for chain in chains for step in pairwise(chain)):
            climbs[layer[start]] = max(climbs[layer[start]], abs(y[start] - y[end]))
    columns = {}
    for index in sorted(widths, reverse=True):
        columns[index] = left, left + widths[index]
        left += widths[index] + min(44 + climbs[index] / 4, 130)
    return columns


def _placed(
    shapes: list[Shape], layered: Layered, columns: dict[int, tuple[float, float]], top: float
) -> dict[int, Shape]:
    placed = {}
    for node in (node for node in layered.layer if node >= 0):
        shape, (left, right) = shapes[node], columns[layered.layer[node]]
        if shape.boxed and shape.columns >= BOX_COLUMNS:
            shape = shape._replace(width=right - left)
        x = left if shape.boxed else (left + right - shape.width) / 2
        placed[node] = shape._replace(x=x, y=top + layered.y[node] - shape.height / 2)
    return placed


def _lines(shapes: dict[int, Shape], part: _Part, columns: dict[int, tuple[float, float]], top: float) -> list[Line]:
    layer, y, chains, _ = part.layered
    starts = _ports(shapes, [(chain[0], y[chain[1]]) for chain in chains])
    ends = _ports(shapes, [(chain[-1], y[chain[-2]]) for chain in chains])
    lines = []
    for link, chain, start, end in zip(part.links, chains, starts, ends, strict=True):
        first, last = shapes[link.left], shapes[link.right]
        points = [(first.x + first.width, start), (columns[layer[link.left]][1] + SIZES.clearance, start)]
        points += [(x, top + y[bend]) for bend in chain[1:-1] for x in columns[layer[bend]]]
        points += [(columns[layer[link.right]][0] - SIZES.head, end), (last.x, end)]
        lines.append(Line(link.edges, points[::-1] if link.backward else points))
    return lines


def _ports(shapes: dict[int, Shape], ends: list[tuple[int, float]]) -> list[float]:
    """Spread the ends of lines down one side of their shapes, in the order of where the lines go."""
    sharing = defaultdict(list)
    for index in sorted(range(len(ends)), key=ends.__getitem__):
        sharing[ends[index][0]].append(index)
    ports = [0.0] * len(ends)
    for node, indices in sharing.items():
        shape = shapes[node]
        step = min(SIZES.port, (shape.height - 10) / max(len(indices) - 1, 1))
        for place, index in enumerate(indices):
            ports[index] = shape.y + shape.height / 2 + (place - (len(indices) - 1) / 2) * step
    return ports
