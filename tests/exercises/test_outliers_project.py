"""Chapter 1's project keeps its answers from the audit, and cannot be won by ties or by flagging everything."""

import numpy as np
import pandas as pd
import pytest

from utils import outliers
from utils.exercises import outliers_project


@pytest.fixture(scope="module")
def tables(simulated_field):
    return outliers_project.split_wells(simulated_field.washout)


def test_an_audit_sees_neither_its_own_answers_nor_a_held_out_well(tables):
    practice, held_out = tables
    calls = []

    def record_call(logs, examples):
        calls.append(
            (list(logs), {name for name, table in examples.items() if table.index.equals(logs.index)})
        )
        assert not examples.keys() & held_out.keys()
        return logs["GR"]

    outliers_project.flat_clue.check(lambda logs: record_call(logs, {}), practice)
    outliers_project.deliver.check(record_call, practice)
    assert calls == [(outliers.FIVE_LOGS, set())] * 2 * len(practice)


@pytest.mark.parametrize("value", [1.0, np.nan, np.inf])
def test_suspecting_everything_alike_flags_nothing(tables, value):
    table = next(iter(tables[0].values()))
    assert not outliers_project.flag_top_scores(np.full(len(table), value), table).any()


def test_a_ranking_is_matched_by_depth_and_reaches_the_false_positive_rate(tables):
    table = next(iter(tables[0].values()))
    flag = outliers_project.flag_top_scores(table["NPHI"].sort_values(), table)
    pd.testing.assert_series_equal(flag, outliers_project.flag_top_scores(table["NPHI"].tolist(), table))
    assert flag[table["KIND"] == "sound"].mean() == pytest.approx(
        outliers_project.FALSE_POSITIVE_RATE, abs=0.001
    )


def test_an_audit_that_reads_the_practice_wells_is_refused_as_leakage(tables):
    scope = {"practice": tables[0], "audit": outliers_project.audit}
    result = outliers_project.deliver.check(eval("lambda logs, _: audit(logs, practice)", scope), tables[0])
    assert not result.passed
    assert "data leakage" in result.message


def test_memorised_labels_fail_on_the_unseen_well(tables):
    labels = pd.concat(tables[0].values()).groupby("GR")["KIND"].first().isin(outliers_project.DEFECTS)
    result = outliers_project.deliver.check(lambda logs, _: logs["GR"].map(labels).astype(float), tables[0])
    assert "not on a new well" in result.message


def test_too_few_wells_are_refused(simulated_field):
    with pytest.raises(ValueError, match="three wells"):
        outliers_project.split_wells(simulated_field.washout[:2])
