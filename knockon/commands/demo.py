from typing import Any

import click

import knockon
from knockon.commands._model import model_options, result_options, show


@click.command("demo")
@result_options
@model_options
def command(out: str, **options: Any) -> None:
    """Run the yeast pheromone example from start to finish.

    Data: Hughes et al. 2000 and Lee et al. 2002, as assembled by Yeang, Ideker and Jaakkola 2004.
    """
    show(knockon.demo(out, **options), out)
