"""The options of every command that fits a model. They reach it as the fields of `Options`."""

from collections.abc import Callable
from typing import Any, get_args

import click

from knockon.commands._jobs import threads_option
from knockon.options import Intermediates, ModelName, Options

_CONSTANTS = {
    "explaining_path": "a selected path that explains its effect",
    "failing_path": "a selected path that does not",
    "unused_path": "a path that is not selected",
    "unexplained_effect": "an effect with no selected path",
    "default_edge_ratio": "the presence of an edge that has no evidence",
}
_OPTIONS = [
    click.option("--model", type=click.Choice(get_args(ModelName)), default=Options.model, help="Which model to fit."),
    click.option(
        "--max-length", type=int, metavar="N", help="Edges per path.  [default: 2 to 5, by the number of paths]"
    ),
    click.option(
        "--intermediates",
        type=click.Choice(get_args(Intermediates)),
        help="What to do with a path through a gene whose own deletion leaves the target unchanged.  "
        "[default: soft; strict for the published model]",
    ),
    click.option("--redundant", multiple=True, metavar="A,B", help="Genes that stand in for each other. Repeatable."),
    click.option("--call-probability", default=Options.call_probability, metavar="P", help="What a call needs."),
    click.option("--hard-priors", is_flag=True, help="Never overturn a sign or direction that the network states."),
    click.option("--effort", default=Options.effort, metavar="X", help="Scales the search for the joint annotation."),
    click.option("--seed", default=Options.seed, metavar="N", help="The same input and seed give the same tables."),
    *(
        click.option(
            f"--{name.replace('_', '-')}",
            default=getattr(Options, name),
            metavar="X",
            help=f"Published weight of {what}.",
        )
        for name, what in _CONSTANTS.items()
    ),
]


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the model's options."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def result_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --out and --threads."""
    out = click.option("--out", required=True, metavar="DIR", help="The result folder: new, or an earlier result.")
    return out(threads_option(command))


def show(result: Any, out: str) -> None:
    """Print a result's summary and where it went."""
    click.echo(f"{result.summary()}\n{'Written':<11}{click.format_filename(out)}; start with its report.html")
