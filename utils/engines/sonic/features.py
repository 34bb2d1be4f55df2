"""Input features: each curve at a depth, and its moving averages around that depth.

A ``features`` array has shape (depths, curves, windows), in the order of ``INPUTS`` and ``WINDOWS``.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.depth import average_windows

INPUTS = ["GR", "RHOB", "NPHI", "RDEP", "RMED", "TVD", "DTC", "PEF", "DOMAIN"]  # DOMAIN: local 1, other -1
GR, RHOB, NPHI, RDEP, RMED, TVD, DTC, PEF, DOMAIN = range(len(INPUTS))
# The calibration difference between wells, in feature units: ln(GR), ln(DTC), and log10 of resistivity.
DRIFTS = np.array([0.3, 0.02, 0.02, 0.05, 0.08, 200.0, 0.01, 1.0, 0.1], dtype=np.float32)
TRENDS = [0, -1, 1, -1, -1, -1, 1, 0, 0]  # whether slowness rises (1) or falls (-1) with each curve
ROCK_CURVES = [GR, RHOB, NPHI, RDEP]
GR_OFFSET = 20.0  # added before the logarithm, to damp differences of a few gAPI in clean rock

WINDOWS = (0.0, 0.7, 2.0, 8.0)  # in metres, so that features are independent of the depth step
POINT, BED, LAYER, INTERVAL = range(len(WINDOWS))
WELL_OFFSET_M = 1e5  # separates concatenated wells, so that one moving average serves them all


class Samples(NamedTuple):
    """Features of one or more wells, sorted by well index and then by depth."""

    features: NDArray
    depth: NDArray
    well: NDArray

    def smooth(self, values: NDArray, metres: float) -> NDArray:
        """Return the moving average within each well of `values`, whose last axis is depth."""
        means = smooth(np.atleast_2d(values), self.depth + self.well * WELL_OFFSET_M, [metres])
        return means.T.reshape(values.shape)

    def take(self, rows: NDArray) -> Self:
        """Return the samples at `rows`."""
        return type(self)(*(array[rows] for array in self))

    def drop_curve(self, curve: int) -> Self:
        """Return a copy with NaN in the features of `curve`."""
        return self._replace(features=mask_curves(self.features, np.arange(len(INPUTS)) == curve))

    def drop_rows(self, mask: NDArray) -> Self:
        """Return a copy with NaN in the features of the rows in `mask`, which models then skip."""
        return self._replace(features=mask_curves(self.features, mask[:, None]))

    def with_dtc(self, log_dtc: NDArray) -> Self:
        """Return a copy whose DTC features are computed from `log_dtc`."""
        features = self.features.copy()
        features[:, DTC] = smooth(log_dtc[None], self.depth + self.well * WELL_OFFSET_M, WINDOWS)[:, 0]
        return self._replace(features=features)

    def fill_dtc(self, log_dtc: NDArray) -> Self:
        """Return a copy whose missing DTC features are computed from `log_dtc`."""
        filled = self.with_dtc(log_dtc).features
        return self._replace(features=np.where(np.isnan(self.features), filled, self.features))


class TrainingSet(NamedTuple):
    """Each training row's features, target and sampling weight, and the part of that weight not from oversampling."""

    features: NDArray
    target: NDArray
    weight: NDArray
    natural_fraction: NDArray

    def take(self, rows: NDArray) -> Self:
        """Return the subset at `rows`."""
        return type(self)(*(array[rows] for array in self))

    @property
    def effective_size(self) -> int:
        """Kish's effective sample size."""
        return int(self.weight.sum() ** 2 / (self.weight**2).sum())


def compute_features(logs: pd.DataFrame) -> NDArray[np.float32]:
    """Compute features from `logs`, which must have every standard column and ascending depth."""
    curves = logs.reindex(columns=INPUTS).assign(
        GR=np.log(logs["GR"] + GR_OFFSET),
        RDEP=np.log10(logs["RDEP"].fillna(logs["RMED"]).fillna(logs["RSHA"])),
        RMED=np.log10(logs["RMED"]),
        DTC=np.log(logs["DTC"]),
    )
    return smooth(curves.to_numpy().T, logs.index.to_numpy(dtype=float), WINDOWS).astype(np.float32)


def smooth(curves: NDArray, depth: NDArray, windows: Sequence[float]) -> NDArray[np.float64]:
    """Return moving averages that stop at each curve's gaps and preserve NaN, as (depths, curves, windows).

    >>> smooth(np.array([[1.0, 3.0, np.nan]]), np.array([0.0, 0.5, 1.0]), windows=[1]).ravel().tolist()
    [2.0, 2.0, nan]
    """
    means = np.tile(curves.astype(float), (len(windows), 1, 1))
    masks = np.isfinite(curves)
    for known in {mask.tobytes(): mask for mask in masks if mask.any()}.values():
        group = np.flatnonzero((masks == known).all(axis=1))  # curves with the same gaps share their windows
        for mean, metres in zip(means, windows, strict=True):
            if metres:
                mean[np.ix_(group, known)] = average_windows(curves[group][:, known], depth[known], metres)
    return means.T


def is_present(features: NDArray) -> NDArray[np.bool_]:
    """Return whether each curve has a value, with shape (depths, curves)."""
    return ~np.isnan(features[:, :, POINT])


def mask_curves(features: NDArray, mask: NDArray) -> NDArray:
    """Return a copy with NaN where `mask`, of shape (curves,) or (depths, curves), is true."""
    return np.where(mask[..., None], np.nan, features)


class Augmenter:
    """Data augmentation by calibration offsets and curve dropout. It holds a fit's only random generator."""

    def __init__(self, seed: int, drift: float) -> None:
        self.rng, self.drifts = np.random.default_rng(seed), np.float32(drift) * DRIFTS

    def sample(self, data: TrainingSet, count: int) -> tuple[NDArray, NDArray]:
        """Return the indices of `count` rows, drawn by weight in random order, and their augmented features."""
        repeats = self.rng.multinomial(count, data.weight / data.weight.sum())
        rows = self.rng.permutation(np.repeat(np.arange(len(repeats)), repeats))
        offsets = self.drifts * self.rng.standard_normal((count, len(INPUTS)), dtype=np.float32)
        features, dropout = data.features[rows], self.sample_dropout(count, fraction=0.25)
        # Real logs lack porosity curves mostly in shallow rock. To keep that from biasing predictions in deep rock,
        # they are also dropped at every depth, and TVD is kept where they were never logged.
        has_porosity = is_present(features)[:, [RHOB, NPHI]].any(axis=1)
        no_porosity = has_porosity & (self.rng.random(count) < 0.1 * data.natural_fraction[rows])
        dropout[:, [RHOB, NPHI]] |= no_porosity[:, None]
        dropout[:, [TVD, RMED]] |= self.rng.random((count, 2)) < np.where(
            no_porosity[:, None], 0.5, [0.15, 0.1]
        )
        dropout[:, TVD] &= has_porosity
        offsets[dropout] = np.nan
        return rows, features + offsets[..., None]

    def sample_dropout(self, count: int, fraction: float) -> NDArray[np.bool_]:
        """Return a (count, curves) mask that drops about a third of the curves, never DTC, in `fraction` of rows."""
        mask = (self.rng.random((count, len(INPUTS))) < 0.35) & (self.rng.random((count, 1)) < fraction)
        mask[:, [DTC, DOMAIN]] = False
        return mask

    def generate_seed(self) -> int:
        """Return a `random_state` for a scikit-learn estimator."""
        return int(self.rng.integers(2**31))
