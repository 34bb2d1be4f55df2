"""Each result that chapter 2's prose states, and the answers and edits that the lesson must stand."""

import numpy as np
import pandas as pd
from pytest import approx
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV

from tests.support.claims import quotes

R2, RMSE = ["R² DTC", "R² DTS"], ["RMSE DTC", "RMSE DTS"]

EDITS = [
    ("// 12_000", "// 2_500"),
    ("min(4, groups.nunique())", "min(3, groups.nunique())"),
    ("fold_rmse.argmax()", "1"),
    ('"KNN": knn,', '"KNN": knn, "deep": make_boosting(20, depth=None),'),
    ("[0.01, 0.1, 0.3, 1, 3, 10, 30]", "[0.5, 1, 100]"),
    ('kmeans = make_clusterings()["K-means"]', 'kmeans = make_clusterings(k=4)["K-means"]'),
]
ONE_LOG = """
rmse_by_input = {{}}
for name in inputs:
    line = LinearRegression().fit({fit}[[name]].values, {fit}["{target}"])
    residuals = line.predict({score}[[name]].values) - {score}["{target}"]
    rmse_by_input[name] = round(np.sqrt(np.mean(residuals**2)), 1)
best_input = pd.Series(rmse_by_input).{pick}()
"""
ENSEMBLE = """
networks = [synthesis.Network(max_iter=5, random_state=n).fit({rows}[inputs], {rows}[SONIC]) for n in {seeds}]
averaged = sum(synthesis.synthesize(network, valid) for network in networks) / 3
"""
TUNING = """
r2_by_k = pd.Series({{
    k: cross_val_score(clone(knn).set_params(kneighborsregressor__n_neighbors=k), X, y, cv={cv}).mean()
    for k in (100, 10, 1)
}}).round(2)
best_k = r2_by_k.idxmax()
"""
EXTRA_LOG = """
with_dtc = {model}.fit({fit}[{columns}], {fit}["DTS"])
rmse_with_dtc = round(((with_dtc.predict({score}[{columns}]) - {score}["DTS"]) ** 2).mean() ** 0.5, 1)
"""
RIGHT = {
    "poisson": [
        "import math\ndef poisson_ratio(dtc, dts):\n    r2 = math.pow(dts / dtc, 2)\n"
        "    return (r2 - 2) / (2 * r2 - 2)",
        "def poisson_ratio(dtc, dts):\n    vp, vs = 1 / dtc, 1 / dts\n"
        "    return round((vp**2 - 2 * vs**2) / (2 * (vp**2 - vs**2)), 2)",
    ],
    "split": [
        "def split_by_well(rows, names):\n    return rows.drop(names), rows.loc[names]",
        "def split_by_well(rows, names):\n    flat = rows.reset_index()\n"
        "    return [flat.query('WELL not in @names'), flat[flat.WELL.isin(names)].reset_index(drop=True)]",
    ],
    "one_log": [
        ONE_LOG.format(fit="train", score="valid", target="DTS", pick="idxmin"),
        "rmse_by_input = pd.Series({n: root_mean_squared_error(valid.DTS,"
        " np.polyval(np.polyfit(train[n], train.DTS, 1), valid[n])) for n in sorted(inputs)})\n"
        "best_input = rmse_by_input.sort_values().index[0]",
    ],
    "ensemble": [
        ENSEMBLE.format(rows="train", seeds=(7, 8, 9)),
        "networks = tuple(synthesis.Network(max_iter=5).fit(train[inputs].values, train[SONIC].values) for _ in 'abcd')"
        "\naveraged = np.stack([network.predict(valid[inputs].values) for network in networks]).mean(0).round(2)",
    ],
    "tuning": [
        TUNING.format(cv="well_folds"),
        "r2_by_k = {k: r2_score(y, cross_val_predict(make_pipeline(StandardScaler(), KNeighborsRegressor(k)), X, y,"
        " groups=groups, cv=GroupKFold(n_folds))) for k in [1, 10, 100]}\nbest_k = max(r2_by_k, key=r2_by_k.get)",
    ],
    "extra_log": [
        EXTRA_LOG.format(model="LinearRegression()", fit="train", score="valid", columns=["DTC"]),
        "with_dtc = make_boosting(20).fit(train[inputs + ['DTC']].values, train[['DTS']])\n"
        "rmse_with_dtc = root_mean_squared_error(valid.DTS, with_dtc.predict(valid[inputs + ['DTC']].values))",
        "with_dtc = LinearRegression().fit(train[['DTC', *inputs]].values, train.DTS)\n"
        "rmse_with_dtc = root_mean_squared_error(valid.DTS, with_dtc.predict(valid[['DTC', *inputs]].values))",
        "def fit_with_dtc(inputs):\n    inputs += ['DTC']\n"
        "    model = LinearRegression().fit(train[inputs], train.DTS)\n"
        "    return model, root_mean_squared_error(valid.DTS, model.predict(valid[inputs]))\n"
        "with_dtc, rmse_with_dtc = fit_with_dtc(inputs.copy())\nassert 'DTC' not in inputs",
        "from sklearn.ensemble import RandomForestRegressor\n"
        + EXTRA_LOG.format(
            model="RandomForestRegressor(5)", fit="train", score="valid", columns=["DTC", "NPHI"]
        ),
    ],
    "ranking": [
        "def rank_clusters(cluster, error):\n    return sorted(set(cluster), key=lambda k: error[cluster == k].mean())",
        "def rank_clusters(cluster, error):\n    return np.argsort(np.bincount(cluster, error) / np.bincount(cluster))",
    ],
}
WRONG = {
    "poisson": ["def poisson_ratio(dtc, dts):\n    return 1 / 3"],
    "split": ["def split_by_well(rows, names):\n    return train_test_split(rows, random_state=0)"],
    "one_log": [
        ONE_LOG.format(fit="train", score="train", target="DTS", pick="idxmin"),
        ONE_LOG.format(fit="valid", score="valid", target="DTS", pick="idxmin"),
        ONE_LOG.format(fit="train", score="valid", target="DTC", pick="idxmin"),
        ONE_LOG.format(fit="train", score="valid", target="DTS", pick="idxmax"),
    ],
    "ensemble": [
        ENSEMBLE.format(rows="train", seeds=(0, 1, 1)),
        ENSEMBLE.format(rows="samples", seeds=(0, 1, 2)),
        "networks = [DecisionTreeRegressor(max_depth=n, random_state=0).fit(X, y) for n in (3, 4, 5)]\n"
        "averaged = sum(network.predict(valid[inputs]) for network in networks) / 3",
    ],
    "tuning": [TUNING.format(cv="row_folds")],
    "extra_log": [
        EXTRA_LOG.format(model="LinearRegression()", fit="train", score="train", columns=["DTC"]),
        EXTRA_LOG.format(model="LinearRegression()", fit="train", score="valid", columns=["DTC", "DTS"]),
        EXTRA_LOG.format(model="LinearRegression()", fit="train", score="valid", columns=["NPHI"]),
        EXTRA_LOG.format(model="clone(knn)", fit="valid", score="valid", columns=["DTC", "NPHI"]),
        EXTRA_LOG.format(model="LinearRegression()", fit="samples", score="valid", columns=["DTC", "NPHI"]),
        EXTRA_LOG.format(model="clone(tree)", fit="samples", score="valid", columns=["DTC", "NPHI"]),
        "inputs = inputs + ['DTC']"
        + EXTRA_LOG.format(model="clone(knn)", fit="train", score="valid", columns="inputs"),
    ],
    "ranking": ["def rank_clusters(cluster, error):\n    return [3, 0, 2, 1]"],
}
HARMLESS = {"ensemble": ["range(3)"], "extra_log": ["max_depth=3"]}


