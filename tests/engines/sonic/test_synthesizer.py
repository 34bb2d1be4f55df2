import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError

from utils.engines.sonic import evaluation
from utils.engines.sonic.preprocessing import clean_logs
from utils.synthesis import SonicSynthesizer
from utils.wells import Well, bore_family
from utils.wells.rock_physics import MIN_VP_VS, dynamic_moduli
from utils.workflow.results import synthesize
from utils.workflow.screening import screen

SONIC = ["DTC", "DTS"]
DTC_COLUMNS = ["DTC", "DTC_low", "DTC_high"]
PROPERTIES = ["YOUNG", "SHEAR", "BULK", "POISSON", "VPVS"]


@pytest.fixture(scope="module")
def model(simulated_field):
    return SonicSynthesizer().fit([well.logs[::8] for well in simulated_field.training[:6]])


@pytest.fixture(scope="module")
def unseen(simulated_field):
    return simulated_field.training[6:]


@pytest.fixture
def logs(unseen):
    return unseen[0].logs.iloc[1000:2200].copy()


@pytest.fixture
def short_wells(simulated_field):
    return [well.logs[::20].copy() for well in simulated_field.training[:2]]


def assert_possible(predicted, logs):
    for name in SONIC:
        known = predicted.dropna(subset=name)
        assert (known[f"{name}_low"] > 30).all()
        assert known[name].between(known[f"{name}_low"], known[f"{name}_high"]).all()
    measured = clean_logs(logs, screened=False)[0]["DTC"].to_numpy()
    for end in ("_low", "", "_high"):
        partner = np.where(np.isnan(measured), predicted[f"DTC{end}"], measured)
        assert not (predicted[f"DTS{end}"] < MIN_VP_VS * partner).any()
        assert not (predicted[f"DTS{end}"] > 8.001 * partner).any()
    assert predicted.loc[predicted["withheld"], SONIC].isna().any(axis=1).all()
    assert (predicted["expected_error"] > 0).equals(predicted[SONIC].notna().any(axis=1))
    assert not (predicted["familiar"] & predicted["expected_error"].isna()).any()
    assert predicted.index.equals(logs.index)


def test_unseen_wells_are_predicted_far_better_than_by_a_constant(model, unseen):
    table = evaluation.select_complete(evaluation.predict_wells(model, unseen))
    for name in SONIC:
        assert evaluation.compute_rmse(table, [name]) < 0.5 * table[f"{name}_measured"].std()
        assert 0.75 < evaluation.is_covered(table, name).mean() < 0.99


def test_measured_dtc_improves_dts_and_narrows_its_interval(model, unseen):
    hidden, given = (
        evaluation.select_complete(evaluation.predict_wells(model, unseen, hide)) for hide in (SONIC, ["DTS"])
    )
    assert evaluation.compute_rmse(given, ["DTS"]) < evaluation.compute_rmse(hidden, ["DTS"])
    assert (given["DTS_high"] - given["DTS_low"]).median() < (hidden["DTS_high"] - hidden["DTS_low"]).median()


def test_a_log_is_never_read_to_predict_itself(model, logs):
    predict = partial(model.predict, screened=True)  # flagging reads every curve
    predicted = predict(logs)
    assert_frame_equal(predict(logs.assign(DTS=70.0)), predicted)
    assert_frame_equal(predict(logs.drop(columns="DTS")), predicted)
    assert_frame_equal(predict(logs.drop(columns=SONIC))[DTC_COLUMNS], predicted[DTC_COLUMNS])


def test_other_columns_are_ignored_and_the_input_is_left_alone(model, logs):
    extended = logs.assign(LITHOLOGY="shale", SP=1.0).iloc[:, ::-1]
    before = extended.copy()
    assert_frame_equal(model.predict(extended), model.predict(logs))
    model.moduli(extended)
    assert_frame_equal(extended, before)


