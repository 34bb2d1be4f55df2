import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter1d

from utils.outliers import FAULTS, flag_bad_data, untrusted_curves
from utils.wells import CURVES
from utils.wells.defects import inject

# Each curve in shale, how it changes with sandiness, and its noise.
SHALY_SAND = {
    "GR": (80, -12, 2.5),
    "RHOB": (2.42, -0.04, 0.012),
    "NPHI": (0.28, -0.025, 0.008),
    "PEF": (3.2, -0.25, 0.08),
    "RDEP": (3.0, 0.3, 0.06),
    "DTC": (92, -3, 0.8),
    "DTS": (175, -9, 2.0),
}
RARE_ROCKS = {
    "coal": (3.0, {"GR": 30, "RHOB": 1.35, "NPHI": 0.6, "PEF": 0.8, "RDEP": 90, "DTC": 130, "DTS": 270}),
    "thin coal": (0.6, {"GR": 45, "RHOB": 1.5, "NPHI": 0.5, "PEF": 1.2, "RDEP": 20, "DTC": 120, "DTS": 240}),
    "salt": (6.0, {"GR": 12, "RHOB": 2.05, "NPHI": 0.0, "PEF": 4.6, "RDEP": 900, "DTC": 67, "DTS": 120}),
    "anhydrite": (4.0, {"GR": 12, "RHOB": 2.96, "NPHI": 0.0, "PEF": 5.1, "RDEP": 900, "DTC": 51, "DTS": 96}),
    "hot shale": (
        5.0,
        {"GR": 380, "RHOB": 2.15, "NPHI": 0.45, "PEF": 3.6, "RDEP": 7, "DTC": 120, "DTS": 250},
    ),
    "stringer": (0.6, {"GR": 35, "RHOB": 2.68, "NPHI": 0.05, "PEF": 4.8, "RDEP": 30, "DTC": 58, "DTS": 108}),
}
ROWS = 1500


def make_clean_logs(step=0.15, seed=0):
    rng = np.random.default_rng(seed)
    sand = gaussian_filter1d(rng.normal(size=ROWS), 1.0 / step)
    curves = {
        name: shale + change * sand / sand.std() + rng.normal(0, noise, ROWS)
        for name, (shale, change, noise) in SHALY_SAND.items()
    }
    return pd.DataFrame(curves, index=2000 + step * np.arange(ROWS))


def with_change(logs, name, start, stop, change):
    values = logs[name].to_numpy(copy=True)
    values[start:stop] = change(values[start:stop])
    return logs.assign(**{name: values})


def insert_bed(logs, rock, blur):
    metres, readings = RARE_ROCKS[rock]
    fraction = gaussian_filter1d(((logs.index >= 2100) & (logs.index < 2100 + metres)).astype(float), blur)
    texture = logs / logs.median() - 1
    bed = pd.Series(readings) * (1 + texture) + 0.01 * texture
    return logs.mul(1 - fraction, axis=0) + bed.mul(fraction, axis=0)


def add_caliper(logs, enlargement, rows=slice(700, 780)):
    caliper = np.random.default_rng(3).normal(8.6, 0.02, ROWS)
    caliper[rows] += enlargement
    return logs.assign(CALI=caliper, BS=8.5)


def find_flagged_rows(logs):
    return np.flatnonzero(flag_bad_data(logs)["flag"]).tolist()


@pytest.fixture
def logs():
    return make_clean_logs()


@pytest.mark.parametrize("step", [0.05, 0.15, 0.5, 1.0])
@pytest.mark.parametrize(
    ("name", "samples", "change", "defect"),
    [
        ("GR", 1, lambda v: v + 110, "spike"),
        ("RHOB", 1, lambda v: v - 0.5, "spike"),
        ("RDEP", 1, lambda v: v * 30, "spike"),
        ("DTC", 8, lambda v: v + 45, "cycle skip"),
        ("NPHI", 8, lambda v: v[0], "stuck value"),
        ("GR", 10, lambda v: np.linspace(v[0], v[-1], len(v)), "straight-line fill"),
        ("RDEP", 10, lambda v: np.geomspace(v[0], v[-1], len(v)), "straight-line fill"),
        ("RHOB", 3, lambda v: -999.25, "impossible value"),
        ("GR", 1, lambda v: np.inf, "impossible value"),
    ],
)
def test_a_defect_is_found_and_named_at_any_step(step, name, samples, change, defect):
    flags = flag_bad_data(with_change(make_clean_logs(step), name, 700, 700 + samples, change))
    assert set(flags["reason"].iloc[700 : 700 + samples]) == {f"{name}: {defect}"}
    assert flags["flag"].sum() <= samples + 2


