import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from utils import wells
from utils.wells.reading import read_with_sources
from utils.workflow.export import encode_las

DEFINITION = "DEPT.M : Depth {F}\nZONE. : Zone {S}\nGR.GAPI : Gamma ray {F8.2} | RUN[1]\n"


def format_las3(body, delimiter="SPACE"):
    version = f"~Version\nVERS. 3.0 :\nWRAP. NO :\nDLM. {delimiter} :"
    return f"{version}\n~Well\nNULL. -999.25 :\nWELL. A-1 : Name {{S}}\n{body}"


def format_data_set(name, curves, rows):
    definitions = "\n".join(f"{curve} :" for curve in curves.split())
    lines = "\n".join(" ".join(map(str, row)) for row in rows)
    definition, data = name.format("Definition"), name.format("Data")
    return f"~{definition}\n{definitions}\n~{data} | {definition}\n{lines}\n"


@pytest.mark.parametrize(
    ("delimiter", "rows"),
    [
        ("COMMA", '100,"Sand, fine",50\n101,,60\n102,Shale,'),
        ("COMMA", ' 100, "Sand, fine", 50,\n 101, , 60,\n 102, Shale , -999.25,'),
        ("TAB", "100\tSand, fine\t50\n101\t\t60\n102\tShale\t"),
        ("SPACE", '100 "Sand, fine" 50\n101 "" 60\n102 Shale -999.25'),
        ("TAB", '100 "Sand, fine" 50\n101 "" 60\n102 Shale -999.25'),
    ],
)
@pytest.mark.parametrize(
    "titles",
    [
        ("Log_Definition", "Log_Data | Log_Definition"),
        ("Curve", "ASCII | Curve"),
        ("Main_Definition", "Main_Data"),
    ],
)
def test_delimiters_quotes_and_section_titles(read_text, delimiter, rows, titles):
    well = read_text(format_las3(f"~{titles[0]}\n{DEFINITION}~{titles[1]}\n{rows}\n", delimiter), "a.las")
    assert_array_equal(well.logs.reset_index(), [[100, 50], [101, 60], [102, np.nan]])
    assert (well.name, well.extras["ZONE"].dropna().tolist(), well.checks) == (
        "A-1",
        ["Sand, fine", "Shale"],
        (),
    )


def test_other_data_are_named_and_arrays_stay_in_extras(read_text):
    body = format_data_set("Core_{}", "CORET.M RHOB.G/C3", [[100, 2.7]]) + format_data_set(
        "Survey_{}", "MD.M TVD.M", [[0, 0]]
    )
    body += format_data_set(
        "Log_{}", "DEPT.M GR.GAPI RHOB[1].G/C3 RHOB[2].G/C3 RHOB[3].G/C3", [[100, 50, 2.1, 2.2, 2.3]]
    )
    well = read_text(format_las3(body), "a.las")
    assert (list(well.logs), list(well.extras)) == (["GR"], ["RHOB[1]", "RHOB[2]", "RHOB[3]"])
    assert "Skipped the section ~Core_Data" in well.report and "~Survey_Data" in well.report


def test_runs_share_a_column_and_repeat_passes_and_other_steps_get_their_own(tmp_path):
    body = format_data_set("Log_{}[1]", "DEPT.M GR.GAPI", [[100, 50], [101, 51], [102, 52]])
    body += format_data_set("Log_{}[2]", "DEPT.M GR.GAPI", [[103, 53], [104, 54]])
    body += format_data_set("Log_{}[3]", "DEPT.M GR.GAPI", [[101, 61], [102, 62]])
    body += format_data_set("Log_{}[4]", "DEPT.CM DT.US/F", [[10050, 80], [10100, 81]])
    (tmp_path / "a.las").write_text(format_las3(body))
    (reading,) = read_with_sources(tmp_path / "a.las")
    logs = reading.well.logs
    assert logs["GR"].dropna().to_dict() == {100: 50, 101: 51, 102: 52, 103: 53, 104: 54}
    assert logs["DTC"].dropna().to_dict() == {100.5: 80, 101: 81}
    assert reading.well.extras["GR:2"].dropna().tolist() == [61, 62]
    (tmp_path / "b.las").write_bytes(encode_las(reading))
    pd.testing.assert_frame_equal(wells.read(tmp_path / "b.las").logs, logs)


def test_repeated_curve_and_ascii_sections(read_text):
    body = "~Curve\nMD.FT :\nGR.GAPI :\n~Ascii\n1000 50\n~Curve\nMD.FT :\nRHOB.G/C3 :\n~Ascii\n1000 2.4\n"
    assert_allclose(read_text(format_las3(body), "a.las").logs.reset_index(), [[304.8, 50, 2.4]])
