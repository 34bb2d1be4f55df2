"""Each result that chapter 1's from_the_book states, and the answers and edits that it must take."""

import pandas as pd
from pytest import approx
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM

from tests.support.claims import quotes
from utils import outliers

FOREST, NOISE, BAD_HOLE, WHOLE = "isolation forest", "1, noise", "2, bad hole", "4, simulated well"

RIGHT = {
    "lof": [
        "def compute_lof(d, n):\n reach = np.where(d > d.max(1)[n], d, d.max(1)[n]).mean(1)\n"
        " return (reach * (1 / reach)[n].mean(1)).round(2)",
        "def compute_lof(d, n):\n"
        " dense = [len(js) / sum(max(x, d[j][-1]) for x, j in zip(xs, js)) for xs, js in zip(d, n)]\n"
        " return [np.mean([dense[j] for j in js]) / own for js, own in zip(n, dense)]",
    ],
    "minkowski_dbscan": [
        "count_noise = lambda X, p: list(DBSCAN(metric='minkowski', p=p).fit(X).labels_).count(-1)",
        "from scipy.spatial.distance import cdist\ndef count_noise(X, p):\n"
        " near = cdist(X, X, 'minkowski', p=p) <= 0.5\n return (~near[:, near.sum(1) >= 5].any(1)).sum()",
    ],
    "nu_bounds": [
        "compute_nu_bounds = lambda svm, X: [np.mean(svm.decision_function(X) < -1e-3), svm.n_support_[0] / len(X)]",
        "def compute_nu_bounds(svm, X):\n errors = sum(d < -svm.tol for d in svm.decision_function(X))\n"
        " return np.array([errors, svm.dual_coef_.size]) / X.shape[0]",
    ],
    "choose_eps": [
        "best_eps = pd.Series({r: metrics.f1_score(is_noise, DBSCAN(r).fit(X_noise).labels_ < 0) for r in "
        "eps_values}).idxmax()",
        "best_eps = sorted((evaluate_detector(DBSCAN(r), sets['1, noise'])['F1'], r) for r in eps_values[3:])[-1][1]",
    ],
}
WRONG = {
    "minkowski_dbscan": ["count_noise = lambda X, p: (DBSCAN(p=p).fit_predict(X) == -1).sum()"],
    "nu_bounds": [
        "compute_nu_bounds = lambda svm, X: (svm.nu, svm.nu)",
        "compute_nu_bounds = lambda svm, X: ((svm.predict(X) == -1).mean(), len(svm.support_) / len(X))",
    ],
    "choose_eps": ["best_eps = 0.1", "best_eps = 1.5", "best_eps = eps_values"],
}
HARMLESS = {"lof": ["density = 1 /"]}  # a constant cancels in the ratio
EDITS = [
    ('"LOF": LocalOutlierFactor(n_neighbors=20),', '"LOF": LocalOutlierFactor(60), "wide": DBSCAN(eps=1),'),
    ('["GR", "RHOB", "DTC", "NPHI"]', '["RHOB", "NPHI", "RDEP"]'),
    ("[1, 1.5, 2, 4, 10]", "[1, 2, 50]"),
]


@quotes("with ten neighbours every p finds all five outliers, and with twenty none finds more than one")
def claim_p_matters_little(nb):
    for p in (1, 1.5, 2, 4, 10):
        ten, twenty = ((LocalOutlierFactor(k, p=p).fit_predict(nb.points)[20:] == -1).sum() for k in (10, 20))
        assert twenty <= 1
        assert ten == 5


@quotes("A larger p acts like a larger eps")
def claim_a_larger_p_gives_less_noise(nb):
    counts = [(nb.DBSCAN(metric="minkowski", p=p).fit_predict(nb.X_demo) == -1).sum() for p in (1, 2, 10)]
    assert counts[0] > counts[1] > counts[2]


@quotes(
    "the weights sum to",
    "nu is close to the fraction flagged only while the boundary is smooth",
    "With a large gamma, many samples lie on the boundary itself, and predict can flag more than nu",
)
def claim_nu_is_a_bound(nb):
    X, gaps = nb.X_demo, []
    for gamma in (0.1, 5):
        svm = OneClassSVM(nu=0.1, gamma=gamma).fit(X)
        errors, support = (svm.decision_function(X) < -svm.tol).mean(), len(svm.support_) / len(X)
        assert errors <= 0.1 <= support
        assert (svm.dual_coef_.sum(), svm.dual_coef_.max()) == approx((0.1 * len(X), 1))
        gaps.append(support - errors)
    assert gaps[0] < 0.02 < 0.1 < gaps[1]
    assert (OneClassSVM(nu=0.02, gamma=5).fit_predict(X) == -1).mean() > 0.04


