"""Simple kriging of a synthetic log's residuals along depth, with a covariance fitted to held-out wells."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from utils.engines.sonic.features import Samples

RANGES_M = np.array([0.5, 3.0, 15.0, 100.0, 1000.0])  # of the exponential covariance components
SIMILARITY_RANGE = 0.15  # in ln(slowness): residuals are more correlated between beds of similar slowness
NEIGHBOUR_COUNT = 30  # measurements used on each side of a gap, at geometrically increasing distances
MAX_SCORE = 8.0  # standardized residuals are clipped to this when the covariance is estimated


def compute_kernels(points: NDArray, others: NDArray) -> NDArray:
    """Return each covariance component between (depth, ln(slowness)) points, along a new last axis."""
    distance = np.abs(points - others)
    by_depth = np.exp(-distance[..., :1] / RANGES_M)
    return np.concatenate([by_depth * np.exp(-distance[..., 1:] / SIMILARITY_RANGE), by_depth], axis=-1)


def fit_covariance(samples: Samples, value: NDArray, scores: NDArray) -> NDArray:
    """Return each component's share of the variance of the held-out standardized residuals `scores`."""
    known = np.isfinite(scores)
    points, well, scores = np.c_[samples.depth, value][known], samples.well[known], scores[known]
    first = np.arange(0, len(scores), 1 + len(scores) // 4000)[:, None]
    first, second = np.broadcast_arrays(first, first + np.r_[0, np.geomspace(1, 2000, 20).astype(int)])
    pairs = (second < len(well)) & (well[first] == well.take(second, mode="clip"))
    first, second, scores = first[pairs], second[pairs], scores.clip(-MAX_SCORE, MAX_SCORE)
    variances = nnls(compute_kernels(points[first], points[second]), scores[first] * scores[second])[0]
    # The floor keeps the shortest range, which makes the join continuous, and the kriging system well conditioned.
    variances[len(RANGES_M)] = max(variances[len(RANGES_M)], 0.05 * variances.sum(), 1e-9)
    return variances / variances.sum()


def krige(points: NDArray, residuals: NDArray, covariance: NDArray) -> tuple[NDArray, NDArray]:
    """Predict the missing `residuals`, and their variance relative to that with no measurement.

    >>> points, covariance = np.c_[[0.0, 0.1, 500.0], np.ones(3)], np.eye(10)[1]
    >>> np.round(krige(points, np.array([1.0, np.nan, np.nan]), covariance), 2).tolist()
    [[1.0, 0.97, 0.0], [0.0, 0.06, 1.0]]
    """
    known, usable = np.isfinite(residuals), np.isfinite(points[:, 1])
    mean, variance = np.nan_to_num(residuals), np.where(known, 0.0, 1.0)
    measured, missing = np.flatnonzero(known), np.flatnonzero(usable & ~known)
    if not (measured.size and missing.size):
        return mean, variance
    offsets = np.unique(np.geomspace(1, len(measured), NEIGHBOUR_COUNT).astype(int))
    gaps, starts = np.unique(np.searchsorted(measured, missing), return_index=True)
    for gap, rows in zip(gaps, np.split(missing, starts[1:]), strict=True):
        nearby = measured[np.unique(np.r_[gap - offsets, gap + offsets - 1].clip(0, len(measured) - 1))]
        matrix = compute_kernels(points[nearby, None], points[nearby]) @ covariance
        cross = compute_kernels(points[nearby, None], points[rows]) @ covariance
        weights = np.linalg.solve(matrix + 1e-4 * np.eye(len(nearby)), cross)
        mean[rows] = residuals[nearby] @ weights
        variance[rows] = 1 - (weights * cross).sum(axis=0) / covariance.sum()
    return mean, variance
