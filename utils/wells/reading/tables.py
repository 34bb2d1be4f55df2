"""Finding the column names, the units and the data rows in a table of text cells."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from utils.wells.checks import Check, ReadError, format_count, format_list
from utils.wells.reading import mnemonics
from utils.wells.reading.cells import parse_columns, parse_number
from utils.wells.reading.descriptions import find_described_curves
from utils.wells.reading.header import get_item_value, parse_titles
from utils.wells.reading.mnemonics import classify_heading, identify_mnemonic, list_candidates
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.source import Choices, HeaderItem, Heading, Notes, Source, deduplicate_labels
from utils.wells.reading.units import find_unit, is_blank, is_unit
from utils.wells.reading.well_splitting import split_wells

type Rows = Sequence[Sequence[str]]
MAX_HEADER_ROWS = 200
BRACKETED_UNIT = re.compile(r"(.+?)\s*[(\[{]([^()\[\]{}]*)[)\]}]", re.DOTALL)
NUMBER_AND_UNIT = re.compile(r"\s*(?!-999)[-+]?[\d.,]+\s*([^\d\s.,]\S*|)\s*")
DEPTH_CELL = r"^[^\pL\pN]*\pN[^\pL]*([eE][-+]?\d+\s*)?$"
SUMMARY_CELL = r"(?i)^\s*(grand total|totals?|sum|mean|average|median|min(imum)?|max(imum)?|count):?\s*$"


@dataclass
class Grid:
    """A table's rows down to the column names, and the columns of text below them."""

    top: Rows
    columns: list[pa.Array]
    notes: Notes
    decimal: str = ""  # the decimal mark to assume
    ragged_rows: Sequence[str] = ()
    text_rows: dict[int, str] = field(default_factory=dict)  # keyed by the index of the next full row
    items: Sequence[HeaderItem] = ()  # from a separate header sheet


@lru_cache(maxsize=4096)
def parse_heading(text: str) -> Heading:
    """Split a column's name from its unit.

    >>> [parse_heading(text)[:2] for text in ("DT (us/m)", "Depth_ft", "NPHI (%)", "X_LOC")]
    [('DT', 'us/m'), ('Depth', 'ft'), ('NPHI', '%'), ('X_LOC', '')]
    """
    text = " ".join(unicodedata.normalize("NFKC", text[:200]).split()).lstrip("# ")
    if identify_mnemonic(text)[0] and not re.search("[%‰°']", text):  # these are units, not punctuation
        return Heading(text)
    if match := BRACKETED_UNIT.fullmatch(text):
        is_qualifier = not (is_unit(match[2]) or is_blank(match[2])) and find_described_curves(text)
        return Heading(text) if match[2].isdigit() or is_qualifier else Heading(match[1], match[2])
    for separator in re.finditer(r"[ _.,:/]+|(?=%)", text):
        name, unit = text[: separator.start()], text[separator.end() :]
        # RT_SM is far more likely to be smoothed than to be in siemens per metre.
        if find_unit(classify_heading(Heading(name))[0], unit) and unit.upper() != "SM":
            return Heading(name, unit)
    return Heading(text)


def parse_headings(names: Sequence[str]) -> dict[str, Heading]:
    """Return each column's heading, keyed by a unique label."""
    headings = [parse_heading(name) for name in names]
    labels = deduplicate_labels(
        heading.mnemonic if identify_mnemonic(heading.mnemonic)[0] else " ".join(name.split())
        for name, heading in zip(names, headings, strict=True)
    )
    return dict(zip(labels, headings, strict=True))


def is_log(heading: Heading) -> bool:
    """Return whether a column has the mnemonic of depth or of a standard curve, and so must hold numbers."""
    return identify_mnemonic(heading.mnemonic)[0] not in ("", "WELL")


