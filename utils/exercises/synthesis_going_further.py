"""The exercises of chapter 2's going further."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value
from utils.exercises.quiz import Quiz


def _require(condition: Any, message: str) -> None:
    if not condition:
        raise IncorrectAnswerError(message)


def _verify_lose_readings(lose_readings: Callable) -> None:
    rows = pd.DataFrame({"RHOB": np.full(8000, 2.4), "NPHI": 0.3})
    for share in (0.2, 0.65):
        result = lose_readings(argument := rows.copy(), share, np.random.default_rng(0))
        _require(argument.equals(rows), "Your function changes the table. `rows.mask(...)` returns a copy.")
        _require(np.shape(result) == rows.shape, "Keep every row and column, with NaN for a dropped reading.")
        dropped = np.isnan(readings := np.asarray(result, dtype=float))
        _require((dropped | (readings == rows.to_numpy())).all(), "Use NaN: a zero would pass for a reading.")
        rates, summary = dropped.mean(axis=0), f"With `share={share}`, {dropped.mean():.0%} were dropped."
        _require(
            np.abs(rates - (1 - share)).max() > 0.02, f"{summary} You kept that share, and dropped the rest."
        )
        _require(
            np.abs(rates - share).max() < 0.02, f"{summary} Compare `share` with a uniform `rng.random`."
        )
        is_independent = abs(dropped.all(axis=1).mean() - share**2) < 0.03
        _require(is_independent, "Your rows lose all their curves at once. Draw a number for each reading.")


lose_readings = Exercise(
    hint="`rng.random(rows.shape) < share` is true for about that share of the cells. Then see `DataFrame.mask`.",
    answer="""
        def lose_readings(rows, share, rng):
            return rows.mask(rng.random(rows.shape) < share)
    """,
    explanation="The targets stay as they were, so the model learns to predict from any subset of the curves.",
    verify=_verify_lose_readings,
)


def _verify_bias_by_rock(bias_by_rock: Callable) -> None:
    rng = np.random.default_rng(0)
    rock = rng.choice(["ordinary", "gas sand", "coal"], 300, p=[0.8, 0.1, 0.1])
    rows = pd.DataFrame({"ROCK": rock, "DTC_measured": rng.normal(110, 10, 300)}, 2000 + np.arange(300) / 2)
    errors = pd.Series(rng.exponential(8, 300) - 20 * (rock == "gas sand"))
    expected = errors.groupby(rock).mean()
    result = bias_by_rock(rows.copy(), rows["DTC_measured"].to_numpy() + errors.to_numpy())
    actual = pd.Series(result.squeeze() if isinstance(result, pd.DataFrame) else result)
    message = f'Expected one number for each rock type, got {format_value(result)}. Group by `rows["ROCK"]`.'
    _require(set(actual.index) == set(expected.index), message)
    known_errors = {
        "That is measured minus predicted. Reverse it, so that too slow is positive.": -expected,
        "That is the mean absolute error. Keep the signs.": errors.abs().groupby(rock).mean(),
        "That is the median. Bias is the mean.": errors.groupby(rock).median(),
    }
    compare(actual[expected.index], expected, known_errors, "Average predicted minus measured in each rock.")


bias_by_rock = Exercise(
    hint='`predicted - rows["DTC_measured"]` is a Series, so it has `.groupby(rows["ROCK"])`.',
    answer="""
        def bias_by_rock(rows, predicted):
            return (predicted - rows["DTC_measured"]).groupby(rows["ROCK"]).mean()
    """,
    explanation="Try `bias_by_rock(valid, brine_trees.predict(valid[INPUTS]))`, and compare with the figure below.",
    verify=_verify_bias_by_rock,
)


def _score_dtc(model: Any, X: Any, valid: pd.DataFrame) -> pd.Series:
    """Return the RMSE in each rock type."""
    return ((np.ravel(model.predict(X)) - valid["DTC_measured"]) ** 2).groupby(valid["ROCK"]).mean() ** 0.5


def _verify_gas_trees(gas_trees: Any, brine_trees: Any, valid: pd.DataFrame) -> None:
    _require(
        hasattr(gas_trees, "n_features_in_"), f"Expected a fitted regressor, got {format_value(gas_trees)}."
    )
    X = valid[brine_trees.feature_names_in_]
    baseline = _score_dtc(brine_trees, X, valid)
    X = valid[gas_trees.feature_names_in_] if hasattr(gas_trees, "feature_names_in_") else X.to_numpy()
    actual = _score_dtc(gas_trees, X, valid)
    # A model that was fitted to `valid` scores almost as well as a clone that certainly was.
    leaked = _score_dtc(clone(gas_trees).fit(X, valid["DTC_measured"]), X, valid)
    is_leak = (actual < 1.15 * leaked) & (actual < 0.65 * baseline)
    _require(
        not is_leak[["ordinary", "gas sand"]].any(), "That looks like data leakage. Do not fit to `valid`."
    )
    for rock, limit, advice in [
        ("ordinary", 1.25, "Fit to `train` as well: join the two tables with `pd.concat`."),
        ("gas sand", 0.75, "Was `simulated_gas` in the training set, and is the model non-linear?"),
    ]:
        summary = (
            f"The RMSE in {rock} is {actual[rock]:.1f} µs/ft, against {baseline[rock]:.1f} for `brine_trees`."
        )
        _require(actual[rock] <= limit * baseline[rock], f"{summary} {advice}")


gas_trees = Exercise(
    hint="`pd.concat([train, simulated_gas])` joins the tables. Fit as `plain_trees` was fitted.",
    answer="""
        augmented = pd.concat([train, simulated_gas])
        gas_trees = HistGradientBoostingRegressor(early_stopping=False, random_state=0)
        gas_trees.fit(augmented[INPUTS], augmented["DTC_measured"])
    """,
    explanation="Most of the bias in gas sand is gone, although you added no measured gas.",
    verify=_verify_gas_trees,
)


def _verify_multiplier(multiplier: Callable) -> None:
    rng = np.random.default_rng(0)
    for spread in (1.0, 1.7):
        expected = rng.uniform(0.03, 0.12, 2001)
        errors = spread * expected * rng.standard_t(3, 2001)
        scores, actual = np.abs(errors) / expected, multiplier(errors, expected)
        # Any rule for the quantile will do, such as the conformal rank, so long as it covers 90%.
        if np.size(actual) == 1 and abs(np.mean(scores <= actual) - 0.9) < 0.004:
            continue
        ratios = errors / expected
        known_errors = {
            "Take absolute values first: an error on the low side counts too.": np.quantile(ratios, 0.9),
            "That is a fixed width. Divide each error by its expected size.": np.quantile(
                np.abs(errors), 0.9
            ),
            "Absolute errors count both sides, so use 0.9 and not 0.95.": np.quantile(scores, 0.95),
            "That assumes normal errors, and these have heavier tails.": 1.645 * np.std(ratios),
            "`np.percentile` takes 90, and `np.quantile` takes 0.9.": np.percentile(scores, 0.9),
        }
        compare(
            actual,
            np.quantile(scores, 0.9),
            known_errors,
            "Which value do 90% of the scaled errors stay under?",
        )


multiplier = Exercise(
    hint="An error is inside when |error| / expected is at most the multiplier. Which value are 90% of those below?",
    answer="""
        def multiplier(errors, expected):
            return np.quantile(np.abs(errors) / expected, 0.9)
    """,
    explanation="This assumes no distribution for the errors, only that the next well is like the held-out ones.",
    verify=_verify_multiplier,
)


def _verify_ratio_width(ratio_width: Callable) -> None:
    for dtc, dts, correlation in [(0.10, 0.16, 0.7), (0.25, 0.42, 0.35)]:
        independent, shared = dtc**2 + dts**2, 2 * correlation * dtc * dts
        known_errors = {
            "That would be right for a correlation of −1.": dtc + dts,
            "That would be right for a correlation of 1.": dts - dtc,
            "That treats the errors as independent. Use the correlation.": np.sqrt(independent),
            "Check the sign. In a ratio, a shared error cancels.": np.sqrt(independent + shared),
            "That is the variance. Take its square root.": independent - shared,
        }
        actual = ratio_width(dtc, dts, correlation)
        compare(
            actual,
            np.sqrt(independent - shared),
            known_errors,
            "Equal widths and a correlation of 1 should give 0.",
        )


ratio_width = Exercise(
    hint="The variance of a difference A − B is var(A) + var(B) − 2 × correlation × sd(A) × sd(B).",
    answer="""
        def ratio_width(dtc_width, dts_width, correlation):
            return np.sqrt(dtc_width**2 + dts_width**2 - 2 * correlation * dtc_width * dts_width)
    """,
    explanation="Widths of ±10% and ±16% with a correlation of 0.7 give ±11%, where adding them gives ±26%.",
    verify=_verify_ratio_width,
)

quiz = Quiz("02_going_further")
