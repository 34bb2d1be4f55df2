"""Read and flag a batch of files, and account for every file: read, failed or skipped."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from tqdm import tqdm

from utils.wells import CURVES, Well, file_scan
from utils.wells.checks import Check, Override, ReadError, format_count, format_list
from utils.wells.file_scan import BatchOverrides, FileScan, PathArguments
from utils.wells.reading import Reading
from utils.wells.reading.mnemonics import find_labels, identify_mnemonic
from utils.wells.reading.units import find_unit
from utils.wells.tops import Zone, build_zones
from utils.wells.well_tables import WellTable
from utils.workflow import attachments
from utils.workflow.attachments import AttachmentPaths
from utils.workflow.export import Curve
from utils.workflow.screening import Screened, convert_depth, get_unique_names, screen

type Wording = Literal["python", "command", "notebook"]
MAIN_INPUTS = ("GR", "RHOB", "NPHI")


class Entry(NamedTuple):
    """One well of a batch. `shares_file` is true if its file holds other wells too."""

    path: Path
    reading: Reading
    screened: Screened
    shares_file: bool
    zones: Sequence[Zone] = ()
    survey_curves: Sequence[Curve] = ()


@dataclass(repr=False)
class Batch:
    """The result of `read_files`, which has an example. Printed, it accounts for every file.

    Parameters
    ----------
    found, wording
        The files to read and those skipped; and the syntax of remedies, as for `process_files`.
    entries, failed
        An `Entry` for each well; and the path and message of each failure.
    unused
        A message for each override, or file of tops or surveys, that did not apply to every well.
    """

    found: FileScan
    wording: Wording = "python"
    entries: list[Entry] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.file_names = file_scan.get_short_paths(self.found.files)

    @property
    def screened(self) -> list[Screened]:
        """Each well with its flags and its trusted logs."""
        return [entry.screened for entry in self.entries]

    @property
    def wells(self) -> list[Well]:
        """Each well as it was read."""
        return [entry.screened.well for entry in self.entries]

    @property
    def names(self) -> list[str]:
        """The wells' names, with repeats numbered."""
        return get_unique_names(self.wells)

    def worded(self, trouble: Check | ReadError, path: Path) -> str:
        """Return the message of `trouble`, with remedies that apply to the file at `path` alone."""
        return trouble.worded(partial(format_override, file_name=self.file_names[path], wording=self.wording))

    def checks(self, entry: Entry) -> list[str]:
        """Return a message for each loss in reading `entry`, and for main inputs whose columns hold only nulls."""
        well, source = entry.reading.well, entry.reading.source
        dropped = {*source.table} - {*well.extras, *entry.reading.units}
        empty_curves = {identify_mnemonic(label)[0] for label in dropped} - {*well.logs}
        names = ", ".join(name for name in MAIN_INPUTS if name in empty_curves)
        messages = [self.worded(check, entry.path) for check in well.checks]
        return messages + [f"Dead, with nothing but nulls: {names}."] * bool(names)

    def format_failure(self, path: Path, error: Exception, detail: str = "") -> str:
        """Return the message for an `error` that stopped a well of the file at `path`."""
        message = self.worded(error, path) if isinstance(error, ReadError) else str(error) or repr(error)
        return f"{self.file_names[path]}{detail}: {message}"

    def __repr__(self) -> str:
        lines = [f"Read {format_count(len(self.entries), 'well')}; {len(self.failed)} failed."]
        for entry, well, name in zip(self.entries, self.wells, self.names, strict=True):
            top, base = convert_depth(well.depth_unit, well.logs.index[[0, -1]])
            zones = f", {format_count(len(entry.zones), 'zone')}" if entry.zones else ""
            contents = f"{top:,.0f} to {base:,.0f} {well.depth_unit}, {' '.join(well.logs)}{zones}"
            lines.append(f"{name} ({self.file_names[entry.path]}): {contents}")
            lines += [f"    Check: {check}" for check in self.checks(entry)]
        failures = [f"Failed: {message}" for _, message in self.failed]
        return "\n".join([*lines, *failures, *self.unused, *self.found.describe_skipped()])


def read_files(
    files: PathArguments,
    *,
    curves: BatchOverrides | None = None,
    units: BatchOverrides | None = None,
    tops: AttachmentPaths = None,
    surveys: AttachmentPaths = None,
    out: str | Path | None = None,
    wording: Wording = "python",
    progress: bool = False,
) -> Batch:
    """Read and flag every well in `files`.

    Parameters
    ----------
    files, curves, units, tops, surveys, out, wording, progress
        As for `process_files`. Nothing is written to `out`, and results in it are not read.

    Returns
    -------
    Batch
        A bad file or argument raises no exception, and is listed in its `failed`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = Path(directory, "A-1.csv").write_text("MD (m),GR\\n1000,60\\n1001,64")
    ...     read_files(directory)
    Read 1 well; 0 failed.
    A-1 (A-1.csv): 1,000 to 1,001 m, GR
    """
    found = file_scan.find_files(files, Path(out).expanduser() if out else None)
    try:
        return read_batch(found, curves, units, {"tops": tops, "surveys": surveys}, wording, progress)
    except ValueError as error:
        return Batch(found, wording, failed=[(path, str(error)) for path in found.files[:1]])


