"""The scoring that the projects share."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from utils.exercises import project
from utils.exercises.exercise import IncorrectAnswerError


@pytest.fixture
def table():
    gamma_ray = np.random.default_rng(0).uniform(0, 150, 2000)
    wells = np.repeat(["1/1-1", "1/1-1 A", "1/1-2", "1/1-3", "1/1-4"], 400)
    return pd.DataFrame({"WELL": wells, "GR": gamma_ray, "DTS": 2 * gamma_ray, "FACIES": gamma_ray > 75})


def test_folds_keep_sidetracks_together_and_hide_the_target(table):
    def predict(train, test):
        assert "DTS" not in test
        assert not set(train["WELL"].str[:5]) & set(test["WELL"].str[:5])
        return (2 * test["GR"]).iloc[::-1]

    pd.testing.assert_series_equal(
        project.predict_out_of_fold(predict, table, "DTS", table["WELL"]), table["DTS"]
    )


def test_result_of_the_wrong_size_is_refused(table):
    with pytest.raises(IncorrectAnswerError, match="each of 2000 rows"):
        project.predict_test_rows(lambda train, test: [1.0], table, table, "DTS")


@pytest.mark.parametrize(
    ("target", "model"), [("DTS", RandomForestRegressor), ("FACIES", RandomForestClassifier)]
)
def test_fitting_to_a_notebook_variable_is_refused(table, target, model):
    def fit_and_predict(train, test):
        return model(5).fit(train[["GR"]], train[target]).predict(test[["GR"]])

    project.require_fit_to_training_rows(fit_and_predict, table, target)
    with pytest.raises(IncorrectAnswerError, match="data leakage"):
        project.require_fit_to_training_rows(lambda _, test: fit_and_predict(table, test), table, target)


def test_baselines_are_scored_once():
    calls = []

    def evaluate(solution, offset):
        calls.append(solution)
        return pd.Series({"score": solution + offset})

    for _ in range(2):
        scores = project.score_solutions(evaluate, {"naive": 1, "good": 2}, 3, 10)
    assert scores["score"].to_dict() == {"naive": 11, "good": 12, "mine": 13}
    assert calls == [1, 2, 3, 3]
