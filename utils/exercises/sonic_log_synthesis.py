"""Chapter 2's exercises."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from utils.exercises.exercise import Exercise, IncorrectAnswerError, apply_elementwise, compare, format_value
from utils.exercises.quiz import Quiz
from utils.synthesis import SONIC, Network
from utils.wells.rock_physics import dynamic_moduli

MSE_ADVICE = "That is the mean squared error. Take its square root."


def _verify_poisson(poisson_ratio: Callable) -> None:
    dtc, dts = np.array([60.0, 90, 130]), np.array([105.0, 180, 340])
    expected, ratio = dynamic_moduli(dtc, dts, np.ones(3))["POISSON"].to_numpy(), dts / dtc
    inverted = (ratio**-2 - 2) / (2 * ratio**-2 - 2)
    known_errors = {
        "Your ratio is inverted. Slowness is 1 / velocity, so Vp/Vs is DTS / DTC.": inverted,
        "Vp/Vs must be squared in both the numerator and the denominator.": (ratio - 2) / (2 * ratio - 2),
        "The factor 2 in the denominator is missing.": 2 * expected,
        "Put parentheses around the whole denominator, the 2 included.": (ratio**2 - 2) / 2 * (ratio**2 - 1),
        "That is Vp/Vs. Now substitute it into the formula.": ratio,
    }
    advice = "DTC = 90 and DTS = 180 should give one third."
    compare(apply_elementwise(poisson_ratio, dtc, dts), expected, known_errors, advice)


poisson = Exercise(
    hint="Twice the slowness is half the velocity. So which ratio of slownesses equals Vp/Vs?",
    answer="""
        def poisson_ratio(dtc, dts):
            ratio = dts / dtc
            return (ratio**2 - 2) / (2 * (ratio**2 - 1))
    """,
    explanation="Density and the units both cancel. Only DTS / DTC matters, so a model has to get that ratio right.",
    verify=_verify_poisson,
)


def _verify_split(split_by_well: Callable) -> None:
    index = pd.MultiIndex.from_product([["A", "B", "C", "D"], [1.0, 2.0, 3.0]], names=["WELL", "DEPTH"])
    rows = pd.DataFrame({"GR": np.arange(12.0)}, index=index)
    for names in (["B"], ["A", "D"]):
        parts = split_by_well(rows.copy(), list(names))
        if not (isinstance(parts, tuple | list) and [type(part) for part in parts] == [pd.DataFrame] * 2):
            raise IncorrectAnswerError(f"Expected two tables, training then test, got {format_value(parts)}.")
        # GR identifies each row, so the answer may change the index.
        train, test = (set(rows[rows["GR"].isin(part["GR"])].index.unique("WELL")) for part in parts)
        if overlap := train & test:
            raise IncorrectAnswerError(f"Well {min(overlap)} is in both tables, which is data leakage.")
        if train == set(names):
            raise IncorrectAnswerError("The two tables are swapped: the named wells are the test set.")
        if test != set(names):
            raise IncorrectAnswerError(f"Expected the test wells {names}, got {sorted(test)}.")
        if (row_count := sum(map(len, parts))) != len(rows):
            raise IncorrectAnswerError(f"Expected {len(rows)} rows in the two tables, got {row_count}.")


split = Exercise(
    hint='`rows.index.get_level_values("WELL").isin(names)` is True for the test rows, and `~` negates it.',
    answer="""
        def split_by_well(rows, names):
            is_test = rows.index.get_level_values("WELL").isin(names)
            return rows[~is_test], rows[is_test]
    """,
    explanation="`GroupKFold` does the same, once for each fold.",
    verify=_verify_split,
)


def _to_score_array(scores: Any, keys: Sequence[Any], name: str) -> NDArray:
    """Convert a dictionary or Series of scores to an array in the order of `keys`."""
    is_complete = isinstance(scores, dict | pd.Series) and set(scores.keys()) == set(keys)
    if not is_complete or any(np.size(scores[key]) != 1 for key in keys):
        raise IncorrectAnswerError(
            f"Expected one number in `{name}` for each of {list(keys)}, got {format_value(scores)}."
        )
    return np.array([np.squeeze(scores[key]) for key in keys], dtype=float)


def _select_features(model: Any, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame | NDArray:
    """Return the columns that `model` names or, if it was fitted to an array, `columns` as an array."""
    return rows[model.feature_names_in_] if hasattr(model, "feature_names_in_") else rows[columns].to_numpy()


def _require_fit_to_train(
    model: Any, train: pd.DataFrame, valid: pd.DataFrame, columns: list[str], targets: list[str]
) -> None:
    """Raise if `model` predicts `valid` much more like a clone fitted to `valid` than like one fitted to `train`."""
    X_valid = _select_features(model, valid, columns)
    y_pred = model.predict(X_valid)

    def compute_distance(rows: pd.DataFrame) -> float:
        X, y = _select_features(model, rows, columns), rows[targets].to_numpy().reshape(-1, *y_pred.shape[1:])
        refitted = clone(getattr(model, "best_estimator_", model)).fit(X, y)
        return root_mean_squared_error(y_pred, refitted.predict(X_valid))

    if (train_distance := compute_distance(train)) < 1e-6:
        return
    leak_distance = min(compute_distance(pd.concat([train, valid]).sort_index()), compute_distance(valid))
    # An unseeded model differs from fit to fit, so two more fits must agree before it is refused.
    if 2 * leak_distance < train_distance and all(
        2 * leak_distance < compute_distance(train) for _ in range(2)
    ):
        raise IncorrectAnswerError("Your model was fitted to the validation wells. Fit it to `train` alone.")


def _verify_one_log(answer: list, train: pd.DataFrame, valid: pd.DataFrame, inputs: list[str]) -> None:
    scores, best = answer

    def compute_rmse(fitted: pd.DataFrame, scored: pd.DataFrame, target: str = "DTS") -> NDArray:
        y_preds = [LinearRegression().fit(fitted[[x]], fitted[target]).predict(scored[[x]]) for x in inputs]
        return np.array([root_mean_squared_error(scored[target], y_pred) for y_pred in y_preds])

    actual, expected = _to_score_array(scores, inputs, "rmse_by_input"), compute_rmse(train, valid)
    known_errors = {
        "That is the training error. Predict `valid`, and compare with its DTS.": compute_rmse(train, train),
        "You fitted to the validation wells. Fit to `train`.": compute_rmse(valid, valid),
        "Those are the errors for DTC. The target here is DTS.": compute_rmse(train, valid, "DTC"),
        MSE_ADVICE: expected**2,
    }
    compare(actual, expected, known_errors, "Fit to `train[[name]]`, and take the RMSE of DTS in `valid`.")
    if not isinstance(best, str) or best != inputs[np.argmin(expected)]:
        raise IncorrectAnswerError(f"The scores are right, but {format_value(best)} is not the best log.")


one_log = Exercise(
    hint='`LinearRegression().fit(train[[name]], train["DTS"])` fits one line: note the two pairs of brackets. '
    "`root_mean_squared_error(y_true, y_pred)` scores it.",
    answer="""
        rmse_by_input = {}
        for name in inputs:
            line = LinearRegression().fit(train[[name]], train["DTS"])
            rmse_by_input[name] = root_mean_squared_error(valid["DTS"], line.predict(valid[[name]]))
        best_input = min(rmse_by_input, key=rmse_by_input.get)
    """,
    explanation="Fit to some wells, score on others, and keep the best: that is model selection. Compare "
    "`rmse_by_input` with the error of all the features together.",
    verify=_verify_one_log,
)


def _verify_ensemble(answer: list, train: pd.DataFrame, valid: pd.DataFrame, inputs: list[str]) -> None:
    networks, averaged = answer
    networks = list(networks.values() if isinstance(networks, dict) else networks)
    if len(networks) < 3:
        raise IncorrectAnswerError(f"Expected at least three models in `networks`, got {len(networks)}.")
    y_preds = []
    for network in networks:
        check_is_fitted(network)
        y_preds.append(network.predict(_select_features(network, valid, inputs)))
        if np.shape(y_preds[-1]) != (len(valid), len(SONIC)):
            raise IncorrectAnswerError("Each network should predict both logs: fit it to `train[SONIC]`.")
        if not isinstance(network, Network):
            _require_fit_to_train(network, train, valid, inputs, SONIC)
        elif network.n_rows_ != len(train):
            raise IncorrectAnswerError(f"One network was fitted to {network.n_rows_:,} rows. Fit to `train`.")
    if any(np.allclose(*pair) for pair in combinations(y_preds, 2)):
        raise IncorrectAnswerError("Two of your networks are identical. Give each its own `random_state`.")
    known_errors = {
        "That is the sum. Divide by the number of networks.": np.sum(y_preds, axis=0),
        "That is the median. Take the mean here.": np.median(y_preds, axis=0),
        "That is one number for everything. Average over the networks only: `axis=0`.": np.mean(y_preds),
    }
    compare(averaged, np.mean(y_preds, axis=0), known_errors, "Predict `valid` with each, and take the mean.")


ensemble = Exercise(
    hint="`synthesis.Network(random_state=seed).fit(train[inputs], train[SONIC])` is one network. Put their "
    "predictions in a list, and `np.mean(predictions, axis=0)` averages them.",
    answer="""
        networks = [synthesis.Network(random_state=seed).fit(train[inputs], train[SONIC]) for seed in range(3)]
        averaged = np.mean([network.predict(valid[inputs]) for network in networks], axis=0)
    """,
    explanation="Compare `synthesis.score(valid, averaged)` with each network's score. Averaging reduces variance, "
    "so the ensemble's mean squared error is never above the average of its members'.",
    verify=_verify_ensemble,
)


def _verify_tuning(answer: list, X: pd.DataFrame, y: pd.DataFrame, well_folds: list) -> None:
    scores, best = answer
    k_values = [1, 10, 100]
    actual = _to_score_array(scores, k_values, "r2_by_k")
    models = [make_pipeline(StandardScaler(), KNeighborsRegressor(k)) for k in k_values]
    y_preds = [cross_val_predict(model, X, y, cv=well_folds) for model in models]
    by_fold = [
        np.mean([r2_score(y.iloc[test], y_pred[test]) for _, test in well_folds]) for y_pred in y_preds
    ]
    # Scoring the pooled out-of-fold predictions is as valid as averaging the folds' scores.
    pooled = [r2_score(y, y_pred) for y_pred in y_preds]
    if not np.allclose(actual, pooled, rtol=0, atol=0.0051):
        advice = "Use a pipeline with `StandardScaler`, pass `cv=well_folds`, and average the folds' R²."
        leakage = "Scores this high suggest data leakage. " if (actual > pooled).all() else ""
        compare(actual, by_fold, {}, leakage + advice)
    if np.ndim(best) or best not in k_values or actual[k_values.index(best)] < actual.max():
        raise IncorrectAnswerError(f"The scores are right, but {format_value(best)} is not the best `k`.")


tuning = Exercise(
    hint="Make the pipeline as in section 2, with `KNeighborsRegressor(k)`. Then "
    "`cross_val_score(pipeline, X, y, cv=well_folds)` gives an R² for each fold.",
    answer="""
        r2_by_k = {}
        for k in [1, 10, 100]:
            candidate = make_pipeline(StandardScaler(), KNeighborsRegressor(k))
            r2_by_k[k] = cross_val_score(candidate, X, y, cv=well_folds).mean()
        best_k = max(r2_by_k, key=r2_by_k.get)
    """,
    explanation="A larger `k` trades variance for bias. Now try `cv=row_folds`: the random split prefers fewer "
    "neighbours, because it rewards memorising.",
    verify=_verify_tuning,
)


def _verify_extra_log(answer: list, train: pd.DataFrame, valid: pd.DataFrame, inputs: list[str]) -> None:
    model, rmse = answer
    if "DTC" in inputs:
        raise IncorrectAnswerError(
            "The lesson's `inputs` now holds DTC, which is a target, so its models would be given the answer. "
            'Run `inputs.remove("DTC")`, and add DTC to a copy.'
        )
    check_is_fitted(model)

    def compute_rmse(rows: pd.DataFrame, columns: list[str]) -> float:
        y_pred = model.predict(_select_features(model, rows, columns))
        if y_pred.size != len(rows):
            raise IncorrectAnswerError('Your model predicts two logs. Fit it to `train["DTS"]` alone.')
        return root_mean_squared_error(rows["DTS"], y_pred)

    # An array has no column names, so infer the position of DTC from the training error.
    layouts = [["DTC"], *([*inputs[:index], "DTC", *inputs[index:]] for index in range(len(inputs) + 1))]
    if hasattr(model, "feature_names_in_"):
        columns = list(model.feature_names_in_)
    elif layouts := [layout for layout in layouts if len(layout) == model.n_features_in_]:
        columns = min(layouts, key=lambda layout: compute_rmse(train, layout))
    else:
        raise IncorrectAnswerError(
            "Fit to a DataFrame, so that the check can tell which logs your model reads."
        )
    if "DTS" in columns or "DTC" not in columns:
        raise IncorrectAnswerError(
            f"Expected features with DTC and without DTS, got {format_value(columns)}."
        )
    expected = compute_rmse(valid, columns)
    if expected > root_mean_squared_error(valid["DTS"], np.full(len(valid), train["DTS"].mean())):
        raise IncorrectAnswerError(
            'Your model is worse than predicting the mean. Is `train["DTS"]` its target? If you fitted it to an '
            "array, use a DataFrame, so that the check knows the order of the columns."
        )
    _require_fit_to_train(model, train, valid, columns, ["DTS"])
    known_errors = {
        "That is the training error. Score on `valid`.": compute_rmse(train, columns),
        MSE_ADVICE: expected**2,
    }
    compare(rmse, expected, known_errors, "Take the RMSE of the predicted DTS in `valid`.")


extra_log = Exercise(
    hint='`columns = [*inputs, "DTC"]` adds the log. Fit to `train[columns]` and `train["DTS"]`, and predict '
    "`valid[columns]`. With one target you need no `MultiOutputRegressor`.",
    answer="""
        def fit_with_dtc(inputs):
            columns = [*inputs, "DTC"]
            model = HistGradientBoostingRegressor(max_depth=3, early_stopping=False)
            model.fit(train[columns], train["DTS"])
            return model, root_mean_squared_error(valid["DTS"], model.predict(valid[columns]))


        with_dtc, rmse_with_dtc = fit_with_dtc(inputs.copy())
    """,
    explanation="Compare that with the mudrock line in `baselines`, which also reads DTC, and with the widgets' "
    "errors for DTS. One more measurement can be worth more than any change of model.",
    verify=_verify_extra_log,
)


def _verify_ranking(rank_clusters: Callable) -> None:
    cluster = np.array([0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 3, 3])
    error = pd.Series([5.0, 5, 5, 5, 5, 5, 20, 1, 1, 25, 4, 2])
    known_errors = {
        "That runs from the worst to the best. Put the smallest error first.": [1, 2, 0, 3],
        "Ranking by total error penalises a cluster for being large. Use the mean.": [3, 1, 2, 0],
        "You have ranked by the median, which ignores rare large errors. Use the mean.": [2, 3, 0, 1],
        "Those are the errors. Return the cluster labels, which are the index.": [3, 5, 9, 20],
        "Those are still in order of label. Sort them by mean error.": [0, 1, 2, 3],
    }
    advice = "Group the errors by cluster, take each group's mean, sort, and return the cluster labels."
    compare(list(rank_clusters(cluster, error)), [3, 0, 2, 1], known_errors, advice)
    compare(list(rank_clusters(np.array([2, 0, 1]), pd.Series([1.0, 2, 3]))), [2, 0, 1], {}, advice)


ranking = Exercise(
    hint="`error.groupby(cluster).mean()` is a Series whose index holds the cluster labels.",
    answer="""
        def rank_clusters(cluster, error):
            return error.groupby(cluster).mean().sort_values().index
    """,
    explanation="However the clusters are labelled, the same rock comes first. That was not true of r.",
    verify=_verify_ranking,
)

quiz = Quiz("02_sonic_log_synthesis")
