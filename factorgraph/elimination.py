"""Exact inference by bucket elimination, in the log domain, on the states that a mask allows."""

from typing import NamedTuple

import numpy as np

from factorgraph.arrays import offsets_of, spans
from factorgraph.elementary import exp, log
from factorgraph.flat import Flat, restrict
from factorgraph.group import Semiring
from factorgraph.ordering import Plan
from jitkit import kernel


class Buckets(NamedTuple):
    """Tables laid out as in `Flat`: one for each bucket's message, in order of elimination, then the factors.

    Bucket `b` eliminates `order[b]` from `tables[bounds[b]:bounds[b + 1]]`, and leaves table `b`.
    They are sorted by `seconds`, the next of their variables to be eliminated, latest first, after those with none.
    """

    starts: np.ndarray
    unary: np.ndarray
    offsets: np.ndarray
    variables: np.ndarray
    places: np.ndarray
    logs: np.ndarray
    order: np.ndarray
    bounds: np.ndarray
    tables: np.ndarray
    seconds: np.ndarray


class Scratch(NamedTuple):
    """Working space. Entry `o * run + i` of a separator lies at `outer[o] + inner[i]` in the table at hand."""

    joint: np.ndarray
    strides: np.ndarray
    inner: np.ndarray
    outer: np.ndarray


class Elimination:
    """Eliminates a plan's variables, which must be all those with two or more allowed states.

    Attributes:
        total: The log of the sum, or the maximum, over all allowed assignments.
        impossible: The variables at which a component turned out to have no possible assignment.
        work: The number of table entries visited.
    """

    def __init__(self, flat: Flat, allowed: np.ndarray, plan: Plan, semiring: Semiring) -> None:
        self._flat, self._slots, self._summing = flat, np.flatnonzero(allowed), semiring is Semiring.SUM
        small, constant = restrict(flat, allowed)
        self._buckets = buckets = _buckets_of(small, plan)
        count, sizes = len(buckets.order), np.diff(small.starts)
        joints = np.diff(buckets.places[: count + 1]) * sizes[buckets.order]
        largest = joints.max(initial=1)
        indices = (np.zeros(n, np.int64) for n in (len(sizes), largest, largest))
        self._scratch = Scratch(np.empty(largest), *indices)
        _collect(buckets, self._scratch, self._summing)
        self._roots = np.flatnonzero(np.diff(buckets.offsets[: count + 1]) == 0)
        totals = buckets.logs[buckets.places[self._roots]]
        self.total = float(constant + totals.sum())
        self.impossible = buckets.order[self._roots[totals == -np.inf]]
        self.work = int(joints @ (1 + np.diff(buckets.bounds)))

    def assignment(self) -> np.ndarray:
        """A best assignment, after maximising. Variables with no allowed state get 0."""
        starts = self._buckets.starts
        states, present = np.zeros(len(starts) - 1, np.int64), np.diff(starts) > 0
        _decode(self._buckets, self._scratch.joint, states)
        states[present] = self._slots[(starts[:-1] + states)[present]] - self._flat.starts[:-1][present]
        return states

    def beliefs(self) -> np.ndarray:
        """Flat log marginals, or max-marginals less the best score. This uses up the messages, so call it last."""
        buckets = self._buckets
        buckets.logs[buckets.places[self._roots]] *= -1
        small, beliefs = np.zeros(len(self._slots)), np.full(len(self._flat.unary), -np.inf)
        _distribute(buckets, self._scratch, np.empty(len(self._scratch.joint)), self._summing, small)
        beliefs[self._slots] = small
        return beliefs


