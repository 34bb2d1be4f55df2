"""Operations along depth, on logs whose depth index has gaps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

GAP_IN_STEPS = 3.5  # so that two consecutive missing samples are not a gap
NEIGHBOUR_STEP_COUNT = 7  # on each side: a few gaps close together are still gaps, and more are a coarser log
MAX_STEP_METRES = 10.0  # samples farther apart are spot readings, unless the whole log is so coarse


def compute_median(values: NDArray) -> float:
    """Return the median of `values`, or NaN if there are none. Sorting is several times faster than `np.median`.

    >>> compute_median(np.array([4.0, 1, 9, 2]))
    3.0
    """
    ordered, count = np.sort(values), len(values)
    return float(ordered[(count - 1) // 2] + ordered[count // 2]) / 2 if count else np.nan


def estimate_depth_step(depth: ArrayLike) -> float:
    """Return the median step of `depth`, or NaN for fewer than two depths.

    >>> estimate_depth_step([10.0, 10.5, 11.0, 40.0])
    0.5
    """
    steps = np.diff(np.asarray(depth, dtype=float))
    return compute_median(steps[steps > 0])


def label_segments(depth: ArrayLike) -> NDArray[np.int64]:
    """Number each gap-free segment of `depth`, so that filters and lines can stop at gaps.

    A gap is a step much longer than those on both sides of it, so a log may change its step. For a curve with missing
    values, pass `curve.dropna().index`.

    >>> label_segments([10.0, 10.5, 11.0, 40.0, 40.5]).tolist()
    [0, 0, 0, 1, 1]
    >>> int(label_segments(np.r_[np.arange(0, 6, 0.6), np.arange(6, 20, 0.15)]).max())
    0
    """
    steps = np.diff(np.asarray(depth, dtype=float))
    # Most logs have no gap, which is much faster to test than the median step is to compute.
    if not steps.size or steps.max() <= GAP_IN_STEPS * steps.min():
        return np.zeros(np.size(depth), dtype=np.int64)
    median_step = compute_median(steps[steps > 0])
    padding = np.full(NEIGHBOUR_STEP_COUNT, median_step)
    sizes = np.concatenate([padding, np.where(steps > 0, steps, median_step), padding])
    long_steps = np.flatnonzero(steps > GAP_IN_STEPS * sizes.min())
    windows = long_steps[:, None] + np.arange(NEIGHBOUR_STEP_COUNT)
    above = np.sort(sizes[windows])[:, NEIGHBOUR_STEP_COUNT // 2]
    below = np.sort(sizes[windows + NEIGHBOUR_STEP_COUNT + 1])[:, NEIGHBOUR_STEP_COUNT // 2]
    max_steps = np.minimum(
        GAP_IN_STEPS * np.maximum(above, below), max(MAX_STEP_METRES, GAP_IN_STEPS * median_step)
    )
    lengths = np.diff([-1, *long_steps[steps[long_steps] > max_steps], len(steps)])
    return np.arange(len(lengths)).repeat(lengths)


def estimate_local_step(depth: NDArray, rows: NDArray) -> NDArray:
    """Return the median step around each of `rows`. `depth` needs at least two values.

    >>> estimate_local_step(np.r_[0:40:2, 40:60], np.array([5, 35])).tolist()
    [2.0, 1.0]
    """
    indices = rows[:, None] + np.arange(-NEIGHBOUR_STEP_COUNT, NEIGHBOUR_STEP_COUNT + 1)
    nearby = (depth[1:].take(indices, mode="clip") - depth[:-1].take(indices, mode="clip")).astype(float)
    if not nearby.all():  # repeated depths
        nearby[nearby == 0] = estimate_depth_step(depth)
    return np.sort(nearby)[:, NEIGHBOUR_STEP_COUNT]


def compute_moving_average(logs: pd.DataFrame, metres: float) -> pd.DataFrame:
    """Return the mean of each curve in a centred window of `metres`, ignoring NaN and stopping at gaps.

    >>> logs = pd.DataFrame({"GR": [10.0, 20, 60, 100]}, index=[0.0, 0.5, 1.0, 9.0])
    >>> compute_moving_average(logs, metres=1)["GR"].tolist()
    [15.0, 30.0, 40.0, 100.0]
    """
    means = average_windows(logs.to_numpy(dtype=float).T, logs.index.to_numpy(dtype=float), metres)
    return pd.DataFrame(means.T, index=logs.index, columns=logs.columns)


def average_windows(curves: Sequence[NDArray] | NDArray, depth: NDArray, metres: float) -> NDArray:
    """Return `compute_moving_average` of arrays, with one row for each of `curves`. `depth` is ascending."""
    # Offsetting the segments by more than a window keeps each window within one segment.
    position, half_width = depth + 2 * metres * label_segments(depth), metres / 2 + 1e-6
    first = np.searchsorted(position, position - half_width)
    # A window holds the samples whose own windows reach its centre.
    last = np.bincount(first, minlength=len(first))[: len(first)].cumsum()
    means = np.empty((len(curves), len(depth)))
    for mean, values in zip(means, curves, strict=True):
        is_finite = np.isfinite(values)
        total = np.cumulative_sum(np.where(is_finite, values, 0.0), include_initial=True)
        count = np.cumulative_sum(is_finite, include_initial=True)
        with np.errstate(invalid="ignore"):
            np.divide(total.take(last) - total.take(first), count.take(last) - count.take(first), out=mean)
    return means


def find_runs(mask: ArrayLike, depth: ArrayLike | None = None) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the start and stop index of each run of True in `mask`. A gap in `depth` ends a run.

    >>> [rows.tolist() for rows in find_runs([True, True, False, True], [1.0, 2.0, 3.0, 4.0])]
    [[0, 3], [2, 4]]
    """
    padded = np.concatenate([[False], np.asarray(mask, dtype=bool), [False]])
    changes = np.flatnonzero(padded[1:] != padded[:-1])
    if depth is not None:
        gaps = 1 + np.flatnonzero(np.diff(label_segments(depth)))
        changes = np.sort(np.append(changes, gaps[padded[gaps] & padded[gaps + 1]].repeat(2)))
    return changes[::2], changes[1::2]
