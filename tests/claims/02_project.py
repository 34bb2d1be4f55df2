"""What the shear-log project says of its baselines, and answers to its tasks in other styles."""

import numpy as np
from pytest import approx

from tests.support.claims import quotes

BLEND = """
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

def predict_dts(train, test):
    logs, ratio = ["DTC", "NPHI", "RHOB", "VSH", "log_RDEP"], train.DTS / train.DTC
    trees = HistGradientBoostingRegressor(max_depth=3, early_stopping=False).fit(train[logs].values, ratio)
    line = make_pipeline(SimpleImputer(), LinearRegression()).fit(train[logs], ratio)
    mean = 0.85 * trees.predict(test[logs].values) + 0.15 * line.predict(test[logs])
    return (test.DTC * np.maximum(mean, 1.42)).sort_values()
"""
WEIGHTED = """
def predict_correction(residuals, test):
    def one(row):
        near = residuals[{which}]
        weights = np.exp(-np.hypot(near.EAST - row.EAST, near.NORTH - row.NORTH) / {km})
        return {sign}(weights * near.RESIDUAL).sum() / (weights.sum() + 0.5)
    return [one(row) for row in test.itertuples()]
"""
SAME = "residuals.FORMATION == row.FORMATION"
RIGHT = {
    "line": [
        "def predict_local_line(train, test):\n    a, b = np.polyfit(304.8 / train.DTS, 304.8 / train.DTC, 1)\n"
        "    return (304.8 * a / (304.8 / test.DTC - b)).round(1)",
        "def predict_local_line(train, test):\n    rule = synthesis.RULES['mudrock line']\n"
        "    return rule.predict(test, rule.refit(train)).to_frame()",
    ],
    "deliver": [
        BLEND,
        "def predict_dts(train, test):\n    return list(exercises.predict_dts(train[::2], test).round(2))",
    ],
    "neighbours": [
        WEIGHTED.format(which=SAME, km=40, sign=""),
        "def predict_correction(residuals, test):\n"
        "    return exercises.predict_correction(residuals, test).round(2).to_numpy()",
    ],
}
WRONG = {
    "line": [
        "predict_local_line = exercises.predict_published_line",
        "def predict_local_line(train, test):\n    return np.polyval(np.polyfit(train.DTC, train.DTS, 1), test.DTC)",
    ],
    "deliver": [
        "predict_dts = predict_constant_ratio",
        "def predict_dts(rows, test):\n    return exercises.predict_dts(train, test)",
        "def predict_dts(rows, test):\n    return table['DTS'].reindex(test.index).clip(lower=1.42 * test.DTC)",
        "def predict_dts(train, test):\n    return test['DTS']",
        "def predict_dts(train, test):\n    return exercises.predict_dts(train, test).where(test.GR > 30)",
        "def predict_dts(train, test):\n    return exercises.predict_dts(train, test).where(test.DTC > 60, 70)",
    ],
    "neighbours": [
        "def predict_correction(residuals, test):\n    return np.zeros(len(test))",
        WEIGHTED.format(which=":", km=40, sign=""),
        WEIGHTED.format(which=SAME, km=4000, sign=""),
        WEIGHTED.format(which=SAME, km=40, sign="-"),
    ],
}
# These are open tasks, in which other hyperparameters and other units of velocity are right too.
HARMLESS = {
    "line": [".clip(min="],
    "deliver": ["max_depth=3", "np.sqrt(2)"],
    "neighbours": ["length_scale=30"],
}


@quotes("which is higher in slow rock. The scatter widens there too")
def claim_the_ratio_rises_and_spreads_in_slow_rock(nb):
    ratio = (nb.train["DTS"] / nb.train["DTC"]).groupby(nb.train["DTC"] > 110).agg(["mean", "std"])
    assert (ratio.loc[True] > ratio.loc[False]).all()


@quotes("The error varies widely from well to well", "Two baselines stand beside yours")
def claim_the_baselines_are_in_order(nb):
    naive, good, _ = nb.scores.loc["mean"]
    assert naive > good and nb.scores["good"].max() > 1.5 * nb.scores["good"].min()


@quotes("Both baselines do worst in 25/6-3, which has the slowest DTC")
def claim_the_worst_well(nb):
    assert set(nb.scores[["naive", "good"]].idxmax()) == {"25/6-3", nb.train["DTC"].idxmax()[0]}


@quotes("The correction lowers the good baseline's error by about 4%")
def claim_the_neighbours_help(nb):
    def predict_corrected_dts(train, test):
        residuals = nb.exercises.compute_residuals(nb.exercises.predict_dts, train)
        dts = nb.exercises.predict_dts(train, test) * np.exp(nb.exercises.predict_correction(residuals, test))
        return np.maximum(dts, np.sqrt(2) * test["DTC"])

    _, good, corrected = nb.exercises.score(nb.train, mine=predict_corrected_dts).loc["mean"]
    assert 1 - corrected / good == approx(0.04, abs=0.01)


@quotes("at least halves a single neighbour's residual")
def claim_what_alpha_does(nb):
    model = nb.GaussianProcessRegressor(nb.RBF(length_scale=30), alpha=1, optimizer=None)
    assert model.fit([[0]], [1]).predict([[0], [500]]) == approx([0.5, 0])


@quotes("With predict_constant_ratio, Poisson's ratio is a vertical line")
def claim_a_constant_ratio_fixes_poissons_ratio(nb):
    assert np.ptp(nb.elastic_pred["POISSON"].to_numpy()) < 1e-9


@quotes("The baselines keep their order, and both do better", "no very soft rock")
def claim_the_blind_baselines(nb):
    naive, good, _ = blind = nb.blind_scores.loc["mean"]
    assert naive > good and (blind < nb.scores.loc["mean"]).all()
    assert nb.client["DTC"].quantile(0.999) < 130 < nb.train["DTC"].quantile(0.95)
