"""DLIS files. The depth-indexed frames of each well are merged by depth."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from utils.wells.checks import Check, ReadError, format_list
from utils.wells.reading.header import get_item_value
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.runs import Run, has_logs, is_depth_index, merge_runs
from utils.wells.reading.source import HeaderItem, Heading, Notes, Source, check_shape, deduplicate_labels
from utils.wells.reading.units import is_incompatible
from utils.wells.reading.well_splitting import normalize_name

WORKER = Path(__file__).with_name("dlis_worker.py")


def read_dlis(path: Path, overrides: Overrides) -> list[Source]:
    """Return one source for each well that the logical files of a DLIS file name."""
    files, detail = _run_worker(path)
    wells: dict[str, tuple[list, list]] = {}
    for header, frames in files:
        items = [HeaderItem(*item) for item in header]
        # A logical file that names no well continues the previous one.
        name = normalize_name(get_item_value(items, "WELL", "WN")) or next(reversed(wells), path.stem)
        name = next((other for other in wells if other.upper() == name.upper()), name)
        well_items, well_frames = wells.setdefault(name, ([], []))
        well_items += items
        well_frames += filter(None, frames)
    sources = []
    for name, (items, frames) in wells.items():
        notes: Notes = [Check(f"dlisio found a violation of the standard: {detail}")] if detail else []
        if runs := [run for frame in frames if (run := _build_run(frame, notes))]:
            table, headings, depth = merge_runs(_select_runs(runs, overrides, notes), np.nan, notes)
            choices = {"DEPTH": depth, **overrides.resolve_choices(headings)}
            uwi = get_item_value(items, "UWI")
            sources.append(Source(name, table, headings, depth, notes, items=items, choices=choices, uwi=uwi))
    if not sources:
        raise ReadError("it has no frame of curves against depth, or is damaged. Export it again.")
    return sources


def _run_worker(path: Path) -> tuple[list, str]:
    """Return the logical files that `WORKER` extracts, and any warning from dlisio."""
    path.open("rb").close()  # so that a permission error is not reported as damage
    command, timeout = [sys.executable, "-P", str(WORKER), str(path)], 60 + path.stat().st_size / 1e6
    try:
        process = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=timeout)
    except subprocess.TimeoutExpired as error:
        raise ReadError(f"it is probably damaged: dlisio did not parse it in {timeout:.0f} s.") from error
    if b"MemoryError" in process.stderr:
        raise MemoryError
    detail = " ".join(process.stderr.decode(errors="replace").rpartition("Error: ")[2].split())[:200]
    if process.returncode or not (files := pickle.loads(process.stdout)):
        cause = f"it is not a DLIS file, or is damaged ({detail or 'dlisio could not parse it'})."
        raise ReadError(f"{cause} Copy or export it again.")
    return files, detail


def _build_run(channels: list[tuple], notes: Notes) -> Run | None:
    """Return the scalar channels of a frame, or None if it is not indexed by depth."""
    by_label = dict(zip(deduplicate_labels(name for name, *_ in channels), channels, strict=True))
    label, index = next(iter(by_label)), Heading(*channels[0][:3])
    if not is_depth_index(index) or is_incompatible("DEPTH", index.unit) or channels[0][3] is None:
        notes.append(Check(f"Skipped a frame that is not indexed by depth: {format_list([*by_label], 40)}."))
        return None
    columns = {label: values for label, (*_, values) in by_label.items() if values is not None}
    if omitted := [label for label in by_label if label not in columns]:
        notes.append(Check(f"Left out the array channels {format_list(omitted, 40)}."))
    check_shape(len(columns[label]), len(columns))
    run = Run(pd.DataFrame(columns), {label: Heading(*by_label[label][:3]) for label in columns}, label)
    return run if len(run.table) and len(columns) > 1 else None


def _select_runs(runs: list[Run], overrides: Overrides, notes: Notes) -> list[Run]:
    """Omit frames with no standard curve that would add depths, and so fill the logs with empty rows."""
    selected = [run for run in runs if has_logs(run.headings, overrides)]
    if not selected:
        return runs
    depths = np.concatenate([run.table[run.depth] for run in selected])
    for run in [run for run in runs if not has_logs(run.headings, overrides)]:
        if run.table[run.depth].isin(depths).all():
            selected.append(run)
        else:
            names = format_list([*run.headings], 40)
            notes.append(Check(f"Skipped a frame with other depths and no standard curve: {names}."))
    return selected
