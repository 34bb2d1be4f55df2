"""The benchmarks' detectors and metrics."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.svm import OneClassSVM

from benchmarks.detectors import DETECTORS, compute_metrics, detect

RNG = np.random.default_rng(0)
Y_TRUE = np.arange(600) >= 592
X = pd.DataFrame(RNG.normal(0, 0.4, (600, 3)) + 5 * Y_TRUE[:, None] * RNG.choice([-1, 1], (600, 3)))


def test_the_metrics_match_a_hand_computed_example():
    y_true, y_score = [True, True, False, False, False, False], np.array([6, 2, 5, 4, 3, 1])
    result = compute_metrics(y_true, y_score > 3, y_score)
    assert result.tolist() == pytest.approx([1 / 2, 1 / 2, 1 / 2, 1 / 3, 2 / 5, 5 / 8, (1 + 2 / 5) / 2])


def test_flagging_nothing_scores_at_chance_level():
    result = compute_metrics(Y_TRUE, np.zeros(600, dtype=bool))
    assert result[["balanced accuracy", "precision", "F1"]].tolist() == [0.5, 0, 0]
    assert result[["ROC-AUC", "PR-AUC"]].isna().all()


def test_labels_of_one_class_are_refused():
    with pytest.raises(ValueError, match="both outliers and good"):
        compute_metrics([False, False, False], [True, False, True])


@pytest.mark.parametrize("name", DETECTORS)
def test_each_detector_flags_far_points_and_scores_its_flags_highest(name):
    flag, score = detect(name, X)
    assert flag[Y_TRUE].all()
    assert flag.mean() < 0.15
    assert (score is None) if name == "DBSCAN" else score[flag].min() > score[~flag].max()


def test_flags_made_from_scores_equal_scikit_learns_predictions():
    models = {
        "isolation forest": IsolationForest(random_state=0),
        "one-class SVM": OneClassSVM(nu=0.1, gamma="auto"),
    }
    for name, model in models.items():
        assert (detect(name, X).flag == (model.fit_predict(X) == -1)).all()


def test_an_unknown_detector_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="isolation forest"):
        detect("forest", X)