@pytest.mark.parametrize("curves", [[], ["GR"], ["RDEP", "RMED"], ["DTC", "DTS", "TVD", "CALI"]])
def test_too_few_inputs_give_nan(model, logs, curves):
    predicted = model.predict(logs[curves])
    assert predicted.select_dtypes("float").isna().all(axis=None)
    assert not predicted[["familiar", "withheld"]].any(axis=None)


def test_measured_dtc_and_one_curve_are_enough_for_dts(model, logs):
    predicted = model.predict(logs[["GR", "DTC"]].dropna(), screened=True)
    assert predicted["DTS"].notna().all() and predicted["DTC"].isna().all()


def test_any_resistivity_stands_in_for_the_deep_one(model, logs):
    deep = logs[["NPHI", "RDEP"]]
    assert_frame_equal(model.predict(deep.rename(columns={"RDEP": "RSHA"})), model.predict(deep))


def test_a_tvd_of_the_wrong_sign_is_ignored(model, logs):
    assert_frame_equal(model.predict(logs.assign(TVD=-logs["TVD"])), model.predict(logs.drop(columns="TVD")))


def test_losing_the_porosity_logs_widens_the_intervals(model, logs):
    whole = logs.drop(columns=SONIC)
    errors = [
        model.predict(x)["expected_error"].median() for x in (whole, whole.drop(columns=["RHOB", "NPHI"]))
    ]
    assert errors[1] > errors[0]


@pytest.mark.parametrize("stride", [3, 7, 30])
def test_the_depth_step_hardly_matters(model, logs, stride):
    fine, coarse = model.predict(logs)[::stride], model.predict(logs[::stride])
    change = (coarse[[*SONIC, "expected_error"]] / fine[[*SONIC, "expected_error"]] - 1).abs().median()
    assert change[SONIC].max() < 0.025 and change["expected_error"] < 0.35


@pytest.mark.parametrize("gap", ["rows left out", "rows of NaN"])
def test_nothing_reaches_across_a_gap(model, logs, gap):
    logs.iloc[600:610] = np.nan
    if gap == "rows left out":
        logs = logs.dropna(how="all")
    changed = logs.copy()
    changed.iloc[:600] *= 1.1
    assert_frame_equal(model.predict(changed).iloc[600:], model.predict(logs).iloc[600:], rtol=1e-4)


def test_rows_come_back_in_the_order_given(model, logs):
    shuffled = logs.sample(frac=1, random_state=0)
    assert_frame_equal(model.predict(shuffled), model.predict(logs).loc[shuffled.index])


def test_intervals_widen_as_rock_gets_less_familiar_until_the_value_is_withheld(model, logs):
    logs = logs.drop(columns=SONIC)
    usual, odd = model.predict(logs), model.predict(logs.assign(RHOB=logs["RHOB"] + 0.35))
    assert usual["familiar"].mean() > 0.8 > 0.3 > odd["familiar"].mean()
    assert not usual["withheld"].any()
    assert odd["expected_error"].median() > 1.25 * usual["expected_error"].median()
    absurd = model.predict(logs.assign(RHOB=3.3, NPHI=0.6, RDEP=5000.0), screened=True)
    assert absurd["withheld"].all() and absurd[SONIC].isna().all(axis=None)


@pytest.fixture(scope="module")
def rare_rock(model, simulated_field):
    """Scores in wells full of rock that the model's training wells all but lack."""
    wells = [
        replace(well, logs=well.logs.assign(DTS=well.extras["DTS_UNLOGGED"]))
        for well in simulated_field.rare_rock[::2]
    ]
    return evaluation.predict_wells(model, wells)


@pytest.mark.parametrize("rock", evaluation.RARE_ROCKS)
def test_intervals_hold_in_rare_rock(rare_rock, rock):
    scores = evaluation.score_by_rock(rare_rock).loc[rock]
    assert scores["Coverage (%)"] > 80 and scores["Half-width (%)"] < 30 and scores["Withheld (%)"] < 25, (
        scores
    )
    assert evaluation.score_predictions(rare_rock[rare_rock["ROCK"] == rock])["DTS coverage (%)"] > 80


