"""The grid-free solver against closed forms, an exact brute-force oracle and the laws it must obey."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from utils.fractures import RECEIVERS, SOURCE, TASKS, CrackNetwork, first_arrivals, ray_paths

SPEED = 4.5  # mm/µs
DELAY = 0.3 * (1 / 0.34 - 1 / SPEED)
OPPOSITE = (150, 75)
STRAIGHT = 150 / SPEED


def compute_arrival(cracks, source=SOURCE, receiver=OPPOSITE, **options):
    return first_arrivals(np.reshape(cracks, (1, -1, 4)), source, [receiver], **options)[0, 0]


def compute_path_time(*corners):
    return np.linalg.norm(np.diff(corners, axis=0), axis=1).sum() / SPEED


def close(expected):
    return pytest.approx(expected, abs=1e-7, rel=0)


def compute_side(a, b, c):
    return (b[..., 0] - a[..., 0]) * (c[..., 1] - a[..., 1]) - (b[..., 1] - a[..., 1]) * (
        c[..., 0] - a[..., 0]
    )


def count_crossings(a, b, starts, ends):
    return (
        (compute_side(a, b, starts) * compute_side(a, b, ends) < 0)
        & (compute_side(starts, ends, a) * compute_side(starts, ends, b) < 0)
    ).sum(-1)


def solve_by_brute_force(starts, ends, source, receivers, delay):
    """Every edge against every crack, with no pruning and no tolerance, then SciPy's Dijkstra."""

    def is_inside_crack(tip):
        return ((compute_side(starts, ends, tip) == 0) & (((tip - starts) * (tip - ends)).sum(-1) < 0)).sum()

    tips = [tip for tip in [*starts, *ends] if tip.min() > 0 and tip.max() < 150]
    points = np.array([source, *receivers, *tips], dtype=starts.dtype)
    a, b = np.array(list(combinations(range(len(points)), 2))).T
    times = np.full((len(points), len(points)), np.inf)
    lengths = np.linalg.norm((points[a] - points[b]).astype(float), axis=1)
    times[a, b] = times[b, a] = lengths / SPEED + delay * count_crossings(
        points[a, None], points[b, None], starts, ends
    )
    times[1 + len(receivers) :] += delay * np.array([is_inside_crack(tip) for tip in tips])[:, None]
    times[1 : 1 + len(receivers)] = np.inf  # a receiver is no way through a crack
    return dijkstra(csgraph_from_dense(times, null_value=np.inf), indices=0)[1 : 1 + len(receivers)]


def test_intact_rock_gives_straight_rays():
    expected = np.linalg.norm(RECEIVERS - SOURCE, axis=1) / SPEED
    assert first_arrivals(np.empty((2, 0, 4))) == close(np.array([expected, expected]))
    assert first_arrivals(np.empty((0, 5, 4))).shape == (0, 28)
    assert compute_arrival([], receiver=SOURCE) == 0


@pytest.mark.parametrize("reach", [0.1, 5, 16, 17.5, 60])
def test_one_crack_is_dodged_or_crossed_whichever_is_quicker(reach):
    dodging = compute_path_time(SOURCE, (60, 75 + reach), OPPOSITE)
    assert compute_arrival([60, 75 + reach, 60, 5]) == close(min(dodging, STRAIGHT + DELAY))


def test_aperture_and_velocities_set_the_delay():
    time = compute_arrival([75, 0, 75, 150], aperture=1, rock_velocity=3000, crack_velocity=1500)
    assert time == close(149 / 3 + 1 / 1.5)
    assert compute_arrival([75, 0, 75, 150], aperture=0) == close(STRAIGHT)


