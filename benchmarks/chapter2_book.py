"""The book's chapter on sonic logs, repeated on the real wells. Writes the tables of chapter 2's README.

python -m benchmarks.chapter2_book
"""

from itertools import permutations

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression
from sklearn.metrics import r2_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler

from benchmarks.tables import write_table
from utils import wells
from utils.synthesis import (
    INPUTS,
    MARS,
    SONIC,
    MapThenKMeans,
    NearestMember,
    Network,
    compare_rules,
    elastic_logs,
    expected_error,
    relative_error,
    sample_table,
    score,
    separation,
    synthesize,
    window_means,
)

PAGE = "chapters/02_sonic_log_synthesis/README.md"
SEEDS = range(3)
LOG_NAMES = [name for name in INPUTS if name != "SHALE"]
# R² of DTC / DTS, from pages 135-148.
BOOK = pd.DataFrame(
    {
        "least squares": ["0.83 / 0.80", "0.80 / 0.79"],
        "PLS": ["0.83 / 0.80", "0.79 / 0.77"],
        "LASSO": ["0.79 / 0.76", "0.78 / 0.76"],
        "ElasticNet": ["0.79 / 0.75", "0.77 / 0.76"],
        "MARS": ["0.85 / 0.83", "0.82 / 0.81"],
        "network": ["0.87 / 0.85", "0.85 / 0.84"],
        "boosting": ["", ""],
    },
    index=["Book: random split", "Book: blind well"],
).T


def make_regressors(X: pd.DataFrame, seed: int) -> dict[str, BaseEstimator]:
    return {
        "least squares": LinearRegression(),
        "PLS": PLSRegression(np.linalg.matrix_rank(StandardScaler().fit_transform(X), rtol=1e-4)),
        "LASSO": make_pipeline(StandardScaler(), Lasso(alpha=1.0)),
        "ElasticNet": make_pipeline(StandardScaler(), ElasticNet(alpha=0.3, l1_ratio=0.5)),
        "MARS": MARS(max_terms=21),
        "network": Network(hidden_layers=(9, 5), random_state=seed),
        "boosting": MultiOutputRegressor(HistGradientBoostingRegressor(max_depth=3, early_stopping=False)),
    }


def make_clusterings(n_clusters: int = 3, seed: int = 0) -> dict[str, BaseEstimator]:
    return {
        "K-means": KMeans(n_clusters, n_init=5, random_state=seed),
        "Gaussian mixture": GaussianMixture(n_clusters, random_state=seed),
        "agglomerative": NearestMember(AgglomerativeClustering(n_clusters)),
        "DBSCAN": NearestMember(DBSCAN(eps=0.8, min_samples=10)),
        "SOM + K-means": MapThenKMeans(n_clusters, side=50, random_state=seed),
    }


def compute_label_correlation(cluster: np.ndarray, error: pd.Series) -> float:
    return window_means(cluster, error).corr().iloc[0, 1]


def format_scores(rows: pd.DataFrame, runs: list, metric: str = "R²") -> str:
    """Format the scores of DTC and DTS, each averaged over `runs` with different seeds."""
    mean = pd.DataFrame([score(rows, predicted) for predicted in runs]).mean()
    return " / ".join(f"{mean[f'{metric} {target}']:.{2 if metric == 'R²' else 1}f}" for target in SONIC)


def format_range(values: list[float], sign: str = "") -> str:
    ends = (f"{end:{sign}.2f}" for end in (np.nanmin(values), np.nanmax(values)))
    return " to ".join(dict.fromkeys(ends))


def make_runs(X: pd.DataFrame) -> dict[str, list]:
    """Return the network once for each seed, and each deterministic regressor once."""
    seeds = {name: SEEDS if name == "network" else [0] for name in BOOK.index}
    return {name: [make_regressors(X, seed)[name] for seed in seeds[name]] for name in seeds}


def fit_regressors(train: pd.DataFrame, inputs: list[str]) -> dict[str, list]:
    runs = make_runs(train[inputs])
    return {name: [model.fit(train[inputs], train[SONIC]) for model in runs[name]] for name in runs}


def cross_validate_regressors(samples: pd.DataFrame, folds: list) -> dict[str, list]:
    X, y = samples[INPUTS], samples[SONIC]
    runs = make_runs(X)
    return {name: [cross_val_predict(model, X, y, cv=folds) for model in runs[name]] for name in runs}


