"""LAS 1.2, 2.0 and 3.0: from a file's sections to one well."""

import re
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from utils.wells.checks import Check, ReadError, format_list
from utils.wells.reading import las_escapes
from utils.wells.reading.cells import parse_number
from utils.wells.reading.header import get_item_value
from utils.wells.reading.las_data import read_data_section
from utils.wells.reading.las_sections import Section, parse_item, reorder_well_lines, split_sections
from utils.wells.reading.mnemonics import classify_heading, find_depth_label, list_candidates
from utils.wells.reading.overrides import RECORD_PREFIX, Overrides
from utils.wells.reading.runs import Run, has_logs, is_depth_index, merge_runs
from utils.wells.reading.source import HeaderItem, Heading, Notes, Source, deduplicate_labels
from utils.wells.reading.tables import is_log
from utils.wells.reading.units import find_unit, is_unit
from utils.wells.reading.well_splitting import split_wells

# LAS 3.0's other kinds of data. They have depths and even densities, but are not logs.
OTHER_DATA = re.compile(r"(?i)core|drilling|inclinometry|tops|test|perforation")
VERSION_3_FIELDS = re.compile(r"\s*\{[^{}]*\}\s*(\|.*)?$|\s*\|[^:]*$")  # the format and associations


class DataSet(NamedTuple):
    """A data section, with the lines that define its columns, and their headings by unique label."""

    section: Section
    lines: list[str]
    headings: dict[str, Heading]


def read_las(content: bytes, file_stem: str, overrides: Overrides) -> list[Source]:
    """Parse a LAS file whose `content` is UTF-8."""
    content = las_escapes.decode_escaped_lines(content)
    content = content.rstrip(b"\x1a\0\n") if content.endswith((b"\x1a", b"\0", b"\x1a\n")) else content
    sections = split_sections(content)
    header = _collect_header(sections)
    version = {item.name.upper(): item.value.upper() for item in _parse_items(header.get("V", []))}
    if is_version_3 := version.get("VERS", "").startswith("3"):
        header |= {key: [VERSION_3_FIELDS.sub("", line) for line in header.get(key, [])] for key in "WP"}
    header["W"] = reorder_well_lines(header.get("W", []), version.get("VERS", "").startswith("1"))
    well_items, parameters = _parse_items(header["W"]), _parse_items(header.get("P", []))
    header["P"] = [line for line in header.get("P", []) if not line.lstrip().startswith(RECORD_PREFIX)]
    null = parse_number(get_item_value(well_items, "NULL").replace(",", "."))

    notes: Notes = []
    runs, skipped_rows, lines_by_heading = [], [], dict[Heading, str]()
    for section, lines, headings in _select_logs(_list_data_sets(sections, is_version_3), overrides, notes):
        lines_by_heading |= dict(zip(headings.values(), filter(parse_item, lines), strict=True))
        section, labels = _apply_column_names(section, headings, notes)
        is_unchanged, headings = labels == [*headings], {label: headings[label] for label in labels}
        depth = _find_index(headings, overrides.merge_record(parameters, headings))
        numeric = [label for label in labels if label == depth or is_log(headings[label])]
        table, ragged_rows = read_data_section(section, labels, numeric, version, notes)
        runs.append(Run(table, headings, depth))
        skipped_rows += ragged_rows
    table, headings, depth = merge_runs(runs, null, notes)
    is_unchanged &= len(runs) == 1
    header["C"] = lines if is_unchanged else [lines_by_heading[heading] for heading in headings.values()]
    las_escapes.decode_text_curves(table, header.get("O", []))

    # Of repeated items, the first with a value counts. STOP applies to one data set only.
    ordered = [*well_items, *(item for item in reversed(well_items) if item.value)]
    well = {item.name.upper(): item[1:3] for item in ordered if len(runs) == 1 or item.name.upper() != "STOP"}
    name = get_item_value(well_items, "WELL", "UWI") or file_stem
    source = Source(name, table, headings, depth, notes, header, well, well_items + parameters, null)
    overrides = overrides.merge_record(parameters, headings)
    source.choices, source.units = {**overrides.resolve_choices(headings), "DEPTH": depth}, overrides.units
    source.skipped_rows, source.uwi = skipped_rows, get_item_value(source.items, "UWI", "API")
    has_text = any(dtype.kind == "O" for dtype in table.dtypes)
    is_export = any(item.name.startswith(RECORD_PREFIX) for item in parameters)
    wells = split_wells(source, {}) if has_text and not is_export else []
    # The header describes no single one of several wells.
    return [source] if len(wells) < 2 else [replace(one, header={}, well_items={}, items=()) for one in wells]


def _parse_items(lines: list[str]) -> list[HeaderItem]:
    return [item for line in lines if (item := parse_item(line))]


def _collect_header(sections: list[Section]) -> dict[str, list[str]]:
    """Return the lines of all sections but the definitions and the data, by LAS 2.0 section letter."""
    header = {"#": [line for line in sections[0].list_lines() if line.strip()] if len(sections) > 1 else []}
    for section in sections[1:]:
        if section.letter not in "AC":
            title = [section.title] if section.letter == "O" and section.title[:1].upper() != "O" else []
            header.setdefault(section.letter, []).extend([*title, *section.list_lines()])
    return header


