"""The exercises of chapter 3's going_further."""

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value
from utils.exercises.fractures_scoring import LEAKAGE_MESSAGE, TEST_SEED
from utils.exercises.quiz import Quiz
from utils.fractures import SIZE, CrackNetwork, first_arrivals

MAX_PICKS, PICKING_ERROR = 30, 0.1
MIN_ACCURACY = 0.84  # two sources with thirteen receivers score 0.84 to 0.86, depending on the seed
MIN_LOG_ERROR = 0.22  # of crack density: the best of ten regressors reaches 0.233 without leakage


def _verify_mirror(mirror_labels: Callable) -> None:
    for classes in (8, 4, 6):
        y = np.random.default_rng(0).permutation(2 * classes) % classes
        known_errors = {
            "A mirror changes the direction: 22.5° becomes 157.5°.": y,
            f"Class 0 became {classes}, which does not exist. 180° is the same as 0°.": classes - y,
            "That is off by one class. Horizontal cracks, class 0, stay horizontal.": classes - 1 - y,
            "That turns the cracks by 90°. A mirror sends θ to 180° − θ.": (y + classes // 2) % classes,
            "Use `classes` in place of 8, so that it works for four directions too.": -y % 8,
        }
        compare(mirror_labels(y.copy(), classes), -y % classes, known_errors, "A mirror sends θ to 180° − θ.")


mirror = Exercise(
    hint="Class k has direction k × 180° / classes. Which class has 180° minus that? `%` gives a remainder.",
    answer="""
        def mirror_labels(y, classes):
            return (classes - y) % classes
    """,
    explanation="Horizontal and vertical cracks keep their class. All the others swap with a partner.",
    verify=_verify_mirror,
)


def _verify_design(design: tuple, sources: Collection, layouts: Mapping, accuracy: Callable) -> None:
    chosen, layout = design
    chosen = [chosen] if isinstance(chosen, str) else list(chosen)
    if not chosen or not set(chosen) <= set(sources):
        raise IncorrectAnswerError(f"Expected names from {list(sources)}, got {format_value(chosen)}.")
    if len(set(chosen)) < len(chosen):
        raise IncorrectAnswerError("Use each source once.")
    if not isinstance(layout, str) or layout not in layouts:
        raise IncorrectAnswerError(f"Name the receivers as in the widget: one of {list(layouts)}.")
    picks = len(chosen) * len(layouts[layout])
    if picks > MAX_PICKS:
        raise IncorrectAnswerError(f"That takes {picks} picks, and you can afford {MAX_PICKS}.")
    score = accuracy(sorted(chosen), layout, PICKING_ERROR)
    if score < MIN_ACCURACY:
        advice = "Neighbouring receivers are redundant, so choose rays in different directions."
        raise IncorrectAnswerError(f"Expected {MIN_ACCURACY}, got {score:.3f} with {picks} picks. {advice}")


design = Exercise(
    hint="Three sources with ten receivers, or two with thirteen, cost about the same as one with 28.",
    answer='my_sources, my_receivers = ["left", "bottom", "right"], "10, on three walls"',
    explanation="For about as many picks, several sources with few receivers beat one source with many.",
    verify=_verify_design,
)


def _verify_average(mean_direction: Callable) -> None:
    for directions, expected in (([170, 10, 30], 10), ([100, 120, 140], 120), ([175, 165, 5, 155], 170)):
        answer = mean_direction(np.array(directions, float))
        if np.ndim(answer) == 0 and np.isclose(answer, expected - 180):
            raise IncorrectAnswerError("That is the right line. Give it from 0° to 180°: `% 180` will do it.")
        mean_vector = np.exp(1j * np.radians(directions)).mean()
        known_errors = {
            "That is the arithmetic mean, which puts 170° and 10° far apart.": np.mean(directions),
            "Double the angles first, so that 0° and 180° coincide.": np.angle(mean_vector, deg=True),
            "You doubled the angles. Halve the result.": np.array(2 * expected),
            "That is in radians. Convert it to degrees.": np.radians(expected),
        }
        compare(answer, np.array(expected), known_errors, f"The directions were {directions}.")


average = Exercise(
    hint="Average the unit vectors (cos 2θ, sin 2θ), then use `convert_to_degrees`.",
    answer="""
        def compute_mean_direction(directions):
            doubled = np.radians(2 * directions)
            return np.degrees(np.arctan2(np.sin(doubled).mean(), np.cos(doubled).mean())) / 2 % 180
    """,
    explanation="The mean vector's length is 1 for parallel cracks, and near 0 for no preferred direction.",
    verify=_verify_average,
)


@functools.cache
def _simulate_densities() -> tuple[np.ndarray, np.ndarray]:
    """Return the root delays and crack densities of specimens that the notebook never holds."""
    rng = np.random.default_rng(TEST_SEED)
    parameters = zip(rng.uniform(0, 180, 1500), rng.integers(30, 201, 1500), strict=True)
    specimens = [CrackNetwork(direction, 50, count).draw(seed=rng) for direction, count in parameters]
    delays = np.vstack([first_arrivals(cracks) for cracks in specimens]) - first_arrivals(np.empty((1, 0, 4)))
    squares = [np.sum((cracks[..., 2:] - cracks[..., :2]) ** 2) / 4 for cracks in specimens]
    return np.sqrt(np.abs(delays)), np.array(squares) / SIZE**2


def _compute_median_error(estimates: Any, densities: np.ndarray) -> float:
    if np.size(estimates) != len(densities):
        raise IncorrectAnswerError(f"Expected {len(densities)} estimates, got {format_value(estimates)}.")
    if np.median(estimates) < 0:
        raise IncorrectAnswerError("The estimates are negative. Undo a logarithmic target with `np.exp`.")
    return float(np.median(np.abs(np.ravel(estimates) / densities - 1)))


def _verify_density(answer: Any, density_valid: np.ndarray, R_valid: np.ndarray | None = None) -> None:
    estimates = answer(R_valid) if callable(answer) else answer  # an answer saved by 0.2 is an array
    error = validation_error = _compute_median_error(estimates, density_valid)
    if callable(answer):
        R_test, density_test = _simulate_densities()
        error = _compute_median_error(answer(R_test), density_test)
    log_error = np.std(np.log(np.ravel(estimates).clip(0.01) / density_valid))
    if log_error < MIN_LOG_ERROR or validation_error < 0.85 * error:
        raise IncorrectAnswerError(LEAKAGE_MESSAGE)
    if error >= 0.18:
        raise IncorrectAnswerError(f"Expected an error under 18%, got {error:.1%}. Try another model.")


density = Exercise(
    hint="Fit `make_regressor()` to `np.log(density_train)`, so that it minimises the relative error.",
    answer="""
        density_model = make_regressor().fit(R_train, np.log(density_train))

        def estimate_density(R):
            return np.exp(density_model.predict(R))
    """,
    explanation="The error that remains is mostly irreducible: 28 rays meet only some of the cracks.",
    verify=_verify_density,
)


def _verify_velocity(estimate: Callable, intact_times: np.ndarray) -> None:
    delays = np.random.default_rng(0).uniform(0.2, 1.5, (3, len(intact_times)))
    delays[[0, 1, 2], [3, 14, 20]] = 0
    velocities = np.array([4300.0, 4500, 4800])
    X = intact_times * 4500 / velocities[:, None] + delays
    apparent = 4500 * intact_times / X
    known_errors = {
        "The average ray is slowed by cracks. Take the fastest.": apparent.mean(axis=1),
        "That is the slowest ray, which met the most cracks. Take the fastest.": apparent.min(axis=1),
        "The ratio is inverted: a longer time means a lower velocity.": 4500**2 / velocities,
        "That is the velocity as a fraction of 4,500 m/s. Multiply by 4,500.": velocities / 4500,
        "That is in km/s, or mm/µs. Give it in m/s.": velocities / 1000,
    }
    advice = "A ray's apparent velocity is 4500 × its intact time / its time."
    compare(estimate(X, intact_times), velocities, known_errors, advice)


velocity = Exercise(
    hint="Work out an apparent velocity for all 28 rays of each specimen. Cracks can only lower it.",
    answer="""
        def estimate_rock_velocity(X, intact_times):
            return (4500 * intact_times / X).max(axis=1)
    """,
    explanation="It is a lower bound, and a close one so long as some ray gets through with next to no delay.",
    verify=_verify_velocity,
)

quiz = Quiz("03_going_further")
