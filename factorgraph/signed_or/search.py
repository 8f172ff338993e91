"""Local search over signed ORs: annealing, with moves that the variables around them may repair."""

from typing import TYPE_CHECKING

import numpy as np

from factorgraph.signed_or import moves
from factorgraph.signed_or.index import index_of
from factorgraph.signed_or.moves import TIE, Incidence, Trail
from factorgraph.signed_or.position import conditionals, position

if TYPE_CHECKING:
    from factorgraph.signed_or.factor import SignedOr

NEVER = np.iinfo(np.int64).max

# Work is counted in paths looked at. These are at effort 1.
_WORK = 1500  # for each factor, over the square root of its paths: repair matters most where a factor has few
_LEAST_WORK, _MOST_WORK = 3e6, 1e8
_ROUND_WORK = 10_000  # what any round is charged, besides its moves
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 10  # of one cooling
_SURVEYS = 4  # within those, a round's moves get this many times the work of its survey
_HEAT = 2.0  # the first temperature
_WANDER = 0.6  # the work of wandering, over that of annealing


class Search:
    """A walk over the assignments of the variables that lie on a path. A round proposes each state once."""

    def __init__(self, group: "SignedOr", unary: np.ndarray, starts: np.ndarray, states: np.ndarray, seed: int) -> None:
        count = len(states)
        variable = np.repeat(np.arange(count), np.diff(starts))
        state = np.arange(len(unary)) - starts[variable]
        states = states.copy()
        rescue = (unary > -np.inf) & (unary[starts[:-1] + states] == -np.inf)[variable]
        states[variable[rescue]] = state[rescue]
        self._land, self._at = position(group, unary, starts, states)
        factor = np.repeat(np.arange(len(group), dtype=np.uint32), np.diff(group.offsets))
        self._on = Incidence(*index_of(group.steps, count, shift=1), factor)
        self._group, self._rng = group, np.random.default_rng(seed)

        self._proposals, self._paths = np.column_stack([variable, state]), np.diff(self._on.offsets)[variable]
        self._useful = (state == 0) | group.crossed(count).ravel()[2 * variable + (state > 2)]  # not in a pathless lane
        self._work = np.clip(_WORK * (np.diff(group.offsets).clip(1) ** -0.5).sum(), _LEAST_WORK, _MOST_WORK)
        queue, made = np.empty(2 ** count.bit_length(), np.int64), np.empty((4 * count, 2), np.int64)
        self._trail = Trail(unary.copy(), queue, np.zeros(1, np.int64), np.zeros(count, bool), np.zeros(count), made)
        self._unrecorded = np.zeros(len(unary), np.int64)

    @property
    def states(self) -> np.ndarray:
        """A copy of the assignment where the walk now stands."""
        return self._at.states.copy()

    def anneal(self, effort: float) -> np.ndarray:
        """Heat and cool while the work lasts, and return the best assignment found."""
        work = effort * self._work
        rounds = int(np.clip(work / (1 + _SURVEYS * self._land.steps.size), _FEWEST_ROUNDS, _MOST_ROUNDS))
        stop = self._at.work[0] + work / 2  # No cooling is begun that would mostly overrun.
        while self._at.work[0] < stop:
            self._cool(rounds, work / rounds)
        return self.states

    def wander(self, effort: float) -> np.ndarray:
        """Force each variable into each other state in turn, repair around it, and stay there unless the score fell.

        When that finds nothing new, heat and cool. The walk ends where no variable alone can gain. Returns when each
        state was first reached at no loss: 0 at the start, `NEVER` if never. States reached together share a time.
        """
        first_seen, work = np.full(len(self._paths), NEVER), effort * _WANDER * self._work
        first_seen[self._held()] = 0
        stop = self._at.work[0] + work
        while True:
            started, margins = self._at.work[0], self._survey()
            ties = np.flatnonzero((np.abs(margins) <= TIE) & (first_seen == NEVER))
            first_seen[ties] = started + 1 + np.arange(len(ties))
            self._at.work[0] += len(ties)
            if started >= stop and margins.min(where=self._paths > 0, initial=0) >= -TIE:
                return first_seen
            self._round(0, min(work / _FEWEST_ROUNDS, stop - started), first_seen)
            if first_seen.max(where=first_seen < NEVER, initial=0) <= started and self._at.work[0] < stop:
                self._cool(_FEWEST_ROUNDS, (stop - self._at.work[0]) / _FEWEST_ROUNDS)
                first_seen[self._held()] = first_seen[self._held()].clip(max=self._at.work[0])

    def _held(self) -> np.ndarray:
        return self._land.starts[:-1] + self._at.states

    def _survey(self) -> np.ndarray:
        """Flat: what the score would lose if one variable alone took each state. The next round goes by these."""
        logs = conditionals(self._land, self._at)
        return np.subtract(logs[self._held()][self._proposals[:, 0]], logs, out=self._trail.margins)

    def _cool(self, rounds: int, work: float) -> None:
        """Lower the temperature to 0, shortly before the last round, and end at the latest best assignment."""
        best, behind = self.states, 0.0
        for heat in np.linspace(_HEAT, -_HEAT / 5, rounds + 1)[1:].clip(0):
            margins = self._survey()
            margins[~self._useful & (margins > heat)] = np.inf
            behind -= self._round(heat, work, self._unrecorded)
            if behind <= TIE:
                best, behind = self.states, 0.0
        if behind:
            self._at = position(self._group, self._land.unary, self._land.starts, best)[1]._replace(work=self._at.work)

    def _round(self, heat: float, work: float, first_seen: np.ndarray) -> float:
        """Propose every state that loses nothing alone, then others while the work lasts, low margins mostly first."""
        wanted = (self._trail.margins < np.inf) & (self._paths > 0)
        wanted[self._held()] = False
        slots = np.flatnonzero(wanted)
        slots = slots[np.argsort(self._trail.margins[slots].clip(TIE) * self._rng.random(len(slots)))]
        losses = TIE + heat * self._rng.standard_exponential(len(slots))
        self._at.work[0] += _ROUND_WORK
        arrays = self._land, self._on, self._at, self._trail, self._proposals[slots], losses
        return moves.walk(*arrays, self._at.work[0] + float(work), first_seen)
