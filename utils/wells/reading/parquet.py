"""Parquet tables."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from utils.wells.checks import ReadError
from utils.wells.reading.cells import parse_columns
from utils.wells.reading.excel import format_cell
from utils.wells.reading.mnemonics import find_depth_label
from utils.wells.reading.overrides import Overrides
from utils.wells.reading.source import Source, check_size
from utils.wells.reading.tables import is_log, parse_headings
from utils.wells.reading.well_splitting import split_wells


def read_parquet(path: Path, overrides: Overrides) -> list[Source]:
    """Return the wells in a Parquet table."""
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_size(8 * file.metadata.num_rows * file.metadata.num_columns)
            table = file.read(use_threads=False).to_pandas(use_threads=False, split_blocks=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise ReadError(f"it is not a Parquet file, or is damaged ({error}).") from error
    table = table.reset_index(drop=table.index.names == [None])
    headings = parse_headings([str(name) for name in table.columns])
    table.columns, choices = list(headings), overrides.resolve_choices(headings)
    source = Source(path.stem, table, headings, find_depth_label(headings, choices), choices=choices)
    for label, heading in headings.items():
        if (label == source.depth or is_log(heading)) and not pd.api.types.is_numeric_dtype(table[label]):
            text = pa.array(table[label].map(format_cell).tolist(), pa.string())
            table[label] = parse_columns({label: text}, [label], source.notes)[label]
    return split_wells(source, {})