def compute_errors(nb, model):
    """Return the RMSE of DTC and DTS (columns) in the training and the validation wells (rows)."""
    model.fit(nb.train[nb.inputs], nb.train[nb.SONIC])
    parts = (nb.train, nb.valid)
    return np.array([nb.synthesis.score(rows, model.predict(rows[nb.inputs]))[RMSE] for rows in parts])


def fit_lasso(nb, alpha):
    """Return the validation RMSE of DTC, and the coefficients for DTC."""
    model = nb.make_pipeline(nb.StandardScaler(), nb.Lasso(alpha))
    return compute_errors(nb, model)[1, 0], pd.Series(model[-1].coef_[0], nb.inputs)


def fit_overfitted_networks(nb):
    subset, validation = nb.train.sample(100, random_state=0), (nb.valid[nb.inputs], nb.valid[nb.SONIC])
    networks = [nb.synthesis.Network((32, 16), random_state=seed) for seed in range(3)]
    return [network.fit(subset[nb.inputs], subset[nb.SONIC], validation) for network in networks]


def compute_windows(nb):
    site = nb.record.water_depth, nb.record.rig_floor
    versions = [nb.offset_well.logs.assign(**logs[nb.SONIC]) for logs in nb.sonic.values()]
    return [nb.synthesis.mud_window(logs, None, *site) for logs in versions]


