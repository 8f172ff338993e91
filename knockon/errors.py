"""The errors that are the user's to fix. The command line prints them without a traceback and exits with status 2."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, table or option cannot be used. The message names the place, the cause and the remedy."""


class TooLargeError(InputError):
    """The problem is past a stated limit. The message gives the estimate and the options."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, so that its absence names the extra that brings it."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{error.name} is not installed. It comes with knockon's '{extra}' extra: "
            f'in the knockon checkout, run pip install ".[{extra}]"'
        ) from error
