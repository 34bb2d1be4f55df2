import openpyxl
import pytest
from numpy.testing import assert_allclose

from utils import wells
from utils.wells.reading import read_cells


def write_workbook(path, sheets, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(sheet)
    book.save(path)
    return path


def test_units_on_a_header_sheet(tmp_path):
    header = [
        ["Section", "Mnemonic", "Unit", "Value", "Description"],
        ["~Well", "NULL", None, -1],
        ["~Well", "WELL", None, "KITE 7"],
        ["~Curves", "DEPT", "FT"],
        ["~Curves", "DT", "US/M"],
    ]
    sheets = {"Header": header, "Curves": [["DEPT", "DT"], [1000, 200], [1001, -1]]}
    well = wells.read(write_workbook(tmp_path / "a.xlsx", sheets))
    assert well.name == "KITE 7"
    assert_allclose(well.logs.dropna().reset_index(), [[304.8, 60.96]])


@pytest.mark.parametrize("cell", ["XFD5000", "A1048576"])
def test_an_isolated_cell_is_refused_but_its_format_is_ignored(tmp_path, cell):
    sheets = {"Logs": [["Depth (m)", "GR"], [100, 50]]}
    path = write_workbook(tmp_path / "a.xlsx", sheets, lambda sheet: setattr(sheet[cell], "value", "x"))
    with pytest.raises(wells.ReadError, match="mostly empty"):
        wells.read(path)
    write_workbook(path, sheets, lambda sheet: setattr(sheet[cell], "number_format", "0.0"))
    assert wells.read(path).logs["GR"].to_dict() == {100: 50}


def test_numeric_cells_keep_their_values_beside_text_with_decimal_commas(tmp_path):
    rows = [
        ["UWI", "Depth (m)", "RHOB", "GR"],
        [15001000010000, 100, 2.345, "50,5"],
        [None, 101, 2.456, "#N/A"],
    ]
    well = wells.read(write_workbook(tmp_path / "a.xlsx", {"Logs": rows}))
    assert (well.name, well.logs["RHOB"].tolist()) == ("15001000010000", [2.345, 2.456])


def test_cells_of_any_table(tmp_path):
    expected = [["Top", "MD"], ["Upper Sand", "1500"]]
    assert read_cells(write_workbook(tmp_path / "a.xlsx", {"a": [expected[0], ["Upper Sand", 1500]]})) == {
        "a": expected
    }
    for text in ("Top; MD\nUpper Sand;1500", 'Top MD\n"Upper Sand"   1500', "Top\tMD\r\nUpper Sand\t1500"):
        (tmp_path / "a.txt").write_text(text)
        assert read_cells(tmp_path / "a.txt") == {"a": expected}
