"""Local search over signed ORs: annealing, first of plain moves and then of moves that their neighbours may repair."""

from typing import TYPE_CHECKING

import numpy as np

from factorgraph.arrays import offsets_of
from factorgraph.signed_or import moves
from factorgraph.signed_or.moves import TIE, Moves, Trail
from factorgraph.signed_or.position import position

if TYPE_CHECKING:
    from factorgraph.signed_or.factor import SignedOr

NEVER = np.iinfo(np.int64).max

# A round proposes every move once. These are at effort 1.
_PLAIN_ROUNDS = 60  # of each cycle of annealing
_REPAIR_ROUNDS = 600  # the rest of the cycle, as the work of this many plain rounds
_MOST_CYCLES = 2
_WORK = 2.2e5  # times the square root of a round's work, so that larger problems get fewer rounds
_HEAT = 1.5  # the first temperature
_HUB_HEAT = 0.06  # and for plain moves, this share of the profit of their paths besides
_PATIENCE = 1000.0
_BATCH = 2000  # proposals at one temperature


def _moves(group: "SignedOr", variables: int) -> Moves:
    moves_of = np.arange(variables, dtype=np.int32)[:, None]
    if group.ends is not None:
        moves_of = np.column_stack([moves_of[: len(group.ends)], variables + group.ends]).astype(np.int32)
    counts = np.zeros(max(variables, moves_of.max(initial=0) + 1), np.int64)
    odd = np.zeros(len(counts), bool)
    moves.index_paths(group.steps, moves_of, odd, counts, np.empty(0, np.int32))
    offsets = offsets_of(counts)
    paths = np.empty(offsets[-1], np.int32)
    moves.index_paths(group.steps, moves_of, odd, offsets[:-1].copy(), paths)

    memberships = moves_of[counts[: len(moves_of)] > 0]
    members = memberships[np.argsort(memberships.ravel(), kind="stable") // moves_of.shape[1], 0]
    sizes = np.bincount(memberships.ravel(), minlength=len(counts))
    factor = np.repeat(np.arange(len(group), dtype=np.int32), np.diff(group.offsets))
    return Moves(offsets_of(sizes), members.astype(np.int64), offsets, paths, factor)


class Search:
    """A walk over the assignments of the variables that lie on a path. Its work is counted in paths looked at."""

    def __init__(self, group: "SignedOr", unary: np.ndarray, starts: np.ndarray, states: np.ndarray, seed: int) -> None:
        count, sizes = len(states), np.diff(starts)
        variable = np.repeat(np.arange(count), sizes)
        state = np.arange(len(unary)) - starts[variable]
        states = states.copy()
        rescue = (unary > -np.inf) & (unary[starts[:-1] + states] == -np.inf)[variable]
        states[variable[rescue]] = state[rescue]
        self._land, self._at = position(group, unary, starts, states)
        self._moves = _moves(group, count)
        self._rng = np.random.default_rng(seed)

        paths, movable = np.diff(self._moves.path_offsets), np.diff(self._moves.variable_offsets) > 0
        movable[:count] &= np.bincount(variable, unary > -np.inf, count) > 1
        nodes = count + np.flatnonzero(paths[count:])
        settings = np.column_stack([variable, state])[(unary > -np.inf) & movable[variable]]
        self._proposals = np.concatenate([settings, np.column_stack([nodes, 0 * nodes])])
        self._round = float((paths[self._proposals[:, 0]] + 2).sum())
        self._trail = Trail(np.empty(count, np.int64), np.zeros(len(paths), bool), np.empty((4 * count, 2), np.int64))
        self._first_seen = np.full(len(unary), NEVER)
        self._gained = 0.0
        profit = self._land.worth[:, :, moves.PROFIT].max(axis=1)[group.classes]
        self._hub_heat = _HUB_HEAT * paths * profit.sum() / max(1, len(profit))

    @property
    def states(self) -> np.ndarray:
        """A copy of the assignment where the walk now stands."""
        return self._at.states.copy()

    def anneal(self, effort: float) -> np.ndarray:
        """The best assignment found in cycles of heating and cooling. With little work to spend, it only climbs."""
        cycle = (_PLAIN_ROUNDS + _REPAIR_ROUNDS) * self._round
        budget = effort * min(_MOST_CYCLES * cycle, _WORK * np.sqrt(self._round))
        cycles = max(1, round(budget / max(cycle, 1)))
        plain = min(budget / cycles, _PLAIN_ROUNDS * self._round)
        repaired = budget / cycles - plain
        best, highest = self.states, self._gained
        for _ in range(cycles):
            for work, heat, patience, warm in [
                (plain, _HEAT + self._hub_heat, 0.0, plain > 4 * self._round),
                (repaired, np.full(len(self._hub_heat), _HEAT), _PATIENCE, repaired > 200 * self._round),
            ]:
                self._cool(work, heat * warm, patience)
                if self._gained > highest:
                    best, highest = self.states, self._gained
        return best

    def wander(self, effort: float) -> np.ndarray:
        """Force each variable into each other state in turn, repair around it, and stay there unless the score fell.

        Returns for each state when it was first held: 0 at the start, `NEVER` if never. States reached by one move and
        its repair have the same time.
        """
        budget = effort * min(_REPAIR_ROUNDS * self._round, _WORK * np.sqrt(self._round) / 4)
        patience = min(_PATIENCE, budget // max(self._round, 1))
        self._first_seen.fill(NEVER)
        self._first_seen[self._land.starts[:-1] + self._at.states] = 0
        stop = self._at.work[0] + budget
        while self._at.work[0] < stop:
            proposals = self._rng.permutation(self._proposals)
            self._walk(proposals, np.zeros(len(proposals)), patience, np.inf)
        return self._first_seen.copy()

    def _cool(self, work: float, heat: np.ndarray, patience: float) -> None:
        """Spend this much work, while each move's temperature falls from its `heat` to 0 shortly before the end."""
        stop = self._at.work[0] + work
        while self._at.work[0] < stop:
            order = self._rng.permutation(len(self._proposals))
            for first in range(0, len(order), _BATCH):
                proposals = self._proposals[order[first : first + _BATCH]]
                share = max(0, 1.2 * (stop - self._at.work[0]) / work - 0.2)
                losses = share * heat[proposals[:, 0]] * self._rng.standard_exponential(len(proposals))
                self._walk(proposals, losses, patience, stop)

    def _walk(self, proposals: np.ndarray, losses: np.ndarray, patience: float, stop: float) -> None:
        arrays = self._land, self._moves, self._at, self._trail
        self._gained += moves.walk(*arrays, proposals, losses + TIE, float(patience), float(stop), self._first_seen)
