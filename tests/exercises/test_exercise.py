"""The comparison and the feedback that all checks share."""

import numpy as np
import pandas as pd
import pytest

from utils.exercises.exercise import Exercise, compare


def check_answer(answer, expected):
    def verify(answer):
        actual = answer() if callable(answer) else answer
        compare(actual, expected, {"You doubled it.": 2 * np.asarray(expected)}, "Look again.")

    return Exercise(hint="", answer="", explanation="", verify=verify).check(answer)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (2.37, 2.3684),
        (2.368, 2.3684),
        (33.3, 33.3333),
        (0.03, 0.0312),
        (pd.Series([0.33, 0.67]), [1 / 3, 2 / 3]),
        ([[4]], 4),
    ],
)
def test_correct_answer_passes_rounded_or_in_another_container(answer, expected):
    assert check_answer(answer, expected).passed


@pytest.mark.parametrize(
    ("answer", "expected", "message"),
    [
        (2.36, 2.3684, "Expected a larger value, got 2.36. Look again."),
        (0.0, 0.004, "Expected a larger value, got 0. Look again."),
        (0.8, 0.8333, "If you rounded it, keep more digits"),
        (lambda: 2.3691, 2.3684, "Expected 2.368, got 2.369."),
        ([2, 4], [1, 2], "Expected a smaller value at index 1, got 4. You doubled it."),
        ([*range(19), 3], range(20), "Expected 19 at index 19, got 3."),
        ([1, np.nan], [1, 2], "Expected another value at index 1, got nan."),
        ([1, 2, 3], [1, 2], "Expected shape (2,), got (3,)."),
        ([1, ...], [1, 2], "1 of the 2 parts"),
        ((5, 000), 5000, "Write `5000`"),
        (pd.Series([1.0]).mean, 1, "Add parentheses: `mean()`"),
        (lambda: pd.Series([True]) or True, 1, "Combine conditions with"),
        (lambda: None, 1, "end it with a `return`"),
    ],
)
def test_incorrect_answer_is_explained(answer, expected, message):
    result = check_answer(answer, expected)
    assert not result.passed
    assert message in result.message


def test_feedback_on_a_number_does_not_state_the_expected_value():
    assert "2.3" not in check_answer(7, 2.3684).message