def find_header(rows: Rows, overrides: Overrides) -> tuple[int, int]:
    """Return the number of known names in the best row of column names, and its index. It must name depth."""
    chosen, best_score, best_index = overrides.curves_by_column, (0, False), 0
    for index, row in enumerate(rows[:MAX_HEADER_ROWS]):
        words = [cell.strip() for cell in row if re.search(r"[^\W\d_eE]", cell)]
        cell_count = sum(bool(cell.strip()) for cell in row)
        if best_score[0] > 1 and cell_count - len(words) > 1:  # the data have begun
            break
        headings = [parse_heading(word) for word in words]
        names = {name.upper() for name in [*words, *(heading.mnemonic for heading in headings)]}
        curves = [curve for curve, _ in map(classify_heading, headings) if curve]
        curves += [chosen[name] for name in names & chosen.keys()]
        score = (len(curves), len(words) == cell_count)
        if "DEPTH" in curves and cell_count > 1 and score > best_score:
            best_score, best_index = score, index
    return best_score[0], best_index


def build_no_header_error(rows: Rows) -> ReadError:
    """Return the error for a table in which no row names a depth column."""
    top = rows[:MAX_HEADER_ROWS]
    names = max(top, key=lambda row: (sum(cell.strip()[:1].isalpha() for cell in row), any(row)), default=[])
    if not any(names):
        return ReadError("it is empty.", no_logs=True)
    has_numbers = any(sum(bool(re.fullmatch(r"\s*-?[\d.,]+\s*", cell)) for cell in row) > 1 for row in rows)
    has_logs = any(is_log(parse_heading(cell)) for row in top for cell in row)
    is_other_table = not has_logs and any(cell.strip()[:1].isalpha() for cell in names)
    return mnemonics.build_no_depth_error([cell.strip() for cell in names], is_other_table or not has_numbers)


def parse_grid(grid: Grid, name: str, overrides: Overrides) -> list[Source]:
    """Return the wells in `grid`, whose columns are consumed. `name` is for a well that the table does not name."""
    notes, width = grid.notes, len(grid.columns)
    headings = parse_headings([*grid.top[-1], *[""] * width][:width])
    for item in grid.items:
        for label in mnemonics.find_labels(item.name, headings)[:1]:
            headings[label] = Heading(item.name, headings[label].unit or item.unit, item.description)
    if titles := [" ".join(" ".join(row).split()) for row in grid.top[:-1] if "".join(row).strip()]:
        notes.append(f"Skipped {format_count(len(titles), 'title row')}: {format_list(titles)}.")
    choices = overrides.resolve_choices(headings)
    depth = mnemonics.find_depth_label(headings, choices)
    cells = {label: grid.columns.pop(0) for label in headings}
    _extract_cell_units(cells, headings, choices)

    is_summary = pc.match_substring_regex(next(iter(cells.values())), SUMMARY_CELL)
    is_data = np.asarray(pc.and_not(pc.match_substring_regex(cells[depth], DEPTH_CELL), is_summary))
    if not is_data.any():
        has_logs = any(is_log(headings[label]) for label in headings if label != depth)
        raise ReadError(f"it has no data: no row has a number under {depth}.", no_logs=not has_logs)
    skipped = {}
    if not is_data.all():
        rows = zip(*pa.table(cells).filter(~is_data).to_pydict().values(), strict=True)
        for index, row in zip(np.flatnonzero(~is_data), rows, strict=True):
            texts = [cell.strip() for cell in row]
            if _parse_text_row(texts, bool(index < is_data.argmax()), headings, notes):
                skipped[int(index)] = ", ".join(texts)
        cells = {label: cells.pop(label).filter(is_data) for label in headings}
    if skipped:
        examples = format_list([f"'{text.strip(', ')}'" for text in skipped.values()])
        notes.append(Check(f"Skipped {format_count(len(skipped), 'row')} with no depth: {examples}."))

    well_names = {label: cells.pop(label).to_pandas() for label in list_candidates("WELL", headings, choices)}
    numeric = [label for curve in choices for label in list_candidates(curve, headings, choices)]
    numeric += [label for label in cells if is_log(headings[label])]
    table = parse_columns(cells, numeric, notes, grid.decimal)
    columns = {label: well_names.get(label, table.get(label)) for label in headings}
    headings = {label: item for label, item in headings.items() if item.mnemonic or columns[label].count()}
    table = pd.DataFrame({label: columns[label] for label in headings}, copy=False)
    _check_single_depth_column(table, headings, depth)
    name = get_item_value(grid.items, "WELL") or name
    source = Source(name, table, headings, depth, notes, items=grid.items, titles=titles, choices=choices)
    source.skipped_rows = [*grid.ragged_rows, *skipped.values()]
    source.null = parse_number(get_item_value(grid.items, "NULL"))
    source.uwi = get_item_value([*grid.items, *parse_titles(titles)], "UWI", "API")
    data_counts = np.r_[0, np.cumsum(is_data)]
    text_rows = {data_counts.take(row, mode="clip"): text for row, text in (skipped | grid.text_rows).items()}
    word_rows = {row: text for row, text in text_rows.items() if re.match(r"\W*[^\W\d]", text)}
    return split_wells(source, word_rows)


