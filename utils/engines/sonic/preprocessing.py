"""Convert well logs to training samples, without the sonic readings that are unreliable as targets."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.engines.flagging.flags import compute_flags
from utils.engines.sonic.features import DOMAIN, Samples, compute_features
from utils.wells.curves import CURVES, SONIC, mask_impossible_values, select_standard_curves
from utils.wells.depth import compute_moving_average, estimate_depth_step
from utils.wells.rock_physics import impossible_shear

MAX_SPACING_M = 0.6  # a sonic tool's vertical resolution: closer samples are nearly duplicates
TARGET_ROW_COUNT = 30_000  # larger training sets are decimated, down to MAX_SPACING_M


def standardize_logs(logs: pd.DataFrame) -> pd.DataFrame:
    """Return every standard curve as floats, with NaN where it is absent or out of range."""
    return mask_impossible_values(select_standard_curves(logs).reindex(columns=list(CURVES)))


def select_possible_sonic(logs: pd.DataFrame) -> pd.DataFrame:
    """Return DTC and DTS, with NaN for a DTS that implies a negative Poisson's ratio."""
    return logs[SONIC].assign(DTS=logs["DTS"].mask(impossible_shear(logs)))


def clean_logs(logs: pd.DataFrame, screened: bool) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Return the standardized logs with NaN for flagged readings, and `select_bad_hole_readings` unless `screened`."""
    standard = standardize_logs(logs)
    if screened or (curves := standard.dropna(axis="columns", how="all")).columns.empty:
        return standard, None
    flags, untrusted = compute_flags(curves)
    untrusted = untrusted.reindex(columns=standard.columns, fill_value=False)
    # Impossible shear is left to the callers: its pattern shows where the other shear picks are unreliable.
    untrusted["DTS"] &= ~impossible_shear(standard)
    return standard.mask(untrusted.to_numpy()), select_bad_hole_readings(standard, flags)


def select_bad_hole_readings(logs: pd.DataFrame, flags: pd.DataFrame) -> pd.DataFrame:
    """Return RHOB and NPHI where `flags` gives bad hole as their only defect, and NaN elsewhere."""
    porosity_logs = logs.reindex(columns=["RHOB", "NPHI"])
    is_bad_hole = [flags["reason"].str.contains(f"{name}[^;]*: bad hole") for name in porosity_logs]
    return porosity_logs.where(np.transpose(is_bad_hole))


def select_targets(logs: pd.DataFrame) -> NDArray:
    """Return DTC and DTS, without DTS where the compressional wave is often picked as shear."""
    impossible = impossible_shear(logs)
    unreliable = impossible | (compute_moving_average(impossible.to_frame(), metres=10).iloc[:, 0] > 0.05)
    return np.c_[logs["DTC"], logs["DTS"].mask(unreliable)]


def build_training_samples(tables: list[pd.DataFrame], domains: NDArray) -> tuple[Samples, NDArray]:
    """Return the decimated samples that have a target, and their DTC and DTS with shape (depths, 2)."""
    tables = [logs.sort_index(kind="stable") for logs in tables]
    steps = np.nan_to_num([estimate_depth_step(logs.index) for logs in tables], nan=MAX_SPACING_M)
    logged_metres = steps @ [logs[SONIC].notna().any(axis=1).sum() for logs in tables]
    spacing = min(MAX_SPACING_M, logged_metres / TARGET_ROW_COUNT)
    parts = []
    for index, (logs, step) in enumerate(zip(tables, steps, strict=True)):
        sonic, depth = select_targets(logs), logs.index.to_numpy(dtype=float)
        rows = np.flatnonzero(np.isfinite(sonic).any(axis=1))[:: max(1, round(spacing / step))]
        features = compute_features(logs)[rows]
        features[:, DOMAIN] = domains[index]
        parts.append((features, depth[rows], np.full(len(rows), index), sonic[rows]))
    features, depth, well, sonic = map(np.concatenate, zip(*parts, strict=True))
    return Samples(features, depth, well), sonic
