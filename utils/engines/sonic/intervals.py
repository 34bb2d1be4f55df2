"""Prediction intervals: a regression of the held-out error's size, with conformal calibration."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.linear_model import GammaRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from utils.engines.sonic import features as ft
from utils.engines.sonic import lithology
from utils.engines.sonic.kriging import fit_covariance
from utils.engines.sonic.slowness_model import MIN_ROWS

COVERAGE = 0.9
MAX_REGRESSION_ROWS = 10_000
# With few wells the error regression overfits, and calibration then inflates every interval. So its penalty is
# raised until the intervals are, on average, at most this many times as wide as a constant interval.
ALPHAS, MAX_WIDTH_RATIO = (0.05, 1.0, 100.0), 1.5
SOFT_ROCK_KNOTS = (100, 135, 200, 270)  # us/ft: two for DTC and two for DTS


class Prediction(NamedTuple):
    """Per depth: ln(slowness), the two novelty scores, and the differences from alternative predictions.

    The first of `disagreements` is between trees and networks, so its sign is arbitrary.
    """

    samples: ft.Samples
    value: NDArray
    novelty: NDArray
    disagreements: list[NDArray]


class Estimate(NamedTuple):
    """Per depth: ln(slowness), its expected absolute error, its 90% half-width, and the two novelty scores."""

    value: NDArray
    error: NDArray
    half_width: NDArray
    novelty: NDArray
    novelty_with_synthetic: NDArray


def compute_error_features(prediction: Prediction) -> NDArray:
    """Return the predictors of the error's size that need no measurement, with shape (depths, predictors)."""
    samples, value, novelty, disagreements = prediction
    smooth, missing = samples.smooth, ~ft.is_present(samples.features)
    # A deviation of zero means that a depth has no neighbours, not that its bed is uniform.
    deviations = np.abs([value - smooth(value, metres) for metres in (3, 20)])
    thin_beds, thick_beds = np.where(deviations > 1e-9, deviations, np.nan)
    roughness = np.abs(samples.features[:, :, ft.POINT] - samples.features[:, :, ft.LAYER])
    roughness[roughness == 0] = np.nan
    no_porosity = missing[:, ft.RHOB] & missing[:, ft.NPHI]
    clean = lithology.rescale(np.exp(samples.features[:, ft.GR, ft.LAYER]) - ft.GR_OFFSET, 60, 25)
    return np.column_stack(
        [
            # Much of an error is common to a formation, so these are also averaged over 80 m.
            *np.log(np.vstack([smooth(np.abs(disagreements), metres) for metres in (8, 80)]) + 0.01),
            *(np.log(smooth(novelty[1], metres) + 0.1) for metres in (8, 80)),
            *smooth(np.array(disagreements[1:]), 8).clip(-0.15, 0.15),
            *(np.log(smooth(thin_beds, metres) + 0.003) for metres in (3, 15, 60)),
            np.log(smooth(thick_beds, 2) + 0.01),
            *(np.log(smooth(roughness[:, curve], 5) + ft.DRIFTS[curve] / 10) for curve in ft.ROCK_CURVES),
            value,
            *(np.maximum(value, np.log(knot)) for knot in SOFT_ROCK_KNOTS),  # the error is convex in slowness
            missing[:, [*ft.ROCK_CURVES, ft.TVD]],
            no_porosity,
            no_porosity * clean,  # without porosity logs, a clean rock may be a slow sand or a fast carbonate
            np.where(missing[:, ft.NPHI], value, np.nan),  # the cost of a missing neutron depends on the rock
        ]
    )


