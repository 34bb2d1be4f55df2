"""Chapter 1's checks pass their solutions, and explain the errors that learners make."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import RobustScaler
from sklearn.svm import OneClassSVM

from utils.exercises import outlier_detection as exercises

# For each exercise, the arguments that the notebook hands to its check.
CHECK_ARGUMENTS = {
    "box_plot": "flag_outside_fences,",
    "fit_forest": "flag_with_forest,",
    "choose_detector": "my_detector,",
    "svm_pipeline": "my_pipeline, raw_logs",
    "false_alarms": "compute_fp_per_tp,",
    "score_lof": "compute_lof_auc,",
    "circular": "evaluations,",
    "second_opinion": "confirm_flags,",
}

# The exercise, a piece of its solution, what a learner writes in its place, and part of the expected expected_message.
COMMON_ERRORS = [
    ("box_plot", "(values < q1 - 1.5 * iqr) | ", "", "high side only"),
    ("box_plot", "|", "&", "Nothing is flagged"),
    ("box_plot", "1.5", "0", "outside the box"),
    ("box_plot", "return (", "q1 = q3 = values.median(); return (", "not from the median"),
    ("box_plot", "return ", "", "returns `None`"),
    ("box_plot", "1.5", "1.4", "Check your fences"),
    ("fit_forest", " == -1", "", "Expected True and False"),
    ("fit_forest", "== -1", "== 1", "for the inliers"),
    ("fit_forest", "=fraction", "=0.1", "flags 20 of 200"),
    ("choose_detector", "=8", "=20", "Compare `n_neighbors`"),
    ("choose_detector", "(n_neighbors=8)", "", "parentheses"),
    ("svm_pipeline", ".fit(raw_logs)", "", "not fitted"),
    ("svm_pipeline", "RobustScaler(), ", "", "kg/m³"),
    ("svm_pipeline", "nu=0.05", "", "Which hyperparameter"),
    ("svm_pipeline", "fit(raw_logs)", "fit(raw_logs * 2)", "Fit it to `raw_logs`"),
    ("score_lof", "-lof.", "lof.", "reversed"),
    ("score_lof", "is_bad.index])", "is_bad.index] > 1.5)", "scores the flags"),
    ("score_lof", "    lof = ", "    X = X.loc[is_bad.index]; lof = ", "Fit to all"),
    ("second_opinion", "0.05", "0.02", "between −0.05 and 0.05"),
    ("false_alarms", "false_positives / true_positives", "true_positives / false_positives", "Invert it"),
    (
        "false_alarms",
        "false_positives / true_positives",
        "(1 - specificity) / recall",
        "left out the prevalence",
    ),
    ("false_alarms", "(1 - specificity)", "specificity", "`1 - specificity`"),
    ("false_alarms", " * (1 - prevalence)", "", "good samples only"),
    ("circular", "'A': 'circular'", "'A': 'fair'", "At least one"),
    ("circular", "'D': 'circular'", "'D': 'fair'", "At least one"),
    ("second_opinion", "~has_good_contact", "(drho.abs() > 0.05)", "missing"),
    ("second_opinion", "drho.abs()", "drho", "negative"),
    ("second_opinion", "flag & ", "", "Start from `flag`"),
    ("second_opinion", "~", "", "kept the flags"),
]


def run_check(name, source):
    raw_logs = pd.DataFrame(
        np.random.default_rng(0).normal([60, 2.4], [20, 0.1], (600, 2)), columns=["GR", "RHOB"]
    )
    scope = {"pd": pd, "metrics": metrics, "raw_logs": raw_logs}
    scope |= {cls.__name__: cls for cls in (IsolationForest, LocalOutlierFactor, OneClassSVM, RobustScaler)}
    exec(source, scope)
    return getattr(exercises, name).check(*eval(CHECK_ARGUMENTS[name], scope))


@pytest.mark.parametrize("name", CHECK_ARGUMENTS)
def test_the_solution_passes(name):
    assert run_check(name, getattr(exercises, name).answer).passed


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_a_rounded_ratio_passes(decimals):
    assert exercises.false_alarms.check(lambda r, s, p: round((1 - s) * (1 - p) / (r * p), decimals)).passed


def test_feedback_does_not_reveal_which_evaluation_is_wrong():
    flipped = {"fair": "circular", "circular": "fair"}
    answers = [exercises.EVALUATIONS | {key: flipped[word]} for key, word in exercises.EVALUATIONS.items()]
    assert len({exercises.circular.check(answer).message for answer in answers}) == 1


@pytest.mark.parametrize(("name", "original", "replacement", "expected_message"), COMMON_ERRORS)
def test_a_common_error_gets_specific_advice(name, original, replacement, expected_message):
    result = run_check(name, getattr(exercises, name).answer.replace(original, replacement))
    assert not result.passed
    assert expected_message in result.message
