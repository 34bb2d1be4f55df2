"""Claims, accepted and rejected answers, and edits for 03_going_further."""

import numpy as np
import pytest

from tests.support.claims import quotes
from utils import fractures

BOOK = "28, as in the book"

EDITS = [
    ('"left": (0, 75)', '"left": (0, 30)'),
    ("per_class=300, seed=0", "per_class=100, seed=5"),
    ("sizes = [30, 100, 300, 1000]", "sizes = [50, 20]"),
    ("simulate_specimens(3000, seed=6)", "simulate_specimens(500, seed=6)"),
]
RIGHT = {
    "mirror": [
        "mirror_labels = lambda y, classes: [classes - k if k else 0 for k in y]",
        "mirror_labels = lambda y, classes: np.where(y == 0, 0, classes - y)",
    ],
    "design": [
        "my_sources, my_receivers = ('right', 'left', 'bottom'), '10, on three walls'",
        "my_sources, my_receivers = {'bottom', 'right', 'left'}, '10, on three walls'",
        "my_sources, my_receivers = ['left', 'bottom'], '13, all round'",
    ],
    "average": [
        "compute_mean_direction = lambda d: np.angle(np.exp(2j * np.radians(d)).sum(), deg=True) / 2 % 180",
        "from scipy.stats import circmean\ncompute_mean_direction = lambda d: round(circmean(d, high=180))",
    ],
    "density": [
        "from sklearn.svm import SVR\nmodel = SVR().fit(R_train, np.log(density_train))\n"
        "estimate_density = lambda R: np.exp(model.predict(R))",
        "from sklearn.svm import SVR\nmodel = SVR(C=0.1, epsilon=0.01).fit(R_train, density_train)\n"
        "estimate_density = lambda R: list(model.predict(R))",
        "estimate_density = np.exp(make_regressor().fit(R_train, np.log(density_train)).predict(R_valid))",
    ],
    "velocity": [
        "estimate_rock_velocity = lambda X, intact_times: [round(4500 / min(row / intact_times)) for row in X]",
        "estimate_rock_velocity = lambda X, intact_times: 4500 / (X / intact_times).min(axis=1, keepdims=True)",
    ],
}
WRONG = {
    "mirror": [
        "mirror_labels = lambda y, classes: mirrored_class[y]",
        "mirror_labels = lambda y, classes: y[::-1]",
    ],
    "design": [
        f"my_sources, my_receivers = 'left', {BOOK!r}",
        f"my_sources, my_receivers = ['left', 'bottom'], {BOOK!r}",
        "my_sources, my_receivers = ['left'] * 3, '10, on three walls'",
    ],
    "average": ["compute_mean_direction = lambda d: 10", "compute_mean_direction = lambda d: np.median(d)"],
    "density": [
        "estimate_density = density_valid",
        "estimate_density = lambda R: np.full(len(R), density_train.mean())",
        *(
            f"model = make_regressor().fit({data})\nestimate_density = {prefix}np.exp(model.predict({rows}))"
            for data in (
                "R_valid, np.log(density_valid)",
                "np.r_[R_train, R_valid], np.log(np.r_[density_train, density_valid])",
            )
            for prefix, rows in (("lambda R: ", "R"), ("", "R_valid"))
        ),
    ],
    "velocity": ["estimate_rock_velocity = lambda X, intact_times: (4500 * intact_times / X).mean(axis=1)"],
}


@quotes(
    "grows as the square of the offset",
    "The first 5 mm add less than 0.1 µs",
    "Past 17 mm",
    "a fixed 0.82 µs",
)
def claim_delay_grows_as_offset_squared(nb):
    dodged = (nb.offsets > 0) & (nb.offsets < 16.5)
    assert nb.one_delay[dodged] == pytest.approx(2 * nb.offsets[dodged] ** 2 / 150 / 4.5, rel=0.02)
    assert nb.one_delay[nb.offsets <= 5].max() < 0.1
    assert nb.one_delay[nb.offsets >= 17] == pytest.approx(0.82, abs=0.005)


@quotes("The ray to receiver 16 climbs at 14°", "no ray is steeper than 79°")
def claim_the_rays_have_the_stated_angles(nb):
    x, y = (fractures.RECEIVERS - fractures.SOURCE).T
    angles = np.degrees(np.arctan2(y, x))
    assert (round(angles[16]), round(angles.max())) == (14, 79)