def test_gas_sand_has_the_low_vp_vs_of_gas(rare_rock):
    assert 1.5 < evaluation.score_by_rock(rare_rock).loc["gas sand", "Vp/Vs"] < 1.75


@pytest.fixture
def salt():
    noise = np.random.default_rng(0).normal(0, 0.01, (200, 5))
    readings = pd.Series({"GR": 15, "RHOB": 2.05, "NPHI": 0.005, "RDEP": 2000, "DTC": 68})
    return pd.DataFrame((1 + noise) * readings.to_numpy(), 2500 + 0.15 * np.arange(200), readings.index)


def test_salt_takes_the_values_of_its_mineral(model, salt):
    assert model.predict(salt.drop(columns="DTC"))[SONIC].to_numpy() == pytest.approx(
        np.tile([68, 120], (200, 1)), rel=0.04
    )


@pytest.mark.parametrize("curves", [["GR", "RHOB"], ["GR", "RHOB", "RDEP"], ["RHOB", "RDEP"]])
def test_salt_that_could_be_porous_sand_is_left_blank(model, salt, curves):
    predicted = model.predict(salt[curves])
    assert predicted["withheld"].all() and predicted[SONIC].isna().all(axis=None)


def test_a_measured_dtc_settles_whether_it_is_salt(model, salt):
    synthetic, moduli = model.predict_with_moduli(salt[["GR", "RHOB", "DTC"]])
    assert synthetic["DTS"].between(115, 125).all() and np.allclose(synthetic["DTS"], moduli["DTS"])
    assert (model.predict(salt.assign(DTC=130.0), screened=True)["DTS"] > 130 * MIN_VP_VS).all()


def test_a_wrong_synthetic_dtc_never_overrules_a_measurement(model, logs):
    slow = model.predict(logs)["DTC"]
    synthetic, moduli = model.predict_with_moduli(logs.assign(DTC=0.55 * slow, DTS=np.nan))
    refuted = synthetic["DTS"] < MIN_VP_VS * slow
    assert refuted.mean() > 0.5 and moduli["DTC_refuted"].equals(refuted)
    moduli = model.moduli(logs.assign(DTC=np.nan, DTS=1.2 * slow))[slow.notna()]
    assert moduli["DTC_refuted"].all() and moduli["POISSON"].isna().all() and moduli["SHEAR"].notna().any()


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    curves=st.sets(st.sampled_from(["GR", "RHOB", "NPHI", "RDEP", "RMED", "TVD", "DTC", "DTS"])),
    rows=st.integers(0, 60),
    step=st.sampled_from([0.0, 0.01, 0.15, 5.0]),
    seed=st.integers(0, 1000),
)
def test_any_readings_give_possible_predictions_and_moduli(model, curves, rows, step, seed):
    rng = np.random.default_rng(seed)
    typical = pd.Series(
        {"GR": 70, "RHOB": 2.3, "NPHI": 0.3, "RDEP": 2, "RMED": 2, "TVD": 2000, "DTC": 100, "DTS": 180}
    )
    factors = rng.lognormal(0, 0.4, (rows, 8)) * rng.choice([1] * 12 + [np.nan, np.inf, -999, 0], (rows, 8))
    logs = pd.DataFrame(factors * typical.to_numpy(), 1000 + step * np.arange(rows), typical.index)[
        sorted(curves)
    ]
    assert_possible(model.predict(logs), logs)
    synthetic, moduli = model.predict_with_moduli(logs)
    if not curves & set(SONIC):
        assert np.allclose(moduli[SONIC], synthetic[SONIC], equal_nan=True)
    for name in [*SONIC, *PROPERTIES]:
        known = moduli.dropna(subset=name)
        assert (known[f"{name}_low"] >= 0).all()
        assert known[name].between(known[f"{name}_low"], known[f"{name}_high"]).all()


