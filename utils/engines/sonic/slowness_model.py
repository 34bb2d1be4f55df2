"""The model of one slowness log: an ensemble fitted to every well, and one for each cross-validation fold."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.model_selection import GroupKFold

from utils.engines.sonic import features as ft
from utils.engines.sonic import lithology
from utils.engines.sonic.features import (
    DOMAIN,
    DTC,
    POINT,
    Augmenter,
    Samples,
    TrainingSet,
    is_present,
    mask_curves,
)
from utils.engines.sonic.novelty import NoveltyDetector
from utils.engines.sonic.regressors import BoostedTrees, LocalTrees, NetworkTrainer
from utils.engines.sonic.synthetic_samples import SyntheticSamples

MIN_CURVES = 2
MIN_ROWS = 100
MIN_FOLD_ROWS = 50
MIN_CURVE_FRACTION = 0.02  # a curve present in fewer training rows is ignored: its weights would be untrained
# A network sees this many augmented samples for each effective row, within a range that bounds the fitting time.
AUGMENTATION_FACTOR, SAMPLE_COUNT_RANGE = 24, (20_000, 150_000)
FINAL_SCALE = 3  # of the final model's work, relative to a fold's
FOLD_COUNT = 5
NO_FOLD = -1
BLOCK_GAP_M = 10.0
RARE_ROCK_WEIGHTS = (4, 1, 2)  # the oversampling of gas, carbonate and coal
SYNTHETIC_ROW_WEIGHT = 2e-5  # measured rows sum to 1, so about 8% of the draws are synthetic
LOCAL_TREE_DRIFT = 0.2
FIRST_MEMBER = np.array([1.0, 0.0, 0.0])
# The local trees never outweigh the local ensemble, because they have no support outside the local rock.
CANDIDATE_WEIGHTS = np.array([(10 - a - b, a, b) for a in range(11) for b in range(min(a, 10 - a) + 1)]) / 10
SOFTMIN_TEMPERATURE = 0.05


def can_hold_out_wells(groups: NDArray) -> bool:
    """Return whether `MIN_FOLD_ROWS` rows remain without the largest group."""
    return bool(len(groups) - np.unique(groups, return_counts=True)[1].max() >= MIN_FOLD_ROWS)


def assign_folds(domains: list[NDArray], groups: NDArray, depth: NDArray) -> tuple[NDArray, NDArray]:
    """Return each row's test fold, and a (folds, rows) mask of the training rows.

    Each domain is split separately: by group, or else by depth block with a gap.

    >>> folds, in_training = assign_folds([np.arange(500)], groups=np.zeros(500), depth=np.arange(500.0))
    >>> np.flatnonzero(folds == 1)[[0, -1]].tolist(), np.flatnonzero(~in_training[1])[[0, -1]].tolist()
    ([100, 199], [90, 209])
    """
    folds, in_training = np.full(len(groups), NO_FOLD), np.ones((FOLD_COUNT, len(groups)), dtype=bool)
    for rows in domains:
        count = max(folds.max() + 1, 3) if folds.max() > NO_FOLD else FOLD_COUNT
        if can_hold_out_wells(groups[rows]):
            splitter = GroupKFold(min(count, len(set(groups[rows]))))
            for fold, (_, test) in enumerate(splitter.split(rows, groups=groups[rows])):
                folds[rows[test]], in_training[fold, rows[test]] = fold, False
            continue
        if len(np.unique(depth[rows])) < MIN_FOLD_ROWS:
            raise ValueError(f"Cross-validation needs {MIN_FOLD_ROWS} different depths. Is the index depth?")
        gap = min(BLOCK_GAP_M, np.subtract(*np.quantile(depth[rows], [0.75, 0.25])) / FOLD_COUNT)
        for fold, test in enumerate(np.array_split(rows[np.argsort(depth[rows], kind="stable")], count)):
            folds[test] = fold
            in_training[fold, rows] = (depth[rows] < depth[test[0]] - gap) | (
                depth[rows] > depth[test[-1]] + gap
            )
    return folds, in_training[: folds.max() + 1]


def has_enough_curves(features: NDArray) -> NDArray[np.bool_]:
    """Return whether each depth has two of gamma ray, density, neutron, a resistivity and DTC."""
    return is_present(features)[:, [*ft.ROCK_CURVES, DTC]].sum(axis=1) >= MIN_CURVES


def build_training_set(
    samples: Samples, target: NDArray, weight: NDArray, domains: list[NDArray], synthetic: SyntheticSamples
) -> TrainingSet:
    """Join the measured and synthetic rows. Each of `domains` gets the same total weight, and other rows none."""
    extra = np.nan_to_num(lithology.score_rare_rocks(samples.features)) @ RARE_ROCK_WEIGHTS
    weight = (weight + extra) * (1 + is_present(samples.features)[:, [ft.RHOB, ft.NPHI]].all(axis=1))
    weight[lithology.detect_evaporites(samples).detected] *= 0.02  # post-processing overrides them
    # Errors are correlated within a well, so a well's total weight grows as the square root of its length.
    weight /= np.sqrt(np.maximum(np.bincount(samples.well)[samples.well], len(samples.well) / 100))
    normalized = np.r_[np.zeros(len(weight)), np.full(len(synthetic.target), SYNTHETIC_ROW_WEIGHT)]
    for rows in domains:
        normalized[rows] = weight[rows] / weight[rows].sum() / len(domains)
    features = np.concatenate([samples.features, synthetic.features])
    target = np.r_[target, synthetic.target] - np.nan_to_num(features[:, DTC, POINT])
    return TrainingSet(features, target, normalized, np.pad(1 / (1 + extra), (0, len(synthetic.target))))


def choose_member_weights(errors: NDArray, wells: NDArray) -> NDArray:
    """Return the weights of the three members, from their held-out `errors` with shape (rows, 3).

    Candidates are averaged by a softmin of their mean RMSE over wells, which gets sharper with more wells.
    """
    squared = (errors @ CANDIDATE_WEIGHTS.T) ** 2
    losses = [np.sqrt(squared[wells == well].mean(axis=0)) for well in set(wells)]
    loss = np.mean(losses, axis=0) + 1e-9
    weights = softmax(-len(losses) * loss / loss.min() / SOFTMIN_TEMPERATURE) @ CANDIDATE_WEIGHTS
    weights[weights < 0.05] = 0  # not worth the time to evaluate
    return weights / weights.sum()


class SlownessModel:
    """Predicts ln(slowness), from the rows where `target` is finite. Given DTC, it fits the steadier ln(Vp/Vs).

    With enough rows in both domains, it `is_adapted`: it averages three members with weights chosen on the local
    rows. They are the ensemble with DOMAIN set to other, the same with DOMAIN set to local, and `LocalTrees`.
    """

    def __init__(
        self,
        samples: Samples,
        target: NDArray,
        weight: NDArray,
        groups: NDArray,
        synthetic: SyntheticSamples,
        augmenter: Augmenter,
    ) -> None:
        known, is_local = np.isfinite(target), samples.features[:, DOMAIN, POINT] > 0
        self.is_adapted = min((known & is_local).sum(), (known & ~is_local).sum()) >= MIN_ROWS
        self.is_local = is_local & self.is_adapted
        masks = [known & is_local, known & ~is_local] if self.is_adapted else [known]
        domains = [np.flatnonzero(mask) for mask in masks]
        self.by_well = can_hold_out_wells(groups[domains[0]])
        self.ignored_curves: NDArray = is_present(samples.features[known]).mean(axis=0) < MIN_CURVE_FRACTION
        self.ignored_curves[DOMAIN] = not self.is_adapted
        samples = samples._replace(features=mask_curves(samples.features, self.ignored_curves))
        synthetic = synthetic._replace(features=mask_curves(synthetic.features, self.ignored_curves))
        data = build_training_set(samples, target, weight, domains, synthetic)

        self.folds, in_training = assign_folds(domains, groups, samples.depth)
        in_training = np.hstack([in_training, in_training[:, synthetic.parent]]) & (data.weight > 0)
        subsets = dict(enumerate(in_training)) | {NO_FOLD: data.weight > 0}
        self._fit_members(data, subsets, domains[0], augmenter)
        self.detector = NoveltyDetector(samples.features[known], self.folds[known], synthetic.features)

        self.member_weights = dict.fromkeys(subsets, FIRST_MEMBER)
        if self.is_adapted:
            rows, errors = domains[0], np.zeros((len(domains[0]), 3))
            for fold in set(self.folds[rows]):
                test = data.take(rows[self.folds[rows] == fold])
                members = [self._predict_fold(test.features, fold, one, True)[0] for one in np.eye(3)]
                errors[self.folds[rows] == fold] = (members - test.target).T
            for fold in self.local_trees:  # a fold's own errors never influence its weights
                other = self.folds[rows] != fold
                self.member_weights[fold] = choose_member_weights(errors[other], groups[rows][other])

    def _fit_members(
        self, data: TrainingSet, subsets: dict, first_domain: NDArray, augmenter: Augmenter
    ) -> None:
        """Fit the trees and networks of each fold, to its share of one set of augmented samples."""
        self.trainer, self.trees, self.local_trees = NetworkTrainer(data.take(data.weight > 0)), {}, {}
        self.networks: dict[int, list] = {}
        count = np.clip(AUGMENTATION_FACTOR * data.effective_size, *SAMPLE_COUNT_RANGE)
        rows, features = augmenter.sample(data, count)
        X, y, rng = np.ascontiguousarray(self.trainer.standardize(features)), data.target[rows], augmenter.rng
        # With enough folds, the mean of their networks is as accurate as new networks fitted to every well.
        reuse = len(subsets) > 4 if self.is_adapted else self.by_well and len(subsets) > FOLD_COUNT
        for fold, in_training in subsets.items():
            kept, scale = np.flatnonzero(in_training[rows]), FINAL_SCALE if fold == NO_FOLD else 1
            self.trees[fold] = BoostedTrees(features[kept], y[kept], augmenter.generate_seed(), scale)
            if fold == NO_FOLD and reuse:
                self.networks[fold] = [networks[0] for networks in self.networks.values()]
            else:
                orders = [np.resize(rng.permutation(kept), count) for _ in range(scale)]
                self.networks[fold] = [self.trainer.train(X, y, order, rng) for order in orders]
        if self.is_adapted:
            local = data.take(first_domain)
            count = FINAL_SCALE * min(LocalTrees.max_samples, 5 * local.effective_size)
            rows, features = Augmenter(augmenter.generate_seed(), LOCAL_TREE_DRIFT).sample(local, count)
            for fold in [*np.unique(self.folds[first_domain]), NO_FOLD]:
                kept, scale = subsets[fold][first_domain[rows]], FINAL_SCALE if fold == NO_FOLD else 1
                seed = augmenter.generate_seed()
                self.local_trees[fold] = LocalTrees(features[kept], local.target[rows[kept]], seed, scale)

    def predict(self, samples: Samples, held_out: NDArray | None = None, use_trees: bool = True) -> NDArray:
        """Return the ensemble's prediction and the networks', as (2, depths); NaN with too few curves.

        `held_out` gives the training row of each sample, for an out-of-fold prediction. Without `use_trees`, only the
        networks' is valid.
        """
        features = mask_curves(samples.features, self.ignored_curves)
        predictions = np.full((2, len(features)), np.nan)
        usable = has_enough_curves(features) & (self.ignored_curves[DTC] | is_present(features)[:, DTC])
        is_local = np.ones(len(features), dtype=bool) if held_out is None else self.is_local[held_out]
        for local in (True, False):
            for fold, rows in self._group_by_fold(usable & (is_local == local), held_out):
                weights = self.member_weights[fold] if local else FIRST_MEMBER
                predictions[:, rows] = self._predict_fold(features[rows], fold, weights, use_trees)
        return predictions + np.nan_to_num(features[:, DTC, POINT])

    def _predict_fold(self, features: NDArray, fold: int, weights: NDArray, use_trees: bool) -> NDArray:
        predictions, features = np.zeros((2, len(features))), features.copy(order="F")
        # Trees cannot extrapolate, and there is little data in gas.
        tree_share = (1 - np.nan_to_num(lithology.score_gas(features))) * use_trees
        for domain, weight in zip((-1, 1), weights[:2] / (weights[:2].sum() or 1), strict=True):
            if weight:
                features[:, DOMAIN] = domain if self.is_adapted else np.nan
                networks = self.trainer.predict(self.networks[fold], features)
                trees = self.trees[fold].predict(features) if use_trees else networks
                predictions += weight * np.array([networks + tree_share / 2 * (trees - networks), networks])
        if weights[2] and use_trees:
            weight = weights[2] * tree_share if weights[:2].any() else 1
            predictions[0] += weight * (self.local_trees[fold].predict(features) - predictions[0])
        return predictions

    def score_novelty(self, samples: Samples, held_out: NDArray | None) -> NDArray:
        """Return `NoveltyDetector.score` for each depth that has a curve to compare."""
        features = mask_curves(samples.features, self.ignored_curves)
        novelty = np.full((2, len(features)), np.nan)
        usable = is_present(features)[:, ft.ROCK_CURVES].any(axis=1)
        for fold, rows in self._group_by_fold(usable, held_out):
            novelty[:, rows] = self.detector.score(features[rows], excluded_fold=fold)
        return novelty

    def _group_by_fold(self, rows: NDArray, held_out: NDArray | None) -> list[tuple[int, NDArray]]:
        folds = np.full(len(rows), NO_FOLD) if held_out is None else self.folds[held_out]
        return [(fold, rows & (folds == fold)) for fold in np.unique(folds[rows])]
