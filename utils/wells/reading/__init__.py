"""Reading well logs from LAS, DLIS, text, Excel and Parquet files.

A module for each format turns a file into a `Source`, which has its columns unchanged. `standard` turns that into a
`Well`. Where a file is ambiguous, the column stays in the extras or the file is refused: nothing is guessed.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from utils.files import decode_text
from utils.wells.checks import Check, Override, ReadError, format_list
from utils.wells.reading import delimited, dlis, excel, las, parquet, tables
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.source import SPLIT_ADVICE, Choices, Source, check_size
from utils.wells.reading.standard import Reading, standardize_source
from utils.wells.well import Well

__all__ = ["SUFFIXES", "Check", "Override", "ReadError", "Reading", "read", "read_all", "read_cells"]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".prn")
SUFFIXES = (".las", ".dlis", *TEXT_SUFFIXES, *excel.SUFFIXES, ".parquet")
BINARY_READERS = {".dlis": dlis.read_dlis, ".parquet": parquet.read_parquet}
BINARY_READERS |= dict.fromkeys(excel.SUFFIXES, excel.read_excel)
CONVERT_FIRST = {
    ".lis": "Export its curves as LAS, from your log software or with dlisio.",
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or as CSV."),
    **dict.fromkeys((".zip", ".gz", ".7z", ".rar"), "Unpack it first."),
}


def read(
    path: str | Path,
    *,
    curves: Choices | None = None,
    units: Mapping[str, str] | None = None,
    default_curves: Choices | None = None,
    default_units: Mapping[str, str] | None = None,
) -> Well:
    """Read one well from a LAS, DLIS, CSV or other text, Excel or Parquet file.

    Parameters
    ----------
    path : str or Path
        The file.
    curves : dict, optional
        The column to use for a standard curve, ``DEPTH`` or ``WELL``, as in ``{"DTC": "DT4P"}``, or None for none.
    units : dict, optional
        The unit of a curve, whatever the file states, as in ``{"DEPTH": "ft", "DTC": "us/m"}``.
    default_curves, default_units : dict, optional
        The same, for a directory of files. They apply only where a file is ambiguous, and never overrule it.

    Returns
    -------
    Well
        The logs in standard units against depth in metres. Its ``report`` lists each choice, conversion and loss.

    Raises
    ------
    ReadError
        If the file is unreadable or ambiguous, or holds several wells.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = Path(directory, "A-1.csv")
    ...     _ = path.write_text("Depth (ft);TNPH (%)\\n5000;25\\n5000,5;-999\\n")
    ...     well = read(path)
    >>> well, well.logs["NPHI"].tolist()
    (<Well A-1: 1524-1524 m, NPHI>, [0.25, nan])
    """
    wells = read_all(
        path, curves=curves, units=units, default_curves=default_curves, default_units=default_units
    )
    if len(wells) > 1:
        names = format_list([well.name for well in wells], 20)
        raise ReadError(f"{Path(path).name} holds {len(wells)} wells: {names}. Use read_all to get them all.")
    return wells[0]


def read_all(
    path: str | Path,
    *,
    curves: Choices | None = None,
    units: Mapping[str, str] | None = None,
    default_curves: Choices | None = None,
    default_units: Mapping[str, str] | None = None,
) -> list[Well]:
    """Read every well in a file.

    Parameters
    ----------
    path, curves, units, default_curves, default_units
        As for :func:`read`.

    Returns
    -------
    list of Well
        One for each name in a well column, each Excel sheet of logs, and each well in a DLIS file.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = Path(directory, "field.csv")
    ...     _ = path.write_text("WELL,DEPTH (m),GR\\nA-1,1500,60\\nB-2,1800,75\\n")
    ...     read_all(path)
    [<Well A-1: 1500-1500 m, GR>, <Well B-2: 1800-1800 m, GR>]
    """
    defaults = {"default_curves": default_curves, "default_units": default_units}
    return [reading.well for reading in read_with_sources(path, curves=curves, units=units, **defaults)]


def read_with_sources(path: str | Path, **options: Mapping | None) -> list[Reading]:
    """Like `read_all`, but each well comes with its file's own columns and header."""
    path = Path(path).expanduser()
    try:
        overrides = Overrides.parse(options)
        return _standardize_sources(_read_sources(path, overrides), overrides, path.name)
    except ReadError as error:
        refusal, location = error, error.where or path.name
    except MemoryError:
        cause = "there is not enough free memory to read it, which takes up to five times its size."
        refusal, location = ReadError(f"{cause} Close other programs. {SPLIT_ADVICE}"), path.name
    except FileNotFoundError:
        refusal, location = ReadError("there is no such file or directory."), str(path)
    except OSError as error:
        refusal, location = ReadError(f"it cannot be opened ({error.strerror or error})."), str(path)
    refusal.where = location
    raise refusal.with_traceback(None) from None


