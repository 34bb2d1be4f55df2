"""Each result that chapter 1's going_further states, and the answers and edits that it must take."""

import numpy as np
import pandas as pd

from tests.support.claims import quotes
from utils.outliers import flag_bad_data

FOREST, RULES, COAL = "isolation forest", "flag_bad_data", "coal, in gauge"
FLAT, ABRUPT = ["stuck value", "straight-line fill"], ["spike", "cycle skip"]

RIGHT = {
    "run_length": [
        "from itertools import groupby\n"
        "compute_run_length = lambda curve: [len(run) for run in (list(g) for _, g in groupby(curve)) for _ in run]",
        "def compute_run_length(curve):\n number = curve.ne(curve.shift()).cumsum()\n return "
        "number.map(number.value_counts())",
    ],
    "kink": [
        "compute_kink = lambda curve: -curve.diff().diff().diff().shift(-1) / 2",
        "import numpy as np\ndef compute_kink(curve):\n d = np.diff(curve, prepend=0)\n"
        " return d - (np.roll(d, 1) + np.roll(d, -1)) / 2",
    ],
    "score_vote": [
        "compute_mean_auc = lambda indicators, bad: "
        "round(roc_auc_score(bad, indicators.sum(axis=1) / indicators.count(axis=1)), 2)",
        "import numpy as np\ncompute_mean_auc = lambda indicators, bad: "
        "roc_auc_score(bad.values, np.nanmean(indicators, axis=1))",
    ],
}
WRONG = {
    "score_vote": [
        "compute_mean_auc = lambda indicators, bad: roc_auc_score(bad, indicators.fillna(0).mean(axis=1))"
    ]
}
EDITS = [
    ("inject(measured, seed=1)", "inject(measured, seed=5)"),
    ("figures.find_uniform_interval(well.logs)", "figures.find_uniform_interval(well.logs, samples=200)"),
    ("+ 40 * coal_fraction", "+ 15 * coal_fraction"),
]


@quotes(
    "Cycle skips have extreme values, so injecting them changes the flags: the forest finds most",
    "It finds only some of the spikes, and it flags the coal",
    "For stuck values and fills, the two columns differ little",
)
def claim_what_the_forest_misses(nb):
    table = nb.control.groupby(nb.kind).mean()
    before, after = table["before injection"], table["after injection"]
    assert before["cycle skip"] < 0.2 < 0.8 < after["cycle skip"]
    assert 0.2 < after["spike"] < 0.8
    assert after[COAL] > 0.9
    assert (after - before)[FLAT].abs().max() < 0.15


@quotes(
    "With four decimals, a repeat is very unlikely, and both rules work",
    "so the fixed rule gives false positives",
    "it must therefore miss short stuck runs",
)
def claim_rounding(nb):
    for flags in nb.flag_stuck_density(6, 0.0001)[1].values():
        assert flags.iloc[nb.middle : nb.middle + 6].all()
        assert flags.mean() < 0.05
    fixed, adaptive = nb.flag_stuck_density(40, 0.01)[1].values()
    assert 40 <= adaptive.sum() <= 45 < 55 < fixed.sum()
    assert not nb.flag_stuck_density(6, 0.01)[1][RULES].any()


@quotes("at a steady 57 µs/ft. flag_bad_data calls that a casing arrival")
def claim_casing(nb):
    steel = np.random.default_rng(0).normal(57, 0.3, len(nb.good_logs))
    reason = flag_bad_data(pd.DataFrame({"DTC": steel}, nb.good_logs.index))["reason"]
    assert reason.mode()[0].endswith("casing arrival")


@quotes("Only the jump that is both abrupt and on one log alone is flagged")
def claim_jumps(nb):
    for samples in (2, 4, 7, 12):
        for smoothed, other_logs in np.ndindex(2, 2):
            flag = flag_bad_data(nb.add_seam(samples, smoothed, other_logs))["flag"]
            assert flag.sum() == (0 if smoothed or other_logs else samples), (samples, smoothed, other_logs)


@quotes("agrees with the recorded size at nearly every depth")
def claim_the_inferred_bit(nb):
    assert (nb.inferred - nb.well.logs["BS"]).dropna().abs().lt(0.3).mean() > 0.95


@quotes(
    "On average, no indicator beats the ensemble by more than a little, and the weakest are well behind it"
)
def claim_the_ensemble(nb):
    behind = (nb.aucs.loc[RULES] - nb.aucs.drop(RULES)).mean(axis=1)
    assert behind.min() > -0.03, behind
    assert behind.max() > 0.1, behind


@quotes(
    "most are below chance level in at least one well, and some wells have no PEF",
    "the ensemble's mean is at least as good as the best indicator's, and it has a score in every well",
)
def claim_no_indicator_works_everywhere(nb):
    assert (nb.aucs.drop(RULES).min(axis=1) < 0.5).mean() > 0.5
    assert nb.aucs.loc["PEF high"].isna().any()
    assert nb.aucs.loc[RULES].mean() > nb.aucs.mean(axis=1).max() - 0.005
    assert nb.aucs.loc[RULES].notna().all()


@quotes("It finds the injected defects and does not flag the coal", "they get a raised score, but no flag")
def claim_recall_by_kind(nb):
    fraction = nb.compared.groupby(nb.kind).mean()
    assert fraction.loc[[*FLAT, *ABRUPT], RULES].mean() > 0.9
    assert fraction.loc[COAL, RULES] < 0.1
    assert 0.4 < fraction.loc["washed out", RULES] < 1, fraction


@quotes(
    "Nulling keeps most of the gamma-ray and resistivity readings that dropping would lose",
    "Most of those metres were readings that cannot be trusted",
)
def claim_nulling(nb):
    lost = nb.lost.loc[["GR", "RDEP"]]
    assert (lost["nulling bad readings"] < lost["dropping flagged depths"] / 2).all()
    assert nb.porous["bad readings nulled"] < nb.porous["as logged"] / 2
