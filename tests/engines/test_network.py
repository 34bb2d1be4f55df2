import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from utils.engines.network import ACTIVATIONS, Network, compute_loss_and_gradient


@pytest.fixture
def quadratic():
    X = np.random.default_rng(0).uniform(-2, 2, size=(400, 3))
    return X, np.column_stack([100 + 20 * X[:, 0] ** 2, 200 + 30 * X[:, 1] * X[:, 2]])


@parametrize_with_checks([Network(max_iter=30)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("sizes", "count"), [([13, 9, 5, 2], 188), ([3, 1], 4), ([2, 4, 4, 4, 3], 67)])
def test_back_propagation_agrees_with_finite_differences(activation, sizes, count, monkeypatch):
    monkeypatch.setattr("utils.engines.network.BLOCK_SIZE", 8)  # so that the last block is a short one
    random = np.random.default_rng(1)
    inputs = np.vstack([random.normal(size=(sizes[0], 20)), np.ones(20)])
    problem = sizes, activation, inputs, random.normal(size=(sizes[-1], 20))
    parameters = random.normal(scale=0.5, size=count)
    numerical = approx_fprime(parameters, lambda point: compute_loss_and_gradient(point, *problem)[0])
    np.testing.assert_allclose(compute_loss_and_gradient(parameters, *problem)[1], numerical, atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("activation", "reference"), [("tanh", np.tanh), ("logistic", expit)])
def test_activation_equals_the_library_function_without_overflow(activation, reference):
    total = np.float32([-1e4, -100, *np.linspace(-9, 9, 101), 100, 1e4])
    np.testing.assert_allclose(ACTIVATIONS[activation][0](total), reference(total), atol=3e-7)


def test_without_activation_it_is_least_squares(quadratic):
    X, y = quadratic
    network = Network(activation="none", random_state=0).fit(X, y)
    np.testing.assert_allclose(network.predict(X), LinearRegression().fit(X, y).predict(X), atol=0.1)


@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_with_activation_it_fits_nonlinear_targets(quadratic, activation):
    assert Network((12,), activation, random_state=0).fit(*quadratic).score(*quadratic) > 0.9


def test_units_do_not_matter(quadratic):
    X, y = quadratic
    plain = Network(max_iter=10, random_state=0).fit(X, y).predict(X)
    rescaled = Network(max_iter=10, random_state=0).fit(X * 1000 + 5, y / 7).predict(X * 1000 + 5)
    np.testing.assert_allclose(rescaled * 7, plain, rtol=1e-3)


def test_validation_is_recorded_without_affecting_the_fit(quadratic):
    X, y = quadratic
    fractions = []
    monitored = Network(max_iter=40, random_state=0).fit(X, y, validation=(X, y), progress=fractions.append)
    np.testing.assert_allclose(monitored.validation_loss_, monitored.training_loss_, rtol=1e-4)
    assert len(fractions) == 40 and fractions[-1] == 1
    assert np.all(np.diff(monitored.training_loss_) <= 0)
    mismatched = Network(max_iter=40, random_state=0).fit(X, y, validation=(X, -y))
    assert mismatched.training_loss_ == monitored.training_loss_
    assert mismatched.validation_loss_[-1] > 10 * mismatched.training_loss_[-1]


@pytest.mark.parametrize(
    "parameter",
    [
        {"activation": "sine"},
        {"hidden_layers": 9},
        {"hidden_layers": (9, 0)},
        {"max_iter": 0},
    ],
)
def test_a_bad_parameter_is_named(quadratic, parameter):
    with pytest.raises(ValueError, match=next(iter(parameter))):
        Network(**parameter).fit(*quadratic)
