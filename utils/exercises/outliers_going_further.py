"""The exercises of chapter 1's going_further."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from utils.exercises.exercise import Exercise, compare


def _verify_run_length(function: Callable) -> None:
    curve = pd.Series([5.0, 7, 7, 7, 5, 2, 2, 7, 3, 3])
    runs = curve.groupby((curve.diff() != 0).cumsum())
    known_errors = {
        "That counts a value wherever it occurs. A run is consecutive.": curve.map(curve.value_counts()),
        "Those are the run numbers. Group by them, and give each sample its group's size.": runs.ngroup() + 1,
        "That is one length for each run. Use `transform` to get one for each sample.": runs.size(),
        "That counts up through each run. Its first sample needs the whole length too.": runs.cumcount() + 1,
    }
    compare(function(curve.copy()), runs.transform("size"), known_errors, f"That was for {curve.tolist()}.")


run_length = Exercise(
    hint="`curve.diff() != 0` is True where a new run begins, so its `cumsum()` numbers the runs.",
    answer="""
    def compute_run_length(curve):
        run_number = (curve.diff() != 0).cumsum()
        return curve.groupby(run_number).transform("size")
    """,
    explanation="Numbering runs with a cumulative sum turns a question about order into a group-by.",
    verify=_verify_run_length,
)


def _verify_kink(function: Callable) -> None:
    curve = pd.Series([0.0, 0, 1, 4, 9, 10, 10, 30, 30, 31, 29, 35])
    difference = curve.diff()
    expected = difference - (difference.shift(1) + difference.shift(-1)) / 2
    known_errors = {
        "That is the first difference. Subtract the mean of the differences on either side.": difference,
        "The sign is reversed: start from the difference, and subtract.": -expected,
        "Subtract the *mean* of the two neighbouring differences, not their sum.": 2 * expected - difference,
        "You compared values. Begin with `curve.diff()`.": curve - (curve.shift(1) + curve.shift(-1)) / 2,
    }
    inner = slice(2, -1)  # the formula is undefined at the ends, so any value is accepted there
    actual = np.ravel(function(curve.copy()))
    known_errors = {text: value[inner] for text, value in known_errors.items()}
    advice = "Return one number per sample: its difference, minus the mean of the previous and the next."
    compare(actual[inner] if len(actual) == len(curve) else actual, expected[inner], known_errors, advice)


kink = Exercise(
    hint="With `d = curve.diff()`, `d.shift(1)` is the previous difference and `d.shift(-1)` the next.",
    answer="""
    def compute_kink(curve):
        difference = curve.diff()
        return difference - (difference.shift(1) + difference.shift(-1)) / 2
    """,
    explanation="On a constant slope, however steep, the kink is zero. At a step it equals the step's height.",
    verify=_verify_kink,
)


def _verify_mean_auc(function: Callable) -> None:
    rng = np.random.default_rng(1)
    y = pd.Series(rng.random(80) < 0.3, 2000 + 0.15 * np.arange(80))
    X = pd.DataFrame(rng.normal(size=(80, 3)), y.index, ["NPHI high", "PEF high", "DTC slow"]).add(y, axis=0)
    X.iloc[:50, 1:] = np.nan
    mean = X.mean(axis=1)
    known_errors = {
        "The ranking is reversed. A higher value means a likelier washout.": roc_auc_score(y, -mean),
        "A missing value should not count as zero: `mean` skips it.": roc_auc_score(y, X.sum(axis=1)),
        "That is the largest indicator alone. Take the mean.": roc_auc_score(y, X.max(axis=1)),
        "Keep the depths that lack an indicator.": roc_auc_score(y.iloc[50:], mean.iloc[50:]),
    }
    compare(
        function(X.copy(), y.copy()), roc_auc_score(y, mean), known_errors, "That was for a small test well."
    )


score_vote = Exercise(
    hint="`.mean(axis=1)` averages each row, and skips missing values. `roc_auc_score` takes the labels first.",
    answer="""
    def compute_mean_auc(indicators, is_bad):
        return roc_auc_score(is_bad, indicators.mean(axis=1))
    """,
    explanation="Try it on our well's `indicators` and `is_bad`. Equal weights need no fitting, so they cannot "
    "overfit a few washouts.",
    verify=_verify_mean_auc,
)
