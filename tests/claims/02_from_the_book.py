"""Each result that chapter 2's *From the book* states, and the answers and edits that it must stand."""

import numpy as np
import pandas as pd
from pytest import approx

from tests.support.claims import quotes

RESISTIVITIES = ["log_RDEP", "log_RMED"]

EDITS = [("// 12_000", "// 3_000"), ("min(2000, len(train))", "min(600, len(train))")]
RIGHT = {
    "forward_pass": [
        "def forward_pass(x, layers):\n    (weights, biases), *rest = layers\n    total = weights.dot(x) + biases\n"
        "    return forward_pass(np.tanh(total), rest) if rest else total.round(3)",
        "def forward_pass(x, layers):\n    for weights, biases in layers:\n        total = x @ weights.T + biases\n"
        "        x = np.tanh(total)\n    return list(total)",
    ],
    "gradient_step": [
        "def take_gradient_step(w1, w2, x, y, learning_rate):\n    from scipy.optimize import approx_fprime\n"
        "    w = np.array([w1, w2])\n"
        "    return w - learning_rate * approx_fprime(w, lambda v: (v[1] * np.tanh(v[0] * x) - y) ** 2 / 2)",
        "import math\ndef take_gradient_step(a, b, x, y, rate):\n    step = rate * (y - b * math.tanh(a * x))\n"
        "    return [round(a + step * b * x / math.cosh(a * x) ** 2, 3), round(b + step * math.tanh(a * x), 3)]",
    ],
    "kmeans_step": [
        "def kmeans_step(points, centres):\n    nearest = ((points[:, None] - centres) ** 2).sum(2).argmin(1)\n"
        "    return pd.DataFrame(points).groupby(nearest).mean()",
        "def kmeans_step(points, centres):\n"
        "    return KMeans(len(centres), init=centres, max_iter=1).fit(points).cluster_centers_.round(2)",
    ],
}
WRONG = {"gradient_step": ["def take_gradient_step(w1, w2, x, y, learning_rate):\n    return w1, w2"]}


def fit_linear(nb, model, columns=None):
    """Return the validation RMSE of DTC, and the coefficients for DTC."""
    columns = columns or nb.inputs
    pipeline = nb.make_pipeline(nb.StandardScaler(), model).fit(nb.train[columns], nb.train[nb.SONIC])
    error = nb.synthesis.score(nb.valid, pipeline.predict(nb.valid[columns]))["RMSE DTC"]
    return error, pd.Series(model.coef_[0], columns)


@quotes(
    "coefficients of opposite sign, yet removing either hardly changes the error",
    "the other's coefficient becomes that sum. Removing the neutron raises the error most",
)
def claim_collinear_weights_mislead(nb):
    error, weights = fit_linear(nb, nb.LinearRegression())
    without = {
        name: fit_linear(nb, nb.LinearRegression(), list(weights.drop(name).index)) for name in nb.inputs
    }
    cost = pd.Series({name: result[0] / error for name, result in without.items()})
    assert weights[RESISTIVITIES].prod() < -4 and cost[RESISTIVITIES].max() < 1.03 and cost.idxmax() == "NPHI"
    assert without["log_RDEP"][1]["log_RMED"] == approx(weights[RESISTIVITIES].sum(), abs=0.3)


@quotes("Three components come within a few percent", "With all of them PLS is least squares")
def claim_pls_ends_as_least_squares(nb):
    assert (nb.pls_errors.loc[3] < 1.06 * nb.pls_errors.iloc[-1]).all()
    assert nb.pls_errors["validation"].iloc[-1] == approx(fit_linear(nb, nb.LinearRegression())[0])


@quotes("One component does best of all in these validation wells")
def claim_one_component_generalises_best(nb):
    assert nb.pls_errors["validation"].idxmin() == 1


@quotes("At 1, only one resistivity has a coefficient. Lower it, and the two share", "gain little or nothing")
def claim_elastic_net_shares_the_weight(nb):
    (before, lasso), (after, shared) = (fit_linear(nb, nb.ElasticNet(0.3, l1_ratio=mix)) for mix in (1, 0.05))
    assert (lasso[RESISTIVITIES] == 0).sum() == 1 and (shared[RESISTIVITIES] < -1).all()
    assert after > 0.97 * before


@quotes("The usual penalty of 3 removes almost nothing")
def claim_pruning_is_weak(nb):
    assert nb.terms_kept[3] >= 19 and nb.terms_kept[1000] < 10


@quotes("which makes 188", "a rank of only twelve", "MARS and the network lead, and do worse on DTS")
def claim_the_books_run(nb):
    assert nb.models["network"].n_parameters_ == 188 and nb.compute_rank(nb.book_train[nb.BOOK_INPUTS]) == 12
    for well in ("same well", "second well"):
        assert set(nb.book_run[well].mean(axis=1).nlargest(2).index) == {"MARS", "network"}
    assert (nb.book_run["second well", "R² DTS"] < nb.book_run["same well", "R² DTS"]).all()


@quotes(
    "At 0.01 the steps are too short to reach the minimum, and at 0.5 the loss soon levels off",
    "At 1 each step overshoots the minimum, so the path zigzags. At 2 it overshoots by more each time",
)
def claim_what_the_learning_rate_does(nb):
    minimum = nb.compute_loss(np.linalg.lstsq(nb.X_pair, nb.y_dtc.ravel())[0])
    slow, good, large = (
        [nb.compute_loss(weights) for weights in nb.descend(rate)] for rate in (0.01, 0.5, 2)
    )
    assert (
        slow[-1] > 3 * minimum and good[10] == approx(minimum, abs=0.02) and large[-1] > large[5] > large[0]
    )
    steps = np.diff(nb.descend(1), axis=0)
    assert ((steps[1:4] * steps[:3]).sum(axis=1) < 0).all()


@quotes("comes near 0.76, and every large cluster holds both small and large errors")
def claim_the_books_r_does_not_recur(nb):
    by_cluster = nb.error.groupby(nb.labels["K-means"].to_numpy())
    assert nb.book_r.abs().max() < 0.5
    assert by_cluster.quantile(0.1).max() < nb.error.median() < by_cluster.quantile(0.9).min()