def read_batch(
    found: FileScan,
    curves: BatchOverrides | None,
    units: BatchOverrides | None,
    attachment_paths: dict[str, AttachmentPaths],
    wording: Wording,
    progress: bool,
) -> Batch:
    """Implement `read_files`, but raise `ValueError` for a bad argument."""
    groups = {kind: [*attachments.read_attachments(kind, paths)] for kind, paths in attachment_paths.items()}
    attached = {attachment.path.resolve() for group in groups.values() for attachment in group}
    # A workbook may hold logs on its other sheets.
    found.files = [path for path in found.files if path.resolve() not in attached or ".xls" in path.suffix]
    batch = Batch(found, wording)
    outcomes = file_scan.read_scanned_files(found, file_scan.resolve_file_overrides(found, curves, units))
    bar = tqdm(outcomes, "Reading and flagging", len(found.files), unit="file", disable=not progress)
    for path, readings in bar:
        if isinstance(readings, ReadError):
            batch.failed.append((path, batch.worded(readings, path)))
            continue
        for reading in readings:
            try:
                batch.entries.append(Entry(path, reading, screen(reading.well), len(readings) > 1))
            except Exception as error:  # one well's failure must not stop the others
                batch.failed.append((path, batch.format_failure(path, error)))
    _skip_attachments(batch, attached)
    batch.unused += _describe_ignored_overrides(batch, curves or {}, units or {})
    for kind, group in groups.items():
        wells = [(entry.path, entry.reading) for entry in batch.entries]
        format_example = partial(_format_attachment, kind, wording)
        matches = attachments.match_attachments(group, wells, found.files, format_example)
        if group and (names := [name for index, name in enumerate(batch.names) if index not in matches]):
            batch.unused.append(f"No {kind} were given for {format_list(names, 20)}.")
        for index, (path, table) in sorted(matches.items(), reverse=True):
            entry = batch.entries.pop(index)
            try:
                batch.entries.insert(index, _attach_table(entry, kind, table, path.name))
            except ValueError as error:
                message = batch.format_failure(entry.path, error, f", with {path.name}")
                batch.failed.append((entry.path, message))
    return batch


def format_override(override: Override, file_name: str, wording: Wording) -> str:
    """Format `override` as the user would type it, for one file or, if `file_name` is "", for all.

    >>> format_override(Override("units", "DEPTH", "ft"), "a.csv", "command")
    '--unit "a.csv:DEPTH=ft"'
    """
    option, name, value = override
    if wording == "command":
        return f'--{option.removesuffix("s")} "{file_name and file_name + ":"}{name}={value or ""}"'
    setting = json.dumps({file_name: {name: value}} if file_name else {name: value}, ensure_ascii=False)
    return _format_setting(option, setting.replace(": null}", ": None}"), wording)


def _format_attachment(kind: str, wording: Wording, path: Path, target: str = "") -> str:
    if wording == "command":
        return f'--{"survey" if kind == "surveys" else kind} "{target and target + ":"}{path}"'
    setting = json.dumps({target: str(path)} if target else str(path), ensure_ascii=False)
    return _format_setting(kind, setting, wording)


def _format_setting(option: str, value: str, wording: Wording) -> str:
    return f"{option}={value}" if wording == "python" else f"{option.upper()} = {value}"


def _attach_table(entry: Entry, kind: str, table: WellTable, file_name: str) -> Entry:
    if kind == "tops":
        return entry._replace(zones=build_zones(table, entry.reading.well.depth_unit))
    reading, curve = attachments.apply_survey(entry.reading, table, file_name)
    return entry._replace(reading=reading, screened=screen(reading.well), survey_curves=[curve])


def _skip_attachments(batch: Batch, attached: set[Path]) -> None:
    """List the tops and surveys that are not `attached` as skipped, with the option that would use them."""
    found, read_paths = batch.found, {entry.path for entry in batch.entries}
    for path in [path for path in [*found.files, *found.skipped] if path not in read_paths]:
        if path.resolve() in attached:
            found.skipped.pop(path, None)
        elif not file_scan.is_result(path) and (kind := attachments.detect_kind(path)):
            contents = "formation tops" if kind == "tops" else "a deviation survey"
            option = _format_attachment(kind, batch.wording, path)
            found.skipped[path] = f"It holds {contents}. To use it, pass {option}."
        else:
            continue
        found.files = [other for other in found.files if other != path]
        batch.failed = [failure for failure in batch.failed if failure[0] != path]


def _describe_ignored_overrides(batch: Batch, curves: BatchOverrides, units: BatchOverrides) -> Iterator[str]:
    """Name the files that ignored an override for all files, which is also how a mistyped one shows."""
    overrides = [Override("curves", *pair) for pair in curves.items() if isinstance(pair[1], str)]
    overrides += [Override("units", *pair) for pair in units.items() if isinstance(pair[1], str)]
    for override in overrides:
        paths = dict.fromkeys(entry.path for entry in batch.entries if _is_ignored(override, entry.reading))
        if names := [batch.file_names[path] for path in paths]:
            yield (
                f"{format_override(override, '', batch.wording)} was not applied to {format_list(names)}: the column "
                "is missing, or the file states otherwise. To overrule a file, name it, as in "
                f"{format_override(override, names[0], batch.wording)}."
            )


def _is_ignored(override: Override, reading: Reading) -> bool:
    curve, value = override.name.upper(), str(override.value)
    label = reading.selected_columns.get(curve)
    if override.option == "curves":
        return curve != "WELL" and label not in find_labels(value, reading.source.headings)
    if curve not in ("DEPTH", *CURVES):
        return not find_labels(curve, reading.source.headings)
    return bool(label and find_unit(curve, value) != find_unit(curve, reading.units[label]))
