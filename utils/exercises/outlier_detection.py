"""The exercises and quiz of chapter 1."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import Pipeline
from sklearn.svm import OneClassSVM

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value
from utils.exercises.quiz import Quiz

SEED_TOLERANCE = 0.07  # how much the PR-AUC difference between two forests varies with `random_state`
EVALUATIONS = {"A": "circular", "B": "fair", "C": "circular", "D": "circular"}


def _verify_box_plot(function: Callable) -> None:
    # A skewed box, and densely sampled tails, so that a misplaced fence changes some flag.
    box, tail = np.linspace(0, 1, 301) ** 2, np.linspace(0.025, 3, 150) + 0.003
    for q1, iqr in ((60.0, 20.0), (2.25, 0.2)):
        x = pd.Series(np.random.default_rng(0).permutation(q1 + iqr * np.r_[-tail, box, 1 + tail]))
        is_low, is_high = x < q1 - 1.5 * iqr, x > q1 + 2.5 * iqr
        known_errors = {
            "That is True for the inliers. Return True for the outliers.": ~is_low & ~is_high,
            "You flag the high side only. A washout makes density too low.": is_high,
            "You flag the low side only. There is a fence above the box too.": is_low,
            "Nothing is flagged. No value is below one fence *and* above the other: use `|`.": x * 0,
            "Measure from the quartiles, and not from the median.": (x - x.median()).abs() > 1.5 * iqr,
            "That flags everything outside the box. The fences lie beyond it.": ~x.between(q1, q1 + iqr),
        }
        advice = "Check your fences: each lies 1.5 IQR beyond its quartile."
        compare(function(x.copy()), is_low | is_high, known_errors, advice)


box_plot = Exercise(
    hint="`values.quantile(0.25)` is Q1. Join two comparisons with `|`, each in its own parentheses.",
    answer="""
    def flag_outside_fences(values):
        q1, q3 = values.quantile(0.25), values.quantile(0.75)
        iqr = q3 - q1
        return (values < q1 - 1.5 * iqr) | (values > q3 + 1.5 * iqr)
    """,
    explanation="Quartiles are robust: however extreme a few values are, they hardly move the fences.",
    verify=_verify_box_plot,
)


def _verify_forest(function: Callable) -> None:
    rng = np.random.default_rng(0)
    is_outlier = rng.permutation(200) < 6
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=["GR", "RHOB", "DTC"])
    X[is_outlier] = rng.choice([-1, 1], (6, 3)) * rng.uniform(6, 9, (6, 3))
    for fraction in (0.05, 0.2):
        flag = np.ravel(function(X.copy(), fraction))
        if len(flag) != len(X):
            raise IncorrectAnswerError(f"Expected one True or False for each of 200 rows, got {len(flag)}.")
        if not np.isin(flag, [0, 1]).all():
            raise IncorrectAnswerError("Expected True and False. Convert scikit-learn's labels with `== -1`.")
        if np.isclose(flag.mean(), 1 - fraction):
            raise IncorrectAnswerError("That is True for the inliers. An outlier's predicted label is −1.")
        if abs(flag.sum() - round(fraction * len(X))) > 1:
            raise IncorrectAnswerError(
                f"With `{fraction=}` it flags {flag.sum()} of 200 rows. Which hyperparameter sets the fraction?"
            )
        if not flag[is_outlier].all():
            raise IncorrectAnswerError(
                f"It flags {flag[is_outlier].sum()} of 6 extreme outliers. `score_samples` is *lowest* for outliers."
            )


fit_forest = Exercise(
    hint="Create an `IsolationForest` with the right `contamination`, and compare its `fit_predict(X)` with −1.",
    answer="""
    def flag_with_forest(X, fraction):
        model = IsolationForest(contamination=fraction, random_state=0)
        return model.fit_predict(X) == -1
    """,
    explanation="All four of this chapter's detectors have this `fit_predict`. The test table had only 6 outliers "
    "in 200 rows, yet `contamination=0.2` flagged 40: it fixes the count, whatever the data.",
    verify=_verify_forest,
)


def make_two_lithologies() -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the points of a compact cluster, a scattered cluster and four outliers, and `is_outlier`."""

    def make_cluster(count: int, radius: float, centre: tuple[float, float]) -> NDArray:
        angle = np.arange(count) * np.pi * (3 - np.sqrt(5))  # the golden angle spreads points evenly
        disc = radius * np.sqrt((np.arange(count) + 0.5) / count) * np.array([np.cos(angle), np.sin(angle)])
        return disc.T + centre + np.random.default_rng(0).normal(0, 0.2 * radius / count**0.5, (count, 2))

    outliers = [(1.47, 1.72), (1.55, 1.62), (1.6, 1.75), (0.9, 3.8)]
    points = np.vstack([make_cluster(14, 0.13, (1.2, 1.4)), make_cluster(60, 2.0, (4.9, 2.4)), outliers])
    return points, np.arange(len(points)) >= len(points) - len(outliers)