def test_moduli_prefer_measured_logs_and_say_which_were_used(model, logs):
    logs = logs.dropna(subset=[*SONIC, "RHOB"]).iloc[:5].copy()
    logs[SONIC] = [[90, 170], [90, np.nan], [np.nan, 190], [np.nan, np.nan], [90, 95]]
    moduli = model.predict_with_moduli(logs, screened=True)[1]
    assert moduli["DTC_source"].tolist() == ["measured", "measured", "synthetic", "synthetic", "measured"]
    assert moduli["DTS_source"].tolist() == ["measured", "synthetic", "measured", "synthetic", "synthetic"]
    assert_frame_equal(moduli[PROPERTIES], dynamic_moduli(moduli["DTC"], moduli["DTS"], logs["RHOB"]))
    assert (moduli["SHEAR_high"] > moduli["SHEAR_low"]).tolist() == [False, True, False, True, True]
    assert moduli[SONIC].iloc[0].tolist() == [90, 170]


@pytest.mark.parametrize(("curve", "value"), [("NPHI", 0.0), ("RHOB", 1.778)])
def test_a_dead_or_padded_curve_counts_as_missing(model, logs, curve, value):
    logs = logs.drop(columns=SONIC)
    corrupted, missing = model.moduli(logs.assign(**{curve: value})), model.moduli(logs.drop(columns=curve))
    assert_frame_equal(corrupted[[*SONIC, *PROPERTIES]], missing[[*SONIC, *PROPERTIES]], rtol=0.01)


@pytest.fixture
def carbonate_in_bad_hole():
    """A tight, shallow carbonate whose gamma ray and resistivity could be those of a soft sand."""
    rng, depth = np.random.default_rng(0), 1200 + 0.15 * np.arange(400)
    levels = {"GR": 45, "RDEP": 1.5, "RHOB": 2.55, "NPHI": 0.1, "CALI": 16}
    curves = {name: level * rng.normal(1, 0.01, len(depth)) for name, level in levels.items()}
    return pd.DataFrame(curves | {"BS": 12.25, "TVD": depth}, depth)


def test_a_prediction_far_slower_than_bad_hole_readings_allow_is_withheld(model, carbonate_in_bad_hole):
    logs = carbonate_in_bad_hole
    assert model.predict(logs.drop(columns=["RHOB", "NPHI"]))["DTC"].min() > 90
    predicted, moduli = model.predict_with_moduli(logs)
    assert predicted["withheld"].all() and moduli[[*SONIC, *PROPERTIES]].isna().all(axis=None)
    assert synthesize(screen(Well("A-1", logs, logs[[]])), model).synthetic["withheld"].all()


def test_without_porosity_logs_the_intervals_of_clean_rock_include_chalk(model, carbonate_in_bad_hole):
    logs = carbonate_in_bad_hole[["GR", "RDEP", "TVD"]]
    chalk_like, shaly = (model.predict(logs.assign(GR=scale * logs["GR"])) for scale in (0.6, 2))
    assert chalk_like["DTC_low"].max() < 88 < shaly["DTC_low"].min()
    assert chalk_like["DTS_low"].max() < 165 < shaly["DTS_low"].min()


def test_bad_hole_readings_of_mud_change_no_prediction(model, carbonate_in_bad_hole):
    logs = carbonate_in_bad_hole.eval("RHOB = RHOB - 0.9 \n NPHI = NPHI + 0.5")
    assert_frame_equal(model.predict(logs), model.predict(logs.drop(columns=["RHOB", "NPHI"])))


def test_a_casing_arrival_is_not_a_measurement(model, logs):
    logs.loc[logs.index[:300], "DTC"] = np.random.default_rng(0).normal(57, 0.3, 300)
    assert not model.splice(logs)["DTC_source"].iloc[:290].eq("measured").any()


