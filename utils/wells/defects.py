"""Inject known defects into logs, so that a detector can be scored against ground truth."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.curves import CURVES, RESISTIVITIES
from utils.wells.depth import estimate_depth_step, label_segments

# A modest spike on each curve, in its own unit; in decades for resistivity.
SPIKE_SIZE = {"GR": 60.0, "RHOB": 0.3, "NPHI": 0.18, "PEF": 3.0, "DTC": 35.0, "DTS": 70.0}
SPIKE_SIZE |= dict.fromkeys(RESISTIVITIES, 0.9)
LENGTH_METRES = {
    "spike": (0.1, 0.35),
    "cycle skip": (0.4, 1.5),
    "stuck value": (1.2, 4.0),
    "straight-line fill": (1.5, 5.0),
}
DEFECTS_PER_CYCLE = ("straight-line fill", "stuck value", "cycle skip", "spike", "spike", "spike")
METRES_PER_CYCLE = 380.0
MARGIN_ROWS = 4
MAX_ATTEMPTS = 50


def inject(logs: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Corrupt about 2% of `logs` with spikes, cycle skips, stuck values and straight-line fills.

    Defects never overlap, cross a gap or replace NaN, and they stay within the physical range. Return a corrupted copy,
    and the labels `FAULT` and `FAULT_CURVE`, which are "" where the logs are unchanged.

    >>> depth = np.arange(1000, 1400, 0.15)
    >>> corrupted, truth = inject(pd.DataFrame({"DTC": 90 + 5 * np.sin(depth)}, index=depth))
    >>> sorted(set(truth["FAULT"]))
    ['', 'cycle skip', 'spike', 'straight-line fill', 'stuck value']
    """
    rng = np.random.default_rng(seed)
    curves = {name: logs[name].to_numpy(dtype=float, copy=True) for name in SPIKE_SIZE if name in logs}
    defect, defect_curve = np.full((2, len(logs)), "", dtype=object)
    step, segment = estimate_depth_step(logs.index), label_segments(logs.index)
    cycle_count = max(1, round(len(logs) * step / METRES_PER_CYCLE)) if step > 0 else 0

    for kind in DEFECTS_PER_CYCLE * cycle_count:
        candidates = [name for name in curves if kind != "cycle skip" or name in ("DTC", "DTS")]
        length = max(1 if kind == "spike" else 2, round(rng.uniform(*LENGTH_METRES[kind]) / step))
        start_count = len(logs) - length - 2 * MARGIN_ROWS
        for _ in range(MAX_ATTEMPTS if candidates and start_count > 0 else 0):
            name, start = str(rng.choice(candidates)), MARGIN_ROWS + int(rng.integers(start_count))
            values, rows = curves[name], slice(start, start + length)
            padded = slice(start - MARGIN_ROWS, rows.stop + MARGIN_ROWS)
            if np.isnan(values[padded]).any() or any(defect[padded]) or np.ptp(segment[padded]):
                continue
            corrupted = _corrupt(values[start - 1 : rows.stop + 1], kind, name, rng)
            if CURVES[name].lowest < corrupted.min() and corrupted.max() < CURVES[name].highest:
                values[rows], defect[rows], defect_curve[rows] = corrupted, kind, name
                break
    labels = pd.DataFrame({"FAULT": defect, "FAULT_CURVE": defect_curve}, index=logs.index)
    return logs.assign(**curves), labels


def _corrupt(padded_values: NDArray, kind: str, name: str, rng: np.random.Generator) -> NDArray:
    """Return the defective version of `padded_values[1:-1]`."""
    above, original, below = padded_values[0], padded_values[1:-1], padded_values[-1]
    if kind == "stuck value":
        return np.full_like(original, above)
    if kind == "straight-line fill":
        return np.linspace(above, below, len(padded_values))[1:-1]
    size = SPIKE_SIZE[name] * rng.uniform(0.7, 1.8)
    if kind == "cycle skip":  # the receiver triggers on a later cycle, so the rock seems slower
        return original + size
    size *= rng.choice([-1, 1])
    return original * 10**size if name in RESISTIVITIES else original + size
