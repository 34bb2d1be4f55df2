"""The exercises of chapter 3."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from utils.exercises.exercise import Exercise, IncorrectAnswerError, compare, format_value
from utils.exercises.fractures_scoring import require_no_leakage, score_model, simulate_test_set
from utils.exercises.quiz import Quiz
from utils.fractures import RECEIVERS, CrackNetwork

HIDDEN_DIRECTION, TOLERANCE_DEGREES = 30, 5
NOTCH = range(15, 25)  # receiver numbers, none of which is within the tolerance of the direction
HIDDEN_CRACKS = CrackNetwork(HIDDEN_DIRECTION, kappa=1000, count=200).draw(seed=6)[0]

LESSON_CLASSIFIERS = {"KNeighborsClassifier", "SVC", "DecisionTreeClassifier", "RandomForestClassifier"}
LESSON_CLASSIFIERS |= {"AdaBoostClassifier", "GaussianNB", "MLPClassifier", "VotingClassifier"}


def _get_final_step(model: Any) -> Any:
    return _get_final_step(model[-1]) if isinstance(model, Pipeline) else model


def _get_class_name(model: Any) -> str:
    """Return the class name of the classifier inside any pipeline or search."""
    model = _get_final_step(model)
    return _get_class_name(model.best_estimator_) if hasattr(model, "cv_results_") else type(model).__name__


def _verify_arrival(compute_time: Callable) -> None:
    lengths = np.array([10.0, 24.0, 60.0, 140.0])
    around, through = 2 * np.hypot(75, lengths / 2) / 4.5, 149.7 / 4.5 + 0.3 / 0.34
    expected = np.minimum(around, through)
    known_errors = {
        "That is the way round. Past some length it is quicker to go through.": around,
        "That is the way through. A short crack is quicker to go round.": np.full(4, through),
        "You kept the slower path. The first arrival is the quicker one.": np.maximum(around, through),
        "Each tip is only half a length from the path.": (2 * np.hypot(75, lengths) / 4.5).clip(max=through),
        "The way round has two legs: to the tip, and on to the receiver.": np.minimum(around / 2, through),
        "The air replaces 0.3 mm, so 149.7 mm of rock is left.": np.minimum(around, through + 0.3 / 4.5),
        "That is the delay. Return the whole travel time.": expected - 150 / 4.5,
        "That is in ms. With lengths in mm, use velocities in mm/µs: 4.5 and 0.34.": expected / 1000,
    }
    compare([compute_time(length) for length in lengths], expected, known_errors, "Compute both times.")


round_or_through = Exercise(
    hint="Each leg is the hypotenuse of a right triangle whose other sides are 75 mm and half the crack. "
    "Work out both times, and keep the smaller.",
    answer="""
    def compute_arrival_time(length):
        around = 2 * np.hypot(75, length / 2) / 4.5
        through = 149.7 / 4.5 + 0.3 / 0.34
        return min(around, through)
    """,
    explanation="Intact rock takes 33.33 µs. A 10 mm crack adds only 0.07 µs, and the detour grows with the "
    "square of the length. From 33 mm on the wave goes through, so one crack never adds more than 0.82 µs.",
    verify=_verify_arrival,
)


def _verify_direction(direction: Any) -> None:
    if not isinstance(direction, Real):
        raise IncorrectAnswerError(f"Expected one number, in degrees, got {format_value(direction)}.")
    angle = float(direction)

    def is_near(expected: float) -> bool:
        return abs((angle - expected + 90) % 180 - 90) <= TOLERANCE_DEGREES

    known_errors = {
        "If that is a receiver's number, give the angle of the ray from the source to it.": angle in NOTCH,
        "It may be in radians: use `np.degrees`.": 0 < angle < np.pi and not angle.is_integer(),
        "Angles run anticlockwise from the x axis, with y upward.": is_near(-HIDDEN_DIRECTION),
        "The delay is smallest where the ray runs *along* the cracks.": is_near(HIDDEN_DIRECTION + 90),
        "Find the middle of the notch, then the angle of the ray to it.": True,
    }
    if not is_near(HIDDEN_DIRECTION):
        advice = next(text for text, applies in known_errors.items() if applies)
        raise IncorrectAnswerError(f"{angle:g}° is not within {TOLERANCE_DEGREES}°. {advice}")


be_the_classifier = Exercise(
    hint="Which receiver is in the middle of the notch? The source is at (0, 75), so the ray to a receiver at "
    "(x, y) runs at `np.degrees(np.arctan2(y - 75, x))`.",
    answer="hidden_direction = 30",
    explanation="The notch is centred near receiver 19, at (135, 150). The ray to it climbs 75 mm in 135 mm, "
    "which is 29°. The true direction is 30°.",
    verify=_verify_direction,
)


def _verify_tenth(model: Any) -> None:
    accuracy = score_model(model, *simulate_test_set())
    if (name := _get_class_name(model)) in LESSON_CLASSIFIERS:
        raise IncorrectAnswerError(f"`{name}` is already in the comparison. Try another kind.")
    if accuracy < 0.85:
        advice = "If it is scaled, and fitted to `X_train`, try another kind."
        raise IncorrectAnswerError(f"Expected an accuracy of 0.85, got {accuracy:.3f}. {advice}")


tenth_classifier = Exercise(
    hint="Look under linear models, or discriminant analysis. Wrap the classifier in `add_scaler(...)`.",
    answer="""
    from sklearn.linear_model import LogisticRegression

    my_model = add_scaler(LogisticRegression(max_iter=1000)).fit(X_train, y_train)
    """,
    explanation="Every scikit-learn classifier is used in the same way, so trying one more costs a line. Add yours to "
    "`classifiers`, and it joins the comparison and the ensembles.",
    verify=_verify_tenth,
)


def _verify_near_misses(compute_fraction: Callable) -> None:
    rng = np.random.default_rng(0)
    for _ in range(3):  # errors of every size, in unequal numbers, so that no wrong rule matches
        y_true = rng.integers(0, 8, 300)
        steps = rng.choice(8, 300, p=np.array([9, 6, 3, 2, 2, 1, 2, 5]) / 30)
        y_pred = (y_true + steps) % 8
        near, wrong, gap = np.isin(steps, [1, 7]).sum(), np.count_nonzero(steps), np.abs(y_pred - y_true)
        known_errors = {
            "Directions wrap round: class 7 is next to class 0.": np.sum(gap == 1) / wrong,
            "Count the neighbours on both sides of the true class.": np.sum(steps == 1) / wrong,
            "Count the neighbours above the true class, as well as those below.": np.sum(steps == 7) / wrong,
            "Divide by the number of errors, not by the number of specimens.": near / len(y_true),
            "Leave out the correct predictions.": (near + len(y_true) - wrong) / len(y_true),
            "Give a fraction from 0 to 1, not a percentage.": 100 * near / wrong,
        }
        advice = "Count the errors that are exactly one class away."
        compare(compute_fraction(y_true, y_pred), near / wrong, known_errors, advice)


near_misses = Exercise(
    hint="`(y_pred - y_true) % 8` is 0 for a right answer. Which two values mean one class away?",
    answer="""
    def compute_adjacent_fraction(y_true, y_pred):
        steps = (y_pred - y_true) % 8
        return np.isin(steps, [1, 7]).sum() / (steps != 0).sum()
    """,
    explanation="The classes lie on a circle, which is why the matrix has counts in its far corners. "
    'Try `compute_adjacent_fraction(y_valid, predictions["RBF SVM"])`: almost every error is adjacent.',
    verify=_verify_near_misses,
)


def _verify_tuning(search: Any) -> None:
    accuracy = score_model(search, *simulate_test_set())
    search = _get_final_step(search)
    if len(getattr(search, "cv_results_", {}).get("params", [])) < 2:
        raise IncorrectAnswerError("Expected the fitted search itself, with several candidates.")
    if _get_class_name(search) != "KNeighborsClassifier":
        raise IncorrectAnswerError(f"Expected a search over KNN, got `{_get_class_name(search)}`.")
    if accuracy < 0.74:
        advice = "Search both values of `p`, and `n_neighbors` from a few to a hundred."
        raise IncorrectAnswerError(f"Expected an accuracy of 0.74, got {accuracy:.3f}. {advice}")


tune_neighbours = Exercise(
    hint="The model is `add_scaler(KNeighborsClassifier())`, and its hyperparameters are named "
    "`model__n_neighbors` and `model__p`.",
    answer="""
    my_grid = {"model__n_neighbors": [5, 15, 50], "model__p": [1, 2]}
    my_search = GridSearchCV(add_scaler(KNeighborsClassifier()), my_grid).fit(X_train, y_train)
    """,
    explanation="Look at `my_search.best_params_`. With `p=1` one large difference counts for less, and large delays "
    "are the least reliable. It still only matches the baseline: tuning cannot make a model suit the data.",
    verify=_verify_tuning,
)


def _verify_ensemble(model: Any, reference: Any, X_valid: np.ndarray, y_valid: np.ndarray) -> None:
    X, y = simulate_test_set()
    accuracy, reference_accuracy = score_model(model, X, y), score_model(reference, X, y)
    if (size := len(getattr(_get_final_step(model), "named_estimators_", [model]))) not in (2, 3):
        raise IncorrectAnswerError(f"Expected a `VotingClassifier` of two or three classifiers, got {size}.")
    # A high-bias model gains too little from leakage to show a gap, so also compare it with a leaky refit.
    is_refit = np.array_equal(clone(model).fit(X_valid, y_valid).predict(X), model.predict(X))
    require_no_leakage(1 if is_refit else model.score(X_valid, y_valid), accuracy, max_gap=0.04)
    if accuracy < reference_accuracy - 0.03:
        advice = "Choose accurate classifiers from different families."
        raise IncorrectAnswerError(f"Expected {reference_accuracy - 0.03:.3f}, got {accuracy:.3f}. {advice}")


small_committee = Exercise(
    hint='`VotingClassifier` takes a list of pairs, such as `("Naive Bayes", calibrated_classifiers["Naive Bayes"])`.',
    answer="""
    my_names = ["Linear SVM", "Random forest", "Naive Bayes"]
    my_estimators = [(name, calibrated_classifiers[name]) for name in my_names]
    my_ensemble = VotingClassifier(my_estimators, voting="soft").fit(X_train, y_train)
    """,
    explanation="A few accurate, diverse classifiers match all eight. You chose them by the validation set, so "
    "their score on it is now a little optimistic.",
    verify=_verify_ensemble,
)


def _verify_receivers(receivers: Any, score_receivers: Callable) -> None:
    chosen = set(np.ravel(list(receivers) if np.iterable(receivers) else receivers).tolist())
    if not chosen <= set(range(len(RECEIVERS))):
        raise IncorrectAnswerError(f"Expected integers from 0 to 27, got {format_value(receivers)}.")
    if len(chosen) > 6:
        raise IncorrectAnswerError(f"Expected at most six receivers, got {len(chosen)}.")
    accuracy, far_wall = score_receivers([int(index) for index in chosen]), score_receivers(range(9, 19))
    if accuracy < far_wall:
        advice = "Spread the rays over well separated directions, and keep most of them long."
        raise IncorrectAnswerError(f"Expected the far wall's {far_wall:.3f}, got {accuracy:.3f}. {advice}")


six_receivers = Exercise(
    hint="A direction is easiest to recognise when a ray runs along it. `np.degrees(theta).round()` gives the "
    "direction of each receiver's ray.",
    answer="my_receivers = [2, 8, 12, 15, 19, 25]",
    explanation="Rays in six directions beat ten correlated ones. Confirm your choice on a test set.",
    verify=_verify_receivers,
)


def _verify_any_velocity(model: Any) -> None:
    X, y = simulate_test_set()
    for rock, factor in {"slower": 0.99, "unchanged": 1, "faster": 1.01}.items():
        if (accuracy := score_model(model, X / factor, y)) < 0.8:
            advice = "Train on a range of velocities, and try more than one classifier."
            raise IncorrectAnswerError(f"Expected 0.8 in {rock} rock, got {accuracy:.3f}. {advice}")


any_velocity = Exercise(
    hint="Divide each row of `X_train` by its own random factor from 0.98 to 1.02, and fit a scaled SVM.",
    answer="""
    factors = np.random.default_rng(seed=0).uniform(0.98, 1.02, (len(X_train), 1))
    robust_model = add_scaler(SVC(kernel="linear")).fit(X_train / factors, y_train)
    """,
    explanation="Once velocity varies in training, the model learns to ignore a change that is common "
    "to all rays. That beats the baseline, but only for the shift that you thought of.",
    verify=_verify_any_velocity,
)

quiz = Quiz("03_sonic_wave_classification")
