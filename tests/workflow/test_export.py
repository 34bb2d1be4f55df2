import io
import re

import lasio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from utils import wells
from utils.wells.reading import read_with_sources
from utils.wells.reading.source import Heading
from utils.workflow.export import encode_las

LAS_1_2 = """~Version
 VERS. 1.2 :
 WRAP. YES :
~Well
 STRT.F 5002.0 :
 STOP.F 5000.0 :
 STEP.F -1 :
 NULL. 0 :
 WELL. WELL : Brønn 1
 LIC . LICENCE : 007
 DATE. LOG DATE : 2020-01-02 10:30
~Curve
 DEPT.F : Depth
 DT  .US/M 60 520 32 00 : Sonic
 TINY.V : Small numbers
 TINY.V : Again
~Parameter
 BHT .DEGC 35.50 : Temperature
# casing at 4900 ft
~Other
Tool stuck.
~A
5002.0
300.123456789012 1.5e-12 1
5000.3
0 2.5e-12 2
5000.3
310 3.5e-12 3
5000.0
320 -999 4
"""


def export_text(tmp_path, name, text, make_added=lambda well: ()):
    (tmp_path / name).write_text(text, encoding="utf-8")
    (reading,) = read_with_sources(tmp_path / name)
    (tmp_path / "out.las").write_bytes(encode_las(reading, make_added(reading.well), ["~A note\n~A"]))
    return lasio.read(io.StringIO((tmp_path / "out.las").read_text(encoding="utf-8-sig")))


@pytest.fixture
def exported(tmp_path):
    def build_flags(well):
        return [(Heading("FLAG"), pd.Series([0.0, 1.0, np.nan], well.logs.index))]

    return export_text(tmp_path, "a.las", LAS_1_2, build_flags)


def test_original_values_units_and_rows_are_kept(exported):
    assert [(curve.original_mnemonic, curve.unit) for curve in exported.curves[:4]] == [
        ("DEPT", "F"),
        ("DT", "US/M"),
        ("TINY", "V"),
        ("TINY", "V"),
    ]
    assert_array_equal(exported.index, [5002, 5000.3, 5000.3, 5000])
    assert_array_equal(exported["DT"], [300.123456789012, np.nan, 310, 320])
    assert_array_equal(exported["TINY:1"], [1.5e-12, 2.5e-12, 3.5e-12, -999])


def test_added_curves_follow_depth_and_survive_a_null_of_zero(exported):
    assert_array_equal(exported["FLAG"], [np.nan, 1, 1, 0])


def test_header_is_kept_and_corrected(exported, tmp_path):
    assert (exported.version.VERS.value, exported.version.WRAP.value) == (2, "NO")
    assert (exported.well.WELL.value, exported.well.DATE.value) == ("Bronn 1", "2020-01-02 10:30")
    assert wells.read(tmp_path / "out.las").name == "Brønn 1"
    assert (exported.well.STRT.value, exported.well.STEP.value) == (5002, 0)
    assert (exported.params.BHT.value, exported.curves.DT.value) == (35.5, "60 520 32 00")
    text = (tmp_path / "out.las").read_text(encoding="utf-8")
    assert all(kept in text for kept in ("007", "# casing at 4900 ft", "Tool stuck."))


def test_table_is_exported_with_depth_first_and_text_as_codes(tmp_path):
    text = 'ZONE,Gamma Ray,Depth (ft),a.b: c,WELL\n"Top\n~A",-999,101,1,x: ~y\nBase,50,100,2,x: ~y'
    las = export_text(tmp_path, "a.csv", text)
    assert las.keys() == ["DEPTH", "ZONE", "GAMMA_RAY", "A_B_C"]
    assert_array_equal(las.data, [[101, 2, np.nan, 1], [100, 1, 50, 2]])
    assert (las.curves[0].unit, las.well.STEP.value) == ("FT", -1)
    assert "ZONE 1 = Base" in las.other
    assert wells.read(tmp_path / "out.las").name == "x: ~y"


def test_las_text_curve_reads_back_as_text(tmp_path):
    export_text(tmp_path, "a.las", '~C\nDEPT.M :\nZONE. :\nGR. :\n~A\n1 "Upper Sand" 50\n2 Shale 60')
    assert wells.read(tmp_path / "out.las").extras["ZONE"].tolist() == ["Upper Sand", "Shale"]


def test_apostrophe_does_not_shift_columns_for_lasio(tmp_path):
    las = export_text(tmp_path, "a.las", "~C\nDEPT.M :\nZONE. :\nGR. :\n~A\n1 O'Brien 50\n2 O'Brien 60")
    assert_array_equal(las["GR"], [50, 60])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.las", "~C\nDEPT.M :\nGR. :\nDT. :\n~A\n1 50 80\n2 51.123456\n-999.25 52.654321 82\n4 53 83"),
        ("a.csv", "DEPTH (m),GR,DT\n1,50,80\n2,51.123456\n,52.654321,82\n4,53,83"),
    ],
)
def test_skipped_rows_are_copied_to_the_other_section(tmp_path, name, text):
    las = export_text(tmp_path, name, text)
    assert_array_equal(las.index, [1, 4])
    assert "51.123456" in las.other and "52.654321" in las.other


def test_well_gets_no_rows_of_another(tmp_path):
    (tmp_path / "a.csv").write_text("WELL,DEPTH (m),GR\nA,1,50\nB,1,60\nB,,61.5", encoding="utf-8")
    assert [b"61.5" in encode_las(reading) for reading in read_with_sources(tmp_path / "a.csv")] == [
        False,
        True,
    ]


