"""The options that say where a command's work runs. They reach it as `scheduler` and `threads`."""

from collections.abc import Callable
from typing import Any

import click

threads_option = click.option(
    "--threads", type=click.IntRange(1), metavar="N", help="The most threads to use.  [default: every CPU]"
)


def job_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --scheduler and --threads."""
    threads = click.option("--threads", type=click.IntRange(1), help="Jobs to run here at once.  [default: every CPU]")
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask scheduler's workers.")
    return scheduler(threads(command))
