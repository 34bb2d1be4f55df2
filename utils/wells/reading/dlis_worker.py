"""A script that writes a DLIS file's contents to standard output, as a pickle.

It runs in a process of its own because dlisio can crash the interpreter on a damaged file.
"""

import pickle
import sys
from typing import Any

import dlisio


def _get_description(item: Any) -> str:
    return item.long_name if isinstance(item.long_name, str) else ""


def extract_items(file: Any) -> list[tuple[str, str, str, str]]:
    """Return the name, unit, value and description of the well name and of each single-valued parameter."""
    items = [("WELL", "", str(origin.well_name or ""), "") for origin in file.origins]
    for parameter in file.parameters:
        if len(values := list(parameter["VALUES"] or ())) == 1:
            unit = parameter.attic["VALUES"].units
            items.append((parameter.name, unit, str(values[0]).strip(), _get_description(parameter)))
    return items + [("UWI", "", str(origin.well_id or ""), "") for origin in file.origins]


def extract_channels(frame: Any) -> list[tuple[str, str, str, Any]]:
    """Return each channel's name, unit, description and values. The values are None unless they are scalars."""
    records = frame.curves(strict=False)
    arrays = [records[field] for field in records.dtype.names[1:]]  # the first field is the row number
    scalars = [array if array.ndim == 1 and array.dtype.kind in "fiubU" else None for array in arrays]
    pairs = zip(frame.channels, scalars, strict=True)
    return [(item.name, str(item.units or ""), _get_description(item), array) for item, array in pairs]


if __name__ == "__main__":
    dlisio.common.set_encodings(["latin_1"])  # for strings that are not UTF-8, such as a degree sign
    with dlisio.dlis.load(sys.argv[1]) as files:
        contents = [(extract_items(file), [*map(extract_channels, file.frames)]) for file in files]
    pickle.dump(contents, sys.stdout.buffer)
