from typing import Any

import click

import knockon
from knockon.commands._jobs import threads_option


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--out", required=True, metavar="DIR", help="The folder to write.")
@click.option("--genes", metavar="FILE", help="The genes to analyse.  [default: the GMT's, or the 2,000 most variable]")
@click.option("--gmt", metavar="FILE", help="Pathways: a name, a description and the genes on each line.")
@click.option("--pathway", metavar="NAME", help="List this pathway's cross-talks. Part of its name will do.")
@click.option("--log/--no-log", "take_logs", default=None, help="Take log2(x + 1).  [default: if the scale is linear]")
@click.option("--density", default=0.2, metavar="SHARE", help="Link this share of pairs, the most correlated.")
@click.option("--min-correlation", type=float, metavar="R", help="Instead, link all pairs whose |r| reaches this.")
@click.option("--min-probability", default=0.5, metavar="P", help="A rewired pair is this probable in one condition,")
@click.option("--min-ratio", default=10.0, metavar="X", help="and this many times less so in the other.")
@click.option("--own-link/--no-own-link", default=True, help="It must itself be linked in just the first of those.")
@click.option("--permutations", default=199, metavar="N", help="Repeats with permuted condition labels.")
@click.option("--chains", default=4, metavar="N", help="Chains to run side by side.")
@click.option("--max-sweeps", default=32_000, metavar="N", help="The most sweeps that a chain may take to converge.")
@click.option("--seed", default=0, metavar="N", help="The same seed gives the same tables.")
@threads_option
def command(**options: Any) -> None:
    """Find gene pairs linked in one condition and not the other.

    A and B are two expression tables, with genes in rows and samples in columns, or two networks.
    """
    click.echo(knockon.rewire(**options).summary)
