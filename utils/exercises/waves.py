"""The exercises of chapter 3's lesson on waves."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from utils import fractures
from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare
from utils.exercises.fractures_scoring import TEST_SEED, require_fitted, require_no_leakage, score_model
from utils.exercises.quiz import Quiz

FAR_WALL = fractures.WALLS["right"]
NOISE_LEVELS = (0.003, 0.008, 0.017)
STIFFNESSES = {"open": 0, "partly closed": 10}  # GPa/mm
_add_noise = functools.partial(fractures.add_errors, seed=TEST_SEED, velocity=0, clock=0, gain=0)


def _verify_velocity(compute_velocity: Callable) -> None:
    for lengths, area, velocity in (([8.0] * 30, 22_500, 4500), ([4.0, 10.0, 25.0], 2000, 3000)):
        excess = np.pi * np.square(lengths).sum() / 4 / area
        excess_from_mean = np.pi * len(lengths) * np.mean(lengths) ** 2 / 4 / area
        known_errors = {
            "The formula takes half of each length.": velocity / np.sqrt(1 + 4 * excess),
            "Velocity goes as one over the square root of the compliance.": velocity / (1 + excess),
            "Cracks slow the wave, so divide.": velocity * np.sqrt(1 + excess),
            "Square each half-length, then add.": velocity / np.sqrt(1 + excess_from_mean),
        }
        actual = compute_velocity(np.array(lengths), area, velocity)
        compare(actual, velocity / np.sqrt(1 + excess), known_errors, "Divide the velocity by √(1 + πρ).")


long_waves = Exercise(
    hint="With unequal cracks, N a² becomes the sum of the squares of the half-lengths.",
    answer="""
        def compute_effective_velocity(lengths, area, velocity):
            density = np.sum((lengths / 2) ** 2) / area
            return velocity / np.sqrt(1 + np.pi * density)
    """,
    explanation="Length counts squared, so one 30 mm crack slows a long wave as much as a hundred 3 mm cracks. For the "
    "chapter's hundred cracks, ρ is about 0.17 and the formula gives about 3,600 m/s: a rough figure, as so "
    "many cracks are no longer far apart.",
    verify=_verify_velocity,
)


@functools.cache
def _simulate_test_waves(stiffness: float = 0) -> tuple[np.ndarray, np.ndarray]:
    return fractures.simulate_waves("orientation8", 30, seed=TEST_SEED, stiffness=stiffness)


def _select_far_wall(model: Any, traces: np.ndarray) -> np.ndarray:
    """Return the far wall's traces, padded with zeros if `model` takes all the receivers."""
    padded = np.zeros_like(traces)
    padded[:, FAR_WALL] = traces[:, FAR_WALL]
    for count in (10, 28, *range(1, 28)):
        with contextlib.suppress(ValueError, IndexError):
            model.predict(traces[:1, :count])
            if count not in (10, 28):
                raise IncorrectAnswerError(f"Expected 10 receivers, got {count}. A slice excludes its end.")
            return traces[:, FAR_WALL] if count == 10 else padded
    raise IncorrectAnswerError("Expected a model that takes traces, as `make_energy_model()` does.")


def _verify_far_wall(model: Any, X_valid: np.ndarray, y_valid: np.ndarray) -> None:
    require_fitted(model)
    waves, y = _simulate_test_waves()
    accuracy = score_model(model, _select_far_wall(model, _add_noise(waves, noise=0.01)), y)
    require_no_leakage(score_model(model, _select_far_wall(model, X_valid), y_valid), accuracy, max_gap=0.12)
    if accuracy < 0.5:
        raise IncorrectAnswerError(f"Expected 0.5, got {accuracy:.2f}. Does it use receivers 9 to 18 alone?")


far_wall = Exercise(
    hint='Receivers are the second axis, so `recorded[:, fractures.WALLS["right"]]` keeps the far wall.',
    answer="""
        far = fractures.WALLS["right"]
        far_model = make_energy_model().fit(recorded[:, far], y)
        print(far_model.score(recorded_valid[:, far], y_valid))
    """,
    explanation="The far wall alone does much worse. Steep cracks send it little but noise, whichever way "
    "they lean, and it is the side walls that record where their energy went.",
    verify=_verify_far_wall,
)


def _verify_noise(model: Any, *_validation_set: np.ndarray) -> None:
    waves, y = _simulate_test_waves()
    for noise in NOISE_LEVELS:
        if (accuracy := score_model(model, _add_noise(waves, noise=noise), y)) < 0.85:
            advice = "Does its training set have both weaker and stronger noise?"
            raise IncorrectAnswerError(f"Expected 0.85 with {noise:.1%} noise, got {accuracy:.2f}. {advice}")


any_noise = Exercise(
    hint="Make a copy of `waves` for each of a few noise levels, join them with `np.vstack`, and repeat `y` to match.",
    answer="""
        levels = [0.002, 0.005, 0.01, 0.02]
        copies = np.vstack([add_noise(waves, level) for level in levels])
        noise_model = make_energy_model().fit(copies, np.tile(y, len(levels)))
    """,
    explanation="Once the noise varies in training, the model learns to ignore the noise-only windows. "
    "Another remedy is to remove those features: with one window, no feature is noise alone.",
    verify=_verify_noise,
)


def _verify_stiffness(model: Any, validation_sets: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
    for name, stiffness in STIFFNESSES.items():
        waves, y = _simulate_test_waves(stiffness)
        accuracy = score_model(model, fractures.add_errors(waves, TEST_SEED), y)
        require_no_leakage(score_model(model, *validation_sets[name]), accuracy, max_gap=0.1)
        if accuracy < 0.7:
            advice = "Train on both kinds, with the laboratory's errors, and keep the labels in row order."
            raise IncorrectAnswerError(f"Expected 0.7 on {name} cracks, got {accuracy:.2f}. {advice}")


any_stiffness = Exercise(
    hint="Join `augmented` to `fractures.add_errors(stiff_waves, seed=6)` with `np.vstack`, and their labels likewise.",
    answer="""
        both = np.vstack([augmented, fractures.add_errors(stiff_waves, seed=6)])
        mixed_model = make_energy_model().fit(both, np.concatenate([y, y_stiff]))
    """,
    explanation="One model now serves both. Errors of recording could be added to finished traces, but a change in the "
    "physics needed new simulations. Nothing here shows that it works at a third stiffness: that needs a test too.",
    verify=_verify_stiffness,
)

quiz = Quiz("03_waves")
