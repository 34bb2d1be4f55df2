"""Chapter 3's checks give advice for common errors. The lessons' tests cover accepted and rejected answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB

from utils import fractures
from utils.exercises import fractures_going_further, fractures_project, project
from utils.exercises import sonic_wave_classification as chapter
from utils.exercises.exercise import IncorrectAnswerError

INTACT = fractures.first_arrivals(np.empty((1, 0, 4)))[0]


@pytest.mark.parametrize(
    ("exercise", "old", "new", "expected_advice"),
    [
        (chapter.round_or_through, "min(around, through)", "around", "the way round"),
        (chapter.round_or_through, "min(around, through)", "through", "the way through"),
        (chapter.round_or_through, "min(", "max(", "slower path"),
        (chapter.round_or_through, "length / 2", "length", "only half"),
        (chapter.round_or_through, "2 * np", "np", "two legs"),
        (chapter.round_or_through, "149.7", "150", "149.7 mm of rock"),
        (chapter.round_or_through, "through)", "through) - 150 / 4.5", "the delay"),
        (chapter.round_or_through, "through)", "through) / 1000", "in ms"),
        (chapter.near_misses, "np.isin(steps, [1, 7])", "(abs(y_pred - y_true) == 1)", "wrap round"),
        (chapter.near_misses, "[1, 7]", "[1, 2, 6, 7]", "exactly one class away"),
        (chapter.near_misses, "[1, 7]", "[1]", "both sides"),
        (chapter.near_misses, "(steps != 0).sum()", "len(steps)", "number of errors"),
        (chapter.near_misses, "return ", "return 100 * ", "percentage"),
        (fractures_going_further.mirror, "(classes - y)", "y", "changes the direction"),
        (fractures_going_further.mirror, " % classes", "", "does not exist"),
        (fractures_going_further.mirror, "classes - y", "classes - 1 - y", "off by one"),
        (fractures_going_further.mirror, "(classes - y) % classes", "-y % 8", "in place of 8"),
        (fractures_going_further.average, " % 180", "", "from 0° to 180°"),
        (fractures_going_further.average, " / 2", "", "Halve"),
        (fractures_going_further.velocity, "max", "mean", "average ray"),
        (fractures_going_further.velocity, "4500 * ", "", "Multiply by 4,500"),
        (fractures_project.cheapest_call, "idxmin", "idxmax", "highest"),
        (fractures_project.cheapest_call, "COSTS", "COSTS.T", "transposed"),
        (fractures_project.cheapest_call, "idxmin", "min", "is not a facies"),
    ],
)
def test_advice_names_the_error_in_a_function(exercise, old, new, expected_advice):
    assert old in exercise.answer
    defined = {}
    exec(exercise.answer.replace(old, new), {"np": np, "COSTS": fractures_project.COSTS}, defined)
    context = [INTACT] if exercise is fractures_going_further.velocity else []
    assert expected_advice in exercise.check(*defined.values(), *context).message


@pytest.mark.parametrize(
    ("angle", "expected_advice"),
    [(19, "receiver's number"), (0.52, "radians"), (150, "anticlockwise"), (120, "*along*")],
)
def test_a_wrong_direction_is_explained(angle, expected_advice):
    assert expected_advice in chapter.be_the_classifier.check(angle).message


def test_smallest_delay_points_along_the_hidden_cracks():
    delays = fractures.first_arrivals([chapter.HIDDEN_CRACKS])[0] - INTACT
    x, y = fractures.RECEIVERS[delays.argmin()] - fractures.SOURCE
    assert chapter.be_the_classifier.check(np.degrees(np.arctan2(y, x))).passed
    assert np.sum(delays < 0.001) <= 2


def test_a_model_that_cannot_be_scored_is_explained():
    X, y = fractures.simulate("orientation8", per_class=10)
    models = {
        "not fitted yet": RidgeClassifier(),
        "missing its parentheses": RidgeClassifier,
        "the fitted model itself": 0.9,
        "fitted to 2 columns": RidgeClassifier().fit(X[:, :2], y),
        "8 classes": RidgeClassifier().fit(X, y % 3),
        "already in the comparison": GaussianNB().fit(X, y),
    }
    for expected_advice, answer in models.items():
        assert expected_advice in chapter.tenth_classifier.check(answer).message


def test_the_project_hides_the_labels_and_keeps_sidetracks_together(monkeypatch):
    rng, splits = np.random.default_rng(0), []
    table = pd.DataFrame(rng.normal(size=(120, 6)), columns=["DEPTH", *fractures_project.LOGS])
    table["WELL"] = np.repeat(["1/1-1 A", "1/1-1 S", "1/1-2", "1/1-3", "1/1-4", "1/1-5"], 20)
    table["FACIES"] = np.tile(["shale", "shale", "shale", "sandstone"], 30)

    def predict_sandstone(labelled, unlabelled):
        splits.append((labelled, unlabelled))
        return ["sandstone"] * len(unlabelled)

    with pytest.raises(IncorrectAnswerError, match="leakage"):
        fractures_project.score(table, mine=predict_sandstone)
    splits.clear()
    monkeypatch.setattr(project, "require_fit_to_training_rows", lambda *arguments: None)
    scores = fractures_project.score(table, mine=predict_sandstone)
    assert scores.loc[["majority class", "mine"], "cost"].tolist() == [1, 3]
    assert sum(len(unlabelled) for _, unlabelled in splits) == len(table)
    for labelled, unlabelled in splits:
        assert "FACIES" not in unlabelled
        assert not set(labelled["WELL"].str[:5]) & set(unlabelled["WELL"].str[:5])
