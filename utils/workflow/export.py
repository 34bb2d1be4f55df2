"""Write LAS 2.0: printable ASCII, CR LF line ends, and data that are plain decimal numbers.

A file's own header lines and values are copied, and new curves follow them.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from utils.wells import CURVES, Well
from utils.wells.reading import Reading
from utils.wells.reading.las_escapes import encode_text_curve, escape_line
from utils.wells.reading.las_sections import parse_item
from utils.wells.reading.source import Heading, Source, deduplicate_labels, is_null
from utils.wells.reading.units import find_unit
from utils.workflow.screening import convert_depth

type Curve = tuple[Heading, pd.Series]
DEFAULT_NULL = -999.25
# LAS 2.0 requires one item of each group, and allows only these names and units for the first column.
REQUIRED_WELL_ITEMS = ("COMP", "FLD", "LOC", "PROV CNTY STAT CTRY", "SRVC", "DATE", "UWI API")
REPLACED_ITEMS = ("VERS", "WRAP", "DLM")
INDEX_NAMES = ("DEPT", "DEPTH", "INDEX")
INDEX_UNITS = {"m": ("M",), "ft": ("FT", "F")}
ITEM_OR_COMMENT = re.compile(r" *(#.*|[^ .:]+ *\.[^ :]* .*:.*)")
# What Unicode normalization does not reduce to ASCII.
TRANSLITERATIONS = str.maketrans(
    dict(zip("øØłŁđĐðμ–—−‘’“”⁄·", "oOlLdDdu---''\"\"/.", strict=True))  # noqa: RUF001
    | {"æ": "ae", "Æ": "AE", "ß": "ss", "°": "deg", "Ω": "ohm"}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


class Column(NamedTuple):
    """A curve to write, with the `lines` and `label` that it had in the source file, if any."""

    heading: Heading
    values: pd.Series
    lines: Sequence[str] = ()
    label: str = ""


def encode_las(reading: Reading, added: Sequence[Curve] = (), notes: Sequence[str] = ()) -> bytes:
    """Encode the source of `reading` as LAS 2.0, with `notes` and the `added` curves, which are on the well's index."""
    source = reading.source
    rows = np.flatnonzero(np.isfinite(reading.depth))
    if not source.header and not pd.Index(reading.depth[rows]).is_monotonic_decreasing:
        rows = rows[np.argsort(reading.depth[rows], kind="stable")]
    null = source.null if abs(source.null) >= 999 else DEFAULT_NULL  # 0 or 1 would hide the new flags

    columns = _move_index_first(reading, _get_source_columns(reading, rows), rows)
    positions = reading.well.logs.index.get_indexer(reading.depth[rows])
    columns += [Column(heading, values.iloc[positions]) for heading, values in added]
    labels = deduplicate_labels(column.heading.mnemonic for column in columns)
    cells, legends = [], []
    for label, (_, values, _, source_label) in zip(labels, columns, strict=True):
        if values.dtype.kind not in "fiub":
            values, legend = encode_text_curve(label, values)
            # With no title, an added curve reads back as codes.
            legends += legend if source_label else legend[1:]
        cells.append(_format_numbers(values, null))
    no_depth = source.table[np.isnan(reading.depth)].to_csv(header=False, index=False).splitlines()
    notes = [*notes, *source.titles, *(f"Row set aside: {row}" for row in source.skipped_rows + no_depth)]

    version = [" VERS. 2.0 : CWLS log ASCII standard, version 2.0", " WRAP. NO : One line per depth step"]
    version += [line for line in _get_lines(source, "V") if _get_mnemonic(line) not in REPLACED_ITEMS]
    record = reading.format_record_lines(dict(zip((column.label for column in columns), labels, strict=True)))
    items = () if source.header or source.titles else source.items  # those of a DLIS file
    parameters = dict.fromkeys(_format_item(*item) for item in items if item.value and item.name != "WELL")
    sections = {
        "Version": [*version, *(f"# {line.lstrip('# ')}" for line in source.header.get("#", []))],
        "Well": _build_well_lines(reading, columns[0], null),
        "Curve": [line for column in columns for line in _build_curve_lines(column, source)],
        "Parameter": [*_get_lines(source, "P"), *parameters, *record],
        "Other": [*source.header.get("O", []), *(f"- {' '.join(note.split())}" for note in notes), *legends],
    }
    header = [line for title, lines in sections.items() for line in _format_section(title, lines)]
    data = pc.binary_join_element_wise(*cells, " ").to_pylist()
    return "\r\n".join([*header, "~ASCII", *data, ""]).encode("ascii")


