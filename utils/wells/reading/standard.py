"""Converting a file's own columns to the standard curves in standard units."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.checks import NAME_PLACEHOLDER, Check, Override, ReadError, format_count, format_list
from utils.wells.curves import CURVES
from utils.wells.reading.curve_selection import CurveSelector, describe_conversion
from utils.wells.reading.overrides import format_record_line
from utils.wells.reading.rows import convert_depth, sort_by_depth
from utils.wells.reading.source import Arrays, Choices, Notes, Source, is_null
from utils.wells.reading.units import FEET, METRES
from utils.wells.reading.well_splitting import normalize_name
from utils.wells.well import Well

FORCE_LITHOLOGY = "FORCE_2020_LITHOFACIES_LITHOLOGY"
LITHOLOGIES = {
    30000: "sandstone",
    65030: "sandstone/shale",
    65000: "shale",
    80000: "marl",
    74000: "dolomite",
    70000: "limestone",
    70032: "chalk",
    88000: "halite",
    86000: "anhydrite",
    99000: "tuff",
    90000: "coal",
    93000: "basement",
}


class Reading(NamedTuple):
    """A well, with the information needed to export its file again."""

    well: Well
    source: Source
    depth: NDArray  # in metres, for each row of the source
    units: dict[str, str]  # of each selected column
    selected_columns: Choices = frozendict()  # for depth and each curve
    overridden_columns: Collection[str] = ()  # those whose unit must be recorded
    elevation: float | None = None  # of the depth reference, in metres above sea level

    def format_record_lines(self, names: Mapping[str, str]) -> list[str]:
        """Return ~Parameter lines with which an export reads back as this well. `names` maps renamed columns."""
        units: dict[str | None, str] = {label: self.units[label] for label in self.overridden_columns}
        return [
            format_record_line(curve, label and names.get(label, label), units.get(label, ""))
            for curve, label in self.selected_columns.items()
        ]


def standardize_source(source: Source, default_units: Mapping[str, str]) -> Reading:
    """Select, convert and sort the curves of `source`, and write the report."""
    for name in source.units.keys() - {"DEPTH", *CURVES, *map(str.upper, source.headings)}:
        raise ReadError(f"units names {name!r}, which is neither a standard curve nor one of its columns.")
    notes = list(source.notes)
    depth, depth_unit = convert_depth(source, default_units, notes)
    report_unit = FEET if depth_unit.name in ("ft", "in", "0.1in") else METRES
    columns = _replace_nulls(source, notes)
    index = pd.Index(sort_by_depth(columns, depth, source, report_unit, notes), name="DEPTH")
    selector = CurveSelector(source, columns, index.to_numpy(), depth_unit, default_units, notes)
    selected = selector.select_curves()
    units = {source.depth: depth_unit.name} | {item.label: item.unit.name for item in selected.values()}

    if not selected.keys() - {"TVD"}:
        example = Override("curves", "GR", NAME_PLACEHOLDER)
        notes.append(Check("No standard curve was recognised.", (example,)))
    if empty := [label for label, count in selector.counts.items() if not count]:
        notes.append(f"Left out, as they hold no readings: {format_list(empty, 40)}.")
    extras = {label: columns[label] for label in columns if selector.counts[label] and label not in units}
    if FORCE_LITHOLOGY in extras:
        extras["LITHOLOGY"] = pd.Series(extras[FORCE_LITHOLOGY]).map(LITHOLOGIES).array
    if extras:
        notes.append(f"Kept in extras, unconverted: {format_list(list(extras), 40)}.")

    name, (top, base) = normalize_name(source.name), index.to_numpy()[[0, -1]] / report_unit.factor
    report = [
        f"{name}: {format_count(len(index), 'row')} from {top:.1f} to {base:.1f} {report_unit.name}",
        f"  DEPTH from {source.depth}{describe_conversion(depth_unit, 'm')}",
        *(f"  {item.summary}" for item in selected.values()),
        *(f"Check: {note}" if isinstance(note, Check) else note for note in notes),
    ]
    logs = pd.DataFrame({curve: selector.logs[curve] for curve in selected}, index=index)
    checks = tuple(note for note in notes if isinstance(note, Check))
    well = Well(name, logs, pd.DataFrame(extras, index=index), "\n".join(report), checks, report_unit.name)
    omitted = dict.fromkeys(curve for curve in CURVES if curve in {*source.choices, *selector.rejected})
    labels = {"DEPTH": source.depth} | omitted | {curve: item.label for curve, item in selected.items()}
    overridden = [source.depth, *(item.label for item in selected.values() if item.is_overridden)]
    elevation = None if np.isnan(selector.elevation) else selector.elevation
    return Reading(well, source, depth, units, labels, overridden, elevation)


def _replace_nulls(source: Source, notes: Notes) -> Arrays:
    """Return every column but depth, with NaN for each null."""
    columns: Arrays = {}
    locations: dict[float, list[str]] = {}
    for label, column in source.table.items():
        if label == source.depth:
            continue
        if column.dtype.kind not in "fiu":
            columns[label] = column.mask(column.isin(["-999.25", "-999.2500"])).array
            continue
        is_numpy = isinstance(column.dtype, np.dtype)
        columns[label] = np.ascontiguousarray(column.to_numpy() if is_numpy else column.astype(float))
        if (null := is_null(values := columns[label].astype(float, copy=False), source.null)).any():
            columns[label] = np.where(null, np.nan, values)
            for value, count in zip(*np.unique(values[null], return_counts=True), strict=True):
                locations.setdefault(value, []).append(f"{label} ({count:,})")
    for value, labels in locations.items():
        kind = "declared" if value == source.null else "undeclared"
        notes.append(f"Read the {kind} null {value:g} as missing in {format_list(labels, 40)}.")
    return columns
