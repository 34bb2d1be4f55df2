"""Header values: the well's name, and the elevation that TVD is measured from."""

import pytest
from numpy.testing import assert_allclose

from utils.wells.reading import read_with_sources

TVD_ROWS = "1800 1780 50\n1801 1781 51"


@pytest.mark.parametrize(
    ("items", "elevation"),
    [
        ("EKB.M 818,0 : Kelly bushing", 818),
        ("EKB. 818.0m :", 818),
        ("EKB.818.0 :", 818),
        ("EKB. 2,000.0 ft :", 609.6),
        ("EKB.F 2 000 :", 609.6),
        ("EKB. 2000' :", 609.6),
        ("EKB.M 8.18E+02 :", 818),
        ("EKB. 818 m AMSL :", 818),
        ("EKB. 818 above sea level :", 818),
        ("EKB.M 818.0: Elevation: kelly bushing", 818),
        ("ELEV.M 818 : Elevation of KB", 818),
        ("ELEV.M 818 : KB elevation above sea level", 818),
        ("KB_ELEV.M 818 :", 818),
        ("EREF[1].M 818 :\nEREF[2].M 818 :", 818),
        ("EREF.M 812 :\nEKB.M 818 :", 812),
        ("EREF.M -999.25 :\nEKB.M 0 :\nEDF.M 817.7 :", 817.7),
        ("PDAT. GL :\nEPD.M 812 :\nAPD.M 6 :", 818),
        ("PDAT. Ground level :\nEGL.M 812 :\nAPD.M 6 :", 818),
        ("PDAT. MSL :\nAPD.M 30 :", 30),
        ("LMF. GL :\nEGL.M 812 :\nEKB.M 818 :", 812),
        ("EGL.M 812 :\nKB.M 6 : Kelly bushing above ground", 818),
        ("EKB.M 818 :\nEKB. :", 818),
        ("EKB. 2000 : Kelly bushing elevation (ft)", 609.6),
        ("EKB. 2000 :\nEGL.FT 1980 :", 609.6),
        ("EKB.M 6 m AGL :\nEGL.M 812 :", 818),
        ("EPD.M 812 :\nKB.M 6 : above P.D.", 818),
        ("KB.M 6 : KB height\nGL.M 812 :", None),
        ("EKB.M 130 : KB above seabed", None),
        ("LMF. MSL :\nEKB.M 25 :", None),
        ("LMF. Casing flange :\nEKB.M 818 :", None),
        ("APD.M 6 :", None),
        ("EGL.M 812 :", None),
        ("ELEV.M 812 : Ground level", None),
        ("ELEV.M 812 :", None),
        ("KB.M 6 : Kelly bushing above ground", None),
        ("EKB.FT 2,684 :", None),
        ("EKB.M 818 ft :", None),
        ("EKB.FATHOM 400 :", None),
        ("EKB.M unknown :", None),
        ("EKB[1].M 818 :\nEKB[2].M 830 :", None),
    ],
)
def test_tvd_from_the_rig_floor_needs_its_elevation(read_las, items, elevation):
    (reading,) = read_las("DEPT.M TVD.M GR.GAPI", TVD_ROWS, well=items, reader=read_with_sources)
    assert reading.elevation == pytest.approx(elevation)
    if elevation is None:
        assert list(reading.well.logs) == ["GR"] and "TVD" in reading.well.checks[0].text
    else:
        assert_allclose(reading.well.logs["TVD"].iloc[0], 1780 - elevation)


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        ("KB elevation: 818.0 m above sea level\nMD and TVD are measured from KB", 962),
        ("# Kelly bushing (ft) = 2000", 1170.4),
        ("RKB,818,m", 962),
        ("KB elevation: 2000 (ft)", 1170.4),
        ("KB: 2000\nElevations in feet", 1170.4),
        ("TVD is below mean sea level", 1780),
        ("TVD is measured from KB, which is above sea level", None),
        ("Ground level: 812 m", None),
        ("Exported logs", None),
    ],
)
def test_title_rows_can_give_the_datum(read_text, titles, expected):
    well = read_text(f"{titles}\nMD (m),TVD (m),GR\n{TVD_ROWS.replace(' ', ',')}")
    assert well.logs.iloc[0].get("TVD") == pytest.approx(expected)


def test_no_remedy_reads_a_rig_floor_tvd_as_subsea(read_las):
    (check,) = read_las("DEPT.M TVDKB.M GR.GAPI", TVD_ROWS).checks
    assert "EKB" in check.text and not check.remedies


@pytest.mark.parametrize(
    ("version", "lines"),
    [
        ("", "COMP. COMPANY : EXAMPLE OIL\nWELL. WELL : KITE 7"),
        ("VERS. 2.0 :", "WELL. WELL NAME : KITE 7"),
        ("VERS. 1.2 :", "WELL. KITE 7 : Name of well"),
        ("VERS. 1.2 :", "WELL. KITE 7 :"),
        ("VERS. 1.2 :", "WELL. KITE 7 : As on the permit\nCOMP. EXAMPLE OIL : COMPANY"),
        ("VERS. 1.2 :", "WELL. : KITE 7"),
        ("VERS. 1.2 :", "WELL. Bore title: KITE 7"),
        ("VERS. 2.0 :", "WELL. KITE 7 : Well name: as on permit"),
        ("VERS. 2.0 :", "WELL. KITE 7: Well name: as on permit"),
        ("VERS. 2.0 :", "WELL.KITE 7 :WELL"),
        ("VERS. 2.0 :", "WELL: KITE 7"),
        ("VERS. 2.0 :", "WELL. KITE 7 : WELL\n~Well\nWELL. : WELL"),
        ("VERS. 2.0 :", "WELL. : WELL\n~Well_Data\nWELL. KITE 7 : WELL"),
    ],
)
def test_well_name(read_text, version, lines):
    assert read_text(f"~V\n{version}\n~W\n{lines}\n~C\nDEPT.M :\nGR. :\n~A\n100 50", "a.las").name == "KITE 7"


@pytest.mark.parametrize("name", ["A:1", "A : 1", "WELL 1", "7"])
def test_unusual_well_names(read_las, name):
    assert read_las("DEPT.M GR.", "100 50", well=f"WELL. {name} : WELL").name == name


@pytest.mark.parametrize(
    "titles",
    [
        ("W", "CRV", "A"),
        ("Well_Data", "Curve", "A"),
        ("WELL_DATA", "Curve_Data", "Log_Data"),
        ("w", "c", "Data"),
    ],
)
def test_section_titles(read_text, titles):
    text = "~{}\nWELL. A-1 :\n~{}\nDEPT.M :\nGR. :\n~Comments\nNone\n~{}\n100 50".format(*titles)
    well = read_text(text, "a.las")
    assert (well.name, well.logs["GR"].to_dict()) == ("A-1", {100: 50})


@pytest.mark.parametrize("heading", ["TVD (mBSF)", "TVD (mBGL)"])
def test_tvd_from_the_sea_bed_or_the_ground_is_left_out(read_text, heading):
    well = read_text(f"KB: 25 m\nMD (m),{heading},GR\n{TVD_ROWS.replace(' ', ',')}")
    assert list(well.logs) == ["GR"] and "TVD" in well.checks[0].text