def tabulate_wells(blind: pd.DataFrame, synthetic: dict[str, list]) -> pd.DataFrame:
    parts = {name: blind.loc[[name]] for name in blind.index.unique("WELL")} | {"All": blind}
    return pd.DataFrame(
        {
            f"{well} ({len(rows):,} depths)": {
                name: format_scores(rows, [run.loc[rows.index] for run in runs], "RMSE")
                for name, runs in synthetic.items()
            }
            for well, rows in parts.items()
        }
    )


def tabulate_moduli(blind: pd.DataFrame, synthetic: dict[str, list]) -> pd.DataFrame:
    true, rows = elastic_logs(blind, blind["RHOB"]), {}
    for name in ("network", "boosting"):
        r2 = [
            r2_score(true, elastic_logs(run, blind["RHOB"]), multioutput="raw_values")
            for run in synthetic[name]
        ]
        rows[name] = list(map(format_range, np.transpose(r2)))
    names = ["DTC", "DTS", "Young's", "Shear", "Bulk", "Poisson's ratio", "Vp/Vs"]
    return pd.DataFrame(rows, names).T


def score_flags(train: pd.DataFrame, test: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return each clustering's r and separation in `test`. Both tables have a column of held-out ERROR."""
    scale = RobustScaler().fit(train[LOG_NAMES]).transform
    points, results = scale(train[LOG_NAMES].sample(2000, random_state=seed)), {}
    for name, model in make_clusterings(seed=seed).items():
        train_cluster, cluster = (
            model.fit(points).predict(scale(train[LOG_NAMES])),
            model.predict(scale(test[LOG_NAMES])),
        )
        expected = expected_error(train_cluster, train["ERROR"], cluster)
        best = (
            np.nan
            if name == "DBSCAN"
            else max(
                compute_label_correlation(np.take(order, cluster), test["ERROR"])
                for order in permutations(range(3))
            )
        )
        results[name] = {
            "r": compute_label_correlation(cluster, test["ERROR"]),
            "best r": best,
            "separation": separation(expected, test["ERROR"]),
        }
    return pd.DataFrame(results).T


def tabulate_flags(
    samples: pd.DataFrame, folds: list, held_out: list, blind: pd.DataFrame, synthetic: list
) -> pd.DataFrame:
    in_folds, in_blind = [], []
    for seed in SEEDS:
        train = samples.assign(ERROR=relative_error(samples, held_out[seed]))
        in_folds += [score_flags(train.iloc[fit], train.iloc[test], seed) for fit, test in folds]
        in_blind.append(score_flags(train, blind.assign(ERROR=relative_error(blind, synthetic[seed])), seed))
    by_fold, by_seed = (pd.concat(runs).groupby(level=0, sort=False) for runs in (in_folds, in_blind))
    table = pd.DataFrame(
        {
            "Blind: r as labelled": by_seed["r"].agg(format_range, sign="+"),
            "Blind: best r by relabelling": by_seed["best r"].max().map("{:.2f}".format).replace("nan", ""),
            "Separation in folds": by_fold["separation"].agg(
                lambda values: f"{values.median():.2f} ({format_range(values)})"
            ),
            "Separation, blind": by_seed["separation"].agg(format_range),
        }
    )
    table.insert(0, "Book: r", ["0.76" if name == "K-means" else "weak" for name in table.index])
    return table


def main() -> None:
    field = wells.real_field()
    table, blind = sample_table(field.training), sample_table(field.blind)
    samples = table.iloc[:: len(table) // 12_000 + 1]
    folds = list(
        GroupKFold(4).split(samples, groups=samples.index.get_level_values("WELL").map(wells.bore_family))
    )
    by_row = cross_validate_regressors(samples, list(KFold(4, shuffle=True, random_state=0).split(samples)))
    by_well = cross_validate_regressors(samples, folds)
    synthetic = {
        name: [synthesize(model, blind) for model in runs]
        for name, runs in fit_regressors(samples, INPUTS).items()
    }
    tests = {
        "Ours: random split": (samples, by_row),
        "Ours: whole wells": (samples, by_well),
        "Ours: blind wells": (blind, synthetic),
    }
    scores = pd.DataFrame(
        {
            title: {name: format_scores(rows, runs[name]) for name in runs}
            for title, (rows, runs) in tests.items()
        }
    )

    write_table(PAGE, "regressors", BOOK.join(scores))
    write_table(PAGE, "wells", tabulate_wells(blind, synthetic))
    write_table(PAGE, "rules", compare_rules(samples, blind))
    write_table(PAGE, "moduli", tabulate_moduli(blind, synthetic))
    write_table(
        PAGE, "flags", tabulate_flags(samples, folds, by_well["network"], blind, synthetic["network"])
    )


if __name__ == "__main__":
    main()
