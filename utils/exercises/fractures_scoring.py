"""Score a learner's chapter 3 model on simulated specimens that no notebook holds."""

import functools
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from utils.exercises.exercise import IncorrectAnswerError, format_value
from utils.fractures import simulate

TEST_SEED = 314
LEAKAGE_MESSAGE = "Your model shows data leakage from the validation set. Fit it to the training set alone."


@functools.cache
def simulate_test_set(task: str = "orientation8") -> tuple[np.ndarray, np.ndarray]:
    return simulate(task, per_class=250 if task == "orientation8" else 1000, seed=TEST_SEED)


def require_fitted(model: Any) -> None:
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise IncorrectAnswerError(f"Expected the fitted model itself, got {format_value(model)}.")
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise IncorrectAnswerError("Your model is not fitted yet. Call its `fit` method.") from None


def score_model(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    """Return the accuracy of `model`, after validating its classes and its number of features."""
    require_fitted(model)
    class_count = len(np.unique(y))
    if len(getattr(model, "classes_", range(class_count))) != class_count:
        raise IncorrectAnswerError(f"Expected a model of {class_count} classes. Restore the lesson's task.")
    if X.ndim == 2 and getattr(model, "n_features_in_", X.shape[1]) != X.shape[1]:
        raise IncorrectAnswerError(f"Your model was fitted to {model.n_features_in_} columns. Use all 28.")
    return float(np.mean(model.predict(X) == y))


def require_no_leakage(validation_score: float, test_score: float, max_gap: float) -> None:
    """Raise if `validation_score` exceeds `test_score` by more than `max_gap`, the sampling error."""
    if validation_score - test_score > max_gap:
        raise IncorrectAnswerError(LEAKAGE_MESSAGE)
