"""Defects of other shapes and sizes than `wells.defects.inject` makes, so that no detector can suit just one."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from utils.wells.curves import RESISTIVITIES
from utils.wells.depth import label_segments
from utils.wells.hole import compute_enlargement

CURVES = ["GR", "RHOB", "NPHI", "DTC", "DTS", "RDEP", "RMED"]


def _draw_sign(rng):
    return rng.choice([-1, 1])


def _make_peak(count):
    return np.bartlett(count + 2)[1:-1] / np.bartlett(count + 2).max()


# Name: (kind, minimum and maximum sample count, a function of the valid values and the curve's standard deviation).
# Resistivity is perturbed in its logarithm.
SHAPES = {
    "1 sample, 3 to 6 SD": ("spike", 1, 1, lambda v, sd, rng: v + _draw_sign(rng) * rng.uniform(3, 6) * sd),
    "2 to 4 samples, 2 to 5 SD": ("spike", 2, 4, lambda v, sd, rng: v + _draw_sign(rng) * rng.uniform(2, 5) * sd),
    "pointed, 3 to 5 samples, 3 to 6 SD": (
        "spike", 3, 5, lambda v, sd, rng: v + _draw_sign(rng) * rng.uniform(3, 6) * sd * _make_peak(len(v)),
    ),
    "faint, 1 to 2 samples, 1 to 2 SD": (
        "spike", 1, 2, lambda v, sd, rng: v + _draw_sign(rng) * rng.uniform(1, 2) * sd,
    ),
    "20 to 60% slower, 3 to 30 samples": ("cycle skip", 3, 30, lambda v, sd, rng: v * rng.uniform(1.2, 1.6)),
    "ragged, 25 to 60 us/ft": ("cycle skip", 3, 15, lambda v, sd, rng: v + rng.uniform(25, 60, len(v))),
    "flat top": ("cycle skip", 3, 15, lambda v, sd, rng: np.full_like(v, v.max() + rng.uniform(20, 50))),
    "early, 15 to 30 us/ft": ("cycle skip", 3, 12, lambda v, sd, rng: v - rng.uniform(15, 30)),
    "short, 5 to 8 samples": ("stuck value", 5, 8, lambda v, sd, rng: np.full_like(v, v[0])),
    "long, at the mean": ("stuck value", 15, 80, lambda v, sd, rng: np.full_like(v, v.mean())),
    "short, 6 to 10 samples": ("straight-line fill", 6, 10, lambda v, sd, rng: np.linspace(v[0], v[-1], len(v))),
    "long, rounded to 3 decimals": (
        "straight-line fill", 15, 80, lambda v, sd, rng: np.linspace(v[0], v[-1], len(v)),
    ),
}  # fmt: skip


def inject_rough_hole(logs: pd.DataFrame, rows: pd.Index, seed: int) -> pd.DataFrame:
    """Make `rows` 1 to 3 in over gauge, with the density pad reading barite-free mud, and drop the bit size."""
    rng = np.random.default_rng(seed)
    standoff = np.clip(0.5 + 0.6 * gaussian_filter1d(rng.normal(size=len(rows)), 2), 0, 1)
    logs = logs.copy()
    logs.loc[rows, "CALI"] += 1 + 2 * standoff - compute_enlargement(logs)[rows]
    logs.loc[rows, "RHOB"] = 2.0 - 0.4 * standoff
    logs.loc[rows, "PEF"] = 1.9 - 0.6 * standoff
    return logs.drop(columns=["BS", "DRHO"], errors="ignore")


def inject_shapes(logs: pd.DataFrame, seed: int, repeats: int = 4) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Inject up to `repeats` defects of every shape, and return the logs and the truth, with a SHAPE column."""
    rng = np.random.default_rng(seed)
    curves = {name: logs[name].to_numpy(copy=True) for name in CURVES if name in logs}
    truth, segment = np.full((len(logs), 3), "", dtype=object), label_segments(logs.index)
    for shape, (kind, min_count, max_count, perturb) in [*SHAPES.items()] * repeats:
        names = [name for name in curves if kind != "cycle skip" or name in ("DTC", "DTS")]
        for _ in range(30 if names else 0):
            name, count = str(rng.choice(names)), rng.integers(min_count, max_count + 1)
            start = rng.integers(5, len(logs) - count - 5)
            rows, padded_rows = slice(start, start + count), slice(start - 5, start + count + 5)
            if (
                np.isnan(curves[name][padded_rows]).any()
                or any(truth[padded_rows, 0])
                or np.ptp(segment[padded_rows])
            ):
                continue
            transform, inverse = (np.log, np.exp) if name in RESISTIVITIES else (np.asarray, np.asarray)
            perturbed = inverse(
                perturb(transform(curves[name][rows]), np.std(transform(logs[name].dropna())), rng)
            )
            curves[name][rows] = perturbed.round(3) if "rounded" in shape else perturbed
            truth[rows] = kind, name, shape
            break
    return logs.assign(**curves), pd.DataFrame(truth, logs.index, ["FAULT", "FAULT_CURVE", "SHAPE"])
