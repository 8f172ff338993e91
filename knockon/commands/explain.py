from typing import Any

import click

import knockon


@click.command("explain", short_help="Say why an edge got its call, or what explains an effect.")
@click.argument("result", metavar="DIR")
@click.argument("first", metavar="GENE")
@click.argument("second", metavar="[OTHER]", required=False)
@click.option("--only", type=click.Choice(["edge", "effect"]), help="Explain just one of the two.")
@click.option("--top", default=10, metavar="N", help="The most rows in each list.")
def command(**arguments: Any) -> None:
    """Say why an edge got its call, which paths explain an effect, or where a gene went.

    With two genes, it explains the edges between them and the effect of perturbing GENE on OTHER. GENE may then be a
    double mutant, such as FUS3+KSS1, or the name of an experiment. DIR is the result folder of infer or demo.
    """
    click.echo(knockon.explain(**arguments).text)
