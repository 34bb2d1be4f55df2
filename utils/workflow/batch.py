"""Process a batch of files: read, flag, fit once, then synthesize and write each well."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from tqdm import tqdm

from utils.wells.checks import format_count, format_list
from utils.wells.file_scan import SIGNATURE, BatchOverrides, PathArguments, find_files, well_files
from utils.workflow import summary as summary_file
from utils.workflow import zones as zones_file
from utils.workflow.attachments import AttachmentPaths
from utils.workflow.export import encode_las
from utils.workflow.intake import Batch, Wording, read_batch
from utils.workflow.output import BACKUP_DIRECTORY, WELL_SUFFIXES, OutputDirectory
from utils.workflow.output_curves import METHOD, build_output_curves
from utils.workflow.report import render_report
from utils.workflow.result_table import ResultTable, Row
from utils.workflow.results import concerns, synthesize
from utils.workflow.training import Training, train

__all__ = ["Outcome", "process_files", "well_files", "write_results"]

NO_WELLS = "No well was read, so nothing was written."


class Outcome(NamedTuple):
    """The result of `process_files`, which has an example.

    Parameters
    ----------
    summary
        This batch's rows of `summary.csv`.
    failed, notes
        The path and message of each failure; and the other messages for the user.
    """

    summary: pd.DataFrame
    failed: list[tuple[Path, str]]
    notes: list[str]


def process_files(
    files: PathArguments,
    out: str | Path,
    *,
    training: str | Training = "auto",
    curves: BatchOverrides | None = None,
    units: BatchOverrides | None = None,
    tops: AttachmentPaths = None,
    surveys: AttachmentPaths = None,
    progress: bool = True,
    wording: Wording = "python",
) -> Outcome:
    """Write a LAS file and an HTML report for each well, and `summary.csv`. A bad log file does not stop the rest.

    Parameters
    ----------
    files
        Well files, or directories of them. Subdirectories are read too.
    out
        The output directory. Nothing in it is lost, and no input is changed.
    training
        ``"auto"``, ``"own"``, ``"open"`` or ``"both"``, as for `train`; or what `train` returned for these same wells.
    curves, units
        Overrides, as for `wells.read`. ``{"a.csv": {"DEPTH": "ft"}}`` overrules that one file. ``{"DEPTH": "ft"}``
        applies to every file that leaves the unit open, and overrules a file only if no other is given.
    tops, surveys
        Files of formation tops, for `zones.csv`, and of deviation surveys, for TVD: a path, a list of paths, or
        ``{"a.las": path}`` to name the well. Depths with no unit are in that of the well's log file.
    progress
        Whether to show a progress bar.
    wording
        The syntax of remedies: ``"python"`` arguments, ``"command"`` options, or ``"notebook"`` settings.

    Returns
    -------
    Outcome

    Raises
    ------
    OSError, ValueError
        With nothing changed, if `out` cannot be written, or an override, `tops` or `surveys` cannot be applied.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = Path(directory, "A-1.csv").write_text("MD (m),GR\\n1000,60\\n1001,64")
    ...     process_files(directory, directory, training="own", progress=False).summary["output"].tolist()
    ['A-1.las']
    """
    out = Path(out).expanduser()
    found = find_files(files, out)
    if has_files := any(path.is_file() for path in found.files):  # a mistyped name must not create `out`
        summary_file.Summary(OutputDirectory(out, found.files))  # fail early if it is not writable
    else:
        curves = units = None
    attachments = {"tops": tops, "surveys": surveys}
    batch = read_batch(found, curves, units, attachments, wording, progress and has_files)
    if not has_files or not (batch.entries or batch.failed):
        return _build_outcome([], batch.failed, [*found.describe_skipped(), NO_WELLS])
    if isinstance(training, str):
        with tqdm(desc="Training", bar_format="{desc}...", leave=False, disable=not progress):
            training = train(batch.screened, training if batch.entries else "own")
    return _write_batch(batch, training, out, progress)


def write_results(batch: Batch, training: Training, out: str | Path) -> Outcome:
    """Synthesize and write each well of `batch`, as the last step of `process_files`.

    Parameters
    ----------
    batch, training
        What `read_files` returned, and what `train` returned for the same wells.
    out
        The output directory.

    Returns
    -------
    Outcome
        If nothing can be written, its last note gives the reason.

    Examples
    --------
    >>> from utils.workflow import read_files
    >>> write_results(read_files([]), train([], "own"), "processed").notes
    ['No well was read, so nothing was written.']
    """
    reason = NO_WELLS
    try:
        if batch.entries:
            return _write_batch(batch, training, Path(out).expanduser(), progress=False)
    except (OSError, ValueError) as error:
        reason = str(error)
    return _build_outcome([], batch.failed, [*batch.found.describe_skipped(), reason])


def _write_batch(batch: Batch, training: Training, out: Path, progress: bool) -> Outcome:
    """Stage every file and then commit them together, so that the tables always agree with the wells' files."""
    if batch.entries and list(training.errors.index) != batch.names:
        raise ValueError("`training` is for other wells, whose held-out errors do not apply. Train on these.")
    directory, failed = OutputDirectory(out, batch.found.files), batch.failed.copy()
    rows: list[Row] = []
    zone_rows: list[Row] = []
    write_failures: list[tuple[Path, str]] = []
    interrupted = False
    with directory.lock():
        summary, zones = summary_file.Summary(directory), ResultTable(directory, "zones", zones_file.COLUMNS)
        jobs = list(zip(batch.entries, _allocate_paths(batch, summary), strict=True))
        try:
            bar = tqdm(jobs, "Synthesizing and writing", unit="well", disable=not (progress and jobs))
            for index, (entry, paths) in enumerate(bar):
                try:
                    row, zone_table, *contents = _build_outputs(batch, training, index)
                    directory.stage_files(dict(zip(paths, contents, strict=True)))
                except Exception as error:  # one well's failure must not stop the others
                    well = f", well {entry.reading.well.name}" if entry.shares_file else ""
                    failure = entry.path, batch.format_failure(entry.path, error, well)
                    (write_failures if isinstance(error, OSError) else failed).append(failure)
                    continue
                rows.append(row | {"output": paths[0].name, "source": summary.get_source(entry.path)})
                zone_rows += zone_table.assign(well=row["well"], output=paths[0].name).to_dict("records")
        except KeyboardInterrupt:
            if not rows:
                raise
            interrupted = True
        failure_rows = [_build_failure_row(*f) | {"source": summary.get_source(f[0])} for f in failed]
        unwritten = dict(write_failures)  # these keep their previous files and rows
        scanned = [path for path in [*batch.found.files, *batch.found.skipped] if path not in unwritten]
        try:
            obsolete = summary.merge(rows + failure_rows, scanned) if rows or failed else []
            zones_file.merge_zones(zones, zone_rows, [*obsolete, *(row["output"] for row in rows)])
            stale = [out / f"{Path(name).stem}{suffix}" for name in obsolete for suffix in WELL_SUFFIXES]
            backup_count = directory.commit_files(stale)
        except OSError as error:
            raise OSError(f"Results cannot be written to {out}, so nothing was changed: {error}") from error
    if interrupted:
        status = f"{len(rows)} of the {len(jobs)} wells are finished, and listed in {summary.path}."
        raise KeyboardInterrupt(status)

    failed += write_failures
    notes = [*_describe_training(training) * bool(jobs), *batch.found.describe_skipped(), *batch.unused]
    notes += _describe_checks([row for row in rows if row["to check"]])
    if backup_count:
        notes.append(f"Moved {format_count(backup_count, 'earlier result')} to {out / BACKUP_DIRECTORY}.")
    tables = f"{summary.path} and {zones.path}" if zone_rows else summary.path
    notes.append(f"Processed {format_count(len(rows), 'well')}; {len(failed)} failed. See {tables}.")
    return _build_outcome(rows + failure_rows, write_failures, notes)._replace(failed=failed)