def compute_correlations(nb):
    orders = list(nb.permutations(range(3)))
    windows = [nb.synthesis.window_means(np.take(order, nb.cluster), nb.error) for order in orders]
    return pd.Series([means.corr().iloc[0, 1] for means in windows], pd.MultiIndex.from_tuples(orders))


@quotes("1 where the shale volume from GR exceeds 50%")
def claim_shale_comes_from_the_logs(nb):
    assert all(rows["SHALE"].eq(rows["VSH"] > 0.5).all() for rows in (nb.table, nb.blind))


@quotes("the slow one has the higher neutron porosity")
def claim_the_slowest_bed_has_higher_porosity(nb):
    logs = nb.synthesis.most_varied(nb.table, nb.table["DTC"], 150)[["DTC", "NPHI"]].rolling(20).mean()
    assert logs["NPHI"][logs["DTC"].idxmax()] > logs["NPHI"][logs["DTC"].idxmin()] + 0.1


@quotes(
    "Poisson's ratio loses a third and the bulk modulus a quarter",
    "every modulus falls by 9% and Poisson's ratio does not move",
)
def claim_opposite_errors_affect_poissons_ratio_most(nb):
    true = nb.dynamic_moduli(80, 140, 2.35).iloc[0]
    equal, opposite = (nb.dynamic_moduli(84, dts, 2.35).iloc[0] / true - 1 for dts in (147, 133))
    assert equal[["YOUNG", "SHEAR", "BULK", "POISSON"]].tolist() == approx([-0.09] * 3 + [0], abs=0.005)
    assert opposite[["POISSON", "BULK"]].tolist() == approx([-1 / 3, -1 / 4], abs=0.02)


@quotes(
    "That looks excellent", "The score is lowest with whole wells. Short intervals leave most of the leakage"
)
def claim_the_score_falls_as_the_held_out_unit_grows(nb):
    y_preds = [nb.cross_val_predict(nb.knn, nb.X, nb.y, cv=folds) for folds in nb.splits.values()]
    rows, short, long, wells = (nb.synthesis.score(nb.samples, y_pred)["R² DTS"] for y_pred in y_preds)
    assert rows > 0.85 and rows > short > long > wells and short > (rows + wells) / 2


@quotes("R² for DTS falls from about 0.9 to about 0.7")
def claim_the_size_of_the_leakage(nb):
    assert [table.loc["KNN", "R² DTS"] for table in (nb.by_row, nb.by_well)] == approx([0.9, 0.7], abs=0.05)


@quotes("We take the fold with the largest error", "Our group is a well with its sidetracks")
def claim_the_validation_wells_are_disjoint_and_harder(nb):
    train, valid, blind = (
        set(rows.index.unique("WELL").map(nb.wells.bore_family)) for rows in (nb.train, nb.valid, nb.blind)
    )
    assert not (train & valid or blind & (train | valid))
    for model in nb.fitted.values():
        scores = [nb.synthesis.score(rows, model.predict(rows[nb.inputs])) for rows in (nb.train, nb.valid)]
        assert (scores[1][RMSE] > scores[0][RMSE]).all()


