import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from utils.engines.flagging.traces import Trace, extract_curves, sort_windows


@pytest.mark.parametrize("width", [1, 4, 7, 60])
def test_sorted_windows_agree_with_pandas_rolling(width):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(40) < 0.3, np.nan, rng.normal(size=40))
    windows, counts = sort_windows(values, width, np.arange(40))
    rolling = pd.Series(values).rolling(width, min_periods=0, center=True)
    assert_array_equal(counts, rolling.count())
    assert_array_equal(windows[:, 0], rolling.min())
    assert_array_equal(windows[np.arange(40), counts - 1], rolling.max())


def test_interpolation_stops_at_gaps_and_ends():
    expected = np.r_[np.nan, 1:22, np.full(20, np.nan), 42:63, np.nan]
    logs = pd.DataFrame({"GR": expected})
    logs.loc[[2, 3, 50], "GR"] = np.nan
    curves = extract_curves(logs)
    assert_array_equal(Trace(curves, "GR").interpolate(curves["DEPTH"]), expected)
