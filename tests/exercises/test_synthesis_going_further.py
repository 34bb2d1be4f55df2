import numpy as np
import pytest

from utils.exercises import synthesis_going_further as exercises


@pytest.mark.parametrize("name", ["lose_readings", "multiplier", "ratio_width"])
def test_the_solution_passes(name):
    exercise, scope = getattr(exercises, name), {"np": np}
    exec(exercise.answer, scope)
    assert exercise.check(scope[name]).passed


def mask_in_place(rows, share, rng):
    rows[rng.random(rows.shape) < share] = np.nan
    return rows


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("lose_readings", mask_in_place, "changes the table"),
        ("lose_readings", lambda rows, share, rng: rows.sample(frac=1 - share), "Keep every row"),
        ("lose_readings", lambda rows, share, rng: rows * (rng.random(rows.shape) > share), "zero"),
        (
            "lose_readings",
            lambda rows, share, rng: rows.where(rng.random(rows.shape) < share),
            "kept that share",
        ),
        ("lose_readings", lambda rows, share, rng: rows.mask(rng.normal(size=rows.shape) < share), "uniform"),
        ("lose_readings", lambda rows, share, rng: rows.sample(frac=0.8).reindex(rows.index), "at once"),
        ("multiplier", lambda errors, expected: np.quantile(errors / expected, 0.9), "low side"),
        ("multiplier", lambda errors, expected: np.quantile(abs(errors), 0.9), "fixed width"),
        ("multiplier", lambda errors, expected: np.quantile(abs(errors) / expected, 0.95), "both sides"),
        ("multiplier", lambda errors, expected: np.percentile(abs(errors) / expected, 0.9), "takes 90"),
        ("ratio_width", lambda a, b, r: a + b, "correlation of −1"),
        ("ratio_width", lambda a, b, r: np.hypot(a, b), "independent"),
        ("ratio_width", lambda a, b, r: np.sqrt(a**2 + b**2 + 2 * r * a * b), "sign"),
    ],
)
def test_a_common_error_is_named(name, answer, message):
    result = getattr(exercises, name).check(answer)
    assert not result.passed and message in result.message
