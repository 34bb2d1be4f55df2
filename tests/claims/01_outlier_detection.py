"""Each result that chapter 1's prose states, and the answers and edits that the lesson must take."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
from pytest import approx
from sklearn.cluster import DBSCAN
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.svm import OneClassSVM

from tests.support.claims import quotes
from utils import outliers
from utils.figures.outliers.demo_plots import isolate_point
from utils.wells.defects import inject
from utils.wells.hole import compute_enlargement

FOREST, BOX, LOW_DENSITY = "isolation forest", "box-plot rule", "low density"

RIGHT = {
    "box_plot": [
        "def flag_outside_fences(v):\n a, b = np.percentile(v, [25, 75])\n return ~v.between(2.5*a - 1.5*b, 2.5*b - "
        "1.5*a)",
        "def flag_outside_fences(v):\n s = sorted(v); a, b = s[len(s) // 4], s[3 * len(s) // 4]\n"
        " return [int(x <= a - 1.5 * (b - a) or x >= b + 1.5 * (b - a)) for x in v]",
    ],
    "fit_forest": [
        "def flag_with_forest(X, fraction):\n"
        " return pd.Series(IsolationForest(contamination=fraction).fit(X).predict(X) < 0)",
        "def flag_with_forest(X, fraction):\n"
        " s = IsolationForest(n_estimators=50).fit(X.values).score_samples(X.values)\n"
        " return s <= np.quantile(s, fraction)",
    ],
    "choose_detector": [
        "my_detector = LocalOutlierFactor(10, contamination=0.06)",
        "my_detector = LocalOutlierFactor(n_neighbors=6, p=1).fit(points)",
    ],
    "svm_pipeline": [
        "from sklearn.pipeline import Pipeline\n"
        "my_pipeline = Pipeline([('a', StandardScaler()), ('b', OneClassSVM(nu=0.05))]).fit(raw_logs.values)",
        "from sklearn.pipeline import make_pipeline\n"
        "my_pipeline = make_pipeline(RobustScaler(), OneClassSVM(nu=0.05, gamma='auto'))\nmy_pipeline.fit(raw_logs)",
        "my_pipeline = make_pipeline(StandardScaler(), OneClassSVM(nu=0.05, gamma=1)).fit(raw_logs)",
    ],
    "false_alarms": [
        "compute_fp_per_tp = lambda r, s, b: round((1 - s) * (1 - b) / (r * b), 2)",
        "compute_fp_per_tp = lambda r, s, b: round((1 - s) * (1 - b) / (r * b), 1)",
        "def compute_fp_per_tp(r, s, b):\n bad = 1000 * b\n return (1000 - bad - s * (1000 - bad)) / (r * bad)",
    ],
    "score_lof": [
        "def compute_lof_auc(X, y, k):\n f = LocalOutlierFactor(k).fit(X.values).negative_outlier_factor_\n"
        " return round(1 - metrics.roc_auc_score(y, f[X.index.isin(y.index)]), 3)",
        "def compute_lof_auc(X, y, k):\n X['f'] = -LocalOutlierFactor(k).fit(X).negative_outlier_factor_\n"
        " return metrics.roc_auc_score(y, X['f'][y.index])",
    ],
    "circular": [
        "evaluations = dict(D='Circular', C='Circular', B='Fair', A='Circular')",
        "evaluations = {key: 'fair ' if key == 'B' else 'circular' for key in 'ABCD'}",
    ],
    "choose_logs": [
        "best_pair = ['NPHI', 'RHOB']",
        "best_pair = 'rhob, nphi'",
        "best_pair = ('DTC', 'RHOB')",
    ],
    "second_opinion": [
        "confirm_flags = lambda flag, drho: np.where(drho.abs() < 0.05, False, flag)",
        "def confirm_flags(flag, drho):\n flag[drho.between(-0.05, 0.05)] = False\n return flag",
    ],
}
WRONG = {
    "box_plot": [
        f"def flag_outside_fences(v):\n a, b = v.quantile([0.25, 0.75])\n"
        f" return ~v.between(a - {k}*(b-a), b + {k}*(b-a))"
        for k in (1.4, 1.45, 1.6)
    ]
    + ["flag_outside_fences = lambda v: ~v.between(30, 110)"],
    "fit_forest": [
        "flag_with_forest = lambda X, fraction: np.arange(len(X)) < fraction * len(X)",
        "flag_with_forest = lambda X, fraction: IsolationForest(contamination=0.05).fit_predict(X) == -1",
    ],
    "choose_detector": [
        f"my_detector = {model}"
        for model in (
            "LocalOutlierFactor()",
            "LocalOutlierFactor(2)",
            "DBSCAN(eps=0.3)",
            "DBSCAN(eps=0.7)",
            "DBSCAN",
        )
    ],
    "svm_pipeline": [
        f"from sklearn.pipeline import make_pipeline\nmy_pipeline = make_pipeline({steps}){fit}"
        for steps, fit in [
            ("OneClassSVM(nu=0.05)", ".fit(raw_logs)"),
            ("RobustScaler(), OneClassSVM(nu=0.05)", ""),
            ("RobustScaler(), OneClassSVM(nu=0.05)", ".fit(X)"),
        ]
    ],
    "false_alarms": ["compute_fp_per_tp = lambda *_: 6.2"],
    "score_lof": ["compute_lof_auc = lambda *_: 0.86"],
    "choose_logs": ["best_pair = ('GR', 'DTC')", "best_pair = ('RHOB', 'RHOB')"],
    "second_opinion": [
        f"confirm_flags = lambda f, d: f & ~(d.abs() <= {limit})" for limit in (0.02, 0.06, 0.19)
    ],
}
HARMLESS = {"choose_detector": ["n_neighbors=8"]}  # twelve neighbours do as well
EDITS = [
    ("well = outliers.lesson_well(washout_wells)", "well = washout_wells[1]"),
    ('curves = ["GR", "RHOB", "DTC", "NPHI"]', 'curves = ["RHOB", "DTC", "RDEP"]'),
    ('"LOF": LocalOutlierFactor(n_neighbors=20),', '"LOF": LocalOutlierFactor(60), "wide": DBSCAN(eps=1),'),
    ('"DBSCAN, eps 1":', '"DBSCAN, eps 0.2": DBSCAN(eps=0.2), "DBSCAN, eps 1":'),
    ("lesson.slider(0, 24, value=2, step=2,", "lesson.slider(0, 60, value=2, step=2,"),
    ("metres=50, times=100", "metres=200, times=20"),
]


def count_tp_fp(nb, model):
    flag = model.fit_predict(nb.points) == -1
    return flag[nb.is_outlier].sum(), flag[~nb.is_outlier].sum()


def select_bed(nb, table, name):
    return table.loc[slice(*nb.beds[name])]


def parse_title(ax):
    """Return the integers in a plot's title, after the name of any well."""
    return [int(number) for number in re.findall(r"\d+", ax.get_title().split(":", 1)[-1])]


