"""Formation tops and deviation surveys, from the command line to the output files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from utils import cli, wells, workflow
from utils.wells.tops import Zone
from utils.workflow.command import parse_attachment
from utils.workflow.export import encode_well_as_las
from utils.workflow.screening import screen
from utils.workflow.training import Training

LOG = "~W\nWELL. {} :\nUWI. {} :\n~P\n{}\n~C\nDEPT.{} :\nGR.GAPI :\n~A\n1000 50\n1001 60\n1002 55\n1003 52\n"
SURVEY = "md,inc,azi\n0,0,0\n1100,0,0\n"


@pytest.fixture
def process(write_file, tmp_path, monkeypatch, capsys, no_figures):
    monkeypatch.chdir(tmp_path)
    write_file("logs/a.las", LOG.format("Alpha 1", "05-123-45678", "EKB.M 25 :", "M"))
    write_file("logs/b.las", LOG.format("Beta 2", "", "", "FT"))

    def run_command(*arguments):
        status = cli.main(["process", *arguments, "--out", "out", "--train", "own"])
        return status, "".join(capsys.readouterr())

    return run_command


def read_zones(*columns):
    return pd.read_csv("out/zones.csv", dtype=str, keep_default_na=False)[[*columns]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tops.csv", "tops.csv"),
        (r"C:\logs\tops.csv", r"C:\logs\tops.csv"),
        ("a.las:D:/a.dev", {"a.las": "D:/a.dev"}),
        (r"C:\logs\a.las:D:\a.dev", {r"C:\logs\a.las": r"D:\a.dev"}),
    ],
)
def test_drive_letter_is_not_a_separator(text, expected):
    assert parse_attachment(text) == expected


def test_one_table_serves_wells_by_uwi_and_name_in_their_own_units(process, write_file):
    write_file("logs/tops.csv", "Well,Formation,MD\n512345678,=Sand,1001\nBETA_2,Shale,1002\nGamma 3,Salt,1")
    status, output = process("logs", "--tops", "logs/tops.csv")
    assert status == 0 and "Skipped" not in output
    expected = [["Alpha 1", "'=Sand", "1001.0", "3"], ["Beta 2", "Shale", "305.4", "2"]]
    assert read_zones("well", "zone", "top (m)", "depths") == expected


@pytest.mark.parametrize(
    ("logs", "text", "expected"),
    [
        ("logs", "Sand,1001", '--tops "a.las:picks.csv"'),
        ("logs/a.las", "Well,Zone,MD\nBeta 2,Sand,1001", "names Beta 2"),
        ("logs", "Zone,MD\nSand,x", "picks.csv: 'x' in row 2"),
    ],
)
def test_tops_that_cannot_be_applied_stop_the_run(process, write_file, logs, text, expected):
    write_file("picks.csv", text)
    status, output = process(logs, "--tops", "picks.csv")
    assert status == 1 and expected in output and not list(Path("out").iterdir())
    assert not workflow.read_files(logs, tops="picks.csv").wells


def test_named_file_takes_precedence_and_two_for_one_well_are_refused(process, write_file):
    write_file("Alpha1_tops.csv", "Sand,1001")
    write_file("picks.csv", "Shale,1001")
    assert "No tops were given for Beta 2" in process("logs", "--tops", "Alpha1_tops.csv")[1]
    process("logs", "--tops", "a.las:picks.csv", "--tops", "Alpha1_tops.csv")
    assert read_zones("well", "zone") == [["Alpha 1", "Shale"]]
    assert (
        "Give only one"
        in process("logs", "--tops", "a.las:picks.csv", "--tops", "Alpha 1:Alpha1_tops.csv")[1]
    )


def test_unnamed_tops_and_surveys_are_skipped_with_their_option(process, write_file):
    files = {
        "t.csv": "Formation,MD,TVDSS\nA,1000,970\nB,1002,972",
        "u.txt": "A,1\nB,2",
        "s.csv": SURVEY,
        "s.dev": SURVEY,
    }
    for name, text in files.items():
        write_file(f"logs/{name}", text)
    write_file("logs/z.csv", "Depth (m),Zone,XYZ\n1,A,5\n2,A,6\n3,A,7\n4,A,8")
    status, output = process("logs")
    for name in files:
        assert f'--{"survey" if name[0] == "s" else "tops"} "{Path("logs", name)}"' in output
    assert status == 1 and output.count("Failed:") == 1 and "Failed: z.csv" in output


def test_one_workbook_can_hold_logs_tops_and_a_survey(process):
    sheets = {
        "logs": {"Depth (m)": [1000, 1001, 1002], "GR": [50, 60, 55]},
        "tops": {"Formation": ["#2 Sand"], "MD": [1001]},
        "survey": {"MD": [0, 1100], "Inc": [0, 0], "Azi": [0, 0], "TVDSS": [-20, 1080]},
    }
    with pd.ExcelWriter("w.xlsx") as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    assert process("w.xlsx", "--tops", "w.xlsx", "--survey", "w.xlsx")[0] == 0
    assert read_zones("zone") == [["#2 Sand"]] and wells.read("out/w.las").logs["TVD"].iloc[0] == 980


def test_survey_gives_tvdss_and_a_missing_datum_is_asked_for(process, write_file):
    write_file("s.csv", SURVEY)
    status, output = process("logs", "--survey", "a.las:s.csv", "--survey", "b.las:s.csv")
    assert status == 1 and "b.las, with s.csv: how far above sea level" in output
    assert_allclose(wells.read("out/a.las").logs["TVD"], [975, 976, 977, 978])
    write_file("s.csv", f"# KB elevation: 100 ft\n{SURVEY}")
    assert process("logs/b.las", "--survey", "s.csv")[0] == 0
    assert "TVDSS          .ft" in Path("out/b.las").read_text()
    assert_allclose(wells.read("out/b.las").logs["TVD"].iloc[0], 900 * 0.3048)


def test_survey_replaces_the_logs_tvd_and_keeps_its_column(process, write_file):
    write_file("c.csv", "MD (m),GR,TVDSS (m)\n1000,50,900\n1001,60,901\n1200,55,1100")
    write_file("s.csv", f"# KB: 25 m\n{SURVEY}")
    (entry,) = workflow.read_files("c.csv", surveys={"c.csv": "s.csv"}).entries
    assert_allclose(entry.screened.trusted["TVD"], [975, 976, np.nan])
    assert "does not reach 1 of the depths" in process("c.csv", "--survey", "s.csv")[1]
    exported = wells.read("out/c.las")
    pd.testing.assert_frame_equal(exported.logs, entry.screened.well.logs)
    assert exported.extras["TVDSS"].tolist() == [900, 901, 1100]


def test_zones_keep_other_wells_and_user_cells(process, write_file):
    write_file("tops.csv", "Well,Zone,MD\nAlpha 1,Sand,1000\nAlpha 1,Shale,1002\nBeta 2,Salt,1000")
    process("logs", "--tops", "tops.csv")
    pd.read_csv("out/zones.csv").assign(**{"net (m)": ["01", "-2", "3,0"]}).to_csv(
        "out/zones.csv", index=False
    )
    write_file("tops.csv", "Sand,1001")
    process("logs/a.las", "--tops", "tops.csv")
    assert sorted(read_zones("zone", "depths", "net (m)")) == [
        ["Salt", "4", "3,0"],
        ["Sand", "3", "01"],
        ["Shale", "", "-2"],
    ]


@pytest.mark.parametrize("training_wells", ["own", "open"])
def test_zone_errors_come_from_the_held_out_samples_of_that_well(short_wells, open_wells, training_wells):
    logs = short_wells[0].logs
    boundary, screened = logs.index[440], screen(wells.Well("A", logs, logs[[]]))
    screened.trusted.loc[boundary:, ["DTC", "DTS"]] *= 1.5
    batch = [screen(short_wells[1]), screened] if training_wells == "own" else [screened]
    index, training = len(batch) - 1, workflow.train(batch, training_wells)
    result = workflow.synthesize(screened, training.model)
    zones = [Zone("Upper", 0, boundary), Zone("Biased", boundary, np.inf), Zone("All", 0, np.inf)]
    table = workflow.summarize_zones(result, zones, training, index).set_index("zone")
    errors, coverage = table["held-out RMSE, DTC (us/ft)"], table["held-out coverage, DTC (%)"]
    assert errors["Biased"] > 2 * errors["Upper"] and coverage["Biased"] < coverage["Upper"]
    assert errors["All"] == pytest.approx(training.errors["DTC"].iloc[index], abs=0.051)
    assert table.loc["All", "median VPVS"] == pytest.approx(result.moduli["VPVS"].median(), abs=1e-3)


def test_poor_coverage_is_named_in_console_table_and_report(process, write_file, short_wells):
    well = short_wells[0]
    depth = well.logs.index.to_numpy()
    covered = (depth < depth[400]) | (np.arange(len(depth)) % 2 == 0)
    samples = pd.DataFrame({"well": 0, "depth": depth, "task": "DTC", "residual": -3.0, "covered": covered})
    samples["measured"] = 100.0
    training = Training(None, "", pd.DataFrame({"DTC": [3.0]}, [well.name]), samples)
    Path("w.las").write_bytes(encode_well_as_las(well))
    write_file("tops.csv", f"<Upper>,{depth[0]}\nLower,{depth[400]}")
    outcome = workflow.process_files("w.las", "out", training=training, tops="tops.csv", progress=False)
    assert any("poor held-out coverage in Lower." in note for note in outcome.notes)
    assert read_zones("to check", "held-out coverage, DTC (%)") == [
        ["", "100.0"],
        ["Poor coverage: DTC 50%.", "50.0"],
    ]
    page = Path("out/w.html").read_text(encoding="utf-8")
    assert 'Lower<br><b class="poor">Poor coverage' in page and "&lt;Upper&gt;</td>" in page


def test_tops_are_drawn_on_the_tracks(short_wells):
    result = workflow.synthesize(screen(short_wells[0]), None)
    for plot in (workflow.plot_logs, workflow.plot_moduli):
        figure = plot(result, zones=[Zone("Lower", result.depths_with_moduli[100], np.inf)])
        assert "Lower" in [text.get_text() for ax in figure.axes for text in ax.texts]
