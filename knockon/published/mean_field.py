"""A first annotation, by cooling edges that each hold a mixture of their states."""

from functools import reduce

import numpy as np

from factorgraph.arrays import even_chunks
from jitkit import in_threads, kernel
from knockon.published.rough import LANES, STATE, Rough

_HEAT = 14.0  # the first temperature, over the typical pull on a sign at the random start
_LEAST_HEAT, _LAST_HEAT, _MOST_COOLING = 8.0, 1.0, 30.0
_STEP, _MOMENTUM = 0.3, 0.7
_FIRST_BONUS = 0.4
_TINY, _SURE = 1e-12, 0.9999  # for 0 and 1, in what is divided by
_CHUNK_PATHS = 100_000


def mean_field(rough: Rough, effort: float, rng: np.random.Generator) -> np.ndarray:
    """Each edge's likeliest state, once the temperature has fallen.

    Two terms mislead while the mixtures are broad, so they are brought in slowly: an effect's bonus, because its paths
    overlap, and the pull of sheer numbers of paths on a direction, because their signs may never agree.
    """
    group, sweeps = rough.group, rough.sweeps(effort)
    shares = np.exp(rough.logs - rough.logs.max(axis=1, keepdims=True) + rng.normal(size=rough.logs.shape))
    shares /= shares.sum(axis=1, keepdims=True)
    speeds, means = np.zeros_like(shares), np.ones((2 * len(shares) + 1, 2))  # the last means are the padding's
    chunks = even_chunks(group.offsets, _CHUNK_PATHS)

    def slopes(bonus: float) -> np.ndarray:
        def of_chunk(chunk: tuple[int, int]) -> np.ndarray:
            first, stop = chunk
            offsets, sums = group.offsets[first : stop + 1], np.zeros_like(means)
            rewards = rough.per_path[first:stop], bonus * rough.bonus[first:stop]
            _expect(offsets, group.steps, group.classes, *rewards, means, np.empty((widest, 2)), sums)
            return sums

        return reduce(np.add, in_threads(of_chunk, chunks)) / means

    widest = np.diff(group.offsets).max()
    _move(rough.logs, np.zeros_like(means), 0.0, shares, speeds, means)
    pull = np.average(np.abs(slopes(_FIRST_BONUS)[:-1, 1]), weights=np.diff(rough.through.offsets))
    hot = max(_LEAST_HEAT, _HEAT * pull)
    for sweep, heat in enumerate(np.geomspace(hot, max(_LAST_HEAT, hot / _MOST_COOLING), sweeps)):
        done = sweep / sweeps
        pulls = slopes(_FIRST_BONUS + (1 - _FIRST_BONUS) * done) / heat
        pulls[:, 0] *= min(1, 1.3 * done)
        _move(rough.logs, pulls, _STEP, shares, speeds, means)
    return STATE[shares.argmax(axis=1)]


@kernel(_nrt=False)
def _expect(
    offsets: np.ndarray,
    steps: np.ndarray,
    classes: np.ndarray,
    per_path: np.ndarray,
    bonus: np.ndarray,
    means: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to each step's `sums` its `means` times the slope of the expected score along them.

    A step's means are a = P(valid) and b = P(plus) - P(minus), so a path explains with p = (prod a +- prod b) / 2.
    An effect is expected to score per_path * sum p + bonus * (1 - prod (1 - p)).
    """
    for effect in range(len(bonus)):
        unexplained = bonus[effect]
        for path in range(offsets[effect], offsets[effect + 1]):
            valid, agrees = 0.5, 0.5 - classes[path]
            for place in range(steps.shape[1]):
                valid, agrees = valid * means[steps[path, place], 0], agrees * means[steps[path, place], 1]
            terms[path - offsets[effect], 0], terms[path - offsets[effect], 1] = valid, agrees
            unexplained *= 1 - _SURE * (valid + agrees)
        for path in range(offsets[effect], offsets[effect + 1]):
            valid, agrees = terms[path - offsets[effect], 0], terms[path - offsets[effect], 1]
            slope = per_path[effect] + unexplained / (1 - _SURE * (valid + agrees))
            for place in range(steps.shape[1]):
                sums[steps[path, place], 0] += slope * valid
                sums[steps[path, place], 1] += slope * agrees


@kernel
def _move(
    logs: np.ndarray, pulls: np.ndarray, step: float, shares: np.ndarray, speeds: np.ndarray, means: np.ndarray
) -> None:
    """Move each edge's shares a step, with momentum, towards softmax(logs + pulls), and update its `means`."""
    goal = np.empty(2 * LANES)
    for edge in range(len(logs)):
        top, total, moved = -np.inf, 0.0, 0.0
        for state in range(2 * LANES):
            goal[state], own = logs[edge, state], 2 * edge + (state >> 1)
            if state < 4:
                goal[state] += pulls[own, 0] + (1 - 2 * (state & 1)) * pulls[own, 1]
            top = max(top, goal[state])
        for state in range(2 * LANES):
            goal[state] = np.exp(goal[state] - top) if goal[state] > top - 30 else 0.0
            total += goal[state]
        for state in range(2 * LANES):
            share = shares[edge, state]
            goal[state] = max(0.0, share + step * (goal[state] / total - share) + _MOMENTUM * speeds[edge, state])
            moved += goal[state]
        for state in range(2 * LANES):
            speeds[edge, state], shares[edge, state] = goal[state] / moved - shares[edge, state], goal[state] / moved
        for lane in range(2):
            plus, minus = shares[edge, 2 * lane], shares[edge, 2 * lane + 1]
            means[2 * edge + lane, 0] = plus + minus + _TINY
            means[2 * edge + lane, 1] = plus - minus if abs(plus - minus) > _TINY else _TINY
