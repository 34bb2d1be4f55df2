"""Excel workbooks, read with calamine."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc
lazy import python_calamine as calamine

from utils.wells.checks import ReadError
from utils.wells.reading import tables
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.runs import has_logs
from utils.wells.reading.source import HeaderItem, Source, check_size

SUFFIXES, STYLES_PATH = (".xlsx", ".xlsm"), "xl/styles.xml"
STYLED_CELL = rb' s="(?:%s)"(?: t="n")?>(?:<f[^<]*(?:</f>)?)?<v>([-+\d.eE]+)</v>'
TEXT_CELL = b' t="str"><v>%.12g%%</v>'
MAX_EMPTY_CELLS = 3_000_000  # calamine allocates 32 bytes for each cell between a sheet's corners
CHUNK_ROWS = 1000  # a chunk with only numbers is formatted by Arrow, which is far faster than Python
WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')  # one with a value, beyond column Z


def read_excel(path: Path, overrides: Overrides) -> list[Source]:
    """Return the wells on every sheet that has a table of logs."""
    sheets = read_sheets(path)
    tops = {title: rows[: tables.MAX_HEADER_ROWS] for title, rows in sheets.items()}
    tops = {title: [[*map(format_cell, row)] for row in rows] for title, rows in tops.items()}
    items = {title: _parse_header_sheet(top) for title, top in tops.items()}
    headers = {title: tables.find_header(top, overrides) for title, top in tops.items() if not items[title]}
    header_rows = {title: index for title, (name_count, index) in headers.items() if name_count}
    if not header_rows:
        raise tables.build_no_header_error([row for top in tops.values() for row in top[:10]])
    # A sheet of formation tops has depths too, but no logs.
    titles = [t for t in header_rows if has_logs(tables.parse_headings(tops[t][header_rows[t]]), overrides)]
    titles = titles or [*header_rows]
    skipped = [f"Skipped sheet {title!r}, which has no logs." for title in headers if title not in titles]
    header_items = [item for title in items for item in items[title] if len(titles) == 1 or not item.value]
    sources = []
    for title in titles:
        start = header_rows[title] + 1
        columns = [_format_column(column[1:]) for column in zip(*sheets.pop(title)[start - 1 :], strict=True)]
        grid = tables.Grid(tops[title][:start], columns, [*skipped], items=header_items)
        sources += tables.parse_grid(grid, title if len(titles) > 1 else path.stem, overrides)
    return sources


def read_sheets(path: Path) -> dict[str, list[list]]:
    """Return the rows of each worksheet, with None for an empty cell."""
    try:
        with calamine.CalamineWorkbook.from_filelike(_prepare_archive(path)) as book:
            names = [tab.name for tab in book.sheets_metadata if tab.typ == calamine.SheetTypeEnum.WorkSheet]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            return {sheet.name: sheet.to_python(preserve_errors=True, empty_as_none=True) for sheet in sheets}
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, calamine.CalamineError) as error:
        cause = f"it is not an Excel workbook, or is damaged or password-protected ({error})."
        raise ReadError(f"{cause} Save it again as .xlsx.") from error


def format_cell(value: object) -> str:
    """Format a typed cell as text. A fourth decimal keeps 1.234 from being parsed as 1234."""
    text = "" if value is None else str(getattr(value, "value", value))
    return text.removesuffix(".0") + "0" * (text[-4:-3] == ".") if isinstance(value, float) else text


def _format_column(values: Sequence) -> pa.ChunkedArray:
    chunks = []
    for start in range(0, len(values), CHUNK_ROWS):
        chunk = values[start : start + CHUNK_ROWS]
        if {*map(type, chunk)} <= {float, type(None)} and max(filter(None, chunk), default=0) < 1e10:
            text = pa.array(chunk, pa.float64()).cast(pa.string()).fill_null("")
            has_three_decimals = pc.equal(pc.utf8_slice_codeunits(text, -4, -3), ".")
            chunks.append(pc.if_else(has_three_decimals, pc.binary_join_element_wise(text, "0", ""), text))
        else:
            chunks.append(pa.array(map(format_cell, chunk), pa.string()))
    return pa.chunked_array(chunks, pa.string())


def _parse_header_sheet(rows: list[list[str]]) -> list[HeaderItem]:
    """Parse a sheet that lists mnemonics with their units, as lasio writes beside the curves."""
    names = [re.sub("curve|name", "mnemonic", cell.lower().rstrip("s ")) for cell in next(iter(rows), [])]
    if not {"mnemonic", "unit"} <= {*names} or "depth" in names:
        return []
    records = [dict(zip(names, row, strict=True)) for row in rows[1:]]
    keys = ("mnemonic", "unit", "value", "description")
    return [HeaderItem(*(record.get(key, "") for key in keys)) for record in records]


def _prepare_archive(path: Path) -> io.BytesIO:
    """Check each sheet's extent, and turn percent-formatted cells into text, as calamine ignores formats."""
    output = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(output, "w") as copy:
        check_size(sum(member.file_size for member in archive.infolist()))
        styles = STYLES_PATH in archive.namelist() and _list_percent_styles(archive.read(STYLES_PATH))
        for name in dict.fromkeys(archive.namelist()):
            xml = archive.read(name)
            if "worksheets/" in name and name.endswith(".xml"):
                _check_extent(xml)
                if styles:
                    xml = re.sub(STYLED_CELL % styles, lambda cell: TEXT_CELL % (100 * float(cell[1])), xml)
            copy.writestr(name, xml)
    output.seek(0)
    return output


def _list_percent_styles(xml: bytes) -> bytes:
    """Return the indices of the cell styles that multiply by 100, as alternatives in a regular expression."""
    root = ElementTree.fromstring(xml)
    codes = {node.get("numFmtId"): node.get("formatCode", "") for node in root.iterfind("{*}numFmts/*")}
    formats = {"9", "10"} | {key for key, code in codes.items() if "%" in re.sub(r'"[^"]*"|\\.', "", code)}
    styles = enumerate(root.iterfind("{*}cellXfs/*"))
    return b"|".join(b"%d" % index for index, style in styles if style.get("numFmtId") in formats)


def _check_extent(xml: bytes) -> None:
    """Raise `ReadError` if an isolated cell would make calamine allocate a huge, mostly empty range."""
    column = max(WIDE_CELL.findall(xml), key=lambda letters: (len(letters), letters), default=b"Z")
    width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))
    last_cell = xml.rfind(b' r="', 0, max(xml.rfind(b"v></"), xml.rfind(b"is></"), 0))
    height = int(match[1]) if (match := re.match(rb' r="[A-Z]*(\d+)', xml[last_cell : last_cell + 20])) else 0
    if width * height > MAX_EMPTY_CELLS + len(xml):
        extent = f"row {height:,}" + (f" and column {column.decode()}" if width > 26 else "")
        raise ReadError(f"a sheet is mostly empty, but extends to {extent}. Delete cells outside the table.")
