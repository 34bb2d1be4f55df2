"""``make_classifier``: a proper estimator, safe with mirrors, and better than the book's best."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from utils.engines.cracks.classifier import find_mirror_classes
from utils.engines.cracks.convolution import ReceiverNetwork
from utils.fractures import RECEIVERS, TASKS, CrackNetwork, make_classifier, simulate


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    network = ReceiverNetwork(receivers=6, channels=2, classes=3, rng=rng)
    network.weights = [weights.astype(float) for weights in network.weights]
    network.biases = [rng.normal(0, 0.1, len(biases)) for biases in network.biases]
    features, labels = rng.normal(size=(5, 6, 2)), np.array([0, 1, 2, 1, 0])

    def compute_loss():
        return -np.log(network.propagate(features)[-1][range(5), labels]).sum()

    for parameter, slope in zip(
        network.weights + network.biases, network.compute_gradients(features, labels), strict=True
    ):
        nudge, before = 1e-8 * rng.normal(size=parameter.shape), compute_loss()
        parameter += nudge
        assert compute_loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-3)


@pytest.mark.parametrize(
    ("task", "partners"),
    [
        ("dispersion", [0, 1, 2]),
        ("orientation8_wide", [0, 7, 6, 5, 4, 3, 2, 1]),
        ("distribution", [0, 1, 2, 3]),
    ],
)
def test_mirror_partners_are_found_and_never_guessed(task, partners):
    X, y = simulate(task, per_class=300)
    assert find_mirror_classes(X, y).tolist() == partners
    for size in (1, 10, 30):
        for rows in np.split(np.arange(len(y)), 300 // size)[:10]:
            found = find_mirror_classes(X[rows], y[rows])
            assert found is None or found.tolist() == partners


@pytest.mark.parametrize(
    "design",
    [
        {"task": "orientation4", "source": (0, 70)},
        {"task": "orientation4", "receivers": RECEIVERS[:19]},
        {"task": [CrackNetwork(0, 50), CrackNetwork(45, 50)]},
        {"task": [CrackNetwork(80, 50), CrackNetwork(110, 50)]},
    ],
)
def test_no_mirror_is_used_where_there_is_no_symmetry(design):
    assert find_mirror_classes(*simulate(per_class=150, **design)) is None


def test_named_classes_and_mirrored_predictions():
    X, y = simulate("orientation4", per_class=40)
    names = np.array(["flat", "rising", "upright", "falling"])
    model = make_classifier().fit(X, names[y])
    fresh, truth = simulate("orientation4", per_class=50, seed=1)
    assert model.score(fresh, names[truth]) > 0.95
    assert model.classes_[model.partners_].tolist() == ["rising", "flat", "falling", "upright"]
    assert_allclose(model.predict_proba(fresh[:, ::-1])[:, model.partners_], model.predict_proba(fresh))
    assert_array_equal(make_classifier().fit(X, names[y]).predict_proba(fresh), model.predict_proba(fresh))
    assert model.set_params(mirror=False).fit(X, y).partners_ is None


@pytest.mark.parametrize("task", TASKS)
def test_a_small_training_set_does_as_well_as_the_books_best(task):
    training, fresh = simulate(task, per_class=60), simulate(task, per_class=100, seed=1)
    rival = make_pipeline(StandardScaler(), SVC(C=3)).fit(*training)
    assert make_classifier().fit(*training).score(*fresh) >= rival.score(*fresh)


@pytest.mark.slow
def test_it_keeps_to_scikit_learns_conventions():
    # Rows are float32 inside, so how they are batched changes the last digits.
    rounding = dict.fromkeys(
        ["check_methods_subset_invariance", "check_methods_sample_order_invariance"], "float32"
    )
    check_estimator(make_classifier(), expected_failed_checks=rounding, on_skip=None)


@pytest.mark.slow
def test_three_thousand_per_class_remove_a_third_of_the_books_error():
    model = make_classifier().fit(*simulate("orientation8", per_class=3000, seed=0))
    assert model.score(*simulate("orientation8", per_class=2000, seed=1)) > 0.94