@quotes(
    "In the washout the hole is more than four inches over bit size",
    "so RHOB falls and NPHI rises",
    "In coal RHOB falls and NPHI rises too, but with the hole in gauge",
)
def claim_washout_and_coal_both_read_light_and_porous(nb):
    around, over = nb.logs.loc[nb.top : nb.base].median(), compute_enlargement(nb.well.logs)
    for name in ("washout", "coal"):
        assert select_bed(nb, nb.logs, name)["RHOB"].median() < around["RHOB"] - 0.25
        assert select_bed(nb, nb.logs, name)["NPHI"].median() > around["NPHI"] + 0.1
    assert select_bed(nb, over, "washout").min() > 4
    assert select_bed(nb, over, "coal").abs().max() <= 0.75


@quotes(
    "The coal at 3,562 to 3,566 m reads 1.4 g/cm³, and the washed-out shale at 3,636 to 3,640 m about 1.9, where "
    "the rock around them reads 2.4",
    "the coal has a lower gamma ray and a higher slowness",
    "between 3,619 and 3,628 m, coal has itself caved in",
)
def claim_the_opening_beds(nb):
    assert np.round([nb.beds["coal"], nb.beds["washout"]]).tolist() == [[3562, 3566], [3636, 3640]]
    coal, washout = (select_bed(nb, nb.logs, name).median() for name in ("coal", "washout"))
    around = nb.logs.loc[nb.top : nb.base, "RHOB"].median()
    assert [coal["RHOB"], washout["RHOB"], around] == approx([1.4, 1.9, 2.4], abs=0.05)
    assert coal["GR"] < washout["GR"] / 2
    assert coal["DTC"] > washout["DTC"] + 30
    rock = outliers.lithology(nb.well)
    assert (select_bed(nb, rock, "washout") == "shale").all()
    assert (rock.loc[3619:3628] == "coal").mean() > 0.7
    assert compute_enlargement(nb.well.logs).loc[3619:3628].median() > 3