def encode_well_as_las(well: Well, notes: Sequence[str] = ()) -> bytes:
    """Encode the standard curves of `well` as LAS 2.0."""
    headings = {"DEPT": Heading("DEPT", "m", "measured depth")}
    headings |= {name: Heading(name, CURVES[name].unit, CURVES[name].description) for name in well.logs}
    if "TVD" in headings:
        headings["TVD"] = Heading("TVD", "m", "true vertical depth below sea level")
    source = Source(well.name, well.logs.rename_axis("DEPT").reset_index(), headings, "DEPT")
    return encode_las(Reading(well, source, well.logs.index.to_numpy(), {"DEPT": "m"}), notes=notes)


def _get_source_columns(reading: Reading, rows: NDArray) -> list[Column]:
    """Return the source's columns, each headed with the unit that it was read in."""
    source, columns = reading.source, []
    names = deduplicate_labels(map(_sanitize_mnemonic, source.table))
    curves = {label: curve for curve, label in reading.selected_columns.items()}
    # Each curve's line with the comments above it, and after the last curve any that remain.
    groups: list[list[str]] = [[] for _ in names]
    index = 0
    for line in _get_lines(source, "C"):
        groups[min(index, len(names) - 1)].append(line)
        index += bool(parse_item(line))
    for label, name, lines in zip(source.table, names, groups, strict=True):
        heading, values = source.headings[label], source.table[label].iloc[rows]
        if label != source.depth and values.dtype.kind in "fiu":
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
            is_missing = (numbers == source.null) | np.isinf(numbers) if source.header else is_null(numbers)
            values = values.mask(is_missing)
        unit, curve = reading.units.get(label, heading.unit), curves.get(label, "TVD")
        if not source.header:
            description = heading.description or label
            description += f" ({label})" if _sanitize_mnemonic(label) != label != description else ""
            heading = Heading(_sanitize_mnemonic(name), unit, description)
        elif label in reading.overridden_columns and find_unit(curve, heading.unit) != find_unit(curve, unit):
            heading = heading._replace(unit=unit)
        columns.append(Column(heading, values, lines, label))
    return columns


def _move_index_first(reading: Reading, columns: list[Column], rows: NDArray) -> list[Column]:
    """Start `columns` with a valid index. Depth in neither metres nor feet is kept, after a converted copy."""
    source, first = reading.source, columns[0]
    is_other_index = first.heading.mnemonic in ("TIME", "INDEX") and first.label != source.depth
    if source.header and is_other_index and first.values.dtype.kind in "fiu":
        return columns
    depth = next(column for column in columns if column.label == source.depth)
    if (unit := reading.units[source.depth]) not in INDEX_UNITS:
        unit = reading.well.depth_unit
        converted = pd.Series(convert_depth(unit, reading.depth[rows]).round(6))
        depth = Column(Heading("", "", f"Depth, converted from {source.depth}"), converted)
    others = [column for column in columns if column is not depth]
    used_names = {column.heading.mnemonic.upper() for column in others}
    names = [name for name in INDEX_NAMES if name not in used_names] or ["DEPT"]
    mnemonic, stated_unit, description = depth.heading
    mnemonic = mnemonic.upper() if mnemonic.upper() in names else names[0]
    unit = stated_unit if stated_unit in INDEX_UNITS[unit] else INDEX_UNITS[unit][0]
    return [depth._replace(heading=Heading(mnemonic, unit, description)), *others]


def _get_lines(source: Source, section: str) -> list[str]:
    """Return a section's lines, with free text turned into comments."""
    lines = filter(str.strip, source.header.get(section, []))
    return [line if parse_item(line) or line.lstrip().startswith("#") else f"# {line}" for line in lines]


