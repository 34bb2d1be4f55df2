import numpy as np
import pandas as pd
import pytest

from utils.engines import geomechanics
from utils.engines.geomechanics import GRAVITY, compute_collapse_pressure, mud_window
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells import drilling, rock_physics

SITE = {"water_depth": 100, "rig_floor": 25}
UNIFORM_DENSITY = {"density_trend": (2.2, 2.2, 1000)}
LIMITS = ["COLLAPSE", "FRACTURE"]
NO_ERRORS = {"pore_error": 0, "strength_error": 1, "anisotropy_error": 0, "leak_off_error": 0}


def make_logs(**curves):
    """A vertical well in uniform shale with a Poisson's ratio of 1/3, from 1,500 to 2,000 m."""
    depth = np.linspace(1500, 2000, 1001)
    rock = {"TVD": depth - 25, "GR": 90.0, "RHOB": 2.2, "DTC": 101.6, "DTS": 203.2}
    return pd.DataFrame(rock | curves, index=depth)


@pytest.fixture(scope="module")
def model(simulated_field):
    return SonicSynthesizer().fit([well.logs.iloc[::8] for well in simulated_field.training[1:4]])


def test_a_case_worked_by_hand():
    # In metres of water at 2,000 m: overburden 103 + 2.2 x 1875 = 4228; pore 1.03 x 1975 = 2034.25;
    # shmin stress 2034.25 + 0.5 x 2193.75 = 3131.125; 10 MPa = 1019.7. At 30 degrees, support counts threefold.
    uniaxial = {"poisson_weight": 1, "anisotropy": 1, "leak_off_margin": 0, "strength": lambda dtc: 10}
    base = mud_window(make_logs(), None, **SITE, **UNIFORM_DENSITY, **uniaxial).iloc[-1]
    hoop, axial = (2 * 1096.875 - 1019.716) / 4, (2193.75 - 1019.716) / 3
    expected = np.array([4228, 2034.25, 2034.25 + max(hoop, axial), 3131.125]) / 2000
    np.testing.assert_allclose(base[["OVERBURDEN", "PORE", *LIMITS]], expected, rtol=1e-6)


def test_eaton_worked_by_hand():
    slow = {"shale_trend": (0.8 * 101.6, 0.8 * 101.6, 1000)}
    pore = mud_window(make_logs(), None, **SITE, **UNIFORM_DENSITY, **slow)["PORE"].iloc[-1]
    assert pore == pytest.approx((4228 - 2193.75 * 0.8**3) / 2000)


def test_pore_pressure_is_read_in_shale_alone():
    sand = (make_logs().index > 1700) & (make_logs().index < 1750)
    shale, gassy = make_logs(DTC=140.0, DTS=300.0), make_logs(DTC=np.where(sand, 190, 140.0), DTS=300.0)
    first, second = (
        mud_window(logs.assign(GR=np.where(sand, 30, 90)), None, **SITE) for logs in (shale, gassy)
    )
    pd.testing.assert_series_equal(first["PORE"], second["PORE"])
    assert first["PORE"].iloc[-1] > 1.3


def test_pore_pressure_does_not_jump_at_a_short_gap():
    logs = make_logs(DTC=np.where(make_logs().index < 1750, 130.0, 160.0), DTS=350.0)
    pore = mud_window(logs.drop(logs.loc[1748:1752].index), None, **SITE)["PORE"]
    assert np.ptp(pore) > 0.3
    assert pore.diff().abs().max() < 0.03


def test_the_overburden_follows_vertical_depth_and_the_measured_density():
    deviated = make_logs(RHOB=2.5, TVD=np.linspace(1475, 1725, 1001))
    base = mud_window(deviated, None, **SITE, **UNIFORM_DENSITY)["OVERBURDEN"].iloc[-1]
    assert base == pytest.approx((103 + 2.2 * 1375 + 2.5 * 250) / 1750)


@pytest.mark.parametrize("loss", ["rows", "values", "washout"])
def test_the_trend_replaces_missing_density(loss):
    logs = make_logs(RHOB=2.5, CALI=8.5, BS=8.5)
    lost = (logs.index > 1600) & (logs.index < 1800)
    if loss == "rows":
        logs = logs[~lost]
    else:
        logs.loc[lost, ["RHOB", "CALI"]] = (np.nan, 8.5) if loss == "values" else (1.3, 14)
    base = mud_window(logs, None, **SITE, **UNIFORM_DENSITY)["OVERBURDEN"].iloc[-1]
    assert base == pytest.approx((4228 + 0.3 * 300) / 2000)


@pytest.mark.parametrize(
    ("curve", "value"), [("TVD", np.nan), ("TVD", 50), ("RHOB", np.nan), ("RHOB", -999.25)]
)
def test_a_depth_with_no_tvd_or_density_is_nan(curve, value):
    logs = make_logs()
    logs.loc[1600:1610, curve] = value
    window = mud_window(logs, None, **SITE)
    assert window.loc[1600:1610].isna().all(axis=None)
    assert window.drop(logs.loc[1600:1610].index).notna().all(axis=None)


