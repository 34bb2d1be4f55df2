"""The book's four detectors with its hyperparameters for well logs, and the box-plot rule as a baseline."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import metrics
from sklearn.cluster import DBSCAN
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import RobustScaler
from sklearn.svm import OneClassSVM

from utils.outliers import log_resistivity

DETECTORS = ("box-plot rule", "isolation forest", "one-class SVM", "LOF", "DBSCAN")


class Detection(NamedTuple):
    """A flag and an anomaly score for each sample. DBSCAN has no score."""

    flag: NDArray[np.bool_]
    score: NDArray[np.float64] | None


def detect(name: str, X: pd.DataFrame, seed: int = 0) -> Detection:
    """Fit one of ``DETECTORS`` to scaled logs, and classify those same samples.

    >>> detect("box-plot rule", pd.DataFrame({"GR": [1.0, 2, 3, 4, 50]})).flag.tolist()
    [False, False, False, False, True]
    """
    values = X.to_numpy()
    match name:
        case "box-plot rule":
            # The score is the largest distance of any log beyond its quartiles, in IQRs.
            q1, q3 = np.percentile(values, [25, 75], axis=0)
            outside = np.maximum(q1 - values, values - q3)
            score = (outside / np.where(q3 > q1, q3 - q1, 1.0)).max(axis=1)
            return Detection(score > 1.5, score)
        case "isolation forest":
            forest = IsolationForest(n_estimators=100, max_samples=min(256, len(X)), random_state=seed)
            score = -forest.fit(values).score_samples(values)
            return Detection(score > -forest.offset_, score)
        case "one-class SVM":
            score = -OneClassSVM(nu=0.1, gamma="auto").fit(values).decision_function(values)
            return Detection(score >= 0, score)
        case "LOF":
            lof = LocalOutlierFactor(n_neighbors=20)
            return Detection(lof.fit_predict(values) == -1, -lof.negative_outlier_factor_)
        case "DBSCAN":
            return Detection(DBSCAN(eps=0.5, min_samples=5).fit_predict(values) == -1, None)
    raise ValueError(f"The detectors are {', '.join(DETECTORS)}, not {name!r}.")


def prepare(logs: pd.DataFrame) -> pd.DataFrame:
    """Take the logarithm of resistivity, then give every log a median of 0 and an interquartile range of 1.

    >>> prepare(pd.DataFrame({"RDEP": [1.0, 10.0, 100.0]}))["RDEP"].tolist()
    [-1.0, 0.0, 1.0]
    """
    return RobustScaler().set_output(transform="pandas").fit_transform(log_resistivity(logs))


def compute_metrics(y_true: ArrayLike, y_pred: ArrayLike, y_score: ArrayLike | None = None) -> pd.Series:
    """Return the book's seven metrics, with outliers as the positive class. Without `y_score`, the AUCs are NaN."""
    if np.unique(y_true).size != 2:
        raise ValueError("`y_true` must contain both outliers and good samples.")
    return pd.Series(
        {
            "recall": metrics.recall_score(y_true, y_pred),
            "specificity": metrics.recall_score(y_true, y_pred, pos_label=False),
            "balanced accuracy": metrics.balanced_accuracy_score(y_true, y_pred),
            "precision": metrics.precision_score(y_true, y_pred, zero_division=0),
            "F1": metrics.f1_score(y_true, y_pred),
            "ROC-AUC": np.nan if y_score is None else metrics.roc_auc_score(y_true, y_score),
            "PR-AUC": np.nan if y_score is None else metrics.average_precision_score(y_true, y_score),
        }
    )
