from typing import Any

import click

import knockon
from knockon.commands._jobs import threads_option


@click.command()
@click.argument("result", metavar="DIR", type=click.Path())
@click.option("-n", "--batch", "n", default=10, type=click.IntRange(1), help="How many knockouts to suggest.")
@click.option("--candidates", type=click.Path(), help="A list of the genes that you could delete.  [default: all]")
@click.option("--measured", type=click.Path(), help="A list of the genes that you would measure.  [default: all]")
@click.option("--out", type=click.Path(), metavar="FILE", help="Write the table here, not to standard output.")
@threads_option
def command(**options: Any) -> None:
    """Say which genes to knock out next.

    Ranks the untested knockouts by the bits that each is expected to give about the undecided edges of the result in
    DIR, beyond what those above it give. So the first N rows are the batch of N to make.
    """
    from knockon.files import write_table

    table = knockon.suggest(**options)
    if options["out"] is None:
        write_table(table)