@quotes(
    "Wyllie's time average gives the best DTC: it alone reads the neutron",
    "The mudrock line follows DTS closely",
    "Its DTC is already better than that of any relation",
    "A linear model of all the logs improves on the baselines for DTC",
)
def claim_wyllie_is_the_best_baseline_and_least_squares_is_better(nb):
    rules = nb.baselines.query("predicts == 'DTC'")
    assert rules["refitted"].idxmin() == "Wyllie" == rules.index[rules["reads"].str.contains("NPHI")].item()
    assert nb.baselines.eval("refitted / `training mean`")["mudrock line"] < 0.4
    assert compute_errors(nb, nb.LinearRegression())[1, 0] < rules[["published", "refitted"]].min(axis=None)


@quotes("Gardner's relation is worse than predicting the mean. Refitting helps every relation but Wyllie's")
def claim_refitting_helps_most_relations(nb):
    assert nb.baselines.loc["Gardner", "published"] > nb.baselines.loc["Gardner", "training mean"]
    assert nb.baselines.query("refitted > published").index.tolist() == ["Wyllie"]


@quotes(
    "The two resistivities are almost perfectly correlated",
    "coefficients of opposite sign",
    "at 30 the synthetic DTC is a vertical line",
    "no alpha improves much on least squares",
)
def claim_lasso_simplifies_and_gains_little(nb):
    scores, coefficients = zip(*(fit_lasso(nb, alpha) for alpha in (0.01, 0.1, 0.3, 1, 3, 30)), strict=True)
    assert nb.train["log_RDEP"].corr(nb.train["log_RMED"]) > 0.95
    assert coefficients[0]["log_RDEP"] * coefficients[0]["log_RMED"] < 0 and not coefficients[-1].any()
    assert min(scores) > 0.85 * compute_errors(nb, nb.LinearRegression())[1, 0], scores


@quotes("one resistivity's coefficient is zero. At 3, only three features remain", "is no higher")
def claim_lasso_needs_three_features(nb):
    assert (fit_lasso(nb, 0.1)[1][["log_RDEP", "log_RMED"]] == 0).sum() == 1
    error, coefficients = fit_lasso(nb, 3)
    assert (coefficients != 0).sum() == 3
    assert error <= compute_errors(nb, nb.LinearRegression())[1, 0], error


@quotes("The straight lines agree with each other", "The fully grown trees follow the noise, and disagree")
def claim_variance_grows_with_flexibility(nb):
    figure = nb.figures.plot_bias_variance(nb.examples, nb.train, nb.top_features[0])
    curves = [[line.get_ydata() for line in ax.lines[1:]] for ax in figure.axes]
    linear, shallow, full = np.var(curves, axis=1).mean(axis=1)
    assert linear < shallow < full and full > 5 * linear


@quotes("The first few terms reduce bias", "go on lowering the training error, and do less, or nothing")
def claim_late_terms_help_only_the_training_wells(nb):
    for degree in (1, 2):
        few, some, many = (compute_errors(nb, nb.synthesis.MARS(terms, degree)) for terms in (3, 15, 41))
        assert (
            (some < few).all() and (many[0] < some[0]).all() and ((many / some)[1] > (many / some)[0]).all()
        )


@quotes("the validation error of DTC is higher with 41 terms than with 15")
def claim_mars_overfits(nb):
    for degree in (1, 2):
        some, many = (compute_errors(nb, nb.synthesis.MARS(terms, degree))[1, 0] for terms in (15, 41))
        assert many > 1.02 * some, (degree, some, many)


