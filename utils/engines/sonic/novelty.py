"""Novelty detection: the k-nearest-neighbour distance from the training samples."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from utils.engines.sonic.features import DRIFTS, GR_OFFSET, LAYER, ROCK_CURVES

MAX_REFERENCE_ROWS = 4000
SYNTHETIC_STRIDE = 3
NEIGHBOUR_COUNT = 5
FAMILIAR_QUANTILE = 0.95
MAX_NOVELTY = 10.0
# Differences above 250 gAPI or 2,000 ohm.m do not indicate another lithology.
CEILINGS = np.array([np.log(250 + GR_OFFSET), np.inf, np.inf, np.log10(2000)])


class NoveltyDetector:
    """Distance in whichever of GR, RHOB, NPHI and RDEP a depth has, relative to its held-out 95th percentile."""

    def __init__(self, measured: NDArray, folds: NDArray, synthetic: NDArray) -> None:
        stride = -(-len(measured) // MAX_REFERENCE_ROWS)
        points = _select_coordinates(measured[::stride])
        self.scale = np.maximum(np.ma.masked_invalid(points).std(axis=0).filled(1), DRIFTS[ROCK_CURVES])
        self.points, self.folds = points / self.scale, folds[::stride]
        self.synthetic = _select_coordinates(synthetic[::SYNTHETIC_STRIDE]) / self.scale
        self.thresholds: dict[bytes, float] = {}

    def score(self, features: NDArray, excluded_fold: int) -> NDArray[np.float64]:
        """Return the distances to the measured samples and to all samples, as (2, depths). Above 1 is unfamiliar."""
        points = _select_coordinates(features) / self.scale
        present, reference = ~np.isnan(points), self.points[self.folds != excluded_fold]
        patterns = present @ 2 ** np.arange(present.shape[1])
        novelty = np.full((2, len(points)), MAX_NOVELTY)
        for pattern in np.unique(patterns[patterns > 0]):
            rows = patterns == pattern
            curves = present[rows.argmax()]
            threshold = self._get_threshold(curves)
            novelty[:, rows] = _measure_distance(points[rows], reference, curves) / threshold
            rows &= novelty[0] > 1
            to_synthetic = _measure_distance(points[rows], self.synthetic, curves) / threshold
            novelty[1, rows] = np.clip(to_synthetic, 1, novelty[0, rows])
        return np.minimum(novelty, MAX_NOVELTY)

    def _get_threshold(self, curves: NDArray) -> float:
        if (key := curves.tobytes()) not in self.thresholds:
            complete = ~np.isnan(self.points[:, curves]).any(axis=1)
            splits = [(complete & (self.folds == fold), self.folds != fold) for fold in set(self.folds)]
            distances = np.concatenate(
                [_measure_distance(self.points[test], self.points[train], curves) for test, train in splits]
            )
            distances = distances[np.isfinite(distances)]
            self.thresholds[key] = max(
                np.quantile(distances, FAMILIAR_QUANTILE) if distances.size else 0, 0.05
            )
        return self.thresholds[key]


def _select_coordinates(features: NDArray) -> NDArray:
    return np.minimum(features[:, ROCK_CURVES, LAYER], CEILINGS)


def _measure_distance(points: NDArray, reference: NDArray, curves: NDArray) -> NDArray:
    """Return each point's mean distance to its nearest neighbours in `reference`, along `curves`."""
    reference = reference[:, curves]
    tree = KDTree(reference[~np.isnan(reference).any(axis=1)], balanced_tree=False, compact_nodes=False)
    return tree.query(points[:, curves], k=NEIGHBOUR_COUNT)[0].mean(axis=1)