def _list_data_sets(sections: list[Section], is_version_3: bool) -> list[DataSet]:
    """Pair each data section that has rows with the definition that it names, or else the last before it."""
    definitions = [section for section in sections if section.letter == "C"]
    data = [section for section in sections if section.letter == "A" and any(section.iter_rows())]
    if not definitions:
        raise ReadError("it has no ~Curve section to name its columns. Is it a LAS file?")
    if not data:
        raise ReadError("it has a header but no data in an ~A section. Export it again with its curves.")
    has_second_well = any(section.letter == "W" and section.start > data[0].start for section in sections)
    plain_count = sum("_" not in section.title.split()[0] for section in data)
    if len(data) > 1 and (has_second_well or (plain_count > 1 and not is_version_3)):
        line_number = data[1].content.count(b"\n", 0, data[1].start)
        raise ReadError(f"a second ~A section starts at line {line_number}. Save each as a file of its own.")
    data_sets = []
    for section in data:
        name, _, association = section.title.upper().partition("|")
        title = association.strip() or name.strip().replace("_DATA", "_DEFINITION")
        matches = [other for other in definitions if other.title.upper().split()[0] == title] or definitions
        lines = [matches[0], *(other for other in matches if other.start < section.start)][-1].list_lines()
        lines = [VERSION_3_FIELDS.sub("", line) for line in lines] if is_version_3 else lines
        if not (headings := [_build_heading(item) for item in _parse_items(lines)]):
            raise ReadError("its ~Curve section names no columns. Export it again with its curves.")
        labels = deduplicate_labels(heading.mnemonic for heading in headings)
        data_sets.append(DataSet(section, lines, dict(zip(labels, headings, strict=True))))
    return data_sets


def _build_heading(item: HeaderItem) -> Heading:
    name, unit, value, description = item
    if value and is_unit(f"{unit} {value}") and not value.isdigit():  # a space before the unit, or within it
        unit, value = f"{unit} {value}".strip(), ""
    return Heading(name.replace(":", "_"), unit, f"{value} {description}".strip())


def _select_logs(data_sets: list[DataSet], overrides: Overrides, notes: Notes) -> list[DataSet]:
    """Return the data sets that hold logs against depth or, if none does, the most likely one."""
    scores = []
    for section, _, headings in data_sets:
        is_by_depth = is_depth_index(next(iter(headings.values())))
        scores.append((not OTHER_DATA.match(section.title), is_by_depth, has_logs(headings, overrides)))
    selected = [index for index, score in enumerate(scores) if all(score)] or [scores.index(max(scores))]
    for index, (section, _, headings) in enumerate(data_sets):
        if index not in selected:
            note = f"Skipped the section ~{section.title.split()[0]}, of {format_list(list(headings), 8)}."
            notes.append(Check(note) if scores[index][0] and scores[index][2] else note)
    return [data_sets[index] for index in selected]


def _find_index(headings: dict[str, Heading], overrides: Overrides) -> str:
    """Return the label of depth. The standard makes it the first column, but that may be time."""
    label, first = next(iter(headings.items()))
    curves = {curve: name for curve, name in overrides.curves.items() if curve == "DEPTH"}
    choices = overrides._replace(curves=curves).resolve_choices(headings)
    is_only_length = find_unit("DEPTH", first.unit) and not list_candidates("DEPTH", headings, choices)
    if not curves and (classify_heading(first)[0] == "DEPTH" or is_only_length):
        return label
    return find_depth_label(headings, choices)


def _apply_column_names(
    section: Section, headings: dict[str, Heading], notes: Notes
) -> tuple[Section, list[str]]:
    """Order the labels by any names above the data, and remove such names from `section` if they are a row."""
    labels, mnemonics = list(headings), [heading.mnemonic.upper() for heading in headings.values()]
    preceding = section.content[max(0, section.start - 5000) : section.start].decode(errors="ignore")
    above = [line for line in preceding.splitlines()[-2:-1] if "#" in line]
    lines = [*islice(section.iter_lines(), 3), " ".join(section.title.split()[1:]), *above]
    rows = {line: re.findall(r'[^\s,;#"]+', re.sub(r"\s*\([^)]*\)", "", line.upper())) for line in lines}
    full_rows = (line for line, row in rows.items() if len(row) == len(labels))
    if not (line := next((line for line in full_rows if len({*rows[line]} & {*mnemonics}) > 1), "")):
        return section, labels
    names = rows[line]
    if line.endswith("\n") and "#" not in line:
        start = section.content.index(line.encode(), section.start)
        section = replace(section, start=start + len(line.encode()))
        if not any(section.iter_rows()):
            raise ReadError("it has a header but no data in an ~A section. Export it again with its curves.")
    indices = [index for index, name in enumerate(mnemonics) if name != names[index]]
    remaining, moved = {labels[index]: mnemonics[index] for index in indices}, {}
    for index in indices:
        if label := next((label for label in remaining if remaining[label] == names[index]), None):
            moved[index] = label
            del remaining[label]
    unmatched = [index for index in indices if index not in moved]
    if len(unmatched) > 1 and [labels[index] for index in unmatched] != list(remaining):
        lists = f"{format_list(labels, 12)}, but the columns are headed {format_list(names, 12)}"
        raise ReadError(f"its ~Curve section lists {lists}. Correct whichever is wrong.")
    if moved:
        moved |= zip(unmatched, remaining, strict=True)
        labels = [moved.get(index, label) for index, label in enumerate(labels)]
        notes.append(f"Read the columns as headed, {format_list(labels, 40)}, not in the order of ~Curve.")
    return section, labels
