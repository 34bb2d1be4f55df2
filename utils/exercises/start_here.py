"""The exercises of Start here."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.utils.validation import check_is_fitted

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value

ROCKS = ["shale", "sandstone", "limestone", "coal"]


def _verify_rock(answer: object) -> None:
    names = [rock for rock in ROCKS if rock in str(answer).lower()]
    if len(names) != 1:
        raise IncorrectAnswerError(f"Expected the name of one rock, as a string, got {format_value(answer)}.")
    if names != ["coal"]:
        raise IncorrectAnswerError(
            f"The density of another rock has a larger standard deviation than that of {names[0]}. Group `samples` by "
            "`LITHOLOGY`, and apply `std` to `RHOB`."
        )


name_the_rock = Exercise(
    hint="Start from the `groupby` line above. Select the column `RHOB`, and call `std` in place of `median`. "
    "`idxmax` returns the label of the largest value.",
    answer='my_rock = samples.groupby("LITHOLOGY")["RHOB"].std().idxmax()',
    explanation="Pure coal is very light, but many seams are muddy, or too thin for the tool to resolve. A washout "
    "full of mud also reads light, and telling the two apart is the subject of chapter 1.",
    verify=_verify_rock,
)


def _verify_model(model: Any, training: pd.DataFrame) -> None:
    if not hasattr(model, "predict") or isinstance(model, type):
        raise IncorrectAnswerError(
            f"Expected a fitted model, and not its predictions; got {format_value(model)}."
        )
    check_is_fitted(model)
    features = list(getattr(model, "feature_names_in_", []))
    if "RHOB" in features:
        raise IncorrectAnswerError("`RHOB` is the target. Using it as a feature is data leakage.")
    if model.n_features_in_ != 2 or set(features) - {"DTC", "GR"}:
        actual = features or f"{model.n_features_in_} columns"
        raise IncorrectAnswerError(
            f'It was fitted to {actual}. Its features should be `training[["DTC", "GR"]]`.'
        )
    X_train = training[["DTC", "GR"]]
    expected = LinearRegression().fit(X_train, training["RHOB"]).predict(X_train)
    # A model fitted to a bare array has no names for its columns, which may be in either order.
    tables = [X_train[features]] if features else [X_train.to_numpy(), X_train.to_numpy()[:, ::-1]]
    y_pred = min(
        (np.ravel(model.predict(table)) for table in tables), key=lambda y_pred: abs(y_pred - expected).sum()
    )
    compare(
        y_pred,
        expected,
        {},
        'Fit a linear regression to the `training` samples alone, with their "RHOB" as target.',
    )


add_a_feature = Exercise(
    hint="Copy the lines that made `linear_model`, with two names inside the double brackets.",
    answer='two_logs = LinearRegression().fit(training[["DTC", "GR"]], training["RHOB"])',
    explanation="The three steps are the same with any number of features. To see whether `GR` helped, run "
    '`root_mean_squared_error(validation["RHOB"], two_logs.predict(validation[["DTC", "GR"]]))` and '
    "compare it with the score of `linear_model`. A feature, like a model, is judged on held-out wells.",
    verify=_verify_model,
)
