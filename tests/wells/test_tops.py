import numpy as np
import pandas as pd
import pytest

from utils.wells import ReadError
from utils.wells.tops import Zone, build_zones, read_tops
from utils.wells.well_tables import normalize_identifier

EXPECTED = [Zone("Åre Fm", 1000.5, 1200), Zone("Upper Sand", 1200, np.inf)]


@pytest.fixture
def read_text(tmp_path):
    def read_tables(text, encoding="utf-8"):
        (tmp_path / "tops.csv").write_bytes(text.encode(encoding))
        return read_tops(tmp_path / "tops.csv")

    return read_tables


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Formation Name,MDRT,TVDSS,Thickness\n(m),(m),(m),\nÅre Fm,1000.5,-970,-\nUpper Sand,1200,-1170,3",
        "Åre Fm,1000.5\nUpper Sand,1200",
        "1200\tUpper Sand\n1000.5\tÅre Fm\n",
        "Tops, as picked in May\n\nZone;Top (m);;\nÅre Fm;1.000,5;;\n;;;\nUpper Sand;1.200;;\nAbsent;-999,25;;\n",
        'Top,Depth\r\nÅre Fm,"1,000.5"\r\nUpper Sand,"1,200"\r\nNot reached,\r\n',
        'Surface MD\n"Åre Fm" 1000.5\n"Upper Sand" 1200\n',
        "A\u030are\u00a0Fm,1.0005e3\nUpper Sand,1200\nTotal,2200.5",
        "Name,Formation,Top\nA-1,Åre Fm,1000.5\nA-1,Upper Sand,1200",
        "#,Formation,MD\n1,Åre Fm,1000.5\n2,Åre Fm,1100\n3,Upper Sand,1200",
        '# Formation MD\n"Åre Fm" 1000.5\n# Old 1100\n# a note\n"Upper Sand" 1200',
        "Name,Top MD\nÅre Fm,1000.5 m\nUpper Sand,1200 m",
    ],
)
def test_layouts_give_the_same_zones(read_text, text, encoding):
    (table,) = read_text(text, encoding)
    assert build_zones(table, "m") == EXPECTED


@pytest.mark.parametrize(
    ("heading", "log_unit", "top"), [("MD", "ft", 304.8), ("MD (m)", "ft", 1000), ("MD_ft", "m", 304.8)]
)
def test_stated_unit_takes_precedence_over_that_of_the_log(read_text, heading, log_unit, top):
    assert build_zones(read_text(f"Formation,{heading}\nA,1000")[0], log_unit)[0].top == pytest.approx(top)


def test_equal_depths_share_a_zone_and_repeated_names_are_numbered(read_text):
    zones = build_zones(read_text("Zone,Top,Base\nA,1,\nB,1,\nC,2,2.5\nC,3,")[0], "m")
    assert zones == [("A / B", 1, 2), ("C", 2, 2.5), ("C #2", 3, np.inf)]


@pytest.mark.parametrize("header", ["UWI,Formation,Depth\n", ""])
def test_table_is_split_by_well(read_text, header):
    tables = read_text(f"{header}0512345678,A,1\n,B,2\n4212345678,A,3")
    assert [(table.identifiers, len(table.rows)) for table in tables] == [
        (["0512345678"], 2),
        (["4212345678"], 1),
    ]


def test_cp1252_names_are_decoded(read_text):
    assert build_zones(read_text("Åre Fm;1000,5\nUpper Sand;1200", "cp1252")[0], "m") == EXPECTED


def test_well_with_only_null_tops_has_no_zones(read_text):
    assert build_zones(read_text("Zone,Top,Base\nA,-999.25,5")[0], "m") == []


def test_sheets_are_wells(tmp_path):
    with pd.ExcelWriter(tmp_path / "tops.xlsx") as writer:
        for name, depth in {"A-1": 1.234, "B-2": 1200}.items():
            pd.DataFrame({"Formation": ["Sand"], "MD": [depth]}).to_excel(
                writer, sheet_name=name, index=False
            )
    tables = read_tops(tmp_path / "tops.xlsx")
    assert [(table.identifiers, build_zones(table, "m")[0].top) for table in tables] == [
        (["A-1"], 1.234),
        (["B-2"], 1200),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Formation,TVDSS\nA,1000", "measured depth"),
        ("Formation,Depth (m TVDSS)\nA,1000", "measured depth"),
        ("A,1000,980\nB,1100,1070", "measured depth"),
        ("Formation,MD\nA,1000\nB,12o0", "'12o0' in row 3"),
        ("Formation,MD (m)\nA,1000 ft", "several units"),
        ("Formation,MD (ms)\nA,1000", "'ms' is not a known unit"),
        ("Formation,MD\nA,\n", "measured depth"),
    ],
)
def test_ambiguous_tops_are_refused(read_text, text, expected):
    with pytest.raises(ReadError, match=expected):
        build_zones(read_text(text)[0], "m")


def test_different_wells_have_different_keys():
    names = ["15/9-1 1", "15/9-11", "15/9-11 A", "42-123-45678", "42-123-45678-01", "100/01-02-003-04W5/00"]
    assert len(set(map(normalize_identifier, names))) == len(names)


@pytest.mark.parametrize(
    "text",
    [
        "Formation,Depth\n,(ft)\nA,1000",
        "Depths in feet\nFormation,Depth\nA,1000",
        "Depth units: ft\nFormation,Depth\nA,1000",
        "Formation,Depth,Unit\nA,1000,ft",
        "Formation,Depth,MD\nA,280,304.8",
    ],
)
def test_measured_depth_and_its_unit_are_found(read_text, text):
    assert build_zones(read_text(text)[0], "m")[0].top == pytest.approx(304.8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Formation,Depth\nA,-1000\nB,-2000", "negative"),
        ("Formation,Top,Base\nA,1000,900", "below their bases"),
        ("Formation;MD\nA;850\nB;1.200", "thousands"),
        ("Puits,Formation,MD\nX,A,1000\nX,B,2000\nY,A,1100\nY,B,2100", "several wells"),
        ("Well: X\nFormation,MD\nA,1000\nWell: Y\nFormation,MD\nB,1100", "another well"),
    ],
)
def test_tops_that_would_give_wrong_zones_are_refused(read_text, text, message):
    with pytest.raises(ReadError, match=message):
        build_zones(read_text(text)[0], "m")
