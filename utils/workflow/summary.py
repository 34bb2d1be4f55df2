"""`summary.csv`: a row for each well and each failure, of every batch written to the directory."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from utils.wells import Well
from utils.wells.curves import SONIC
from utils.wells.rock_physics import METRES_PER_FOOT
from utils.workflow.output import OutputDirectory
from utils.workflow.result_table import ResultTable, Row
from utils.workflow.results import Result
from utils.workflow.screening import convert_depth

DEPTH_COLUMNS = ["top (m)", "base (m)", "top (ft)", "base (ft)", "depths"]
DESCRIPTIONS = {
    "flagged (%)": "Depths at which some reading is bad. Only the affected curves are masked.",
    "DTC measured (%)": "Depths with a trusted measurement of compressional slowness.",
    "DTC synthetic (%)": "Depths at which a prediction replaces it.",
    "DTS measured (%)": "Depths with a trusted measurement of shear slowness.",
    "DTS synthetic (%)": "Depths at which a prediction replaces it.",
    "familiar (%)": "Predictions made in rock like that of the training wells.",
    "withheld (%)": "Predictions left blank, because the readings are unfamiliar, ambiguous or contradictory.",
    "held-out RMSE, DTC (us/ft)": "Root-mean-square error against measurements left out of training.",
    "held-out RMSE, DTS (us/ft)": "The same for shear, when no sonic log is given.",
    "held-out RMSE, DTS from DTC (us/ft)": "The same for shear, when the measured DTC is given.",
    "held-out RMSE measured in": "An error from other wells holds only as far as rock and tools are alike.",
}
LEADING_COLUMNS = ["file", "status", "output", "well", "to check"]
COLUMNS = [*LEADING_COLUMNS, *DEPTH_COLUMNS, "curves", *DESCRIPTIONS, "note", "source", "origin"]


def summarize_interval(result: Result, top: float, base: float, mask: np.ndarray) -> Row:
    """Return the extent of an interval in metres, and the shares of its depths in `mask` by flag and sonic source."""
    row: Row = {}
    for unit in ("m", result.well.depth_unit):
        row[f"top ({unit})"], row[f"base ({unit})"] = convert_depth(unit, [top, base]).round(1).tolist()
    flags, moduli = result.flags["flag"][mask], result.moduli[mask]
    row |= {"depths": len(flags), "flagged (%)": compute_percentage(flags)}
    for name in SONIC if len(moduli.columns) else []:
        for source in ("measured", "synthetic"):
            row[f"{name} {source} (%)"] = compute_percentage(moduli[f"{name}_source"] == source)
    return row


def summarize_well(result: Result, errors: Mapping[str, tuple[float, str]]) -> Row:
    """Return a well's statistics for the summary. `errors` is from `Training.errors_for`."""
    well, synthetic, depth = result.well, result.synthetic, result.well.logs.index
    row: Row = {"well": well.name, "curves": " ".join(well.logs)}
    row |= summarize_interval(result, depth[0], depth[-1], np.full(len(depth), True))
    if len(synthetic.columns):
        for name in ("familiar", "withheld"):
            row[f"{name} (%)"] = compute_percentage(synthetic[name][result.attempted])
        row |= {f"held-out RMSE, {task} (us/ft)": round(error, 1) for task, (error, _) in errors.items()}
        tasks = group_tasks_by_origin(errors)
        row["held-out RMSE measured in"] = "; ".join(
            f"{origin} ({', '.join(tasks[origin])})" if len(tasks) > 1 else origin for origin in tasks
        )
    return row


def group_tasks_by_origin(errors: Mapping[str, tuple[float, str]]) -> dict[str, list[str]]:
    """Group the tasks of `Training.errors_for` by the wells in which each error was measured."""
    return {origin: [task for task in errors if errors[task][1] == origin] for _, origin in errors.values()}


def compute_percentage(mask: pd.Series) -> float:
    """Return the percentage of `mask` that is true, to one decimal."""
    return round(100 * float(mask.mean()), 1)


def is_same_name(cell: str, name: str) -> bool:
    """Compare names, allowing for a spreadsheet that has saved 007 as 7."""
    return cell.lstrip("0") == name.lstrip("0")


class Summary(ResultTable):
    """The summary of an output directory. A reprocessed well replaces its row, and keeps the user's cells."""

    def __init__(self, directory: OutputDirectory) -> None:
        super().__init__(directory, "summary", COLUMNS)

    def get_source(self, path: Path) -> str:
        """Return `path` relative to the output directory, so that the two can be moved together."""
        try:
            return Path(os.path.relpath(path.resolve(), self.directory.path.resolve())).as_posix()
        except ValueError:  # on another drive
            return path.resolve().as_posix()

    def match_previous_stems(self, wells: Sequence[tuple[Path, Well]]) -> list[str | None]:
        """Return the stem of each well's previous results, or None, and reserve the file names of all other wells."""
        unmatched = [row for row in self.rows if "output" in row]
        stems: list[str | None] = []
        for path, well in wells:
            named = (row for row in unmatched if is_same_name(row.get("well", ""), well.name))
            if match := next((row for row in named if self._has_source(row, path, well)), None):
                unmatched.remove(match)
            stems.append(Path(match["output"]).stem if match else None)
        self.directory.reserved_names |= {row["output"].casefold() for row in unmatched}
        return stems

    def merge(self, rows: Sequence[Row], scanned: Sequence[Path]) -> list[str]:
        """Stage the summary with the `rows` of a batch that `scanned` these files. Return the outputs that now fail."""
        pending, obsolete, merged = list(rows), [], list(self.rows)
        failures = [row for row in rows if "output" not in row]
        for index, old in sorted(enumerate(self.rows), key=lambda item: "output" not in item[1]):
            user_cells = self.get_user_cells(old)
            if "output" in old:
                matches = [row for row in rows if row.get("output") == old["output"]]
                if not matches and not self._is_source_missing(old):
                    matches = [row for row in failures if row["source"] == old.get("source")]
                    obsolete += [old["output"]] * bool(matches)
            elif old.get("status") == "failed":
                sources = {self.get_source(path) for path in scanned if self._has_source(old, path)}
                matches = [row for row in pending if row["source"] in sources]
                matches.sort(key=lambda row: row.get("well") != old.get("well"))
                if not user_cells and (sources or self._is_source_missing(old)):
                    matches, merged[index] = [], {}
            else:
                continue
            if matches:
                is_first = matches[0] in pending
                pending = [row for row in pending if row is not matches[0]]
                well_name = {"well": old.get("well")} if user_cells else {}
                merged[index] = user_cells | well_name | matches[0] if is_first or user_cells else {}
        merged = sorted(filter(None, merged + pending), key=lambda row: "output" not in row)
        self.stage_rows([dict.fromkeys(LEADING_COLUMNS) | row for row in merged])
        return obsolete

    def _has_source(self, row: Row, path: Path, well: Well | None = None) -> bool:
        """Release 0.1 recorded no source, and an input may have moved. Then compare file name, top and row count."""
        if "source" in row and not self._is_source_missing(row):
            return row["source"] == self.get_source(path)
        if well is None or row.get("file") != path.name:
            return row.get("file") == path.name
        # The unit may have been corrected.
        tops = well.logs.index[0] * METRES_PER_FOOT ** np.array([-1, 0, 1])
        top = pd.to_numeric(row.get("top (m)"), errors="coerce")
        return row.get("depths") == len(well.logs) and bool((np.abs(tops - top) < 0.1).any())

    def _is_source_missing(self, row: Row) -> bool:
        return "source" in row and not os.path.lexists(self.directory.path.resolve() / row["source"])
