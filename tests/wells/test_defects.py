import numpy as np
import pandas as pd
import pytest

from utils.wells.curves import flag_impossible_values
from utils.wells.defects import LENGTH_METRES, inject


@pytest.fixture
def logs():
    rng = np.random.default_rng(0)
    typical = {"GR": 70, "RHOB": 2.4, "RDEP": 3, "DTC": 90, "CALI": 8.5}
    logs = pd.DataFrame(typical, index=1000 + 0.15 * np.arange(10_000)) * rng.normal(1, 0.02, (10_000, 5))
    logs.iloc[2000:4000, 1] = np.nan
    return logs


def test_the_truth_names_exactly_the_values_that_changed(logs):
    before = logs.copy()
    faulty, truth = inject(logs, seed=1)
    pd.testing.assert_frame_equal(logs, before)
    pd.testing.assert_frame_equal(faulty.isna(), logs.isna())
    for name in logs:
        assert ((faulty[name] - logs[name]).abs() > 0).equals(truth["FAULT_CURVE"] == name)


def test_every_kind_is_there_in_a_small_share_and_a_range_check_finds_none(logs):
    faulty, truth = inject(logs, seed=2)
    assert set(truth["FAULT"]) == {"", *LENGTH_METRES}
    assert 0.01 < (truth["FAULT"] != "").mean() < 0.03
    assert set(truth.loc[truth["FAULT"] == "cycle skip", "FAULT_CURVE"]) == {"DTC"}
    assert not flag_impossible_values(faulty).any(axis=None)


def test_the_seed_decides_the_faults(logs):
    assert inject(logs, seed=3)[0].equals(inject(logs, seed=3)[0])
    assert not inject(logs, seed=3)[0].equals(inject(logs, seed=4)[0])


@pytest.mark.parametrize("rows", [0, 1, 5])
def test_a_well_with_no_room_is_left_alone(logs, rows):
    faulty, truth = inject(logs.iloc[:rows])
    assert faulty.equals(logs.iloc[:rows])
    assert (truth["FAULT"] == "").all()
