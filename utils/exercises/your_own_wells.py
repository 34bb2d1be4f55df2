"""Exercises for the notebook on a reader's own wells."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value
from utils.wells import Well
from utils.wells.rock_physics import METRES_PER_FOOT


def _verify_units(well: Well) -> None:
    if not isinstance(well, Well):
        raise IncorrectAnswerError(
            f"Expected a `Well`, as `wells.read` returns it, got {format_value(well)}."
        )
    if "DTC" not in well.logs:
        raise IncorrectAnswerError("That well has no `DTC`. Keep the curve, and state its unit.")
    top, slowness = well.logs.index[0], well.logs["DTC"].median()
    if slowness > 100:
        raise IncorrectAnswerError(
            f"{slowness:.0f} µs/ft is as slow as soft mud, and this is tight limestone. Check the unit of `DTC`."
        )
    if top > 2000:
        raise IncorrectAnswerError(f"The well starts at {top:,.0f} m: the depths were taken as metres.")
    if not np.isclose(top, 6000 * METRES_PER_FOOT) or not 45 < slowness < 60:
        raise IncorrectAnswerError(
            "These depths or slownesses do not fit. Read the file `bare`, and check both units."
        )


state_the_units = Exercise(
    hint='`units` is a dictionary from a curve to its unit. It needs two entries, and one is for `"DEPTH"`.',
    answer='limestone = wells.read(bare, units={"DTC": "us/m", "DEPTH": "ft"})',
    explanation="170 µs/m is 52 µs/ft, which suits tight limestone. Only knowledge from outside the file could tell.",
    verify=_verify_units,
)


def _verify_rescaling(rescale: Callable[[pd.Series, pd.Series], pd.Series]) -> None:
    rng = np.random.default_rng(0)
    reference, gr = pd.Series(rng.normal(70, 25, 300)), pd.Series(rng.gamma(4, 6, 201))
    gr.iloc[-1] = 900  # a spike, which percentiles ignore
    (low, high), (new_low, new_high) = gr.quantile([0.05, 0.95]), reference.quantile([0.05, 0.95])
    scaled, reference_range = (gr - low) / (high - low), new_high - new_low
    by_extremes = reference.min() + (gr - gr.min()) * np.ptp(reference) / np.ptp(gr)
    known_errors = {
        "That runs from 0 to 1. Now scale it to the reference's range, and add its low end.": scaled,
        "One spike set your scale. Use the 5th and 95th percentiles, not the minimum and maximum.": by_extremes,
        "The spread is right but the level is not. Add the reference's low end.": scaled * reference_range,
        "The spread is right but the level is not. Subtract the curve's low end first.": gr
        * reference_range
        / (high - low),
        "The low end is right but the spread is wrong. Scale the curve too.": gr - low + new_low,
    }
    default_advice = (
        "Use a linear map that takes the 5th and 95th percentiles of `gr` to those of `reference`."
    )
    compare(
        rescale(gr.copy(), reference.copy()), new_low + scaled * reference_range, known_errors, default_advice
    )


rescale_gamma_ray = Exercise(
    hint="`(gr - low) / (high - low)` is 0 in clean rock and 1 in shale. Undo that with the reference's numbers.",
    answer="""
    def rescale(gr, reference):
        low, high = gr.quantile([0.05, 0.95])
        new_low, new_high = reference.quantile([0.05, 0.95])
        return new_low + (gr - low) * (new_high - new_low) / (high - low)
    """,
    explanation="This assumes that both intervals hold the same rocks. If they do not, it erases real geology.",
    verify=_verify_rescaling,
)


def _simulate_sonic(seed: int) -> tuple[pd.Series, pd.DataFrame]:
    """Return a measured DTC over the deeper part of a well, and a synthetic one that is too slow and has a gap."""
    rng = np.random.default_rng(seed)
    truth = pd.Series(
        rng.uniform(60, 100, 200), pd.Index(3000 + 0.5 * np.arange(200), name="DEPTH"), name="DTC"
    )
    dtc = (1.3 * truth - 16 + rng.normal(0, 5, 200)).mask(truth.index.to_series().between(3070, 3080))
    return truth.mask(truth.index < 3040), pd.DataFrame({"DTC": dtc, "DTC_low": dtc - 8, "DTC_high": dtc + 3})


def _verify_coverage(coverage: Callable[[pd.Series, pd.Series, pd.Series], float]) -> None:
    for seed in range(2):
        measured, synthetic = _simulate_sonic(seed)
        low, high = synthetic["DTC_low"] - 2 * seed, synthetic["DTC_high"] - 6 * seed
        inside, both = measured.between(low, high), measured.notna() & low.notna()
        known_errors = {
            "Depths with no measurement were counted as outside. Leave them out first.": inside.mean(),
            "Depths with no interval were counted as outside. Leave those out too.": inside[
                measured.notna()
            ].mean(),
            "That is a percentage. Give a fraction, from 0 to 1.": 100 * inside[both].mean(),
            "That is the fraction outside the interval.": 1 - inside[both].mean(),
        }
        default_advice = (
            "Of the depths that have all three values, find the fraction with `low <= measured <= high`."
        )
        compare(
            coverage(measured.copy(), low.copy(), high.copy()),
            inside[both].mean(),
            known_errors,
            default_advice,
        )


interval_coverage = Exercise(
    hint="A comparison with NaN is false, so first keep the depths where `measured.notna() & low.notna()`.",
    answer="""
    def coverage(measured, low, high):
        known = measured.notna() & low.notna()
        return measured.between(low, high)[known].mean()
    """,
    explanation="If it is far below 0.9, the intervals are too narrow for this well: the model is overconfident. "
    "Score only wells that it was not trained on.",
    verify=_verify_coverage,
)


def _verify_calibration(calibrate: Callable[[pd.Series, pd.Series], pd.Series]) -> None:
    for seed in range(2):
        measured, table = _simulate_sonic(seed)
        synthetic = table["DTC"]
        both = measured.notna() & synthetic.notna()
        line, inverse = (
            np.polyfit(x[both], y[both], 1) for x, y in [(synthetic, measured), (measured, synthetic)]
        )
        calibrated = pd.Series(np.polyval(line, synthetic), synthetic.index)
        known_errors = {
            "The regression is reversed: predict the measured log from the synthetic.": np.polyval(
                inverse, synthetic
            ),
            "That only shifts the log. Fit a slope as well.": synthetic + (measured - synthetic).mean(),
            "Correct every depth, and not only those that were measured.": calibrated.where(both),
            "Fit on the shared depths, but apply the line to the whole synthetic log.": calibrated[both],
        }
        answer = calibrate(synthetic.copy(), measured.copy())
        expected = calibrated.dropna() if np.size(answer) == calibrated.count() else calibrated
        compare(
            answer,
            expected,
            known_errors,
            "Fit a straight line where both logs exist, and apply it to all of `synthetic`.",
        )


calibrate_synthetic = Exercise(
    hint="Fit on the depths where neither log is NaN, with `synthetic[both].to_frame()` as X. "
    "`predict` refuses NaN, so apply `line.coef_[0]` and `line.intercept_` yourself.",
    answer="""
    from sklearn.linear_model import LinearRegression

    def calibrate(synthetic, measured):
        both = synthetic.notna() & measured.notna()
        line = LinearRegression().fit(synthetic[both].to_frame(), measured[both])
        return line.intercept_ + line.coef_[0] * synthetic
    """,
    explanation="Two numbers need little data. But they hold only for rock like the measured interval, "
    "so score the result on depths that the line was not fitted to.",
    verify=_verify_calibration,
)
