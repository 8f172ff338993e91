from typing import Any

import click

import knockon
from knockon.commands._inputs import network_options


@click.command(short_help="Give each edge a probability of existing.")
@click.argument("network")
@click.option("--out", required=True, metavar="FILE", help="The network to write, with one probability for each edge.")
@click.option("--plot", metavar="FILE", help="Also draw the result, as PNG, PDF or SVG.")
@click.option("--baseline", default=0.5, metavar="P", help="The probability of an edge that states none.")
@click.option("--evidence", multiple=True, metavar="COLUMN", help="Another column of likelihood ratios.")
@click.option(
    "--calibration",
    "calibrations",
    multiple=True,
    nargs=2,
    metavar="COLUMN FILE",
    help="A column of scores, and a table of score and its likelihood_ratio or probability.",
)
@click.option("--score", "scores", multiple=True, metavar="COLUMN", help="Scores to calibrate against --reference.")
@click.option("--reference", metavar="FILE", help="Known edges: source, target, and perhaps present (1 or 0).")
@click.option("--regulators", metavar="FILE", help="Samples in rows, and the edges' sources in columns.")
@click.option("--targets", metavar="FILE", help="The same samples in rows, and the edges' targets in columns.")
@click.option("--covariates", metavar="FILE", help="Samples in rows, and what to adjust for in columns.")
@click.option("--noise-variance", type=float, metavar="X", help="The residual variance.  [default: integrated out]")
@click.option("--effect-variance", default=0.25, metavar="X", help="The prior variance of a coefficient.")
@click.option("--scale/--no-scale", default=True, help="Give every gene a standard deviation of 1.")
@click.option("--names", metavar="FILE", help="Identifier, then name: matches the network's genes to the tables'.")
@network_options
def command(calibrations: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Give each edge a probability, from curated evidence and matched samples.

    The result is a network for knockon infer.
    """
    knockon.prior(calibrations=dict(calibrations), **options)
