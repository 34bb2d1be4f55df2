"""Sorting a file's rows by depth, with one row for each depth."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.checks import NAME_PLACEHOLDER, Check, Override, ReadError, format_count, format_list
from utils.wells.depth import GAP_IN_STEPS, estimate_depth_step, label_segments
from utils.wells.reading.depth_units import get_index_item, infer_depth_unit
from utils.wells.reading.mnemonics import classify_heading
from utils.wells.reading.source import Arrays, Notes, Source, is_null
from utils.wells.reading.units import Unit, require_unit

MAX_OVERLAP_SHARE, MAX_OVERLAP_ROWS = 0.3, 10  # above both, an overlap is not a splice between two runs
TIME_LABEL = re.compile(r"(?i)e?tim(e|estamp)?\b.*|date.*")
STEP_TOLERANCE, MIN_REGULAR_SHARE = 0.05, 0.9  # for a log to count as evenly sampled


def convert_depth(source: Source, defaults: Mapping[str, str], notes: Notes) -> tuple[NDArray, Unit]:
    """Return each row's depth in metres, NaN where it has none, and the unit of the depth column."""
    label, heading, column = source.depth, source.headings[source.depth], source.table[source.depth]
    if not pd.api.types.is_numeric_dtype(column):
        raise ReadError(f"{label} holds text, not depths.", Override("curves", "DEPTH", NAME_PLACEHOLDER))
    depth = column.to_numpy(dtype=float, na_value=np.nan)
    missing = flag_missing_depths(depth, source.null)
    if missing.all():
        raise ReadError(f"no row has a number in its depth column, {label}. Export it again with its depths.")
    if missing.any():
        rows = list(np.flatnonzero(missing) + 1)
        count = format_count(len(rows), "row")
        notes.append(Check(f"Skipped {count} with no depth: data row {format_list(rows)}."))
    depth, valid = np.where(missing, np.nan, depth), depth[~missing]

    if override := source.units.get("DEPTH") or source.units.get(label.upper()):
        unit = require_unit("DEPTH", override)
    else:
        unit = infer_depth_unit(source, depth, defaults.get("DEPTH") or defaults.get(label.upper()), notes)
    if classify_heading(heading)[0] == "TVD" or re.search(r"(?i)tvd|ss$", heading.unit):
        notes.append(Check(f"It has no measured depth, so {label}, which is vertical, is used instead."))
    _, stop = get_index_item(source, "STOP")
    distance = np.abs(valid - stop).min()
    if stop != source.null and distance > 0 and distance > 2 * estimate_depth_step(np.sort(valid)):
        notes.append(Check(f"STOP is {stop:g}, but the data end at {valid[-1]:g}. Is the file complete?"))
    if valid.max() <= 0 and valid.min() < 0:
        notes.append("Depths are negative, so their sign was changed.")
        depth = np.abs(depth)
    return unit.to_standard(depth), unit


def flag_missing_depths(depth: NDArray, null: float) -> NDArray[np.bool_]:
    """Return True where a row has no depth. A depth that equals a null is real if it continues a neighbour's."""
    depth = np.where(np.isfinite(depth), depth, np.nan)
    missing = is_null(depth, null)
    if missing.any():
        padded = np.pad(np.where(missing, np.nan, depth), 1, constant_values=np.nan)
        distance = np.fmin(np.abs(depth - padded[:-2]), np.abs(depth - padded[2:]))
        missing &= ~(distance <= GAP_IN_STEPS * estimate_depth_step(np.sort(padded)))
    return missing | np.isnan(depth)


def sort_by_depth(columns: Arrays, depth: NDArray, source: Source, unit: Unit, notes: Notes) -> NDArray:
    """Sort `columns` in place with one row for each depth, and return those depths."""
    if np.isnan(depth[0]) or not (np.diff(depth) > 0).all():
        depth = _sort_unique(columns, depth, source, unit, notes)
    if len(depth) > 1:
        step, gap_count = estimate_depth_step(depth), int(label_segments(depth)[-1])
        irregular_count = int(np.sum(np.abs(np.diff(depth) - step) > STEP_TOLERANCE * step)) - gap_count
        note = f"Depth step {step / unit.factor:.4g} {unit.name}"
        note += f", with {format_count(gap_count, 'gap')}" if gap_count else ""
        if irregular_count > 0:
            note += f"; irregular at {format_count(irregular_count, 'row')}, and not resampled"
        notes.append(f"{note}.")
    return depth


def _sort_unique(columns: Arrays, depth: NDArray, source: Source, unit: Unit, notes: Notes) -> NDArray:
    rows = np.flatnonzero(~np.isnan(depth))
    steps, order = np.diff(depth[rows]), np.argsort(depth[rows], kind="stable")
    if (steps < 0).any():
        is_reversed = (steps <= 0).all()
        notes.append("Reversed the rows, as depth descends." if is_reversed else "Sorted the rows by depth.")
    rows = rows[order]
    is_first = np.diff(depth[rows], prepend=-np.inf) > 0
    time_labels = list(filter(TIME_LABEL.fullmatch, source.table))
    time_labels = time_labels if source.table.columns[0] in time_labels else []
    conflicts = np.zeros(len(rows), dtype=bool)
    for label in columns:
        columns[label] = columns[label].take(rows)
        if not is_first.all():
            columns[label], conflicting_rows = _keep_first_readings(columns[label], is_first)
            conflicts[conflicting_rows] |= label not in time_labels

    overlap = int(conflicts.sum())
    if not is_first.all():
        depths = format_list((np.unique(depth[rows[~is_first]]) / unit.factor).round(4).tolist())
        note = f"{format_count(int((~is_first).sum()), 'row')} with a repeated depth ({depths} {unit.name})"
        note += ": kept each curve's first reading"
        dropped = f"{note}, and dropped other readings in {format_count(overlap, 'row')}."
        notes.append(Check(dropped) if overlap else f"{note}.")
    # Sorting would interleave evenly sampled passes over the same interval.
    if steps.size and np.isclose(steps, np.median(steps), rtol=STEP_TOLERANCE).mean() > MIN_REGULAR_SHARE:
        passes = np.cumsum(np.r_[False, steps * np.median(steps) < 0])
        overlap += int(np.count_nonzero(np.diff(passes[order[is_first]]))) // 2
    if overlap > max(MAX_OVERLAP_ROWS, MAX_OVERLAP_SHARE * len(rows)):
        cause = f"{overlap:,} of its {len(rows):,} rows repeat depths with other readings"
        if time_labels:
            raise ReadError(f"it is indexed by time, and {cause}. Export the logs against depth.")
        remedies = [] if source.header else [Override("curves", "WELL", NAME_PLACEHOLDER)]
        raise ReadError(f"{cause}, as several wells or passes would. Give each its own file.", *remedies)
    return depth[rows[is_first]]


def _keep_first_readings(values: Any, is_first: NDArray) -> tuple[Any, NDArray]:
    """Return the first reading at each depth, and the rows that have a different one."""
    groups, first_rows = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    valid_rows = np.flatnonzero(pd.notna(values))
    first_valid = valid_rows[np.diff(groups[valid_rows], prepend=-1) > 0]
    first_rows[groups[first_valid]] = first_valid
    differs = np.asarray(values.take(valid_rows) != values.take(first_rows[groups[valid_rows]]), dtype=bool)
    return values.take(first_rows), valid_rows[differs]
