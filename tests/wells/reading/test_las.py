import lasio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from utils import wells

THREE = "DEPT.M GR.GAPI RHOB.G/C3"
ROWS = [[50, 2.3], [60, 2.4], [70, 2.5]]


@pytest.mark.parametrize(
    "data",
    [
        "100 50 2.3\n101 60 2.4\n102 70 2.5",
        "100\t50\t2.3\r\n101\t60\t2.4\r\n102\t70\t2.5\r\n\x1a",
        "# names\n100 50 2.3\n\n101 60 2.4\n102 70 2.5\n~Other\nafterword",
        "100,0 50,0 2,300\n101,0 60,0 2,400\n102,0 70,0 2,500",
        "100 50,0 2,3\n101 60,0 2,4\n102 70,0 2,5",
        "100,50,2.3\n101,60,2.4\n102,70,2.5",
        "100, 50, 2.3\n101, 60, 2.4\n102, 70, 2.5",
        "100;50;2,3\n101;60;2,4\n102;70;2,5",
        "102 70 2.5\n101 60 2.4\n100 50 2.3",
        "1.0D+02 50 2.3\n101 60 2.4\n102 70 2.5",
        "100\n50 2.3\n101\n60 2.4\n102\n70 2.5",
    ],
)
def test_ways_of_writing_the_same_rows(read_las, data):
    well = read_las(THREE, data)
    assert_array_equal(well.logs, ROWS)
    assert list(well.logs.index) == [100, 101, 102]


@pytest.mark.parametrize("per_line", [1, 2, 3])
@pytest.mark.parametrize("depth_alone", [True, False])
def test_wrapped_readings_are_never_read_as_depth(read_las, per_line, depth_alone):
    lines = []
    for depth in (100, 101, 102):
        cells = [depth, 50, 2.3, 0.2, 80, 9]
        lines += [[cells.pop(0)]] if depth_alone else []
        lines += [cells[start : start + per_line] for start in range(0, len(cells), per_line)]
    data = "\n".join(" ".join(map(str, line)) for line in lines)
    well = read_las(f"{THREE} NPHI.V/V DT.US/F CALI.IN", data, wrap="YES")
    assert list(well.logs.index) == [100, 101, 102]
    assert well.logs.drop_duplicates().to_numpy().tolist() == [[50, 2.3, 0.2, 9, 80]]


def test_a_wrapped_row_that_lacks_a_value_is_refused(read_las):
    with pytest.raises(wells.ReadError, match="starts at line 14"):
        read_las(THREE, "100\n50 2.3\n101\n60\n102\n70 2.5\n103\n80 2.6", wrap="YES")


def test_a_short_and_a_long_row_shift_nothing(read_las):
    well = read_las(THREE, "100 50 2.3\n100.5 2.35\n101 60 2.4\n101.5 65 2.45 7\n102 70 2.5")
    assert_array_equal(well.logs, ROWS)
    assert "line 13 has 2, line 15 has 4" in well.report


@pytest.mark.parametrize("data", ["100 50\n101 60\n102 70", "100 50 2.3 1\n101 60 2.4 1\n102 70 2.5 1"])
def test_data_that_do_not_match_the_curve_section_are_refused(read_las, data):
    with pytest.raises(wells.ReadError, match="each of the 3 columns"):
        read_las(THREE, data)


def test_numbers_that_touch_are_separated(read_las):
    assert_array_equal(read_las(THREE, "100 50.0-999.25\n101 60 2.4").logs["RHOB"], [np.nan, 2.4])


@pytest.mark.parametrize("zone", ['"Upper Sand"', "Upper Sand"])
def test_a_text_column_leaves_the_others_numbers(read_las, zone):
    well = read_las("DEPT.M ZONE. GR.GAPI", f"100 {zone} 50\n101 Shale -999.25\n102 -999.25 70")
    assert_array_equal(well.logs["GR"], [50, np.nan, 70])
    assert well.extras["ZONE"].dropna().tolist() == ["Upper Sand", "Shale"]


@pytest.mark.parametrize("word", ["ERR", "1.#QNAN", "*****"])
def test_text_among_readings_is_skipped_and_reported(read_las, word):
    well = read_las(THREE, f"100 50 2.3 # first\n101 60 {word}")
    assert_array_equal(well.logs["RHOB"], [2.3, np.nan])
    assert f"{word!r} in data row 2" in well.report


