from typing import Any

import click

import knockon
from knockon.commands._scenario import given, scenario_options


@click.command()
@click.option("--out", required=True, type=click.Path(), metavar="DIR", help="The folder to write.")
@scenario_options(repeatable=False)
@click.option("--seed", default=0, type=click.IntRange(0), help="The same seed gives the same tables.")
def command(**options: Any) -> None:
    """Make a network, a hidden truth and a knockout screen.

    Writes network.tsv and effects.tsv, which knockon infer reads, and truth.tsv to check its answers against.
    """
    knockon.simulate(**given(options))