def read_cells(path: Path) -> dict[str, list[list[str]]]:
    """Read a small text or Excel file as rows of stripped cells, by sheet name. A text file is one sheet."""
    check_size(path.stat().st_size)
    if path.suffix.lower() in excel.SUFFIXES:
        sheets = excel.read_sheets(path)
    else:
        sheets = {path.stem: delimited.split_small_text(decode_text(path.read_bytes()))}
    return {key: [[excel.format_cell(cell).strip() for cell in row] for row in sheets[key]] for key in sheets}


def describe_unsupported_format(path: Path) -> str:
    """Return what to do about a file whose format is not read, or "" if it is supported."""
    if (suffix := path.suffix.lower()) in CONVERT_FIRST:
        return f"The {suffix} format is not supported. {CONVERT_FIRST[suffix]}"
    return "" if suffix in SUFFIXES else f"Logs are read from files that end in {' '.join(SUFFIXES)}."


def _read_sources(path: Path, overrides: Overrides) -> list[Source]:
    suffix, byte_count = path.suffix.lower(), path.stat().st_size
    if path.is_dir():
        raise ReadError("it is a directory. Give the files in it.")
    if advice := describe_unsupported_format(path):
        raise ReadError(f"it was not read. {advice}", no_logs=suffix not in CONVERT_FIRST)
    check_size(byte_count)
    if suffix in BINARY_READERS:
        return BINARY_READERS[suffix](path, overrides)
    content = decode_text(path.read_bytes()).encode()
    content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content
    if suffix == ".las" or re.search(rb"(?im)^[ \t]*~V", content[:10_000]):
        return las.read_las(content, path.stem, overrides)
    grid = delimited.split_text(content, overrides)
    del content  # so that a large file and its numbers are not in memory together
    return tables.parse_grid(grid, path.stem, overrides)


def _standardize_sources(sources: list[Source], overrides: Overrides, file_name: str) -> list[Reading]:
    """Standardize each source. Where one well's unit is ambiguous, the other wells of its table may agree on it."""
    readings, deferred = {}, {}
    for index, source in enumerate(sources):
        source.units = source.units or overrides.units
        try:
            readings[index] = standardize_source(source, overrides.default_units)
        except ReadError:
            if len(sources) == 1:
                raise
            deferred[index] = source
    for index, source in deferred.items():
        siblings = [other for other in readings.values() if other.source.headings is source.headings]
        units: dict[str, set[str]] = {}
        for reading in siblings:
            for curve, label in reading.selected_columns.items():
                units.setdefault(curve, set()).update([reading.units[label]] if label else [])
        agreed = {curve: names.pop() for curve, names in units.items() if len(names) == 1}
        try:
            readings[index] = standardize_source(source, {**agreed, **overrides.default_units})
        except ReadError as error:
            error.where = f"{file_name}, well {source.name}"
            raise
    return [readings[index] for index in range(len(sources))]
