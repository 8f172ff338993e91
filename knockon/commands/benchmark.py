from typing import Any

import click

import knockon
from knockon.commands._jobs import job_options
from knockon.commands._scenario import given, scenario_options


@click.command()
@click.option("--out", required=True, type=click.Path(), metavar="DIR", help="The folder to write.")
@scenario_options(repeatable=True)
@click.option(
    "--method",
    "methods",
    multiple=True,
    help="calibrated, published, direct-effect, regulator-mean or deleted-end.  [default: all]",
)
@click.option("--replicates", default=3, type=click.IntRange(1), help="Simulations of each combination.")
@click.option("--seed", default=0, type=click.IntRange(0), help="The first replicate's seed.")
@click.option("--max-length", type=int, help="Edges per path.  [default: as in knockon infer]")
@job_options
def command(**options: Any) -> None:
    """Score each method on a grid of simulations.

    Repeat an option to try several values, as in --noise 0.1 --noise 0.3. Prints a summary, and writes tables and
    plots. After an interruption, the same command carries on where it stopped.
    """
    result = knockon.benchmark(**given(options))
    click.echo(result.summary().to_string(index=False, float_format="{:.2f}".format, na_rep=""))
