from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import knockon
from knockon.inference import solve
from knockon.options import Options
from knockon.pairs import measured_pairs
from knockon.prediction.matrix import Matrix
from knockon.prediction.predictor import from_network, from_screen
from knockon.validation.hiding import deal, without_knockouts, without_pairs
from knockon.validation.shuffling import shuffled


@pytest.mark.parametrize("hide", [without_pairs, without_knockouts])
@pytest.mark.parametrize("unlisted", ["unmeasured", "unaffected", "cut-off"])
def test_what_is_hidden_has_no_bearing_on_its_prediction(hide, unlisted):
    network, effects, _ = knockon.simulate(genes=40, deleted=0.7, seed=1)
    effects = effects.astype({"knockout": str, "gene": str}).query("knockout != gene")
    rng = np.random.default_rng(0)
    number = np.arange(len(effects)) if hide is without_pairs else effects.groupby("knockout").ngroup().to_numpy()
    hidden = number % 4 == 0
    forged = effects.copy()
    forged.loc[hidden, ["log_ratio", "p_value"]] = np.column_stack(
        [rng.normal(0, 3, hidden.sum()), rng.choice([1e-9, 0.7], hidden.sum())]
    )
    keys = set(zip(effects["knockout"][hidden], effects["gene"][hidden], strict=True))
    found = []
    for table in effects, forged:
        listed = table if unlisted == "unmeasured" else table[table["p_value"] < 0.02]
        study = knockon.read_study(network, effects, unlisted=unlisted)
        study = _with_rows(study, listed)
        pairs = measured_pairs(study)
        names = zip((pairs.experiments[i].knockout for i in pairs.experiment), study.genes[pairs.gene], strict=True)
        rest, asked = hide(study, pairs[np.array([name in keys for name in names])])
        assert len(measured_pairs(rest)) == len(effects) - hidden.sum()
        found.append(from_network(solve(rest, Options(max_length=3)), from_screen(Matrix.of(rest)))(asked))
    assert np.array_equal(*found)


def _with_rows(study, table):
    """The same experiments and genes, with these measurements."""
    table = table.sort_values(["knockout", "gene"])
    screen = replace(
        study.screen,
        experiment=np.searchsorted([e.knockout for e in study.screen.experiments], table["knockout"]).astype(np.int32),
        gene=np.searchsorted(study.genes, table["gene"]).astype(np.int32),
        log_ratio=table["log_ratio"].to_numpy(np.float32, copy=True),
        p_value=table["p_value"].to_numpy(copy=True),
        significant=table["p_value"].to_numpy() < 0.02,
    )
    return replace(study, screen=screen)


def test_a_group_is_never_split_between_folds():
    groups = np.random.default_rng(0).integers(10, size=200)
    folds = deal(groups, 5, seed=1)
    assert Counter(fold for _, fold in set(zip(groups, folds, strict=True))) == dict.fromkeys(range(5), 2)


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_keeps_every_degree_and_makes_no_loop_or_repeat(seed):
    before = knockon.read_study(*knockon.simulate(genes=100, seed=seed)[:2]).network
    after, place = shuffled(before, [seed])

    def edges(network):
        rows = zip(network.source.tolist(), network.target.tolist(), network.is_pp.tolist(), strict=True)
        return [(*sorted([a, b]), pp) if pp else (a, b, pp) for a, b, pp in rows]

    def degrees(network):
        return Counter((edge[end], "pp" if edge[2] else end) for edge in edges(network) for end in (0, 1))

    assert degrees(after) == degrees(before)
    assert len(set(edges(after))) == len(before) and np.all(after.source != after.target)
    assert len(set(edges(after)) & set(edges(before))) < len(before) / 2
    assert np.array_equal(after.log_lr[place], before.log_lr, equal_nan=True)
    assert np.array_equal(after.source[place][~before.is_pp], before.source[~before.is_pp])
