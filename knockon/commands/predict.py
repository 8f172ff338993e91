from typing import Any

import click

import knockon
from knockon.commands._jobs import threads_option


@click.command()
@click.argument("result", metavar="DIR", type=click.Path())
@click.argument("pairs", type=click.Path())
@click.option("--out", type=click.Path(), metavar="FILE", help="Write the table here, not to standard output.")
@threads_option
def command(**options: Any) -> None:
    """Say how likely each knockout is to lower or raise each gene.

    PAIRS has the columns knockout and gene, and optionally perturbation (loss or gain) and experiment. Each row gets
    p_down, p_none and p_up from the result in DIR. The knockout need never have been made, and may be FUS3+KSS1.
    """
    from knockon.files import write_table

    table = knockon.predict(**options)
    if options["out"] is None:
        write_table(table)
