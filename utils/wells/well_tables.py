"""Parse the small tables that accompany a well's logs, such as formation tops and deviation surveys."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from utils.wells.checks import ReadError
from utils.wells.reading import read_cells
from utils.wells.reading.cells import mask_blanks, parse_columns
from utils.wells.reading.source import is_null
from utils.wells.reading.units import find_length_units, find_unit

type Cells = list[list[str]]
type Header = tuple[int, dict[str, int]]  # the index of the header row, and the column index of each role

MAX_TABLE_BYTES = 20_000_000
MAX_TITLE_ROWS = 200
MD_PATTERN = r"(md|measureddepth|mdepth|depth?|depthmd|ahd)(b?r?kb|b?rt|df)?"
ID_PATTERNS = {
    "uwi": r"uwb?i|api(no|number|\d+)?|uwiapi",
    "well": r"(well|bore|hole){1,2}(name|id|identifier|no|num|number|label)?",
}
TEXT_ROLES = ("uwi", "well", "name")
UNIT_HEADINGS = ("unit", "units", "uom", "depth unit", "depth_unit")
UNIT = r"(?i:m|ft|feet|met(?:er|re)s?|deg(?:rees?)?|rad(?:ians?)?)"
UNIT_SUFFIX = re.compile(rf"\s*[(\[]([^()\[\]]*)[)\]]$|(?:^|[\s_,.]+|(?<=\d))({UNIT}|[°'])$")
UNIT_TITLE = re.compile(r"(?i)\W*(?:all )?(?:(?:depth|md|top)s?\b.*?(?:\bin|units?)|units?)\b\W*(\w+)")
WELL_TITLE = re.compile(r"(?i)[#\s]*well(?:bore)?(?: name)?\s*[:=]\s*(.+)")


class WellTable(NamedTuple):
    """One well's `rows` and `units` by column role, the `titles` above them, and the well's stated `identifiers`."""

    rows: pd.DataFrame
    units: dict[str, str]
    titles: list[str]
    identifiers: list[str]

    def get_metres(self, role: str, default_unit: str) -> pd.Series:
        """Return a column of lengths in metres. With no unit of its own it has that of MD, or `default_unit`."""
        return self.rows[role] * get_length_factor(self.units[role] or self.units["md"] or default_unit)


def get_length_factor(unit: str) -> float:
    """Return the number of metres in `unit`."""
    if not (match := find_unit("DEPTH", unit)):
        raise ReadError(f"{unit!r} is not a known unit of depth. Write m or ft.")
    return match.factor


def normalize_identifier(identifier: str) -> str:
    """Return a key shared by the spellings of one well name or UWI, including those that spreadsheets produce.

    >>> [normalize_identifier(name) for name in ("NO 15/9-F-04", "15_9_f4", "05-123-45678", "512345678")]
    ['15 9 f 4', '15 9 f 4', '05123456780000', '05123456780000']
    """
    tokens = re.findall(r"[^\W\d_]+|\d+", identifier.casefold().removeprefix("no ").removesuffix(".0"))
    if sum(map(str.isdecimal, compact := "".join(tokens))) >= 9:  # an API number has 10, 12 or 14 digits
        return compact.zfill(len(compact) + len(compact) % 2).ljust(14, "0")
    return " ".join(token.lstrip("0") or "0" for token in tokens)


def find_header(cells: Cells, patterns: Mapping[str, str], required: set[str]) -> Header | None:
    """Find the first row with a heading for every `required` role. `patterns` match lower-case letters and digits."""
    for row_index, row in enumerate(cells[:MAX_TITLE_ROWS]):
        if row[:1] == ["#"] and len(row) > len(next(filter(any, reversed(cells)))):
            del row[0]  # a comment marker, and not the heading of row numbers
        names = [re.sub(r"[\W_]", "", _split_unit(cell)[0].lower()) for cell in row]
        roles: dict[str, int] = {}
        for role, pattern in (ID_PATTERNS | dict(patterns)).items():
            # Beside a column named MD, one named Depth may be vertical.
            for index, name in sorted(enumerate(names), key=lambda item: not re.search("md|meas", item[1])):
                if index not in roles.values() and re.fullmatch(pattern, name):
                    roles.setdefault(role, index)
        if required <= roles.keys() and not any(":" in cell for cell in row):  # which marks a title
            return row_index, roles
    return None


def read_well_tables(path: Path, locate: Callable[[Cells], Header | None], expected: str) -> list[WellTable]:
    """Read a table for each well, from every sheet in which `locate` finds the `expected` columns."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise ReadError(f"it is over the limit of {MAX_TABLE_BYTES // 10**6} MB.")
    sheets = {name: [*map(_normalize_row, cells)] for name, cells in read_cells(path).items()}
    headers = {name: header for name, cells in sheets.items() if (header := locate(cells))}
    tables = []
    for sheet_name, (header_index, roles) in headers.items():
        rows, units = _parse_rows(sheets[sheet_name], header_index, roles)
        titles = [" ".join(row).strip() for row in sheets[sheet_name][: max(header_index, 0)]]
        stated = find_length_units(match[1] for title in titles if (match := UNIT_TITLE.match(title)))
        units["md"] = units["md"] or " and ".join(unit.name for unit in stated)
        names = [match[1] for title in titles if (match := WELL_TITLE.fullmatch(title))]
        names = names or [sheet_name] * (len(headers) > 1)
        # A well's name may be given on its first row only, as with merged cells.
        keys = rows.reindex(columns=[*ID_PATTERNS], fill_value="")
        keys = keys[keys.ne("").any(axis=1)].reindex(rows.index, method="ffill", fill_value="")
        for identifiers, group in rows.groupby([keys[role] for role in ID_PATTERNS], sort=False):
            tables.append(WellTable(group, units, titles, [*filter(None, identifiers)] or names))
    if not tables:
        raise ReadError(f"it has no table with {expected}.")
    return tables


def _parse_rows(
    cells: Cells, header_index: int, roles: Mapping[str, int]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the data rows, indexed by row number, and each numeric column's unit."""
    grid = pd.DataFrame(dict(enumerate(zip_longest(*cells, fillvalue=""))), index=range(1, len(cells) + 1))
    headings = grid.iloc[header_index] if header_index >= 0 else pd.Series("", grid.columns)
    grid = grid.iloc[header_index + 1 :]
    for number in grid.index[grid[0].str.fullmatch(WELL_TITLE)]:
        raise ReadError(f"row {number} starts another well. Name the wells in a column headed Well.")
    depth_units = {cell for cell in grid[roles["md"]] if not _split_unit(cell)[0]}  # in a row of units
    for index in set(grid) - set(roles.values()):
        values = set(grid[index]) - {""}
        if headings[index].lower() in UNIT_HEADINGS and all(find_unit("DEPTH", cell) for cell in values):
            depth_units |= values
    cell_counts = grid.apply(lambda column: column.str.strip("=-").ne("")).sum(axis=1)
    is_comment = grid[0].str.match(r"#(?!\d)")  # but "#2 Sand" is a name
    grid = grid[~is_comment & (cell_counts > 1) & grid.ne(headings).any(axis=1)]
    texts, units = {}, {}
    for role in [role for role in roles if role not in TEXT_ROLES]:
        pairs = [_split_unit(cell) for cell in grid[roles[role]]]  # a row of units splits into "" and a unit
        stated = {_split_unit(headings[roles[role]])[1], *(unit for _, unit in pairs)} - {""}
        stated |= {cell.strip("()[]") for cell in depth_units if cell and role == "md"}
        if len({find_unit("DEPTH", unit) for unit in stated}) > 1:
            raise ReadError(f"its {role.upper()} column states several units: {', '.join(sorted(stated))}.")
        units[role] = min(stated, default="")
        if role == "md" and re.search(r"(?i)tvd|ss|msl", units[role]):
            raise ReadError(f"its depths are in {units[role]}, and measured depth is needed.")
        dotted = [text for text, _ in pairs if role == "md" and units[role] != "km" and "." in text]
        if dotted and all(re.fullmatch(r"[1-9]\.\d{3}", text) for text in dotted):
            raise ReadError("a point in its depths could separate thousands. Write 1200, not 1.200.")
        texts[role] = mask_blanks(pa.array([text for text, _ in pairs], pa.string()))
    rows = parse_columns(dict(texts), list(texts), []).set_axis(grid.index)
    for role, text in texts.items():
        for number in rows.index[rows[role].isna() & text.is_valid().to_numpy(zero_copy_only=False)]:
            raise ReadError(f"{grid[roles[role]][number]!r} in row {number} is not a number.")
    rows = rows.mask(is_null(rows.to_numpy(float)))
    rows = rows.assign(**{role: grid[roles[role]] for role in TEXT_ROLES if role in roles})
    return rows, units


def _normalize_row(row: list[str]) -> list[str]:
    """Normalize the Unicode of `row`, and blank it if it is a spreadsheet's totals row."""
    row = [unicodedata.normalize("NFKC", cell) for cell in row]
    return [] if row and re.fullmatch(r"(?i)totals?:?|sum|average|mean", row[0]) else row


def _split_unit(cell: str) -> tuple[str, str]:
    match = UNIT_SUFFIX.search(cell[:200])
    return (cell[: match.start()], match[1] or match[2] or "") if match else (cell, "")