@quotes("the accuracy rises by about 0.08. A power of 0.25 is about as good. At 0.05 it falls again")
def claim_the_best_power(nb):
    root = nb.score_power(0.5)
    assert root - nb.score_power(1) == pytest.approx(0.08, abs=0.015)
    assert nb.score_power(0.25) == pytest.approx(root, abs=0.015)
    assert nb.score_power(0.05) < root - 0.02


@quotes("That is far worse", "removed over half of the SVM's errors")
def claim_mirrored_copies_need_mirrored_labels(nb):
    assert nb.wrong_label_accuracy + 0.25 < nb.score_power(0.5) < nb.mirrored_accuracy
    assert 1 - nb.mirrored_accuracy < (1 - nb.score_power(1)) / 2


@quotes(
    "both the CNN and the SVM on mirrored roots do better than the SVM on times does with 1,000",
    "The CNN adds about 0.02 at most, and at 300 per class the two are level",
    "ten times the specimens add only about 0.02",
)
def claim_the_learning_curves(nb):
    network, augmented, raw = (nb.curves[name] for name in ("CNN", "SVM on roots, mirrored", "SVM on times"))
    assert min(network[100], augmented[100]) > raw[1000]
    assert (network - augmented).max() < 0.025
    assert network[300] == pytest.approx(augmented[300], abs=0.01)
    assert network[1000] - network[100] == pytest.approx(0.02, abs=0.01)


@quotes("Over half of the errors are on cracks at 67.5°, 90° and 112.5°")
def claim_upright_cracks_are_hardest(nb):
    assert np.isin(nb.y_valid[nb.network.predict(nb.X_valid) != nb.y_valid], [3, 4, 5]).mean() > 0.5


@quotes(
    "Ten more receivers add little",
    "A second source adds 0.05 or more",
    "the recall at 90° rises",
    "which helps nearly as much",
    "0.1 µs costs about 0.1, and it takes a second source to recover that",
    "with 28, scores about 0.81",
)
def claim_sources_beat_receivers_and_noise_costs_most(nb):
    def score(*names, layout=BOOK, noise=0):
        return nb.score_design(list(names), layout, noise)

    one, two = score("left"), score("left", "bottom")
    assert score("left", layout="38, all round") - one < 0.025
    assert two - one >= 0.05
    assert (
        nb.compute_recalls(["left"], BOOK, 0)["90°"]
        < 0.87
        < 0.93
        < nb.compute_recalls(["left", "bottom"], BOOK, 0)["90°"]
    )
    assert score("left", "right") == pytest.approx(two, abs=0.02)
    assert one - score("left", noise=0.1) == pytest.approx(0.1, abs=0.02)
    assert score("left", noise=0.1) == pytest.approx(0.81, abs=0.015)
    assert score("left", "bottom", noise=0.1) > one - 0.01


@quotes("specimens near 0° and 180° scatter over every direction. On the right that scatter is gone")
def claim_a_unit_vector_is_a_better_target_than_an_angle(nb):
    level = nb.compute_angle_error(nb.direction_valid, 0) < 10
    angle, vector = (
        np.mean(nb.compute_angle_error(estimates, nb.direction_valid)[level] > 30)
        for estimates in nb.estimates.values()
    )
    assert angle > 0.3 > 0.03 > vector


@quotes(
    "In rock 2% faster most predictions are wrong, and the confidence stays above 0.8",
    "In slower rock it does fall with the accuracy",
    "Normalising makes the curve flat",
    "and most predictions are wrong",
    "With picking error, normalising makes things worse at the right velocity",
)
def claim_what_normalising_cures(nb):
    def score_network(faster=0, count=100, noise=0, normalise=True):
        return list(nb.score_under_shift(faster, count, noise, normalise).values())

    accuracy, confidence = score_network(2, normalise=False)
    assert accuracy < 0.5 < 0.8 < confidence
    assert max(score_network(-2, normalise=False)) < 0.8
    assert min(score_network(faster)[0] for faster in (-3, 0, 3)) > 0.92
    assert score_network(count=25)[0] < 0.5
    assert score_network(noise=0.1)[0] < score_network(noise=0.1, normalise=False)[0] - 0.1
