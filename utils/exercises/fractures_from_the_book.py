"""The exercises of chapter 3's from_the_book."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import norm, vonmises
from sklearn.ensemble import RandomForestClassifier, StackingClassifier

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare
from utils.exercises.fractures_scoring import require_no_leakage, score_model, simulate_test_set
from utils.exercises.quiz import Quiz

ANGLES = np.linspace(-3, 3, 13)


def _verify_von_mises(density: Callable) -> None:
    expected = vonmises.pdf(ANGLES, 2.5, loc=1)
    known_errors = {
        "Divide by the normalising constant.": np.exp(2.5 * np.cos(ANGLES - 1)),
        "The normalising constant includes 2π.": 2 * np.pi * expected,
    }
    compare(density(ANGLES.copy(), 1.0, 2.5), expected, known_errors, "Use both `mu` and `kappa`.")


von_mises = Exercise(
    hint="`i0(kappa)` is I₀(κ). Put the whole denominator in parentheses.",
    answer="""
    def compute_von_mises(theta, mu, kappa):
        return np.exp(kappa * np.cos(theta - mu)) / (2 * np.pi * i0(kappa))
    """,
    explanation="I₀(0) = 1, so at κ = 0 the density is uniform, 1/2π.",
    verify=_verify_von_mises,
)


def _verify_wrapped_normal(density: Callable) -> None:
    for mu, sigma in ((2.0, 1.2), (-1.0, 3.0)):
        terms = norm.pdf(ANGLES + 2 * np.pi * np.arange(-5, 6)[:, None], mu, sigma)
        known_errors = {"That is the normal density. Add its values at θ ± 2π, θ ± 4π, ….": terms[5]}
        advice = "Sum over at least three turns of 2π in each direction."
        compare(density(ANGLES.copy(), mu, sigma), terms.sum(axis=0), known_errors, advice)


wrapped_normal = Exercise(
    hint="Sum the normal density at `theta + 2 * np.pi * k` over the integers k from −5 to 5.",
    answer="""
    from scipy.stats import norm

    def compute_wrapped_normal(theta, mu, sigma):
        turns = range(-5, 6)
        return sum(norm.pdf(theta - mu - 2 * np.pi * k, scale=sigma) for k in turns)
    """,
    explanation="It needs no normalising constant, as wrapping only moves probability.",
    verify=_verify_wrapped_normal,
)


def _verify_dispersion(estimate: Callable) -> None:
    for mu, kappa in ((0, 12), (3, 50)):
        value = float(estimate(np.random.default_rng(0).vonmises(mu, kappa, 5000)))
        if not np.isclose(value, 1 / kappa, rtol=0.1):
            advice = "The angles wrap round at ±π." if mu else "Dispersion is 1/κ: a variance, in rad²."
            raise IncorrectAnswerError(f"For κ = {kappa} and μ = {mu}, got {value:.3g}. {advice}")


dispersion = Exercise(
    hint="Unpack the three values that `vonmises.fit` returns. Only the first is needed.",
    answer="""
    def estimate_dispersion(angles):
        kappa, mu, scale = vonmises.fit(angles, fscale=1)
        return 1 / kappa
    """,
    explanation="`np.var(angles)` agrees only when no angles wrap round at ±π.",
    verify=_verify_dispersion,
)


def _verify_stacking(model: Any, X_valid: np.ndarray, y_valid: np.ndarray) -> None:
    accuracy = score_model(model, *simulate_test_set("distribution"))
    if not isinstance(model[-1] if hasattr(model, "steps") else model, StackingClassifier):
        raise IncorrectAnswerError(f"Expected a `StackingClassifier`, got a `{type(model).__name__}`.")
    require_no_leakage(model.score(X_valid, y_valid), accuracy, max_gap=0.035)
    if accuracy < 0.72:
        raise IncorrectAnswerError(f"Expected 0.72, got {accuracy:.3f}. Did you remove both limits?")


stacking = Exercise(
    hint="Look at `passthrough`, and try a random forest as the `final_estimator`.",
    answer="""
    from sklearn.ensemble import RandomForestClassifier

    final_forest = RandomForestClassifier(min_samples_leaf=3, random_state=0)
    my_stack = StackingClassifier(estimators, final_forest, passthrough=True).fit(X_train, y_train)
    """,
    explanation="Compare it with a random forest alone, which may do as well at a fraction of the cost.",
    verify=_verify_stacking,
)


def _verify_ranking(rank_features: Callable) -> None:
    X = np.random.default_rng(0).normal(size=(2000, 4))
    X[1000:, 1] = 0  # important in training, constant in the held-out rows
    y = X @ [1, 4, 3, 2] > 0
    model = RandomForestClassifier(10, random_state=0).fit(X[:1000], y[:1000])
    known_errors = {"Reverse the order.": [1, 0, 3, 2], "That is the impurity-based ranking.": [1, 2, 3, 0]}
    compare(rank_features(model, X[1000:], y[1000:]), [2, 3, 0, 1], known_errors, "Return column indices.")


feature_ranking = Exercise(
    hint="`np.argsort` gives the indices that would sort an array in ascending order.",
    answer="""
    def rank_features(model, X, y):
        return np.argsort(-permutation_importance(model, X, y, random_state=0).importances_mean)
    """,
    explanation="A low rank need not mean an uninformative feature: a correlated one may replace it.",
    verify=_verify_ranking,
)

quiz = Quiz("03_from_the_book")
