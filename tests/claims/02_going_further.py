"""What chapter 2's going further says, checked against what it computes."""

import numpy as np
import pandas as pd

from tests.support.claims import quotes
from utils.outliers import flag_bad_data

RIGHT = {
    "lose_readings": [
        "def lose_readings(rows, share, rng):\n    return rows.where(rng.uniform(size=rows.shape) >= share)",
        "def lose_readings(rows, share, rng):\n    return np.where(rng.binomial(1, share, rows.shape), np.nan, rows)",
    ],
    "bias_by_rock": [
        "def bias_by_rock(rows, predicted):\n"
        "    return rows.assign(errors=predicted - rows.DTC_measured).groupby('ROCK')[['errors']].mean().round(2)",
        "def bias_by_rock(rows, predicted):\n"
        "    errors = predicted - rows['DTC_measured'].to_numpy()\n"
        "    return {rock: errors[rows['ROCK'] == rock].mean() for rock in rows['ROCK'].unique()}",
    ],
    "gas_trees": [
        "from sklearn.ensemble import ExtraTreesRegressor\n"
        "augmented = pd.concat([simulated_gas, train], ignore_index=True)\n"
        "gas_trees = ExtraTreesRegressor(20, min_samples_leaf=5, random_state=0)\n"
        "gas_trees.fit(augmented[INPUTS], augmented.DTC_measured)",
        "augmented = pd.concat([train, simulated_gas])\n"
        "gas_trees = HistGradientBoostingRegressor(max_iter=50, random_state=1)\n"
        "gas_trees.fit(augmented[INPUTS].values, augmented['DTC_measured'].values)",
    ],
    "multiplier": [
        "def multiplier(errors, expected):\n"
        "    return np.sort(abs(errors / expected))[int(np.ceil(0.9 * (len(errors) + 1))) - 1]",
        "def multiplier(errors, expected):\n    return round(np.percentile(abs(errors) / expected, 90), 2)",
    ],
    "ratio_width": [
        "def ratio_width(a, b, r):\n    return round((a * a + b * b - 2 * r * a * b) ** 0.5, 3)",
        "import math\ndef ratio_width(a, b, r):\n    return math.hypot(b - r * a, a * math.sqrt(1 - r * r))",
    ],
}
WRONG = {
    "lose_readings": [
        "def lose_readings(rows, share, rng):\n    return rows.mask(rng.random(rows.shape) < 0.2)"
    ],
    "bias_by_rock": [
        "def bias_by_rock(rows, predicted):\n    return (predicted - rows.DTC_measured).mean()",
        "def bias_by_rock(rows, predicted):\n    return (rows.DTC_measured - predicted).groupby(rows.ROCK).mean()",
    ],
    "gas_trees": [
        "gas_trees = plain_trees",
        "gas_trees = HistGradientBoostingRegressor()",
        "gas_trees = HistGradientBoostingRegressor().fit(simulated_gas[INPUTS], simulated_gas['DTC_measured'])",
        "gas_trees = HistGradientBoostingRegressor().fit(valid[INPUTS], valid['DTC_measured'])",
        "augmented = pd.concat([train, gas])\n"
        "gas_trees = HistGradientBoostingRegressor(random_state=0).fit(augmented[INPUTS], augmented['DTC_measured'])",
    ],
    "multiplier": ["def multiplier(errors, expected):\n    return 2.35"],
    "ratio_width": ["def ratio_width(a, b, r):\n    return 0.115"],
}
HARMLESS = {"gas_trees": ["early_stopping"]}  # the check scores the model, not how it stopped
EDITS = [
    ("all_train_wells = train_wells + older_train", "all_train_wells = train_wells[:2]"),
    ("12_000", "5_000"),
    ("[0, 0.5, 1, 2, 8]", "[0, 0.5, 1, 2, 8, 16]"),
    ('"TVD": -1}', '"TVD": 0}'),
]