@quotes(
    "the book's network has 188 parameters",
    "With no activation the scores are close to those of least squares",
    "the training loss falls far below the validation loss",
    "each seed ends at a different score",
)
def claim_what_the_network_widget_shows(nb):
    assert nb.synthesis.Network(max_iter=1).fit(np.eye(13), np.eye(13, 2)).n_parameters_ == 188
    linear = compute_errors(nb, nb.synthesis.Network(activation="none", random_state=0))
    assert linear == approx(compute_errors(nb, nb.LinearRegression()), rel=0.04)
    networks = fit_overfitted_networks(nb)
    assert all(network.training_loss_[-1] < 0.3 * network.validation_loss_[-1] for network in networks)
    final = [network.validation_loss_[-1] for network in networks]
    assert np.ptp(final) > 0.01 * min(final)


@quotes("On 100 samples the validation loss passes a minimum and rises")
def claim_the_validation_loss_has_a_minimum(nb):
    for network in fit_overfitted_networks(nb):
        assert network.validation_loss_[-1] > 1.1 * min(network.validation_loss_)


@quotes(
    "Deep trees cut the training error far more than the validation error",
    "At a learning rate of 0.01, 100 trees underfit. At 1, they overfit",
)
def claim_depth_and_learning_rate_trade_bias_for_variance(nb):
    default = compute_errors(nb, nb.make_boosting())
    deep, slow, fast = (
        compute_errors(nb, nb.make_boosting(**change)) / default
        for change in ({"depth": 8}, {"learning_rate": 0.01}, {"learning_rate": 1})
    )
    assert (deep[0] < 0.85).all() and (deep[1] > 0.95).all(), deep
    assert (slow > 1.05).all() and (fast[0] < 1).all() and (fast[1] > 1).all(), (slow, fast)


@quotes(
    "slow shale over fast limestone. The linear models predict the slowest shale and the limestone too fast"
)
def claim_the_models_differ_at_the_extremes(nb):
    rows, (name,) = nb.hard_interval, nb.hard_interval.index.unique("WELL")
    residuals = nb.shear.loc[rows.index].rsub(rows["DTS"], axis=0)
    well = next(well for well in nb.field.training if well.name == name)
    lithology = well.lithology.loc[rows.loc[name].index].to_numpy()
    for expected, mask in {"shale": rows["DTS"] > 300, "limestone": rows["DTS"] < 140}.items():
        assert pd.Series(lithology[mask]).mode()[0] == expected, pd.Series(lithology[mask]).value_counts()
        assert (residuals.loc[mask, ["least squares", "LASSO"]].mean() > 15).all()
    assert set((residuals**2).mean().nsmallest(2).index) == {"boosting", "network"}


@quotes("The models agree that more water means slower rock")
def claim_partial_dependence_rises_with_porosity(nb):
    rows = nb.train[nb.inputs][::30]
    low, high = (rows.assign(NPHI=rows["NPHI"].quantile(level)) for level in (0.05, 0.95))
    assert "NPHI" in nb.top_features
    for label in ("least squares", "network", "boosting"):
        assert (nb.fitted[label].predict(high) - nb.fitted[label].predict(low))[:, 1].mean() > 0


@quotes("MARS, the network and boosting beat the linear models", "which inflates every score")
def claim_nonlinear_models_win_and_leakage_inflates(nb):
    grouped = nb.by_well[R2]
    linear = grouped.loc[["least squares", "LASSO"]].max()
    assert (grouped.loc[["MARS", "network", "boosting"]].min() > linear).all()
    assert (nb.by_row[R2] > grouped).all(axis=None)


@quotes("Boosting and the network lead", "KNN comes first with the random split, and is no better")
def claim_leakage_selects_another_model(nb):
    grouped = nb.by_well[R2].mean(axis=1)
    assert (
        set(grouped.nlargest(2).index) == {"boosting", "network"}
        and np.ptp(grouped.nlargest(2).values) < 0.04
    )
    assert (nb.by_row[R2].idxmax() == "KNN").all() and grouped["KNN"] < grouped["least squares"]


