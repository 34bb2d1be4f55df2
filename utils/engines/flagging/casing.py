"""Casing arrivals: in poorly cemented casing, a sonic tool measures the steel and not the formation."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import median_abs_deviation

from utils.engines.flagging.traces import Curves, Trace
from utils.wells.depth import average_windows, find_runs

STEEL_DTC, STEEL_TOLERANCE = 57.0, 2.5  # us/ft
SHORT_M, LONG_M = 3.0, 15.0
# us/ft. Casing scatters by 0.3, and a long stretch of rock as fast by 0.9 or more.
FLAT_SD, MAX_SD = 0.65, 1.3
TIGHT_POROSITY, MIN_POROSITY, MATRIX_RHOB = 0.1, 0.145, 2.68  # Wyllie's DTC is 64 and 70 us/ft at these two
TIGHT_OHM_M, EVAPORITE_OHM_M = 20.0, 100.0
SEVERITY = 3.0


def score_casing_arrivals(curves: Curves) -> NDArray:
    """Return the severity by row: over 1 where DTC stays at that of steel, and the rock does not explain it."""
    trace = Trace(curves, "DTC")
    rows, depth, dtc, severity = trace.rows, trace.depth, trace.values, np.zeros(trace.row_count)
    if not (is_steel := np.abs(dtc - STEEL_DTC) <= STEEL_TOLERANCE).any():
        return severity
    # DTC jumps at each casing collar, so a majority of the samples is enough.
    is_mostly_steel = average_windows([is_steel], depth, SHORT_M)[0] > 0.5
    for start, stop in zip(*find_runs(is_mostly_steel | is_steel, depth), strict=True):
        if (length := depth[stop - 1] - depth[start]) < SHORT_M:
            continue
        scatter = median_abs_deviation(dtc[start:stop], scale="normal")
        is_long, is_flat = length >= LONG_M, scatter <= FLAT_SD
        if scatter <= MAX_SD and (is_long or is_flat):
            interval = slice(rows[start], rows[stop - 1] + 1)
            is_porous, is_tight = _classify_rock(
                *(curves[name][interval] for name in ["RHOB", "NPHI", "RDEP"])
            )
            severity[interval] = SEVERITY * (is_porous or (is_long and is_flat and not is_tight))
    return severity


def _classify_rock(density: NDArray, neutron: NDArray, deep: NDArray) -> tuple[bool, bool]:
    """Return whether the other logs show porous rock, which cannot be so fast, and whether they show tight rock."""
    porosities = [neutron, (MATRIX_RHOB - density) / (MATRIX_RHOB - 1)]
    porosity = (np.fmin(*porosities) + np.fmax(*porosities)) / 2  # the mean of those that are known
    porosity = np.nan_to_num(porosity[~np.isnan(porosity) | (deep > TIGHT_OHM_M)])
    # Halite's low density and gypsum's hydrogen are not porosity.
    is_evaporite = np.mean((neutron < TIGHT_POROSITY) | (deep > EVAPORITE_OHM_M)) > 0.5
    is_porous = np.sum(porosity > MIN_POROSITY) > 0.5 * len(porosity) and not is_evaporite
    return bool(is_porous), bool(np.sum(porosity < TIGHT_POROSITY) > 0.75 * len(porosity))