class ErrorRegressor:
    """A gamma regression of the absolute residual, with inputs clipped to their training range."""

    def __init__(self, X: NDArray, residuals: NDArray, alpha: float) -> None:
        self.limits = np.fmin.reduce(X), np.fmax.reduce(X)
        stride = -(-len(X) // MAX_REGRESSION_ROWS)
        self.model = make_pipeline(
            SimpleImputer(keep_empty_features=True),
            StandardScaler(),
            GammaRegressor(alpha=alpha, solver="newton-cholesky"),
        ).fit(X[::stride], np.abs(residuals[::stride]) + 1e-3)

    def predict(self, X: NDArray) -> NDArray:
        return self.model.predict(np.clip(X, *self.limits))


class IntervalModel:
    """An `ErrorRegressor`, scaled to cover 90% of the held-out measurements.

    `predictions` are out-of-fold predictions of `target`, without and then with curve dropout. `min_widths` are the
    minimum half-widths in gas, carbonate and coal. `scores` holds each residual divided by its expected size.
    """

    def __init__(
        self,
        predictions: list[Prediction],
        target: NDArray,
        folds: NDArray,
        is_local: NDArray,
        min_widths: tuple,
    ) -> None:
        X = np.array([compute_error_features(prediction) for prediction in predictions])
        residuals = np.array([target - prediction.value for prediction in predictions])
        known = np.isfinite(residuals)
        constant_width = np.nanquantile(np.abs(residuals[0]), COVERAGE)
        for alpha in ALPHAS:
            # In-sample scores would be too small, so the regressor is cross-validated too.
            self.regressor = ErrorRegressor(X[known], residuals[known], alpha)
            expected = np.full(residuals.shape, np.nan)
            for fold in np.unique(folds[known[0]]):
                test, train = known & (folds == fold), known & (folds != fold)
                is_enough = train.sum() >= MIN_ROWS
                regressor = ErrorRegressor(X[train], residuals[train], alpha) if is_enough else self.regressor
                expected[test] = regressor.predict(X[test])
            scores = residuals / expected
            mean_width = np.nanquantile(np.abs(scores[0]), COVERAGE) * np.nanmean(expected[0])
            if mean_width <= MAX_WIDTH_RATIO * constant_width:
                break
        self.min_widths = min_widths
        self.residuals, self.scores = residuals[0], scores[0]
        self.mean_error = float(np.nanmean(np.abs(self.residuals)))
        complete = float(np.nanquantile(np.abs(self.scores), COVERAGE))
        partial = np.abs(scores[known & [is_incomplete(prediction.samples) for prediction in predictions]])
        self.multipliers = np.maximum(complete, [0, np.quantile(partial, COVERAGE) if partial.size else 0])
        if (local := known[0] & is_local).any():
            # The local wells set the scale, with all other wells together counting as one more.
            count = len(set(predictions[0].samples.well[local]))
            ratio = np.quantile(np.abs(self.scores[local]), COVERAGE) / complete
            self.multipliers *= (count * ratio + 1) / (count + 1)
        self.covariance = fit_covariance(predictions[0].samples, predictions[0].value, self.scores)
        estimate = Estimate(*self.estimate(predictions[0], expected[0]))
        self.covered = np.abs(self.residuals) <= estimate.half_width

    def estimate(self, prediction: Prediction, error: NDArray | None = None) -> NDArray:
        """Return the fields of an `Estimate` for `prediction`, with shape (fields, depths)."""
        samples, value, novelty, _ = prediction
        multiplier = np.where(is_incomplete(samples), self.multipliers[1], self.multipliers[0])
        # The regressor has few unfamiliar samples, so there the error is assumed proportional to the novelty.
        novel = np.where(novelty[1] > 1, self.mean_error * novelty[1], 0)
        # A thin bed also affects the logs on either side of it.
        scores = np.nan_to_num(lithology.score_rare_rocks(samples.features)).T
        scores = np.transpose([np.maximum(score, 2 * samples.smooth(score, 2.5)) for score in scores])
        rare = np.max(lithology.rescale(scores, 0, 0.3) * self.min_widths, axis=1) / multiplier
        error = self.regressor.predict(compute_error_features(prediction)) if error is None else error
        error = np.max([error, novel, rare], axis=0)
        return np.where(np.isfinite(value), [value, error, multiplier * error, *novelty], np.nan)


def is_incomplete(samples: ft.Samples) -> NDArray[np.bool_]:
    """Return whether density, neutron or resistivity is missing. A missing gamma ray adds little error."""
    return ~ft.is_present(samples.features)[:, [ft.RHOB, ft.NPHI, ft.RDEP]].all(axis=1)
