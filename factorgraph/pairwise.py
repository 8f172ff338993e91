"""Many pairs of variables that share one table."""

from numpy.typing import ArrayLike

from factorgraph.arrays import as_logs
from factorgraph.tables import Tables


class Pairwise(Tables):
    """A factor `log_table[x, y]` for each row (x, y) of `pairs`. `log_table` may be changed in place between sweeps."""

    def __init__(self, pairs: ArrayLike, log_table: ArrayLike) -> None:
        self.log_table = as_logs(log_table)
        super().__init__(pairs, self.log_table)
