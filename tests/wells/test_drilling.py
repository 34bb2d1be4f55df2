import dataclasses

import numpy as np
import pandas as pd
import pytest

from utils.wells import Well, drilling, sources


def make_well(name):
    return Well(name, pd.DataFrame(), pd.DataFrame())


@pytest.fixture
def regulator(tmp_path, monkeypatch):
    """Invented tables with the regulator's headings."""
    rows = {
        "exploration_all": [("1/1-1", 100, 25, 2012), ("1/1-2", 0, 30, 2012), ("1/1-3", 90, 30, 2011)],
        "mud": [("1/1-1", *row) for row in [(900, 1.2), (500, 0), (700, 12.0), (2000, 1.4), (900, 1.3)]],
        "casing_and_lot": [
            ("1/1-1", 200, "CONDUCTOR", 0, "LOT"),
            ("1/1-1", 1000, "INTERM.", 1.7, "LOT"),
            ("1/1-1", 1500, "INTERM.", 1.6, "FIT"),
            ("1/1-1", 2010, "LINER", 1.4, "LOT"),
            ("1/1-1", 700, "PILOT HOLE", 1.3, "LOT"),
            ("1/1-1", 800, "          ", 0, " "),
            ("1/1-1", 2400, "OPEN HOLE ", 1.9, "LOT"),
            ("1/1-1", 2500, "OPEN HOLE ", 0, "LOT"),
            ("1/1-3 ", 400, "CONDUCTOR ", 0, "LOT"),
            ("1/1-3 ", 900, "          ", 1.6, "LOT "),
        ],
    }
    for name, columns in drilling.TABLES.items():
        pd.DataFrame(rows[name], columns=list(columns)).to_excel(tmp_path / f"wellbore_{name}.xlsx")
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    monkeypatch.setattr(sources, "fetch_role", lambda role: list(tmp_path.iterdir()))


def test_a_record_keeps_only_what_was_recorded(regulator):
    record = drilling.record(make_well("1/1-1"))
    assert (record.water_depth, record.rig_floor) == (100, 25)
    assert record.mud.to_dict() == {900: 1.25, 2000: 1.4}
    assert record.shoes.index.tolist() == [200, 1000, 1500, 2010]
    assert record.shoes["LEAK_OFF"].dropna().to_dict() == {1000: 1.7}
    assert record.shoes["INTEGRITY"].dropna().to_dict() == {1500: 1.6, 2010: 1.4}


def test_a_lot_before_2012_may_be_a_fit(regulator):
    assert drilling.record(make_well("1/1-3")).shoes["MAY_BE_FIT"].to_dict() == {400: False, 900: True}
    assert not drilling.record(make_well("1/1-1")).shoes["MAY_BE_FIT"].any()


def test_the_shoe_test_caps_the_fracture_gradient_down_to_the_next_shoe(regulator):
    depth = [1500.0, 100, 900, 1001, 1001, 1400, 1501, 1600, 3000]
    fracture = [1.9, 1.9, 1.9, 1.9, 1.9, 1.65, 1.9, np.nan, 1.9]
    window = pd.DataFrame({"COLLAPSE": 1.8, "FRACTURE": fracture, "FRACTURE_high": 2.0}, depth)
    capped = drilling.record(make_well("1/1-1")).cap_window(window)
    np.testing.assert_array_equal(capped["FRACTURE"], [1.7, 1.9, 1.9, 1.7, 1.7, 1.65, 1.6, np.nan, 1.4])
    assert capped["FRACTURE_high"].tolist() == [1.7, 2, 2, 1.7, 1.7, 1.7, 1.6, 1.6, 1.4]
    assert (capped["COLLAPSE"] == 1.8).all()
    pd.testing.assert_frame_equal(drilling.record(make_well("A-1")).cap_window(window), window)


def test_a_well_with_little_on_record(regulator):
    record = drilling.record(make_well("1/1-2"))
    assert np.isnan(record.water_depth)
    assert record.mud.empty
    assert record.beside_tests(pd.DataFrame({"GR": [1.0]})).empty


def test_a_test_is_set_beside_the_rock_below_its_shoe(regulator):
    record = drilling.record(make_well("1/1-1"))
    table = pd.DataFrame({"GR": [9.0, 1, 3, 9]}, index=[999.0, 1001, 1029, 1031])
    assert record.beside_tests(table).to_dict("index") == {1000: {"LEAK_OFF": 1.7, "GR": 2}}
    assert record.beside_tests(table.iloc[[0, 3]]).empty


@pytest.mark.parametrize(("name", "reason"), [("A-1", "not a Norwegian"), ("9/9-9", "no exploration well")])
def test_any_other_well_has_an_empty_record(regulator, name, reason):
    record = drilling.record(make_well(name))
    assert np.isnan([record.water_depth, record.rig_floor]).all()
    assert reason in record.origin


def test_a_data_directory_without_the_records_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    assert "workbook fetch" in drilling.record(make_well("1/1-1")).origin


def test_a_failed_download_is_tried_once(tmp_path, monkeypatch):
    calls = []

    def fail_download(role):
        calls.append(role)
        raise sources.WellsUnavailable("No connection.")

    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    monkeypatch.setattr(sources, "fetch_role", fail_download)
    assert all("No connection" in drilling.record(make_well(name)).origin for name in ("1/1-1", "1/1-2"))
    assert calls == ["drilling"]


def test_a_simulated_record_is_repeatable_and_never_given_to_a_well_from_a_file(simulated_field):
    well = simulated_field.training[0]
    first, second = drilling.record(well), drilling.record(well)
    pd.testing.assert_frame_equal(first.shoes, second.shoes)
    assert first.mud.max() < first.shoes["LEAK_OFF"].min()
    assert drilling.record(dataclasses.replace(well, report="Read from a file.")).shoes.empty


@pytest.mark.slow
def test_the_regulators_rig_floor_agrees_with_the_logs(real_field):
    for well in real_field.training:
        record, tvd = drilling.record(well), well.logs["TVD"].dropna()
        assert 70 < record.water_depth < 400
        assert (tvd.index - tvd).min() > record.rig_floor - 2