def _buckets_of(small: Flat, plan: Plan) -> Buckets:
    sizes = np.diff(small.starts)
    order = np.flatnonzero(sizes > 1)
    order = order[np.argsort(plan.ranks[order], kind="stable")]
    count, position = len(order), np.zeros_like(sizes)
    position[order] = np.arange(count)
    members = plan.members[spans(plan.firsts[order], plan.counts[order])]
    owners = np.repeat(np.arange(count), plan.counts[order])
    owners, members = np.divmod(np.sort((owners * count + position[members])[sizes[members] > 1]), max(count, 1))
    members = order[members]
    entries = np.exp2(np.bincount(owners, np.log2(sizes[members]), count)).round().astype(np.int64)
    offsets, places = offsets_of(np.bincount(owners, minlength=count)), offsets_of(entries)
    logs = np.empty(places[-1] + len(small.logs))
    logs[places[-1] :] = small.logs
    offsets = np.append(offsets, offsets[-1] + small.offsets[1:])
    variables = np.append(members, small.variables)
    places = np.concatenate([places[:-1], places[-1] + small.places, [len(logs)]])
    tables = np.flatnonzero(np.diff(offsets))
    positions = position[variables]
    homes = np.minimum.reduceat(positions, offsets[tables])
    positions[positions == np.repeat(homes, np.diff(offsets)[tables])] = count
    seconds = np.minimum.reduceat(positions, offsets[tables])
    bounds, sorting = (
        offsets_of(np.bincount(homes, minlength=count)),
        np.argsort(homes * (count + 1) - seconds, kind="stable"),
    )
    seconds = np.append(order, -1)[seconds[sorting]]
    return Buckets(small.starts, small.unary, offsets, variables, places, logs, order, bounds, tables[sorting], seconds)


@kernel(forceinline=True)
def _align(buckets: Buckets, scratch: Scratch, bucket: int, low: int, size: int, table: int) -> tuple[int, int, int]:
    """Fill `outer` and `inner` for a table, over the `size` joint states of a bucket's separator from link `low` on.

    Returns their lengths, and the table's stride for the bucket's own variable.
    """
    starts, strides, stride = buckets.starts, scratch.strides, 1
    for link in range(buckets.offsets[table + 1] - 1, buckets.offsets[table] - 1, -1):
        variable = buckets.variables[link]
        strides[variable] = stride
        stride *= starts[variable + 1] - starts[variable]
    scratch.outer[0], scratch.inner[0], runs, run = 0, 0, 1, 1
    for link in range(buckets.offsets[bucket + 1] - 1, low - 1, -1):
        variable = buckets.variables[link]
        states, inside = starts[variable + 1] - starts[variable], run < 16 or run * run < size
        for state in range(1, states):
            for entry in range(run if inside else 0):
                scratch.inner[state * run + entry] = scratch.inner[entry] + state * strides[variable]
            for entry in range(0 if inside else runs):
                scratch.outer[state * runs + entry] = scratch.outer[entry] + state * strides[variable]
        runs, run = (runs, run * states) if inside else (runs * states, run)
        strides[variable] = 0
    own, strides[buckets.order[bucket]] = strides[buckets.order[bucket]], 0
    return runs, run, own


@kernel
def _join(buckets: Buckets, scratch: Scratch, bucket: int) -> np.ndarray:
    """joint[x, s] = unary(x) + the bucket's tables at (x, s), for its variable x and its separator s.

    The separator grows a variable at a time, and each table is added as early, and so as cheaply, as it can be.
    """
    starts, joint, own = buckets.starts, scratch.joint, buckets.bounds[bucket]
    first, states = starts[buckets.order[bucket]], starts[buckets.order[bucket] + 1] - starts[buckets.order[bucket]]
    full, size, variable = buckets.places[bucket + 1] - buckets.places[bucket], 1, -1
    for state in range(states):
        joint[state * full] = buckets.unary[first + state]
    for link in range(buckets.offsets[bucket + 1], buckets.offsets[bucket] - 1, -1):
        if link < buckets.offsets[bucket + 1]:
            variable = buckets.variables[link]
            copies = starts[variable + 1] - starts[variable]
            for state in range(states):
                for entry in range(state * full, state * full + size * (copies - 1)):
                    joint[np.uint64(entry + size)] = joint[np.uint64(entry)]
            size *= copies
        while own < buckets.bounds[bucket + 1] and buckets.seconds[own] == variable:
            runs, run, step = _align(buckets, scratch, bucket, link, size, buckets.tables[own])
            for state in range(states):
                for o in range(runs):
                    at, origin = (
                        state * full + o * run,
                        buckets.places[buckets.tables[own]] + state * step + scratch.outer[o],
                    )
                    for i in range(run):
                        joint[np.uint64(at + i)] += buckets.logs[np.uint64(origin + scratch.inner[i])]
            own += 1
    return joint[: states * full].reshape(states, full)


