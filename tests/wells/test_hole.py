import numpy as np
import pandas as pd
import pytest

from utils.wells.hole import infer_bit_size


def make_caliper(bits, step=0.2, metres=300):
    bit = np.repeat(bits, round(metres / step))
    caliper = bit + 0.15 + np.random.default_rng(0).normal(0, 0.08, len(bit))
    return pd.Series(caliper, index=1000 + step * np.arange(len(bit))), bit


@pytest.mark.parametrize("step", [0.05, 1.0])
@pytest.mark.parametrize("bits", [[8.5], [17.5, 12.25, 8.5, 6.0], [14.75, 9.875, 7.875]])
def test_each_section_gets_its_bit(bits, step):
    caliper, bit = make_caliper(bits, step)
    assert (infer_bit_size(caliper) == bit).mean() > 0.99


@pytest.mark.parametrize("washed", [slice(0, 300), slice(700, 1200), slice(2400, 3000)])
def test_a_long_ragged_washout_is_not_a_section(washed):
    caliper, bit = make_caliper([12.25, 8.5])
    caliper.iloc[washed] += np.random.default_rng(1).uniform(2, 8, washed.stop - washed.start)
    assert (infer_bit_size(caliper) == bit).mean() > 0.99


def test_a_missing_or_folded_caliper_says_nothing_about_the_hole_below():
    caliper, _ = make_caliper([8.5])
    caliper.iloc[100:200], caliper.iloc[400:900] = np.nan, 3.9
    bits = infer_bit_size(caliper)
    assert bits.isna().sum() == 600
    assert set(bits.dropna()) == {8.5}
    assert infer_bit_size(caliper * np.nan).isna().all()


def test_a_short_section_above_a_long_break_in_the_caliper_keeps_its_own_bit():
    caliper, _ = make_caliper([8.5, 6.0], metres=600)
    caliper.iloc[:150] += 0.8
    caliper.iloc[150:3000] = np.nan
    assert infer_bit_size(caliper).dropna().drop_duplicates().tolist() == [8.5, 6.0]
