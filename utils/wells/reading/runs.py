"""Merging a well's logging runs by depth: the data sets of a LAS 3.0 file, or the frames of a DLIS file."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from utils.wells.checks import Check, ReadError, format_count
from utils.wells.curves import CURVES
from utils.wells.reading.mnemonics import classify_heading, find_labels
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.rows import flag_missing_depths
from utils.wells.reading.source import Heading, Notes, check_shape, deduplicate_labels, is_null
from utils.wells.reading.units import find_unit, is_blank

type Columns = list[tuple[Heading, pd.Series]]
MAX_SPLICE_OVERLAP = 0.1  # of the shorter run; runs that overlap by more are a main pass and a repeat pass
DEPTH_TOLERANCE = 2e-7  # relative: the rounding error of a single-precision depth


class Run(NamedTuple):
    """A table of curves against depth, with each column's heading."""

    table: pd.DataFrame
    headings: dict[str, Heading]
    depth: str


def has_logs(headings: Mapping[str, Heading], overrides: Overrides) -> bool:
    """Return whether any column is a standard curve other than TVD."""
    curves = {classify_heading(heading)[0] for heading in headings.values()}
    curves |= {curve for name, curve in overrides.curves_by_column.items() if find_labels(name, headings)}
    return bool(curves & CURVES.keys() - {"TVD"})


def is_depth_index(heading: Heading) -> bool:
    """Return whether the first column of a run has the name or the unit of a depth."""
    return classify_heading(heading)[0] == "DEPTH" or bool(find_unit("DEPTH", heading.unit))


def merge_runs(runs: list[Run], null: float, notes: Notes) -> Run:
    """Join `runs` on depth, without resampling. Consecutive runs of a curve share a column."""
    if len(runs) == 1:
        return runs[0]
    depth_heading, index = runs[0].headings[runs[0].depth], pd.Index([], dtype=float)
    columns: Columns = []
    for table, headings, label in runs:
        depth, texts = table[label].to_numpy(dtype=float), (depth_heading.unit, headings[label].unit)
        target, unit = (find_unit("DEPTH", text) for text in texts)
        if not (target and unit) and texts[0] != texts[1] and not is_blank(texts[1]):
            raise ReadError(f"its runs have depth in {texts[0]!r} and {texts[1]!r}. Export them in one unit.")
        converted = (depth * unit.factor / target.factor if target and unit else depth).round(6)
        nearest = index.get_indexer(converted, method="nearest", tolerance=DEPTH_TOLERANCE * abs(converted))
        converted[nearest >= 0] = index[nearest[nearest >= 0]]
        table = table.set_axis(converted)[~flag_missing_depths(depth, null)]
        index = index.union(table.index.unique()).sort_values()
        if dropped_count := len(depth) - table.index.nunique():
            rows = format_count(dropped_count, "row")
            notes.append(Check(f"Skipped {rows} with no depth or a repeated one."))
            table = table[~table.index.duplicated()]
        for name, values in table.drop(columns=label).items():
            values = values.mask(is_null(values.to_numpy(), null)) if values.dtype.kind == "f" else values
            _add_column(columns, headings[name], values, notes)
    all_headings = [depth_heading, *(heading for heading, _ in columns)]
    labels = deduplicate_labels(heading.mnemonic for heading in all_headings)
    check_shape(len(index), len(labels))
    table = pd.concat([values for _, values in columns], axis=1, keys=labels[1:], sort=True).sort_index()
    return Run(table.reset_index(names=labels[0]), dict(zip(labels, all_headings, strict=True)), labels[0])


def _add_column(columns: Columns, heading: Heading, values: pd.Series, notes: Notes) -> None:
    for index, (other_heading, other) in enumerate(columns):
        if other_heading[:2] != heading[:2] or other.dtype.kind != values.dtype.kind:
            continue
        new, old = values.dropna().index, other.dropna().index
        overlap = min(new.max(), old.max()) - max(new.min(), old.min())
        if not (len(new) and len(old) and overlap > MAX_SPLICE_OVERLAP * min(np.ptp(new), np.ptp(old))):
            if shared_count := len(new.intersection(old)):
                depths = format_count(shared_count, "depth")
                notes.append(Check(f"Two runs of {heading.mnemonic} share {depths}: kept the first run."))
            columns[index] = other_heading, other.combine_first(values)
            return
    columns.append((heading, values))