@quotes("Select the model and its hyperparameters by well")
def claim_leakage_prefers_fewer_neighbours(nb):
    """As exercise 2.5's explanation says."""
    search = GridSearchCV(nb.knn, {"kneighborsregressor__n_neighbors": [1, 10, 100]}, refit=False)
    shuffled, grouped = (
        search.set_params(cv=cv).fit(nb.X, nb.y).best_index_ for cv in (nb.row_folds, nb.well_folds)
    )
    assert shuffled < grouped


@quotes("by an inner cross-validation of the training wells alone", "Both loops must split by well")
def claim_the_inner_search_uses_only_the_outer_training_wells(nb):
    for (index, _), actual in zip(nb.well_folds, nb.nested["estimator"], strict=True):
        expected = nb.clone(nb.search).fit(nb.X.iloc[index], nb.y.iloc[index], groups=nb.groups[index])
        assert actual.best_score_ == approx(expected.best_score_)
        # The grid is chosen for the real wells. Simulated ones have so little noise that the deepest tree can win.
        assert nb.field.simulated or 2 < actual.best_params_["max_depth"] < 12


@quotes(
    "three components explain over 70% of their variance, and the last almost none",
    "The first contrasts resistive rock with porous rock",
    "DTC changes along that component",
)
def claim_what_pca_shows(nb):
    ratios, loadings = (
        nb.pca[-1].explained_variance_ratio_,
        pd.Series(nb.pca[-1].components_[0], nb.log_names),
    )
    assert ratios[:3].sum() > 0.7 and ratios[-1] < 0.01
    assert loadings["log_RDEP"] * loadings["NPHI"] < -0.1
    assert abs(np.corrcoef(nb.pca.transform(nb.subset[nb.log_names])[:, 0], nb.subset["DTC"])[0, 1]) > 0.6


@quotes("The labels form beds", "the methods disagree", "it mostly separates usual rock from outliers")
def claim_clusters_form_beds_and_differ(nb):
    well_points = nb.scaler.transform(nb.long_interval[nb.log_names])
    models = {name: model.fit(nb.points) for name, model in nb.make_clusterings().items()}
    labels = {name: model.predict(nb.points) for name, model in models.items()}
    assert all(np.mean(np.diff(model.predict(well_points)) == 0) > 0.8 for model in models.values())
    assert pd.Series(models["K-means"].predict(well_points)).value_counts(normalize=True).iloc[0] < 0.9
    assert adjusted_rand_score(labels["K-means"], labels["Gaussian mixture"]) < 0.8
    assert pd.Series(labels["DBSCAN"]).value_counts(normalize=True).iloc[0] > 0.6


@quotes("more centroids lower it further", "yet its clusters differ in them")
def claim_kmeans_finds_fast_and_slow_rock(nb):
    assert pd.Series(nb.inertia).is_monotonic_decreasing
    assert np.ptp(nb.subset["DTC"].groupby(nb.kmeans.labels_).median().to_numpy()) > 15


@quotes("The fastest cluster is dense, resistive rock. The slowest has the highest gamma ray")
def claim_what_the_clusters_are(nb):
    highest = (medians := nb.subset.groupby(nb.kmeans.labels_).median()).idxmax()
    assert (highest[["RHOB", "log_RDEP"]] == medians["DTC"].idxmin()).all()
    assert (highest[["GR", "NPHI", "DCAL"]] == highest["DTC"]).all() and medians["SHALE"][highest["DTC"]] == 1


@quotes("The correlation changes in size, and reversing the labels flips its sign")
def claim_relabelling_changes_r(nb):
    r = compute_correlations(nb)
    assert r[0, 1, 2] == approx(-r[2, 1, 0]) and r.abs().round(2).nunique() > 1


@quotes("No labelling comes near 0.76")
def claim_the_books_r_does_not_recur(nb):
    assert compute_correlations(nb).max() < 0.4


@quotes("The same method scores differently from fold to fold")
def claim_folds_disagree(nb):
    assert (np.ptp(nb.separation.to_numpy(), axis=1) > 0.1).all()


