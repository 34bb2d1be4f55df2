"""The pruned search against one that tests every edge against every crack, on specimens too large for test_rays.py."""

import numpy as np
import pytest
from numba import njit
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from utils.engines.cracks.tip_search import OVERLAP, TOLERANCE
from utils.fractures import RECEIVERS, SOURCE, CrackNetwork, first_arrivals


@njit(cache=True)
def count_all_crossings(points, sides, x, y, half_x, half_y):
    counts = np.zeros((len(points), len(points)))
    for a in range(len(points)):
        for b in range(a):
            dx, dy, count = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], 0
            for c in range(len(x)):
                offset = (x[c] - points[a, 0]) * dy - (y[c] - points[a, 1]) * dx
                count += (sides[a, c] * sides[b, c] < 0) & (
                    abs(offset) < abs(half_x[c] * dy - half_y[c] * dx)
                )
            counts[a, b] = counts[b, a] = count
    return counts


def solve_without_pruning(cracks, source, receivers, aperture):
    cracks = cracks[(cracks[:, :2] != cracks[:, 2:]).any(axis=1)]
    centres, steps = (cracks[:, :2] + cracks[:, 2:]) / 2, cracks[:, 2:] - cracks[:, :2]
    lengths = np.hypot(*steps.T)
    directions, half_lengths = steps / lengths[:, None], lengths / 2 + OVERLAP
    arms = directions * half_lengths[:, None]
    tips = np.vstack([centres - arms, centres + arms])
    points = np.vstack([source, receivers, tips[((tips > 0) & (tips < 150)).all(axis=1)]])
    dx, dy = points[:, :1] - centres[:, 0], points[:, 1:] - centres[:, 1]
    across, along = (
        directions[:, 0] * dy - directions[:, 1] * dx,
        directions[:, 0] * dx + directions[:, 1] * dy,
    )
    sides = np.sign(across) * (np.abs(across) > TOLERANCE)
    counts = count_all_crossings(points, sides, *centres.T.copy(), *arms.T.copy())
    counts[1:] += ((sides == 0) & (np.abs(along) < half_lengths - TOLERANCE)).sum(axis=1)[1:, None]
    times = np.linalg.norm(points[:, None] - points, axis=2) / 4.5 + aperture * (1 / 0.34 - 1 / 4.5) * counts
    times[1 : 1 + len(receivers)] = np.inf  # a receiver has no outgoing edges
    return dijkstra(csgraph_from_dense(times, null_value=np.inf), indices=0)[1 : 1 + len(receivers)]


def assert_matches_unpruned(specimens, source=SOURCE, receivers=RECEIVERS, aperture=0.3):
    expected = np.array([solve_without_pruning(cracks, source, receivers, aperture) for cracks in specimens])
    assert first_arrivals(specimens, source, receivers, aperture) == pytest.approx(expected, rel=0, abs=1e-7)


@pytest.mark.parametrize(
    "network",
    [
        CrackNetwork(count=800),
        CrackNetwork(0, kappa=1e12, count=300),
        CrackNetwork(90, kappa=50, count=513),
        CrackNetwork(count=512, layout="two clusters"),
        CrackNetwork(count=400, length=150),
        CrackNetwork(count=257, length=0.001),
        CrackNetwork(count=1),
    ],
)
def test_random_specimens(network):
    assert_matches_unpruned(network.draw(1, seed=4))


@pytest.mark.parametrize("aperture", [0, 1e-9, 0.01, 12, 150])
def test_any_aperture_and_sensors_anywhere(aperture):
    source, *receivers = np.random.default_rng(0).uniform(0, 150, (40, 2))
    cracks = CrackNetwork(count=200).draw(3, seed=5)
    assert_matches_unpruned(cracks, source, [source, *receivers, (150, 150)], aperture)


@pytest.mark.parametrize(("pitch", "specimen_count"), [(30, 40), (15, 40), (7.5, 8)])
def test_lattices_of_shared_tips_collinear_cracks_padding_and_sensors_on_cracks(pitch, specimen_count):
    rng = np.random.default_rng(1)
    nodes = int(150 / pitch) + 1
    starts = rng.integers(-1, nodes + 1, (specimen_count, nodes**2 // 2, 2))
    cracks = pitch * np.concatenate([starts, starts + rng.integers(-2, 3, starts.shape)], axis=-1)
    source, *receivers = pitch / 2 * rng.integers(0, 2 * nodes - 1, (20, 2))
    assert_matches_unpruned(cracks, source, receivers)
    assert_matches_unpruned(cracks)
