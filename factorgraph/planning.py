"""The plan for exact elimination: a good order for each component, and which components are too wide for any."""

import numpy as np

from factorgraph.arrays import offsets_of, spans
from factorgraph.flat import Flat, Incidence
from factorgraph.ordering import Plan, greedy_plan
from jitkit import kernel

# Exact elimination may take this many entries in one table, and in all: about 1 GB and a few seconds.
MOST_BITS = 25.0
MOST_ENTRIES = 2.0**28
# An order with tables this large may yet be improved until it fits.
_HOPEFUL_BITS = 36.0
# Table entries that could be eliminated in the time that ordering takes for one link.
_ENTRIES_PER_LINK = 60


def exact_plan(flat: Flat, incidence: Incidence, sizes: np.ndarray, most_entries: float) -> tuple[Plan, np.ndarray]:
    """A plan for as many components as fit in `most_entries`, cheapest first, and which variables are left out.

    Each component's priorities are improved by random changes, for about as long as its elimination would take.
    """
    count, priority = len(sizes), np.zeros(len(sizes))
    best, try_cost = greedy_plan(flat, sizes, MOST_BITS, priority), _ENTRIES_PER_LINK * (len(flat.variables) + 500)
    if np.all((best.ranks >= 0) | (sizes < 2)) and best.entries.sum() < min(4 * try_cost, most_entries):
        return best, np.zeros(count, bool)
    components, visits = _breadth_first(flat, incidence, sizes, np.arange(count))

    def costs_of(plan: Plan) -> np.ndarray:
        entries = plan.entries + most_entries * (plan.entries > 2**MOST_BITS + 1)
        return np.bincount(components, np.where((plan.ranks < 0) & (sizes > 1), np.inf, entries), count)

    costs, random = costs_of(best), np.random.default_rng(0)
    for attempt in range(int(most_entries / try_cost / 2)):
        if 3 * attempt * try_cost > costs.sum(where=costs < np.inf) and (attempt > 10 or costs.max() < np.inf):
            break
        if attempt == 0:  # A sweep from the far end suits lattices.
            trial = _HOPEFUL_BITS * _breadth_first(flat, incidence, sizes, np.argsort(-visits))[1]
        else:
            changed = random.random(count) < random.choice([0.03, 0.1, 0.3, 1])
            trial = np.where(changed, random.random(count) * random.uniform(1, 6), priority)
        plan = greedy_plan(flat, sizes, min(_HOPEFUL_BITS, np.log2(costs.max())), trial)
        better = (costs_of(plan) <= costs)[components]
        priority, best = np.where(better & (attempt > 0), trial, priority), _merged(better, plan, best)
        costs = costs_of(best)
    cheapest = np.argsort(costs, kind="stable")
    hard = np.isin(components, cheapest[np.cumsum(costs[cheapest]) > most_entries])
    return best._replace(ranks=np.where(hard, -1, best.ranks)), hard


def _merged(mask: np.ndarray, new: Plan, old: Plan) -> Plan:
    """The new plan for the components under the mask, and the old for the rest."""
    new = new._replace(firsts=new.firsts + len(old.members))
    ranks, entries, firsts, counts = (np.where(mask, *pair) for pair in zip(new[:-1], old[:-1], strict=True))
    members = np.append(old.members, new.members)[spans(firsts, counts)]
    return Plan(ranks, entries, offsets_of(counts)[:-1], counts, members)


@kernel
def _breadth_first(
    flat: Flat, incidence: Incidence, sizes: np.ndarray, roots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each variable's component, named by its root, and when it was visited. Variables with one state join nothing."""
    components, visits, queue = np.full(len(sizes), -1), np.full(len(sizes), -1), np.full(len(sizes), -1)
    head, tail = 0, 0
    for root in roots:
        if components[root] < 0:
            components[root], queue[tail] = root, root
            tail += 1
        while head < tail:
            variable = queue[head]
            visits[variable] = head
            head += 1
            for own in range(incidence.bounds[variable], incidence.bounds[variable + 1]):
                factor = incidence.factors[own]
                for link in range(flat.offsets[factor], flat.offsets[factor + 1]):
                    other = flat.variables[link]
                    if components[other] < 0 and sizes[other] > 1 and sizes[variable] > 1:
                        components[other], queue[tail] = root, other
                        tail += 1
    return components, visits
