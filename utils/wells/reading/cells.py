"""Parsing columns of text as numbers, with either decimal mark and any thousands separator."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from utils.wells.checks import Check, ReadError, format_count, format_list
from utils.wells.reading.source import Notes

SAMPLE_SIZE = 10_000  # cells that the fast path examines for the decimal mark
BLANKS = pa.array(["", "-", "--", "na", "n/a", "#n/a", "nan", "-nan", "null", "none"])
NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
DIGITS = r"^[-+]?[\d.,]+(e[-+]?\d+)?%?$"
# "1,234" and "1.234" are each ambiguous, so other cells must show which is the decimal mark.
AMBIGUOUS = {mark: rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$" for mark in ".,"}
DECIMAL = {".": r"^[-+]?[\d,]*\.\d+(e[-+]?\d+)?$", ",": r"^[-+]?[\d.]*,\d+(e[-+]?\d+)?$"}
GROUPED = {mark: rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^{mark}\d]\d*)?$" for mark in ".,"}


def parse_columns(
    cells: dict[str, pa.Array], numeric: Collection[str], notes: Notes, decimal: str = ""
) -> pd.DataFrame:
    """Parse the `numeric` columns of strings, and any other column in which 90% of the cells are numbers.

    `decimal` is the decimal mark to assume if no cell shows it, or "either" if thousands are never separated.
    `cells` is emptied, so that a large table is not in memory twice.

    >>> cells = {"DEPTH": pa.array(["1.500,5", "1.501"]), "ZONE": pa.array(["A", ""])}
    >>> parse_columns(cells, ["DEPTH"], [])["DEPTH"].tolist()
    [1500.5, 1501.0]
    """
    columns, texts, marks = dict.fromkeys(cells), {}, set()
    for label in columns:
        text = cells.pop(label)
        if (numbers := _cast_to_float(text)) is None:
            numbers = _cast_to_float(text := mask_blanks(text))
        if numbers is None and (numbers := _parse_decimal_commas(text)) is not None:
            marks.add(",")
        elif numbers is not None and _has_decimal_points(numbers):
            marks.add(".")
        else:  # keep the text, as its meaning may depend on the other columns
            texts[label] = text
        columns[label] = numbers
        pa.default_memory_pool().release_unused()
    pending = {label: _normalize_numbers(text) for label, text in texts.items() if columns[label] is None}
    marks = marks.union(*map(_find_decimal_marks, pending.values()))
    if "," in marks or decimal == ",":  # then 1.234 is ambiguous too
        pending |= {label: _normalize_numbers(texts[label]) for label in texts.keys() - pending}
    if pending:
        marks = marks.union(*map(_find_decimal_marks, (texts | pending).values()))

    for label, normalized in pending.items():
        text, number_count = texts[label], pc.sum(pc.match_substring_regex(normalized, DIGITS), min_count=0)
        if label not in numeric and number_count.as_py() < 0.9 * pc.count(text).as_py():
            columns[label] = pc.utf8_normalize(text, "NFC").to_pandas()
            continue
        columns[label] = numbers = _parse_numbers(label, normalized, marks, decimal)
        if (rows := np.flatnonzero(np.isnan(numbers) & text.is_valid().to_numpy(zero_copy_only=False))).size:
            examples = [f"{text[row].as_py()[:60]!r} in data row {row + 1}" for row in rows[:5]]
            locations = format_list([*examples, *rows[5:]])
            notes.append(Check(f"Skipped {format_count(rows.size, 'text value')} of {label}: {locations}."))
    if "," in marks:
        notes.append("Read commas as decimal marks.")
    return pd.DataFrame(columns, copy=False)


def parse_number(text: str) -> float:
    """Parse one number like a cell. Return NaN if `text` is not a number, or is ambiguous like "1,234"."""
    try:
        return float(text or "nan")
    except ValueError:
        try:
            return float(_parse_numbers("", _normalize_numbers(pa.array([text.strip()])), set(), "")[0])
        except ReadError:
            return np.nan


def mask_blanks(cells: pa.Array) -> pa.Array:
    """Trim each cell, and replace empty ones and placeholders such as n/a with null."""
    cells = pc.utf8_trim(cells, " \t\r\n\0\N{NO-BREAK SPACE}")
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), BLANKS), None, cells)


def _cast_to_float(text: pa.Array) -> NDArray | None:
    try:
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _parse_decimal_commas(text: pa.Array) -> NDArray | None:
    """The fast path for a column of plain numbers whose commas can only be decimal marks."""
    if pc.any(pc.match_substring(text, ".")).as_py():
        return None
    numbers = _cast_to_float(pc.replace_substring(text, ",", "."))
    return numbers if numbers is not None and _find_decimal_marks(text[:SAMPLE_SIZE]) == {","} else None


def _has_decimal_points(numbers: NDArray) -> bool:
    """Return whether some number, such as 0.25 or 1500.5, rules out a point as the thousands separator."""
    sample = np.abs(numbers[np.isfinite(numbers)][:SAMPLE_SIZE])
    is_fraction = ((sample < 1) | (sample >= 1000)) & (sample % 1 > 0)
    return bool((is_fraction | (np.abs(sample - sample.round(3)) > 1e-9)).any())


def _normalize_numbers(text: pa.Array) -> pa.Array:
    text = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(text, "NFKC")), "\N{MINUS SIGN}", "-")
    text = pc.replace_substring_regex(text, r"(\d)[ '’](\d{3})", r"\1\2")
    return pc.replace_substring_regex(text, r"(\d)d([-+]\d+)$", r"\1e\2")  # Fortran's exponent


def _find_decimal_marks(text: pa.Array) -> set[str]:
    """Return the marks that some cell can only be using as a decimal mark."""
    unclear = {mark: pc.match_substring_regex(text, f"{AMBIGUOUS[mark]}|[{mark}].*[{mark}]") for mark in ".,"}
    decimal = {mark: pc.match_substring_regex(text, DECIMAL[mark]) for mark in ".,"}
    return {mark for mark in ".," if pc.any(pc.and_not(decimal[mark], unclear[mark])).as_py()}


def _parse_numbers(label: str, text: pa.Array, table_marks: set[str], decimal: str) -> NDArray:
    own_marks = _find_decimal_marks(text)
    marks = {".", ","} if decimal == "either" else own_marks or table_marks or set(decimal)
    ambiguous = text.filter(pc.match_substring_regex(text, AMBIGUOUS[","]))
    if len(ambiguous) and len(marks) != 1 and decimal != "either":
        raise ReadError(
            f"{ambiguous[0].as_py()!r} in {label} could have a decimal comma or a thousands separator. "
            "Save the file with decimal points and no thousands separators."
        )
    if len(marks) == 1 and (own_marks or table_marks or marks == {"."}):
        thousands = "," if marks == {"."} else "."
        is_grouped = pc.match_substring_regex(text, GROUPED[thousands])
        text = pc.if_else(is_grouped, pc.replace_substring(text, thousands, ""), text)
    is_percent = pc.fill_null(pc.ends_with(text, "%"), False).to_numpy(zero_copy_only=False)
    text = pc.utf8_rtrim(pc.replace_substring(text, ",", "."), " %")
    numbers = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False) / np.where(is_percent, 100, 1)
