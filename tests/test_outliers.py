"""Proxy labels, the selection of wells, the validation sets and the 25 demonstration points."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM

from utils import outliers
from utils.outliers import (
    FEATURE_SUBSETS,
    FIVE_LOGS,
    caliper_labels,
    good_coal,
    has_own_shallow_log,
    known_defects,
    validation_sets,
)
from utils.wells import Field
from utils.wells.hole import compute_enlargement

POINTS, IS_OUTLIER = outliers.demo_points()


@pytest.fixture(scope="module")
def well(simulated_field):
    return outliers.lesson_well(outliers.scorable_wells(simulated_field))


def drop_columns(well, *names):
    logs, extras = (table.drop(columns=list(names), errors="ignore") for table in (well.logs, well.extras))
    return replace(well, logs=logs, extras=extras)


def get_enlargement(samples, well):
    """Find each sample in the well by its readings."""
    return samples.merge(well.logs.assign(OVER=compute_enlargement(well.logs)), on=FEATURE_SUBSETS["FS4"])[
        "OVER"
    ]


def test_a_collapsed_missing_or_impossible_caliper_is_no_label():
    logs = pd.DataFrame({"CALI": [6.0, np.nan, 999.0, 8.5], "BS": 8.5})
    assert caliper_labels(logs).isna().tolist() == [True, True, True, False]


def test_labels_survive_the_loss_of_the_bit_size(well):
    assert (caliper_labels(drop_columns(well, "BS").logs) == caliper_labels(well.logs)).mean() > 0.99


def test_a_copied_or_absent_shallow_log_is_not_the_wells_own(well):
    assert has_own_shallow_log(well)
    assert not has_own_shallow_log(drop_columns(well, "RSHA"))
    assert not has_own_shallow_log(replace(well, logs=well.logs.assign(RSHA=well.logs["RMED"])))


def test_the_opening_interval_shows_a_washout_with_or_without_lithology(well):
    for version in (well, drop_columns(well, "LITHOLOGY")):
        top, base, beds = outliers.coal_and_washout(version)
        assert top < np.min([*beds.values()]) < np.max([*beds.values()]) < base
        assert caliper_labels(well.logs).loc[slice(*beds["washout"])].fillna(False).all()
        assert ("coal" in beds) == (version is well)


def test_resampling_keeps_blocks_whole_and_every_resample_scorable():
    is_bad = pd.Series(np.arange(100) < 3, index=np.arange(100.0))
    resamples = outliers.resample_stretches(is_bad, metres=10, times=200)
    assert len(resamples) == pytest.approx(200 * (1 - 0.9**10), rel=0.15)
    for rows in resamples:
        assert (np.diff(rows.reshape(10, 10)) == 1).all()
        assert is_bad.iloc[rows].any()


def test_a_field_with_no_caliper_is_refused_with_the_reason(well):
    with pytest.raises(ValueError, match="caliper"):
        outliers.scorable_wells(Field([], [], washout=[drop_columns(well, "CALI")]))


def test_sets_one_and_two_share_their_good_samples(well):
    noisy, bad_hole = (
        validation_sets(well, FEATURE_SUBSETS["FS4"], seed=3)["1, noise"],
        validation_sets(well, FEATURE_SUBSETS["FS4"], seed=3)["2, bad hole"],
    )
    pd.testing.assert_frame_equal(noisy.query("KIND == 'good'"), bad_hole.query("KIND == 'good'"))
    assert (noisy["KIND"] == "noise").sum() == 200
    assert not noisy.equals(validation_sets(well, FEATURE_SUBSETS["FS4"], seed=4)["1, noise"])


def test_the_bad_hole_set_follows_the_caliper_and_hides_it(well):
    table = validation_sets(well, FEATURE_SUBSETS["FS4"])["2, bad hole"]
    assert list(table) == ["GR", "RHOB", "DTC", "NPHI", "KIND"]
    assert get_enlargement(table.query("KIND == 'good'"), well).abs().max() <= 0.75
    assert get_enlargement(table.query("KIND == 'bad hole'"), well).min() > 4


def test_noise_in_resistivity_is_even_in_its_logarithm(well):
    table = validation_sets(well, [*FIVE_LOGS, "RSHA"])["1, noise"]
    good, noise = (np.log10(table.loc[table["KIND"] == kind, "RDEP"]) for kind in ("good", "noise"))
    assert (noise.median() - good.min()) / (good.max() - good.min()) == pytest.approx(0.5, abs=0.1)


def test_the_whole_well_set_counts_only_defects_in_the_features(well):
    table = known_defects(well, ["GR", "RHOB"])
    truth = well.extras.loc[table.index]
    assert (table.loc[truth["FAULT"] == "cycle skip", "KIND"] == "good").all()
    assert ((truth["FAULT"] == "bad hole") == (table["KIND"] == "bad hole")).all()


@pytest.mark.parametrize(
    ("build", "missing_column", "reason"),
    [
        (validation_sets, "NPHI", "no NPHI"),
        (validation_sets, "CALI", "lacks in-gauge"),
        (known_defects, "FAULT", "not known"),
    ],
)
def test_a_set_that_cannot_be_built_names_the_cause(well, build, missing_column, reason):
    with pytest.raises(ValueError, match=reason):
        build(drop_columns(well, missing_column), FIVE_LOGS)


def test_the_real_lesson_well_has_many_washouts_and_coal(real_field):
    well = outliers.lesson_well(outliers.scorable_wells(real_field))
    events = outliers.washouts(outliers.scored_labels(well))
    assert len(events) > 10
    assert events["samples"].max() < events["samples"].sum() / 4
    assert good_coal(well).sum() > 50


def test_the_real_sets_have_the_books_sizes(real_field):
    well = outliers.lesson_well(outliers.scorable_wells(real_field))
    assert validation_sets(well, FEATURE_SUBSETS["FS4"])["1, noise"]["KIND"].value_counts().to_dict() == {
        "good": 4037,
        "noise": 200,
    }
    mixed = validation_sets(well, FEATURE_SUBSETS["FS4"])["3, mixed"]["KIND"].value_counts().to_dict()
    assert mixed == {"good": 3 * 201 + 101, "noise": 40, "bad hole": 30}


def test_the_simulated_lesson_opens_on_a_washout_nearly_as_light_as_its_coal(simulated_field):
    well = outliers.lesson_well(outliers.scorable_wells(simulated_field))
    beds = outliers.coal_and_washout(well)[2]
    washout, coal = (well.logs["RHOB"].loc[slice(*beds[name])].median() for name in ("washout", "coal"))
    assert washout < min(1.85, coal + 0.3)


def count_tp_fp(detector):
    flag = detector.fit_predict(POINTS) == -1
    return (flag & IS_OUTLIER).sum(), (flag & ~IS_OUTLIER).sum()


@pytest.mark.parametrize("seed", range(6))
def test_a_contamination_of_a_tenth_makes_the_forest_worse(seed):
    parameters = {"n_estimators": 100, "max_samples": 10, "random_state": seed}
    assert count_tp_fp(IsolationForest(contamination="auto", **parameters)) == (5, 0)
    assert count_tp_fp(IsolationForest(contamination=0.1, **parameters)) == (3, 0)


def test_a_smaller_nu_makes_the_svm_better():
    before, after = (count_tp_fp(OneClassSVM(nu=nu, gamma=0.04)) for nu in (0.5, 0.2))
    assert before[0] == after[0] == 5
    assert before[1] >= 6
    assert after[1] <= 1  # one inlier lies on the boundary itself


def test_fewer_neighbours_make_lof_better():
    assert count_tp_fp(LocalOutlierFactor(n_neighbors=20, p=2)) == (0, 0)
    assert count_tp_fp(LocalOutlierFactor(n_neighbors=10, p=2)) == (5, 0)


def test_a_larger_eps_makes_dbscan_flag_nothing():
    assert count_tp_fp(DBSCAN(eps=0.5, min_samples=5)) == (5, 0)
    assert count_tp_fp(DBSCAN(eps=1, min_samples=5)) == (0, 0)
