"""Chapter 2's checks pass each solution, and name what is wrong with plausible mistakes."""

import numpy as np
import pytest

from utils.exercises import sonic_log_synthesis, synthesis_from_the_book

ANSWERS = {
    "poisson": "poisson_ratio",
    "split": "split_by_well",
    "forward_pass": "forward_pass",
    "gradient_step": "take_gradient_step",
    "kmeans_step": "kmeans_step",
    "ranking": "rank_clusters",
}


def check_edited_solution(name, old="", new=""):
    exercise = getattr(sonic_log_synthesis, name, None) or getattr(synthesis_from_the_book, name)
    source, scope = exercise.answer, {"np": np}
    assert old in source
    exec(source.replace(old, new), scope)
    return exercise.check(scope[ANSWERS[name]])


@pytest.mark.parametrize("name", ANSWERS)
def test_the_solution_passes(name):
    assert check_edited_solution(name).passed


@pytest.mark.parametrize(
    ("name", "old", "new", "advice"),
    [
        ("poisson", "dts / dtc", "dtc / dts", "inverted"),
        ("poisson", "**2", "", "squared"),
        ("poisson", "(2 * (", "((", "factor 2"),
        ("poisson", "(2 * (ratio**2 - 1))", "2 * (ratio**2 - 1)", "parentheses"),
        ("poisson", "- 2", "+ 2", "one third"),
        ("split", "rows[~is_test]", "rows", "both tables"),
        ("split", "rows[~is_test], rows[is_test]", "rows[is_test], rows[~is_test]", "swapped"),
        ("split", "rows[~is_test], ", "", "two tables"),
        ("split", "isin(names)", "isin(names[:1])", "Expected the test wells"),
        ("split", "rows[~is_test]", "rows[~is_test][::2]", "Expected 12 rows"),
        ("forward_pass", "return weights @ x + biases", "return np.tanh(weights @ x + biases)", "last layer"),
        ("forward_pass", "np.tanh", "", "only a linear model"),
        ("forward_pass", " + biases", "", "biases are missing"),
        ("forward_pass", "@ x + biases)", "@ x) + biases", "Each hidden layer"),
        ("forward_pass", "weights @ x", "x @ weights", "ValueError"),
        ("gradient_step", "- learning_rate", "+ learning_rate", "increases the loss"),
        ("gradient_step", "learning_rate * ", "", "by the learning rate"),
        ("gradient_step", " * (1 - h**2)", "", "derivative of tanh"),
        ("gradient_step", "error * w2", "error", "through `w2`"),
        ("gradient_step", "**2) * x", "**2)", "its input"),
        ("gradient_step", "error * w2", "error * (w2 - learning_rate * error * h)", "before you update"),
        ("kmeans_step", "argmin", "argmax", "farthest"),
        ("kmeans_step", ".mean(axis=0)", ".mean()", "axis=0"),
        ("kmeans_step", ".mean(", ".sum(", "summed"),
        ("kmeans_step", "axis=1", "ord=1, axis=1", "Euclidean"),
        ("kmeans_step", "return", "return nearest #", "half the step"),
        ("kmeans_step", "return", "return centres #", "not moved"),
        ("ranking", "sort_values()", "sort_values(ascending=False)", "worst to the best"),
        ("ranking", "mean", "sum", "total error"),
        ("ranking", "mean", "median", "median"),
        ("ranking", ".index", "", "Those are the errors"),
        ("ranking", ".sort_values()", "", "order of label"),
    ],
)
def test_a_common_error_is_explained(name, old, new, advice):
    result = check_edited_solution(name, old, new)
    assert not result.passed and advice in result.message
