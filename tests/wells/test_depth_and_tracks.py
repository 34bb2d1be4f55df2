import numpy as np
import pandas as pd
import pytest

from utils.wells import depth, rock_physics


@pytest.mark.parametrize("seed", range(5))
def test_window_mean_matches_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    index = np.cumsum(rng.choice([0.14, 0.15, 0.16, 0.9, 40], 300, p=[0.3, 0.35, 0.3, 0.03, 0.02]))
    curve = pd.Series(rng.normal(size=300), index).mask(rng.random(300) < 0.2)
    stretch = depth.label_segments(index)
    expected = [
        curve[(abs(index - at) <= 1.5025) & (stretch == k)].mean()
        for at, k in zip(index, stretch, strict=True)
    ]
    np.testing.assert_allclose(depth.compute_moving_average(curve.to_frame(), 3.005)[0], expected, atol=1e-12)


def test_a_gap_ends_a_run():
    starts, stops = depth.find_runs([True] * 5, [1, 2, 3, 50, 51])
    assert (starts.tolist(), stops.tolist()) == ([0, 3], [3, 5])


def test_a_gap_is_judged_against_the_steps_around_it():
    coarse, fine = np.arange(0, 300, 0.6), np.arange(300, 310, 0.15)
    assert depth.label_segments(np.r_[coarse, fine]).max() == 0
    assert depth.label_segments(np.r_[coarse, fine, fine + 11]).max() == 1
    assert depth.label_segments(np.r_[fine, 320, 330, 340, fine + 50]).max() == 4


def test_moduli_agree_with_each_other():
    moduli = rock_physics.dynamic_moduli(np.array([60.0, 110]), np.array([110.0, 260]), np.array([2.6, 2.2]))
    bulk, shear = moduli["BULK"], moduli["SHEAR"]
    np.testing.assert_allclose(moduli["YOUNG"], 9 * bulk * shear / (3 * bulk + shear))
    np.testing.assert_allclose(moduli["POISSON"], (3 * bulk - 2 * shear) / (6 * bulk + 2 * shear))
