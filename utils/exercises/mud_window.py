"""The exercises of chapter 2's mud-window lesson."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from utils.engines.geomechanics import PPG, estimate_ucs
from utils.exercises.exercise import Exercise, IncorrectAnswerError, apply_elementwise, compare
from utils.exercises.quiz import Quiz

WEIGHT_TOLERANCE = 0.005  # g/cm3: a mud weight is quoted to two decimals
MIN_MARGIN = 0.01  # g/cm3, above the pore pressure and below the fracture gradient


def _compute_rmse(model: Any, X: Any, y: Any, **split: Any) -> float:
    """Return the RMSE of predictions cross-validated by `split`, or the training RMSE if there is none."""
    y_pred = cross_val_predict(model, X, y, **split) if split else model.fit(X, y).predict(X)
    return root_mean_squared_error(y, y_pred)


def _compare_items(answers: Any, expected: Any, known_errors: dict[str, Any], advice: str) -> None:
    """Compare item by item, since each may be rounded differently."""
    for index, answer in enumerate(answers):
        compare(answer, expected[index], {text: wrong[index] for text, wrong in known_errors.items()}, advice)


def _verify_calibration(answer: Any, core: pd.Series) -> None:
    dtc, models = core.index.to_numpy(dtype=float), [DummyRegressor(), LinearRegression()]
    X, y = np.log(dtc)[:, None], np.log(core / estimate_ucs(dtc))
    expected = np.array([_compute_rmse(model, X, y, cv=LeaveOneOut()) for model in models])
    known_errors = {
        "That is the training error. Leave each plug out in turn.": [_compute_rmse(m, X, y) for m in models],
        "That is the mean squared error. Take the square root.": expected**2,
        "The two errors are swapped.": expected[::-1],
    }
    _compare_items(answer, expected, known_errors, "Take one RMSE over all five held-out predictions of `y`.")


calibration = Exercise(
    hint="`cross_val_predict(DummyRegressor(), X, y, cv=LeaveOneOut())` predicts each plug from the others.",
    answer="""
        from sklearn.model_selection import LeaveOneOut, cross_val_predict

        factor_pred = cross_val_predict(DummyRegressor(), X, y, cv=LeaveOneOut())
        power_pred = cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut())
        factor_error = root_mean_squared_error(y, factor_pred)
        power_error = root_mean_squared_error(y, power_pred)
    """,
    explanation=(
        "An error of 0.1 in the logarithm is about 10% in UCS. A second parameter never raises the training error, "
        "but with five plugs it overfits. Keep the published exponent, which rests on many more samples."
    ),
    verify=_verify_calibration,
)


def _verify_breakdown(function: Callable[..., Any]) -> None:
    shmin, shmax, pore, tensile = np.array([[40.0, 61, 25], [44, 70, 25], [22, 48, 11], [2, 5, 1]])
    expected = 3 * shmin - shmax - pore + tensile
    known_errors = {
        "That is at 90°. The hoop stress is lowest at 0°.": expected + 4 * (shmax - shmin),
        "Pore pressure lowers the effective hoop stress, so subtract it.": expected + pore,
        "Tensile strength raises the breakdown pressure, so add it.": expected - 2 * tensile,
        "The tensile strength is missing.": expected - tensile,
    }
    actual = apply_elementwise(function, shmin, shmax, pore, tensile)
    compare(actual, expected, known_errors, "Set the effective hoop stress at θ = 0 to `-tensile`.")


breakdown = Exercise(
    hint="At θ = 0 the cosine is 1. Collect the terms in each stress, then solve for the mud pressure.",
    answer="""
        def compute_breakdown_pressure(shmin, shmax, pore, tensile):
            return 3 * shmin - shmax - pore + tensile
    """,
    explanation=(
        "This holds for an intact, impermeable wall. A real wall has cracks, which mud can open at little more "
        "than Shmin, so a well plan does not rely on the difference."
    ),
    verify=_verify_breakdown,
)


def _verify_leak_off(answer: Any, tests: pd.DataFrame) -> None:
    model, X, y = LinearRegression(), tests[["TVD", "TEXTBOOK"]], tests["LEAK_OFF"]
    by_well = {"groups": tests["FAMILY"], "cv": LeaveOneGroupOut()}
    known_errors = {
        "That is depth alone. Add `TEXTBOOK`.": _compute_rmse(model, X[["TVD"]], y, **by_well),
        "That is `TEXTBOOK` alone. Keep `TVD` too.": _compute_rmse(model, X[["TEXTBOOK"]], y, **by_well),
        "That is the training error. Cross-validate by well.": _compute_rmse(model, X, y),
        "Hold out a whole well, not one test.": _compute_rmse(model, X, y, cv=LeaveOneOut()),
    }
    advice = "Fit on `TVD` and `TEXTBOOK`, hold out each `FAMILY`, and take one RMSE over all the tests."
    compare(answer, _compute_rmse(model, X, y, **by_well), known_errors, advice)


leak_off = Exercise(
    hint="Call `cross_val_predict` as for `by_depth`, with both columns, then `root_mean_squared_error`.",
    answer="""
        with_sonic = cross_val_predict(LinearRegression(), tests[["TVD", "TEXTBOOK"]], tests["LEAK_OFF"], **by_well)
        with_sonic_error = root_mean_squared_error(tests["LEAK_OFF"], with_sonic)
    """,
    explanation=(
        "Now compute the RMSE of `by_depth`, and compare. With a few dozen tests at most, a difference of 0.01 is "
        "noise. A model with more physics must still beat a simple baseline on held-out wells."
    ),
    verify=_verify_leak_off,
)


def _verify_choice(answer: Any, section: pd.DataFrame) -> None:
    weight, *fractions = answer
    pore, collapse, fracture = section["PORE_MAX"].max(), section["COLLAPSE"].max(), section["FRACTURE"].min()
    low, high = round(pore + MIN_MARGIN, 6), round(fracture - MIN_MARGIN, 6)
    for is_wrong, message in [
        (weight > PPG * 0.8, f"looks like ppg. Divide by {PPG:.2f} to get g/cm³"),
        (low > high, "is unsafe, as is any other: this section has no window, and needs another casing"),
        (weight < low, "leaves no trip margin above the highest pore pressure, so there could be a kick"),
        (weight > high, "leaves no margin for the ECD below the fracture gradient, so mud could be lost"),
        # Breakout is tolerated only if no weight below the fracture gradient prevents it.
        (
            weight + WEIGHT_TOLERANCE < collapse < high,
            "is below the collapse gradient: the wall would break out",
        ),
    ]:
        if is_wrong:
            raise IncorrectAnswerError(f"A mud weight of {weight:.4g} {message}.")
    expected = np.mean([section["COLLAPSE_high"] > weight, section["FRACTURE_low"] < weight], axis=1)
    known_errors = {
        "Give a fraction, not a percentage.": 100 * expected,
        "The two are swapped.": expected[::-1],
    }
    advice = "Count where `COLLAPSE_high` is above your mud weight, and `FRACTURE_low` below it."
    _compare_items(fractions, expected, known_errors, advice)


choice = Exercise(
    hint='Start from `decision`. The fraction of rows that meet a condition is `(section["..."] > weight).mean()`.',
    answer="""
        mud_weight = decision.mean()
        may_collapse = (section["COLLAPSE_high"] > mud_weight).mean()
        may_fracture = (section["FRACTURE_low"] < mud_weight).mean()
    """,
    explanation=(
        "A good defence names the depth that sets each limit, and keeps a margin above the pore pressure and another "
        "for the ECD. Gas or splintery cavings in the returns call for more weight. If no weight leaves both "
        "margins, the casing has to be set higher."
    ),
    verify=_verify_choice,
)

quiz = Quiz("02_mud_window")
