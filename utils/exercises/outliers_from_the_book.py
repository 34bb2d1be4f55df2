"""The exercises of chapter 1's from_the_book."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import DBSCAN
from sklearn.metrics import f1_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.svm import OneClassSVM

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value
from utils.outliers import demo_points

F1_TOLERANCE = 0.02


def _compute_factor(reachability: NDArray, indices: NDArray) -> NDArray:
    density = 1 / reachability.mean(axis=1)
    return density[indices].mean(axis=1) / density


def _verify_lof(function: Callable) -> None:
    points, _ = demo_points()
    for k in (5, 10):
        distances, indices = NearestNeighbors(n_neighbors=k).fit(points).kneighbors()
        expected = -LocalOutlierFactor(n_neighbors=k).fit(points).negative_outlier_factor_
        k_distance = distances[:, -1]
        wrong_distances = {
            "Those are plain distances. Raise each to at least the neighbour's k-distance.": distances,
            "Use the *neighbour's* k-distance, not the point's own.": np.maximum(
                distances, k_distance[:, None]
            ),
            "Take the larger of the two distances, not the smaller.": np.minimum(
                distances, k_distance[indices]
            ),
        }
        density = 1 / np.maximum(distances, k_distance[indices]).mean(axis=1)
        known_errors = {text: _compute_factor(value, indices) for text, value in wrong_distances.items()} | {
            "The ratio is inverted: the neighbours' density is the numerator.": 1 / expected,
            "The sign is wrong. scikit-learn negates the factor, but the factor itself is positive.": -expected,
            "That is the density. One step remains: compare it with the neighbours'.": density,
            "Average the neighbours' densities; do not sum them.": expected * k,
        }
        compare(
            function(distances, indices), expected, known_errors, f"That was for the 25 points, with {k=}."
        )


lof = Exercise(
    hint="The k-distances are the last column of `distances`. `density[indices]` works just as "
    "`k_distance[indices]` does. Use `np.maximum`, and `.mean(axis=1)` to average over the neighbours.",
    answer="""
    def compute_lof(distances, indices):
        k_distance = distances[:, -1]
        reachability = np.maximum(distances, k_distance[indices])
        density = 1 / reachability.mean(axis=1)
        return density[indices].mean(axis=1) / density
    """,
    explanation="Your factors equal scikit-learn's. A ratio of densities has no unit, so it is near 1 inside any "
    "uniform cluster, compact or scattered.",
    verify=_verify_lof,
)


def _verify_noise_count(function: Callable) -> None:
    X = np.random.default_rng(0).normal(size=(300, 3))
    for p in (1, 2, 4):
        labels = DBSCAN(eps=0.5, metric="minkowski", p=p).fit_predict(X)
        known_errors = {
            "That is the Euclidean count. DBSCAN ignores `p` under its default `metric`.": (
                DBSCAN(eps=0.5).fit_predict(X) == -1
            ).sum(),
            "That counts the clustered points. Noise has the label −1.": (labels != -1).sum(),
        }
        advice = f"That was for 300 test points, with {p=}. Use `eps=0.5` and `min_samples=5`."
        compare(function(X.copy(), p), (labels == -1).sum(), known_errors, advice)


minkowski_dbscan = Exercise(
    hint="Run `DBSCAN?` and read about both `metric` and `p`. Then count the labels that equal −1.",
    answer="""
    def count_noise(X, p):
        labels = DBSCAN(eps=0.5, min_samples=5, metric="minkowski", p=p).fit_predict(X)
        return (labels == -1).sum()
    """,
    explanation="Try it on `X_demo` with `p` of 1, 2 and 10. A larger `p` never lengthens a distance, so "
    "neighbourhoods grow and the noise count can only fall. Tune `eps` again whenever you change `p`.",
    verify=_verify_noise_count,
)


def _verify_nu_bounds(function: Callable) -> None:
    X = np.random.default_rng(0).normal(size=(200, 2))
    for nu in (0.1, 0.3):
        svm = OneClassSVM(nu=nu, gamma=2).fit(X)
        expected = np.array([(svm.decision_function(X) < -svm.tol).mean(), len(svm.support_) / len(X)])
        flagged_fraction = (svm.predict(X) == -1).mean()
        known_errors = {
            "Return the fraction of training errors first.": expected[::-1],
            "Those are counts. Divide by the number of samples.": expected * len(X),
            "That includes samples on the boundary. Compare with `-svm.tol`.": [
                flagged_fraction,
                expected[1],
            ],
        }
        compare(function(svm, X.copy()), expected, known_errors, f"That was for a test SVM with {nu=}.")


nu_bounds = Exercise(
    hint="The mean of a Boolean array is the fraction that is True. `svm.support_` has one entry per support vector.",
    answer="""
    def compute_nu_bounds(svm, X):
        error_fraction = (svm.decision_function(X) < -svm.tol).mean()
        return error_fraction, len(svm.support_) / len(X)
    """,
    explanation="Try it on `OneClassSVM(nu=0.1, gamma=gamma).fit(X_demo)`, with `gamma` of 0.1 and then 5. `nu` "
    "always lies between the two fractions. They are close for a smooth boundary, and far apart for an overfitted one.",
    verify=_verify_nu_bounds,
)


def _verify_eps(eps: Any, candidates: list[float], X: NDArray, y_true: pd.Series) -> None:
    if not isinstance(eps, Real) or not float(eps) > 0:
        raise IncorrectAnswerError(f"Expected the best `eps`, a positive number, got {format_value(eps)}.")
    actual, *scores = (f1_score(y_true, DBSCAN(value).fit_predict(X) == -1) for value in [eps, *candidates])
    if actual < max(scores) - F1_TOLERANCE:
        raise IncorrectAnswerError(f"With `eps={eps}` the F1 is {actual:.2f}. Another candidate does better.")


choose_eps = Exercise(
    hint="Write a function from `eps` to `metrics.f1_score(is_noise, flag)`, where `flag` is True for DBSCAN's −1. "
    "Then `max(eps_values, key=that_function)` selects the best.",
    answer="""
    def score_eps(eps):
        return metrics.f1_score(is_noise, DBSCAN(eps=eps).fit_predict(X_noise) == -1)


    best_eps = max(eps_values, key=score_eps)
    """,
    explanation="Print the F1 at every `eps`: it falls on both sides of the best. Finding that peak needed labels, "
    "which an unsupervised problem lacks. The forest has no distance to choose, so it depends less on tuning.",
    verify=_verify_eps,
)
