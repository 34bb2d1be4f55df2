"""Splice measured and synthetic sonic logs, and propagate their correlated errors into the dynamic moduli."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.engines.sonic.kriging import krige
from utils.engines.sonic.postprocessing import clip_shear, clip_slowness
from utils.wells.curves import SONIC
from utils.wells.rock_physics import MIN_VP_VS, dynamic_moduli, possible_pair

ELLIPSE_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


def splice_logs(
    logs: pd.DataFrame,
    synthetic: pd.DataFrame,
    covariances: dict[str, NDArray],
    correlation: float,
    predict_shear: Callable[[NDArray], NDArray],
) -> pd.DataFrame:
    """Return the spliced DTC and DTS with their bounds and sources. `logs` must have ascending depth.

    `predict_shear` maps ln(DTC) to ln(DTS), so that DTS follows the tied DTC.
    """
    table, shared_fraction, shared_variance = pd.DataFrame(index=logs.index), 0.0, 0.0
    for name in SONIC:
        bounds, measured = (
            np.log(synthetic[[f"{name}_low", name, f"{name}_high"]].to_numpy()).T,
            logs[name].to_numpy(),
        )
        base, offsets = bounds[1], bounds - bounds[1]
        if name == "DTS" and logs["DTC"].count():
            tied = predict_shear(np.log(table["DTC"].to_numpy()))
            base = np.where(np.isnan(tied + base), base, tied)
        shift, variance = krige(np.c_[logs.index, base], np.log(measured) - base, covariances[name])
        bounds = np.exp(base + shift + offsets * np.sqrt((1 - shared_fraction) * variance + shared_variance))
        bounds = clip_slowness(bounds, name)
        if name == "DTC":
            bounds[:, logs["DTS"] < MIN_VP_VS * bounds[1]] = np.nan  # refuted by the measured DTS
            # Where DTC is synthetic, this fraction of the variance of DTS is due to it, and shrinks with its tie.
            shared_fraction = np.isnan(measured) * correlation**2
            shared_variance = shared_fraction * variance
        else:
            bounds = clip_shear(table[["DTC_low", "DTC", "DTC_high"]].to_numpy().T, bounds)
        table[[f"{name}_low", name, f"{name}_high"]] = np.where(np.isnan(measured), bounds, measured).T
        table[f"{name}_source"] = np.select(
            [np.isfinite(measured), table[name].notna()], ["measured", "synthetic"], ""
        )
    return table


def compute_moduli(spliced: pd.DataFrame, density: NDArray, correlation: float) -> pd.DataFrame:
    """Return each modulus, and its extremes on the ellipse of correlated errors that the two intervals bound."""
    low, value, high = (spliced[[name + end for name in SONIC]].to_numpy() for end in ("_low", "", "_high"))
    central = dynamic_moduli(value[:, 0], value[:, 1], density)
    lower, upper = central.to_numpy(copy=True), central.to_numpy(copy=True)
    rows = np.flatnonzero((high > low).any(axis=1))
    below, above, value = np.log(value / low)[rows], np.log(high / value)[rows], value[rows]
    has_dts = spliced["DTS_source"].to_numpy()[rows] == "measured"
    for errors in np.cos(ELLIPSE_ANGLES[:, None] - [0, np.arccos(correlation)]):
        dtc, dts = (value * np.exp(errors * np.where(errors < 0, below, above))).T
        pair = possible_pair(dtc, np.where(has_dts, dts, clip_shear(dtc, dts)), dtc_gives_way=True)
        moduli = dynamic_moduli(*pair, density[rows]).to_numpy()
        lower[rows], upper[rows] = np.minimum(lower[rows], moduli), np.maximum(upper[rows], moduli)
    columns = [name + end for end in ("", "_low", "_high") for name in central]
    return pd.DataFrame(np.hstack([central, lower, upper]), spliced.index, columns)