@pytest.mark.parametrize(
    "process",
    [
        lambda logs: logs,
        lambda logs: logs.round({"GR": 0, "RHOB": 2, "NPHI": 2, "PEF": 1, "RDEP": 1, "DTC": 0, "DTS": 0}),
        lambda logs: logs.iloc[::7].reindex(logs.index).interpolate(limit_area="inside"),
        lambda logs: logs.iloc[::5].reindex(logs.index).ffill(),
        lambda logs: logs.sample(frac=0.6, random_state=0).sort_index(),
        lambda logs: logs.mask(np.random.default_rng(0).random(logs.shape) < 0.3),
        lambda logs: logs.loc[logs.index.repeat(2)],
        lambda logs: logs.astype("float32"),
    ],
    ids=["as logged", "rounded", "interpolated", "blocky", "irregular", "patchy", "repeated", "32-bit"],
)
def test_there_is_no_quota(logs, process):
    assert flag_bad_data(process(logs))["flag"].mean() < 0.005


@pytest.mark.parametrize("blur", [0.01, 1.2])
@pytest.mark.parametrize("rock", RARE_ROCKS)
def test_rare_rock_is_not_bad_data_even_with_no_caliper(logs, rock, blur):
    logs = insert_bed(logs, rock, blur)
    assert find_flagged_rows(logs) == find_flagged_rows(logs[["GR", "RHOB", "NPHI", "DTC"]]) == []


def test_resistivity_resting_at_its_limit_in_salt_is_not_stuck(logs):
    assert find_flagged_rows(with_change(logs, "RDEP", 700, 800, lambda v: 2000)) == []


def test_the_rock_between_two_skips_is_not_a_third(logs):
    for start in (700, 718):
        logs = with_change(logs, "DTC", start, start + 5, lambda v: v + 25)
    assert find_flagged_rows(logs) == [*range(700, 705), *range(718, 723)]


def test_a_dead_curve_is_stuck_throughout(logs):
    assert set(flag_bad_data(logs.assign(GR=50.0, BS=8.5, CALI=8.5))["reason"]) == {"GR: stuck value"}


@pytest.mark.parametrize(("name", "value", "dither"), [("NPHI", 0, 0), ("NPHI", 0, 1e-4), ("RDEP", 2000, 0)])
def test_every_reading_of_a_dead_curve_is_untrusted(logs, name, value, dither):
    dead = logs.assign(**{name: value + dither * np.random.default_rng(0).integers(0, 2, ROWS)})
    assert untrusted_curves(dead).sum()[lambda count: count > 0].to_dict() == {name: ROWS}


@pytest.mark.parametrize("dead", [{"CALI": 20.0}, {"DRHO": 0.5}])
def test_a_dead_caliper_or_correction_is_flagged_in_place_of_the_density(logs, dead):
    assert set(flag_bad_data(logs.assign(BS=8.5, **dead))["reason"]) == {f"{next(iter(dead))}: stuck value"}


def test_padding_is_flagged_across_many_gaps(logs):
    logs = with_change(logs, "RHOB", 0, 1000, lambda v: 1.778)[np.arange(ROWS) % 100 < 90]
    assert untrusted_curves(logs)["RHOB"].equals(logs["RHOB"] == 1.778)


def test_a_fill_is_found_after_rounding_and_at_uneven_depths(logs):
    logs = logs.sample(frac=0.8, random_state=0).sort_index()
    depth = logs.index[700:730]
    filled = with_change(logs, "GR", 700, 730, lambda v: np.interp(depth, depth[[0, -1]], v[[0, -1]]))
    assert flag_bad_data(filled.round(2))["flag"].iloc[700:730].mean() > 0.9


def test_nothing_is_compared_across_a_gap_in_depth(logs):
    logs = with_change(logs, "GR", 700, 701, lambda v: v + 110)
    logs.index += np.repeat([0, 50, 100], [700, 1, ROWS - 701])
    assert find_flagged_rows(logs) == []


def test_shear_too_fast_for_its_compression_is_impossible(logs):
    flags = flag_bad_data(logs.assign(DTS=logs["DTC"] * 1.2))
    assert set(flags["reason"]) == {"DTS: impossible value"}


