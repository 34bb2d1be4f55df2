import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.wells.reading.dlis_writer import encode_dlis, encode_logical_file
from utils import wells
from utils.wells.reading import dlis, read_with_sources, source
from utils.workflow.export import encode_las

MAIN = {"TDEP|m": [100, 101, 102], "GR|gAPI": [50, 51, 52]}


@pytest.fixture
def read_frames(read_text):
    """Read a file with one logical file of these frames."""

    def read(*frames, parameters=(), **options):
        content = encode_dlis(encode_logical_file("A-1", *frames, parameters=parameters))
        return read_text(content, "a.DLIS", **options)

    return read


def test_descending_depth_in_tenths_of_an_inch(read_frames):
    frame = {
        "TDEP|0.1 in": np.int32([600120, 600060, 600000]),
        "RHOZ|kg/m3": np.float32([2500, -999.25, 2300]),
        "XS|us/m|Shear slowness": [500, 500, 400],
        "TEMP|degC|Mud, \N{DEGREE SIGN}C": [60, 60, 60],
    }
    well = read_frames(frame)
    assert (well.name, list(well.logs), list(well.extras), well.checks) == (
        "A-1",
        ["RHOB", "DTS"],
        ["TEMP"],
        (),
    )
    expected = [[1524, 2.3, 121.92], [1524.1524, np.nan, 152.4], [1524.3048, 2.5, 152.4]]
    assert_allclose(well.logs.reset_index(), expected)


def test_frames_are_joined_on_depth_without_resampling(read_frames):
    well = read_frames(MAIN, {"TDEP|cm": [10050, 10100], "DTCO|us/ft": [80, 81]})
    assert well.logs["GR"].dropna().to_dict() == {100: 50, 101: 51, 102: 52}
    assert well.logs["DTC"].dropna().to_dict() == {100.5: 80, 101: 81}


def test_single_and_double_precision_depths_match(read_frames):
    depth = [1524.1524, 1524.3048]
    well = read_frames({"MD|m": np.float32(depth), "GR": [50, 51]}, {"MD|m": depth, "RHOB": [2.3, 2.4]})
    assert_array_equal(well.logs, [[50, 2.3], [51, 2.4]])


def test_omitted_channels_and_frames_are_listed(read_frames):
    well = read_frames(
        MAIN | {"WF1": np.ones((3, 8))},
        {"TIME|ms": [0, 1], "RHOB|g/cm3": [2, 2]},
        {"TDEP|m": [100.1, 100.2], "TENS|lbf": [900, 901]},
        {"TDEP|m": [100, 101], "SP|mV": [-20, -21]},
    )
    assert (list(well.logs), list(well.logs.index), list(well.extras)) == (["GR"], [100, 101, 102], ["SP"])
    assert [name in check.text for name, check in zip(["WF1", "RHOB", "TENS"], well.checks, strict=True)] == [
        True
    ] * 3


def test_logical_files_are_grouped_by_well(read_text):
    files = [
        encode_logical_file("A-1", {"TDEP|m": [101, 102], "GR|gAPI": [61, 62]}),
        encode_logical_file("a-1", MAIN | {"TDEP|m": [100, 101, 102]}),
        encode_logical_file("", {"TDEP|m": [103, 104], "RHOB|g/cm3": [2.3, 2.4]}),
        encode_logical_file("B-2", MAIN),
    ]
    first, second = read_text(encode_dlis(*files), "a.dlis", reader=wells.read_all)
    assert (first.name, second.name) == ("A-1", "B-2")
    assert first.logs["GR"].dropna().tolist() == [50, 51, 52], "the main pass, not the repeat pass"
    assert first.logs["RHOB"].dropna().to_dict() == {103: 2.3, 104: 2.4}


def test_parameters_give_the_elevation_and_the_export_reads_back(read_frames, read_text):
    parameters = [("EKB", 100, "ft"), ("UWI", "100/01", "")]
    (reading,) = read_frames(
        MAIN | {"TVD|m": [100, 101, 102]}, parameters=parameters, reader=read_with_sources
    )
    assert (reading.elevation, reading.source.uwi) == (pytest.approx(30.48), "100/01")
    assert_allclose(reading.well.logs["TVD"], [69.52, 70.52, 71.52])
    assert_allclose(read_text(encode_las(reading), "b.las").logs, reading.well.logs)


def test_overrides_apply(read_frames):
    well = read_frames({"TDEP": [1000, 1001], "X1": [50, 51]}, curves={"GR": "X1"}, units={"DEPTH": "ft"})
    assert well.logs["GR"].iloc[:1].to_dict() == {304.8: 50}


@pytest.mark.parametrize("length", [40, 100, 300, -7])
def test_a_truncated_file_is_refused(read_text, length):
    with pytest.raises(wells.ReadError, match=r"^a\.dlis: .*or is damaged"):
        read_text(encode_dlis(encode_logical_file("A-1", MAIN))[:length], "a.dlis")


def test_a_crash_of_the_parser_is_a_refusal(read_frames, tmp_path, monkeypatch):
    (tmp_path / "crash.py").write_text("import os; os._exit(139)")
    monkeypatch.setattr(dlis, "WORKER", tmp_path / "crash.py")
    with pytest.raises(wells.ReadError, match="or is damaged"):
        read_frames(MAIN)


def test_a_file_indexed_only_by_time_is_refused(read_frames):
    with pytest.raises(wells.ReadError, match="no frame of curves against depth"):
        read_frames({"TIME|ms": [0, 1], "GR": [50, 51]})


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_VALUES"])
def test_size_limits(read_frames, monkeypatch, limit):
    monkeypatch.setattr(source, limit, 5)
    with pytest.raises(wells.ReadError, match="the limit is"):
        read_frames(MAIN)