@quotes("most points lie to the right of 1. But none reaches 2, and the folds disagree more than the methods")
def claim_ranked_clusters_carry_a_weak_signal(nb):
    assert (nb.separation > 1).mean(axis=None) > 0.5 and nb.separation.max(axis=None) < 2
    assert nb.separation.std(axis=1).mean() > nb.separation.mean(axis=1).std()


@quotes("The model's DTC beats every baseline's")
def claim_the_blind_wells_favour_the_model(nb):
    rules = nb.synthesis.compare_rules(nb.samples, nb.blind).query("predicts == 'DTC'")
    assert nb.blind_scores.loc["all", "RMSE DTC"] < rules[["published", "refitted"]].min(axis=None)


@quotes("The three moduli score nearly as well as the logs, and Poisson's ratio only about half as well")
def claim_poissons_ratio_scores_worst(nb):
    relative = nb.elastic_r2 / nb.elastic_r2[nb.SONIC].mean()
    assert relative[["YOUNG", "SHEAR", "BULK"]].min() > 0.85 and relative["POISSON"] == approx(0.5, abs=0.1)


@quotes("Boosting's RMSE for DTC is under 5 µs/ft, and Wyllie's about 7.5. Both do better here")
def claim_the_blind_scores(nb):
    wyllie = nb.synthesis.compare_rules(nb.samples, nb.blind).loc["Wyllie", "refitted"]
    assert nb.best_model_name == "boosting" and wyllie == approx(7.5, abs=0.1)
    assert nb.blind_scores.loc["all", "RMSE DTC"] < 5 < compute_errors(nb, nb.make_boosting())[1, 0]
    assert wyllie < nb.baselines.loc["Wyllie", "refitted"]


@quotes("A separation of about 1.2", "depends on the well than on")
def claim_the_flag_is_weak_in_the_blind_wells(nb):
    expected = nb.blind_flag[1]
    assert nb.synthesis.separation(expected, nb.blind_error) == approx(1.2, abs=0.05)
    by_well, by_cluster = (nb.error.groupby(key).transform("mean").var() for key in ("WELL", nb.cluster))
    assert by_well > 3 * by_cluster


@quotes("clusters say little about where they are wrong")
def claim_no_flag_is_useful(nb):
    assert max(nb.synthesis.separation(nb.blind_flag[1], nb.blind_error), nb.separation.max(axis=None)) < 2


@quotes(
    "Synthetic logs move the limits by much less than that",
    "Poisson's ratio has only a quarter of the weight",
)
def claim_synthetic_logs_matter_less_than_the_other_unknowns(nb):
    assert nb.synthesis.mud_window.__kwdefaults__["poisson_weight"] == 0.25
    measured, synthetic = compute_windows(nb)
    for limit in ("COLLAPSE", "FRACTURE"):
        half_width = (measured[f"{limit}_high"] - measured[f"{limit}_low"]).mean() / 2
        assert (synthetic[limit] - measured[limit]).abs().mean() < 0.5 * half_width


@quotes(
    "fracture gradient is about 1.8 g/cm³, but the leak-off test at the shoe read 1.50, and that is the upper limit",
    "about 1.3 g/cm³, lies inside both windows",
)
def claim_the_leak_off_test_caps_the_window(nb):
    figure = nb.figures.plot_mud_windows(nb.offset_well, nb.sonic, nb.record.water_depth, nb.record.rig_floor)
    shoe = nb.record.shoes["LEAK_OFF"].last_valid_index()
    mud = nb.record.mud.loc[shoe:]
    assert nb.record.shoes["LEAK_OFF"][shoe] == 1.5 and mud.mean() == approx(1.3, abs=0.04)
    for ax, window in zip(figure.axes, compute_windows(nb), strict=False):
        low, _, high, _ = ax.get_title().split()[-4:]
        assert window.loc[shoe:, "FRACTURE"].mean() == approx(1.8, abs=0.05)
        assert window.loc[shoe:, "PORE"].max() <= float(low) < mud.min() and mud.max() < float(high) == 1.5
