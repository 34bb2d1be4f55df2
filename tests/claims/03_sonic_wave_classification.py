"""Claims, accepted and rejected answers, and edits for 03_sonic_wave_classification."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import vonmises
from sklearn.svm import SVC

from tests.support.claims import quotes
from tests.support.notebooks import LESSONS, read
from utils import fractures
from utils.fractures import CrackNetwork, group_importance

EDITS = [
    ("stratify=y, random_state=0", "stratify=y, random_state=1"),
    ('task = "orientation8"', 'task = "dispersion"'),
    ('SVC(kernel="rbf", C=3)', 'SVC(kernel="rbf", C=0.01)'),
    ("max_depth=10,", "max_depth=None,"),
    ('"Naive Bayes": GaussianNB(),', '"Naive Bayes": GaussianNB(), "Cubic SVM": SVC(kernel="poly"),'),
    ("[0.001, 0.1, 1, 30, 1000]", "[0.001, 0.1, 1, 10, 30, 1000]"),
    ('"model__C": [30, 1000, 30_000], "model__gamma": [1e-5, 1e-3, 1e-1]', '"model__C": [1, 3]'),
]
RIGHT = {
    "round_or_through": [
        "compute_arrival_time = lambda L: round(min(np.hypot(150, L) / 4.5, 34.149), 1)",
        "import math\ncompute_arrival_time = lambda L: round(min(math.sqrt(150**2 + L**2) / 4.5, 34.149), 2)",
        "compute_arrival_time = lambda L: np.minimum(np.hypot(150, L) / 4.5, (150 - 0.3) / 4.5 + 0.3 / 0.34)",
    ],
    "be_the_classifier": ["hidden_direction = np.degrees(theta[20])", "hidden_direction = 209"],
    "tenth_classifier": [
        "from sklearn.ensemble import ExtraTreesClassifier as E\n"
        "my_model = E(30, random_state=0).fit(X_train, y_train)",
        "from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as Q\n"
        "my_model = add_scaler(Q()).fit(X_train, y_train)",
    ],
    "near_misses": [
        "def compute_adjacent_fraction(t, p):\n    gaps = [abs(a - b) for a, b in zip(t, p) if a != b]\n"
        "    return round(sum(gap in (1, 7) for gap in gaps) / len(gaps), 2)",
        "compute_adjacent_fraction = lambda t, p: np.mean(np.minimum(abs(t - p), 8 - abs(t - p))[t != p] == 1)",
    ],
    "tune_neighbours": [
        "from sklearn.pipeline import make_pipeline\nmy_search = GridSearchCV(make_pipeline(StandardScaler(), "
        "KNeighborsClassifier(p=1)), {'kneighborsclassifier__n_neighbors': [3, 20]}, cv=2).fit(X_train, y_train)",
        "my_search = add_scaler(GridSearchCV(KNeighborsClassifier(15), {'p': [1, 2]}, cv=2)).fit(X_train, y_train)",
    ],
    "small_committee": [
        "my_ensemble = VotingClassifier([(n, calibrated_classifiers[n]) for n in ['Linear "
        "SVM', 'Naive Bayes']], voting='soft')"
        ".fit(X_train, y_train)",
        "my_ensemble = add_scaler(VotingClassifier([(n, classifiers[n]) for n in ['Linear SVM', 'Random forest', "
        "'Naive Bayes']])).fit(X_train, y_train)",
    ],
    "six_receivers": [
        "my_receivers = np.array([25, 19, 15, 12, 8, 2])",
        "my_receivers = {1, 6, 11, 16, 21, 26}",
    ],
    "any_velocity": [
        "robust_model = add_scaler(SVC(kernel='linear')).fit(np.vstack([X_train[:900] * k for k in (0.99, 1, 1.01)]), "
        "np.tile(y_train[:900], 3))",
        "from sklearn.preprocessing import FunctionTransformer\n"
        "robust_model = Pipeline([('f', FunctionTransformer(compute_root_delay)), ('m', "
        "add_scaler(SVC()))]).fit(X_train, y_train)",
    ],
}
WRONG = {
    "round_or_through": [
        "compute_arrival_time = lambda L: 34.149",
        "compute_arrival_time = lambda L: np.hypot(150, L) / 4.5",
    ],
    "be_the_classifier": [f"hidden_direction = {angle}" for angle in [*range(15, 25), 0.52, 120, 150]],
    "tenth_classifier": [
        "my_model = models['Random forest']",
        "from sklearn.linear_model import RidgeClassifier\nmy_model = RidgeClassifier().fit(X_valid, y_valid)",
    ],
    "near_misses": [
        "compute_adjacent_fraction = lambda t, p: 5 / 7",
        "compute_adjacent_fraction = lambda t, p: np.isin((p - t) % 8, [1, 2, 6, 7]).sum() / (t != p).sum()",
        "compute_adjacent_fraction = lambda t, p: np.isin(abs(p - t), [1, 6, 7]).sum() / (t != p).sum()",
        "compute_adjacent_fraction = lambda t, p: ((p - t) % 2 == 1).sum() / (t != p).sum()",
    ],
    "tune_neighbours": [
        "my_search = search",
        "my_search = GridSearchCV(add_scaler(KNeighborsClassifier()), {'model__n_neighbors': [5, 15]})"
        ".fit(X_train, y_train)",
    ],
    "small_committee": [
        "my_ensemble = soft_voting",
        *(
            f"my_ensemble = VotingClassifier([(n, calibrated_classifiers[n]) for n in {names}], "
            f"voting='soft').fit({data})"
            for names, data in [
                (["Decision tree", "Random forest"], "X_valid, y_valid"),
                (["Linear SVM", "Naive Bayes"], "X_valid, y_valid"),
                (["Random forest", "AdaBoost"], "np.vstack([X_train, X_valid]), np.r_[y_train, y_valid]"),
            ]
        ),
        "my_ensemble = models['Random forest']",
        "my_ensemble = VotingClassifier([(n, calibrated_classifiers[n]) for n in ['Decision "
        "tree', 'Nearest neighbours']])"
        ".fit(X_train, y_train)",
    ],
    "six_receivers": [
        "my_receivers = range(11, 17)",
        "my_receivers = range(0, 28, 3)",
        "my_receivers = [2, 28]",
    ],
    "any_velocity": ["robust_model = models['Linear SVM']"],
}
# These tasks have many right predictions, so a nearby param_grid, design or range of velocities may pass too.
HARMLESS = {
    "tenth_classifier": ["max_iter"],
    "tune_neighbours": ["model__"],
    "six_receivers": ["my_receivers"],
    "any_velocity": ["factors ="],
}


def compute_delays(nb, **parameters):
    network = CrackNetwork(**{"direction": 45, "kappa": 50} | parameters)
    return fractures.first_arrivals(network.draw(20, seed=1)) - nb.intact_times


def compute_accuracies(nb, task):
    return nb.predict_validation_set(task).eq(nb.split_task(task)[3], axis=0).mean()


def score_baseline(nb, X):
    return np.mean(nb.predict_from_anisotropy(X) == nb.y_valid)


@quotes("which is 8° at", "deviate up to about 20°", "deviate up to about 50°")
def claim_kappa_sets_the_spread(nb):
    assert round(np.degrees(vonmises(50).std())) == 8
    for task, spread in [("orientation8", 20), ("orientation8_wide", 50)]:
        assert 2 * vonmises.cdf(np.radians(spread), fractures.TASKS[task]["0°"].kappa) - 1 > 0.98


@quotes("Rays bend round the short crack. Most go straight through the long one", "does nothing at all")
def claim_three_single_cracks(nb):
    short, long, along = nb.single_cracks.values()
    assert len(fractures.ray_paths(short)[13]) > 2
    assert all(len(path) == 2 for path in fractures.ray_paths(long)[10:18])
    np.testing.assert_allclose(fractures.first_arrivals([along])[0], nb.intact_times)


@quotes(
    "around receiver 23 at 45°, and in the middle of the far wall at 0°",
    "Lowering κ makes that minimum shallower",
)
def claim_the_notch_lies_along_the_cracks(nb):
    for direction, receiver in [(45, 23), (0, 13.5)]:
        assert abs(compute_delays(nb, direction=direction).mean(axis=0).argmin() - receiver) <= 1.5
    assert compute_delays(nb, kappa=2)[:, 23].mean() > 10 * compute_delays(nb)[:, 23].mean()


@quotes("Doubling the length adds more delay than doubling the count", "only thousandths of a microsecond")
def claim_length_counts_for_more_than_number(nb):
    assert compute_delays(nb, length=18).mean() > compute_delays(nb, count=200).mean()
    assert compute_delays(nb, length=0.9).mean() < 0.005


@quotes(
    "The minimum usually falls within 10° of the true direction", "gets about three specimens in four right"
)
def claim_the_baseline(nb):
    cosine, sine = nb.LinearRegression().fit(nb.harmonics, nb.compute_root_delay(nb.X_valid).T).coef_.T
    errors = (np.degrees(np.arctan2(-sine, -cosine)) / 2 - 22.5 * nb.y_valid + 90) % 180 - 90
    assert np.mean(np.abs(errors) < 10) > 0.65
    assert score_baseline(nb, nb.X_valid) == pytest.approx(0.75, abs=0.03)


@quotes("The SVM on raw times did not", "from 17 to 37 µs", "Scaling removed over half of the errors")
def claim_scaling(nb):
    assert (round(nb.intact_times.min()), round(nb.intact_times.max())) == (17, 37)
    raw, scaled = (
        model.fit(nb.X_train, nb.y_train).score(nb.X_valid, nb.y_valid)
        for model in (SVC(), nb.add_scaler(SVC()))
    )
    assert raw < score_baseline(nb, nb.X_valid)
    assert 1 - scaled < (1 - raw) / 2


@quotes("Cracks at 45° barely delay receiver 18, those at 135° barely delay receiver 9")
def claim_two_receivers_show_the_physics(nb):
    late = pd.DataFrame(nb.X_two).groupby(nb.y_two).median() > 0.3
    assert late.to_numpy().tolist() == [[False, False], [True, False], [True, True], [False, True]]


@quotes("the best reach about 0.9, and nearly every error is an adjacent direction")
def claim_best_accuracy_and_adjacent_errors(nb):
    assert compute_accuracies(nb, nb.task).max() == pytest.approx(0.9, abs=0.025)
    steps = (nb.predictions["Hard voting"] - nb.y_valid) % 8
    assert steps[steps != 0].isin([1, 7]).mean() > 0.9


@quotes("do little or no better than the baseline", "KNN had the lowest accuracy")
def claim_knn_and_tree_score_lowest(nb):
    scores = compute_accuracies(nb, nb.task)
    assert scores.idxmin() == "Nearest neighbours"
    assert scores["Decision tree"] < score_baseline(nb, nb.X_valid) + 0.03


@quotes("All nine nearly solve orientation4", "the best reach only about 0.7", "naive Bayes score far lower")
def claim_the_other_tasks(nb):
    assert compute_accuracies(nb, "orientation4").min() > 0.93
    for task in ("orientation8_wide", "dispersion"):
        assert 0.65 < compute_accuracies(nb, task).max() < 0.76
    scores = compute_accuracies(nb, "distribution")
    assert scores[["Linear SVM", "Naive Bayes"]].max() < scores.max() - 0.15


@quotes(
    "With a tiny gamma both scores are low",
    "One nearest neighbour scores a perfect 1 in training",
    "A tree improves with depth and then overfits. A forest does not overfit by having more trees",
)
def claim_underfitting_and_overfitting(nb):
    train, test = nb.validation_curves["RBF SVM", "gamma"].to_numpy().T
    assert max(train[0], test[0], test[-1]) < test.max() - 0.1 < train[-1] - 0.2
    assert nb.validation_curves["Nearest neighbours", "n_neighbors"]["training"].iloc[-1] > 0.995
    tree = nb.validation_curves["Decision tree", "max_depth"]["cross-validation"].to_numpy()
    assert max(tree[0], tree[-1]) < tree.max() - 0.02
    forest = nb.validation_curves["Random forest", "n_estimators"]["cross-validation"].to_numpy()
    assert forest[-1] > max(forest[0], forest.max() - 0.015)


@quotes(
    "The best candidate lies inside the grid",
    "A larger C compensates for a smaller gamma",
    "scores about the same as the linear one",
)
def claim_tuning(nb):
    grid_scores = nb.search.cv_results_["mean_test_score"].reshape(3, 3)
    assert grid_scores.argmax() == 4
    assert grid_scores[-1].argmax() < grid_scores[0].argmax()
    assert nb.search.score(nb.X_valid, nb.y_valid) == pytest.approx(nb.accuracies["Linear SVM"], abs=0.01)


@quotes("inflate it over a hundredfold", "subtracts each column's mean, which corrects γ")
def claim_scaling_helps_through_gamma(nb):
    column_variance = nb.X_train.var(axis=0).mean()
    assert nb.X_train.var() > 100 * column_variance
    raw, scaled = (
        model.fit(nb.X_train, nb.y_train).score(nb.X_valid, nb.y_valid)
        for model in (SVC(gamma=1 / 28 / column_variance), nb.add_scaler(SVC()))
    )
    assert raw == pytest.approx(scaled, abs=0.005)


@quotes("Both ensembles beat")
def claim_every_row_of_the_table_follows_the_task(nb):
    cell = next(
        cell for cell in read(LESSONS["03_sonic_wave_classification"]).cells if cell.id == "voting-table"
    )
    variables = vars(nb) | {
        "task": "orientation4"
    }  # X_train, models and predictions are still orientation8's
    exec(cell.source, variables)
    assert len(variables["accuracies"]) == 10
    assert variables["accuracies"].min() > 0.93


@quotes("the confidence is sometimes over 99%")
def claim_confidence_on_random_cracks(nb):
    assert np.sum(nb.confidence > 0.99) >= 3


@quotes("Soft voting predicts Y with 57%", "Below 69% from A it predicts N")
def claim_voting_example(nb):
    assert [nb.show_voting(a, 45, 1).axes[1].patches[1].get_height() for a in (90, 69)] == [57, 50]


@quotes("Both ensembles beat the average base classifier, and come close to the best one")
def claim_votes(nb):
    classifiers = nb.accuracies[list(nb.classifiers)]
    assert (
        nb.accuracies[["Hard voting", "Soft voting"]]
        > max(classifiers.mean() + 0.03, classifiers.max() - 0.02)
    ).all()


@quotes(
    "Most classifiers divide their probability between 22.5° and 45°",
    "the tree and naive Bayes usually put nearly all of it on one class, and do so even at κ = 0",
    "AdaBoost's probabilities all lie near 1/8",
)
def claim_members_differ_in_confidence(nb):
    classifiers = nb.soft_voting.named_estimators_
    between, random = (compute_delays(nb, direction=35, kappa=kappa) + nb.intact_times for kappa in (50, 0))
    assert (
        np.median([model.predict_proba(between)[:, 1:3].sum(axis=1).mean() for model in classifiers.values()])
        > 0.85
    )
    for X in (between, random):
        assert all(
            np.median(classifiers[name].predict_proba(X).max(axis=1)) > 0.9
            for name in ("Decision tree", "Naive Bayes")
        )
        np.testing.assert_allclose(classifiers["AdaBoost"].predict_proba(X), 1 / 8, atol=0.025)


@quotes(
    "no receiver has an importance above a few hundredths",
    "the far wall has about 0.5, more than twice the sum of its ten receivers",
    "The far wall matters most",
)
def claim_group_importance_exceeds_sum(nb):
    singly, (bottom, far, top) = (
        group_importance(nb.models["Random forest"], nb.X_valid, nb.y_valid, nb.receiver_groups[size])
        for size in ("1 at a time", "a wall at a time")
    )
    assert singly.max() < 0.06
    assert far == pytest.approx(0.5, abs=0.05)
    assert far > max(2 * singly[9:19].sum(), bottom, top)


@quotes("Ten receivers spread round the specimen beat the ten on the far wall")
def claim_spread_beats_the_best_wall(nb):
    assert nb.score_receivers(range(0, 28, 3)) > nb.score_receivers(range(9, 19)) + 0.05


@quotes(
    "at 0.1 µs they score below the SVM. Training on noisy picks recovers much of the loss",
    "so it hardly changes",
)
def claim_noise_overturns_the_ranking(nb):
    picks = nb.add_measurement_error(nb.X_valid, 0.1)
    (forest, bayes, svm), repaired = (
        [model.score(picks, nb.y_valid) for model in nb.fit_with_noise(noise).values()] for noise in (0, 0.1)
    )
    assert max(forest, bayes) + 0.05 < min(svm, *repaired)
    assert score_baseline(nb, nb.add_measurement_error(nb.X_valid, 0, -2)) == pytest.approx(
        score_baseline(nb, nb.X_valid), abs=0.005
    )


@quotes(
    "right nine times in ten. In rock 1% slower it is right about half the time, and the "
    "untrained baseline is far better"
)
def claim_the_final_test(nb):
    np.testing.assert_allclose(nb.test_scores, [[0.9, 0.5], [0.75, 0.75]], atol=0.04)


@quotes(
    "a 500 kHz pulse has a wavelength of 9 mm",
    "The waves are delayed more than twice as much as the rays",
    "the ensemble falls from 0.9 to about 0.65, no better than the baseline",
    "a forest trained on only 40 wave specimens of each class reaches 0.8",
)
def claim_the_wave_test(nb):
    assert fractures.ROCK_VELOCITY / 500 == 9
    assert np.mean(nb.X_waves - nb.intact_times) > 2 * np.mean(nb.X_valid - nb.intact_times)
    ensemble, untrained, forest = nb.wave_scores.values()
    assert ensemble == pytest.approx(0.65, abs=0.04)
    assert ensemble < untrained + 0.01
    assert (0.8 * np.bincount(nb.y_waves) == 40).all()
    assert forest >= 0.8