def compute_rms(errors):
    return np.sqrt(np.mean(errors**2))


def get_width(synthetic, name):
    return np.log(synthetic[f"{name}_high"] / synthetic[f"{name}_low"]).median()


@quotes(
    "With neither porosity log the interval widens",
    "A measured DTC narrows the interval of DTS. It does not improve synthetic DTC",
)
def claim_the_intervals_follow_the_curves_given(nb):
    given, whole, bare = (
        nb.predict_without(nb.example, lost) for lost in [(), ("DTC",), ("RHOB", "NPHI", "DTC")]
    )
    assert get_width(bare, "DTC") > get_width(whole, "DTC")
    assert get_width(given, "DTS") < get_width(whole, "DTS")
    assert (given["DTC"] - whole["DTC"]).abs().median() < 0.01


@quotes("The neutron is the greater loss in most wells")
def claim_the_neutron_is_missed_most(nb):
    def compute_error(well, curve):
        errors = nb.predict_without(well, (curve, "DTC"))["DTS"] - nb.select_middle(well)["DTS"]
        return compute_rms(errors.dropna())

    assert (
        np.mean([compute_error(well, "NPHI") > compute_error(well, "RHOB") for well in nb.valid_wells]) > 0.5
    )


def score_trees(nb, drift, constrained):
    return tuple(nb.score_dtc(nb.fit_trees(drift, constrained)).values())


@quotes(
    "The error is much larger in new wells",
    "Both methods raise the training error, and narrow the gap between the bars",
    "At a drift of 8 the noise hides the signal too, so the model underfits and the validation error rises",
)
def claim_regularization_narrows_the_gap(nb):
    training, validation = score_trees(nb, 0, False)
    assert validation > 1.5 * training
    for train_rmse, valid_rmse in (score_trees(nb, 1, False), score_trees(nb, 0, True)):
        assert train_rmse > training and valid_rmse - train_rmse < validation - training
    assert score_trees(nb, 8, False)[1] > 1.1 * validation


@quotes("Without the constraint some curves fall in places", "With it they never fall")
def claim_the_constraint_holds(nb):
    free, held = (
        np.diff(
            [line.get_ydata() for line in nb.draw_regularization(0, constrained).axes[1].lines[:12]]
        ).min()
        for constrained in (False, True)
    )
    assert free < 0 <= held + 1e-9


@quotes("A drift of 1 lowers the validation error by over 5%. The constraint hardly changes it")
def claim_drift_helps(nb):
    plain = score_trees(nb, 0, False)[1]
    assert score_trees(nb, 1, False)[1] < 0.95 * plain
    assert abs(score_trees(nb, 0, True)[1] / plain - 1) < 0.04


@quotes(
    "Neither number is alarming",
    "Gas sand is predicted too fast, and salt (halite) too slow",
    "most depths are wrong in the same direction",
)
def claim_the_pooled_score_hides_gas_and_salt(nb):
    assert abs(nb.brine_errors.mean()) < 3
    by_rock, too_slow = (
        errors.groupby(nb.valid["ROCK"]).mean() for errors in (nb.brine_errors, nb.brine_errors > 0)
    )
    assert by_rock["gas sand"] < -10 and by_rock["halite"] > 10
    assert too_slow["gas sand"] < 0.25 and too_slow["halite"] > 0.75


@quotes("In the training set, a high resistivity and a low neutron mean low porosity, and so fast rock")
def claim_the_training_rock_has_the_trends(nb):
    trend = nb.train[["RDEP", "NPHI"]].corrwith(nb.train["DTC_measured"], method="spearman")
    assert trend["RDEP"] < -0.3 and trend["NPHI"] > 0.3