def _check_single_depth_column(table: pd.DataFrame, headings: dict[str, Heading], depth: str) -> None:
    """Raise `ReadError` for tables side by side, whose logs would all get the depths of one."""
    twins = [label for label in headings if headings[label] == headings[depth]]
    if len(twins) > 1 and twins[-1] != table.columns[-1] and table[twins].nunique(axis=1).max() > 1:
        raise ReadError(f"it has several {depth} columns with different depths. Save each table as a file.")


def _extract_cell_units(cells: dict[str, pa.Array], headings: dict[str, Heading], choices: Choices) -> None:
    """Remove the unit from cells such as "1500.5 m" and "25%", where a log's column has it throughout."""
    for curve, tiers in mnemonics.rank_candidates(headings, choices).items():
        for label in [label for tier in tiers for label in tier]:
            sample = cells[label][:MAX_HEADER_ROWS].to_pylist()
            suffixes = [match[1] for cell in sample if (match := NUMBER_AND_UNIT.fullmatch(cell or ""))]
            suffix = max(suffixes, key=suffixes.count) if any(suffixes) else ""
            if (unit := find_unit(curve, suffix)) and find_unit(curve, headings[label].unit) in (None, unit):
                cells[label] = pc.replace_substring_regex(cells[label], rf"\s*\Q{suffix}\E\s*$", "")
                headings[label] = headings[label]._replace(unit=suffix)


def _parse_text_row(row: list[str], is_above_data: bool, headings: dict[str, Heading], notes: Notes) -> bool:
    """Read units or descriptions from a row with no depth. Return whether it must be reported as skipped."""
    if not (text := ", ".join(filter(None, row))):
        return False
    words = [cell for cell in row if not re.fullmatch(r"[-+\d.,]*", cell)]
    has_units = len(words) >= sum(map(bool, row)) / 2 and any(map(is_unit, words))
    if is_above_data:
        for (label, heading), cell in zip(list(headings.items()), row, strict=True):
            if has_units:
                headings[label] = heading._replace(unit=cell.strip("()[]") or heading.unit)
            else:
                headings[label] = heading._replace(description=f"{heading.description} {cell}".strip())
        notes += [f"Took units from the row below the column names: {text}."] if has_units else []
        return not has_units
    if has_units:
        is_changed = [cell.strip("()[]") for cell in row] != [heading.unit for heading in headings.values()]
    else:
        known_count = sum(bool(identify_mnemonic(parse_heading(word).mnemonic)[0]) for word in words)
        is_changed = known_count > 1 and any(
            new.mnemonic != old.mnemonic or new.unit not in ("", old.unit)
            for new, old in zip(map(parse_heading, row), headings.values(), strict=True)
        )
    if is_changed:
        raise ReadError(f"its names or units change part-way down, to {text}. Save each part as a file.")
    return True
