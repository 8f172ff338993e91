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


class Scratch(NamedTuple):
    """Working space. A table's entry for joint entry `o * run + i` lies at `outer[o] + inner[i]`."""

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
    homes = np.minimum.reduceat(position[variables], offsets[tables])
    bounds = offsets_of(np.bincount(homes, minlength=count))
    return Buckets(
        small.starts,
        small.unary,
        offsets,
        variables,
        places,
        logs,
        order,
        bounds,
        tables[np.argsort(homes, kind="stable")],
    )


@kernel
def _align(buckets: Buckets, scratch: Scratch, bucket: int, table: int) -> tuple[int, int]:
    """Fill `outer` and `inner` for one of a bucket's tables, and return their lengths."""
    starts, strides, stride = buckets.starts, scratch.strides, 1
    for link in range(buckets.offsets[table + 1] - 1, buckets.offsets[table] - 1, -1):
        variable = buckets.variables[link]
        strides[variable] = stride
        stride *= starts[variable + 1] - starts[variable]
    scratch.outer[0], scratch.inner[0], runs, run = buckets.places[table], 0, 1, 1
    low, size = buckets.offsets[bucket], buckets.places[bucket + 1] - buckets.places[bucket]
    for link in range(buckets.offsets[bucket + 1] - 1, low - 2, -1):
        variable = buckets.variables[link] if link >= low else buckets.order[bucket]
        states, inside = starts[variable + 1] - starts[variable], run < 16 or run * run < size
        index, length = (scratch.inner, run) if inside else (scratch.outer, runs)
        for state in range(1, states):
            step, copy = state * strides[variable], index[state * length :]
            for entry in range(length):
                copy[entry] = index[entry] + step
        runs, run = (runs, run * states) if inside else (runs * states, run)
        strides[variable] = 0
    return runs, run


@kernel
def _join(buckets: Buckets, scratch: Scratch, bucket: int) -> np.ndarray:
    """joint[x, s] = unary(x) + the bucket's tables at (x, s), for its variable x and its separator s."""
    first, last = buckets.starts[buckets.order[bucket]], buckets.starts[buckets.order[bucket] + 1]
    size = buckets.places[bucket + 1] - buckets.places[bucket]
    joint = scratch.joint[: (last - first) * size].reshape(last - first, size)
    for state in range(last - first):
        for entry in range(size):
            joint[state, entry] = buckets.unary[first + state]
    for own in range(buckets.bounds[bucket], buckets.bounds[bucket + 1]):
        runs, run = _align(buckets, scratch, bucket, buckets.tables[own])
        for o in range(runs):
            for i in range(run):
                scratch.joint[np.uint64(o * run + i)] += buckets.logs[np.uint64(scratch.outer[o] + scratch.inner[i])]
    return joint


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
                runs, run = _align(buckets, scratch, bucket, child)
                for o in range(runs):
                    for i in range(run):
                        at = np.uint64(scratch.outer[o] + scratch.inner[i] - buckets.places[child])
                        value = scratch.joint[np.uint64(o * run + i)]
                        marginal[at] = marginal[at] + value if summing else max(marginal[at], value)
                for entry in range(len(message)):
                    belief = log(marginal[entry]) if summing else marginal[entry]
                    message[entry] = belief - message[entry] if belief > -np.inf else belief