BARRIERS = {
    "wall to wall": [[75, 0, 75, 150]],
    "reaching outside": [[70, -900, 80, 900]],
    "end to end on the ray": [[75, 0, 75, 75], [75, 75, 75, 150]],
    "end to end beside the ray": [[75, 0, 75, 76], [75, 150, 75, 76]],
    "end to end, slanting": [[50, 0, 75.2, 75.6], [75.2, 75.6, 100, 150]],
    "end to end, almost in line": [[75, 0, 75, 75], [75, 75, 75.00001, 150]],
    "overlapping in line": [[75, 0, 75, 78], [75, 76, 75, 150]],
    "a V towards the source": [[100, 0, 75, 75], [75, 75, 100, 150]],
    "a V away from the source": [[50, 0, 75, 76], [75, 76, 50, 150]],
    "a T": [[75, 0, 75, 76], [60, 76, 134, 76], [120, 76, 120, 150]],
    "a box round the receiver": [[150, 74, 149, 74], [149, 74, 149, 76], [149, 76, 150, 76]],
}


@pytest.mark.parametrize("cracks", BARRIERS.values(), ids=BARRIERS)
def test_no_path_slips_through_a_joint(cracks):
    for aperture in (0.3, 30):
        time = compute_arrival(cracks, aperture=aperture)
        assert 0 <= time + 1e-7 - (STRAIGHT + DELAY * aperture / 0.3) < 1e-6


def test_a_real_gap_is_open():
    assert compute_arrival([[75, 0, 75, 76], [75, 76.00001, 75, 150]]) == close(
        compute_path_time(SOURCE, (75, 76), OPPOSITE)
    )


def test_a_path_along_a_wall_cannot_pass_a_crack_that_meets_it():
    for foot in (0, -1):
        assert compute_arrival([75, foot, 75, 100], (0, 0), (150, 0)) == close(STRAIGHT + DELAY)


def test_a_path_may_bend_round_the_outside_of_a_shared_tip():
    assert compute_arrival([[60, 0, 75, 78], [75, 78, 90, 0]]) == close(
        compute_path_time(SOURCE, (75, 78), OPPOSITE)
    )


@pytest.mark.parametrize(
    "cracks",
    [
        [[75, 75, 75, 75]],
        [[20, 75, 60, 75], [40, 75, 150, 75]],
        [[160, 0, 160, 150]],
        [[0, 0, 0, 150], [150, 0, 150, 150]],
        [[75, 75, 75, 150]],
    ],
    ids=["no length", "along the ray", "outside", "under the sensors", "grazed"],
)
def test_cracks_that_are_not_crossed_cost_nothing(cracks):
    assert compute_arrival(cracks) == close(STRAIGHT)


def test_a_receiver_on_a_crack_hears_both_sides_but_is_no_gap():
    times = first_arrivals([[[75, 0, 75, 150]]], receivers=[(75, 75), OPPOSITE])
    assert times[0] == close([STRAIGHT / 2, STRAIGHT + DELAY])


@pytest.mark.parametrize("aperture", [0.03, 0.3, 20])
@pytest.mark.parametrize(
    "network", [CrackNetwork(), CrackNetwork(30, 1000, 60, length=25), CrackNetwork(layout="one cluster")]
)
def test_random_specimens_match_brute_force(network, aperture):
    cracks = network.draw(2, seed=int(100 * aperture))
    for specimen, times in zip(cracks, first_arrivals(cracks, aperture=aperture), strict=True):
        expected = solve_by_brute_force(
            specimen[:, :2], specimen[:, 2:], SOURCE, RECEIVERS, DELAY * aperture / 0.3
        )
        assert times == close(expected)


def make_lattice_specimen(seed):
    """Cracks and sensors on a coarse lattice, where shared tips, Ts and collinear cracks are the rule."""
    rng = np.random.default_rng(seed)
    starts = 25 * rng.integers(0, 7, (12, 2))
    return starts, starts + 25 * rng.integers(-2, 3, (12, 2)), 25 * rng.integers(0, 7, (6, 2))


def compute_exact_arrivals(starts, ends, sensors, delay):
    """Brute force in exact fractions, with each crack made a hair longer."""
    real = (starts != ends).any(axis=1)
    starts, ends = starts[real].astype(object), ends[real].astype(object)
    hair = np.array([[Fraction(1e-12 / np.hypot(*step))] for step in ends - starts]) * (ends - starts)
    return solve_by_brute_force(starts - hair, ends + hair, sensors[0].tolist(), sensors[1:].tolist(), delay)


