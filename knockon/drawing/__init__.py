"""Pictures of a result: which edges to show, where to put them, and how they look."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from knockon.drawing import selection
from knockon.drawing.arcs import Arcs
from knockon.drawing.diagram import View
from knockon.drawing.layout import place_all
from knockon.errors import InputError
from knockon.read import find_genes
from knockon.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["choose", "coordinates", "plot"]

FORMATS = ".svg", ".pdf", ".png"


def plot(
    result: Result, *, gene: str | None = None, submodel: int | None = None, file: str | Path | None = None
) -> "Figure":
    """Draw a gene's neighbourhood, a submodel, or else the confident core, and write it to `file` if one is given."""
    if file is not None and Path(file).suffix.lower() not in FORMATS:
        raise InputError(f"{file} names no figure format. End it with .svg, .pdf or .png.")
    from knockon.drawing.figure import draw, write

    arcs = Arcs.of(result)
    figure = draw(arcs, _chosen(result, arcs, gene, submodel))
    if file is not None:
        write(figure, file)
    return figure


def choose(result: Result, gene: str | None = None, submodel: int | None = None) -> np.ndarray:
    """The edges that `plot` shows, as rows of `result.edges`."""
    return _chosen(result, Arcs.of(result), gene, submodel).edges


def coordinates(result: Result, edges: np.ndarray) -> np.ndarray:
    """(genes, 2) one place for each gene on any number of edges, with y downwards; NaN for the other genes."""
    return place_all(Arcs.of(result), np.asarray(edges, int))


def _chosen(result: Result, arcs: Arcs, gene: str | None, submodel: int | None) -> View:
    if gene is not None and submodel is not None:
        raise InputError("A figure shows a gene's neighbourhood or a submodel. Give one of the two.")
    if gene is not None:
        view = selection.neighbourhood(arcs, find_genes(result.study, [gene])[0])
        if not len(view.edges):
            raise InputError(f"{gene} has no edge to another gene in the network. Choose another gene.")
        return view
    if submodel is None:
        return selection.core(arcs)
    last = arcs.submodel.max(initial=0)
    if submodel not in range(1, last + 1):
        known = f"Choose one from 1 to {last}." if last else "This result has none: draw the core or a gene."
        raise InputError(f"There is no submodel {submodel}. {known}")
    return selection.submodel(arcs, submodel)
