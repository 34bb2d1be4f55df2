"""Exercise 2.6 accepts a right model in any style and at any seed, and refuses leakage."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from utils.exercises.sonic_log_synthesis import extra_log

INPUTS = ["GR", "NPHI"]


@pytest.fixture
def samples():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal([70, 0.3, 100], [20, 0.1, 15], (400, 3)), columns=[*INPUTS, "DTC"])
    return rows.assign(DTS=2 * rows["DTC"] + 50 * rows["NPHI"] + rng.normal(0, 5, 400))


def check_model(model, samples, columns, fit_count=300, convert=pd.DataFrame, inputs=INPUTS):
    train, valid, fitted = samples[:300], samples[300:], samples[:fit_count]
    model.fit(convert(fitted[columns]), fitted["DTS"])
    rmse = root_mean_squared_error(valid["DTS"], model.predict(convert(valid[columns])))
    return extra_log.check([model, rmse], train, valid, inputs)


@pytest.mark.parametrize("columns", [["DTC", *INPUTS], ["GR", "DTC", "NPHI"], [*INPUTS, "DTC"], ["DTC"]])
def test_an_array_may_have_dtc_in_any_column(samples, columns):
    assert check_model(LinearRegression(), samples, columns, convert=np.asarray).passed


def test_an_array_of_unknown_columns_gets_advice(samples):
    assert "DataFrame" in check_model(LinearRegression(), samples, ["DTC", "GR"], convert=np.asarray).message


@pytest.mark.parametrize("seed", range(5))
def test_a_stochastic_model_passes(samples, seed):
    class ReseededForest(RandomForestRegressor):
        def fit(self, X, y):
            return RandomForestRegressor.fit(self.set_params(random_state=rng.integers(10**6)), X, y)

    rng = np.random.default_rng(seed)
    assert check_model(ReseededForest(10), samples, [*INPUTS, "DTC"]).passed


@pytest.mark.parametrize("model", [LinearRegression(), RandomForestRegressor(20, random_state=0)])
def test_a_model_fitted_to_all_wells_is_refused(samples, model):
    assert "validation wells" in check_model(model, samples, [*INPUTS, "DTC"], fit_count=400).message


def test_a_target_in_the_lessons_inputs_is_refused(samples):
    columns = [*INPUTS, "DTC"]
    assert "inputs.remove" in check_model(LinearRegression(), samples, columns, inputs=columns).message