@pytest.mark.parametrize("curve", ["TVD", "RHOB", "GR", "DTS"])
def test_a_missing_curve_is_named(curve):
    for logs in (make_logs().drop(columns=curve), make_logs(**{curve: np.nan})):
        with pytest.raises(ValueError, match=f"no {curve}"):
            mud_window(logs, None, **SITE)


@pytest.mark.parametrize(
    "invalid",
    [
        {"water_depth": None},
        {"water_depth": np.nan},
        {"water_depth": -100},
        {"water_depth": "100"},
        {"rig_floor": None},
        {"rig_floor": 850},
        {"pore": 10.5},
        {"pore": pd.Series([np.nan])},
        {"strength_error": 0.5},
        {"density_trend": (1900, 2900, 3500)},
    ],
)
def test_a_missing_or_impossible_number_is_named(invalid):
    with pytest.raises(ValueError, match=next(iter(invalid))):
        mud_window(make_logs(), None, **SITE | invalid)


@pytest.mark.parametrize("factor", [-1, 1 / 0.3048])
def test_an_elevation_or_feet_are_not_taken_for_tvd(factor):
    with pytest.raises(ValueError, match="metres down from sea level"):
        mud_window(make_logs(TVD=factor * make_logs()["TVD"]), None, **SITE)


def test_a_pore_pressure_above_the_overburden_is_blank():
    assert mud_window(make_logs(), None, **SITE, pore=2.5).drop(columns="OVERBURDEN").isna().all(axis=None)


def test_logs_with_no_shale_ask_for_the_pore_pressure():
    with pytest.raises(ValueError, match="pore="):
        mud_window(make_logs(GR=20.0), None, **SITE)
    assert mud_window(make_logs(GR=20.0), None, **SITE, pore=1.1).notna().all(axis=None)


@pytest.fixture
def logs(simulated_field):
    return simulated_field.training[0].logs


def select_top(logs, fraction):
    return np.arange(len(logs)) < fraction * len(logs)


def test_a_casing_arrival_is_not_taken_for_strong_rock(logs):
    in_casing = select_top(logs, 0.1)
    cased = logs.assign(DTC=logs["DTC"].mask(in_casing, 57 + 0.4 * np.sin(np.arange(len(logs)))))
    collapse = mud_window(cased, None, **SITE)["COLLAPSE"]
    assert collapse[in_casing].isna().all()
    assert collapse[~in_casing].notna().mean() > 0.9


@pytest.mark.parametrize("padding", [1.778, "ramp"])
def test_a_padded_density_gives_the_window_of_an_unlogged_one(logs, padding):
    is_padded = select_top(logs, 0.7)
    values = np.linspace(1.5, 1.9, len(logs)) if padding == "ramp" else padding
    padded, unlogged = (
        mud_window(logs.assign(RHOB=logs["RHOB"].mask(is_padded, fill)), None, **SITE)
        for fill in (values, np.nan)
    )
    assert unlogged[~is_padded].notna().all(axis=1).mean() > 0.9
    assert (padded - unlogged).abs().median().max() < 0.002


def test_a_padded_dtc_is_blank_or_synthetic_and_sets_no_pore_pressure(logs, model):
    is_padded = select_top(logs, 0.3)
    padded, unlogged = (logs.assign(DTC=logs["DTC"].mask(is_padded, fill)) for fill in (190.0, np.nan))
    assert mud_window(padded, None, **SITE)["COLLAPSE"][is_padded].isna().all()
    difference = mud_window(padded, model, **SITE) - mud_window(unlogged, model, **SITE)
    assert difference.abs().quantile(0.99).max() < 0.01


@pytest.mark.parametrize(("curve", "value"), [("RHOB", 2.3), ("GR", 80.0), ("DTC", 100.0)])
def test_a_dead_curve_is_named(logs, curve, value):
    with pytest.raises(ValueError, match=f"no {curve}"):
        mud_window(logs.assign(**{curve: value}), None, **SITE)


def test_the_axial_stress_at_the_wall_sets_collapse_under_low_horizontal_stress():
    # Effective axial stress 60 + 2 x 0.25 x 4 - 20 = 42, so the overbalance is (42 - 12) / 3.
    assert compute_collapse_pressure(60, 34, 30, 20, 12, 30, 0.25) == pytest.approx(30)


def test_known_pressures_are_interpolated_and_not_extrapolated():
    pore = mud_window(make_logs(), None, **SITE, pore=pd.Series({1800: 1.4, 1600: 1.2}))["PORE"]
    np.testing.assert_allclose(pore[[1550, 1600, 1700, 1900]], [np.nan, 1.2, 1.3, np.nan])


def test_the_order_of_rows_does_not_matter(simulated_field):
    logs = simulated_field.training[0].logs
    shuffled = logs.sample(frac=1, random_state=0)
    expected = mud_window(logs, None, **SITE).loc[shuffled.index]
    pd.testing.assert_frame_equal(mud_window(shuffled, None, **SITE), expected)