@quotes("How much does DBSCAN's result on set 1 depend on eps?")
def claim_the_best_eps_is_inside_the_grid(nb):
    f1 = [
        nb.metrics.f1_score(nb.is_noise, nb.DBSCAN(eps).fit_predict(nb.X_noise) == -1)
        for eps in nb.eps_values
    ]
    assert max(f1[0], f1[-1]) < max(f1) - 0.1


@quotes("such as spikes, and gaps that were filled with a straight line. Most lie among the inliers")
def claim_set_four(nb):
    table = nb.sets[WHOLE]
    assert {"bad hole", "spike", "straight-line fill"} <= set(table["KIND"])
    good, others = table.query("KIND == 'good'"), table.query("KIND not in ['good', 'bad hole']")
    assert others["RHOB"].between(*good["RHOB"].quantile([0.02, 0.98])).mean() > 0.8


@quotes(
    "DBSCAN has the best F1 on scattered noise",
    "On bad hole the forest has the best balanced accuracy and DBSCAN the best F1",
    "LOF has the lowest mean balanced accuracy",
    "Set 4 is the hardest",
    "It is never far behind on balanced accuracy, but gives many false positives",
)
def claim_the_four_sets(nb):
    accuracy, f1 = (nb.results.loc[metric].unstack() for metric in ("balanced accuracy", "F1"))
    assert f1.loc[NOISE].idxmax() == f1.loc[BAD_HOLE].idxmax() == "DBSCAN"
    assert accuracy.loc[BAD_HOLE].idxmax() == FOREST
    assert accuracy.mean().idxmin() == "LOF"
    assert accuracy.mean(axis=1).idxmin() == WHOLE
    assert (accuracy.max(axis=1) - accuracy[FOREST]).max() < 0.06
    assert nb.results.loc["precision", (BAD_HOLE, FOREST)] < 0.2


@quotes(
    "the forest has a balanced accuracy of 0.91 and an F1 of 0.25",
    "On the whole of the same well, in the chapter, its balanced accuracy was 0.81",
)
def claim_set_two_is_optimistic(nb):
    assert nb.results.loc[["balanced accuracy", "F1"], (BAD_HOLE, FOREST)].tolist() == approx(
        [0.91, 0.25], abs=0.005
    )
    logs, is_bad = outliers.complete_rows(nb.well.logs, outliers.FIVE_LOGS), outliers.scored_labels(nb.well)
    flag = pd.Series(nb.run_detector(nb.models[FOREST], logs[nb.curves])[0], logs.index)
    assert balanced_accuracy_score(is_bad, flag[is_bad.index]) == approx(0.81, abs=0.005)


@quotes(
    "The gamma-ray cut-off rejects the Draupne Formation",
    "rejects thousands of in-gauge samples in another well",
)
def claim_the_cutoffs(nb):
    rejected = {
        well: outliers.cutoff_labels(well.logs)[~outliers.caliper_labels(well.logs).fillna(True)]
        for well in nb.washout_wells
    }
    hottest = max(rejected, key=lambda well: rejected[well]["GR"].sum())
    assert set(hottest.extras.loc[rejected[hottest].query("GR").index, "FORMATION"]) == {"Draupne Fm."}
    assert max(cut["PEF"].sum() for well, cut in rejected.items() if well is not hottest) > 2000


@quotes(
    "Adding RDEP to FS1, which makes FS3, lowers the mean",
    "FS4, with the neutron log, is the best or close to it",
)
def claim_the_subsets(nb):
    mean = nb.by_subset.mean(axis=1)
    assert mean["FS3"] < mean["FS1"]
    assert mean["FS4"] > mean.max() - 0.02
    assert mean["FS2**"] > mean["FS2"]


@quotes(
    "On average shallow resistivity beats deep, as in the book, but not in every well",
    "The wells differ from each other far more than the subsets do",
)
def claim_wells_differ_more_than_subsets(nb):
    gain = nb.by_subset.loc["FS2**"] - nb.by_subset.loc["FS2"]
    assert gain.min() < 0 < gain.mean()
    assert nb.by_subset.mean().std() > 5 * nb.by_subset.mean(axis=1).std()


@quotes(
    "DBSCAN flags a cluster of two and misses a cluster of six",
    "LOF misses it once it outnumbers the twenty neighbours",
    "The SVM's recall falls next, and the forest's last. None of the four flags even a tenth of a cluster of 400",
)
def claim_dense_clusters_are_masked(nb):
    recall = pd.DataFrame({size: nb.compute_cluster_recall(size) for size in (2, 6, 25, 100, 400)})
    assert recall.loc["DBSCAN", [2, 6]].tolist() == [1, 0]
    assert recall.loc["LOF", 25] < 0.1 < 0.4 < recall.loc["one-class SVM", 25]
    assert recall.loc["one-class SVM", 100] < 0.3 < 0.7 < recall.loc[FOREST, 100]
    assert recall[400].max() < 0.1
