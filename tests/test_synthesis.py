from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from utils import synthesis
from utils.synthesis import INPUTS, RULES, available_inputs, compare_rules, sample_table
from utils.wells import Well, drilling

LOGS = {
    "GR": [20.0, 50, 110, 140],
    "CALI": 9.0,
    "BS": 8.5,
    "NPHI": 0.2,
    "PEF": 3.0,
    "RHOB": 2.4,
    "RDEP": 10.0,
}


def make_well(name="A", without=(), lithology=None, **changes):
    logs = pd.DataFrame(LOGS | {"RMED": 1.0, "DTC": 90.0, "DTS": 170.0} | changes, index=[10.0, 11, 12, 13])
    varying = logs.columns.difference(["BS", "TVD"])  # a constant curve would be masked as stuck
    logs[varying] = logs[varying].mul([1, 1.01, 1.03, 1.02], axis="index")
    extras = (
        logs[[]] if lithology is None else pd.DataFrame({"LITHOLOGY": pd.Categorical(lithology)}, logs.index)
    )
    return Well(name, logs.drop(columns=list(without)), extras)


def test_derived_inputs():
    row = sample_table([make_well()]).loc["A", 10.0]
    assert row[["DCAL", "log_RDEP", "log_RMED", "BURIAL"]].tolist() == [0.5, 1, 0, 10]
    assert sample_table([make_well(TVD=7.0)])["BURIAL"].eq(7).all()


def test_burial_excludes_water_depth_and_air_gap(simulated_field):
    offshore = simulated_field.training[0]
    record, burial = drilling.record(offshore), sample_table([offshore]).loc[offshore.name, "BURIAL"]
    assert burial.to_numpy() == pytest.approx(offshore.logs["TVD"][burial.index] - record.water_depth)
    unsurveyed = replace(offshore, logs=offshore.logs.drop(columns="TVD"))
    expected = burial.index - record.water_depth - record.rig_floor
    assert sample_table([unsurveyed])["BURIAL"].to_numpy() == pytest.approx(expected)


def test_most_varied_stays_in_one_well_and_skips_sparse_intervals():
    index = pd.MultiIndex.from_product([["A", "B"], np.arange(22.0)], names=["WELL", "DEPTH"])
    rows = pd.DataFrame({"GR": np.arange(44.0)}, index)
    rows.loc[("A", 21.0), "GR"], rows.loc[("B", 15.0), "GR"] = 1000, 100
    assert synthesis.most_varied(rows, rows["GR"], 10).index.tolist() == [("B", z) for z in range(10, 20)]


def test_shale_comes_from_the_gamma_ray_and_never_from_interpreted_lithology():
    labelled = make_well(lithology=["shale", "chalk", "sandstone", None])
    assert sample_table([make_well(), labelled])["SHALE"].tolist() == [0, 0, 1, 1, 0, 0, 1, 1]
    assert "SHALE" not in sample_table([make_well(without=["GR"], lithology=["shale"] * 4)], ["RHOB"])


def test_impossible_and_missing_values_drop_only_their_rows():
    corrupted = make_well(RHOB=[0.2, 2.4, 2.4, 2.4], DTS=[170.0, 100, 170, 170], NPHI=[0.2, 0.2, np.nan, 0.2])
    assert sample_table([corrupted]).index.tolist() == [("A", 13.0)]


def test_a_dead_curve_is_missing_and_the_well_is_unchanged(simulated_field):
    well = simulated_field.training[0]
    dead = replace(well, logs=well.logs.assign(NPHI=0.0))
    assert set(available_inputs([well])) - set(available_inputs([dead])) == {"NPHI"}
    assert "NPHI" not in sample_table([dead], ["GR"]) and dead.logs["NPHI"].eq(0).all()


@pytest.mark.parametrize(
    "curve, value, noise", [("RHOB", 2.3, 0), ("DTC", 57, 0.3)], ids=["padding", "casing"]
)
def test_padded_and_cased_depths_are_dropped(simulated_field, curve, value, noise):
    well = simulated_field.training[0]
    clean, logs = sample_table([well]).loc[well.name].index, well.logs.copy()
    is_corrupted = logs.index < clean[0] + 50
    logs.loc[is_corrupted, curve] = np.random.default_rng(0).normal(value, noise, is_corrupted.sum())
    actual = sample_table([replace(well, logs=logs)]).loc[well.name].index
    assert actual[0] >= clean[0] + 50 and actual[actual > clean[0] + 55].equals(clean[clean > clean[0] + 55])