def _build_curve_lines(column: Column, source: Source) -> Sequence[str]:
    """Return the source's lines or, if the heading has changed, a new line after them as comments."""
    if column.lines and column.heading == source.headings[column.label]:
        return column.lines
    mnemonic, unit, description = column.heading
    return [*(f"#{line}" for line in column.lines), _format_item(mnemonic, unit, "", description)]


def _build_well_lines(reading: Reading, index: Column, null: float) -> list[str]:
    """Return the source's lines and the required ones. A line that the data contradict is commented and replaced."""
    source, depth = reading.source, index.values.to_numpy(dtype=float)
    step = (depth[-1] - depth[0]) / max(len(depth) - 1, 1)
    is_regular = np.abs(depth - depth[0] - step * np.arange(len(depth))).max() <= 0.02 * abs(step)
    step, items = float(f"{step:.8g}") if is_regular else 0, {}
    for name, value in {"STRT": depth[0], "STOP": depth[-1], "STEP": step, "NULL": null}.items():
        stated_unit, stated = source.well_items.get(name, ("", ""))
        unit = "" if name == "NULL" else index.heading.unit
        if not abs(pd.to_numeric(stated, errors="coerce") - value) < 1e-4 or (unit and stated_unit != unit):
            items[name] = _format_item(name, unit, np.format_float_positional(value, trim="0"), "")
    lines = _get_lines(source, "W")
    if not (source.header and any(source.well_items.get("WELL", ()))):
        items["WELL"] = _format_item("WELL", "", reading.well.name, "WELL")
    if not source.header and reading.elevation is not None:
        items["EREF"] = _format_item("EREF", "M", f"{reading.elevation:.4f}", "Elevation of depth reference")
    stated_names = set(map(_get_mnemonic, lines))
    missing = [group[0] for group in map(str.split, REQUIRED_WELL_ITEMS) if stated_names.isdisjoint(group)]
    lines = [f"#{line}" if _get_mnemonic(line) in items else line for line in lines]
    lines += [_format_item(name, "", source.uwi if name == "UWI" else "", name) for name in missing]
    return [*items.values(), *lines]


def _format_section(title: str, lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines` as valid LAS 2.0. The original of each line that had to change is escaped in a comment."""
    yield f"~{title}"
    for line in filter(str.strip, lines):
        original = line.expandtabs()
        text = _convert_to_ascii(original)
        if title != "Other" and not ITEM_OR_COMMENT.fullmatch(text) and (item := parse_item(text)):
            text = _format_item(_sanitize_mnemonic(item.name), *item[1:])
        yield from escape_line(original, text)


def _format_numbers(values: pd.Series, null: float) -> pa.Array:
    """Return right-aligned cells, each with the fewest digits that read back as the same number."""
    numbers = pa.array(values if values.dtype.kind in "iu" else values.astype(float), from_pandas=True)
    text = pc.fill_null(numbers.cast(pa.string()), np.format_float_positional(null, trim="0"))
    has_exponent = pc.match_substring(text, "e")
    if scientific := text.filter(has_exponent).to_pylist():
        cells = [np.format_float_positional(float(cell), trim="-") for cell in scientific]
        text = pc.replace_with_mask(text, has_exponent, pa.array(cells))
    return pc.utf8_lpad(text, pc.max(pc.utf8_length(text)).as_py())


def _format_item(mnemonic: str, unit: str, value: str, description: str) -> str:
    unit, description = re.sub(r"[\s:]", "", unit), " ".join(description.replace(":", " ").split())
    return f" {mnemonic:<14} .{unit:<6} {' '.join(value.split()):>12} : {description}"


def _get_mnemonic(line: str) -> str:
    return item.name.upper() if (item := parse_item(line)) else ""


def _sanitize_mnemonic(name: str) -> str:
    return re.sub(r"(?a)[^\w\-/%]+", "_", _convert_to_ascii(name)).strip("_")


def _convert_to_ascii(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).translate(TRANSLITERATIONS)
    return plain.encode("ascii", "backslashreplace").decode()
