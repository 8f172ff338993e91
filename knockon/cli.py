"""The command line. Each module of `knockon.commands` with a public name holds one `command`."""

import atexit
import gc
import logging
import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from knockon import commands
from knockon.errors import InputError


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Finds the commands, and turns the user's errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"knockon.commands.{name}").command if name in self.list_commands(ctx) else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise Refusal(str(error)) from error
        except MemoryError as error:
            raise Refusal(f"There is not enough memory ({error}). Give less input, or a lower --max-length.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="knockon")
@click.option("--quiet", "-q", is_flag=True, help="Print warnings only, not progress.")
def main(quiet: bool) -> None:
    """Find which edges of a physical network carry the effects of a knockout screen, which way, and with what sign.

    Start with: knockon demo --out demo
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # BLAS is held to one thread, and idle ones would spin.
    gc.set_threshold(100_000)  # Imports make many objects and no garbage,
    atexit.register(gc.freeze)  # and none needs collecting at the end.
    logging.basicConfig(format="%(message)s", force=True)
    logging.getLogger("knockon").setLevel(logging.WARNING if quiet else logging.INFO)
