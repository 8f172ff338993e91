"""The options that describe a simulation, one for each field of `Scenario`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from knockon.commands._inputs import network_options
from knockon.scenario import GENERATORS, Scenario

Command = Callable[..., Any]


def scenario_options(*, repeatable: bool) -> Callable[[Command], Command]:
    """Add --network and the settings. One that the user leaves out arrives as None, or as () if repeatable."""

    def decorate(command: Command) -> Command:
        for setting in reversed(fields(Scenario)):
            default = " and ".join(GENERATORS) if repeatable and setting.name == "generator" else setting.default
            command = click.option(
                f"--{setting.name.replace('_', '-')}",
                type=click.Choice(GENERATORS) if setting.name == "generator" else setting.type,
                multiple=repeatable,
                help=f"{setting.metadata['meaning']}  [default: {default}]",
            )(command)
        own = click.option("--network", metavar="FILE", help="Your own network, in place of a generated one.")
        return own(network_options(command))

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that have a value."""
    return {name: value for name, value in options.items() if value not in (None, ())}
