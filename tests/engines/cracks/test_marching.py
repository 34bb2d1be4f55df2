import numpy as np
import pytest

from utils import fractures

ROCK = 4500.0


def make_node_grid(shape, spacing):
    return np.indices(shape) * spacing


@pytest.mark.parametrize("source", [(0, 75), (150, 150), (75, 75), (40.1, 99.95), (0, 10.05)])
def test_uniform_rock_gives_distance_over_velocity(source):
    x, y = make_node_grid((501, 501), 0.3)
    exact = 1000 * np.hypot(x - source[0], y - source[1]) / ROCK
    late = fractures.fast_march(np.full(x.shape, ROCK), 0.3, source) - exact
    assert late.min() > -1e-9
    assert late.max() < 0.16  # µs: first order is late by a step or two of the grid


def test_first_index_is_x_and_the_axes_are_exact():
    times = fractures.fast_march(np.full((31, 11), 2000), 2.0, (60, 0))
    assert times.shape == (31, 11)
    np.testing.assert_allclose(times[:, 0], np.arange(30, -1, -1))
    np.testing.assert_allclose(times[30], np.arange(11))


def test_a_single_row_and_a_single_node():
    np.testing.assert_allclose(fractures.fast_march([[1000] * 3], 1, (0, 0.5)), [[0.5, 0.5, 1.5]])
    assert fractures.fast_march([[1000]], 1, (0, 0)).tolist() == [[0]]


def test_times_through_layers_add_up():
    x, _ = make_node_grid((601, 41), 0.25)
    velocity = np.select([x <= 50, x <= 90], [4500, 1500], 3000)
    times = fractures.fast_march(velocity, 0.25, (0, 5))
    assert times[-1, 20] == pytest.approx(50 / 4.5 + 40 / 1.5 + 60 / 3)


def test_a_head_wave_overtakes_the_direct_wave():
    x, y = make_node_grid((1001, 201), 0.15)
    slow, fast, thickness = 2.0, 5.0, 15.0
    times = fractures.fast_march(1000 * np.where(y < thickness, slow, fast), 0.15, (0, 0))
    head_wave = x[:, 0] / fast + 2 * thickness * np.sqrt(slow**-2 - fast**-2)
    np.testing.assert_allclose(times[:, 0], np.minimum(x[:, 0] / slow, head_wave), rtol=0.005)


def test_a_velocity_gradient_converges_on_its_closed_form():
    def compute_max_error(spacing):
        x, y = make_node_grid((round(150 / spacing) + 1,) * 2, spacing)
        surface, gradient = 2.0, 0.02
        velocity = surface + gradient * y
        exact = np.arccosh(1 + gradient**2 * ((x - 75) ** 2 + y**2) / (2 * surface * velocity)) / gradient
        return np.abs(fractures.fast_march(1000 * velocity, spacing, (75, 0)) - exact).max()

    coarse, fine = compute_max_error(1.0), compute_max_error(0.25)
    assert fine < 0.25  # µs, out of 50
    assert fine < coarse / 2.5


def make_velocity_models():
    rng = np.random.default_rng(0)
    behind_a_wall = rng.uniform(3000, 4500, (60, 90))
    behind_a_wall[20] = 0.01  # all the later nodes share a bucket, and must be put right by rejoining it
    return {
        "cracked": fractures.rasterise(fractures.CrackNetwork().draw(seed=3)[0]),
        "speckled": rng.uniform(340, 4500, (120, 70)),
        "huge contrasts": np.exp(rng.normal(7, 3, (80, 80))),
        "behind a wall": behind_a_wall,
    }


@pytest.mark.parametrize("name", ["cracked", "speckled", "huge contrasts", "behind a wall"])
def test_it_matches_first_order_scikit_fmm(name):
    skfmm = pytest.importorskip("skfmm")
    velocity = make_velocity_models()[name]
    level_set = np.ones_like(velocity)
    level_set[3, 40] = 0
    expected = skfmm.travel_time(level_set, velocity / 1000, dx=0.3, order=1)
    np.testing.assert_allclose(fractures.fast_march(velocity, 0.3, (0.9, 12)), expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["cracked", "speckled", "behind a wall"])
def test_every_node_obeys_the_discrete_eikonal_equation(name):
    velocity = make_velocity_models()[name]
    times = fractures.fast_march(velocity, 0.3, (0.9, 12))
    padded = np.pad(times, 1, constant_values=np.inf)
    along_x = times - np.minimum(padded[:-2, 1:-1], padded[2:, 1:-1])
    along_y = times - np.minimum(padded[1:-1, :-2], padded[1:-1, 2:])
    slope = np.hypot(along_x.clip(0), along_y.clip(0)) / 0.3
    np.testing.assert_allclose(slope[times > 0], 1000 / velocity[times > 0], rtol=1e-6)


def test_memory_layout_and_number_type_do_not_matter():
    velocity = np.random.default_rng(1).integers(300, 5000, (20, 30))
    expected = fractures.fast_march(velocity.astype(float), 1, (3, 4))
    for same in (velocity, np.asfortranarray(velocity), velocity.astype(np.float32), velocity.tolist()):
        np.testing.assert_array_equal(fractures.fast_march(same, 1, (3, 4)), expected)


@pytest.mark.parametrize("bad", [np.nan, 0, -1, np.inf])
def test_an_impossible_velocity_is_named_with_its_place(bad):
    velocity = np.full((5, 5), ROCK)
    velocity[2, 3] = bad
    with pytest.raises(ValueError, match=r"positive and finite, but velocity\[2, 3\]"):
        fractures.fast_march(velocity, 1, (0, 0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"velocity": np.ones(5)}, "2-D array"),
        ({"velocity": np.ones((0, 5))}, "2-D array"),
        ({"velocity": [["a", "b"]]}, "of numbers"),
        ({"velocity": np.ma.masked_equal([[1, 2], [3, 4]], 4)}, "masked"),
        ({"velocity": np.full((5, 5), 1e-200)}, "too extreme"),
        ({"velocity": np.broadcast_to(ROCK, (10**6, 10**6))}, "too much memory"),
        ({"spacing": 0}, "spacing"),
        ({"spacing": np.nan}, "spacing"),
        ({"spacing": (1, 2)}, "one positive distance"),
        ({"source": (4.01, 0)}, "outside the grid"),
        ({"source": (0, -1)}, "outside the grid"),
        ({"source": (np.nan, 0)}, "outside the grid"),
        ({"source": (1, 2, 3)}, "one point"),
    ],
)
def test_impossible_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fractures.fast_march(**{"velocity": np.full((5, 5), ROCK), "spacing": 1, "source": (0, 0)} | change)