@pytest.fixture
def biased(logs):
    """Logs whose sonic is far slower than the model expects, and a mask of a 30 m gap."""
    return logs.assign(DTC=1.15 * logs["DTC"], DTS=1.5 * logs["DTS"]), np.arange(len(logs)) // 200 == 2


@pytest.mark.parametrize("hidden", [["DTC"], ["DTS"], SONIC])
def test_a_tie_removes_an_offset_with_no_step_and_narrows_the_interval(model, biased, hidden):
    logs, gap = biased
    with_gap = logs.copy()
    with_gap.loc[gap, hidden] = np.nan
    synthetic, spliced = model.predict(with_gap), model.splice(with_gap)
    for name in hidden:
        tied, untied = (np.log(table[name] / logs[name])[gap].abs() for table in (spliced, synthetic))
        assert tied.mean() < 0.6 * untied.mean()
        assert (
            tied.iloc[[0, -1]].max() < 0.06
        )  # the offsets are 14% to 40%, and the noise between samples up to 4%
        widths = [np.log(table[f"{name}_high"] / table[f"{name}_low"])[gap] for table in (spliced, synthetic)]
        narrowing = widths[0] / widths[1]
        assert narrowing.iloc[0] < 0.8 * narrowing.iloc[100] < 0.8
        assert logs[name].between(spliced[f"{name}_low"], spliced[f"{name}_high"])[gap].mean() > 0.75
        measured = spliced[f"{name}_source"] == "measured"
        assert measured.mean() > 0.7 and spliced[name][measured].equals(logs[name][measured])


def test_widening_changes_the_intervals_of_a_copy_and_not_its_values(model, logs):
    logs = logs.drop(columns=SONIC)
    wide, narrow = model.widen_intervals(["DTS"]).predict(logs), model.predict(logs)
    assert_frame_equal(wide[[*DTC_COLUMNS, "DTS"]], narrow[[*DTC_COLUMNS, "DTS"]])
    assert (wide["DTS_high"] > narrow["DTS_high"]).mean() > 0.9


def test_other_wells_lose_their_weight_where_they_contradict_the_local_ones(simulated_field):
    wells = [well.logs[::12] for well in simulated_field.training[:7]]
    wells[3:] = [logs.assign(DTC=0.7 * logs["DTC"], DTS=0.7 * logs["DTS"]) for logs in wells[3:]]
    model = SonicSynthesizer().fit(wells[:6], local=[False] * 3 + [True] * 3)
    assert model.weights_.loc["DTC", "other wells"] < 0.1
    ratio = model.predict(wells[6].drop(columns=SONIC))["DTC"] / wells[6]["DTC"]
    assert ratio.median() == pytest.approx(1, abs=0.15)  # the other wells would give 1.43


def test_the_joint_band_is_much_narrower_than_combining_interval_ends(model, logs):
    logs = logs.drop(columns=SONIC)
    sonic, moduli = model.predict(logs), model.moduli(logs)
    by_ends = sonic["DTS_high"] / sonic["DTC_low"] - sonic["DTS_low"] / sonic["DTC_high"]
    assert ((moduli["VPVS_high"] - moduli["VPVS_low"]) / by_ends).median() < 0.6


def test_the_same_seed_gives_the_same_model_and_it_can_be_pickled(short_wells, logs):
    first, second = (SonicSynthesizer().fit(short_wells) for _ in range(2))
    assert_frame_equal(
        first.predict(logs), pickle.loads(pickle.dumps(second)).predict(logs), check_exact=True
    )
    assert set(first.validation_.values()) == {"wells"}


@pytest.mark.slow
def test_sidetracks_alone_are_validated_on_depth_blocks(short_wells):
    model = SonicSynthesizer().fit(short_wells, groups=["A", "A"])
    assert set(model.validation_.values()) == {"depth blocks"}
    assert model.held_out_error_.shape == (2, 3) and (model.held_out_error_ > 0).all(axis=None)