def test_corrected_header_keeps_its_depth_unit(tmp_path):
    export_text(tmp_path, "a.las", "~W\nSTRT.F 0 :\n~C\nDEPT. :\nGR. :\n~A\n1000 50\n1001 60")
    assert wells.read(tmp_path / "out.las").logs.index[0] == 304.8


UNICODE_LAS = """# Måling
~W
NULL. -1e30 :
WELL.\tBrønn "1" : Well
FIELD NAME. Åsgard : Field
LOC : 65°N
~C
DEPT.M:
DT.µs/ft : Δt
Gämma Ray.API : x
Raw:GR.API : y
NOTE. :
~O
Ω ≤ 5
~A
0.0000001 80 1e-12 1 "O'Brien sand"
0.0000002 -1e30 2e22 2 Ørn
"""
IRREGULAR_FILES = [
    (
        "a.csv",
        "Depth below KB (ft),Gämma,GR\n100,50,1\n100.5,60,2",
        {"DEPTH": "Depth below KB (ft)", "GR": "Gämma"},
        {},
    ),
    ("a.csv", "GR,MD,DT\n50,100,170\n60,101,168", {}, {"DEPTH": "ft", "DTC": "us/m"}),
    ("a.csv", "DEPT (m),DEPTH (m),Z,GR\n1,2,100,50\n2,3,101,60", {"DEPTH": "Z", "GR": None}, {"DEPTH": "m"}),
    ("a.csv", "Depth (cm),GR\n10000,50\n10050,60", {}, {}),
    ("a.las", "~W\nSTRT.m 100 :\n\nWELL. :\nfree text\n~C\nMD.metres :\n\nGR. :\n~A\n100 50\n101 60", {}, {}),
    (
        "a.las",
        "~C\nDEPT.M :\n# sonic\nDT.US/F :\nDT.US/F :\n~A\n100 1 170\n101 2 168",
        {"DTC": "DT:2"},
        {"DEPTH": "ft", "DTC": "us/m"},
    ),
    ("a.las", "~C\nDEPT.0.1IN :\nGR. :\n~A\n600000 50\n600060 60", {}, {}),
    ("a.las", "~C\nGR. :\nDEPTH.FT :\n~A\n50 100\n60 101", {}, {}),
    ("a.las", UNICODE_LAS, {}, {}),
    ("a.csv", 'WELL,MD (m),GR,深度,Tiny,Note\n井 Ø,1,50,1,1e-9,"5"" pipe"\n井 Ø,2,60,2,1e25,Ærø', {}, {}),
    ("a.las", "~C\nTIME.S :\nDEPT.M :\nGR. :\n~A\n0 100 50\n10 101 60", {}, {}),
]


@pytest.fixture(params=IRREGULAR_FILES, ids=range(len(IRREGULAR_FILES)))
def irregular_export(request, write_file, tmp_path):
    name, text, curves, units = request.param
    (reading,) = read_with_sources(write_file(name, text), curves=curves, units=units)
    (tmp_path / "out.las").write_bytes(encode_las(reading))
    return reading.well, tmp_path / "out.las"


def test_export_reads_back_without_overrides_twice(irregular_export):
    well, path = irregular_export
    for _ in range(2):
        (again,) = read_with_sources(path)
        pd.testing.assert_frame_equal(again.well.logs, well.logs, check_exact=True)
        assert (again.well.name, again.well.depth_unit) == (well.name, well.depth_unit)
        assert len(again.well.checks) <= len(well.checks)
        path.write_bytes(encode_las(again))


def test_export_follows_the_syntax_of_las_2_0(irregular_export):
    *lines, end = irregular_export[1].read_bytes().decode("ascii").split("\r\n")
    assert not end and lines[0] == "~Version" and all(line.isprintable() and line.strip() for line in lines)
    items = [line for line in lines[: lines.index("~Other")] if line.lstrip()[0] not in "#~"]
    assert all(re.fullmatch(r" *[^ .:]+ *\.[^ :]* .*:.*", line) for line in items)
    assert all(re.fullmatch(r"( *-?\d+(\.\d+)?)+", line) for line in lines[lines.index("~ASCII") + 1 :])


def test_names_text_and_extreme_values_read_back_exactly(tmp_path):
    las = export_text(tmp_path, "a.las", UNICODE_LAS)
    (before,), (after,) = (read_with_sources(tmp_path / name) for name in ("a.las", "out.las"))
    pd.testing.assert_frame_equal(after.well.extras, before.well.extras, check_exact=True)
    assert after.source.well_items["FIELD NAME"] == ("", "Åsgard") and "Ω ≤ 5" in after.source.header["O"]
    assert las.curves["DT"].unit == "us/ft" and "NOTE 1 = O'Brien sand" in las.other


def test_edited_header_line_takes_precedence_over_its_escape(tmp_path):
    export_text(tmp_path, "a.las", UNICODE_LAS)
    path = tmp_path / "out.las"
    path.write_bytes(path.read_bytes().replace(b"Bronn", b"Renamed"))
    assert wells.read(path).name == 'Renamed "1"'


def test_export_passes_lascheck(irregular_export):
    lascheck = pytest.importorskip("lascheck")
    assert (
        lascheck.read(io.StringIO(irregular_export[1].read_text(encoding="utf-8-sig"))).get_non_conformities()
        == []
    )


def test_overridden_unit_is_written_to_the_header(write_file):
    path = write_file("a.las", "~C\nDEPT.M :\nDT.US/F : Sonic\n~A\n100 170\n101 168")
    (reading,) = read_with_sources(path, units={"DEPTH": "ft", "DTC": "us/m"})
    text = encode_las(reading).decode()
    las = lasio.read(text)
    assert [las.well.STRT.unit, *(curve.unit for curve in las.curves)] == ["FT", "FT", "us/m"]
    assert "#DT.US/F : Sonic" in text
