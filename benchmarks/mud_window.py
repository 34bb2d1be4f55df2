"""The figures of docs/mud-window.md. Each well is held out of its synthesizer and calibration.

python -m benchmarks.mud_window
"""

import inspect

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, cross_val_predict

from benchmarks.tables import write_table
from utils import wells
from utils.engines.flagging.flags import untrusted_curves
from utils.engines.geomechanics import GRAVITY, mud_window
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells import Well, drilling
from utils.wells.hole import compute_enlargement

PAGE = "docs/mud-window.md"
STRIDE = 4  # every fourth sample, 0.6 m apart, is ample for means over tens of metres
DEFAULTS = {name: parameter.default for name, parameter in inspect.signature(mud_window).parameters.items()}
SONIC_ERROR_ALONE = {"pore_error": 0, "strength_error": 1, "anisotropy_error": 0, "leak_off_error": 0}
SONIC = {"As logged": [], "All synthetic": ["DTC", "DTS"]}
ENLARGED_INCHES = 1.5
EXCLUDED_WELL = (
    "25/2-7"  # its three leak-offs repeat its mud weights, so the records count them as lower bounds
)


def fit_synthesizer(training: list[Well]) -> SonicSynthesizer:
    return SonicSynthesizer().fit([w.logs for w in training], [wells.bore_family(w.name) for w in training])


def compute_windows(well: Well, model: SonicSynthesizer) -> dict[str, pd.DataFrame]:
    """Return the well's window under cases set of assumptions, with what it is to be compared with."""
    record, logs = drilling.record(well), well.logs.mask(untrusted_curves(well.logs)).iloc[::STRIDE]
    depth = logs["TVD"] + record.rig_floor

    def compute_window(dropped: list[str], **assumptions: object) -> pd.DataFrame:
        available = logs.drop(columns=dropped, errors="ignore")
        table = mud_window(available, model, record.water_depth, record.rig_floor, **assumptions)
        return table.assign(VERTICAL=depth)

    return {name: compute_window(dropped) for name, dropped in SONIC.items()} | {
        "uniaxial": compute_window([], poisson_weight=1, leak_off_margin=0, eaton_exponent=0),
        "sonic error": compute_window(SONIC["All synthetic"], **SONIC_ERROR_ALONE),
    }


def collect_tests(windows: dict[Well, dict[str, pd.DataFrame]], kind: str) -> pd.DataFrame:
    tables = {well.name: drilling.record(well).beside_tests(cases[kind]) for well, cases in windows.items()}
    return pd.concat(tables, names=["WELL"]).reset_index()


def collect_excluded_tests(windows: dict[Well, dict[str, pd.DataFrame]]) -> pd.DataFrame:
    well = next(well for well in windows if well.name == EXCLUDED_WELL)
    record = drilling.record(well)
    at_face_value = record._replace(shoes=record.shoes.assign(LEAK_OFF=record.shoes["INTEGRITY"]))
    return at_face_value.beside_tests(windows[well]["As logged"]).assign(WELL=EXCLUDED_WELL).reset_index()