def _allocate_paths(batch: Batch, summary: summary_file.Summary) -> list[list[Path]]:
    """Return each well's two paths. Wells that were processed before keep their names, so they go first."""
    stems = summary.match_previous_stems([(entry.path, entry.reading.well) for entry in batch.entries])
    paths = {}
    for index, entry in sorted(enumerate(batch.entries), key=lambda item: stems[item[0]] is None):
        safe_name = re.sub(r"[^\w-]+", "_", entry.reading.well.name).strip("_")[:60]
        stem = stems[index] or entry.path.stem + f"_{safe_name}" * entry.shares_file
        paths[index] = summary.directory.allocate_paths(stem, WELL_SUFFIXES)
    return [paths[index] for index in sorted(paths)]


def _build_outputs(batch: Batch, training: Training, index: int) -> tuple[Row, pd.DataFrame, bytes, bytes]:
    """Return a well's summary row, zone table, LAS file and report."""
    entry = batch.entries[index]
    result = synthesize(entry.screened, training.model)
    errors = training.errors_for(index) if result.attempted.any() else {}
    if "DTC" not in result.well.logs:
        errors.pop("DTS from DTC", None)
    zone_table = zones_file.summarize_zones(result, entry.zones, training, index)
    warnings = concerns(entry.screened, result) + training.concerns(index)
    if entry.zones and zone_table.empty:
        warnings.append("No formation top is above the base of the logs. Check the unit of the tops.")
    elif entry.zones and (names := zone_table.loc[zone_table["to check"] != "", "zone"].tolist()):
        warnings.append(f"The 90% intervals have poor held-out coverage in {format_list(names)}.")
    notes = [f"{SIGNATURE} from {entry.path.name}.", METHOD, training.account]
    for task, (error, origin) in errors.items():
        notes.append(f"Held-out RMSE of {task} in {origin}: {error:.1f} us/ft.")
    notes += [*(f"Check: {warning}" for warning in warnings), *result.well.report.splitlines()]
    curves = [*entry.survey_curves, *build_output_curves(result, entry.reading.source.headings)]
    row = {"file": entry.path.name} | summary_file.summarize_well(result, errors)
    checks = warnings + batch.checks(entry)
    caveats = [training.caveat] if training.caveat else []
    report = render_report(result, row, training.account, caveats + checks, entry.zones, zone_table)
    row |= {"status": "done", "to check": " ".join(checks), "note": training.account}
    return row, zone_table, encode_las(entry.reading, curves, notes), report


def _build_failure_row(path: Path, message: str) -> Row:
    return {"file": path.name, "status": "failed", "note": message}


def _build_outcome(rows: list[Row], failed: list[tuple[Path, str]], notes: list[str]) -> Outcome:
    table = pd.DataFrame(rows + [_build_failure_row(*failure) for failure in failed])
    columns = [name for name in summary_file.COLUMNS if name in [*table, *summary_file.LEADING_COLUMNS]]
    return Outcome(table.reindex(columns=columns), failed, notes)


def _describe_training(training: Training) -> list[str]:
    errors, notes = training.errors_for(None), [training.account]
    for origin, tasks in summary_file.group_tasks_by_origin(errors).items():
        medians = ", ".join(f"{task} {errors[task][0]:.1f}" for task in tasks)
        notes.append(f"Median held-out RMSE in {origin}, in us/ft: {medians}.")
    return notes


def _describe_checks(rows: Sequence[Row]) -> list[str]:
    notes = [f"Check {row['well']} ({row['file']}): {row['to check']}" for row in rows]
    reports = [Path(row["output"]).with_suffix(".html").name for row in rows]
    return notes + [f"Look first at {format_list(reports, 20)}."] * bool(rows)
