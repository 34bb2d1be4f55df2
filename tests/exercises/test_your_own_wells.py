"""The advice for each common error. Passing and failing answers are tested with the notebook."""

import pytest

from utils import wells
from utils.exercises import your_own_wells


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        ({"DTC": "us/ft", "DEPTH": "ft"}, "soft mud"),
        ({"DTC": "us/m", "DEPTH": "m"}, "taken as metres"),
        ({"DTC": "us/m", "DEPTH": "in"}, "check both units"),
    ],
)
def test_wrong_unit_is_explained_without_the_answer(tmp_path, units, expected):
    (tmp_path / "bare.csv").write_text("DEPTH,DT\n6000,170\n6001,168")
    message = your_own_wells.state_the_units.check(wells.read(tmp_path / "bare.csv", units=units)).message
    assert expected in message and "us/m" not in message


def scale_to_unit_range(gr, _):
    return (gr - gr.quantile(0.05)) / (gr.quantile(0.95) - gr.quantile(0.05))


@pytest.mark.parametrize(
    ("exercise", "answer", "expected"),
    [
        ("rescale_gamma_ray", scale_to_unit_range, "from 0 to 1"),
        ("rescale_gamma_ray", lambda gr, to: gr - gr.quantile(0.05) + to.quantile(0.05), "spread is wrong"),
        ("interval_coverage", lambda m, low, high: m.between(low, high).mean(), "no measurement"),
        ("interval_coverage", lambda m, low, high: m.between(low, high).sum() / m.count(), "no interval"),
        ("calibrate_synthetic", lambda log, m: log + (m - log).mean(), "only shifts"),
    ],
)
def test_common_error_is_explained(exercise, answer, expected):
    assert expected in getattr(your_own_wells, exercise).check(answer).message