def test_repeated_depths_are_kept():
    logs = pd.concat([make_logs(), make_logs().iloc[:10]])
    window = mud_window(logs, None, **SITE)
    assert window.index.equals(logs.index)
    assert window.notna().all(axis=None)


def test_the_limits_lie_in_order(simulated_field, model):
    window = mud_window(simulated_field.training[0].logs.drop(columns=["DTC", "DTS"]), model, **SITE)
    ends = [f"{name}_{end}" for name in LIMITS for end in ("low", "high")]
    assert list(window) == ["OVERBURDEN", "PORE", *LIMITS, *ends]
    assert window.notna().all(axis=1).mean() > 0.9
    for order in (
        "PORE <= COLLAPSE",
        "PORE < FRACTURE",
        "PORE < OVERBURDEN",
        "1 < COLLAPSE_low <= COLLAPSE <= COLLAPSE_high",
        "FRACTURE_low < FRACTURE < FRACTURE_high",
    ):
        assert window.dropna().eval(order).all(), order


def test_only_synthetic_logs_widen_the_intervals(simulated_field, model):
    logs = simulated_field.training[0].logs.iloc[::4]

    def compute_width(*hidden):
        window = mud_window(logs.drop(columns=list(hidden)), model, **SITE, **NO_ERRORS)
        return (window["COLLAPSE_high"] - window["COLLAPSE_low"]).median()

    assert compute_width() == 0 < compute_width("DTS") < compute_width("DTC", "DTS")


def test_at_the_collapse_pressure_the_wall_is_just_failing():
    kirsch = pytest.importorskip("geomechpy.near_wellbore_stresses").NearWellboreStressesCalculation
    rng, angles = np.random.default_rng(0), np.arange(0.0, 180, 15)
    for _ in range(20):
        shmin, strength, friction = rng.uniform(30, 48), rng.uniform(3, 20), rng.uniform(15, 35)
        shmax = shmin * rng.uniform(1, 1.15)
        mud = compute_collapse_pressure(50, shmax, shmin, 22, strength, friction, 0.3)
        wall = kirsch.calculate_kirsch_borehole_wall_stresses(shmin, shmax, 50, 22, 0, mud, angles, 0.3, 0, 0)
        hoop = wall.sigma_boreholewall_tt.max() - 2 * 22  # it takes the far stresses as effective ones
        confined_strength = (
            strength + np.tan(np.radians(45 + friction / 2)) ** 2 * wall.sigma_boreholewall_rr[0]
        )
        assert max(hoop, wall.sigma_boreholewall_zz.max() - 22) == pytest.approx(confined_strength)


def test_the_uniaxial_strain_settings_agree_with_geomechpy():
    stability = pytest.importorskip("geomechpy.wellbore_stability").WellboreStabilityCalculation
    stresses = pytest.importorskip("geomechpy.stress_calculations").HorizontalStressesCalculation
    rock = pytest.importorskip("geomechpy.rock_strength").RockStrengthPropertiesConverter
    rng = np.random.default_rng(0)
    dtc = 130 + 20 * np.sin(np.arange(1001) / 7)
    logs = make_logs(DTC=dtc, DTS=dtc * (2.5 + 0.5 * np.sin(np.arange(1001) / 11)))
    logs[["GR", "RHOB"]] += rng.normal(0, [2, 0.01], (1001, 2))
    window = mud_window(logs, None, **SITE, poisson_weight=1, leak_off_margin=0, anisotropy=1.2)
    table = window.mul(GRAVITY * logs.index, axis=0).join(logs)
    table["POISSON"] = rock_physics.dynamic_moduli(logs["DTC"], logs["DTS"], logs["RHOB"])["POISSON"]
    for row in table.iloc[::50].itertuples():
        far = stresses.calculate_poroelastic_horizontal_stresses(row.OVERBURDEN, row.PORE, row.POISSON, 0)
        strength = geomechanics.estimate_ucs(row.DTC), rock.convert_friction_angle_lal(row.DTC)
        breakout = stability.calculate_breakout_calculation_vertical_well_mohr_coulomb_analytical(
            1.2 * far.shmin, far.shmin, row.PORE, row.OVERBURDEN, *strength, pr_sta=row.POISSON
        )
        assert (far.shmin, breakout) == pytest.approx((row.FRACTURE, row.COLLAPSE), rel=1e-5)


def test_simulated_wells_have_records_that_the_window_roughly_fits(simulated_field):
    records = {well: drilling.record(well) for well in simulated_field.training}
    tests = pd.concat(
        record.beside_tests(mud_window(well.logs, None, record.water_depth, record.rig_floor))
        for well, record in records.items()
    )
    assert len(tests) >= 14
    assert tests["LEAK_OFF"].between(tests["FRACTURE_low"], tests["FRACTURE_high"]).mean() > 0.85