def test_a_missing_curve_is_not_imputed():
    mostly = [make_well("A"), make_well("B"), make_well("C"), make_well("D", without=["PEF"])]
    assert available_inputs(mostly) == INPUTS and "D" not in sample_table(mostly).index
    few = [make_well("A", without=["BS"]), make_well("B", without=["PEF"])]
    assert set(INPUTS) - set(available_inputs(few)) == {"DCAL", "PEF"}
    assert len(sample_table(few, available_inputs(few))) == 8


def test_an_empty_table_is_refused_with_its_cause():
    with pytest.raises(ValueError, match="no well has PEF, DTS"):
        sample_table([make_well(without=["PEF", "DTS"])])
    for function in (sample_table, available_inputs):
        with pytest.raises(ValueError, match="no wells"):
            function([])


@pytest.fixture
def rows():
    ranges = {"BURIAL": (500, 4000), "RHOB": (2, 2.7), "RDEP": (0.5, 20), "DTC": (60, 140), "DTS": (120, 400)}
    ranges |= {"NPHI": (0, 0.5), "VSH": (0, 1)}
    random = np.random.default_rng(0)
    return pd.DataFrame({name: random.uniform(*ends, 200) for name, ends in ranges.items()})


@pytest.mark.parametrize("name", RULES)
def test_refitting_recovers_known_constants(name, rows):
    rule = RULES[name]
    constants = np.multiply(rule.published, [1.2, 0.9, 1.5][: len(rule.published)])
    rows[rule.target] = rule.predict(rows, constants)
    rows.loc[0, rule.reads[0]] = np.nan
    assert rule.refit(rows) == pytest.approx(constants, rel=1e-4)


def test_constants_come_from_the_training_rows_alone(rows):
    gardner = RULES["Gardner"]
    train = rows.assign(DTC=gardner.predict(rows, gardner.published)).drop(columns="RDEP")
    table = compare_rules(train, train.assign(DTC=train["DTC"] + 7))
    assert table.loc["Gardner", ["published", "refitted"]].tolist() == pytest.approx([7, 7])
    assert "Faust" not in table.index


def test_gaps_in_a_relations_input_are_skipped(rows):
    gapped = rows.assign(RHOB=rows["RHOB"].mask(rows.index < 50))
    actual, expected = (compare_rules(rows, test).loc["Gardner", "refitted"] for test in (gapped, rows[50:]))
    assert actual == pytest.approx(expected)


@pytest.fixture
def layered():
    """Two wells of three thick beds, each bed a cluster with an error of its own."""
    index = pd.MultiIndex.from_product(
        [["A", "B"], np.arange(0.5, 3 * 4 * synthesis.WINDOW_METRES)], names=["WELL", "DEPTH"]
    )
    cluster = (index.get_level_values("DEPTH") // (4 * synthesis.WINDOW_METRES)).astype(int).to_numpy()
    return cluster, pd.Series(2.0 + 3 * cluster, index)


def test_windows_are_fifty_feet_and_never_join_wells(layered):
    assert len(synthesis.window_means(*layered)) == 24


def test_renumbering_changes_r_but_not_the_ranked_flag(layered):
    cluster, error = layered
    for order, r in {(0, 1, 2): 1, (2, 1, 0): -1, (1, 0, 2): 0.5}.items():
        renumbered = np.take(order, cluster)
        assert synthesis.window_means(renumbered, error).corr().iloc[0, 1] == pytest.approx(r)
        assert synthesis.separation(synthesis.expected_error(renumbered, error, renumbered), error) == 4


def test_separation_is_one_for_a_constant_flag_and_less_for_an_inverted_one(layered):
    _, error = layered
    assert synthesis.separation(np.zeros(len(error)), error) == pytest.approx(1)
    assert synthesis.separation(-error, error) == 0.25
