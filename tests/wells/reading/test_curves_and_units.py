import numpy as np
import pytest
from numpy.testing import assert_allclose

from utils import wells
from utils.wells.reading.mnemonics import MNEMONICS


def format_column(*values):
    return "\n".join(f"{100 + row} {value}" for row, value in enumerate(values))


def test_no_name_stands_for_two_curves():
    names = " ".join(MNEMONICS.values()).replace("|", "").split()
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("heading", "raw", "curve", "value"),
    [
        ("dtco.us/m", 300, "DTC", 91.44),
        ("Dt.[USEC/FT]", 90, "DTC", 90),
        ("VP.M/S", 3048, "DTC", 100),
        ("VP.", 3.048, "DTC", 100),
        ("VP.", 12500, "DTC", 80),
        ("VS.", 500, "DTS", 609.6),
        ("DT.FT/S", 10000, "DTC", 100),
        ("DT.", 3048, "DTC", 100),
        ("DT.", 300, "DTC", 91.44),
        ("DT.US/F", 300, "DTC", 91.44),
        ("DT.US/M", 80, "DTC", 80),
        ("DT.US/F", 4000, "DTC", 76.2),
        ("ZDEN.K/M3", 2450, "RHOB", 2.45),
        ("RHOZ.G/CC", 2450, "RHOB", 2.45),
        ("RHOB.KG/M3", 2.45, "RHOB", 2.45),
        ("RHOB_2.", 2450, "RHOB", 2.45),
        ("HDRA.", -20, "DRHO", -0.02),
        ("TNPH.PU", 25, "NPHI", 0.25),
        ("CNC.V/V", 25, "NPHI", 0.25),
        ("NPHI.%", 0.6, "NPHI", 0.006),
        ("RHOB.LB/FT3", 150, "RHOB", 2.40276951),
        ("RHOB.LB/GAL", 20, "RHOB", 2.39652855),
        ("DT.MS/FT", 0.08, "DTC", 80),
        ("DT.ms/m", 0.25, "DTC", 76.2),
        ("DTS.s/km", 0.5, "DTS", 152.4),
        ("VP.KFT/S", 12.5, "DTC", 80),
        ("ILD.OHM.FT", 10, "RDEP", 3.048),
        ("ILD.ohm-cm", 500, "RDEP", 5),
        ("CALI.", 12.4, "CALI", 12.4),
        ("BS.", 21.59, "BS", 8.5),
        ("BS.", 26, "BS", 26),
        ("NPHI.%", 1.5, "NPHI", 0.015),
        ("NPHI.V/V", 0.002, "NPHI", 0.002),
        ("HCAL.MM", 254, "CALI", 10),
        ("CALI.IN", 254, "CALI", 10),
        ("CALI.CM", 25.4, "CALI", 10),
        ("BIT.", 215.9, "BS", 8.5),
        ("CILD.MMHO/M", 500, "RDEP", 2),
        ("Raw:DT.US/M", 170, "DTC", 51.816),
        ("RDEP.S/M", 0.5, "RDEP", 2),
        ("TVDSS.FT", 300, "TVD", 91.44),
    ],
)
def test_names_and_units(read_las, heading, raw, curve, value):
    well = read_las(f"DEPT.M {heading}", format_column(raw, raw))
    assert list(well.logs) == [curve]
    assert_allclose(well.logs[curve], value)


@pytest.mark.parametrize(
    ("heading", "raw"), [("DEPT.FT", 1000), ("DEPT..1IN", 120000), ("Depth.0.1in", 120000)]
)
def test_depth_units(read_las, heading, raw):
    assert_allclose(read_las(f"{heading} GR.", f"{raw} 50").logs.index, 304.8)


@pytest.mark.parametrize(
    ("heading", "data"), [("DEPT.M", "120000 1\n120060 2"), ("DEPT.F", "100 1\n100.1524 2")]
)
def test_depths_that_contradict_their_unit_are_refused(read_las, heading, data):
    with pytest.raises(wells.ReadError, match=r"units=.*DEPTH"):
        read_las(f"{heading} GR.", data)


def test_a_contradicted_unit_is_reported_and_can_be_overridden(read_las):
    assert (
        "RHOB is labelled G/CC, but its values near 2450 fit only kg/m3"
        in read_las("DEPT.M RHOB.G/CC", "100 2450").report
    )
    assert read_las("DEPT.M RHOB.G/CC", "100 2450", units={"rhob": "g/cm3"}).logs["RHOB"].iloc[0] == 2450


def test_slowness_that_fits_two_units_is_determined_by_density_or_refused(read_las):
    assert_allclose(read_las("DEPT.M DT. RHOB.", "100 170 2.7").logs["DTC"], 51.816)
    assert_allclose(read_las("DEPT.M DT. RHOB.", "100 170 2.0").logs["DTC"], 170)
    with pytest.raises(wells.ReadError, match=r"us/ft or us/m.*units="):
        read_las("DEPT.M DT.", "100 170")
    assert_allclose(read_las("DEPT.M DT.", "100 170", units={"DT": "us/m"}).logs["DTC"], 51.816)


@pytest.mark.parametrize(("dtc", "unit", "dts"), [(75, "", 137.16), (150, "", 450), (150, "US/F", 450)])
def test_the_unit_of_shear_is_judged_beside_compressional(read_las, dtc, unit, dts):
    assert_allclose(read_las(f"DEPT.M DT.US/F DTS.{unit}", f"100 {dtc} 450").logs["DTS"], dts)


