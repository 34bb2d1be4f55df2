import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from utils.engines.sonic import features as ft
from utils.engines.sonic import kriging, slowness_model, synthetic_samples
from utils.engines.sonic.preprocessing import select_targets, standardize_logs
from utils.engines.sonic.regressors import BoostedTrees
from utils.engines.sonic.splicing import compute_moduli
from utils.wells.rock_physics import dynamic_moduli


def test_every_row_is_tested_once_and_never_with_its_own_group_in_training():
    groups = np.repeat(np.arange(9), 60)
    domains = [np.arange(120), np.arange(120, 540)]
    folds, in_training = slowness_model.assign_folds(domains, groups, depth=np.tile(np.arange(60.0), 9))
    assert folds.min() == 0 and folds[0] != folds[60]
    for fold, rows in enumerate(in_training):
        assert set(groups[rows]) == set(groups) - set(groups[folds == fold])


def test_depth_blocks_keep_a_gap_even_from_a_sidetrack():
    depth = np.tile(np.arange(0, 400, 0.5), 2)
    folds, in_training = slowness_model.assign_folds([np.arange(len(depth))], np.zeros(len(depth)), depth)
    for fold, rows in enumerate(in_training):
        assert np.abs(depth[rows, None] - depth[folds == fold]).min() > slowness_model.BLOCK_GAP_M


@pytest.mark.parametrize(("biases", "expected"), [([0.3, 0, 0.3], [0, 1, 0]), ([0, 0.3, 0.3], [1, 0, 0])])
def test_the_member_with_the_least_held_out_error_gets_the_weight(biases, expected):
    errors = np.random.default_rng(0).normal(0, 0.02, (300, 3)) + biases
    weights = slowness_model.choose_member_weights(errors, np.arange(300) % 3)
    assert weights == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(("range_m", "low", "high"), [(0.5, 0.0, 0.25), (100.0, 0.6, 1.0)])
def test_held_out_residuals_set_how_far_a_tie_reaches(range_m, low, high):
    decay, depth = np.exp(-0.5 / range_m), np.arange(40_000) * 0.5
    scores = lfilter([np.sqrt(1 - decay**2)], [1, -decay], np.random.default_rng(0).normal(size=len(depth)))
    covariance = kriging.fit_covariance(ft.Samples(None, depth, 0 * depth), 0 * depth, scores)
    mean, _ = kriging.krige(np.c_[[0.0, 20.0], [0, 0]], np.array([1.0, np.nan]), covariance)
    assert low <= mean[1] <= high


def test_a_very_short_second_well_is_not_enough_to_hold_out_the_first():
    assert not slowness_model.can_hold_out_wells(np.repeat([0, 1], [1000, 10]))


def test_shear_between_impossible_picks_is_distrusted_but_dtc_is_kept():
    rng = np.random.default_rng(0)
    logs = pd.DataFrame(
        {"DTC": rng.normal(100, 2, 600), "DTS": rng.normal(200, 4, 600)}, np.arange(600) * 0.15
    )
    logs.iloc[200:400:4, 1] = 105.0
    trusted = pd.DataFrame(select_targets(logs), logs.index, logs.columns)
    assert trusted["DTS"].iloc[200:400].isna().all() and trusted["DTC"].iloc[201:400:4].notna().all()
    assert trusted.iloc[:150].equals(logs.iloc[:150])


@pytest.fixture(scope="module")
def features(simulated_field):
    return ft.compute_features(standardize_logs(simulated_field.training[1].logs[::5]).dropna(subset="DTC"))


def test_the_trees_never_make_more_neutron_porosity_faster(features):
    backwards = -features[:, ft.DTC, ft.POINT]
    features = ft.mask_curves(features, np.isin(np.arange(len(ft.INPUTS)), [ft.DTC, ft.RHOB]))
    trees = BoostedTrees(features, backwards, seed=0)
    more = features.copy()
    more[:, ft.NPHI] += 0.1
    assert (trees.predict(more) >= trees.predict(features)).all()


def test_synthetic_gas_is_lighter_and_more_resistive_than_its_wet_sand_with_a_lower_vp_vs(features):
    rows = synthetic_samples.simulate_gas_sand(features, np.random.default_rng(0))
    kept = np.isfinite(rows.target)
    gas, wet = rows.features[kept, :, ft.BED], features[rows.parent[kept], :, ft.BED]
    assert kept.sum() > 100
    assert (gas < wet)[:, [ft.RHOB, ft.NPHI]].all() and (gas > wet)[:, ft.RDEP].all()
    assert np.median((gas - wet)[:, ft.DTC]) > 0.03
    vp_vs = np.exp(rows.target - rows.features[:, ft.DTC, ft.POINT])[kept]
    assert 1.49 < vp_vs.min() < vp_vs.max() < 1.8


@pytest.mark.parametrize("correlation", [0.0, 0.7, 0.95])
@pytest.mark.parametrize("measured_dtc", [np.nan, 100.0])
def test_joint_intervals_hold_nine_tenths_of_simulated_errors(correlation, measured_dtc):
    spreads = np.array([0.04, 0.08])
    ends = {"_low": -1.645, "": 0, "_high": 1.645}
    synthetic = pd.DataFrame({"DTC": [100.0], "DTS": 210.0})
    synthetic = pd.concat(
        [(synthetic * np.exp(z * spreads)).add_suffix(end) for end, z in ends.items()], axis=1
    )
    if not np.isnan(measured_dtc):
        synthetic[["DTC_low", "DTC_high"]] = measured_dtc
    bands = compute_moduli(synthetic.assign(DTS_source="synthetic"), np.array([2.4]), correlation).iloc[0]

    errors = np.random.default_rng(0).multivariate_normal(
        [0, 0], [[1, correlation], [correlation, 1]], 20_000
    )
    dtc, dts = ([100, 210] * np.exp(errors * spreads * [np.isnan(measured_dtc), 1])).T
    for name, actual in dynamic_moduli(dtc, dts, 2.4).items():
        assert actual.between(bands[f"{name}_low"], bands[f"{name}_high"]).mean() == pytest.approx(
            0.9, abs=0.02
        )
