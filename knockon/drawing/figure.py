"""A picture as a matplotlib figure, with one unit of the axes to a pixel of the report."""

from base64 import b64encode
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path as Outline

from knockon.drawing.arcs import Arcs
from knockon.drawing.diagram import View
from knockon.drawing.layout import Picture, Point, Shape, lay_out
from knockon.drawing.style import COLOURS, FONTS, HEADS, LEGEND, LOOKS, SIZES, Look, shortened
from knockon.files import whole_file

POINTS = 72 / 96  # to a pixel
MARGIN, NARROWEST, SAMPLE = 16, 640, 34


def draw(arcs: Arcs, view: View) -> Figure:
    """The picture, a legend of what appears in it, and the caption."""
    picture = lay_out(arcs, view)
    figure, width = Figure(dpi=96), max(picture.width, NARROWEST)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    for line in picture.lines:
        _line(axes, line.points, LOOKS[arcs.look[line.edges[0]]])
    for shape in picture.shapes:
        _shape(axes, shape, [arcs.labels[gene] for gene in shape.genes], arcs.perturbed[shape.genes[0]])
    height = _legend(axes, arcs, picture, width) + SIZES.row if picture.lines else 0
    _text(axes, (0, height), view.caption, "soft")
    axes.set(xlim=(-MARGIN, width + MARGIN), ylim=(height + MARGIN, -MARGIN))
    figure.set_size_inches((width + 2 * MARGIN) / 96, (height + 2 * MARGIN) / 96)
    return figure


def write(figure: Figure, file: str | Path) -> None:
    """Write SVG, PDF or PNG, by the file's suffix."""
    with whole_file(file) as scratch:
        scratch.write_bytes(_rendered(figure, Path(file).suffix.lower()[1:]))


def svg_address(figure: Figure) -> str:
    """The figure as a data address, for the source of an image."""
    return "data:image/svg+xml;base64," + b64encode(_rendered(figure, "svg")).decode()


def _rendered(figure: Figure, kind: str) -> bytes:
    """With text that can be edited, and the same bytes every time."""
    undated, buffer = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind), BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "knockon", "pdf.fonttype": 42}):
        figure.savefig(buffer, format=kind, dpi=240, metadata=undated)
    return buffer.getvalue()


def _line(axes: Axes, points: list[Point], look: Look) -> None:
    points = list(points)
    for end, inner, head in ((0, 1, look.tail), (-1, -2, look.head)):
        (x, y), (outline, inset) = points[end], HEADS[head]
        way = 1 if x > points[inner][0] else -1
        if outline:
            corners = [(x + way * (dx - SIZES.clearance), y + dy) for dx, dy in outline]
            fill = "white" if head == "circle" else look.colour
            axes.add_artist(Polygon(corners, facecolor=fill, edgecolor=look.colour, linewidth=1.3 * POINTS, zorder=2))
            points[end] = x - way * (inset + SIZES.clearance), y
            points[inner] = way * min(way * points[inner][0], way * points[end][0]), y
    controls = [points[0]]
    for (x0, y0), (x1, y1) in pairwise(points):
        controls += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
    curve = Outline(controls, [Outline.MOVETO] + [Outline.CURVE4] * (len(controls) - 1))
    dashes = (0, [length / look.width for length in look.dashes]) if look.dashes else "solid"
    axes.add_artist(PathPatch(curve, fill=False, color=look.colour, linewidth=look.width * POINTS, linestyle=dashes))


def _shape(axes: Axes, shape: Shape, labels: list[str], perturbed: bool) -> None:
    dark = perturbed and not shape.boxed
    fill = COLOURS["box"] if shape.boxed else COLOURS["ink"] if dark else "white"
    border = "none" if shape.boxed else COLOURS["ink"]
    axes.add_artist(
        FancyBboxPatch(
            (shape.x, shape.y), shape.width, shape.height, "round,pad=0,rounding_size=6", fc=fill, ec=border, lw=POINTS
        )
    )
    for label, place in zip(labels, shape.places(), strict=True):
        _text(axes, place, shortened(label), "box" if dark else "ink", "center", italic=shape.boxed)


def _text(axes: Axes, place: Point, words: str, colour: str, align: str = "left", italic: bool = False) -> None:
    axes.text(
        place[0],
        place[1] + 0.35 * SIZES.font,
        words,
        color=COLOURS[colour],
        family=_FAMILY,
        size=SIZES.font * POINTS,
        style="italic" if italic else "normal",
        horizontalalignment=align,
        parse_math=False,
        usetex=False,
    )


def _legend(axes: Axes, arcs: Arcs, picture: Picture, width: float) -> float:
    """Draw the legend in rows under the picture, and return where it ends."""
    looks = {arcs.look[line.edges[0]] for line in picture.lines}
    entries: dict[str, Look | bool] = {words: sample for words, sample, codes in LEGEND if looks.intersection(codes)}
    if any(arcs.perturbed[shape.genes[0]] for shape in picture.shapes if not shape.boxed):
        entries["perturbed gene"] = False
    if any(shape.boxed for shape in picture.shapes):
        entries["target genes"] = True
    x, y = 0.0, picture.height + 38
    for words, sample in entries.items():
        room = SAMPLE + 30 + 0.46 * SIZES.font * len(words)
        if x + room > width + 20:
            x, y = 0, y + SIZES.node
        if isinstance(sample, Look):
            _line(axes, [(x, y), (x + SAMPLE / 2, y), (x + SAMPLE, y)], sample)
        else:
            _shape(axes, Shape((), sample, 1, x + 8, y - 8, SAMPLE - 8, 16), [], True)
        _text(axes, (x + SAMPLE + 6, y), words, "soft")
        x += room
    return y + SIZES.row / 2


_FAMILY = [*(font for font in FONTS if font in fontManager.get_font_names()), "sans-serif"]