@quotes(
    "With a tenth of the samples corrupted, the z-score's limits have widened to include nearly all of them",
    "The box-plot rule still flags most of them",
    "It too fails as the corrupted fraction nears a quarter",
)
def claim_masking(nb):
    def get_recall_percent(rule, percent):
        return parse_title(nb.draw_rule(rule, percent).axes[0])[0]

    assert get_recall_percent("z-score", 10) < 5
    assert min(get_recall_percent("z-score", 2), get_recall_percent("box plot", 10)) > 80
    assert get_recall_percent("box plot", 24) < 20


@quotes("its path length is about three, on average. A central inlier's is about three times as long")
def claim_path_lengths(nb):
    rng = np.random.default_rng(100)
    outlier, inlier = (np.mean([len(isolate_point(nb.points, i, rng)) for _ in range(200)]) for i in (21, 17))
    assert 2.5 < outlier < 3.6
    assert 2.5 < inlier / outlier < 3.6


@quotes("Typical inliers have longer paths, and score below 0.5", "The last five points are flagged")
def claim_anomaly_scores(nb):
    score = -nb.forest.score_samples(nb.points)
    assert score[:20].max() < 0.5 < score[20:].min()
    assert nb.forest.offset_ == -0.5


@quotes(
    "At 0.1 it flags three points, so two outliers are missed. At 0.4 it flags ten, so five inliers become false"
)
def claim_contamination_fixes_the_count(nb):
    titles = [parse_title(nb.draw_forest(contamination, 100).axes[1]) for contamination in (0.1, 0.4)]
    assert titles == [[3, 5, 0], [5, 5, 5]]


@quotes("nu=0.2 is right here", "each outlier gets a small boundary of its own and lies exactly on it")
def claim_svm(nb):
    assert count_tp_fp(nb, OneClassSVM(nu=0.2, gamma=0.04)) in [(5, 0), (5, 1)]
    height = OneClassSVM(nu=0.2, gamma=25).fit(nb.points).decision_function(nb.points)
    assert np.abs(height[nb.is_outlier]).max() < 0.002


@quotes(
    "The outliers still have the highest factors, but none reaches the threshold",
    "all five outliers are flagged",
)
def claim_lof(nb):
    factor = -LocalOutlierFactor(20).fit(nb.points).negative_outlier_factor_
    assert factor[~nb.is_outlier].max() < factor[nb.is_outlier].min() < factor.max() < 1.5
    assert count_tp_fp(nb, LocalOutlierFactor(10)) == (5, 0)


@quotes(
    "At eps=1 the outliers join the cluster, and nothing is flagged",
    "they are core points, and the fifth is a border point. At 0.15 some inliers become noise",
    "With min_samples=1 every point is a core point, and above 20 none is",
)
def claim_dbscan(nb):
    assert count_tp_fp(nb, DBSCAN(eps=1)) == count_tp_fp(nb, DBSCAN(min_samples=1)) == (0, 0)
    assert nb.is_outlier[DBSCAN(eps=1).fit(nb.points).core_sample_indices_].sum() == 4
    assert count_tp_fp(nb, DBSCAN(eps=0.15))[1] > 0
    assert count_tp_fp(nb, DBSCAN(min_samples=21)) == (5, 20)


@quotes("The forest and DBSCAN got worse, and the SVM and LOF got better")
def claim_one_change_each(nb):
    net_count = np.reshape(
        [np.subtract(*count_tp_fp(nb, model)) for model in nb.demo_models.values()], (2, 4)
    )
    assert np.sign(net_count[1] - net_count[0]).tolist() == [-1, 1, 1, -1]


@quotes(
    "density makes up less than a thousandth of the squared distance",
    "few of them are found",
    "With robust scaling alone, the long tail of resistivity dominates",
    "all three logs contribute, and most of the washed-out samples are found",
    "The standard scaler does about as well here",
    "only the forest needs no scaler",
)
def claim_scaling(nb):
    def read_figure(scaler, logarithm):
        bars, crossplot = nb.draw_scaling(scaler, logarithm).axes[:2]
        _, true_positives, positives = parse_title(crossplot)
        return [bar.get_height() for bar in bars.patches], true_positives / positives

    percents, recall = read_figure(False, False)
    assert percents[1] < 0.1
    assert recall < 0.2
    assert read_figure(RobustScaler, False)[0][2] > 80
    percents, recall = read_figure(RobustScaler, True)
    assert min(percents) > 10
    assert recall > 0.5
    assert read_figure(StandardScaler, True)[1] == approx(recall, abs=0.1)
    unscaled_flag = IsolationForest(random_state=0).fit_predict(nb.logs[nb.curves]) == -1
    assert (unscaled_flag == nb.flags[FOREST]).all()


