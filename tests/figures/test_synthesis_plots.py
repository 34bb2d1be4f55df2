"""The mud weights that chapter 2 quotes respect the shoe test, and cover logged depths only."""

import numpy as np
import pandas as pd
import pytest

from utils.figures.synthesis.plots import describe_last_section
from utils.wells.drilling import Record

WINDOW = pd.DataFrame(
    {"COLLAPSE": [1.45, 1.1, 1.211, np.nan], "FRACTURE": [1.6, 1.778, 1.8, np.nan]}, [900.0, 1100, 1200, 1300]
)


@pytest.mark.parametrize(
    ("leak_off", "integrity", "expected"),
    [
        (1.5, np.nan, "1.22 to 1.50 g/cm³"),
        (np.nan, 1.4, "1.22 to 1.40 g/cm³"),
        (1.9, np.nan, "1.22 to 1.77 g/cm³"),
        (1.2, np.nan, "no window"),
        (np.nan, np.nan, "1.22 to 1.77 g/cm³, untested"),
    ],
)
def test_the_quoted_limits(leak_off, integrity, expected):
    shoes = pd.DataFrame({"LEAK_OFF": [leak_off, np.nan], "INTEGRITY": [integrity, np.nan]}, [1000.0, 1400])
    record = Record(100, 25, pd.Series(), shoes, "test")
    assert describe_last_section(WINDOW, record) == f"1,100–1,200 m: {expected}"
