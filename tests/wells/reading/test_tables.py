import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from utils import wells
from utils.wells.reading import source


@pytest.mark.parametrize(
    "text",
    [
        "DEPTH (m),GR,RHOB\n1500,50.5,2.345\n1501,60,2.4",
        "\ufeffdepth m, Gamma Ray , Bulk Density\r\n1500, 50.5, 2.345\r\n \r\n,,\r\n1501, 60, 2.4\r\n",
        "sep=;\nDEPTH_M;GR;RHOB\n1500;50,5;2,345\n1501;60;2,4",
        "DEPTH (m);GR;RHOB\n1.500;50,5;2,345\n1.501;60;2,400",
        "DEPTH (m);GR;RHOB\n1\xa0500,0;50,5;2,345\n1 501;60;2,4",
        "DEPTH (m);GR;RHOB\n1500;50.5;2.345\n1501;60;2.400",
        'DEPTH_M,GR,RHOB\n"1,500",50.5,2.345\n"1,501",60,2.4',
        'DEPTH_M,GR,RHOB\n1500, "50,5", "2,345"\n1501,60,"2,4"',
        "RHOB\tGR\tMD [m]\r2.345\t50.5\t1500\r2.4\t60\t1501",
        "Logs of A-1\nDepth,1500\n\nDEPTH,GR,RHOB\nm,API,kg/m3\n1500,50.5,2345\n1501,60,2400\nTotal,110.5,4745",
        ",Depth (m),GR [API],RHOB_kg/m3,\n0,1500,50.5,2345\n1,1501,60,2400",
        "DEPTH (m),GR,RHOB\n1500,50.5,2.345,\n1501,60,2.4,",
        "DEPTH (m),GR,RHOB\n1500,50.5,2.345\nDEPTH,GR,RHOB\n1501,60,2.4",
        "DEPTH (m),GR,RHOB\n1500,50.5,2.345\n1500.5,2.37\n1501,60,2.4",
        "Depth (TVD),Depth (m MD),GR,RHOB\n# no TVD yet\n,1500,50.5,2.345\n,1501,60,2.4",
        "DEPTH (m),GR,RHOB\n-1500,50.5,2.345\n-1501,60,2.4",
    ],
)
def test_ways_of_writing_the_same_table(read_text, text):
    well = read_text(text)
    assert_allclose(well.logs.reset_index(), [[1500, 50.5, 2.345], [1501, 60, 2.4]])


@pytest.mark.parametrize("units", ["ft,%", "(ft),(pu)", "[feet],"])
def test_a_row_of_units(read_text, units):
    assert_allclose(read_text(f"DEPTH,NPHI\n{units}\n1000,25").logs.reset_index(), [[304.8, 0.25]])


def test_units_in_the_cells(read_text):
    assert_allclose(
        read_text("DEPTH,NPHI (%)\n1000 ft,25%\n1001 ft,-999").logs.iloc[:1].reset_index(), [[304.8, 0.25]]
    )


@pytest.mark.parametrize("name", ["NPHI (%)", "NPHI (v/v)", "NPHI"])
def test_excel_cells_shown_as_percentages(tmp_path, name):
    book = openpyxl.Workbook()
    for row in (["Depth (m)", name], [100, 0.25]):
        book.active.append(row)
    book.active["B2"].number_format = "0.0%"
    book.save(tmp_path / "a.xlsx")
    assert_allclose(wells.read(tmp_path / "a.xlsx").logs["NPHI"], 0.25)


def test_one_row_with_a_depth_is_enough(read_text):
    assert read_text("DEPTH (m),GR\n100,50\n-999.25,60").logs["GR"].tolist() == [50]


def test_cells_that_hold_no_reading(read_text):
    well = read_text("DEPTH (m),GR\n1,50\n2,\n3,n/a\n4,#DIV/0!\n5,-999\n,70\nabout 7,80")
    assert_array_equal(well.logs["GR"], [50, np.nan, np.nan, np.nan, np.nan])
    for mention in ("'#DIV/0!'", "null -999", "2 rows with no depth", "about 7"):
        assert mention in well.report


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('DEPTH,GR\n"1,500",50\n"1,501",60', "decimal comma or a thousands separator"),
        ("DEPTH (m),GR\n1500,5,50,5\n1501,5,60,5", "one value for each"),
        ("DEPTH (m),GR,DT\n1,50,80\nDEPTH,DT,GR\n2,80,50", "change part-way"),
        ("DEPTH (m),GR\nm,API\n1,50\nft,API\n7,50", "change part-way"),
        ("DTC,DTS\n80,150", "no depth column was found among DTC, DTS"),
        ("Tiefe;GR\n100,5;50,5", "no depth column was found among Tiefe, GR"),
        ("DEPTH (m),GR\n", "no data"),
        ("\n\n", "empty"),
        ('DEPTH,GR,NOTE\n1,50,"open\n2,60,b\n3,70,c', "quotation mark"),
    ],
)
def test_tables_that_cannot_be_read_name_the_cause(read_text, text, cause):
    with pytest.raises(wells.ReadError, match=cause):
        read_text(text)


def test_several_wells_in_one_table(read_text):
    text = "Well Name,DEPTH_M,GR\n007,1,50\n,2,51\nB-2,1,60\n 007 ,3,52\nTotal,7,213"
    results = read_text(text, reader=wells.read_all)
    assert {well.name: well.logs["GR"].tolist() for well in results} == {"007": [50, 51, 52], "B-2": [60]}
    with pytest.raises(wells.ReadError, match=r"2 wells: 007, B-2\. Use read_all"):
        read_text(text)


