"""Simulated data sets are balanced, repeatable and independent of the number of threads."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from utils.fractures import RECEIVERS, SOURCE, TASKS, CrackNetwork, first_arrivals, simulate

INTACT = first_arrivals(np.empty((1, 0, 4)))


@pytest.mark.parametrize("task", TASKS)
def test_every_task_gives_balanced_late_arrivals(task):
    X, y = simulate(task, per_class=5)
    assert X.shape == (5 * len(TASKS[task]), 28)
    assert np.bincount(y).tolist() == [5] * len(TASKS[task])
    assert (X >= INTACT - 1e-9).all()
    assert (X - INTACT).mean() > 0.1


def test_rows_belong_to_their_labels():
    X, y = simulate([CrackNetwork(count=0), CrackNetwork(count=150)], per_class=260)
    assert_allclose(X[y == 0] - INTACT, 0, atol=1e-9)
    assert (X[y == 1] - INTACT).mean(axis=1).min() > 0.1


def test_a_seed_gives_one_result_on_any_number_of_threads_and_at_any_size():
    X, _ = simulate("dispersion", 600, seed=7, workers=1)
    assert_array_equal(simulate("dispersion", 600, seed=7, workers=5)[0], X)
    assert_array_equal(simulate("dispersion", 270, seed=7)[0], X[: 3 * 270])


def test_no_specimen_repeats_within_a_run_or_between_seeds():
    X = np.vstack([simulate([CrackNetwork()] * 2, 300, seed)[0] for seed in (0, 1)])
    assert len(np.unique(X, axis=0)) == len(X)


def test_a_seed_measures_the_same_specimens_with_other_sensors():
    forward, _ = simulate("orientation4", 5, seed=3)
    backward, _ = simulate("orientation4", 5, seed=3, source=RECEIVERS[12], receivers=[SOURCE])
    assert_allclose(backward[:, 0], forward[:, 12], atol=1e-7)


def test_aperture_and_rock_velocity_reach_the_solver():
    X, _ = simulate("dispersion", 2, aperture=0, rock_velocity=2250)
    assert_allclose(X / INTACT, 2)


def test_progress_rises_to_one():
    fractions = []
    simulate("dispersion", 1, workers=2, progress=fractions.append)
    assert fractions == [1 / 3, 2 / 3, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": "orientation5"}, "one of dispersion, orientation4"),
        ({"task": []}, "list of CrackNetwork"),
        ({"task": [CrackNetwork(count=10**7)]}, "at most 5,000 cracks"),
        ({"per_class": 0}, "per_class"),
        ({"per_class": 2.5}, "per_class"),
        ({"per_class": 10**12}, "memory"),
        ({"seed": -1}, "seed"),
        ({"source": (200, 0)}, "outside"),
        ({"rock_velocity": 0, "workers": 2}, "rock_velocity"),
    ],
)
def test_impossible_runs_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        simulate(**{"task": "dispersion"} | change)
