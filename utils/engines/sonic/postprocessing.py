"""Post-process predictions: substitute mineral slowness in evaporites, and set NaN out of distribution."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.engines.sonic.features import BED, DTC, POINT, Samples
from utils.engines.sonic.intervals import Estimate
from utils.engines.sonic.lithology import Evaporites, detect_evaporites, estimate_chalk_dtc
from utils.wells.curves import CURVES
from utils.wells.rock_physics import CALCITE, possible_pair

# Half-widths and differences are in the logarithm of slowness, so 0.1 is about 10%.
MINERAL_WIDTH = 0.09  # allows for streaks of other salts and clay
MINERAL_TOLERANCE = 0.1
CEILING_TOLERANCE, CEILING_WINDOW_M = 0.13, 4.0
WIDTH_PER_ERROR = 2.1  # a normal distribution's 90% half-width over its mean absolute value
WITHHOLDING_NOVELTY = 6.0  # a prediction is withheld above this novelty score
MIN_SLOWNESS = {"DTC": 42.0, "DTS": 70.0}  # us/ft: a little faster than solid dolomite and quartz


def postprocess(samples: Samples, dtc: Estimate, dts: Estimate, dtc_ceiling: NDArray) -> pd.DataFrame:
    """Build the table that `SonicSynthesizer.predict` returns, for the `samples` of one well.

    `dtc_ceiling` is the ln(DTC) predicted from bad-hole readings, where there are any.
    """
    evaporites, measured = detect_evaporites(samples), samples.features[:, DTC, POINT].astype(float)
    has_dtc = np.isfinite(measured)
    # Without porosity logs a clean rock may be soft sand or chalk, so the intervals must reach the chalk's slowness.
    chalk = estimate_chalk_dtc(samples.features) - MINERAL_TOLERANCE
    dtc = _widen(dtc, dtc.value - chalk)
    dts = _widen(dts, np.where(has_dtc, np.nan, dts.value - chalk - np.log(CALCITE.dts / CALCITE.dtc)))
    # Where the logs allow both salt and porous rock, a value between the two would be right for neither.
    ambiguous = (
        evaporites.possible
        & ~evaporites.detected
        & (np.abs(dtc.value - evaporites.sonic[0]) > MINERAL_TOLERANCE)
    )
    # Mud makes density and neutron overstate the porosity, so the rock cannot be much slower than they imply.
    ambiguous |= samples.smooth(dtc.value - dtc_ceiling, CEILING_WINDOW_M) > CEILING_TOLERANCE
    dtc, dtc_withheld = _override(dtc, evaporites.detected, evaporites.sonic[0], ambiguous)
    dts, dts_withheld = _override(dts, *_get_mineral_shear(samples, evaporites), ambiguous & ~has_dtc)

    dtc_bounds, dts_bounds = _compute_bounds(dtc, "DTC"), _compute_bounds(dts, "DTS")
    # Each bound of DTS must be consistent with the measured DTC, or else with the same bound of the synthetic one.
    dts_bounds = clip_shear(np.where(has_dtc, np.exp(measured), dtc_bounds), dts_bounds)
    withheld = dtc_withheld | dts_withheld
    return pd.DataFrame(
        {
            "DTC": dtc_bounds[1],
            "DTS": dts_bounds[1],
            "DTC_low": dtc_bounds[0],
            "DTC_high": dtc_bounds[2],
            "DTS_low": dts_bounds[0],
            "DTS_high": dts_bounds[2],
            "expected_error": pd.DataFrame({0: dtc.error, 1: dts.error}).mean(axis=1),
            "familiar": (np.fmax(dtc.novelty, dts.novelty) <= 1) & ~withheld,
            "withheld": withheld,
        }
    )


def clip_slowness(values: NDArray, name: str) -> NDArray:
    """Clip `values` in us/ft to the physical range of the log `name`."""
    return np.clip(values, MIN_SLOWNESS[name], CURVES[name].highest)


def clip_shear(dtc: NDArray, dts: NDArray) -> NDArray:
    """Clip `dts` to a Vp/Vs of at least √2, and at most 2.5 in hard rock, rising to 8 in mud.

    >>> clip_shear(np.array([100.0, 100.0, np.nan]), np.array([120.0, 900.0, 900.0])).round().tolist()
    [142.0, 400.0, 900.0]
    """
    max_dts = dtc * np.clip(dtc / 25, 2.5, 8)
    return possible_pair(dtc, np.where(dts > max_dts, max_dts, dts))[1]


def _get_mineral_shear(samples: Samples, evaporites: Evaporites) -> tuple[NDArray, NDArray]:
    """Return where DTS takes a mineral's value, and that value. A measured DTC overrides the detection."""
    measured = samples.features[:, DTC]
    confirmed = evaporites.possible & (np.abs(measured[:, BED] - evaporites.sonic[0]) < MINERAL_TOLERANCE)
    excess = np.nan_to_num(measured[:, POINT] - evaporites.sonic[0])
    return np.where(np.isnan(measured[:, POINT]), evaporites.detected, confirmed), evaporites.sonic[
        1
    ] + excess


def _widen(estimate: Estimate, min_half_width: NDArray) -> Estimate:
    factor = np.fmax(1, min_half_width / estimate.half_width)
    return estimate._replace(error=factor * estimate.error, half_width=factor * estimate.half_width)


def _override(
    estimate: Estimate, is_mineral: NDArray, mineral: NDArray, ambiguous: NDArray
) -> tuple[Estimate, NDArray]:
    """Return `estimate` with mineral values substituted and NaN where withheld, and the mask of withheld rows."""
    fields, known = np.array(estimate), np.isfinite(estimate.value)
    exact = known & is_mineral
    fields[0, exact] = mineral[exact]
    fields[1:3, exact] = [[MINERAL_WIDTH / WIDTH_PER_ERROR], [MINERAL_WIDTH]]
    withheld = known & ~exact & (ambiguous | (estimate.novelty_with_synthetic > WITHHOLDING_NOVELTY))
    return Estimate(*np.where(withheld, np.nan, fields)), withheld


def _compute_bounds(estimate: Estimate, name: str) -> NDArray:
    """Return the lower bound, value and upper bound in us/ft, clipped to the physical range."""
    bounds = estimate.value + np.array([[-1], [0], [1]]) * estimate.half_width
    return clip_slowness(np.exp(bounds), name)
