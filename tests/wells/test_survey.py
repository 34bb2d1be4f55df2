import numpy as np
import pytest
from numpy.testing import assert_allclose

from utils.wells import ReadError
from utils.wells.survey import compute_tvdss, read_surveys

# Vertical to 1000, then a quarter circle over 900, then horizontal.
STATIONS = "0,0,0\n1000,0,360\n1450,45,80\n1900,90,80\n2500,90,80\n"
RADIUS = 1800 / np.pi
DEPTH = np.array([500.0, 1100, 1700, 2400])
TVD = np.array([500, *(1000 + RADIUS * np.sin([100 / RADIUS, 700 / RADIUS])), 1000 + RADIUS])


@pytest.fixture
def compute_from_text(tmp_path):
    def compute_depths(text, depth=DEPTH, unit="m", elevation=None):
        (tmp_path / "a.dev").write_text(text, encoding="utf-8")
        return compute_tvdss(read_surveys(tmp_path / "a.dev")[0], depth, unit, elevation)[0]

    return compute_depths


@pytest.mark.parametrize(
    ("text", "log_elevation"),
    [
        ("md,inc,azi\n" + STATIONS, 25),
        ("# KB: 0\nmd,inc,azi\n" + STATIONS, 25),
        ("# KB elevation: 25 m\nMD (m),Inclination (°),Azimuth (deg)\n" + STATIONS, 40),
        ("RT elevation (ft),82.021\nGround elevation,12\nMD,INCL,AZIM\nm,deg,deg\n" + STATIONS, None),
        ("MD;Inc;Az\n1900;90;80\n2500;90;80\n1450;45,0;80\n1000;0;\n1000;0;\n", 25),
        ("MD,INC,AZI,Z\n0,0,0,25\n1000,0,0,-975\n1900,90,80,-1548\n2500,90,80,-1548", None),
        ("MD,INC (rad),AZI (rad)\n1000,0,0\n1900,1.5707963,1\n2500,1.5707963,1", 25),
        (
            "# WELL TRACE FROM PETREL\n# DEFINITIVE SURVEY: MD Incl Azim survey 2\n"
            "# WELL DATUM (KB, Kelly bushing, from MSL): 25.000 (m)\n#=====\n MD INCL AZIM_GN\n#=====\n"
            + STATIONS.replace(",", "  "),
            None,
        ),
    ],
)
def test_layouts_give_the_analytic_arc(compute_from_text, text, log_elevation):
    assert_allclose(compute_from_text(text, elevation=log_elevation), TVD - 25, atol=1e-3)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("KB elevation: 0 m", 0),
        ("WELL KB: 100 (ft)", 30.48),
        ("Datum elevation (ft): 100", 30.48),
        ('"RKB = 26,4 m"', 26.4),
    ],
)
def test_datum_is_read_from_a_title(compute_from_text, title, expected):
    assert_allclose(compute_from_text(f"{title}\nmd,inc,azi\n{STATIONS}"), TVD - expected)


def test_depths_without_a_unit_are_in_that_of_the_log(compute_from_text):
    assert_allclose(compute_from_text("md,inc,azi\n" + STATIONS, DEPTH * 0.3048, "ft", 25), TVD * 0.3048 - 25)


def test_partial_survey_is_tied_in_by_its_tvd_and_blank_beyond_its_stations(compute_from_text):
    text = "MD,INC,AZI,TVD,TVDSS\n2000,60,10,1500,1470\n2100,60,10,1550,1520"
    actual = compute_from_text(text, np.array([1999.0, 2050, 2120, 2200]))
    assert_allclose(actual, [np.nan, 1495, 1530, np.nan])


@pytest.mark.parametrize("change", [0, 1e-12, 1e-9, 1e-6, 1e-4])
def test_nearly_straight_segment_is_accurate(compute_from_text, change):
    text = f"MD,INC,AZI,TVD\n1000,60,33,900\n2000,{60 + change},{33 + change},1400"
    depth = np.linspace(1000, 2000, 7)
    assert_allclose(compute_from_text(text, depth, elevation=10), 890 + (depth - 1000) / 2, atol=0.01)


@pytest.mark.parametrize(
    ("text", "elevation", "expected"),
    [
        ("md,inc,azi\n" + STATIONS, None, "how far above sea level"),
        ("# Datum: WGS 84\n# KB above ground: 6 m\nmd,inc,azi\n" + STATIONS, None, "how far above sea level"),
        ("md,inc,azi\n2000,60,10\n2400,60,10", 25, "already deviated"),
        ("md,inc,azi\n0,0,0\n7900,10,10", 25, "has no unit"),
        ("md,inc,azi\n0,0,0\n100,200,10", 25, "row 3"),
        ("md,inc,azi\n0,0,0\n100,2,10\n100,3,10", 25, "row 4"),
        ("md,inc,azi\n0,0,0", 25, "fewer than two"),
        (STATIONS, 25, "MD, INC, AZI"),
    ],
)
def test_ambiguous_survey_is_refused(compute_from_text, text, elevation, expected):
    with pytest.raises(ReadError, match=expected):
        compute_from_text(text, elevation=elevation)


def test_inclination_in_an_unknown_unit_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("md,inc (gon),azi\n0,0,0\n1000,10,45")
    with pytest.raises(ReadError, match="unknown unit 'gon'"):
        compute_tvdss(read_surveys(tmp_path / "a.csv")[0], np.array([300.0]), "m", 25)