def _verify_detector(detector: Any) -> None:
    if isinstance(detector, type) or not hasattr(detector, "fit_predict"):
        raise IncorrectAnswerError(f"Expected a detector such as `DBSCAN()`, got {format_value(detector)}.")
    points, is_outlier = make_two_lithologies()
    flag = clone(detector).fit_predict(points) == -1
    if not flag[is_outlier].all() or flag[~is_outlier].sum() > 2:
        advice = "Three of the outliers are unusual only in comparison with the shale beside them."
        if isinstance(detector, LocalOutlierFactor):
            advice = "Compare `n_neighbors` with the sizes of the group of outliers and of the shale cluster."
        raise IncorrectAnswerError(
            f"True positives: {flag[is_outlier].sum()} of 4. False positives: {flag[~is_outlier].sum()}. {advice}"
        )


choose_detector = Exercise(
    hint="Three outliers are closer to the shale than many sand points are to each other. Which detector compares "
    "a point with its own neighbours? How many neighbours does a shale point have within its cluster?",
    answer="my_detector = LocalOutlierFactor(n_neighbors=8)",
    explanation="No single distance suits both clusters, which is the case that LOF was designed for. "
    "`n_neighbors` should exceed the largest group of outliers, and stay below the smallest cluster of inliers.",
    verify=_verify_detector,
)