@kernel
def _collect(buckets: Buckets, scratch: Scratch, summing: bool) -> None:
    """message(s) = the max, or the log-sum-exp, over x of joint[x, s]."""
    for bucket in range(len(buckets.order)):
        joint = _join(buckets, scratch, bucket)
        message = buckets.logs[buckets.places[bucket] : buckets.places[bucket + 1]]
        for entry in range(len(message)):
            message[entry] = joint[0, entry]
        for state in range(1, len(joint)):
            for entry in range(len(message)):
                top, low = max(message[entry], joint[state, entry]), min(message[entry], joint[state, entry])
                message[entry] = top + log(1 + exp(low - top)) if summing else top


@kernel
def _decode(buckets: Buckets, values: np.ndarray, states: np.ndarray) -> None:
    """Give each variable, last eliminated first, its best state given the later ones."""
    starts = buckets.starts
    for bucket in range(len(buckets.order) - 1, -1, -1):
        variable = buckets.order[bucket]
        count = starts[variable + 1] - starts[variable]
        for state in range(count):
            values[state] = buckets.unary[starts[variable] + state]
        for own in range(buckets.bounds[bucket], buckets.bounds[bucket + 1]):
            table = buckets.tables[own]
            entry, stride, step = buckets.places[table], 1, 0
            for link in range(buckets.offsets[table + 1] - 1, buckets.offsets[table] - 1, -1):
                other = buckets.variables[link]
                entry, step = entry + stride * states[other], stride if other == variable else step
                stride *= starts[other + 1] - starts[other]
            for state in range(count):
                values[state] += buckets.logs[entry + state * step]
        for state in range(count):
            if values[state] > values[states[variable]]:
                states[variable] = state


@kernel
def _distribute(buckets: Buckets, scratch: Scratch, marginal: np.ndarray, summing: bool, beliefs: np.ndarray) -> None:
    """Turn each message into the one back: (the parent's belief about the separator) - message."""
    nothing = 0.0 if summing else -np.inf
    for bucket in range(len(buckets.order) - 1, -1, -1):
        joint, back = _join(buckets, scratch, bucket), buckets.logs[buckets.places[bucket] :]
        for state in range(len(joint)):
            row, total = joint[state], nothing
            for entry in range(len(row)):
                row[entry] = exp(row[entry] + back[entry]) if summing else row[entry] + back[entry]
            for entry in range(len(row)):
                total = total + row[entry] if summing else max(total, row[entry])
            beliefs[buckets.starts[buckets.order[bucket]] + state] = log(total) if summing else total
        for own in range(buckets.bounds[bucket], buckets.bounds[bucket + 1]):
            child = buckets.tables[own]
            if child < len(buckets.order):
                message = buckets.logs[buckets.places[child] : buckets.places[child + 1]]
                for entry in range(len(message)):
                    marginal[entry] = nothing
                runs, run, step = _align(buckets, scratch, bucket, buckets.offsets[bucket], joint.shape[1], child)
                for o in range(len(joint) * runs):
                    origin = o // runs * step + scratch.outer[o % runs]
                    for i in range(run):
                        at, value = np.uint64(origin + scratch.inner[i]), scratch.joint[np.uint64(o * run + i)]
                        marginal[at] = marginal[at] + value if summing else max(marginal[at], value)
                for entry in range(len(message)):
                    belief = log(marginal[entry]) if summing else marginal[entry]
                    message[entry] = belief - message[entry] if belief > -np.inf else belief
