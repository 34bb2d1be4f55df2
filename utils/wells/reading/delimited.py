"""Text tables with commas, semicolons, tabs, bars or spaces between the cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv

from utils.wells.checks import ReadError
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.source import check_shape, report_ragged_rows
from utils.wells.reading.tables import MAX_HEADER_ROWS, Grid, build_no_header_error, find_header

type NumberedRows = list[tuple[list[str], int]]  # each row, with the number of the line on which it ends
NUMBERS = re.compile(r"\s*(?:[-+]?\.?\d[\d.,eE+-]*\s+)+[-+]?\.?\d[\d.,eE+-]*\s*")
SPACED_NAME = re.compile(r'"[^"]*"|[^\s(\[]+(?: ?[(\[][^)\]]*[)\]])?|\S+')


def split_text(content: bytes, overrides: Overrides) -> Grid:
    """Split UTF-8 `content` into cells, with the separator that yields the most known column names."""
    raw_lines = list(islice(io.BytesIO(content), 2 * MAX_HEADER_ROWS))
    lines = [line.decode().rstrip("\n") for line in raw_lines]
    tops = {separator: _split_lines(lines, separator, MAX_HEADER_ROWS) for separator in ",;\t|"}
    headers = {separator: find_header([row for row, _ in top], overrides) for separator, top in tops.items()}
    if max(headers.values())[0] < 2:
        top = _split_spaced_lines(lines[:MAX_HEADER_ROWS])
        name_count, header = find_header([row for row, _ in top], overrides)
        data_lines = lines[header + 1 : header + 5] if name_count else lines
        if name_count > 2 or any(map(NUMBERS.fullmatch, data_lines)):
            tops[" "], headers[" "] = top, (name_count, header)
    separator, (name_count, header) = max(headers.items(), key=lambda item: item[1][0])
    if not name_count:
        raise build_no_header_error([row for top in zip(*tops.values(), strict=False) for row, _ in top])

    rows = [row for row, _ in tops[separator]]
    width = _count_columns(rows[header], rows[header + 1 :])
    start = sum(map(len, raw_lines[: tops[separator][header][1]]))
    check_shape(content.count(b"\n", start), width)
    if separator == " ":
        content, start = _replace_spaces_with_tabs(content, start), 0
    grid = Grid(rows[: header + 1], [], [], decimal="," if separator == ";" else "")
    _read_columns(grid, content, start, separator.replace(" ", "\t"), width)
    return grid


def split_small_text(text: str) -> list[list[str]]:
    """Split a table with unknown column names, with the first separator that most of its lines contain."""
    lines = text.splitlines()
    data_lines = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    for separator in "\t;|,":
        if 2 * sum(separator in line.strip() for line in data_lines) > len(data_lines):
            return [row for row, _ in _split_lines(lines, separator)]
    return [[cell.strip('"') for cell in SPACED_NAME.findall(line)] for line in lines]


def _split_lines(lines: list[str], separator: str, max_rows: int | None = None) -> NumberedRows:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        return [(row, reader.line_num) for row in islice(reader, max_rows)]
    except csv.Error as error:
        raise ReadError(f"it is not a table of text ({error}).", no_logs=True) from error


def _split_spaced_lines(lines: list[str]) -> NumberedRows:
    """Split at spaces. A column name may be followed by a unit, or contain single spaces."""
    widths = Counter(len(line.split()) for line in lines if NUMBERS.fullmatch(line))
    width, rows = max(widths, key=widths.__getitem__, default=0), []
    for number, line in enumerate(lines, start=1):
        splits = SPACED_NAME.findall(line.lstrip("# ")), re.split(r"\s{2,}|\t", line.strip("# "))
        cells = next((cells for cells in splits if len(cells) == width), splits[0])
        rows.append(([cell.strip('"') for cell in cells], number))
    return rows


def _replace_spaces_with_tabs(content: bytes, start: int) -> bytes:
    lines, output = io.BytesIO(content), io.BytesIO()
    lines.seek(start)
    for line in lines:
        output.write(b"\t".join(re.findall(rb'"[^"]*"|\S+', line) if b'"' in line else line.split()) + b"\n")
    return output.getvalue()


def _count_columns(names: list[str], rows: list[list[str]]) -> int:
    """Return the number of cells per row, given that the names or the data may have a trailing separator."""
    widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=widths.__getitem__, default=len(names))
    surplus = names[width:] + [cell for row in rows if len(row) == width for cell in row[len(names) :]]
    return len(names) if "".join(surplus).strip() else width


def _read_columns(grid: Grid, content: bytes, start: int, separator: str, width: int) -> None:
    """Fill `grid` with the columns of text from byte `start`, and with the rows of another width."""
    ragged: list[tuple[str, int]] = []
    invalid_numbers = []

    def skip_row(row: InvalidRow) -> str:
        invalid_numbers.append(row.number)
        if row.text.strip(f"{separator} \t\x1a"):
            grid.text_rows.setdefault(row.number - len(invalid_numbers), row.text)
            ragged.extend((line, row.actual_columns) for line in row.text.splitlines() if line[:1] != "#")
        return "skip"

    has_quotes = content.find(b'"', start) >= 0
    if has_quotes and b' "' in content:  # Arrow needs a quote to start its cell
        content, start = re.sub(f'(?<=[{separator}]) +"'.encode(), b'"', content[start:]), 0
    names = [str(index) for index in range(width)]
    try:
        grid.columns = read_csv(
            pa.BufferReader(pa.py_buffer(content).slice(start) if start < len(content) else b"\n"),
            ReadOptions(column_names=names, use_threads=False),
            ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_row),
            ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid as error:
        raise ReadError(f"its rows cannot be separated. Is a quotation mark left open? ({error})") from error
    whole_row = rf"\n([^\n{separator}]*[{separator}]){{{min(width - 1, 100)}}}"
    matches = (pc.any(pc.match_substring_regex(cells, whole_row)).as_py() for cells in grid.columns)
    if has_quotes and any(matches):
        raise ReadError("a quotation mark is left open, so one cell holds whole rows. Close or remove it.")
    if ragged:
        locations = [f"'{line[:60]}' has {count}" for line, count in ragged]
        grid.notes.append(report_ragged_rows(locations, len(grid.columns[0]), width))
        grid.ragged_rows = [line for line, _ in ragged]
