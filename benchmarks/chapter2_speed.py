"""Our MARS and network against the nearest installable alternatives.

python -m benchmarks.chapter2_speed

It needs the packages in benchmarks/peers.txt.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from pyearth import Earth
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from benchmarks.timing import measure_cpu_time
from utils import wells
from utils.synthesis import INPUTS, MARS, SONIC, Network, sample_table

SEED_COUNTS = {2000: 8, 20_000: 3}  # by number of rows
MLP_ITERATIONS = (100, 170, 240)


def make_earth(degree: int) -> BaseEstimator:
    # thresh=0 makes it grow all its terms, as MARS does.
    return TransformedTargetRegressor(
        Earth(max_terms=20, max_degree=degree, thresh=0), transformer=StandardScaler()
    )


def make_mlp(max_iter: int, seed: int) -> BaseEstimator:
    parameters = {"activation": "tanh", "solver": "lbfgs", "alpha": 0, "tol": 0, "random_state": seed}
    network = MLPRegressor(hidden_layer_sizes=(9, 5), max_iter=max_iter, **parameters)
    return TransformedTargetRegressor(
        make_pipeline(MinMaxScaler((-1, 1)), network), transformer=MinMaxScaler((-1, 1))
    )


def time_fit(model: BaseEstimator, X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the processor time of fitting `model`, and its training R²."""
    return measure_cpu_time(partial(model.fit, X, y), repeats=1), model.score(X, y)


def compare_mars(X: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """Return our time and R², then py-earth2's."""
    models = MARS(max_degree=degree), make_earth(degree)
    return np.ravel([time_fit(model, X, y) for model in models])


def compare_networks(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return our time and R², then `MLPRegressor`'s time to that R², interpolated. Each is a mean over seeds."""
    fits = []
    for seed in range(SEED_COUNTS[len(X)]):
        models = [Network(random_state=seed), *(make_mlp(max_iter, seed) for max_iter in MLP_ITERATIONS)]
        fits.append([time_fit(model, X, y) for model in models])
    (seconds, *mlp_seconds), (score, *mlp_scores) = np.mean(fits, axis=0).T
    return np.array([seconds, score, np.interp(score, mlp_scores, mlp_seconds, np.nan, np.nan), score])


def main() -> None:
    table = sample_table(wells.real_field().training).sample(frac=1, random_state=0)
    comparisons = {f"MARS, degree {n}, against py-earth2": partial(compare_mars, degree=n) for n in (1, 2)}
    comparisons["Network, against MLPRegressor"] = compare_networks
    results = []
    for size in SEED_COUNTS:
        X, y = table[INPUTS].to_numpy()[:size], table[SONIC].to_numpy()[:size]
        for name, compare in comparisons.items():
            seconds, score, other_seconds, other_score = compare(X, y)
            results.append(
                [name, f"{size:,}", seconds, other_seconds / seconds, f"{score:.3f} / {other_score:.3f}"]
            )
    columns = ["Model", "Rows", "Our fit (s)", "Times as fast", "Training R², ours / theirs"]
    print_table(pd.DataFrame(results, columns=columns))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings():
        # Both networks are stopped at a set number of steps.
        warnings.simplefilter("ignore", ConvergenceWarning)
        main()
