"""Crack networks follow the distributions that they state."""

import numpy as np
import pytest
from scipy import stats

from utils.fractures import LAYOUTS, SIZE, TASKS, CrackNetwork


def measure(network, specimens=100):
    cracks = network.draw(specimens, seed=0)
    steps = cracks[..., 2:] - cracks[..., :2]
    centres = cracks[..., :2] + steps / 2
    return centres, np.linalg.norm(steps, axis=-1).ravel(), np.arctan2(steps[..., 1], steps[..., 0]).ravel()


def matches_distribution(sample, distribution):
    return stats.kstest(sample.ravel(), distribution.cdf).pvalue > 0.001


@pytest.mark.parametrize("scale", [0.9, 9])
def test_lengths_are_a_truncated_exponential(scale):
    lengths = measure(CrackNetwork(length=scale))[1]
    assert matches_distribution(lengths, stats.truncexpon(3, loc=scale / 3, scale=scale))


@pytest.mark.parametrize("kappa", [5, 50, 1000])
def test_directions_are_von_mises(kappa):
    angles = measure(CrackNetwork(direction=30, kappa=kappa))[2]
    assert matches_distribution(np.angle(np.exp(1j * (angles - np.radians(30)))), stats.vonmises(kappa))


def test_the_default_network_has_no_preferred_direction_or_place():
    centres, _, angles = measure(CrackNetwork())
    assert matches_distribution(angles % np.pi, stats.uniform(0, np.pi))
    assert matches_distribution(centres, stats.uniform(0, SIZE))


def test_a_trend_rises_linearly_from_left_to_right():
    centres = measure(CrackNetwork(layout="trend"))[0]
    assert matches_distribution(centres[..., 0], stats.triang(1, scale=SIZE))
    assert matches_distribution(centres[..., 1], stats.uniform(0, SIZE))


def test_clusters_draw_cracks_together():
    def measure_spread(layout, clustering):
        return measure(CrackNetwork(layout=layout, clustering=clustering))[0].std(axis=1).mean()

    assert measure_spread("one cluster", 1) == pytest.approx(20, rel=0.05)
    assert (
        measure_spread("one cluster", 1)
        < measure_spread("two clusters", 1)
        < measure_spread("two clusters", 0.5)
        < measure_spread("uniform", 1)
    )
    assert measure_spread("one cluster", 0) == measure_spread("uniform", 1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_centres_stay_inside(layout):
    centres = measure(CrackNetwork(layout=layout), 1000)[0]
    assert 0 <= centres.min() < centres.max() <= SIZE
    assert CrackNetwork(layout=layout, count=0).draw(2).shape == (2, 0, 4)


def test_the_six_tasks():
    assert [len(classes) for classes in TASKS.values()] == [3, 4, 8, 4, 8, 4]
    assert TASKS["orientation8"]["157.5°"] == CrackNetwork(direction=157.5, kappa=50)
    assert TASKS["orientation4_wide"]["45°"] == CrackNetwork(direction=45, kappa=10)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("direction", np.nan),
        ("kappa", -1),
        ("count", 2.5),
        ("length", 0),
        ("layout", "ring"),
        ("clustering", 2),
    ],
)
def test_impossible_networks_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        CrackNetwork(**{name: value})


def test_too_many_cracks_are_refused_before_they_are_drawn():
    with pytest.raises(ValueError, match="memory"):
        CrackNetwork().draw(10**9)
