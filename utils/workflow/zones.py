"""`zones.csv`: the flags, moduli and held-out error of each zone of each well."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from utils.engines.sonic.cascade import TASKS
from utils.wells.tops import Zone
from utils.workflow import summary
from utils.workflow.result_table import ResultTable, Row
from utils.workflow.results import MODULI, Result
from utils.workflow.summary import DEPTH_COLUMNS, DESCRIPTIONS, compute_percentage, is_same_name
from utils.workflow.training import Training

MIN_COVERAGE_PERCENT = 70  # of a 90% interval
MIN_SAMPLES_TO_WARN = 20
MODULUS_COLUMNS = {name: f"median {name} ({unit})".removesuffix(" ()") for name, (unit, _) in MODULI.items()}
RMSE_COLUMN, COVERAGE_COLUMN = "held-out RMSE, {} (us/ft)", "held-out coverage, {} (%)"
COLUMNS = [
    *("well", "zone", "to check", *DEPTH_COLUMNS),
    *(name for name in DESCRIPTIONS if name.startswith(("flagged", "DT"))),
    *MODULUS_COLUMNS.values(),
    *(template.format(task) for task in TASKS for template in (RMSE_COLUMN, COVERAGE_COLUMN)),
    *("held-out samples", "output", "origin"),
]


def summarize_zones(result: Result, zones: Iterable[Zone], training: Training, index: int) -> pd.DataFrame:
    """Return a row of `zones.csv` for each zone that has log depths. `index` is the well's in `training`."""
    depth, rows = result.well.logs.index.to_numpy(), []
    samples = training.held_out_samples
    for name, top, base in zones:
        if not (mask := (depth >= top) & (depth < base)).any():
            continue
        row = summary.summarize_interval(result, top, depth[-1] if np.isinf(base) else base, mask)
        medians = result.moduli[mask].reindex(columns=[*MODULI]).median().round(3)
        row |= medians.rename(MODULUS_COLUMNS).to_dict()
        if samples is not None:
            is_in_zone = samples["well"].eq(index) & samples["depth"].between(top, base, "left")
            row |= _score_samples(samples[is_in_zone])
        rows.append({"zone": name, "to check": ""} | row)
    return pd.DataFrame(rows, columns=COLUMNS).dropna(axis=1, how="all")


def merge_zones(table: ResultTable, rows: Sequence[Row], replaced_outputs: Collection[str]) -> None:
    """Stage `table` with `rows` in place of those of `replaced_outputs`. A row with a user's cell is never dropped."""
    merged = [row for row in table.rows if row.get("output") not in replaced_outputs]
    for old in table.rows:
        if old.get("output") in replaced_outputs and (user_cells := table.get_user_cells(old)):
            same_well = [row for row in rows if row["output"] == old["output"]]
            if matches := [row for row in same_well if is_same_name(old.get("zone", ""), row["zone"])]:
                matches[0] |= user_cells
            else:
                keys = {name: old.get(name) for name in ("well", "zone", "output")}
                merged.append(keys | user_cells | {"to check": "Not in the latest run."})
    if rows or any(row.get("output") in replaced_outputs for row in table.rows):
        table.stage_rows([*merged, *rows])


def _score_samples(samples: pd.DataFrame) -> Row:
    row: Row = {"held-out samples": samples["depth"].nunique() or np.nan}
    low_coverage = []
    for task, group in samples.groupby("task"):
        row[RMSE_COLUMN.format(task)] = round(float((group["residual"] ** 2).mean() ** 0.5), 1)
        row[COVERAGE_COLUMN.format(task)] = coverage = compute_percentage(group["covered"])
        if coverage < MIN_COVERAGE_PERCENT and len(group) >= MIN_SAMPLES_TO_WARN:
            low_coverage.append(f"{task} {coverage:.0f}%")
    return row | ({"to check": f"Poor coverage: {', '.join(low_coverage)}."} if low_coverage else {})
