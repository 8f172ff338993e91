"""How long a solver may go on."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from factorgraph.errors import GraphError


class Budget:
    """Counts work, so that results repeat, or seconds if there is a time limit. A unit of work is about 1 ns."""

    def __init__(
        self, effort: float = 1.0, time_limit: float | None = None, progress: Callable[[], Any] | None = None
    ) -> None:
        if not 0 < effort < np.inf:
            raise GraphError(f"The effort must be above 0, not {effort}.")
        if time_limit is not None and not 0 < time_limit < np.inf:
            raise GraphError(f"The time limit must be a number of seconds above 0, not {time_limit}.")
        self.effort, self.time_limit = effort, time_limit
        self._started, self._work, self._progress = time.monotonic(), 0.0, progress

    def spend(self, work: float = 0) -> None:
        """Count a step of work, and report progress."""
        self._work += work
        if self._progress:
            self._progress()

    def late(self, share: float = 1.0) -> bool:
        """Whether this share of the time limit has gone."""
        return self.time_limit is not None and time.monotonic() - self._started > share * self.time_limit

    def over(self, usual_work: float) -> bool:
        """Whether the time is up or, without a limit, `usual_work` times the effort is done."""
        return self.late() if self.time_limit else self._work > usual_work * self.effort
