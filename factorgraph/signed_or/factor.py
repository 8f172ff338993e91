"""A factor that asks whether any of its paths is on, and with which sign."""

from dataclasses import dataclass, replace

import numpy as np

from factorgraph.arrays import offsets_of, spans
from factorgraph.errors import GraphError
from factorgraph.group import Group, Semiring
from factorgraph.signed_or.kernels import Factors
from factorgraph.signed_or.messages import PathMessages
from factorgraph.signed_or.position import conditionals, position
from factorgraph.signed_or.search import Search
from factorgraph.signed_or.values import evaluate


@dataclass(eq=False)
class SignedOr(Group):
    """Soft ORs over signed paths, with messages in time linear in the paths' total length.

    A variable's state 0 is absent. After it come one or two lanes, each a plus state and a minus state. A path is a
    row of steps `2 * variable + lane`, of distinct variables. It is valid when each variable is in its step's lane,
    and its sign is then the product of theirs. Each path has a hidden switch: a valid one is off or on with the
    weights of its class, and an invalid one is off with weight 1. The factor's table scores which signs are on.

    Each occurrence of a variable has its own message, so messages are exact when a factor's paths share no variable.
    Scores and tables are always exact. `weights` and `tables` may change between runs.
    """

    offsets: np.ndarray  # int64: factor `f` has the paths `offsets[f]:offsets[f + 1]`
    steps: np.ndarray  # int32 (paths, longest), padded at the end with -1
    classes: np.ndarray  # uint16 (paths,)
    weights: np.ndarray  # float64 (classes, plus or minus, off or on); not logs
    tables: np.ndarray  # float64 (factors, any plus on, any minus on); finite logs

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def check(self, cardinalities: np.ndarray) -> None:
        lanes = np.append((np.asarray(cardinalities)[:, None] >= [3, 5]).ravel(), True)  # the last is for the padding
        if self.steps.size and not (-1 <= self.steps.min() <= self.steps.max() < len(lanes) - 1):
            raise GraphError("A path steps on a variable that does not exist.")
        if not all(lanes[column].all() for column in self.steps.T):
            raise GraphError("A path steps on a lane that its variable lacks: one lane needs 3 states, two need 5.")
        spanned = self.offsets[0] == 0 and self.offsets[-1] == len(self.steps) and np.all(np.diff(self.offsets) >= 0)
        if not spanned or len(self.classes) != len(self.steps) or np.any(self.classes >= len(self.weights)):
            raise GraphError("Offsets must rise from 0 to the number of paths, and each path needs a class of weights.")
        if self.tables.shape != (len(self), 2, 2) or not np.isfinite(self.tables).all():
            raise GraphError("Each factor needs a 2x2 table of finite logs.")

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        factor = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        keys = np.unique((factor[:, None] << 32 | self.steps >> 1)[self.steps >= 0])
        return np.searchsorted(keys >> 32, np.arange(len(self) + 1)), keys & 0xFFFFFFFF

    def table(self, factor: int, starts: np.ndarray, semiring: Semiring) -> np.ndarray:
        alone, scope = self.part(np.array([factor]))
        shape = tuple(starts[scope + 1] - starts[scope])
        assignments = np.indices(shape).reshape(len(shape), int(np.prod(shape))).T
        return alone.evaluate(assignments, semiring).reshape(shape)

    def score(self, assignment: np.ndarray) -> float:
        return float(self.scores(assignment).sum())

    def scores(self, assignment: np.ndarray) -> np.ndarray:
        """Each factor's log value, with its switches at their best."""
        return self.evaluate(np.asarray(assignment)[None], Semiring.MAX)[0]

    def messages(self, starts: np.ndarray, semiring: Semiring) -> PathMessages:
        return PathMessages(self, starts, semiring)

    def add_conditionals(self, assignment: np.ndarray, starts: np.ndarray, logs: np.ndarray) -> None:
        logs[:] = conditionals(*position(self, logs, starts, assignment))

    def improve(
        self, assignment: np.ndarray, unary: np.ndarray, starts: np.ndarray, effort: float, seed: int
    ) -> np.ndarray:
        return Search(self, unary, starts, assignment, seed).anneal(effort)

    def part(self, factors: np.ndarray) -> tuple["SignedOr", np.ndarray]:
        """Some of the factors, made `compact`."""
        lengths = self.offsets[factors + 1] - self.offsets[factors]
        paths = spans(self.offsets[factors], lengths)
        some = SignedOr(offsets_of(lengths), self.steps[paths], self.classes[paths], self.weights, self.tables[factors])
        return some.compact()

    def compact(self) -> tuple["SignedOr", np.ndarray]:
        """The group over just the variables on its paths, numbered from 0, and which variables those are."""
        count = self.steps.max(initial=-1) // 2 + 1
        scope = np.flatnonzero(np.logical_or(*self.crossed(count).T))
        local = np.full((count + 1, 2), -1, np.int32)  # the last row is for the padding
        local[scope] = np.arange(2 * len(scope)).reshape(-1, 2)
        return replace(self, steps=local.ravel()[self.steps]), scope

    def crossed(self, variables: int) -> np.ndarray:
        """(variables, 2): whether any path steps on each lane."""
        crossed = np.zeros(2 * variables + 1, bool)
        crossed[self.steps] = True
        return crossed[:-1].reshape(-1, 2)

    def arrays(self, logs: bool) -> Factors:
        """The group as kernels take it, with its weights as `logs` or not."""
        weights = np.ascontiguousarray(self.weights, float)
        with np.errstate(divide="ignore"):
            weights = np.log(weights) if logs else weights
        tables = np.ascontiguousarray(self.tables.reshape(-1, 4), float)
        return Factors(self.offsets, self.steps, self.classes, weights, tables)

    def evaluate(self, assignments: np.ndarray, semiring: Semiring) -> np.ndarray:
        """(assignments, factors) log values."""
        values = np.empty((len(assignments), len(self)))
        evaluate(self.arrays(logs=True), np.ascontiguousarray(assignments, np.int64), semiring is Semiring.MAX, values)
        return values
