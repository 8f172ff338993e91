from typing import Any

import click

import knockon
from knockon.commands._inputs import study_inputs
from knockon.commands._model import model_options, result_options, show


@click.command("infer")
@result_options
@model_options
@study_inputs
def command(out: str, **options: Any) -> None:
    """Call the signs and directions of NETWORK's edges from a screen.

    NETWORK has the columns source, target and type (pd or pp), or is a SIF file or a database download. EFFECTS has
    knockout, gene, log_ratio and p_value, or is a folder with one differential expression table for each knockout.
    """
    show(knockon.infer(out=out, **options), out)
