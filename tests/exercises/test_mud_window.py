import pandas as pd
import pytest

from utils.exercises.mud_window import choice


def check_weight(weight, **columns):
    limits = {"PORE_MAX": 1.72, "COLLAPSE": 1.66, "FRACTURE": 1.8, "COLLAPSE_high": 2.0, "FRACTURE_low": 1.5}
    return choice.check([weight, 1, 1], pd.DataFrame(limits | columns, index=[3005.0]))


@pytest.mark.parametrize(
    ("weight", "advice"),
    [(1.67, "kick"), (1.72, "kick"), (1.8, "fracture gradient"), (14.6, "ppg"), (10, "ppg"), (18, "ppg")],
)
def test_an_unsafe_weight_is_refused_with_its_cause(weight, advice):
    result = check_weight(weight)
    assert not result.passed
    assert advice in result.message


def test_the_higher_of_pore_pressure_and_collapse_is_the_lower_limit():
    assert check_weight(1.73).passed and check_weight(1.79).passed
    assert "break out" in check_weight(1.73, COLLAPSE=1.75).message


def test_unavoidable_breakout_is_tolerated_but_a_kick_or_a_fracture_is_not():
    assert check_weight(1.75, COLLAPSE=1.9).passed
    assert not check_weight(1.7, COLLAPSE=1.9).passed
    assert not check_weight(1.85, COLLAPSE=1.9).passed


@pytest.mark.parametrize("weight", [1.55, 1.65, 1.75])
def test_no_weight_passes_if_pore_pressure_exceeds_the_fracture_gradient(weight):
    assert "no window" in check_weight(weight, FRACTURE=1.6).message
