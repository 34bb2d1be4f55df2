"""Match files of formation tops and deviation surveys to the wells of a batch."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from utils.wells.checks import Check, ReadError, format_list
from utils.wells.file_scan import match_files
from utils.wells.reading import Reading
from utils.wells.reading.source import Heading
from utils.wells.survey import compute_tvdss, read_surveys
from utils.wells.tops import read_tops
from utils.wells.well_tables import WellTable, get_length_factor, normalize_identifier
from utils.workflow.export import Curve
from utils.workflow.output_curves import get_unused_suffix
from utils.workflow.screening import convert_depth

type AttachmentPaths = str | Path | Mapping[str, str | Path] | Iterable[AttachmentPaths] | None

READERS = {"surveys": read_surveys, "tops": read_tops}
MAX_DETECTED_BYTES = 2_000_000
TABLE_SUFFIXES = re.compile(r"\.(csv|tsv|txt|tab|dat|asc|prn|xls[xm]?|dev|svy|survey|tops?)")
KIND_WORDS = re.compile(r"(formation.?|well.?)?tops|(deviation.?)?surveys?|(?<![a-z])dev(iation)?(?![a-z])")


class Attachment(NamedTuple):
    """A file of tops or surveys, its tables, and the log file or well that the user named for it, or ""."""

    path: Path
    tables: list[WellTable]
    target: str


def read_attachments(kind: str, paths: AttachmentPaths, target: str = "") -> Iterator[Attachment]:
    """Read the files given for `kind`, a key of `READERS`. Raises `ValueError` if one is unreadable."""
    if isinstance(paths, Mapping):
        for name, path in paths.items():
            yield from read_attachments(kind, path, str(name))
    elif isinstance(paths, str | Path):
        try:
            yield Attachment(path := Path(paths).expanduser(), READERS[kind](path), target)
        except (OSError, ReadError) as error:
            reason = f"it cannot be opened ({error.strerror})." if isinstance(error, OSError) else error
            raise ValueError(f"{paths}: {reason}") from None
    else:
        for item in paths or []:
            yield from read_attachments(kind, item, target)


def detect_kind(path: Path) -> str | None:
    """Return the key of `READERS` that reads `path`, if there is one and the file is not a log with a zone column."""
    for kind, read in READERS.items() if TABLE_SUFFIXES.fullmatch(path.suffix.lower()) else []:
        with contextlib.suppress(OSError, ReadError):
            if path.stat().st_size > MAX_DETECTED_BYTES:
                break
            names = read(path)[0].rows.get("name")
            if names is None or names.ne(names.shift()).mean() > 0.5:
                return kind
    return None


def match_attachments(
    attachments: Iterable[Attachment],
    wells: Sequence[tuple[Path, Reading]],
    files: Sequence[Path],
    format_example: Callable[[Path, str], str],
) -> dict[int, tuple[Path, WellTable]]:
    """Return the file and table for each index into `wells`. Raises `ValueError` if a file's well is in doubt."""
    well_keys = [{*map(normalize_identifier, (well.well.name, path.stem))} - {""} for path, well in wells]
    matches: dict[tuple[bool, int], tuple[Path, WellTable]] = {}
    for path, tables, target in attachments:
        paths = files
        indices = [index for index, keys in enumerate(well_keys) if normalize_identifier(target) in keys]
        if target:
            paths = [wells[index][0] for index in indices] or match_files(target, files)[0]
        indices = indices or [index for index, (log_path, _) in enumerate(wells) if log_path in paths]
        default = [KIND_WORDS.sub("", path.stem.lower())]
        keyed = [({*map(normalize_identifier, table.identifiers or default)}, table) for table in tables]
        pairs = []
        for index in indices:
            uwi = normalize_identifier(wells[index][1].source.uwi) or None
            by_name = [(index, table) for keys, table in keyed if keys & well_keys[index]]
            pairs += [(index, table) for keys, table in keyed if uwi in keys] or by_name
        is_single = len(tables) == len(indices) == len(paths) == 1
        if not pairs and is_single and (target or not tables[0].identifiers):
            pairs = [(indices[0], tables[0])]
        if indices and not pairs:
            example = format_example(path, wells[indices[0]][0].name)
            stated = format_list([table.identifiers[-1] for table in tables if table.identifiers])
            names = format_list([wells[index][1].well.name for index in indices])
            cause = f"{path.name} names {stated or 'no well'}, and the logs are of {names}."
            raise ValueError(f"{cause} Add a column of these names, or name its log file, as in {example}.")
        for index, table in pairs:
            if (previous := matches.setdefault((bool(target), index), (path, table)))[1] is not table:
                name = wells[index][1].well.name
                raise ValueError(f"{name} has a table in {previous[0]} and another in {path}. Give only one.")
    # Sorted, so that a file whose well was named takes precedence.
    return {index: matches[is_named, index] for is_named, index in sorted(matches)}


def apply_survey(reading: Reading, survey: WellTable, file_name: str) -> tuple[Reading, Curve]:
    """Return `reading` with the TVD of `survey` in place of any other, and that TVD as a curve to export."""
    well, unit = reading.well, reading.well.depth_unit
    metres, elevation = compute_tvdss(survey, well.logs.index.to_numpy(), unit, reading.elevation)
    tvdss = pd.Series(convert_depth(unit, metres).round(4), well.logs.index)
    label = "TVDSS" + get_unused_suffix(["TVDSS"], reading.source.headings)
    checks = [check for check in well.checks if "TVD" not in check.text]
    if blank_count := tvdss.isna().sum():
        checks.append(Check(f"{file_name} does not reach {blank_count:,} of the depths, which have no TVD."))
    if reading.elevation and abs(elevation - reading.elevation) > 1:
        elevations = f"{elevation:.1f} m in {file_name}, but {reading.elevation:.1f} m in the log"
        checks.append(Check(f"The datum is at {elevations}."))
    note = f"TVD is from {file_name} by minimum curvature, with the datum {elevation:.1f} m above sea level."
    logs = well.logs.assign(TVD=tvdss * get_length_factor(unit))
    well = replace(well, logs=logs, checks=tuple(checks), report=f"{well.report}\n{note}")
    reading = reading._replace(well=well, selected_columns={**reading.selected_columns, "TVD": label})
    return reading, (Heading(label, unit, "True vertical depth below sea level, from the survey"), tvdss)
