import pytest

from utils import wells
from utils.wells.reading import read_with_sources


def format_rows(name, top, count=12):
    return [f"{name},{top + row / 2},{50 + row}" for row in range(count)]


@pytest.mark.parametrize(
    ("label", "rows"),
    [
        ("ID", format_rows("A", 1800) + format_rows("B", 2100)),
        ("Puits", format_rows("A", 1800) + format_rows("B", 900)),
        ("Name", format_rows("A", 1800) + format_rows("B", 1805)),
        ("Name", format_rows("A", 1800) + [f"B,{2100 + row / 10},50" for row in range(12)]),
        ("Site_no", format_rows(1, 1800) + format_rows(2, 2100)),
        ("Name", ["A,1799.5,50", *format_rows("", 1800), "B,2099.5,50", *format_rows("", 2100)]),
        ("Name", sorted(format_rows("A", 1800) + format_rows("B", 1800.2), key=lambda row: row[2:])),
    ],
)
def test_a_column_that_is_run_separator_of_depth_raises_a_question(read_text, label, rows):
    text = "\n".join([f"{label},Depth (m),GR", *rows])
    with pytest.raises(wells.ReadError, match="separate runs of depth") as caught:
        read_text(text)
    results = [
        read_text(text, reader=wells.read_all, curves={"WELL": x.value}) for x in caught.value.remedies
    ]
    assert [len(result) for result in results] == [2, 1]


@pytest.mark.parametrize(
    ("label", "rows"),
    [
        ("Name", format_rows("Sand", 1800) + format_rows("Shale", 1806) + format_rows("Sand", 1812)),
        ("Zone", format_rows("Upper", 1800) + format_rows("Lower", 2100)),
        ("Name", format_rows("A", 1800) + format_rows("A", 2100)),
        ("Name", [*format_rows("A", 1800), "Name,Depth (m),GR", *format_rows("A", 1806)]),
        (
            "Name",
            [*format_rows("A", 1800), "# Page 2", *format_rows("A", 1806), *format_rows("A", 1900), "End"],
        ),
    ],
)
def test_zones_gaps_and_page_breaks_are_one_well(read_text, label, rows):
    assert len(read_text("\n".join([f"{label},Depth (m),GR", *rows])).logs) >= 24


@pytest.mark.parametrize(
    "separator", ["WELLNAME 'B-2'", "\n\n# Well: B-2", "B-2,,", ",Depth (m),GR", ",,\nB-2\n"]
)
def test_blocks_under_rows_of_text_are_not_joined(read_text, separator):
    text = "\n".join([",Depth (m),GR", "# A-1\n", *format_rows("", 1800), separator, *format_rows("", 2100)])
    with pytest.raises(wells.ReadError, match="separate runs of depth"):
        read_text(text)
    assert len(read_text(text, curves={"WELL": None}).logs) == 24


def test_a_las_file_with_a_column_of_well_names(read_las):
    results = read_las("DEPT.M WELL. GR.GAPI", "1 A 51\n2 A 52\n500 B 60", reader=wells.read_all)
    assert {well.name: well.logs["GR"].tolist() for well in results} == {"A": [51, 52], "B": [60]}


def test_each_well_has_its_uwi(read_text):
    text = "Well,UWI,Depth (m),GR\nA,100/01,1,50\nB,100/02,1,60"
    assert [reading.source.uwi for reading in read_text(text, reader=read_with_sources)] == [
        "100/01",
        "100/02",
    ]


def test_tables_side_by_side_must_have_the_same_depths(read_text):
    text = "Depth (m),GR,Depth (m),RHOB\n1800,50,{},2.4\n1801,51,{},2.5"
    assert list(read_text(text.format(1800, 1801)).logs) == ["GR", "RHOB"]
    with pytest.raises(wells.ReadError, match="different depths"):
        read_text(text.format(2100, 2101))