@pytest.mark.parametrize("bit", [{"BS": 8.5}, {}, {"BS": np.nan}])
def test_a_washout_on_the_caliper_flags_only_the_shallow_curves(logs, bit):
    logs = with_change(logs.assign(CALI=8.6, **bit), "CALI", 700, 760, lambda v: v + 4)
    assert find_flagged_rows(logs) == [*range(700, 760)]
    assert flag_bad_data(logs)["reason"].iloc[700] == "RHOB, NPHI, PEF: bad hole"
    assert untrusted_curves(logs).sum()[lambda count: count > 0].to_dict() == {
        "RHOB": 60,
        "NPHI": 60,
        "PEF": 60,
    }
    assert flag_bad_data(logs[["GR", "CALI"]])["reason"].iloc[700] == "CALI: bad hole"


def test_a_large_correction_flags_the_density_tool_and_two_defects_are_both_named(logs):
    logs = with_change(logs.assign(DRHO=0.01), "DRHO", 700, 720, lambda v: -0.25)
    reason = flag_bad_data(with_change(logs, "GR", 710, 711, lambda v: v + 110))["reason"]
    assert reason.iloc[[700, 710]].tolist() == ["RHOB, PEF: bad hole", "GR: spike; RHOB, PEF: bad hole"]


def test_a_washout_is_found_without_a_caliper_but_a_caliper_in_gauge_overrides_it(logs):
    mud = gaussian_filter1d(np.random.default_rng(1).uniform(0, 2, 80), 1)
    for name, shift in {"RHOB": -0.4, "NPHI": 0.15, "PEF": 4.0, "DTC": 8.0}.items():
        logs = with_change(logs, name, 700, 780, lambda v, shift=shift: v + shift * mud)
    washed = flag_bad_data(logs)["reason"].str.contains("bad hole")
    assert washed.iloc[700:780].mean() > 0.8
    assert washed.sum() < 90
    assert not untrusted_curves(add_caliper(logs, 0))["RHOB"].any()
    # Neither a slightly enlarged hole nor a dead caliper overrides it.
    for with_caliper in (add_caliper(logs, 1.5), logs.assign(CALI=8.6, BS=8.5)):
        assert untrusted_curves(with_caliper)["NPHI"].iloc[700:780].mean() > 0.8


@pytest.mark.parametrize(
    "absent", [[], ["BS"], ["BS", "DTC", "DTS"], ["BS", "DTC", "DTS", "NPHI", "PEF"], ["CALI"]]
)
@pytest.mark.parametrize("stop", [780, 1400])
def test_a_pad_that_reads_mud_in_rough_hole_is_flagged(logs, absent, stop):
    standoff = np.zeros(ROWS)
    standoff[400:stop] = 0.5 + 0.5 * np.sin(np.arange(400, stop) / 2.3)
    is_rough = pd.Series(standoff > 0, logs.index)
    logs = add_caliper(logs + pd.Series({"RDEP": 15, "DTC": -20}).reindex(logs.columns, fill_value=0), 0)
    logs["CALI"] += is_rough + 2 * standoff
    logs["RHOB"] = logs["RHOB"].mask(is_rough, 1.94 - 0.34 * standoff)
    logs["PEF"] = logs["PEF"].mask(is_rough, 1.9 - 0.6 * standoff)
    untrusted = untrusted_curves(logs.drop(columns=absent))
    assert untrusted["RHOB"][is_rough].mean() > 0.97
    assert untrusted["RHOB"][~is_rough].mean() < 0.01
    assert not untrusted["RDEP"].any()


@pytest.mark.parametrize("absent", [[], ["BS", "DTC", "DTS"]])
@pytest.mark.parametrize("rock", ["coal", "salt", "hot shale"])
def test_light_rock_in_slightly_enlarged_hole_is_not_flagged(logs, rock, absent):
    logs = add_caliper(insert_bed(logs, rock, blur=1.2), 1.5, slice(600, 800))
    assert not flag_bad_data(logs.drop(columns=absent))["reason"].str.contains("bad hole").any()


def test_row_order_and_other_columns_do_not_matter(logs):
    defective, _ = inject(logs)
    shuffled = defective.assign(NOTE="text").sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(flag_bad_data(shuffled).sort_index(), flag_bad_data(defective))
    assert not untrusted_curves(shuffled)["NOTE"].any()


