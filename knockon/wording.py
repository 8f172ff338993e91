"""Counts and lists for messages."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """A number with its noun.

    >>> count(1, "edge"), count(1200, "edge")
    ('1 edge', '1,200 edges')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names.

    >>> listing("ABCD", 2)
    'A, B and 2 more'
    """
    names = list(names)
    return ", ".join(name[:80] for name in names[:most]) + (f" and {len(names) - most:,} more" * (len(names) > most))
