"""Open a field of wells: the public ones, the simulated ones, or a user's own."""

import html
import re
import sys
from functools import partial
from pathlib import Path

from utils.wells import sources
from utils.wells.file_scan import (
    BatchOverrides,
    find_files,
    read_scanned_files,
    resolve_file_overrides,
    well_files,
)
from utils.wells.reading import ReadError, read
from utils.wells.simulated import simulated_field
from utils.wells.well import Field, LazyWells, Well

# After the well's number: letters for a sidetrack or re-entry, then a branch (Y1) or technical sidetrack (T2, S1).
BORE_SUFFIX = r"(?i)(?<=\d)[ _-]?([A-Z]{1,2}|[A-Z]{0,2}[ _-]?([RSTY]\d+H?[ _-]?)+)( S?T\d+)?$"


def open_field() -> Field:
    """Open the real wells, which are downloaded on first use; or, with a notice, the simulated field.

    A field is all real or all simulated. If only `rare_rock` is unavailable, that role is empty, with a notice.

    Returns
    -------
    Field

    Examples
    --------
    >>> len(open_field().blind) >= 2
    True
    """
    try:
        return _open_real_field(optional=("rare_rock",))
    except sources.WellsUnavailable as reason:
        _show_warning("The real wells could not be opened, so what follows runs on SIMULATED wells.", reason)
        return simulated_field()


def real_field() -> Field:
    """Open the real wells, or raise `WellsUnavailable` where `open_field` would show a notice.

    Returns
    -------
    Field

    Examples
    --------
    >>> try:
    ...     field = real_field()
    ... except sources.WellsUnavailable:
    ...     field = simulated_field()
    """
    return _open_real_field(optional=())


def _open_real_field(optional: tuple[str, ...]) -> Field:
    core = sources.select_by_role(*sources.CORE_ROLES)
    if sources.is_offline():
        sources.fetch(core)
    elif all(
        sources.find_missing(files) for files in map(sources.select_by_role, sources.CORE_ROLES) if files
    ):
        sources.fetch(sources.find_missing(core)[:1])  # one file shows whether the server is reachable
    wells_by_source: dict[sources.Source, Well] = {}
    training, blind, washout, other_basin, rare_rock = (
        LazyWells(
            len(sources.select_by_role(role)), partial(_read_role, role, wells_by_source, role in optional)
        )
        for role in (*sources.CORE_ROLES, "rare_rock")
    )
    return Field(training, blind, washout, other_basin, rare_rock=rare_rock)


def _read_role(role: str, wells_by_source: dict[sources.Source, Well], optional: bool) -> list[Well]:
    """Read the wells of `role`. A well with two roles is read once, and is the same object in both."""
    files = sources.select_by_role(role)
    try:
        paths = sources.fetch(files)
    except sources.WellsUnavailable as reason:
        if optional:
            _show_warning(f"The {role} wells could not be opened, so what follows runs WITHOUT them.", reason)
            return []
        raise sources.WellsUnavailable(
            f"The {role} wells could not be opened. {reason} To go on without real wells, start again from "
            "`field = wells.simulated_field()`."
        ) from None
    for source, path in zip(files, paths, strict=True):
        if source not in wells_by_source:
            wells_by_source[source] = read(path)
    return [wells_by_source[source] for source in files]


def field_from_folder(
    folder: str | Path, *, curves: BatchOverrides | None = None, units: BatchOverrides | None = None
) -> Field:
    """Read a directory of your own wells, and assign them the roles that the chapters use.

    Of the wells with both sonic logs, in order of name, the last and every fourth before it are blind, with their
    sidetracks, and the rest are for training. Any well that is not blind is a `washout` well if it has a caliper, and
    `rare_rock` if it has DTC but no DTS.

    Parameters
    ----------
    folder : str or Path
        Searched recursively. Files that are not logs are listed and skipped.
    curves, units : mapping, optional
        As for `read`, for files that are ambiguous; or by file, as in `units={"a.csv": {"DEPTH": "ft"}}`.

    Returns
    -------
    Field

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     simulated_field().training[0].logs.rename_axis("DEPTH (m)").to_csv(f"{directory}/A-1.csv")
    ...     field_from_folder(directory)
    <Field of real wells: 1 training, 0 blind, 1 washout, 0 other_basin, 0 rare_rock>
    """
    if not (folder := Path(folder).expanduser()).exists() and not any(map(Path.exists, well_files(folder))):
        raise FileNotFoundError(f"There is no directory {folder.resolve()}. Check its spelling.")
    scan, wells = find_files(folder), []
    for _, readings in read_scanned_files(scan, resolve_file_overrides(scan, curves, units)):
        if isinstance(readings, ReadError):
            raise readings
        wells += [reading.well for reading in readings]
    if not wells:
        raise ValueError(" ".join([f"{folder} holds no well files.", *scan.describe_skipped()]))
    print(*scan.describe_skipped(), sep="\n", end="\n" * bool(scan.skipped))
    sonic_wells = [well for well in wells if _has_curves(well, "DTC", "DTS")]
    families = sorted({bore_family(well.name) for well in sonic_wells})
    blind_families = families[::-4] if len(families) > 1 else []
    blind = [well for well in sonic_wells if bore_family(well.name) in blind_families]
    remaining = [well for well in wells if bore_family(well.name) not in blind_families]
    return Field(
        training=[well for well in remaining if well in sonic_wells],
        blind=blind,
        washout=[well for well in remaining if _has_curves(well, "CALI")],
        rare_rock=[well for well in remaining if _has_curves(well, "DTC") and well not in sonic_wells],
    )


def bore_family(name: str) -> str:
    """Return the name that a well shares with its sidetracks, to use as its group in cross-validation.

    Parameters
    ----------
    name : str
        A wellbore's name.

    Examples
    --------
    >>> bore_family("34/5-1 A"), bore_family("34/5-1 S"), bore_family("Proteus 1 ST2"), bore_family("Well A")
    ('34/5-1', '34/5-1', 'Proteus 1', 'Well A')
    >>> bore_family("15/9-19 BT2"), bore_family("34/10-C-4 AT2"), bore_family("31/2-K-11 AY1H")
    ('15/9-19', '34/10-C-4', '31/2-K-11')
    """
    return re.sub(BORE_SUFFIX, "", name.strip())


def _has_curves(well: Well, *curves: str) -> bool:
    return bool(well.logs.reindex(columns=curves).notna().all(axis=1).any())


def _show_warning(headline: str, reason: Exception) -> None:
    ipython = sys.modules.get("IPython")
    if ipython is None or ipython.get_ipython() is None:
        print(headline, reason, file=sys.stderr)
        return
    details = re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(str(reason)))
    notice = (
        '<div role="alert" style="border: 3px solid #D55E00; background: #FFF4E5; color: #222; padding: 0.8em 1em">'
        f'<p style="font-size: 1.25em; margin: 0 0 0.4em"><b>⚠ {headline}</b></p>'
        "Everything works, but your figures and scores will differ from those that the text gives for the real "
        f"wells.<br><b>Cause and remedy.</b> {details} Then restart the notebook.</div>"
    )
    ipython.display.display(
        {"text/html": notice, "text/plain": f"{headline} {reason}"}, raw=True, metadata={"workbook": "notice"}
    )
