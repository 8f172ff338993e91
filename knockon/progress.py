"""Progress on long work. Messages go to the "knockon" logger; bars show when it is set to INFO, on a terminal."""

import logging
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

log = logging.getLogger("knockon")


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Yield the items, with a bar on standard error once they have taken a second."""
    return tqdm(
        items, description, total, leave=False, delay=1, disable=None if log.isEnabledFor(logging.INFO) else True
    )