@pytest.mark.parametrize(
    ("logs", "message"),
    [
        (pd.DataFrame({"gamma": [1.0]}), "standard curve"),
        (pd.DataFrame({"GR": ["high"]}), "holds text"),
        (pd.DataFrame({"GR": [1.0]}, index=["top"]), "depths in metres"),
        (pd.DataFrame({"GR": [1.0]}, index=[np.nan]), "none missing"),
        (pd.DataFrame([[1.0, 2.0]], columns=["GR", "GR"]), "more than one GR column"),
    ],
)
def test_bad_input_is_explained(logs, message):
    with pytest.raises(ValueError, match=message):
        flag_bad_data(logs)


def test_a_well_in_place_of_its_logs_is_explained(simulated_field):
    with pytest.raises(TypeError, match=r"well\.logs"):
        flag_bad_data(simulated_field.training[0])


@st.composite
def draw_logs(draw):
    names = draw(st.lists(st.sampled_from(list(CURVES)), min_size=1, unique=True))
    steps = draw(arrays(float, st.integers(0, 30), elements=st.sampled_from([0, 0.05, 0.15, 1, 40])))
    values = st.one_of(st.floats(), st.floats(0, 3), st.floats(40, 200), st.just(np.nan))
    return pd.DataFrame(draw(arrays(float, (len(steps), len(names)), elements=values)), steps.cumsum(), names)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(draw_logs())
def test_any_logs_get_consistent_flags_and_are_left_unchanged(logs):
    before = logs.copy()
    flags, untrusted = flag_bad_data(logs), untrusted_curves(logs)
    pd.testing.assert_frame_equal(logs, before)
    assert list(flags) == ["score", "flag", "reason"]
    assert flags.index.equals(logs.index)
    assert flags["score"].between(0, 1).all()
    for same_as_flag in (flags["score"] > 0.5, flags["reason"] != "", untrusted.any(axis=1)):
        assert same_as_flag.tolist() == flags["flag"].tolist()
    assert not (untrusted & logs.isna()).any(axis=None)
    for reason, (_, is_untrusted) in zip(flags["reason"], untrusted.iterrows(), strict=True):
        parts = [part.split(": ") for part in reason.split("; ") if part]
        assert {defect for _, defect in parts} <= set(FAULTS)
        assert {name for names, _ in parts for name in names.split(", ")} == set(
            is_untrusted.index[is_untrusted]
        )


def test_the_simulated_fields_defects_are_found_and_its_rock_is_left_alone(simulated_field):
    found = pd.concat(well.extras.join(flag_bad_data(well.logs)) for well in simulated_field.washout)
    fraction = found.groupby("FAULT")["flag"].mean()
    assert fraction[""] < 0.01
    assert fraction["bad hole"] > 0.75
    assert fraction.drop(["", "bad hole"]).min() > 0.95
    assert found[found["FAULT"] == ""].groupby("LITHOLOGY")["flag"].mean().max() < 0.05


def test_depths_that_are_nearly_equal_cost_no_extra_memory(logs):
    defective, _ = inject(logs)
    tracemalloc.start()
    flag_bad_data(defective.set_axis(defective.index * 1e-5))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6


def test_the_top_of_a_logging_run_scores_higher_but_is_not_flagged(logs):
    logs.iloc[600:700, logs.columns.get_loc("RHOB")] = np.nan
    flags = flag_bad_data(logs)
    assert flags["score"].iloc[700:760].mean() > flags["score"].iloc[-300:].mean() + 0.05
    assert not flags["flag"].any()


@pytest.mark.parametrize("rounding", [0.01, 0.05])
def test_a_short_smooth_rounded_log_is_not_a_string_of_fills(rounding):
    wander = gaussian_filter1d(np.random.default_rng(0).normal(size=400), 4)
    density = np.round((2.47 + 0.02 * wander / wander.std()) / rounding) * rounding
    assert find_flagged_rows(pd.DataFrame({"RHOB": density}, index=0.15 * np.arange(400))) == []


def thin_top(logs):
    return pd.concat([logs.iloc[:600:4], logs.iloc[600:]])


def thin_gamma_ray(logs):
    return logs.assign(GR=logs["GR"].iloc[::2])


@pytest.mark.parametrize("thin", [thin_top, thin_gamma_ray])
def test_defects_are_found_where_a_curve_is_sampled_more_coarsely(logs, thin):
    logs = thin(logs)
    own = logs["GR"].dropna().index
    logs.loc[own[40], "GR"], logs.loc[own[80:110], "GR"] = 900, 77.0
    reasons = flag_bad_data(logs).query("flag")["reason"].to_dict()
    assert reasons == {own[40]: "GR: spike"} | dict.fromkeys(own[80:110], "GR: stuck value")


