"""Claims, accepted and rejected answers, and edits for 03_from_the_book."""

import numpy as np
import pytest

from tests.support.claims import quotes
from utils import fractures

EDITS = [
    ("lesson.slider(0, step_time.size,", "lesson.slider(0, 200,"),
    ("step_time[4, 2:6] = 5", "step_time[3, 1:6] = 9"),
]
RIGHT = {
    "von_mises": [
        "compute_von_mises = lambda t, mu, k: vonmises.pdf(t, k, loc=mu)",
        "compute_von_mises = lambda t, mu, k: [np.exp(k * np.cos(x - mu)) / 2 / np.pi / np.i0(k) for x in t]",
    ],
    "wrapped_normal": [
        "from scipy.stats import norm\n"
        "compute_wrapped_normal = lambda t, m, s: sum(norm.pdf(t + 2 * np.pi * k, m, s) for k in range(-3, 4))",
        "compute_wrapped_normal = lambda t, m, s: "
        "sum(np.exp(-(n * s) ** 2 / 2) * np.cos(n * (t - m)) for n in range(-9, 10)) / (2 * np.pi)",
    ],
    "dispersion": [
        "estimate_dispersion = lambda a: -2 * np.log(abs(np.exp(1j * a).mean()))",
        "from scipy.stats import circstd\nestimate_dispersion = lambda a: round(circstd(a) ** 2, 3)",
    ],
    "stacking": [
        "from sklearn.ensemble import RandomForestClassifier as Forest\n"
        f"my_stack = StackingClassifier(estimators, Forest({options}), passthrough=True).fit(X_train, y_train)"
        for options in ("random_state=1", "60, max_depth=8, random_state=2")
    ],
    "feature_ranking": [
        "rank_features = lambda *a: permutation_importance(*a, n_repeats=2).importances_mean.argsort()[::-1]",
        "rank_features = lambda m, X, y: list(np.argsort(-fractures.group_importance(m, X, y, range(X.shape[1]))))",
    ],
}
WRONG = {
    "von_mises": ["compute_von_mises = lambda t, mu, k: np.exp(k * np.cos(t - mu)) / i0(k)"],
    "wrapped_normal": [
        "compute_wrapped_normal = lambda t, m, s: vonmises.pdf(t, s**-2, loc=m)",
        "from scipy.stats import norm\ncompute_wrapped_normal = lambda t, m, s: norm.pdf(t, m, s)",
    ],
    "dispersion": [
        f"estimate_dispersion = lambda a: {body}"
        for body in ("np.var(a)", "np.std(a)", "vonmises.fit(a, fscale=1)[0]")
    ],
    "stacking": [
        "my_stack = ensembles['Stacking']",
        "my_stack = ensembles['Hard voting']",
        "my_stack = StackingClassifier(estimators[2:], DecisionTreeClassifier(), passthrough=True)"
        ".fit(X_valid, y_valid)",
    ],
    "feature_ranking": [
        "rank_features = lambda m, X, y: np.argsort(-m.feature_importances_)",
        "rank_features = lambda m, X, y: permutation_importance(m, X, y).importances_mean",
    ],
}
# More turns, the sign of a symmetric sum, SciPy's ignored scale and another leaf size give correct answers too.
HARMLESS = {"wrapped_normal": ["turns"], "dispersion": ["fscale"], "stacking": ["final_forest ="]}


@quotes("the first nodes behind the crack are accepted before any inside it", "next to the source read 1.7")
def claim_march_equals_the_solver_and_goes_round_the_crack(nb):
    times = fractures.fast_march(4500 / nb.step_time, 4.5, (0, 13.5))
    assert nb.march(nb.step_time.size)[0] == pytest.approx(dict(np.ndenumerate(times)))
    assert times[5, 2:6].min() < times[4, 2:6].min()
    assert round(times[1, 4], 1) == 1.7


@quotes("From κ = 10 the two are almost identical", "At κ = 2 the von Mises density has heavier tails")
def claim_von_mises_approaches_the_wrapped_normal(nb):
    def get_densities(kappa):
        ax = nb.show_distributions(kappa).axes[0]
        return ax.patches[0].get_data().values, ax.lines[0].get_ydata()[1::3]

    wrapped, von_mises = get_densities(10)
    assert np.abs(wrapped - von_mises).max() < 0.07 * von_mises.max()
    wrapped, von_mises = get_densities(2)
    assert von_mises[:10].mean() > 5 * wrapped[:10].mean()


@quotes(
    "Neither voting ensemble beats the SVM",
    "Soft voting suffers most",
    "has the highest accuracy. Its gain over the SVM is about 0.02",
)
def claim_stacking_beats_voting(nb):
    soft, hard, svm, stacking = nb.accuracies[["Soft voting", "Hard voting", "RBF SVM", "Stacking"]]
    assert soft < hard < svm < stacking == nb.accuracies.max()
    assert stacking - svm == pytest.approx(0.02, abs=0.007)


@quotes("a receiver on the far wall is more important than one on either other wall")
def claim_far_wall_is_most_important(nb):
    bottom, far, top = (nb.result.importances_mean[wall].mean() for wall in fractures.WALLS.values())
    assert far > max(bottom, top)
