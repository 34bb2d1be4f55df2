import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeRegressor

from tests.support.claims import quotes

RIGHT = {
    "name_the_rock": ['my_rock = " Coal"', 'my_rock = "a coal bed"'],
    "add_a_feature": [
        'two_logs = LinearRegression().fit(training[["DTC", "GR"]].values, y_train.values)',
        'two_logs = LinearRegression().fit(training[["GR", "DTC"]].to_numpy(), training[["RHOB"]])',
        "from sklearn.pipeline import make_pipeline\nfrom sklearn.preprocessing import StandardScaler\n"
        'two_logs = make_pipeline(StandardScaler(), LinearRegression()).fit(training[["GR", "DTC"]], y_train)',
    ],
}
WRONG = {
    "name_the_rock": [
        'my_rock = samples.groupby("LITHOLOGY")["RHOB"].mean().idxmax()',
        'my_rock = "shale"',
        'my_rock = "coal or shale"',
    ],
    "add_a_feature": [
        "two_logs = linear_model",
        'two_logs = LinearRegression().fit(validation[["DTC", "GR"]], validation["RHOB"])',
        'two_logs = LinearRegression().fit(training[["DTC", "RHOB"]].values, y_train)',
    ],
}
EDITS = [
    ("sample(300, random_state=0)", "sample(500, random_state=1)"),
    ("figures.find_varied_interval(field.training)", "figures.find_varied_interval(field.blind)"),
    ("lesson.slider(1, 12, value=2)", "lesson.slider(1, 30, value=2)"),
]


def pool_with_lithology(wells):
    return pd.concat(well.logs.assign(rock=well.lithology) for well in wells)


@quotes(
    "In shale the gamma ray is high. The neutron curve lies to the left of the density curve",
    "In sandstone the gamma ray is lower, and the gap narrows or reverses",
    "Limestone is dense and fast",
    "Coal is light and full of hydrogen, so density and neutron both swing to the left",
)
def claim_the_named_beds_read_as_described(nb):
    logs = pool_with_lithology([nb.well]).loc[nb.first_top : nb.first_top + 200]
    typical = logs.assign(gap=logs["NPHI"] - (2.7 - logs["RHOB"]) * 0.6).groupby("rock").median()
    shale, sand, lime, coal = (typical.loc[rock] for rock in ("shale", "sandstone", "limestone", "coal"))
    assert sand["GR"] < shale["GR"] - 15
    assert shale["gap"] > max(0, sand["gap"]) + 0.05
    assert lime["RHOB"] > sand["RHOB"] and lime["DTC"] < min(sand["DTC"], shale["DTC"])
    assert coal["RHOB"] < min(sand["RHOB"], shale["RHOB"]) and coal["NPHI"] > shale["NPHI"]


@quotes("Slowness falls with depth")
def claim_the_sliders_ends_show_compaction(nb):
    shallow, deep = (nb.well.logs["DTC"].loc[top : top + 150].median() for top in (nb.tops[0], nb.tops[-1]))
    assert shallow > deep + 10


@quotes(
    "Limestone, dense and tight, is at the bottom left. Shale lies to the right of sandstone. "
    "Coal, light and full of hydrogen, is at the top"
)
def claim_each_rock_forms_a_cluster(nb):
    for field in (nb.field, nb.simulated):
        typical = pool_with_lithology(field.training).groupby("rock")[["NPHI", "RHOB"]].median()
        typical = typical.loc[["shale", "sandstone", "limestone", "coal"]]
        assert typical["RHOB"].agg(["idxmax", "idxmin"]).tolist() == ["limestone", "coal"]
        assert typical["NPHI"].idxmax() == "coal"
        assert typical.loc["shale", "NPHI"] > typical.loc["sandstone", "NPHI"]


@quotes("The clusters overlap more than in the simulation")
def claim_real_lithologies_are_harder_to_separate(nb):
    def score_classifier(field):
        rows = pool_with_lithology(field.training).dropna(subset=["NPHI", "RHOB"])
        rows = rows[rows["rock"].isin(["shale", "sandstone", "limestone", "coal"])]
        model = GaussianNB(priors=[0.25] * 4).fit(rows[["NPHI", "RHOB"]], rows["rock"])
        return balanced_accuracy_score(rows["rock"], model.predict(rows[["NPHI", "RHOB"]]))

    assert score_classifier(nb.field) < score_classifier(nb.simulated) - 0.1


@quotes("Which of the four rocks has the most variable density")
def claim_the_checks_answer_holds_on_these_wells(nb):
    assert nb.samples.groupby("LITHOLOGY")["RHOB"].std().idxmax() == "coal"


@quotes("Fast rock is predicted to be dense", "Linear regression removes a good part of the baseline's error")
def claim_the_line_beats_the_baseline(nb):
    assert nb.linear_model.coef_[0] < 0
    assert nb.compute_rmse(nb.linear_model, nb.validation) < 0.8 * nb.compute_rmse(nb.baseline, nb.validation)


def compute_tree_errors(nb, samples):
    trees = [DecisionTreeRegressor(max_depth=depth).fit(nb.X_train, nb.y_train) for depth in range(1, 13)]
    return [nb.compute_rmse(tree, samples) for tree in trees]


@quotes("No tree beats linear regression")
def claim_no_tree_improves_on_the_line(nb):
    assert min(compute_tree_errors(nb, nb.validation)) > nb.compute_rmse(nb.linear_model, nb.validation)


@quotes(
    "The training error only ever falls", "The validation error is lowest for a shallow tree and then climbs"
)
def claim_a_deep_tree_overfits(nb):
    assert (np.diff(compute_tree_errors(nb, nb.training)) < 0).all()
    errors = compute_tree_errors(nb, nb.validation)
    assert min(errors[:4]) == min(errors) < 0.9 * errors[-1]
