"""The random splits and injected outliers that chapter 1's figures show."""

import numpy as np
import pytest

from utils import outliers
from utils.figures.outliers.defect_plots import find_boundary_interval, inject_outlier
from utils.figures.outliers.demo_plots import POINTS, isolate_point


@pytest.mark.parametrize("target", [0, 17, 21])
def test_each_split_removes_some_points_until_only_the_target_is_left(target):
    boxes = isolate_point(POINTS, target, np.random.default_rng(target))
    inside = [np.flatnonzero(((low <= POINTS) & (high > POINTS)).all(axis=1)) for low, high in boxes]
    assert (np.diff([len(POINTS), *map(len, inside)]) < 0).all()
    assert inside[-1].tolist() == [target]


def test_splitting_stops_at_points_that_coincide():
    assert len(isolate_point(np.array([[0.0, 0], [0, 0], [1, 1]]), 0, np.random.default_rng(0))) == 1


def test_injected_outliers_are_of_their_kind(simulated_field):
    curve = find_boundary_interval(simulated_field.washout[0].logs)["GR"]
    point, contextual, collective = (
        inject_outlier(curve, kind) for kind in ("point", "contextual", "collective")
    )
    assert (point != curve).sum() == (contextual != curve).sum() == 1
    assert point.max() > curve.max()
    assert contextual.between(curve.min(), curve.max()).all()
    assert collective.value_counts().max() >= 50


@pytest.mark.parametrize("field", ["simulated_field", "real_field"])
def test_a_contextual_outlier_exceeds_the_local_noise(field, request):
    interval = find_boundary_interval(
        outliers.lesson_well(outliers.scorable_wells(request.getfixturevalue(field))).logs
    )
    jump = (inject_outlier(interval["RHOB"], "contextual") - interval["RHOB"]).abs().max()
    assert jump > 4 * interval["RHOB"].iloc[: len(interval) // 2].std()
