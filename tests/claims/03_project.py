"""Claims, accepted and rejected answers, and edits for 03_project."""

import numpy as np
import pandas as pd
import pytest

from tests.support.claims import quotes

EDITS = [
    ("iloc[::6]", "iloc[::10]"),
    ("table.sample(3000,", "table.sample(1000,"),
    (
        '"Naive Bayes": GaussianNB(),',
        '"Naive Bayes": GaussianNB(), "Stump": DecisionTreeClassifier(max_depth=1),',
    ),
]
FEATURES = """
def interpret(labelled, unlabelled):
    from sklearn.linear_model import LogisticRegression
    def more(rows):
        return rows[LOGS].assign(DEPTH=rows["DEPTH"], GAP=rows["NPHI"] + rows["RHOB"] / 1.65)
    model = {model}.fit(more(labelled), labelled["FACIES"])
    expected = model.predict_proba(more(unlabelled)) @ COSTS.loc[model.classes_].to_numpy()
    return {form}(COSTS.columns[expected.argmin(axis=1)])
"""
RIGHT = {
    "cheapest_call": [
        "minimise_expected_cost = lambda p: [min(FACIES, key=lambda call: (row * "
        "COSTS[call]).sum()) for _, row in p.iterrows()]",
        "minimise_expected_cost = lambda p: np.array(FACIES)[(p[FACIES].to_numpy() @ COSTS.to_numpy()).argmin(axis=1)]",
    ],
    "deliver": [
        FEATURES.format(model="make_pipeline(StandardScaler(), LogisticRegression(tol=0.001))", form="list"),
        FEATURES.format(
            model="RandomForestClassifier(20, min_samples_leaf=3, max_samples=0.3, random_state=0)",
            form="np.array",
        ),
    ],
}
WRONG = {
    "cheapest_call": [
        "minimise_expected_cost = lambda p: p.idxmax(axis=1)",
        "minimise_expected_cost = lambda p: (p @ COSTS.T).idxmin(axis=1)",
        "minimise_expected_cost = lambda p: np.array(FACIES)[(p.to_numpy() @ COSTS.to_numpy()).argmin(axis=1)]",
    ],
    "deliver": [
        "interpret = lambda labelled, unlabelled: ['shale'] * len(unlabelled)",
        "interpret = lambda labelled, unlabelled: unlabelled['FACIES']",
        "interpret = lambda labelled, unlabelled: unlabelled.merge(table)['FACIES']",
        "from sklearn.base import clone\n"
        "interpret = lambda labelled, unlabelled: clone(forest).fit(X, y).predict(unlabelled[LOGS])",
        "model = RandomForestClassifier(10).fit(X, y)\n"
        "interpret = lambda labelled, unlabelled: model.predict(unlabelled[LOGS])",
    ],
}
# The task is open: another window, or number of trees, is as good an answer.
HARMLESS = {
    "deliver": ["bed =", "trend =", "separation =", "gamma_rank =", "column_stack", "trees =", "linear ="]
}


@quotes("Shale has a high gamma ray", "a high density and a low slowness", "Coal has a very low density")
def claim_each_facies_has_its_look(nb):
    usual = nb.table.assign(GAP=nb.table["NPHI"] - (2.71 - nb.table["RHOB"]) / 1.71)
    usual = usual.groupby("FACIES").median(numeric_only=True)
    assert (usual.loc["shale", ["GR", "GAP"]] > usual.loc["sandstone", ["GR", "GAP"]]).all()
    assert usual.loc["carbonate", "RHOB"] > usual.loc["sandstone", "RHOB"]
    assert (usual["DTC"].idxmin(), usual["RHOB"].idxmin()) == ("carbonate", "coal")


@quotes("is right for over half of the samples")
def claim_shale_is_most_of_the_rock(nb):
    assert nb.priors["shale"] > 0.5


@quotes("The first score suffers from data leakage")
def claim_random_rows_are_optimistic(nb):
    assert np.mean(nb.by_row == nb.y) > nb.agrees.mean()


@quotes(
    "Random rows score about 0.8 and new wells about 0.7", "scores 0.64, so the leakage more than doubles"
)
def claim_the_size_of_the_leak(nb):
    by_row, by_well, naive = np.mean(nb.by_row == nb.y), nb.agrees.mean(), nb.priors["shale"]
    assert (round(by_row, 1), round(by_well, 1), round(naive, 2)) == (0.8, 0.7, 0.64)
    assert by_row - naive > 2 * (by_well - naive)


@quotes(
    "hard voting beats the average base classifier",
    "every classifier's balanced accuracy is below its accuracy",
)
def claim_model_comparison(nb):
    assert (
        nb.comparison.loc["Hard voting", "Accuracy"]
        > nb.comparison.loc[list(nb.classifiers), "Accuracy"].mean()
    )
    assert (nb.comparison["Balanced accuracy"] < nb.comparison["Accuracy"]).all()


@quotes("The recall of marl rises, and accuracy falls, because more of the shale is now misclassified")
def claim_dividing_by_priors_trades_shale_for_marl(nb):
    plain, even = (y_pred == nb.y for y_pred in nb.decision_rules.values())
    gain = even.groupby(nb.y).mean() - plain.groupby(nb.y).mean()
    assert gain["marl"] > 0 > gain["shale"]
    assert even.mean() < plain.mean()


@quotes("0.3 × 10 = 3 on average, and predicting coal costs 0.7 × 4 = 2.8. So we predict coal")
def claim_the_worked_example(nb):
    expected = pd.Series({"shale": 0.7, "coal": 0.3}) @ nb.COSTS.loc[["shale", "coal"]]
    assert expected.nsmallest(2).to_dict() == pytest.approx({"coal": 2.8, "shale": 3})


@quotes("Disagreement is concentrated at bed boundaries")
def claim_boundaries_are_hard(nb):
    assert nb.agrees[nb.at_boundary].mean() < nb.agrees[~nb.at_boundary].mean() - 0.1


@quotes(
    "The most common disagreement is rock labelled sandstone/shale and predicted as shale. Most of that facies"
)
def claim_most_common_disagreement(nb):
    assert nb.y[~nb.agrees].groupby([nb.y, nb.y_pred]).size().idxmax() == ("sandstone/shale", "shale")
    assert nb.y_pred[nb.y == "sandstone/shale"].eq("shale").mean() > 0.5


@quotes("the second is section 2's random forest", "a lower cost is better")
def claim_the_baselines(nb):
    cost = nb.exercises.score(nb.table)["cost"]
    assert cost["random forest"] == pytest.approx(nb.exercises.compute_mean_cost(nb.y, nb.y_pred), abs=0.001)
    assert cost["worked solution"] < cost["random forest"] < cost["majority class"]


@quotes(
    "Every baseline costs more in the blind wells, which hold less shale, but the three keep their order",
    "only a little more accurate than the forest, yet costs over a third less",
)
def claim_the_blind_wells(nb):
    blind = nb.build_table(nb.field.blind)
    before, after = nb.exercises.score(nb.table), nb.exercises.score(nb.table, blind)
    assert (after["cost"] > before["cost"]).all()
    assert after["cost"].is_monotonic_decreasing
    assert blind["FACIES"].eq("shale").mean() < nb.priors["shale"]
    assert after.loc["worked solution", "accuracy"] - after.loc["random forest", "accuracy"] < 0.07
    assert after.loc["worked solution", "cost"] < 2 / 3 * after.loc["random forest", "cost"]