@pytest.mark.parametrize("identifier", ["UWI", "API", "Wellbore"])
def test_two_wells_of_one_name_are_distinguished(read_text, identifier):
    text = f"Well,{identifier},Depth (m),GR\nA,1500100001,1,50\nA,,2,51\nA,1500100002,1,60\nB,1500100003,1,70"
    results = {well.name: well.logs["GR"].tolist() for well in read_text(text, reader=wells.read_all)}
    assert results == {"A (1500100001)": [50, 51], "A (1500100002)": [60], "B": [70]}


@pytest.mark.parametrize(
    "text",
    [
        "Logs of A-1\n  DEPTH   GR   RHOB\n  m  API  g/cc\n 1500  50.5  2.345\n 1501  60  2.4\n",
        "# Depth (m) GR [API] RHOB\n1500 50.5 2.345\n1501 60 2.4",
        "Depth (m)   Gamma Ray   Bulk Density\n1500 50,5 2,345\n1501 60 2,4",
        'DEPTH_M "Gamma Ray" RHOB ZONE\n1500 50.5 2.345 "Upper Sand"\n1501 60 2.4 Shale',
        "DEPTH_M\tGR\tRHOB\n1500\t50.5\t2.345\n1501\t60\t2.4",
        "~Version\n~C\nDEPT.M :\nGR. :\nRHOB. :\n~A\n1500 50.5 2.345\n1501 60 2.4",
    ],
)
def test_text_files(read_text, text):
    assert_allclose(read_text(text, "a.txt").logs.reset_index(), [[1500, 50.5, 2.345], [1501, 60, 2.4]])


@pytest.mark.parametrize(
    ("text", "no_logs"),
    [
        ("These logs have depth in feet, and GR in API.\nAsk at the office.", True),
        ("Name,Phone\nOffice,12", True),
        ("", True),
        ("Tiefe,GR\n100,50", False),
        ("Tiefe GR\n100 50", False),
        ("1500 50\n1501 60\n1502 70", False),
    ],
)
def test_a_refusal_says_whether_the_file_holds_logs_at_all(read_text, text, no_logs):
    with pytest.raises(wells.ReadError) as caught:
        read_text(text, "a.txt")
    assert caught.value.no_logs == no_logs


def test_too_many_values_and_too_little_memory_are_given_as_the_cause(read_text, monkeypatch):
    def raise_memory_error(*_, **__):
        raise MemoryError

    monkeypatch.setattr("utils.wells.reading.delimited.read_csv", raise_memory_error)
    with pytest.raises(wells.ReadError, match="not enough free memory"):
        read_text("DEPTH (m),GR\n1,50\n")
    monkeypatch.setattr(source, "MAX_VALUES", 3)
    with pytest.raises(wells.ReadError, match="the limit is 3 values"):
        read_text("DEPTH (m),GR\n1,50\n2,60\n")


def test_excel_sheets_are_wells_and_other_sheets_are_skipped(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Formation", "Depth"])
    book.active.append(["Top Chalk", 1200])
    for title in ("A-1", "B-2"):
        sheet = book.create_sheet(title)
        for row in [["Title"], [], [None, "Depth", "DEN", "GR"], [None, "ft"], [None, 1000, 2.345, "50,5"]]:
            sheet.append(row)
    book.save(tmp_path / "field.xlsx")
    first, second = wells.read_all(tmp_path / "field.xlsx")
    assert (first.name, second.name) == ("A-1", "B-2")
    assert_allclose(first.logs.reset_index(), [[304.8, 50.5, 2.345]])
    assert "Skipped sheet 'Sheet'" in first.report


def test_parquet_with_a_depth_index_narrow_floats_and_numbers_as_text(tmp_path):
    columns = {"GR": np.float32([50, -999.99]), "RHOB": ["2.3", None], "BS": pd.array([None, 12], "Int64")}
    pd.DataFrame(columns, pd.Index([100.0, 101], name="MD_m")).to_parquet(tmp_path / "a.parquet")
    assert_array_equal(wells.read(tmp_path / "a.parquet").logs, [[50, 2.3, np.nan], [np.nan, np.nan, 12]])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.dlis", "not a DLIS file"),
        ("a.xlsx", "not an Excel"),
        ("a.parquet", "not a Parquet"),
    ],
)
def test_other_formats_and_damaged_files(read_text, name, cause):
    with pytest.raises(ValueError, match=cause):
        read_text("DEPTH (m),GR\n1,2", name)


def test_a_missing_file_and_a_directory(tmp_path):
    with pytest.raises(wells.ReadError, match="no such file or directory"):
        wells.read(tmp_path / "a.las")
    with pytest.raises(wells.ReadError, match="is a directory"):
        wells.read(tmp_path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_the_size_limit_applies_to_the_unpacked_data(tmp_path, monkeypatch, suffix):
    table, path = pd.DataFrame({"DEPTH": np.ones(2000), "GR": 50.0}), tmp_path / f"a{suffix}"
    {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}[suffix](path, index=False)
    monkeypatch.setattr(source, "MAX_BYTES", path.stat().st_size + (-1 if suffix == ".csv" else 1))
    with pytest.raises(wells.ReadError, match="the limit is"):
        wells.read(path)
