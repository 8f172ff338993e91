"""A result in the formats of other tools."""

from pathlib import Path

from knockon.drawing import FORMATS, plot
from knockon.errors import InputError
from knockon.exporting.cytoscape import write_cx2, write_sif
from knockon.exporting.factors import to_pgmpy, write_uai
from knockon.exporting.graphml import write_graphml
from knockon.exporting.networks import chosen_edges, to_networkx, write_carnival
from knockon.exporting.workbook import write_xlsx
from knockon.files import check_file
from knockon.result import Result, load

__all__ = ["export", "to_networkx", "to_pgmpy"]

_NETWORKS = {"cx2": write_cx2, "sif": write_sif, "graphml": write_graphml, "carnival": write_carnival}
_WHOLE_RESULTS = "xlsx", "uai"
_FIGURES = [suffix[1:] for suffix in FORMATS]


def export(
    result: Result | str | Path,
    out: str | Path,
    *,
    format: str | None = None,
    gene: str | None = None,
    submodel: int | None = None,
    called: bool = False,
    literal: bool = False,
) -> list[Path]:
    """Write a result for another tool, and return the files written.

    Args:
        result: A `Result`, or its folder.
        out: The file to write. SIF and UAI get tables beside it.
        format: cx2, sif, graphml, carnival, xlsx, uai, svg, pdf or png. By default, the suffix of `out`.
        gene: Only this gene's neighbourhood.
        submodel: Only this submodel.
        called: Only the edges that have a call.
        literal: As UAI, the published model with every variable of its paper.
    """
    out, formats = Path(out), [*_NETWORKS, *_WHOLE_RESULTS, *_FIGURES]
    suffix = out.suffix[1:].lower()
    format = format or suffix
    if format not in formats:
        raise InputError(
            f"Cannot tell what to write to {out}. Give --format, or a suffix, out of: {', '.join(formats)}."
        )
    if suffix != format and (format in _FIGURES or suffix in formats):
        raise InputError(f"{out} is not a name for a {format} file. Change its suffix or the format.")
    check_file(out)
    if format in _WHOLE_RESULTS and (called or gene is not None or submodel is not None):
        raise InputError(f"The {format} export holds the whole result. Leave out --gene, --submodel and --called.")
    if format in _FIGURES and called:
        raise InputError("A figure shows the confident core, a --gene or a --submodel. Leave out --called.")
    if literal and format != "uai":
        raise InputError("--literal is for the uai format alone. Leave it out.")

    result = load(result)
    if format in _NETWORKS:
        return _NETWORKS[format](result, chosen_edges(result, gene, submodel, called), out)
    if format in _WHOLE_RESULTS:
        return write_xlsx(result, out) if format == "xlsx" else write_uai(result, out, literal)
    plot(result, gene=gene, submodel=submodel, file=out)
    return [out]