def test_curves_that_share_no_row_still_prove_a_bed(logs):
    metres, readings = RARE_ROCKS["stringer"]
    logs.loc[2100 : 2100 + metres] += pd.Series(readings) - logs.median()
    assert find_flagged_rows(logs[["RHOB"]].iloc[::2]) != []
    assert find_flagged_rows(logs.iloc[1::2].reindex(logs.index).assign(RHOB=logs["RHOB"].iloc[::2])) == []


def test_a_caliper_on_every_second_row_judges_the_rows_between(logs):
    logs = with_change(logs.assign(CALI=8.6, BS=8.5), "CALI", 700, 761, lambda v: v + 4)
    assert find_flagged_rows(logs.assign(CALI=logs["CALI"].iloc[::2])) == [*range(700, 761)]


def make_steel_readings(scatter):
    return lambda values: np.random.default_rng(2).normal(57, scatter, len(values))


@pytest.mark.parametrize("curves", [list(SHALY_SAND), ["GR", "DTC"], ["DTC"]])
@pytest.mark.parametrize("start", [0, 300])
def test_a_casing_arrival_is_flagged_with_its_collars(logs, curves, start):
    logs = with_change(logs, "DTC", start, start + 1000, make_steel_readings(0.4))
    for collar in range(start + 40, start + 960, 80):
        logs = with_change(logs, "DTC", collar, collar + 4, lambda v: v + 6)
    reasons = flag_bad_data(logs[curves]).query("flag")["reason"].to_dict()
    affected = ", ".join(name for name in curves if name != "GR")
    assert reasons == dict.fromkeys(logs.index[start : start + 1000], f"{affected}: casing arrival")


def test_casing_covers_the_rows_between_the_sonic_samples(logs):
    logs = with_change(logs, "DTC", 0, 301, make_steel_readings(0.3))
    assert untrusted_curves(logs.assign(DTC=logs["DTC"].iloc[::2]))["RHOB"].sum() == 301


@pytest.mark.parametrize(
    "readings",
    [{"RHOB": 2.2, "NPHI": 0.03}, {"RHOB": 2.2, "RDEP": 700}, {"RHOB": 2.35, "NPHI": 0.5, "RDEP": 700}],
    ids=["halite and anhydrite", "the same with no neutron", "gypsum"],
)
def test_an_evaporite_as_fast_as_steel_is_not_casing(logs, readings):
    logs = with_change(logs[["DTC", *readings]], "DTC", 700, 735, make_steel_readings(0.3))
    for name, reading in readings.items():
        logs = with_change(logs, name, 700, 735, lambda v, reading=reading: v - v.mean() + reading)
    assert not flag_bad_data(logs)["reason"].str.contains("casing").any()


def test_a_few_metres_of_casing_are_flagged_if_the_rock_is_porous(logs):
    logs = with_change(logs, "DTC", 0, 40, make_steel_readings(0.3))
    assert (find_flagged_rows(logs), find_flagged_rows(logs[["GR", "DTC"]])) == ([*range(40)], [])


@pytest.mark.parametrize(
    ("scatter", "curves"), [(0.4, ["RHOB", "NPHI"]), (0.4, ["RHOB"]), (0.4, ["RDEP"]), (1.2, ["GR"])]
)
def test_tight_rock_as_fast_as_steel_is_not_casing(logs, scatter, curves):
    limestone = logs + pd.Series({"GR": -40, "RHOB": 0.22, "NPHI": -0.23, "RDEP": 200})
    flags = flag_bad_data(limestone[curves].assign(DTC=make_steel_readings(scatter)(logs)))
    assert not flags["reason"].str.contains("casing").any()


def test_the_casing_at_the_top_of_a_real_log_is_flagged_and_real_carbonate_is_not(real_field):
    logs = {well.name: well.logs for well in real_field.training + real_field.washout + real_field.rare_rock}
    in_casing = {
        name: flag_bad_data(logs[name])["reason"].str.contains("casing").sum()
        for name in ("35/11-6", "25/2-7", "16/2-16", "17/11-1")
    }
    assert in_casing == {"35/11-6": 25, "25/2-7": 0, "16/2-16": 0, "17/11-1": 0}
