"""Logs as plain arrays, on which the checks run several times faster than on pandas objects."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from utils.wells.curves import CURVES, RESISTIVITIES
from utils.wells.depth import label_segments

type Curves = dict[str, NDArray]  # "DEPTH" and every standard curve, all NaN if it was not logged


def extract_curves(logs: pd.DataFrame) -> Curves:
    """Return the depth and the standard curves of `logs` as arrays."""
    curves = dict.fromkeys(CURVES, np.full(len(logs), np.nan))
    curves |= {name: logs[name].to_numpy(dtype=float) for name in CURVES if name in logs}
    return curves | {"DEPTH": logs.index.to_numpy(dtype=float)}


def sort_windows(values: NDArray, width: int, centres: NDArray) -> tuple[NDArray, NDArray]:
    """Return the sorted window around each of `centres`, with NaN last, and its count of other values."""
    padded = np.full(len(values) + 2 * width, np.nan, values.dtype)
    padded[width // 2 : width // 2 + len(values)] = values
    windows, counts = sliding_window_view(padded, width)[centres], np.full(len(centres), width)
    windows.sort()
    is_partial = np.isnan(windows[:, -1])
    counts[is_partial] -= np.isnan(windows[is_partial]).sum(axis=1)
    return windows, counts


class Trace:
    """The samples of one curve that are not NaN. ``rows`` are their indices among the ``row_count`` of the logs."""

    def __init__(self, curves: Curves, name: str) -> None:
        self.name, self.row_count = name, len(curves[name])
        self.rows = np.flatnonzero(~np.isnan(curves[name]))
        self.depth, self.values = curves["DEPTH"][self.rows], curves[name][self.rows]
        self.segment = label_segments(self.depth)

    @cached_property
    def scaled(self) -> NDArray:
        """The values on the curve's usual scale: in decades for resistivity."""
        return np.log10(self.values) if self.name in RESISTIVITIES else self.values

    def interpolate(self, depth: NDArray) -> NDArray:
        """Return the curve on every row of the logs, interpolated linearly in `depth` except across its gaps."""
        values = np.full(self.row_count, np.nan)
        values[self.rows] = self.values
        if len(self.rows) and self.rows[-1] - self.rows[0] >= len(self.rows):
            missing = self.rows[0] + np.flatnonzero(np.isnan(values[self.rows[0] : self.rows[-1]]))
            below = np.searchsorted(self.rows, missing)
            missing = missing[self.segment[below] == self.segment[below - 1]]
            values[missing] = np.interp(depth[missing], self.depth, self.values)
        return values