def recalibrate(tests: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the errors with both calibration constants refitted without each well, and their fit to all."""
    effective = (1 - DEFAULTS["poisson_weight"]) * (tests["OVERBURDEN"] - tests["PORE"])
    slopes = np.column_stack([effective, 1 / (GRAVITY * tests["VERTICAL"])])  # FRACTURE is linear in both
    shortfall, line = tests["LEAK_OFF"] - tests["FRACTURE"], LinearRegression(fit_intercept=False)
    best = line.fit(slopes, shortfall).coef_ + np.array(
        [DEFAULTS["stress_ratio"], DEFAULTS["leak_off_margin"]]
    )
    return compute_held_out_errors(line, slopes, shortfall, tests), best


def compute_held_out_errors(
    line: LinearRegression, X: np.ndarray, y: pd.Series, tests: pd.DataFrame
) -> np.ndarray:
    families = tests["WELL"].map(wells.bore_family)
    return cross_val_predict(line, X, y, groups=families, cv=LeaveOneGroupOut()) - y.to_numpy()


def summarise_errors(errors: np.ndarray, tests: pd.DataFrame, interval: bool = True) -> dict[str, object]:
    shifted = tests["FRACTURE"] - errors  # where cases test lies against the interval, once that is recentred
    inside = shifted.between(tests["FRACTURE_low"], tests["FRACTURE_high"])
    return {
        "Tests": len(tests),
        "Wells": tests["WELL"].nunique(),
        "Bias": f"{np.mean(errors):+.3f}",
        "RMSE": f"{np.mean(errors**2) ** 0.5:.3f}",
        "In the 90% interval": f"{inside.mean():.0%}" if interval else "",
    }


def score_leak_off(development: dict, blind: dict) -> pd.DataFrame:
    rows = {}
    for name in SONIC:
        tests = collect_tests(development, name)
        errors, best = recalibrate(tests)
        print(f"{name}: the best stress_ratio and leak_off_margin are {best.round(2)}")
        rows[f"`FRACTURE`, sonic {name.lower()}"] = summarise_errors(errors, tests)
    tests = pd.concat(
        [collect_tests(development, "As logged"), collect_excluded_tests(development)], ignore_index=True
    )
    rows[f"`FRACTURE`, as logged, with {EXCLUDED_WELL}'s tests"] = summarise_errors(
        recalibrate(tests)[0], tests
    )
    tests, uniaxial = collect_tests(development, "As logged"), collect_tests(development, "uniaxial")
    line = compute_held_out_errors(
        LinearRegression(), tests[["VERTICAL"]].to_numpy(), tests["LEAK_OFF"], tests
    )
    rows["Linear regression on depth"] = summarise_errors(line, tests, interval=False)
    errors = uniaxial["FRACTURE"] - uniaxial["LEAK_OFF"]
    rows["Uniaxial-strain Shmin, hydrostatic"] = summarise_errors(errors, uniaxial, interval=False)
    for name in SONIC:
        tests = collect_tests(blind, name)
        rows[f"Blind wells, sonic {name.lower()}"] = summarise_errors(
            tests["FRACTURE"] - tests["LEAK_OFF"], tests
        )
    return pd.DataFrame(rows).T.rename_axis("Against leak-off tests (g/cm³)")


def score_synthetic_sonic(windows: dict[Well, dict[str, pd.DataFrame]]) -> pd.DataFrame:
    """Measure how far synthetic logs move the window, where both sonic logs were measured."""
    shifts, inside = [], []
    for well, cases in windows.items():
        both = well.logs.reindex(columns=["DTC", "DTS"]).notna().all(axis=1)
        measured, synthetic = (
            cases[kind][both.iloc[::STRIDE]].dropna() for kind in ("As logged", "sonic error")
        )
        measured, synthetic = measured.align(synthetic, join="inner")
        if len(measured):
            shifts.append(((synthetic - measured)[["PORE", "COLLAPSE", "FRACTURE"]] ** 2).mean() ** 0.5)
            inside.append(
                {
                    name: measured[name]
                    .between(synthetic[f"{name}_low"] - 1e-9, synthetic[f"{name}_high"])
                    .mean()
                    for name in ("COLLAPSE", "FRACTURE")
                }
            )
    table = pd.DataFrame(shifts).agg(["min", "median", "max"]).T.map("{:.2f}".format)
    table.columns = ["Minimum", "Median", "Maximum"]
    table["Within the interval from the sonic alone"] = pd.DataFrame(inside).mean().map("{:.0%}".format)
    return table.fillna("").rename_axis(f"RMS shift in {len(shifts)} wells (g/cm³)")


def score_lower_limits(windows: dict[Well, dict[str, pd.DataFrame]]) -> str:
    """Compare the lower limits with the mud weights used and the caliper."""
    roc_aucs, reports = [], []
    for well, cases in windows.items():
        window, mud = cases["As logged"].dropna(), drilling.record(well).mud
        reports.append(window.reindex(mud.index, method="nearest", tolerance=5).assign(MUD=mud).dropna())
        is_enlarged = compute_enlargement(well.logs).reindex(window.index).dropna() > ENLARGED_INCHES
        if min(is_enlarged.sum(), (~is_enlarged).sum()) >= 50:
            roc_aucs.append(roc_auc_score(is_enlarged, window.loc[is_enlarged.index, "COLLAPSE"]))
    table = pd.concat(reports)
    excess, heavy = table["PORE"] - table["MUD"], table["MUD"] > 1.7
    return (
        f"`PORE` is below the mud weight at {(excess < 0).mean():.0%} of {len(table)} mud reports. Where the mud was "
        f"over 1.7 g/cm³, it is {-excess[heavy].median():.2f} below at the median. `COLLAPSE` ranks hole more than "
        f"{ENLARGED_INCHES} in over gauge with a median ROC-AUC of {np.median(roc_aucs):.2f} in {len(roc_aucs)} wells, "
        f"from {min(roc_aucs):.2f} to {max(roc_aucs):.2f}."
    )


def main() -> None:
    field = wells.real_field()
    training = field.training + field.rare_rock
    scored = list(dict.fromkeys(training + field.washout))
    families, development = [wells.bore_family(well.name) for well in scored], {}
    for train_index, test_index in GroupKFold(3, shuffle=True, random_state=0).split(scored, groups=families):
        model = fit_synthesizer([scored[number] for number in train_index if scored[number] in training])
        development |= {scored[number]: compute_windows(scored[number], model) for number in test_index}
    model = fit_synthesizer(training)
    blind = {well: compute_windows(well, model) for well in field.blind}
    write_table(PAGE, "leak-off", score_leak_off(development, blind))
    write_table(PAGE, "sonic", score_synthetic_sonic(development))
    write_table(PAGE, "drilling", score_lower_limits(development))


if __name__ == "__main__":
    main()
