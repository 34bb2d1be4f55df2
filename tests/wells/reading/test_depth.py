"""The unit of depth, and the sign, datum and unit of TVD."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from utils import wells
from utils.wells.checks import Override


def format_unlabelled_csv(top, step, decimals=4):
    return "DEPTH,GR\n" + "\n".join(f"{top + step * row:.{decimals}f},{50 + row % 7}" for row in range(200))


@pytest.mark.parametrize(("top", "step"), [(2800, 0.5), (9000, 0.5), (300, 0.1), (1200, 1)])
def test_depth_that_suits_both_units_is_refused_and_either_remedy_works(read_text, top, step):
    with pytest.raises(wells.ReadError, match="could be in metres or in feet") as caught:
        read_text(format_unlabelled_csv(top, step))
    tops = [
        read_text(format_unlabelled_csv(top, step), units={override.name: override.value}).logs.index[0]
        for override in caught.value.remedies
    ]
    assert_allclose(tops, [top, 0.3048 * top])


@pytest.mark.parametrize(
    ("top", "step", "decimals", "unit"),
    [
        (9000, 0.1524, 4, "m"),
        (900, 0.1524, 2, "m"),
        (900, 0.15, 2, "m"),
        (900, 0.328084, 3, "ft"),
        (17000, 0.5, 1, "ft"),
    ],
)
def test_the_step_or_the_depth_can_determine_the_unit(read_text, top, step, decimals, unit):
    well = read_text(format_unlabelled_csv(top, step, decimals))
    assert (well.depth_unit, well.checks) == (unit, ())
    assert_allclose(well.logs.index[0], top * {"m": 1, "ft": 0.3048}[unit])
    assert f"from {top}.0 to" in well.report


@pytest.mark.parametrize(
    "text",
    [
        "Depth unit: feet\nDEPTH,GR\n1000,50",
        "KB,82 ft\nX,456000 m\nDEPTH,GR\n1000,50",
        "ft,ohm.m\nDEPTH,RT\n1000,50",
        "DEPTH,GR\nBelow KB in feet,Total gamma\n1000,50",
        "DEPTH,TVD (ft),X (m),GR\n1000,990,456000,50",
        "WELL,DEPTH,DEPTH_UNIT,GR\nA,1000,ft,50",
        "DEPTH,DEPTH_M,GR\n1000,304.8,50",
        "Depth ('),GR\n1000,50",
        "Depth (ft below KB),GR\n1000,50",
        "Depth CSF-A (ft),GR\n1000,50",
        "Depth (ftUS),GR\n1000,50",
        "~W\nEKB.F 82 :\nX.M 456000 :\n~C\nDEPT. :\nGR. :\n~A\n1000 50",
        "~C\nDEPT. :\nGR. :\n~P\nDUNIT. FT : unit\n~A\n1000 50",
        "~C\nDEPT. : Depth in feet\nGR. :\n~A\n1000 50",
    ],
)
def test_the_rest_of_a_file_shows_that_depth_is_in_feet(read_text, text):
    assert_allclose(read_text(text, "a.las" if text[0] == "~" else "a.csv").logs.index, 304.8)


@pytest.mark.parametrize(
    "text",
    [
        "Block M\nDEPTH,GR\n1000,50",
        "DEPTH,TVD (m),GR\n1000,300,50",
        "~W\nTDL.M 1100 :\nEKB.F 82 :\n~C\nDEPT. :\nGR. :\n~A\n1000 50",
        "~W\nEKB.M :\n~C\nDEPT. :\nGR. :\n~A\n1000 50",
        "~W\nEKB.M 25 :\n~C\nDEPT. :\nGR. :\n~A\n17000 50",
        "~W\nSTRT.M 1 :\n~C\nTIME. :\nDEPT. :\nGR. :\n~A\n1 1000 50",
    ],
)
def test_what_is_no_evidence_of_the_unit(read_text, text):
    with pytest.raises(wells.ReadError, match="has no unit"):
        read_text(text, "a.las" if text[0] == "~" else "a.csv")


def test_a_hint_is_named_and_never_overrules_a_label(read_las):
    assert "is in m according to 'TDL M'" in read_las("DEPT. GR.", "3000 50", well="TDL.M 3100 :").report
    assert read_las("DEPT.M GR.", "1000 50", well="EKB.F 82 :").logs.index[0] == 1000


@pytest.mark.parametrize("unit", ["0.1 in", ".1 IN", "0.1in"])
def test_tenths_of_an_inch(read_text, unit):
    text = f"~W\nSTRT.{unit} 600000 :\n~C\nTDEP.{unit} : depth\nGR.GAPI :\n~A\n600000 50\n600060 51"
    assert_allclose(read_text(text, "a.las").logs.index, [1524, 1524.1524])


def test_no_remedy_makes_a_well_deeper_than_any(read_text):
    with pytest.raises(wells.ReadError) as caught:
        read_text(format_unlabelled_csv(600_000, 60))
    assert Override("units", "DEPTH", "0.1in") in caught.value.remedies
    assert Override("units", "DEPTH", "ft") not in caught.value.remedies


def test_a_log_against_time(read_las):
    file = {"columns": "TIME.S DEPT.FT GR.GAPI", "well": "STRT.S 0 :\nSTOP.S 20 :"}
    assert read_las(**file, data="0 5000 50\n10 5000.5 51\n20 5001 52").checks == ()
    with pytest.raises(wells.ReadError, match="indexed by time"):
        read_las(**file, data="\n".join(f"{second} 5000 {50 + second}" for second in range(20)))
    with pytest.raises(wells.ReadError, match="is in MS, so it is not a depth"):
        read_las("DEPT.MS GR.GAPI", "1000 50")


def test_a_log_against_vertical_depth_says_so(read_las):
    assert "no measured depth" in read_las("TVD.M GR.", "100 22").checks[0].text


@pytest.fixture
def read_tvd(read_las):
    """Read 40 rows from 3,000 down, with a column for each (heading, first value, change for each unit of depth)."""

    def read(*columns, depth="DEPT.M", **options):
        rows = [[3000 + row, *(top + slope * row for _, top, slope in columns), 50] for row in range(40)]
        curves = " ".join([depth, *(heading for heading, *_ in columns), "GR.GAPI"])
        return read_las(curves, "\n".join(" ".join(map(str, row)) for row in rows), **options)

    return read


@pytest.mark.parametrize(
    ("columns", "options", "top"),
    [
        ([("TVDSS.M", -2000, 0.04)], {}, 2000),
        ([("TVDSS.M", -2000, -0.04)], {}, 2000),
        ([("TVDSS.M", 2000, -0.04)], {}, 2000),
        ([("TVDSS.M", -2900, -1)], {}, 2900),
        ([("TVDSS.M", 200, -0.9)], {}, -200),
        ([("TVDSS.M", -200, 0.9)], {}, -200),
        ([("TVDSS.M", -600, 0.02)], {"well": "EKB.M 30 :"}, 600),
        ([("Z_LOC.", -600, 0.02)], {}, 600),
        ([("TVDSS.FT", -9000, -3)], {}, 2743.2),
        ([("TVD.M", 3000, 1), ("TVDSS.M", 1400, 1)], {}, 1400),
        ([("TVDRKB.M", 2800, 0.8)], {"well": "EKB.FT 1000 :"}, 2495.2),
        ([("TVD.M", 3000, 1)], {"well": "EREF.M 1600 :"}, 1400),
        ([("TVD.M", 1400, 1)], {"well": "EREF.M 1600 :"}, 1400),
        ([("TVDSS.", 2900, 0.9)], {}, 2900),
        ([("TVDMSL.M", 2920, 1)], {"depth": "DEPT.FT"}, 890.016),
        ([("TVDSS.", 890, 0.3048)], {"depth": "DEPT.FT"}, 890),
        ([("TVDSS.", 9000, 3)], {}, 2743.2),
    ],
)
def test_tvd_is_in_metres_below_sea_level(read_tvd, columns, options, top):
    well = read_tvd(*columns, **options)
    assert_allclose(well.logs["TVD"].iloc[0], top)
    assert well.checks == ()


@pytest.mark.parametrize(
    ("column", "options", "reason"),
    [
        (("TVDSS.M", -600, 0.02), {}, "above or below sea level"),
        (("TVD.M", 2900, 1), {}, "from sea level or from the rig floor"),
        (("TVD.M", 2500, 0.5), {"well": "EKB.M 30 :"}, "from sea level or from the rig floor"),
        (("TVD.M", 1300, 0.5), {"well": "EKB.M 900 :"}, "from sea level or from the rig floor"),
        (("TVDSS.FT", 890, 0.3048), {"depth": "DEPT.FT"}, "could be in ft or m"),
    ],
)
def test_a_tvd_that_is_ambiguous_is_left_out_until_a_remedy_is_taken(read_tvd, column, options, reason):
    well = read_tvd(column, **options)
    (check,) = well.checks
    assert reason in check.text and check.remedies and list(well.logs) == ["GR"]
    for override in check.remedies:
        assert np.isfinite(
            read_tvd(column, **options, **{override.option: {override.name: override.value}}).logs["TVD"]
        ).all()
