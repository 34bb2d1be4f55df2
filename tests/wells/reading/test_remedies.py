"""Whatever a column's unit label, it is read correctly, or every remedy fits and one gives the right log."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from utils import wells
from utils.wells.curves import flag_impossible_values

WAVE = 1 + 0.05 * np.sin(np.arange(40) / 3)
# For each curve: the range of its level, and the size of the standard unit in each other unit.
CURVES = {
    "RHOB": ((2.0, 2.8), {"g/cm3": 1, "kg/m3": 1000, "lb/ft3": 62.428, "lb/gal": 8.3454, "kPa/m": 9.80665}),
    "NPHI": ((0.05, 0.45), {"v/v": 1, "%": 100}),
    "DTC": ((65, 140), {"us/ft": 1, "us/m": 3.28084, "s/m": 3.28084e-6, "ms/ft": 1e-3}),
    "CALI": ((6, 18), {"in": 1, "mm": 25.4, "cm": 2.54, "m": 0.0254}),
    "RDEP": ((0.5, 200), {"ohm.m": 1}),
}


@st.composite
def draw_column(draw):
    curve = draw(st.sampled_from(list(CURVES)))
    limits, factors = CURVES[curve]
    unit = draw(st.sampled_from(list(factors)))
    expected = draw(st.floats(*limits)) * WAVE
    return curve, draw(st.sampled_from([unit, "", "einheit"])), expected * factors[unit], expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(draw_column())
def test_a_log_is_right_or_one_of_its_remedies_makes_it_right(column):
    curve, label, values, expected = column
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "a.csv")
        table = {"Depth (m)": 2000 + np.arange(40), "GR (API)": 60, f"{curve} ({label})": values}
        pd.DataFrame(table).to_csv(path, index=False)
        try:
            well = wells.read(path)
            remedies = [item for check in well.checks for item in check.remedies]
            results = [well.logs[curve]] if curve in well.logs else []
        except wells.ReadError as error:
            remedies, results = error.remedies, []
        assert not (results and label == "einheit"), "an unknown unit was replaced"
        results += [
            wells.read(path, **{option: {name: value}}).logs[curve] for option, name, value in remedies
        ]
    assert not any(flag_impossible_values(log.to_frame())[curve].any() for log in results)
    assert any(np.allclose(log, expected, rtol=1e-4) for log in results)


@pytest.mark.parametrize(
    "heading", ["DT (us/30cm)", "DT (degC)", "GR (cps)", "GR (uR/h)", "RT (uS/cm)", "GR (clean)"]
)
def test_a_different_unit_has_no_remedy_even_if_the_column_is_chosen(read_text, heading):
    text, name = f"Depth (m),PEF,{heading}\n100,3,90", heading[:2]
    for curves in (None, {{"DT": "DTC", "RT": "RDEP"}.get(name, name): name}):
        well = read_text(text, curves=curves)
        assert (list(well.logs), [check.remedies for check in well.checks]) == (["PEF"], [()])


def test_each_remedy_applies_to_its_own_column(read_text):
    text = "Depth (m),PEF,DTCO (abc),DT (def)\n100,3,80,300"
    logs = [
        read_text(text, units={name: unit}).logs
        for check in read_text(text).checks
        for _, name, unit in check.remedies
    ]
    assert [log["DTC"].iloc[0] for log in logs] == pytest.approx([80, 91.44])


def test_an_unknown_depth_unit_is_not_inferred(read_text):
    with pytest.raises(wells.ReadError, match="unknown unit 'dm'"):
        read_text("Depth (dm),GR\n18000,50\n18005,51")