@quotes(
    "The five methods disagree widely",
    "The forest flags most of the washout, and any coal with it. LOF and DBSCAN flag little of either",
    "No method flags the washout without the coal",
)
def claim_flags_on_the_opening_beds(nb):
    assert nb.flags.sum().max() > 10 * nb.flags.sum().min()
    washout, coal = (select_bed(nb, nb.flags, name).mean() for name in ("washout", "coal"))
    assert washout[FOREST] > 0.7
    assert coal[FOREST] > 0.9
    assert max(*washout[["LOF", "DBSCAN"]], *coal[["LOF", "DBSCAN"]]) < 0.3
    assert not ((washout > 0.5) & (coal < 0.5)).any()


@quotes("a stuck reading is not flagged as long as its value is normal")
def claim_stuck_values_pass(nb):
    corrupted, truth = inject(nb.logs[nb.curves])
    flag = IsolationForest(random_state=0).fit_predict(corrupted) == -1
    assert flag[(truth["FAULT"] == "stuck value") & ~nb.flags[FOREST]].mean() < 0.2


@quotes("When bad samples are rare, flagging nothing has the higher accuracy")
def claim_accuracy_misleads(nb):
    assert (~nb.is_bad).mean() > (nb.is_bad == nb.forest_flag).mean()


@quotes(
    "The forest has the best balanced accuracy, 0.81, and yet three of its flags in four are false positives",
    "The box-plot rule has half the recall, but the better F1. LOF and DBSCAN are at chance level",
)
def claim_the_report(nb):
    forest, box, accuracy = nb.report.loc[FOREST], nb.report.loc[BOX], nb.report["balanced accuracy"]
    assert accuracy.max() == accuracy[FOREST] == approx(0.81, abs=0.005)
    assert forest["precision"] == approx(0.25, abs=0.02)
    assert box["recall"] / forest["recall"] == approx(0.5, abs=0.05)
    assert box["F1"] > forest["F1"]
    assert accuracy[["LOF", "DBSCAN"]].max() < 0.52


@quotes(
    "it flagged 14% of the good samples: 565 of them",
    "six false positives for every true positive, and gives an F1 of 0.24",
)
def claim_the_example_reproduces_the_books_scores(nb):
    (tn, fp), (fn, tp) = nb.metrics.confusion_matrix(nb.book_true, nb.book_pred)
    assert (tp, fn, fp, tn + fp) == (91, 0, 565, 4037)
    assert nb.metrics.balanced_accuracy_score(nb.book_true, nb.book_pred) == approx(0.93, abs=0.005)
    assert nb.metrics.f1_score(nb.book_true, nb.book_pred) == approx(0.24, abs=0.005)


@quotes(
    "Flagging fewer samples trades recall for precision",
    "The forest's ROC curve looks better than its precision-recall curve",
    "For LOF the two classes overlap almost entirely",
    "Where washouts lower the density, low density beats the forest on both areas",
)
def claim_the_curves(nb):
    scores = nb.scores.loc[nb.is_bad.index]
    few, many = (nb.compute_metrics(scores[FOREST] > scores[FOREST].quantile(q)) for q in (0.97, 0.85))
    assert few["precision"] > many["precision"]
    assert few["recall"] < many["recall"]
    roc, pr = (
        scores.apply(lambda s, area=area: area(nb.is_bad, s))
        for area in (roc_auc_score, average_precision_score)
    )
    assert roc[FOREST] > pr[FOREST] + 0.3
    assert roc["LOF"] == approx(0.5, abs=0.1)
    assert roc[LOW_DENSITY] > roc[FOREST]
    assert pr[LOW_DENSITY] > pr[FOREST]


@quotes("a neighbourhood larger than all the washouts should reveal them")
def claim_a_wide_neighbourhood_helps_lof(nb):
    factor = pd.Series(-LocalOutlierFactor(600).fit(nb.X).negative_outlier_factor_, nb.X.index)
    assert nb.is_bad.sum() < 600
    assert roc_auc_score(nb.is_bad, factor[nb.is_bad.index]) > 0.85


@quotes(
    "The 396 bad samples come from 16 washouts. The three at about 2,200 and 3,290 m, with 107 samples, lie where "
    "the bit size changes",
    "Eight more are in the coal-bearing beds below 3,600 m",
)
def claim_the_washouts(nb):
    events, bit = outliers.washouts(nb.is_bad), nb.well.logs["BS"]
    at_change = events[[np.ptp(bit.loc[top : top + 20]) > 1 for top in events["top"]]]
    assert (nb.is_bad.sum(), len(events), len(at_change), at_change["samples"].sum()) == (396, 16, 3, 107)
    assert at_change["top"].tolist() == approx([2200, 2200, 3290], abs=15)
    assert (events["top"] > 3600).sum() == 8
    assert (outliers.lithology(nb.well).loc[events["top"].max() - 20 :] == "coal").any()


