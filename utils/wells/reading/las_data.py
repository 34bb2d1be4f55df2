"""The data rows of a LAS file. They are parsed here because lasio silently shifts columns when a row is short."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from utils.wells.checks import ReadError
from utils.wells.reading.cells import parse_columns
from utils.wells.reading.las_sections import Section
from utils.wells.reading.source import Notes, check_shape, report_ragged_rows

type Row = list[str]
DELIMITERS = {"COMMA": ",", "TAB": "\t"}
QUOTED_OR_WORD = re.compile(r'"([^"]*)"|(\S+)')
RUN_ON_NUMBER = re.compile(r"(\.\d+)(?=-\d+\.)")  # a number that touches a wide negative one after it
SAMPLE_LINES = 50  # enough to detect wrapped rows
MAX_RAGGED_LINES = 1000  # above this and 5% of the lines, the file is refused whatever follows
BATCH_CELLS = 500_000  # held as Python strings, which need ten times the memory


def read_data_section(
    section: Section, labels: list[str], numeric: Collection[str], version: dict[str, str], notes: Notes
) -> tuple[pd.DataFrame, list[str]]:
    """Return `section` as a table, and the lines that do not have one value for each of `labels`."""
    width, is_wrapped = len(labels), version.get("WRAP", "").startswith("Y")
    sample = [line for _, line in islice(section.iter_rows(), SAMPLE_LINES)]
    delimiter = DELIMITERS.get(version.get("DLM", ""))
    if delimiter and not any(delimiter in line.strip() for line in sample[:5]):
        delimiter = None
    widths = [len(_split_line(line, width, is_wrapped, delimiter)) for line in sample]
    if is_wrapped := (is_wrapped or widths[0] == 1) and max(widths) < width:
        notes.append("Joined the wrapped lines of each depth.")
    else:
        check_shape(section.line_count, width)
        if (values := _load_numbers(section, delimiter)).shape[1] == width:
            return pd.DataFrame(values, columns=labels, copy=False), []

    ragged: dict[str, str] = {}

    def iter_full_rows() -> Iterator[Row]:
        for number, line in section.iter_rows():
            if len(cells := _split_line(line, width, False, delimiter)) == width:
                yield cells
            elif len(ragged) <= max(MAX_RAGGED_LINES, section.line_count // 20):
                ragged[f"line {number} has {len(cells)}"] = line
            else:
                return

    lines = ((number, _split_line(line, width, True, delimiter)) for number, line in section.iter_rows())
    columns = _transpose_rows(_unwrap_lines(lines, width) if is_wrapped else iter_full_rows(), width)
    if ragged:
        notes.append(report_ragged_rows(list(ragged), len(columns[0]), width))
    cells = {label: columns.pop(0) for label in labels}
    return parse_columns(cells, numeric, notes, decimal="either"), list(ragged.values())


def _load_numbers(section: Section, delimiter: str | None) -> np.ndarray:
    """The fast path, for one full row of numbers on each line. The result is empty for any other section."""
    lines = section.iter_lines()
    if section.content.find(b"#", section.start, section.stop) >= 0:
        # Only whole lines are comments: cut at its #, the Windows NaN "1.#QNAN" would be read as 1.
        lines = (line for line in lines if "#" not in line or not line.lstrip().startswith("#"))
    try:
        return np.loadtxt(lines, comments=None, delimiter=delimiter, ndmin=2)
    except ValueError:
        return np.empty((0, 0))


def _transpose_rows(rows: Iterator[Row], width: int) -> list[pa.ChunkedArray]:
    batches: list[list[pa.Array]] = []
    while batch := list(islice(rows, 1 + BATCH_CELLS // width)):
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
        check_shape(sum(len(columns[0]) for columns in batches), width)
    return [pa.chunked_array([columns[index] for columns in batches], pa.string()) for index in range(width)]


def _split_line(line: str, width: int, is_wrapped: bool, delimiter: str | None) -> Row:
    if delimiter:
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
        if not cells[-1].strip() and (is_wrapped or len(cells) == width + 1):
            cells.pop()
        if len(cells) == width or delimiter == ",":
            return cells
    if '"' in line:
        return [quoted or word for quoted, word in QUOTED_OR_WORD.findall(line)]
    line = line.partition(" # ")[0]
    cells = line.split()
    if not cells or (len(cells) == width and not cells[0].endswith((",", ";"))):
        return cells
    if is_wrapped:
        return RUN_ON_NUMBER.sub(r"\1 ", line).split() if "-" in line else cells
    for separator in "\t;,":
        # Decimal commas could also give the right count, but they leave spaces inside the cells.
        if line.count(separator) == width - 1 and not (separator == "," and re.search(r"\d\s+[-\d]", line)):
            return line.split(separator)
    if len(cells := RUN_ON_NUMBER.sub(r"\1 ", line).split()) <= width:
        return cells
    # Adjacent words are one value, such as a formation's name.
    groups = groupby(cells, key=lambda cell: cell[0].isalpha() and cell.lower() != "nan")
    return [cell for is_word, group in groups for cell in ([" ".join(group)] if is_word else group)]


def _unwrap_lines(lines: Iterable[tuple[int, Row]], width: int) -> Iterator[Row]:
    """Join lines into rows. A row must end at a line end, and start with a lone depth if the first row does."""
    lines = iter(lines)
    start, first = next(lines)
    row: Row = []
    for number, cells in chain([(start, first)], lines):
        if not row and len(first) == 1 and len(cells) > 1:
            row = cells
            break
        start = start if row else number
        row += cells
        if len(row) > width:
            break
        if len(row) == width:
            yield row
            row = []
    if row:
        cause = f"the wrapped row that starts at line {start} lacks one value for each of the {width} curves."
        raise ReadError(f"{cause} Add the missing nulls, or remove that row.")