def _verify_pipeline(model: Any, logs: pd.DataFrame) -> None:
    if not isinstance(model, Pipeline) or not isinstance(model[-1], OneClassSVM):
        raise IncorrectAnswerError(f"Expected a pipeline ending in `OneClassSVM`, got {format_value(model)}.")
    try:
        flag = model.predict(logs if hasattr(model, "feature_names_in_") else logs.to_numpy()) == -1
    except NotFittedError:
        raise IncorrectAnswerError("The pipeline is not fitted. Call its `fit` on `raw_logs`.") from None
    rows = logs.iloc[:: 1 + len(logs) // 500]
    before, after = (clone(model).fit_predict(X) for X in (rows, rows.assign(RHOB=1000 * rows["RHOB"])))
    if (before != after).mean() > 0.02:
        raise IncorrectAnswerError("Its flags change when RHOB is in kg/m³. Put a scaler before the SVM.")
    # Support vectors on the boundary can get either label, so the right `nu` is allowed a wider tolerance.
    has_right_nu = np.isclose(model[-1].nu, 0.05)
    if abs(flag.mean() - 0.05) > (0.015 if has_right_nu else 0.002):
        fit_advice = "Fit it to `raw_logs`, with the default `gamma`."
        advice = fit_advice if has_right_nu else "Which hyperparameter sets that?"
        raise IncorrectAnswerError(f"It flags {flag.mean():.1%} of `raw_logs`, and not about 5%. {advice}")


svm_pipeline = Exercise(
    hint="The two steps are `RobustScaler()` and a `OneClassSVM` with the right `nu`. A pipeline has `fit` too.",
    answer="""
    from sklearn.pipeline import make_pipeline

    my_pipeline = make_pipeline(RobustScaler(), OneClassSVM(nu=0.05)).fit(raw_logs)
    """,
    explanation="The pipeline stores this well's scaling, so `my_pipeline.predict` can test another well's raw logs "
    "against this well. That is called *novelty detection*, and there it may flag more or less than 5%.",
    verify=_verify_pipeline,
)


def _verify_fp_per_tp(function: Callable) -> None:
    for recall, specificity, prevalence in [(0.8, 0.9, 0.035), (0.95, 0.7, 0.06)]:
        false_positive_rate = 1 - specificity
        tp, fp = recall * prevalence, false_positive_rate * (1 - prevalence)
        known_errors = {
            "That is TP / FP. Invert it.": tp / fp,
            "That is the precision. Divide FP by TP.": tp / (tp + fp),
            "You left out the prevalence, which sets the size of each class.": false_positive_rate / recall,
            "The false positive rate is `1 - specificity`.": specificity * (1 - prevalence) / tp,
            "False positives come from the good samples only: `1 - prevalence`.": false_positive_rate / tp,
            "Only a fraction `recall` of the bad samples are true positives.": fp / prevalence,
        }
        advice = f"That was for {recall=}, {specificity=} and {prevalence=}."
        compare(function(recall, specificity, prevalence), fp / tp, known_errors, advice)


false_alarms = Exercise(
    hint="Take 1,000 samples. How many are bad, and how many of those are flagged? Then do the same for the good.",
    answer="""
    def compute_fp_per_tp(recall, specificity, prevalence):
        true_positives = recall * prevalence
        false_positives = (1 - specificity) * (1 - prevalence)
        return false_positives / true_positives
    """,
    explanation="A recall of 1, a specificity of 0.86 and a prevalence of 0.022 give 6.2. At a prevalence of 0.2, "
    "the same detector, with the same balanced accuracy, gives 0.56.",
    verify=_verify_fp_per_tp,
)


def _verify_lof_auc(function: Callable) -> None:
    rng = np.random.default_rng(0)
    values = np.vstack([rng.normal(0, 1, (260, 2)), rng.normal(1.7, 0.35, (40, 2))])
    X = pd.DataFrame(values, index=2000 + 0.15 * np.arange(300), columns=["RHOB", "NPHI"])
    y = pd.Series(np.arange(300) >= 260, X.index).drop(X.index[100:200])
    for n_neighbors in (100, 10):
        lof = LocalOutlierFactor(n_neighbors=n_neighbors)
        subset_factor = -lof.fit(X.loc[y.index]).negative_outlier_factor_
        factor = pd.Series(-lof.fit(X).negative_outlier_factor_, X.index).loc[y.index]
        known_errors = {
            "The ranking is reversed: scikit-learn stores the negated factor.": roc_auc_score(y, -factor),
            "That scores the flags. ROC-AUC needs the factors themselves.": roc_auc_score(y, factor > 1.5),
            "That is the PR-AUC. Use `metrics.roc_auc_score`.": average_precision_score(y, factor),
            "Fit to all of `X`, and only then select the labelled depths.": roc_auc_score(y, subset_factor),
        }
        advice = f"That was for a small test well, with `{n_neighbors=}`. Use the function's three arguments."
        compare(function(X.copy(), y.copy(), n_neighbors), roc_auc_score(y, factor), known_errors, advice)


score_lof = Exercise(
    hint="After `fit`, the factors are `-lof.negative_outlier_factor_`. `is_bad` has fewer rows than `X`, so put the "
    "factors in a Series on `X.index`, and select from it with `.loc[is_bad.index]`.",
    answer="""
    def compute_lof_auc(X, is_bad, n_neighbors):
        lof = LocalOutlierFactor(n_neighbors=n_neighbors).fit(X)
        factor = pd.Series(-lof.negative_outlier_factor_, X.index)
        return metrics.roc_auc_score(is_bad, factor.loc[is_bad.index])
    """,
    explanation="Now call it on `X` and `is_bad`, with 20 neighbours and with 600. If you tune `n_neighbors` on "
    "these labels, the best score is optimistic: report its score on another well.",
    verify=_verify_lof_auc,
)


def _verify_evaluations(answer: Any) -> None:
    if not isinstance(answer, dict) or answer.keys() != EVALUATIONS.keys():
        raise IncorrectAnswerError(f"Expected a dictionary with the keys {', '.join(EVALUATIONS)}.")
    words = [str(answer[key]).strip(" .").lower() for key in EVALUATIONS]
    if not set(words) <= {"fair", "circular"}:
        raise IncorrectAnswerError(
            f'Expected `"fair"` or `"circular"` each time, got {format_value(answer)}.'
        )
    if words != list(EVALUATIONS.values()):  # naming the wrong key would reveal its answer
        raise IncorrectAnswerError(
            "At least one is wrong. Trace each label back to the measurement that it came from, through any "
            "formula or other model. Is that measurement among the features?"
        )


circular = Exercise(
    hint="For each, ask whether the labels are computed from one of the detector's features.",
    answer=f"evaluations = {EVALUATIONS}",
    explanation="Only B's labels are independent of the features. Density porosity (A) is computed from RHOB, C's "
    "labels from the feature CALI, and D measures only how well two detectors agree.",
    verify=_verify_evaluations,
)


def _verify_pair(pair: Any, X: pd.DataFrame, is_bad: pd.Series) -> None:
    names = {str(name).strip().upper() for name in (pair.split(",") if isinstance(pair, str) else pair)}
    if len(names) != 2 or not names <= set(X):
        raise IncorrectAnswerError(f"Expected two of {', '.join(X)}, got {format_value(pair)}.")
    scores = {}
    for columns in combinations(X, 2):
        forest = IsolationForest(random_state=0).fit(X[list(columns)])
        scores[columns] = average_precision_score(is_bad, -forest.score_samples(X.loc[is_bad.index, columns]))
    if (actual := scores[tuple(name for name in X if name in names)]) < max(scores.values()) - SEED_TOLERANCE:
        raise IncorrectAnswerError(
            f"With {' and '.join(sorted(names))} the PR-AUC is {actual:.2f}, and another pair does better. If you "
            "computed a much lower value, negate `score_samples`."
        )


choose_logs = Exercise(
    hint="Write a function from a pair to its PR-AUC: fit to `X[list(pair)]`, and negate `score_samples` at the "
    "depths `is_bad.index`. Then `max(pairs, key=that_function)` selects the best.",
    answer="""
    def score_pair(pair):
        X_pair = X[list(pair)]
        model = IsolationForest(random_state=0).fit(X_pair)
        return metrics.average_precision_score(is_bad, -model.score_samples(X_pair.loc[is_bad.index]))


    best_pair = max(pairs, key=score_pair)
    """,
    explanation="The best pair includes a log with a shallow depth of investigation, and beats all four logs "
    "together. You selected it with these labels, so its score here is optimistic. Test it on another well.",
    verify=_verify_pair,
)


def _verify_confirmation(function: Callable) -> None:
    corrections = [0.2, -0.2, 0.01, -0.01, np.nan, 0.049, -0.049, 0.051, -0.051]
    flag, drho = pd.Series([True] * len(corrections) + [False] * len(corrections)), pd.Series(corrections * 2)
    is_large, is_small = drho.abs() > 0.05, drho.abs() <= 0.05
    sign_advice = "A large negative correction is a warning too: use `drho.abs()`."
    known_errors = {
        "A missing DRHO is no evidence of good contact, so that flag should stay.": flag & is_large,
        sign_advice: flag & ~(drho <= 0.05),
        f"{sign_advice} And keep the flag where DRHO is missing.": flag & (drho > 0.05),
        "You kept the flags where DRHO is small, and removed the rest.": flag & is_small,
        "The function should only remove flags. You have added some.": flag | is_large,
        "Start from `flag`: a sample that was not flagged stays unflagged.": ~is_small,
        "Nothing has changed. Remove the flags where the correction is small.": flag,
    }
    advice = "Remove a flag only where DRHO is known and lies between −0.05 and 0.05."
    compare(function(flag.copy(), drho.copy()), flag & ~is_small, known_errors, advice)


second_opinion = Exercise(
    hint="`<` and `>` give False for NaN. So find where the pad is known to be in good contact, and use `~`.",
    answer="""
    def confirm_flags(flag, drho):
        has_good_contact = drho.abs() <= 0.05
        return flag & ~has_good_contact
    """,
    explanation='If your well has DRHO, try `compute_metrics(confirm_flags(flags["isolation forest"], '
    'well.logs.loc[X.index, "DRHO"]))`. Precision rises. Recall can fall: in a large cavity both of the '
    "pad's detectors measure only mud, so they agree and DRHO is small.",
    verify=_verify_confirmation,
)

quiz = Quiz("01_outlier_detection")
