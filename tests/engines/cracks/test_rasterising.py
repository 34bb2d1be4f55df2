import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from utils import fractures

CROSSING = fractures.APERTURE * 1000 * (1 / fractures.CRACK_VELOCITY - 1 / fractures.ROCK_VELOCITY)
NO_CRACKS = np.empty((0, 4))


def march(cracks, spacing, source=fractures.SOURCE, **options):
    return fractures.fast_march(fractures.rasterise(cracks, spacing, **options), spacing, source)


def sample_at_receivers(times, spacing):
    return map_coordinates(times, fractures.RECEIVERS.T / spacing, order=1, mode="nearest")


@pytest.mark.parametrize("spacing", [0.3, 1.0])
@pytest.mark.parametrize("degrees", [0, 1, 7, 20, 27, 44, 45, 46, 63, 89, 90, 91, 118, 135, 160, 179])
def test_a_crack_from_wall_to_wall_leaks_nowhere(degrees, spacing):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    across = np.array([-along[1], along[0]])
    middle = np.array([75.11, 75.07])
    ends = [middle + way / np.max(way / (np.where(way > 0, 150, 0) - middle)) for way in (along, -along)]
    source = middle - 40 * across
    delay = march([np.concatenate(ends)], spacing, source) - march(NO_CRACKS, spacing, source)
    beyond = (np.indices(delay.shape).T * spacing - middle) @ across > 3 * spacing
    assert delay.T[beyond].min() == pytest.approx(CROSSING, rel=0.04)


def test_a_short_crack_is_dodged_and_a_long_one_crossed():
    assert march([[75, 65, 75, 85]], 0.15)[-1, 500] == pytest.approx(2 * np.hypot(75, 10) / 4.5, abs=0.07)
    assert march([[75, 20, 75, 130]], 0.15)[-1, 500] == pytest.approx(150 / 4.5 + CROSSING)


def test_the_grid_converges_on_the_grid_free_answer():
    specimens = fractures.CrackNetwork().draw(2, seed=1)
    exact = fractures.first_arrivals(specimens)
    errors = [
        np.abs([sample_at_receivers(march(cracks, spacing), spacing) for cracks in specimens] - exact).mean()
        for spacing in (1.5, 0.6, 0.3, 0.1)
    ]
    assert np.all(np.diff(np.log(errors)) < np.log(0.7))
    assert errors[-1] < 0.01 * exact.mean()


def test_a_wide_crack_is_air_inside_and_as_wide_as_its_aperture():
    velocity = fractures.rasterise([[20, 75, 130, 75]], spacing=0.5, aperture=2.5)
    assert velocity[150, 147:154].round().tolist() == [4500, 340, 340, 340, 340, 340, 4500]


def test_cracks_outside_or_of_no_length_leave_the_rock_intact():
    ignored = [[-20, 10, -5, 90], [10, 160, 90, 170], [40, 40, 40, 40], [200, 70, 300, 75]]
    np.testing.assert_allclose(fractures.rasterise(ignored, 1.0), fractures.ROCK_VELOCITY)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cracks": np.zeros((2, 5, 4))}, "one specimen"),
        ({"cracks": [[0, 0, np.nan, 5]]}, "finite"),
        ({"spacing": 0.7}, "does not divide"),
        ({"spacing": -1}, "positive"),
        ({"spacing": 1e-4}, "too much memory"),
        ({"aperture": np.nan}, "aperture"),
    ],
)
def test_impossible_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fractures.rasterise(**{"cracks": NO_CRACKS} | change)