@pytest.mark.parametrize(
    "null", ["-999", "-999.25", "-9999", "-999.99", "-999.3", "1e30", "inf", "9999", "-99"]
)
def test_nulls_that_the_header_does_not_declare(read_las, null):
    well = read_las(THREE, f"100 50 2.3\n101 {null} {null}\n102 70 2.5", null="-1")
    assert well.logs.count().tolist() == [2, 2]
    assert "undeclared null" in well.report


@pytest.mark.parametrize("null", ["-999.25", "999.25"])
def test_a_real_depth_of_999_25_is_kept(read_las, null):
    well = read_las(THREE, "999 50 2.3\n999.25 60 2.4\n999.5 70 2.5\n-999.25 1 2", null=null)
    assert list(well.logs.index) == [999, 999.25, 999.5]
    assert "1 row with no depth" in well.report


def test_possible_and_impossible_readings_are_both_left_alone(read_las):
    well = read_las("DEPT.M ILD.OHMM RHOB.G/C3", "100 999.25 2.3\n101 9999 0.2\n102 3 2.4")
    assert well.logs.to_numpy().tolist() == [[2.3, 999.25], [0.2, 9999], [2.4, 3]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_encodings(read_las, encoding):
    well = read_las("DEPT.M DT.µs/m", "100 200", well=" WELL. Brønn ½ : WELL", encoding=encoding)
    assert well.name == "Brønn ½"
    assert_allclose(well.logs["DTC"], 60.96)


def test_version_1_2_has_the_name_after_the_colon(read_text):
    text = "~V\nVERS. 1.2:\n~W\nSTRT.F 100:\nWELL. WELL: 007\n~C\nDEPT. :\nGR. :\n~A\n100 50"
    well = read_text(text, "a.LAS")
    assert (well.name, well.logs.index[0]) == ("007", 30.48)


def test_depth_need_not_come_first(read_las):
    assert list(read_las("TIME.S DEPT.M GR.GAPI", "12:00 100 50\n12:01 101 60").logs.index) == [100, 101]


@pytest.mark.parametrize(
    "names",
    [
        "~A DEPT DT GR",
        "~A Depth DT GR",
        "~A\n# DEPT DT GR",
        "~A\nDEPT DT GR",
        "~A\nDEPT(m),DT,GR",
        "#DEPT DT GR\n~ASCII",
    ],
)
def test_columns_are_read_as_they_are_headed(read_text, names):
    well = read_text(f"~C\nDEPT.M :\nGR.GAPI :\nDT.US/F :\n{names}\n100 85 60", "a.las")
    assert well.logs.iloc[0].to_dict() == {"GR": 60, "DTC": 85} and not well.checks


def test_a_file_that_is_truncated_is_reported(read_las):
    assert "Is the file complete?" in read_las(THREE, "100 50 2.3\n101 60 2.4", well=" STOP.M 200 :").report


@pytest.mark.parametrize("start", ["100", "100.01"])
def test_depth_units_that_disagree_are_refused_until_one_is_chosen(read_las, start):
    file = {"columns": THREE, "data": "100 50 2.3\n101 60 2.4", "well": f" STRT.F {start} :"}
    with pytest.raises(wells.ReadError, match="M in the curve section but F in STRT"):
        read_las(**file)
    assert read_las(**file, units={"DEPTH": "ft"}).logs.index[0] == 30.48


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Dear all, the logs follow.", "no ~Curve section"),
        ("~C\nDEPT.M :\nGR. :\nDT. :\nX. :\nY. :\n~A DEPT DT A GR B\n1 2 3 4 5", "Correct whichever"),
        ("~C\nDEPT.M :\nGR. :\n~A\n# none\n", "no data"),
        ("~C\nTIME.S :\nGR. :\n~A\n1 2", "no depth column"),
        ("~C\nDEPT.M :\nGR. :\n~A\n1 2\n~C\nDEPT.M :\n~A\n1", "second ~A"),
        (b"LASF\x00\x81\x8d\xff\xfe", "Is it a LAS file"),
    ],
)
def test_files_that_cannot_be_read_name_the_cause(read_text, text, cause):
    with pytest.raises(wells.ReadError, match=f"^a.las: .*{cause}"):
        read_text(text, "a.las")


def test_real_las_files_agree_with_lasio(real_data):
    path = real_data / "poseidon" / "Poseidon1Decim.LAS"
    well, expected = wells.read(path), lasio.read(path)
    assert_array_equal(well.logs.index, expected["DEPT"])
    assert_array_equal(well.logs["RHOB"], expected["HROM"])
    assert_allclose(well.logs["NPHI"], expected["NPHI"] / 100)
