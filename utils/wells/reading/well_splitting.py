"""Splitting a table into its wells, and detecting several wells in a table that does not name them."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.checks import Check, Override, ReadError, format_count, format_list
from utils.wells.depth import GAP_IN_STEPS
from utils.wells.reading.mnemonics import list_candidates
from utils.wells.reading.source import Source

API_NUMBER = r"\s*[\d-]{10,}(\.0)?\s*"  # a column named API that holds these is not a gamma ray
IDENTIFIER_NAME = re.compile(r"(?i).*(id|no|number|code|key)|well.*|hole|site|bore")
INTERVAL_NAME = re.compile(r"zone|formation|\bfm|group|member|lith|facies|strat|unit|reservoir|\brun|date")
MIN_CONTINUOUS_SHARE = 0.9  # of the depth steps within a well


def normalize_name(name: object) -> str:
    """Normalize the whitespace and Unicode form of a well's name, and write a whole number without decimals."""
    text = f"{name:.0f}" if isinstance(name, float) and name % 1 == 0 else str(name)
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def split_wells(source: Source, text_rows: Mapping[int, str]) -> list[Source]:
    """Return one source for each name in the well column, and for each UWI under one name.

    `text_rows` has the rows of text among the data, keyed by the index of the next data row.
    """
    labels = list_candidates("WELL", source.headings, source.choices)
    if "WELL" not in source.choices:
        api_columns = [source.table[label].dropna() for label in source.table if label.upper() == "API"]
        labels += [api.name for api in api_columns if api[:1].astype(str).str.fullmatch(API_NUMBER).any()]
        if not labels:
            _check_single_well(source, text_rows)
    if not labels:
        return [source]
    codes, names = _encode_names(source.table[labels[0]])
    names = names or [source.name]
    if len(names) > 1 and codes.hasnans:  # merged cells name a well only in its first row
        count = format_count(codes.isna().sum(), "row")
        source.notes.append(Check(f"{count} with no well name went to the well above."))
    codes = codes.ffill().fillna(0).astype(int)
    for label in labels[1:]:
        codes, names = _split_by_uwi(codes, names, source.table[label])
    table = source.table.drop(columns=labels[0])
    headings = {label: source.headings[label] for label in table}
    choices = {curve: label for curve, label in source.choices.items() if curve != "WELL"}
    uwi_columns = [source.table[label] for label in labels if re.match(r"(?i)UWB?I|API", label)]
    base, sources = replace(source, headings=headings, choices=choices), []
    for code, rows in (codes.groupby(codes).indices if len(names) > 1 else {0: slice(None)}).items():
        skipped = [row for row in source.skipped_rows if len(names) == 1 or names[code] in row]
        uwi = next((normalize_name(uwi) for column in uwi_columns for uwi in column.iloc[rows].dropna()), "")
        sources.append(replace(base, name=names[code], table=table.iloc[rows], skipped_rows=skipped, uwi=uwi))
    return sources


def _check_single_well(source: Source, text_rows: Mapping[int, str]) -> None:
    """Raise `ReadError` if a column or a row of text divides the rows into separate runs of depth."""
    depth = source.table[source.depth].to_numpy(dtype=float, na_value=np.nan)
    one_well = Override("curves", "WELL", None)
    for label, column in source.table.items():
        is_candidate = column.dtype.kind == "O" or IDENTIFIER_NAME.fullmatch(label)
        if is_candidate and not INTERVAL_NAME.search(label.lower()):
            codes, names = pd.factorize(column.astype(str).ffill())
            if len(names) > 1 and _is_run_separator(codes, depth):
                cause = f"{label} marks separate runs of depth, as of several wells or passes"
                remedies = Override("curves", "WELL", label), one_well
                raise ReadError(f"{cause}: {format_list(list(names))}.", *remedies)
    for index, text in text_rows.items():
        if _is_run_separator(np.arange(len(depth)) >= index, depth):
            cause = f"the row {text[:60]!r} divides it into separate runs of depth, as several wells would."
            raise ReadError(f"{cause} Give each well its own file, unless it is one well.", one_well)


def _is_run_separator(codes: NDArray, depth: NDArray) -> bool:
    """Return whether depth is continuous within each group of `codes`, and jumps where the group changes."""
    steps = pd.Series(depth).groupby(codes).diff()
    # Each well may have its own step. A group of one row has that of the others.
    step = steps.groupby(codes).transform("median").fillna(steps.dropna().quantile(0.5))
    within, across = (steps / step)[steps.notna()], (np.diff(depth) / step[1:])[codes[1:] != codes[:-1]]
    within, across = ((ratios > 0.75) & (ratios <= GAP_IN_STEPS) for ratios in (within, across))
    return bool(across.size and within.mean() > MIN_CONTINUOUS_SHARE and across.mean() < 0.5)


def _encode_names(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """Return the code of each row's name, NaN where it has none, and the names in order of appearance."""
    codes, spellings = pd.factorize(column)
    merged_codes, names = pd.factorize(pd.Series([normalize_name(name) or None for name in [*spellings, ""]]))
    return pd.Series(merged_codes[codes]).replace(-1, np.nan), list(names)


def _split_by_uwi(codes: pd.Series, names: list[str], column: pd.Series) -> tuple[pd.Series, list[str]]:
    """Split each well that has several identifiers in `column`, and append the identifier to its name."""
    subcodes, identifiers = _encode_names(column)
    subcodes = subcodes.groupby(codes).ffill().groupby(codes).bfill().fillna(-1).astype(int)
    new_codes, pairs = pd.MultiIndex.from_arrays([codes, subcodes]).factorize()
    is_split = np.bincount(pairs.get_level_values(0)) > 1
    names = [names[code] + (f" ({identifiers[uwi]})" if is_split[code] else "") for code, uwi in pairs]
    return pd.Series(new_codes), names
