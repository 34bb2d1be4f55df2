"""A CSV file of results that users edit in a spreadsheet. Cells in their own columns are kept as text, exactly."""

import contextlib
import csv
import io
import re
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

import pandas as pd

from utils.files import decode_text, escape_formula, unescape_formula
from utils.wells.file_scan import SIGNATURE
from utils.workflow.output import OutputDirectory

type Row = dict[str, Any]
NUMERIC_COLUMN = re.compile(r"depths|held-out samples|median .*|.*\)")


class ResultTable:
    """The `rows` of the file `stem`.csv in `directory`. Any column not in `generated_columns` is the user's."""

    def __init__(self, directory: OutputDirectory, stem: str, generated_columns: Sequence[str]) -> None:
        self.directory, self.generated_columns = directory, generated_columns
        (self.path,) = directory.allocate_paths(stem, [".csv"])
        self.rows: list[Row] = []
        self._titles: list[list[str]] = []
        self._columns: list[str] = []
        if self.path.exists():
            try:
                self.path.open("ab").close()
            except OSError as error:  # Excel locks the file that it shows
                raise OSError(f"{self.path} cannot be written ({error.strerror}). Is it open?") from None
            self._parse_text(decode_text(self.path.read_bytes()))

    def get_user_cells(self, row: Row) -> Row:
        """Return the cells of `row` in the user's columns."""
        return {name: cell for name, cell in row.items() if name not in self.generated_columns}

    def stage_rows(self, rows: Sequence[Row]) -> None:
        """Stage the file with these `rows`. Existing columns keep their order."""
        rows = [row | {"origin": SIGNATURE} for row in rows]
        new = {name for row in rows for name in row}.difference(self._columns)
        added = [name for name in dict.fromkeys(chain(self.generated_columns, *rows)) if name in new]
        index = self._columns.index("note") if "note" in self._columns else len(self._columns)
        columns = [*self._columns[:index], *added, *self._columns[index:]]
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerows([*self._titles, [name.rstrip("\0") for name in columns]])
        writer.writerows([self._format_cell(name, row.get(name)) for name in columns] for row in rows)
        self.directory.stage_files({self.path: text.getvalue().encode("utf-8-sig", "replace")})

    def _parse_text(self, text: str) -> None:
        """Find the header under any delimiter. If there is none, the file is replaced and backed up."""
        for delimiter in ",;\t|":
            with contextlib.suppress(csv.Error, StopIteration):
                lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
                start = next(index for index, line in enumerate(lines) if "output" in line)
                self._titles = [line for line in lines[:start] if not "".join(line).startswith("sep=")]
                for name, *_ in zip_longest(*lines[start:], fillvalue=""):
                    while name in self._columns:  # repeated and blank headings need distinct keys
                        name += "\0"
                    self._columns.append(name)
                for line in filter(any, lines[start + 1 :]):
                    cells = zip(self._columns, line, strict=False)
                    self.rows.append({name: self._parse_cell(name, cell) for name, cell in cells if cell})
                return

    def _parse_cell(self, name: str, cell: str) -> object:
        if name not in self.generated_columns:
            return cell
        if NUMERIC_COLUMN.fullmatch(name) and re.fullmatch(r"-?\d+([.,]\d+)?", cell):
            return int(cell) if cell.isdecimal() else float(cell.replace(",", "."))
        return unescape_formula(cell)

    def _format_cell(self, name: str, cell: Any) -> object:
        if isinstance(cell, str):
            return escape_formula(cell) if name in self.generated_columns else cell
        return "" if pd.isna(cell) else cell
