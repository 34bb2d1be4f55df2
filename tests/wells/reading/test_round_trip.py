"""Write a well as some other program might, and get the same well back; then export it, and get it back again."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from utils import wells
from utils.wells.reading import read_with_sources
from utils.workflow.export import encode_las

# For each curve: its range in the standard unit, its names, and each unit with the factor that leads to it.
CURVES = {
    "GR": ((15, 150), ["GR", "ECGR"], {"GAPI": 1}),
    "RHOB": ((2.1, 2.7), ["RHOB", "ZDEN"], {"G/C3": 1, "KG/M3": 1000}),
    "NPHI": ((0.05, 0.4), ["NPHI", "TNPH"], {"V/V": 1, "%": 100}),
    "RDEP": ((0.5, 300), ["ILD", "AT90"], {"OHMM": 1}),
    "CALI": ((8.5, 13), ["CALI", "HCAL"], {"IN": 1, "MM": 25.4}),
    "DTC": ((68, 120), ["DT", "DTCO"], {"US/F": 1, "µs/m": 1 / 0.3048}),
}


@st.composite
def draw_file(draw):
    def pick(*options):
        return draw(st.sampled_from(options))

    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    depth = 900 + np.cumsum(rng.uniform(0.1, 0.5, draw(st.integers(2, 12))))
    names = draw(st.lists(st.sampled_from(list(CURVES)), min_size=1, unique=True))
    logs = pd.DataFrame({name: rng.uniform(*CURVES[name][0], len(depth)) for name in names}, depth)
    logs.iloc[1:] = logs.iloc[1:].mask(rng.random(logs.iloc[1:].shape) < 0.2)

    unit, factor = pick(("M", 1), ("FT", 1 / 0.3048), ("0.1IN", 120 / 0.3048))
    headings, columns = [("DEPT", unit)], [depth * factor]
    for name in names:
        unit, factor = pick(*CURVES[name][2].items())
        headings.append((pick(str.upper, str.lower)(pick(*CURVES[name][1])), pick(unit, unit, "")))
        columns.append(logs[name].to_numpy() * factor)
    values = np.nan_to_num(np.column_stack(columns), nan=pick(-999.25, -999, -9999))[:: pick(1, -1)]
    decimal = pick(".", ",")
    rows = [[repr(value).replace(".", decimal) for value in row] for row in values.tolist()]

    suffix = pick(".las", ".csv")
    if suffix == ".las":
        width = pick(99, 1, 2, 3)
        lines = [
            "~V",
            "VERS. 2.0 :",
            f"WRAP. {'NO' if width == 99 else 'YES'} :",
            "~W",
            "NULL. -999.25 :",
            "~C",
        ]
        lines += [*(f"{name} .{unit} :" for name, unit in headings), "~A"]
        lines += [" ".join(row[start : start + width]) for row in rows for start in range(0, len(row), width)]
    else:
        top = pick(list(zip(*headings, strict=True)), [[f"{name} ({unit})" for name, unit in headings]])
        separator = pick(";", "\t", "," if decimal == "." else "|")
        lines = pick([], ["Exported logs", ""]) + [separator.join(row) for row in top + rows]
    return logs, suffix, pick("\n", "\r\n").join(lines).encode(pick("utf-8", "utf-8-sig", "cp1252", "utf-16"))


@settings(derandomize=True, max_examples=80, deadline=None)
@given(draw_file())
def test_round_trip(file):
    logs, suffix, content = file
    with tempfile.TemporaryDirectory() as directory:
        original, exported = Path(directory, f"a{suffix}"), Path(directory, "b.las")
        original.write_bytes(content)
        (reading,) = read_with_sources(original)
        exported.write_bytes(encode_las(reading))
        again = wells.read(exported)
    assert set(reading.well.logs) == set(logs)
    np.testing.assert_allclose(reading.well.logs[logs.columns].reset_index(), logs.reset_index(), rtol=1e-12)
    pd.testing.assert_frame_equal(again.logs, reading.well.logs, check_exact=True)