@pytest.mark.parametrize(("absent", "kept"), [SONIC, SONIC[::-1]])
def test_one_well_with_one_sonic_log_and_two_curves(short_wells, logs, absent, kept):
    model = SonicSynthesizer().fit(
        [short_wells[0][["GR", "NPHI", kept]], short_wells[1][["GR"]], logs.iloc[:0]]
    )
    predicted = model.predict(logs)
    assert_possible(predicted, logs)
    assert predicted[absent].isna().all() and predicted[kept].corr(logs[kept]) > 0.5
    assert model.predict(logs[["RHOB", "RDEP"]])[kept].isna().all()
    assert model.held_out_error_[kept].notna().tolist() == [True, False, False]


@pytest.mark.slow
def test_bad_targets_do_not_affect_the_model(short_wells, logs):
    first, second = short_wells
    corrupted, blank = first.copy(), first.copy()
    corrupted.loc[first.index[:30], SONIC] = -999.25
    corrupted.loc[first.index[30:60], "DTS"] = first["DTC"] * 1.1
    corrupted.loc[first.index[60:90], SONIC] = [100.0, 200.0]
    blank.loc[first.index[:90], "DTS"] = np.nan
    blank.loc[first.index[:30].union(first.index[60:90]), "DTC"] = np.nan
    assert_frame_equal(*(SonicSynthesizer().fit([well, second]).predict(logs) for well in (corrupted, blank)))


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda logs: [], "no wells"),
        (lambda logs: [logs.iloc[:50]], "at least 100 depths"),
        (lambda logs: [logs.drop(columns=SONIC)], "valid DTC"),
        (lambda logs: [logs[["GR", *SONIC]]], "two of GR"),
        (lambda logs: [logs.set_axis([0.0] * len(logs))], "different depths"),
        (lambda logs: [logs.assign(GR="high")], "GR holds text"),
        (lambda logs: [logs.set_axis(logs.index.astype(str))], "measured depth"),
        (lambda logs: [logs.rename(columns={"RHOB": "GR"})], "more than one GR"),
    ],
)
def test_bad_training_wells_are_refused_with_the_cause(logs, corrupt, message):
    with pytest.raises(ValueError, match=message):
        SonicSynthesizer().fit(corrupt(logs))


def test_other_misuse_is_explained(unseen, logs):
    with pytest.raises(TypeError, match=r"well\.logs"):
        SonicSynthesizer().fit(unseen)
    with pytest.raises(ValueError, match="2 group labels"):
        SonicSynthesizer().fit([logs], groups=["A", "B"])
    with pytest.raises(ValueError, match="drift"):
        SonicSynthesizer(drift=-1).fit([logs])
    with pytest.raises(NotFittedError):
        SonicSynthesizer().predict(logs)


@pytest.mark.slow
def test_real_wells_held_out_of_fit_and_calibration_meet_nominal_coverage(real_field):
    families = {well: bore_family(well.name) for well in real_field.training}
    half = list(dict.fromkeys(families.values()))[::2]
    sides = [[well for well in families if (families[well] in half) == side] for side in (True, False)]
    tables = [
        evaluation.predict_wells(
            SonicSynthesizer().fit([w.logs for w in kept], [families[w] for w in kept]), held
        )
        for kept, held in (sides, sides[::-1])
    ]
    scores = evaluation.score_predictions(pd.concat(tables))
    assert scores[["DTC coverage (%)", "DTS coverage (%)"]].between(85, 95).all(), scores
    assert scores["Separation"] > 1.7 and scores["DTC RMSE"] < 8.5, scores


@pytest.mark.parametrize("shear_too_fast", [False, True])
def test_one_call_gives_the_same_logs_and_moduli_as_two(model, logs, shear_too_fast):
    logs.loc[logs.index[300:400], "DTS"] = logs["DTC"] * 1.2 if shear_too_fast else np.nan
    synthetic, moduli = model.predict_with_moduli(logs)
    assert_frame_equal(synthetic, model.predict(logs))
    assert_frame_equal(moduli, model.moduli(logs))
