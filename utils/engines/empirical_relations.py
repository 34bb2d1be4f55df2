"""The empirical rock-physics relations that are chapter 2's baselines."""

import inspect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import least_squares
from sklearn.metrics import root_mean_squared_error

from utils.wells import rock_physics


class Rule(NamedTuple):
    """An empirical relation that predicts a sonic log.

    Parameters
    ----------
    formula : callable
        Takes the columns in `reads`, then positive constants whose defaults are the published values.
    reads : list of str
        The input columns.
    target : str
        The predicted log, ``"DTC"`` or ``"DTS"`` (µs/ft).

    Examples
    --------
    >>> rows = pd.DataFrame({"RHOB": [2.2, 2.4, 2.6]})
    >>> rows["DTC"] = RULES["Gardner"].predict(rows, np.array([0.2, 0.3]))
    >>> RULES["Gardner"].published.tolist(), RULES["Gardner"].refit(rows).round(2).tolist()
    ([0.31, 0.25], [0.2, 0.3])
    """

    formula: Callable[..., pd.Series]
    reads: list[str]
    target: str

    @property
    def published(self) -> NDArray:
        """The published constants."""
        parameters = list(inspect.signature(self.formula).parameters.values())
        return np.array([parameter.default for parameter in parameters[len(self.reads) :]])

    def predict(self, rows: pd.DataFrame, constants: NDArray) -> pd.Series:
        """Return the target (µs/ft) in each of `rows`, for `constants` from `published` or `refit`."""
        return self.formula(*(rows[name] for name in self.reads), *constants).rename(self.target)

    def refit(self, rows: pd.DataFrame) -> NDArray:
        """Return the constants that minimise the squared error of the target in `rows`."""
        published = self.published
        complete = rows[np.isfinite(self.predict(rows, published))]

        # Fitting log-ratios to the published values keeps the constants positive and equally scaled.
        def compute_residuals(log_ratio: NDArray) -> pd.Series:
            return self.predict(complete, published * np.exp(log_ratio)) - complete[self.target]

        return published * np.exp(least_squares(compute_residuals, 0 * published, bounds=(-5, 5)).x)


RULES = {
    "compaction": Rule(rock_physics.compaction_dtc, ["BURIAL"], "DTC"),
    "Gardner": Rule(rock_physics.gardner_dtc, ["RHOB"], "DTC"),
    "Faust": Rule(rock_physics.faust_dtc, ["RDEP", "BURIAL"], "DTC"),
    "Wyllie": Rule(rock_physics.wyllie_dtc, ["NPHI", "VSH"], "DTC"),
    "mudrock line": Rule(rock_physics.mudrock_dts, ["DTC"], "DTS"),
}


def compare_rules(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Score each relation in ``RULES`` whose columns both tables have.

    Parameters
    ----------
    train, test : DataFrame
        The samples to refit the constants to, and to score on.

    Returns
    -------
    DataFrame
        For each relation, what it ``reads`` and ``predicts``, and the RMSE (µs/ft) of the ``training mean``, of the
        ``published`` constants and of the ``refitted`` ones.

    Examples
    --------
    >>> rows = pd.DataFrame({"RHOB": [2.2, 2.6], "DTC": [110.0, 70.0], "DTS": [250.0, 130.0]})
    >>> compare_rules(rows, rows)["training mean"].to_dict()
    {'Gardner': 20.0, 'mudrock line': 60.0}
    """
    scores = {
        name: {"reads": ", ".join(rule.reads), "predicts": rule.target}
        | score_rule(rule, rule.refit(train), train, test)
        for name, rule in RULES.items()
        if set(rule.reads) <= set(train) & set(test)
    }
    return pd.DataFrame.from_dict(scores, orient="index")


def score_rule(rule: Rule, refitted: NDArray, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """Return the RMSE in `test` of the training mean, and of `rule` as published and as `refitted`, skipping gaps."""
    predictions = {
        "training mean": pd.Series(train[rule.target].mean(), test.index),
        "published": rule.predict(test, rule.published),
        "refitted": rule.predict(test, refitted),
    }
    scores = {}
    for name, y_pred in predictions.items():
        is_valid = np.isfinite(y_pred - test[rule.target])
        scores[name] = root_mean_squared_error(test[rule.target][is_valid], y_pred[is_valid])
    return scores