def test_neutron_spliced_from_two_units_is_marked_for_checking(read_las):
    assert "Dropped 2 values" in read_las("DEPT.M NPHI.PU", format_column(22, 25, 28, 0.24, 0.21)).report


def test_salt_keeps_its_stated_unit(read_las):
    well = read_las("DEPT.M DT.US/M RHOB.K/M3 NPHI.PU", "100 220 2050 -1.5\n101 221 2040 0.5")
    assert_allclose(well.logs.iloc[0], [2.05, -0.015, 67.056])


def test_the_better_name_wins_unless_it_is_mostly_empty(read_las):
    well = read_las("DEPT.M DT.US/F DTCO.US/F GR. GRC.", "100 80 81 -999.25 51\n101 90 91 60 61")
    assert well.logs.iloc[1].to_dict() == {"GR": 61, "DTC": 91}
    assert list(well.extras) == ["DT", "GR"]
    assert "preferred to DT" in well.report


def test_duplicate_names_are_both_kept_and_either_can_be_chosen(read_text):
    text = "DEPTH (m),GR,GR\n100,50,51"
    assert read_text(text).extras.iloc[0].to_dict() == {"GR:2": 51}
    assert read_text(text, curves={"GR": "gr:2"}).logs["GR"].iloc[0] == 51


def test_curves_can_be_chosen_moved_or_left_out(read_text):
    well = read_text(
        "Z (m),XYZ,RS,DT\n100,50,2,80", curves={"DEPTH": "Z", "GR": "XYZ", "RMED": "RS", "DTC": None}
    )
    assert (list(well.logs), list(well.extras)) == (["GR", "RMED"], ["DT"])


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"curves": {"GR": "NOPE"}}, "no column 'NOPE'"),
        ({"curves": {"GAMMA": "GR"}}, "curves names 'GAMMA'"),
        ({"units": {"GAMMA": "api"}}, "units names 'GAMMA'"),
        ({"units": {"DEPTH": "fathom"}}, "Use one of m, ft"),
    ],
)
def test_wrong_overrides_are_refused(read_text, overrides, cause):
    with pytest.raises(wells.ReadError, match=cause):
        read_text("DEPTH (m),GR\n100,50", **overrides)


@pytest.mark.parametrize(
    "name",
    ["DTS_SYN", "DTS (predicted)", "DTS_SYN_2", "DTS (syn)", "Model:DTS", "NPHI (cps)", "VS (m)", "C1 (ppm)"],
)
def test_what_is_not_a_measurement_stays_in_extras(read_text, name):
    well = read_text(f"DEPTH (m),GR,{name}\n100,50,150")
    assert (list(well.logs), well.extras.shape[1]) == (["GR"], 1)


def test_repeated_depths_keep_the_first_reading_of_each_curve(read_text):
    well = read_text("DEPTH (m),GR,RHOB\n101,60,\n100,50,2.3\n101,99,2.4\n103.7,70,2.5")
    assert well.logs.reset_index().to_numpy().tolist() == [[100, 50, 2.3], [101, 60, 2.4], [103.7, 70, 2.5]]
    assert "dropped other readings in 1 row" in well.report


@pytest.mark.parametrize("offset", [0, 0.2])
def test_two_unnamed_wells_are_not_interleaved(read_text, offset):
    rows = [
        f"{100 + offset * well + step / 2},{40 + 50 * well},{well}" for well in (0, 1) for step in range(60)
    ]
    text = "\n".join(["DEPTH (m),GR,HOLE", *rows])
    with pytest.raises(wells.ReadError, match="several wells or passes"):
        read_text(text)
    assert len(read_text(text, reader=wells.read_all, curves={"WELL": "HOLE"})) == 2


def test_the_open_wells_need_no_conversion_or_checking(real_field):
    for well in real_field.training + real_field.washout:
        assert ", converted from" not in well.report and "Check" not in well.report
        assert np.nanmin(well.logs["TVD"]) > 0 and well.logs.index.is_monotonic_increasing
        assert well.extras["LITHOLOGY"].notna().all()


@pytest.mark.parametrize("name", ["Raw:GR", "WIRE.GR_1"])
def test_a_name_may_start_with_its_set(read_text, name):
    assert list(read_text(f"DEPTH (m),{name}\n100,50").logs) == ["GR"]


def test_a_row_of_descriptions_can_show_a_synthetic_curve(read_text):
    assert list(read_text("DEPTH (m),GR,DTS\nAlong hole,Total,From Castagna\n100,50,150").logs) == ["GR"]


@pytest.mark.parametrize(
    "written", [lambda dts: 304_800 / dts, lambda dts: dts / 0.3048], ids=["m/s", "us/m"]
)
def test_shear_with_no_unit_is_a_velocity_if_it_falls_as_dtc_rises(tmp_path, written):
    dtc = np.linspace(95, 125, 60)
    rows = "\n".join(f"{100 + row},{value},{written(2.1 * value)}" for row, value in enumerate(dtc))
    (tmp_path / "well.csv").write_text(f"DEPTH (m),DTC,DTS\n{rows}")
    assert_allclose(wells.read(tmp_path / "well.csv").logs["DTS"], 2.1 * dtc)


@pytest.mark.parametrize(("heading", "curves"), [("RT (°)", []), ("GR (‰)", []), ("GR (°API)", ["GR"])])
def test_a_symbol_is_a_stated_unit(read_text, heading, curves):
    assert list(read_text(f"MD (m),{heading}\n1800,40\n1801,41").logs) == curves
