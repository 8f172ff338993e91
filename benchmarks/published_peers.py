"""The published model as an integer program for HiGHS, and as logical factors for PGMax.

Both take the compiled graph, so they share knockon's reader and enumerator. Both are told that every edge on a path is
present, which holds in each best annotation of these data.
"""

import itertools

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp


def rewards(group):
    """What each explaining path adds, and what each effect adds by having any."""
    return np.log(group.weights.max()), group.tables[:, 1, 1] - group.tables[:, 0, 0]


class Program:
    """Binary `minus` and `reverse` for each edge, then `explains` for each path and `explained` for each effect."""

    def __init__(self, graph):
        (group,), self.edges = graph.groups, len(graph)
        first_path, first_effect = 2 * self.edges, 2 * self.edges + len(group.steps)
        rows = []
        for path, (steps, wanted) in enumerate(zip(group.steps.tolist(), group.classes, strict=True), first_path):
            steps = [step for step in steps if step >= 0]
            rows += [({path: 1, self.edges + (step >> 1): 1 - 2 * (step & 1)}, 1 - (step & 1)) for step in steps]
            for signs in itertools.product([0, 1], repeat=len(steps)):
                if sum(signs) % 2 != wanted:  # An explaining path differs somewhere from each wrong pattern.
                    differs = {step >> 1: 2 * sign - 1 for step, sign in zip(steps, signs, strict=True)}
                    rows.append(({path: 1} | differs, sum(signs)))
        for effect, paths in enumerate(itertools.pairwise(first_path + group.offsets), first_effect):
            rows.append(({effect: 1} | dict.fromkeys(range(*paths), -1), 0))
        entries = np.array([(row, *term) for row, (terms, _) in enumerate(rows) for term in terms.items()]).T
        matrix = sparse.csr_array((entries[2], (entries[0], entries[1])), (len(rows), first_effect + len(group)))
        self.constraint = LinearConstraint(matrix, ub=[most for _, most in rows])
        per_path, per_effect = rewards(group)
        self.reward = np.concatenate([np.zeros(first_path), np.full(len(group.steps), per_path), per_effect])
        self.highest = np.concatenate(
            [np.ones(self.edges), graph.cardinalities == 5, np.ones(len(self.reward) - first_path)]
        )

    def solve(self, seconds, differing=None):
        """The best edge states found, and whether they are proven best.

        `differing` is an annotation, and the edges whose sign and whose direction are called: one call must be broken.
        """
        constraints = [self.constraint]
        if differing:
            state, signed, directed = differing
            held, called = np.concatenate([(state - 1) & 1, (state - 1) >> 1]), np.concatenate([signed, directed])
            row = np.pad(called * (1 - 2 * held), (0, len(self.reward) - len(held)))
            constraints.append(LinearConstraint(row, lb=1 - held[called].sum()))
        whole = np.arange(len(self.reward)) < 2 * self.edges
        options = {"time_limit": seconds, "mip_rel_gap": 0}
        found = milp(
            -self.reward, integrality=whole, bounds=Bounds(0, self.highest), constraints=constraints, options=options
        )
        if found.x is None:
            return np.ones(self.edges, int), False
        minus, reverse = found.x[: 2 * self.edges].round().astype(int).reshape(2, -1)
        return 1 + minus + 2 * reverse, found.success


def prepare_pgmax(cache):
    """Import PGMax, and let JAX keep what it compiles in this folder, as numba does."""
    import jax
    import pgmax.infer  # noqa: F401

    jax.config.update("jax_compilation_cache_dir", cache)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def pgmax_states(graph, sweeps=100):
    """Damped max-product on AND, OR and pool factors, with shared prefixes, and a little noise to break ties."""
    from pgmax import fgraph, fgroup, infer, vgroup

    (group,) = graph.groups
    per_path, per_effect = rewards(group)
    evidence, ands, ors, pools = [], [], [], []

    def variable(reward=0.0):
        evidence.append(reward)
        return len(evidence) - 1

    def gate(kind, inputs, reward=0.0):
        kind.append([*inputs, variable(reward)])
        return kind[-1][-1]

    signed, states_of = {}, {}  # `signed` has a plus and a minus variable for each step and each longer prefix
    for edge in np.unique(group.steps[group.steps >= 0] >> 1).tolist():
        states_of[edge] = [variable() for _ in range(graph.starts[edge + 1] - graph.starts[edge] - 1)]
        gate(pools, states_of[edge], 1e3)
        signed[(2 * edge,)], signed[(2 * edge + 1,)] = states_of[edge][:2], states_of[edge][2:]

    def ways(steps, sign, reward=0.0):
        """Variables that exclude each other, of which one is on when the steps are valid and have this sign."""
        if len(steps) == 1:
            evidence[signed[steps][sign]] += reward
            return [signed[steps][sign]]
        if steps[:-1] not in signed:
            signed[steps[:-1]] = [gate(ors, ways(steps[:-1], each)) for each in (0, 1)]
        return [gate(ands, [signed[steps[:-1]][each], signed[steps[-1:]][each ^ sign]], reward) for each in (0, 1)]

    for (first, stop), reward in zip(itertools.pairwise(group.offsets), per_effect, strict=True):
        paths = [tuple(step for step in steps if step >= 0) for steps in group.steps[first:stop].tolist()]
        gate(ors, [way for path in paths for way in ways(path, int(group.classes[first]), per_path)], reward)

    variables = vgroup.NDVarArray(num_states=2, shape=(len(evidence),))
    peer, named = fgraph.FactorGraph(variable_groups=variables), variables[:]
    for kind, rows in (fgroup.ANDFactorGroup, ands), (fgroup.ORFactorGroup, ors), (fgroup.PoolFactorGroup, pools):
        peer.add_factors(kind([[named[variable] for variable in row] for row in rows]))
    unary = np.column_stack([1e-3 * np.random.default_rng(0).random(len(evidence)), evidence])
    solver = infer.build_inferer(peer.bp_state, backend="bp")
    arrays = solver.run(solver.init(evidence_updates={variables: unary}), sweeps, 0.5, 0.0)
    odds = np.diff(solver.get_beliefs(arrays)[variables])[:, 0]
    states = np.ones(len(graph), int)
    states[list(states_of)] = [1 + odds[own].argmax() for own in states_of.values()]
    return states