@quotes("the intervals shrink to less than half their width")
def claim_single_samples_give_false_certainty(nb):
    single = pd.DataFrame([nb.compute_aucs(rows) for rows in outliers.resample_stretches(nb.is_bad, 0.1, 40)])
    narrow, wide = (aucs.quantile(0.95) - aucs.quantile(0.05) for aucs in (single, nb.bootstrap_aucs))
    assert (narrow / wide).mean() < 0.5


@quotes(
    "The forest's 0.83 could as well have been 0.75 or 0.9. This well cannot show whether it beats the box-plot rule",
    "low density nearly always beats both, and both beat LOF",
)
def claim_the_spread(nb):
    aucs = nb.bootstrap_aucs
    assert nb.compute_aucs(np.arange(len(nb.is_bad)))[FOREST] == approx(0.83, abs=0.005)
    assert aucs[FOREST].quantile(0.05) < 0.75 < 0.9 < aucs[FOREST].quantile(0.95)
    assert 0.1 < (aucs[FOREST] > aucs[BOX]).mean() < 0.9
    for middle in (FOREST, BOX):
        assert ((aucs[LOW_DENSITY] > aucs[middle]) & (aucs[middle] > aucs["LOF"])).mean() > 0.95


@quotes("The ROC-AUC goes up, and the forest is no better than before")
def claim_circular_labels_inflate_the_score(nb):
    fair = roc_auc_score(nb.is_bad, nb.forest_score[nb.is_bad.index])
    assert roc_auc_score(nb.is_extreme, nb.forest_score) > max(fair + 0.01, 0.97)


@quotes("More logs need not help")
def claim_the_best_pair_beats_all_four(nb):
    def score_columns(columns):
        forest = IsolationForest(random_state=0).fit(nb.X[columns])
        return average_precision_score(nb.is_bad, -forest.score_samples(nb.X.loc[nb.is_bad.index, columns]))

    areas = {pair: score_columns(list(pair)) for pair in combinations(nb.curves, 2)}
    assert {"RHOB", "NPHI"} & set(max(areas, key=areas.get))
    assert max(areas.values()) > score_columns(nb.curves)


@quotes(
    "The forest ranges from 0.98 to below chance level, and averages 0.76. Four of the eleven wells have a single",
    "In 16/4-1 over a quarter of the labelled samples are washed out, and the forest scores about 0.5",
    "On average both baselines do as well or better",
    "shale caves in most readily",
)
def claim_other_wells(nb):
    forest, labels = nb.auc_by_well[FOREST], {well: outliers.scored_labels(well) for well in nb.washout_wells}
    assert [forest.max(), forest.mean()] == approx([0.98, 0.76], abs=0.005)
    assert forest.min() < 0.5
    assert (len(forest), sum(len(outliers.washouts(bad)) == 1 for bad in labels.values())) == (11, 4)
    assert next(bad.mean() for well, bad in labels.items() if well.name == "16/4-1") > 0.25
    assert forest["16/4-1"] == approx(0.5, abs=0.04)
    assert nb.auc_by_well.mean().idxmin() == FOREST
    shale = [
        (outliers.lithology(well)[bad.index] == "shale").groupby(bad).mean() for well, bad in labels.items()
    ]
    in_gauge, washed_out = pd.DataFrame(shale).mean()
    assert washed_out > 1.4 * in_gauge


@quotes("The forest flags good coal even more often than washouts")
def claim_the_forest_flags_coal(nb):
    share = nb.flags[FOREST].groupby(nb.kinds).mean()
    assert share["coal, in gauge"] > share["washed out"] > 0.7


@quotes("stays near zero while the pad is in good contact with the wall")
def claim_the_density_correction_raises_precision(nb):
    kept = nb.compute_metrics(nb.flags[FOREST] & ~(nb.well.logs.loc[nb.X.index, "DRHO"].abs() <= 0.05))
    assert kept["precision"] > 1.5 * nb.report.loc[FOREST, "precision"]
    assert kept["recall"] <= nb.report.loc[FOREST, "recall"]


@quotes("It cannot. An anomaly score says only how unusual a sample is")
def claim_good_hole_is_flagged_too(nb):
    assert nb.still_flagged > 0.08


@quotes("It flags the washout and not the marked coal")
def claim_flag_bad_data_tells_them_apart(nb):
    assert select_bed(nb, nb.quality["flag"], "washout").all()
    assert not select_bed(nb, nb.quality["flag"], "coal").any()
