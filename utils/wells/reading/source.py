"""A well as its file stores it, before any curve is selected or converted; null values and size limits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.checks import Check, ReadError, format_count, format_list

type Notes = list[str | Check]  # the lines of a report
type Arrays = dict[str, Any]  # columns as NumPy arrays, or pandas arrays for text: faster than a DataFrame
type Choices = Mapping[str, str | None]  # the column to use for each curve, or None for no column
# Reading needs up to five times the file size, or about 32 bytes per value, so these limits fit 8 GB of memory.
MAX_BYTES, MAX_VALUES = 1_000_000_000, 150_000_000
SPLIT_ADVICE = "Split it by well, or export fewer curves."
_NULLS = -np.array([999.25, 999, 999.99, 999.9, 9999, 9999.25, 9999.99, 9999.9, 99999, 999999, 32767, 32768])
NULLS = np.union1d(_NULLS, _NULLS.astype(np.float32))


class Heading(NamedTuple):
    """The metadata of one column."""

    mnemonic: str
    unit: str = ""
    description: str = ""


class HeaderItem(NamedTuple):
    """A LAS header line, a DLIS parameter or a title row."""

    name: str
    unit: str
    value: str
    description: str = ""


@dataclass
class Source:
    """One well's columns, in the file's own order and units."""

    name: str
    table: pd.DataFrame
    headings: dict[str, Heading]  # keyed by the table's unique column labels
    depth: str  # the label of the depth column
    notes: Notes = field(default_factory=list)
    header: dict[str, list[str]] = field(default_factory=dict)  # LAS 2.0 lines, by section letter
    well_items: dict[str, tuple[str, str]] = field(default_factory=dict)  # unit and value of each ~Well item
    items: Sequence[HeaderItem] = ()  # the header items of any format
    null: float = np.nan  # the declared null value
    titles: list[str] = field(default_factory=list)  # the rows above a table's column names
    skipped_rows: list[str] = field(default_factory=list)
    choices: Choices = field(default_factory=dict)  # the overrides that apply to this file
    units: Mapping[str, str] = field(default_factory=dict)
    uwi: str = ""  # unique well identifier


def is_null(values: NDArray, declared: float = np.nan) -> NDArray[np.bool_]:
    """Return True at the `declared` null, at conventional nulls, and at magnitudes of 1e29 or more.

    >>> is_null(np.array([-999.0, 999.25, -1.0]), declared=-1).tolist()
    [True, False, True]
    """
    null = (values == declared) | (np.abs(values) >= 1e29)
    if (low := (values <= -999) & ~null).any():
        null[low] = np.isin(values[low], NULLS)
    return null


def check_size(byte_count: int) -> None:
    """Raise `ReadError` if `byte_count` is 0 or exceeds `MAX_BYTES`."""
    if not byte_count:
        raise ReadError("it is empty.", no_logs=True)
    if byte_count > MAX_BYTES:
        sizes = f"{byte_count / 1e6:,.0f} MB of data, and the limit is {MAX_BYTES / 1e6:,.0f} MB"
        raise ReadError(f"it holds {sizes}. {SPLIT_ADVICE}")


def check_shape(row_count: int, column_count: int) -> None:
    """Raise `ReadError` above `MAX_VALUES`: short or empty cells need far more memory than file space."""
    if row_count * column_count > MAX_VALUES:
        sizes = f"{row_count:,} rows of {column_count:,} values, and the limit is {MAX_VALUES:,} values"
        raise ReadError(f"it holds {sizes}. {SPLIT_ADVICE}")


def deduplicate_labels(names: Iterable[str]) -> list[str]:
    """Number repeated names, and label empty ones by position.

    >>> deduplicate_labels(["GR", "gr", ""])
    ['GR', 'gr:2', 'COLUMN_3']
    """
    counts: Counter[str] = Counter()
    labels = []
    for position, name in enumerate(names, start=1):
        label = name = name or f"COLUMN_{position}"
        while counts[label.upper()]:
            counts[name.upper()] += 1
            label = f"{name}:{counts[name.upper()]}"
        counts[label.upper()] += 1
        labels.append(label)
    return labels


def report_ragged_rows(locations: Sequence[str], valid_count: int, column_count: int) -> Check:
    """Describe rows with too few or too many values, or raise `ReadError` if they exceed 5% of the valid rows."""
    rows = format_count(len(locations), "row")
    problem = f"{rows} without one value for each of the {column_count} columns"
    if len(locations) > min(valid_count, max(2, valid_count // 20)):
        advice = "Give every row a value or a null for each column, and check that the header names them all."
        raise ReadError(f"it has {problem}: {format_list(locations, 3)}. {advice}")
    return Check(f"Skipped {problem}: {format_list(locations)}. Correct them in the file.")