@quotes(
    "Dropping the constraint is not enough",
    "Adding the gas removes most of the bias, at no cost in ordinary rock. That works even with the constraint kept",
)
def claim_oversampling_corrects_gas(nb):
    def score_gas(add_gas, constrained):
        errors = nb.predict_valid(add_gas, constrained) - nb.valid["DTC_measured"]
        return errors[nb.valid["ROCK"] == "gas sand"].mean(), compute_rms(
            errors[nb.valid["ROCK"] == "ordinary"]
        )

    for constrained in (True, False):
        (before, ordinary_before), (after, ordinary_after) = (
            score_gas(False, constrained),
            score_gas(True, constrained),
        )
        assert before < -10 and abs(after) < 0.3 * abs(before)
        assert ordinary_after < 1.02 * ordinary_before


@quotes("the trees can recognise gas by its low density")
def claim_the_trees_recognise_gas_by_density(nb):
    rows = pd.concat([nb.train, nb.real_gas])
    trees = nb.make_trees(constrained=True)
    trees.fit(rows[nb.INPUTS], rows["DTC_measured"])
    gas = nb.gas[nb.INPUTS]
    assert trees.predict(gas).mean() - trees.predict(gas.assign(RHOB=gas["RHOB"] + 0.2)).mean() > 10


@quotes("it lowers Vp/Vs to about 1.6", "it takes the rock to be soft, and returns a slow shear wave")
def claim_gas_lowers_vp_vs(nb):
    assert 1.5 < (nb.gas_dts / nb.gas_dtc).median() < 1.7
    assert 1.5 < nb.vp_vs["synthesizer"] < 1.7 < 1.8 < nb.vp_vs["Greenberg–Castagna"]


@quotes("its DTC is always near 68 µs/ft", "The neutron log decides", "So the synthesizer withholds it")
def claim_salt_is_right_or_blank(nb):
    assert (
        nb.valid.loc[nb.valid["ROCK"] == "halite", "DTC_measured"].quantile([0.1, 0.9]).between(64, 72).all()
    )
    assert nb.in_salt["withheld"].tolist() == [False, False, True]
    assert nb.in_salt["DTC"].iloc[:2].between(66, 70).all()


@quotes(
    "The large biases in gas sand and salt have gone",
    "Gas sand is still harder than ordinary rock, and its interval is wider to match",
    "Depths are withheld in and beside the salt",
)
def claim_the_synthesizer_holds_in_rare_rock(nb):
    scores = nb.rock_scores.loc[["ordinary", "gas sand", "halite"]]
    assert scores["Bias"].abs().max() < 5 and scores["Coverage (%)"].min() > 80
    harder = nb.rock_scores.loc["gas sand"] > nb.rock_scores.loc["ordinary"]
    assert harder["RMSE"] and harder["Half-width (%)"]
    rows = nb.valid_predictions.reset_index()
    salt = rows[rows["ROCK"] == "halite"]
    beside = rows["WELL"].isin(salt["WELL"]) & (rows["DEPTH"] > salt["DEPTH"].min() - 50)
    assert rows.loc[beside, "withheld"].mean() > 2 * rows.loc[~beside, "withheld"].mean()


@quotes("The coverage is far too low, because training errors are too small")
def claim_training_errors_make_poor_intervals(nb):
    assert nb.naive_coverage < 0.8


def compute_coverage(nb, size):
    scores = nb.dts_errors.abs() / size
    return nb.figures.average_by_quintile(scores <= scores.quantile(0.9), nb.dts_widths)


@quotes(
    "too wide in the first quintile and too narrow in the last",
    "At 99% either interval is far wider",
)
def claim_a_constant_interval_is_wrong_at_both_ends(nb):
    fixed = compute_coverage(nb, 1)
    assert fixed.iloc[0] > 0.9 > fixed.iloc[-1]
    for scores in (nb.dts_errors.abs(), nb.dts_errors.abs() / nb.dts_widths):
        assert scores.quantile(0.99) > 1.3 * scores.quantile(0.9)


