"""What the mud-window lesson says, and how its exercises may be answered."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score

from tests.support.claims import quotes
from utils.engines.geomechanics import GRAVITY, PPG, compute_collapse_pressure, mud_window
from utils.wells.rock_physics import dynamic_moduli

RIGHT = {
    "calibration": [
        "factor_error = float(np.sqrt(np.mean([(y[d] - y.drop(d).mean()) ** 2 for d in y.index])))\n"
        "residuals = [np.polyval(np.polyfit(np.log(y.drop(d).index), y.drop(d), 1), np.log(d)) - y[d] "
        "for d in y.index]\n"
        "power_error = round(np.sqrt(np.mean(np.square(residuals))), 3)",
        "from sklearn.model_selection import cross_val_score\n"
        "factor_error, power_error = (\n"
        "    round((-cross_val_score(m, X, y, cv=5, scoring='neg_mean_squared_error').mean()) ** 0.5, 2)\n"
        "    for m in (DummyRegressor(), LinearRegression()))",
    ],
    "breakdown": [
        "def compute_breakdown_pressure(shmin, shmax, pore, tensile):\n"
        "    return shmax + shmin - 2 * (shmax - shmin) - pore + tensile",
        "compute_breakdown_pressure = lambda a, b, p, t: float(3 * (a - p) - (b - p) + p + t)",
    ],
    "leak_off": [
        "y_pred = cross_val_predict(LinearRegression(), tests[['TEXTBOOK', 'TVD']], tests.LEAK_OFF, **by_well)\n"
        "with_sonic_error = round(float(np.sqrt(((y_pred - tests.LEAK_OFF) ** 2).mean())), 3)",
        "residuals = []\n"
        "for _, test in tests.groupby('FAMILY'):\n"
        "    train = tests.drop(test.index)\n"
        "    line = LinearRegression().fit(train[['TVD', 'TEXTBOOK']], train['LEAK_OFF'])\n"
        "    residuals += list(line.predict(test[['TVD', 'TEXTBOOK']]) - test['LEAK_OFF'])\n"
        "with_sonic_error = np.mean(np.square(residuals)) ** 0.5",
    ],
    "choice": [
        "mud_weight = round(decision.lightest + 0.02, 2)\n"
        "may_collapse = round(section.eval('COLLAPSE_high >= @mud_weight').mean(), 2)\n"
        "may_fracture = round(section.eval('FRACTURE_low <= @mud_weight').mean(), 3)",
        "mud_weight = decision.heaviest - 0.02\n"
        "may_collapse = len(section[section.COLLAPSE_high > mud_weight]) / len(section)\n"
        "may_fracture = len(section[section.FRACTURE_low < mud_weight]) / len(section)",
    ],
}
_RISK_FRACTIONS = (
    "\nmay_collapse = (section.COLLAPSE_high > mud_weight).mean()"
    "\nmay_fracture = (section.FRACTURE_low < mud_weight).mean()"
)
WRONG = {
    "calibration": [
        "factor_error, power_error = (\n"
        "    root_mean_squared_error(y, m.fit(X, y).predict(X)) for m in (DummyRegressor(), LinearRegression()))"
    ],
    "breakdown": [
        "compute_breakdown_pressure = lambda shmin, shmax, pore, tensile: 3 * shmax - shmin - pore + tensile"
    ],
    "leak_off": [
        "with_sonic_error = root_mean_squared_error(tests.LEAK_OFF, tests.TEXTBOOK)",
        # Each number in the titles of the figure above the exercise.
        "with_sonic_error = round(abs(by_depth - tests.LEAK_OFF).mean(), 2)",
        "with_sonic_error = round(abs(tests.TEXTBOOK - tests.LEAK_OFF).mean(), 2)",
    ],
    "choice": [
        "mud_weight = decision.lightest - 0.05" + _RISK_FRACTIONS,
        "mud_weight = max_pore" + _RISK_FRACTIONS,
        "mud_weight = decision.heaviest" + _RISK_FRACTIONS,
        "mud_weight = decision.heaviest + 0.05" + _RISK_FRACTIONS,
        "mud_weight = 8.35 * decision.mean()" + _RISK_FRACTIONS,
        "mud_weight, may_collapse, may_fracture = decision.mean(), 0, 0",
    ],
}
EDITS = [
    ("well = max(field.training, key=rank_well)", "well = field.training[2]"),
    ('logs["GR"] > 60', 'logs["GR"] > 75'),
    ("118: 16.0}", "118: 16.0, 125: 11.0}"),
    ("lesson.slider(1.0, 2.2,", "lesson.slider(0.8, 2.6,"),
    ("RDEP < 2 and", "RDEP < 3 and"),
]


def to_mud_weight(nb, stress):
    return stress / (GRAVITY * nb.mud_height)


def get_span(nb, input_name, limit):
    (shifts,) = (item for name, item in nb.sensitivities.items() if input_name in name)
    return np.ptp([0, *(item[limit] for item in shifts)])


def compute_stress_ratio(rock):
    poisson = dynamic_moduli(rock["DTC"], rock["DTS"], rock["RHOB"])["POISSON"].median()
    return poisson / (1 - poisson)


@quotes("1 g/cm³ is 8.35 ppg", "the overburden is less than the density of the rock")
def claim_overburden(nb):
    assert round(PPG, 2) == 8.35
    assert to_mud_weight(nb, nb.overburden).iloc[-1] < nb.logged_density.fillna(nb.trend).mean()


@quotes("wells in deep water have narrow windows", "it responds to water depth and pore pressure")
def claim_deep_water(nb):
    def compute_width(water_depth, **assumptions):
        window = mud_window(nb.logs, None, water_depth, nb.record.rig_floor, **assumptions)
        return (window["FRACTURE"] - window["COLLAPSE"]).median()

    assert compute_width(1000, pore=1.1) < compute_width(100, pore=1.1) > compute_width(100, pore=1.4)


@quotes("mud_window does the work of sections 2 to 5")
def claim_the_engine_agrees_with_the_cells(nb):
    assert (nb.window["OVERBURDEN"] - to_mud_weight(nb, nb.overburden)).abs().max() < 0.01
    assert (nb.window["PORE"] - to_mud_weight(nb, nb.pore)).abs().median() < 0.02


@quotes("effective stress is about 1 g/cm³, and the cube turns 10% in DTC into 27% of that")
def claim_eaton_is_sensitive(nb):
    assert round(1 - 0.9**3, 2) == 0.27
    assert to_mud_weight(nb, nb.overburden - nb.hydrostatic).median() == pytest.approx(1, abs=0.2)


@quotes("In the deepest section the crew used mud more than 0.3 g/cm³ (2.5 ppg) above our pressure")
def claim_eaton_misses_deep_pressure(nb):
    shoe = nb.record.shoes.loc[: nb.logs.index[-1]].index[-1]
    assert nb.record.mud.loc[shoe:].median() - to_mud_weight(nb, nb.pore).loc[shoe:].median() > 0.3


@quotes("dynamic moduli are usually higher than the static ones")
def claim_static_moduli_are_lower(nb):
    assert nb.static.median() < 0.6 * nb.moduli["YOUNG"].median()


@quotes("At 90 µs/ft the highest correlation gives about twice the UCS of the lowest")
def claim_correlations_disagree(nb):
    strengths = [correlation(90.0) for correlation in nb.correlations.values()]
    assert max(strengths) / min(strengths) == pytest.approx(2, abs=0.15)


@quotes("Which calibration would you use?")
def claim_the_factor_alone_does_better_left_out(nb):
    factor, power = (
        cross_val_score(model, nb.X, nb.y, cv=LeaveOneOut(), scoring="neg_mean_squared_error").mean()
        for model in (DummyRegressor(), LinearRegression())
    )
    assert factor > power


@quotes("It narrows from both sides", "which is 3 at 30°")
def claim_unequal_stresses_narrow_the_window(nb):
    equal, unequal = (compute_collapse_pressure(45, shmax, 40, 20, 0, 30, 0.3) for shmax in (40, 48))
    assert equal == pytest.approx(20 + 2 * (40 - 20) / (1 + 3))
    assert unequal > equal
    hoops = [nb.draw_wall(1.5, ratio).axes[1].lines[0].get_ydata() for ratio in (1.1, 1.2)]
    assert hoops[1][90] > hoops[0][90] > hoops[0][0] > hoops[1][0]


@quotes("The mud weight below which shear failure begins is the collapse gradient")
def claim_the_widget_fails_at_the_engines_collapse_pressure(nb):
    rock = nb.typical_shale
    shmin = nb.compute_shmin(rock.sv, rock.pore, rock.poisson)
    strength = nb.geomechanics.estimate_ucs(rock.dtc), nb.geomechanics.estimate_friction_angle(rock.dtc)
    pressure = compute_collapse_pressure(rock.sv, 1.1 * shmin, shmin, rock.pore, *strength, rock.poisson)
    lines = nb.draw_wall(pressure / (GRAVITY * rock.height), 1.1).axes[1].lines
    hoop, axial, confined_strength = (max(line.get_ydata()) for line in lines[:3])
    assert max(hoop, axial) == pytest.approx(confined_strength)


@quotes("never sees our well", "The synthesizer has never seen it")
def claim_the_well_is_held_out(nb):
    assert nb.well not in nb.offset_wells


@quotes("The uniaxial-strain equation is biased low, and the baseline beats it")
def claim_the_baseline_wins(nb):
    textbook, line = (item - nb.tests["LEAK_OFF"] for item in (nb.tests["TEXTBOOK"], nb.by_depth))
    assert textbook.mean() < -0.1
    assert np.mean(line**2) < 0.5 * np.mean(textbook**2)


@quotes(
    "at about 0.7 of the effective Sv, gives Poisson's ratio only a quarter of the weight, and adds 1.5 MPa"
)
def claim_the_calibration(nb):
    shmin = nb.window["FRACTURE"] - to_mud_weight(nb, 1.5)
    fraction = (shmin - nb.window["PORE"]) / (nb.window["OVERBURDEN"] - nb.window["PORE"])
    assert fraction.dropna().between(0.6, 0.8).mean() > 0.95


@quotes("It ranks the enlarged hole well in some wells, and no better than chance in others")
def claim_the_caliper(nb):
    assert (nb.roc_auc > 0.8).sum() >= 2
    assert (nb.roc_auc < 0.55).sum() >= 2


@quotes("the highest end of the collapse interval is above the lowest end of the fracture interval")
def claim_no_weight_is_free_of_risk(nb):
    assert nb.section["COLLAPSE_high"].max() > nb.section["FRACTURE_low"].min()
    assert nb.decision.lightest < nb.decision.heaviest


@quotes("never go below its highest value in the section", "its test caps the window for the whole open hole")
def claim_the_decision_respects_the_pore_pressure_and_the_shoe(nb):
    for pore in (to_mud_weight(nb, nb.pore), nb.window["PORE"]):
        assert nb.decision.lightest >= pore.loc[nb.shoe : nb.base].max() - 1e-3
    assert not nb.decision.heaviest > nb.record.shoes["LEAK_OFF"].get(nb.shoe, np.nan) + 1e-9


@quotes(
    "The logs stop over 50 m above the next shoe",
    "That leaves under 0.05 g/cm³",
    "raised the weight as they went",
    "Their mud weight at the lower shoe was within 0.03 g/cm³",
)
def claim_the_gap_sets_the_lower_limit(nb):
    assert nb.intervals["max"].max() < nb.base - 50
    assert nb.decision.heaviest - nb.decision.lightest < 0.05
    assert np.ptp(nb.record.mud.loc[nb.shoe : nb.base]) > 0.1
    assert nb.decision.lightest == nb.max_pore > nb.logged_limits.lightest
    assert nb.record.mud.reindex([nb.base], method="nearest").item() == pytest.approx(nb.max_pore, abs=0.03)


@quotes(
    "The first 10% does most of it", "The computed horizontal effective stress falls by more than a quarter"
)
def claim_gas(nb):
    brine, little, much = (compute_stress_ratio(nb.substitute_gas(fraction)) for fraction in (0, 0.1, 0.8))
    assert brine - little > 0.7 * (brine - much)
    assert much < 0.75 * brine


@quotes("It moves each limit by a few hundredths of a g/cm³ at most")
def claim_synthetic_shear_matters_little(nb):
    assert all(get_span(nb, "Synthetic DTS", limit) < 0.05 for limit in nb.decision.index)


@quotes(
    "its interval is among the larger uncertainties in the collapse gradient",
    "its actual error matters less than the uncertainty in pore pressure",
)
def claim_synthetic_dtc_matters(nb):
    spans = pd.Series({name: get_span(nb, name, "lightest") for name in nb.sensitivities})
    assert "Synthetic DTC and DTS: 90% interval" in spans.nlargest(3)
    assert get_span(nb, "and DTS: actual error", "lightest") < get_span(nb, "Pore", "lightest") / 2


@quotes("Neither is the main uncertainty in the fracture gradient. That is Shmin")
def claim_shmin_dominates_the_upper_limit(nb):
    assert max(nb.sensitivities, key=lambda name: get_span(nb, name, "heaviest")).startswith("Shmin")


@quotes(
    "The test at this section's shoe read over 0.2 g/cm³ above our fracture gradient",
    "where the pore pressure peaks, the synthetic DTC puts that pressure more than 0.1 g/cm³ (0.8 ppg) too low",
)
def claim_what_happened_in_the_well(nb):
    assert nb.record.shoes.loc[nb.shoe, "LEAK_OFF"] - nb.decision.heaviest > 0.2
    peak = nb.window["PORE"].idxmax()
    assert peak > nb.base
    assert nb.window.loc[peak, "PORE"] - nb.synthetic.loc[peak, "PORE"] > 0.1