@pytest.mark.parametrize("seed", range(12))
def test_degenerate_specimens_match_exact_arithmetic(seed):
    starts, ends, sensors = make_lattice_specimen(seed)
    times = first_arrivals([np.hstack([starts, ends])], sensors[0], sensors[1:], aperture=3)
    assert times[0] == close(compute_exact_arrivals(starts, ends, sensors, 10 * DELAY))


def test_swapping_source_and_receiver_changes_nothing():
    cracks = CrackNetwork().draw(30, seed=1)
    forward = first_arrivals(cracks)
    for r in (0, 8, 14, 22):
        assert first_arrivals(cracks, RECEIVERS[r], [SOURCE])[:, 0] == close(forward[:, r])


def test_a_mirrored_specimen_reverses_the_receivers():
    cracks = TASKS["orientation8"]["45°"].draw(50, seed=2)
    mirrored = cracks * [1, -1, 1, -1] + [0, 150, 0, 150]
    assert first_arrivals(mirrored)[:, ::-1] == close(first_arrivals(cracks))


def test_no_added_crack_makes_an_arrival_earlier():
    lattices = np.array([np.hstack(make_lattice_specimen(seed)[:2]) for seed in range(200)])
    for cracks in (CrackNetwork(count=60).draw(20, seed=3), lattices):
        times = np.array([first_arrivals(cracks[:, :count]) for count in range(cracks.shape[1] + 1)])
        assert np.diff(times, axis=0).min() > -1e-7
        assert (times[-1] - times[0]).mean() > 0.1


def test_order_dtype_and_threads_do_not_matter():
    cracks = CrackNetwork().draw(600, seed=4).astype(np.float32)
    times = first_arrivals(cracks, workers=1)
    np.testing.assert_array_equal(first_arrivals(np.asfortranarray(cracks, float), workers=3), times)
    assert first_arrivals(cracks[:20, ::-1, [2, 3, 0, 1]]) == close(times[:20])


def test_ray_paths_take_the_times_of_the_first_arrivals():
    (cracks,) = CrackNetwork().draw(seed=5)
    paths = ray_paths(cracks)
    assert max(map(len, paths)) > 3
    for path, receiver, time in zip(paths, RECEIVERS, first_arrivals([cracks])[0], strict=True):
        assert path[[0, -1]].tolist() == [list(SOURCE), receiver.tolist()]
        crossed = count_crossings(path[:-1, None], path[1:, None], cracks[:, :2], cracks[:, 2:]).sum()
        assert compute_path_time(*path) + crossed * DELAY == close(time)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cracks": [[[0, 0, np.nan, 1]]]}, "NaN"),
        ({"cracks": [[[0, 0, 1e200, 1]]]}, "far outside"),
        ({"cracks": [[0, 0, 1, 1]]}, r"shaped \(specimens, cracks, 4\), not \(1, 4\)"),
        ({"cracks": [[[0, 0, 1, 1]], []]}, "differ in length"),
        ({"cracks": "cracks"}, "must be numbers"),
        ({"cracks": np.zeros((1, 5001, 4))}, "at most 5,000 cracks"),
        ({"cracks": np.broadcast_to(1.0, (10**9, 100, 4))}, "memory"),
        ({"source": (-1, 75)}, "source at .-1, 75. is outside"),
        ({"source": (np.nan, 75)}, "source at .nan"),
        ({"receivers": [(0, 0), (10, 151)]}, "receiver at .10, 151. is outside"),
        ({"receivers": np.empty((0, 2))}, "receivers"),
        ({"aperture": -1}, "aperture"),
        ({"aperture": np.nan}, "aperture"),
        ({"rock_velocity": 0}, "rock_velocity"),
        ({"crack_velocity": 0}, "crack_velocity"),
        ({"crack_velocity": 5000}, "use fast_march"),
        ({"workers": 0}, "workers"),
    ],
)
def test_impossible_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        first_arrivals(**{"cracks": [[[0, 0, 1, 1]]]} | change)
