"""The ensemble's members: gradient-boosted trees and multilayer perceptrons."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.utils import gen_batches

from utils.engines.network import (
    compute_loss_and_gradient,
    initialize_parameters,
    run_forward_pass,
    unpack_layers,
)
from utils.engines.sonic import features as ft
from utils.engines.sonic import lithology
from utils.engines.sonic.features import TrainingSet

HIDDEN_LAYERS, BATCH_SIZE = (64, 32), 256
LEARNING_RATE, BETA_1, BETA_2, L2_PENALTY = 0.004, 0.9, 0.99, 8e-4
AVERAGED_FRACTION = 0.4
PREDICTION_BATCH_SIZE = 1024  # samples whose activations fit in the processor's cache
GAS_EFFECT = 0.12  # the drop in both density (g/cm3) and neutron porosity (v/v) at a gas score of 1


def derive_features(features: NDArray) -> NDArray:
    """Return the neutron-density crossover, the invasion separation and the rare-lithology scores."""
    invasion = features[:, ft.RMED, ft.LAYER] - features[:, ft.RDEP, ft.LAYER]
    crossover = lithology.compute_crossover(features)[:, [ft.BED, ft.INTERVAL]]
    return np.column_stack([crossover, invasion, lithology.score_rare_rocks(features)])


class BoostedTrees:
    """Gradient-boosted trees, constrained to each curve's physical trend. `scale` multiplies the work."""

    max_samples = 15_000
    tree_count = 24
    trends = np.repeat(ft.TRENDS, 2)

    def __init__(self, features: NDArray, target: NDArray, seed: int, scale: int = 1) -> None:
        X, y = self._transform(features[: scale * self.max_samples]), target[: scale * self.max_samples]
        trends = np.pad(self.trends, (0, X.shape[1] - len(self.trends)))
        self.columns = ~np.isnan(X).all(axis=0)
        self.model = HistGradientBoostingRegressor(
            max_iter=scale * self.tree_count,
            learning_rate=0.3 / scale**0.7,
            max_leaf_nodes=12,
            min_samples_leaf=40,
            max_features=0.5,
            max_bins=63,
            monotonic_cst=trends[self.columns],
            early_stopping=False,
            random_state=seed,
        ).fit(X[:, self.columns], y)

    @staticmethod
    def _transform(features: NDArray) -> NDArray:
        # The trends hold in brine. Gas raises resistivity and lowers neutron porosity, yet raises slowness, so its
        # effect is removed from those curves and left to the gas score.
        gas = np.nan_to_num(lithology.score_gas(features))[:, None, None]
        wet = features[:, :, [ft.BED, ft.INTERVAL]]
        wet[:, ft.PEF] = np.nan  # barite in the mud makes it incomparable between fields
        wet[:, [ft.RHOB, ft.NPHI]] += GAS_EFFECT * gas
        wet[:, [ft.RDEP, ft.RMED]] -= lithology.rescale(gas, 0, 0.4) * wet[:, [ft.RDEP, ft.RMED]].clip(0)
        return np.hstack([wet.reshape(len(features), -1), derive_features(features)])

    def predict(self, features: NDArray) -> NDArray:
        return self.model.predict(self._transform(features)[:, self.columns])


class LocalTrees(BoostedTrees):
    """Unconstrained trees for one field, whose trends may differ from the usual ones. Only they read PEF."""

    max_samples = 10_000
    trends = np.zeros(0, dtype=int)

    @staticmethod
    def _transform(features: NDArray) -> NDArray:
        return features[:, : ft.DOMAIN, [ft.POINT, ft.BED, ft.INTERVAL]].reshape(len(features), -1)


class NetworkTrainer:
    """Fits and evaluates small networks that share one standardization of inputs and target.

    It uses the back-propagation of `Network`, which at this size is about twice as fast as `MLPRegressor`.
    """

    def __init__(self, data: TrainingSet) -> None:
        X = np.ma.masked_invalid(self._transform(data.features[:: 1 + len(data.target) // 10_000]))
        self.input_mean = X.mean(axis=0).filled(np.nan).astype(np.float32)
        # Without a floor, standardizing a nearly constant curve would magnify its drift.
        floor = np.pad(ft.DRIFTS[: ft.PEF], (0, X.shape[1] - ft.PEF))
        self.input_scale = np.maximum(X.std(axis=0).filled(1), floor + 1e-3).astype(np.float32)
        self.input_scale[ft.PEF : 4 * ft.PEF] *= 2  # halves the window differences' weight
        self.target_mean, self.target_scale = data.target.mean(), data.target.std() + 1e-6

    @staticmethod
    def _transform(features: NDArray) -> NDArray:
        levels, differences = features[:, : ft.PEF, ft.LAYER], np.diff(features[:, : ft.PEF])
        columns = [levels, differences.reshape(len(features), -1), derive_features(features)]
        return np.hstack([*columns, features[:, ft.DOMAIN, :1]], dtype=np.float32)

    def standardize(self, features: NDArray) -> NDArray:
        """Return a row for each sample: its inputs, a missing indicator for each curve, and 1 for the bias."""
        X = np.clip((self._transform(features) - self.input_mean) / self.input_scale, -4, 4)
        columns = [np.where(np.isnan(X), 0, X), ~ft.is_present(features)[:, : ft.PEF], np.ones_like(X[:, :1])]
        return np.hstack(columns)

    def train(self, X: NDArray, target: NDArray, rows: NDArray, rng: np.random.Generator) -> list[NDArray]:
        """Return the layers of a network that Adam has fitted in one pass over `rows` of the standardized `X`."""
        scale = 2 if len(rows) > 100_000 else 1  # larger batches are faster, and take a larger learning rate
        batches = np.array_split(rows, len(rows) // (BATCH_SIZE * scale))
        y = ((target - self.target_mean) / self.target_scale).astype(np.float32)
        sizes = [X.shape[1] - 1, *HIDDEN_LAYERS, 1]
        parameters = initialize_parameters(sizes, rng)
        momentum, variance, total = np.zeros((3, len(parameters)))
        # Averaging the weights of the last steps removes the noise of stochastic gradient descent.
        averaged_count = int(AVERAGED_FRACTION * len(batches))
        for step, batch in enumerate(batches, start=1):
            gradient = compute_loss_and_gradient(parameters, sizes, "relu", X[batch].T, y[None, batch])[1]
            gradient += L2_PENALTY * parameters
            momentum += (1 - BETA_1) * (gradient - momentum)
            variance += (1 - BETA_2) * (gradient**2 - variance)
            rate = LEARNING_RATE * scale * (1 - BETA_2**step) ** 0.5 / (1 - BETA_1**step)
            parameters -= rate * momentum / (np.sqrt(variance) + 1e-8)
            if step > len(batches) - averaged_count:
                total += parameters
        return unpack_layers((total / averaged_count).astype(np.float32), sizes)

    def predict(self, networks: list[list[NDArray]], features: NDArray) -> NDArray:
        """Return the mean prediction of `networks`, which `train` returned."""
        inputs, total = self.standardize(features).T, np.zeros(len(features))
        for layers, block in product(networks, gen_batches(len(features), PREDICTION_BATCH_SIZE)):
            total[block] += run_forward_pass(layers, inputs[:, block], "relu")[-1][0]
        return self.target_mean + self.target_scale * total / len(networks)