@quotes(
    "The adaptive interval comes much closer to the nominal coverage across the quintiles",
    "Coverage is within five points of 90% for both logs, and the last quintile has over twice the error",
)
def claim_the_intervals_are_calibrated(nb):
    fixed, shaped = ((compute_coverage(nb, size) - 0.9).abs().max() for size in (1, nb.dts_widths))
    assert shaped < 0.6 * fixed
    assert (
        nb.valid_scores[["DTC coverage (%)", "DTS coverage (%)"]].between(85, 95).all()
        and nb.valid_scores["Separation"] > 2
    )


@quotes(
    "In the validation wells, unfamiliar depths have the larger error",
    "over 1.3 times the error of familiar North Sea depths",
)
def claim_familiar_is_no_guarantee(nb):
    north_sea, other_basin = nb.mean_errors["validation wells"], nb.mean_errors["other basin"]
    assert north_sea.loc[False] > north_sea.loc[True]
    assert other_basin.loc[True] / north_sea.loc[True] > 1.3


@quotes("is autocorrelated: it is similar at nearby depths")
def claim_residuals_are_autocorrelated(nb):
    assert nb.autocorrelation["3 m"] > 0.3 and nb.autocorrelation["0.5 m"] > nb.autocorrelation["100 m"]


@quotes("The tie lowers the RMSE of both logs by over 15%, and the coverage stays near 90%")
def claim_a_tie_lowers_the_error(nb):
    assert nb.gap_scores.loc["tied"].filter(like="coverage").between(85, 95).all()
    ratio = nb.gap_scores.loc["tied"] / nb.gap_scores.loc["untied"]
    assert ratio[["DTC RMSE", "DTS RMSE"]].max() < 0.85


@quotes("The tied log meets the measurement at both ends of the gap. Its interval is narrowest there")
def claim_a_tie_is_tightest_at_the_joins(nb):
    logs = nb.select_middle(nb.example)
    gap = np.abs(logs.index - np.median(logs.index)) < 15
    spliced = nb.model.splice(logs.assign(DTC=logs["DTC"].mask(gap)))[gap]
    widths = np.log(spliced["DTC_high"] / spliced["DTC_low"])
    assert widths.iloc[[0, -1]].max() < 0.7 * widths.median()
    assert np.log(spliced["DTC"] / logs["DTC"][gap]).iloc[[0, -1]].abs().max() < 0.05


@quotes("the two errors are correlated")
def claim_the_errors_are_correlated(nb):
    assert nb.model.correlation_ > 0.4


@quotes(
    "The synthesizer's error is over a tenth lower than the network's, and coverage is within seven points of 90%",
    "The separation has fallen to under 2",
    "These wells have less of the soft shale",
)
def claim_the_blind_wells(nb):
    blind = nb.final_scores.loc["blind wells"]
    assert blind["RMSE"] < 0.9 * nb.book_rmse and blind["Separation"] < 2
    assert blind[["DTC coverage (%)", "DTS coverage (%)"]].between(83, 97).all()
    assert (nb.blind["DTS_measured"] > 300).mean() < (nb.results["DTS_measured"] > 300).mean()


@quotes("Over a quarter of the chalk is withheld too", "without them the model takes it for a soft sand")
def claim_chalk_in_bad_hole_is_withheld_and_the_rest_is_covered(nb):
    scores = nb.rock_scores.loc["chalk"]
    assert scores["Withheld (%)"] > 25 and abs(scores["Bias"]) < 5 and scores["Coverage (%)"] > 85
    withheld = nb.valid_predictions.query("ROCK == 'chalk' and withheld")
    well = next(well for well in nb.older_valid if well.name == withheld.index[len(withheld) // 2][0])
    logs, rows = well.logs.drop(columns="DTC"), withheld.loc[well.name].index
    assert flag_bad_data(logs)["reason"][rows].str.contains("bad hole").mean() > 0.9
    predicted = nb.model.predict(logs.drop(columns=["RHOB", "NPHI"]))["DTC"]
    assert (predicted - well.logs["DTC"])[rows].median() > 20
