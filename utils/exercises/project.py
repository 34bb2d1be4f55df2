"""Scoring that the three projects share: baselines beside the learner's solution, validated by well."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from utils import lesson
from utils.exercises.exercise import IncorrectAnswerError, format_value
from utils.wells import bore_family

FOLD_COUNT = 4

# Takes the training rows, and the test rows without the target column. Returns a prediction for each test row.
type Solution = Callable[[pd.DataFrame, pd.DataFrame], Any]


def score_solutions[S](
    evaluate: Callable[..., pd.Series], baselines: Mapping[str, S], solution: S | None, *data: Any
) -> pd.DataFrame:
    """Return a row of `evaluate(solution, *data)` for each baseline and, as "mine", for `solution`."""
    rows = {
        name: score_baseline(evaluate, baselines[name], *data)
        for name in lesson.progress(baselines, "Scoring")
    }
    return pd.DataFrame(rows | ({"mine": evaluate(solution, *data)} if solution else {})).T


@lesson.remember
def score_baseline(evaluate: Callable[..., pd.Series], baseline: Any, *data: Any) -> pd.Series:
    """Return `evaluate(baseline, *data)`, cached."""
    return evaluate(baseline, *data)


def predict_test_rows(solution: Solution, train: pd.DataFrame, test: pd.DataFrame, target: str) -> NDArray:
    """Call `solution` on copies of `train` and of `test` without `target`, and validate the size of its result."""
    result = solution(train.copy(), test.drop(columns=target))
    if np.size(result) != len(test):
        raise IncorrectAnswerError(
            f"Expected one prediction for each of {len(test)} rows, got {format_value(result)}."
        )
    if (
        isinstance(result, pd.Series | pd.DataFrame)
        and test.index.is_unique
        and result.index.isin(test.index).all()
    ):
        result = result.reindex(test.index)
    return np.asarray(result).ravel()


def predict_out_of_fold(solution: Solution, table: pd.DataFrame, target: str, well_names: Any) -> pd.Series:
    """Predict each row of `table` from other wells' rows, with a well and its sidetracks in the same fold."""
    groups = pd.Index(well_names).map(bore_family)
    parts = [
        pd.Series(predict_test_rows(solution, table.iloc[train], table.iloc[test], target), test)
        for train, test in GroupKFold(min(FOLD_COUNT, groups.nunique())).split(table, groups=groups)
    ]
    return pd.concat(parts).sort_index().set_axis(table.index).rename(target)


def require_fit_to_training_rows(solution: Solution, table: pd.DataFrame, target: str) -> None:
    """Raise if the predictions ignore the training targets, as when `solution` fits to a notebook variable.

    Sorting the targets changes a prediction that depends on them far more than a new seed would.
    """
    train, test = table.iloc[::10], table.iloc[5::50]
    relabelled = train.assign(**{target: train[target].sort_values().to_numpy()})
    honest, perturbed = (predict_test_rows(solution, rows, test, target) for rows in (train, relabelled))
    if pd.api.types.is_float_dtype(table[target]):
        is_unchanged = np.abs(honest - perturbed) < 0.1 * table[target].std()
    else:
        is_unchanged = honest == perturbed
    if is_unchanged.mean() > 0.85:
        raise IncorrectAnswerError(
            f"Your predictions barely change when `{target}` changes in your function's first argument. Fit inside "
            "the function, and to that argument alone: the notebook's other tables include the test wells, so "
            "fitting to them is data leakage."
        )
