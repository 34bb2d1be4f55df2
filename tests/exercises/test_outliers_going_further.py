"""The checks of chapter 1's going_further pass their solutions, and explain the errors that learners make."""

import pytest

from utils.exercises import outliers_going_further as exercises

# The exercise, a piece of its solution, what a learner writes in its place, and part of the expected expected_message.
COMMON_ERRORS = [
    ("run_length", "groupby(run_number)", "groupby(curve)", "is consecutive"),
    ("run_length", 'curve.groupby(run_number).transform("size")', "run_number", "run numbers"),
    ("run_length", 'transform("size")', "size()", "one length for each run"),
    ("run_length", 'transform("size")', "cumcount() + 1", "counts up"),
    ("run_length", "!=", "==", "That was for"),
    ("kink", "curve.diff()", "curve", "compared values"),
    ("kink", " / 2", "", "not their sum"),
    ("kink", " / 2", " * 0", "the first difference"),
    ("kink", "curve.diff()", "-curve.diff()", "sign is reversed"),
]


def run_check(name, original="", replacement=""):
    exercise, scope = getattr(exercises, name), {}
    exec(exercise.answer.replace(original, replacement), scope)
    return exercise.check(scope[f"compute_{name}"])


@pytest.mark.parametrize("name", ["run_length", "kink"])
def test_the_solution_passes(name):
    assert run_check(name).passed


@pytest.mark.parametrize(("name", "original", "replacement", "expected_message"), COMMON_ERRORS)
def test_a_common_error_gets_specific_advice(name, original, replacement, expected_message):
    result = run_check(name, original, replacement)
    assert not result.passed
    assert expected_message in result.message
