"""`workbook process` on directories of mixed_directory files."""

import contextlib
import csv
import errno
import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from utils import cli, wells
from utils.files import stage_file
from utils.wells.file_scan import SIGNATURE, well_files
from utils.workflow import batch
from utils.workflow.batch import process_files

pytestmark = pytest.mark.usefixtures("no_figures")
IN_METRES = "~W\nWELL. {} :\n~C\nDEPT.M :\nGR.GAPI :\n~A\n5115 50\n5115.5 60\n5116 55\n"
UNLABELLED = "DEPTH,GR\n2800,50\n2800.5,60\n2801,55\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def process(capsys):
    def run_command(*arguments, out="out"):
        status = cli.main(["process", *arguments, "--out", out])
        output = capsys.readouterr()
        return status, output.out + output.err

    return run_command


def read_summary(directory="out"):
    return pd.read_csv(Path(directory, "summary.csv"), dtype={"well": str}).astype(object).fillna("")


def read_top(name):
    return round(wells.read(Path("out", name)).logs.index[0])


def read_contents(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in Path(directory).rglob("*.*")
    }


@pytest.mark.parametrize("override", ["DEPTH=ft", "b.csv:DEPTH=ft", "LOGS/B.CSV:depth=ft", "*.*:DEPTH=ft"])
def test_unit_override_changes_only_its_file(write_file, process, override):
    write_file("logs/a.las", IN_METRES.format("A"))
    write_file("logs/b.csv", UNLABELLED)
    assert process("logs", "--unit", override)[0] == 0
    assert (read_top("a.las"), read_top("b.las")) == (5115, 853)


def test_stated_unit_is_overruled_only_by_file_name(write_file, process):
    write_file("logs/a.las", IN_METRES.format("A"))
    assert '--unit "DEPTH=ft" was not applied' in process("logs", "--unit", "DEPTH=ft")[1]
    assert read_top("a.las") == 5115
    for arguments in (["logs", "--unit", "a.las:DEPTH=ft"], ["logs/a.las", "--unit", "DEPTH=ft"]):
        process(*arguments)
        assert read_top("a.las") == 1559


def test_curve_override_changes_only_its_file(write_file, process):
    write_file("logs/a.las", IN_METRES.format("A"))
    write_file("logs/b.csv", "Depth (m),XYZ\n100,40\n101,45\n")
    status, output = process("logs", "--curve", "GR=XYZ")
    assert status == 0 and '--curve "GR=XYZ" was not applied' in output
    assert [wells.read(f"out/{name}.las").logs["GR"].iloc[0] for name in "ab"] == [50, 40]


def test_suggested_override_names_one_file_and_works(write_file, process):
    write_file("logs/north/b.csv", UNLABELLED)
    write_file("logs/south/b.csv", UNLABELLED.replace("DEPTH", "DEPTH (m)"))
    assert '--unit "north/b.csv:DEPTH=ft"' in process("logs")[1]
    assert process("logs", "--unit", "north/b.csv:DEPTH=ft")[0] == 0
    assert read_summary().set_index("source")["top (m)"].to_dict() == {
        "../logs/north/b.csv": 853.4,
        "../logs/south/b.csv": 2800,
    }


@pytest.mark.parametrize(("file", "expected"), [("c.csv", "not among the files"), ("b.csv", "Say which")])
def test_override_matching_zero_or_two_files_stops_the_run(write_file, process, file, expected):
    write_file("logs/north/b.csv", UNLABELLED)
    write_file("logs/south/b.csv", UNLABELLED)
    status, output = process("logs", "--unit", f"{file}:DEPTH=ft")
    assert status == 1 and expected in output and not read_contents("out")


@pytest.fixture
def mixed_directory(write_file):
    write_file("logs/a.las", IN_METRES.format("A"))
    write_file("logs/2019/deep/b.txt", "DEPTH(m)   GR\n100   50\n101   60\n")
    for name in (
        "c.lis",
        "d.zip",
        "README.txt",
        "map.pdf",
        "._a.las",
        "~$e.xlsx",
        ".git/f.las",
        "__MACOSX/g.las",
    ):
        write_file(f"logs/{name}", "These logs came from the operator.")


def test_subdirectories_are_read_and_other_files_are_listed(mixed_directory, process):
    status, output = process("logs")
    assert status == 0 and read_summary()["file"].tolist() == ["a.las", "b.txt"]
    assert all(f"Skipped {name}." in output for name in ("c.lis", "d.zip", "README.txt", "map.pdf"))
    assert "._a" not in output


def test_empty_las_fails_and_notes_alone_write_nothing(write_file, process):
    write_file("logs/README.txt", "The logs will follow.")
    assert process("logs")[0] == 1 and not read_contents("out")
    write_file("logs/a.las", "")
    assert "Failed: a.las: it is empty" in process("logs")[1]


def test_field_from_folder_reads_the_same_files(mixed_directory, write_file, capsys):
    write_file("logs/h.csv", "DEPTH,CALI (in)\n2800,8.6\n2800.5,8.7\n")
    field = wells.field_from_folder("logs", units={"h.csv": {"DEPTH": "ft"}})
    assert [round(well.logs.index[0]) for well in field.washout] == [853]
    assert "c.lis" in capsys.readouterr().out


def test_symlink_cycle_is_followed_once(mixed_directory):
    try:
        Path("logs/2019/up").symlink_to(Path("logs").resolve(), target_is_directory=True)
    except OSError:
        pytest.skip("this system allows no links")
    assert sorted(path.name for path in well_files("logs")) == ["README.txt", "a.las", "b.txt"]


@pytest.mark.parametrize(
    ("argument", "expected"), [("logz", "Did you mean logs?"), ("empty", "holds no well files")]
)
def test_missing_or_empty_directory_is_reported(mixed_directory, process, argument, expected):
    Path("empty").mkdir()
    status, output = process(argument)
    assert status == 1 and expected in output and not Path("out").exists()


@pytest.mark.parametrize("out", ["logs", "logs/results"])
@pytest.mark.parametrize("by_shell", [False, True])
def test_rerun_does_not_read_its_own_results(write_file, process, out, by_shell):
    write_file("logs/a.las", IN_METRES.format("A"))
    write_file("logs/b.csv", UNLABELLED.replace("DEPTH", "DEPTH (m)"))
    states = []
    for _ in range(3):
        names = [str(path) for end in ("las", "csv") for path in sorted(Path("logs").rglob(f"*.{end}"))]
        assert process(*(names if by_shell else ["logs"]), out=out)[0] == 0
        states.append(read_contents("logs"))
    assert states[0] == states[1] == states[2]
    process("logs", out="elsewhere")
    assert read_summary("elsewhere")["file"].tolist() == ["a.las", "b.csv"]


def test_result_directory_can_be_reprocessed(write_file, process):
    write_file("a.las", IN_METRES.format("A"))
    process("a.las")
    assert process("out", out="again")[0] == 0 and "BAD_FLAG_2" in wells.read("again/a.las").extras
    assert process("out")[0] == 1


def test_second_batch_with_same_file_name_joins_the_summary(write_file, process):
    write_file("north/a.las", IN_METRES.format("A"))
    write_file("south/a.las", IN_METRES.format("A").replace("50", "70"))
    write_file("south/b.las", "?")
    process("north")
    first = read_contents("out")["a.las"]
    process("south")
    assert read_summary()[["output", "status"]].to_numpy().tolist() == [
        ["a.las", "done"],
        ["a_2.las", "done"],
        ["", "failed"],
    ]
    write_file("south/b.las", IN_METRES.format("B"))
    process("south")
    assert (
        read_summary()["output"].tolist() == ["a.las", "a_2.las", "b.las"]
        and read_contents("out")["a.las"] == first
    )


def test_moved_inputs_keep_their_rows(write_file, process):
    write_file("logs/a.las", IN_METRES.format("A"))
    process("logs")
    Path("logs").rename("moved")
    process("moved")
    assert read_summary()["source"].tolist() == ["../moved/a.las"]


def test_semicolon_summary_keeps_user_column(write_file, process):
    write_file("logs/a.las", IN_METRES.format("A"))
    process("logs")
    read_summary().assign(remark="seen").to_csv("out/summary.csv", sep=";", index=False)
    write_file("logs/b.las", IN_METRES.format("B"))
    process("logs")
    assert read_summary()["remark"].tolist() == ["seen", ""]


def test_output_of_release_0_1_joins_a_new_batch(write_file, process):
    """The archive holds simulated wells, and what `workbook process logs --out processed --train own` made of them."""
    with zipfile.ZipFile(Path(__file__).parent / "data" / "processed_by_0.1.zip") as archive:
        archive.extractall()
    before, old_rows = read_contents("processed"), read_summary("processed")
    originals = [wells.read("logs/A-1.las"), *wells.read_all("logs/sheet.csv")]
    for original, name in zip(originals, old_rows["output"], strict=False):
        again = wells.read(Path("processed", name))
        pd.testing.assert_frame_equal(again.logs, original.logs)
        assert again.name == original.name and "DTS_SYN" in again.extras

    write_file("more/A-1.las", IN_METRES.format("Z-9"))
    assert process("more", out="processed")[0] == 0
    after, rows = read_contents("processed"), read_summary("processed")
    assert all(after[name] == before[name] for name in before if name != "summary.csv")
    assert rows["output"].tolist() == ["A-1.las", "sheet_007.las", "sheet_B_2.las", "A-1_2.las", ""]
    assert rows.drop(index=3)[old_rows.columns].to_numpy().tolist() == old_rows.to_numpy().tolist()

    process("logs/sheet.csv", "logs/broken.las", out="processed")
    assert read_summary("processed")["output"].tolist() == rows["output"].tolist()
    assert set(before.values()) <= set(read_contents("processed").values())


def test_output_of_release_0_2_joins_a_new_batch(write_file, process):
    """The archive holds simulated wells, and what `workbook process logs --out processed --train own` made of them."""
    with zipfile.ZipFile(Path(__file__).parent / "data" / "processed_by_0.2.zip") as archive:
        archive.extractall()
    before, old_rows = read_contents("processed"), read_summary("processed")
    for original, name in zip(
        [wells.read("logs/A-1.las"), *wells.read_all("logs/sheet.csv")], old_rows["output"], strict=False
    ):
        exported = wells.read(Path("processed", name))
        pd.testing.assert_frame_equal(exported.logs, original.logs)
        assert exported.name == original.name and "DTS_SYN" in exported.extras

    write_file("more/A-1.las", IN_METRES.format("Z-9"))
    assert process("more", out="processed")[0] == 0
    after, rows = read_contents("processed"), read_summary("processed")
    assert all(after[name] == before[name] for name in before if name != "summary.csv")
    assert rows["output"].tolist() == ["A-1.las", "sheet_007.las", "sheet_Brønn_2.las", "A-1_2.las", ""]
    assert rows.drop(index=3)[old_rows.columns].to_numpy().tolist() == old_rows.to_numpy().tolist()

    process("logs/sheet.csv", "logs/broken.las", out="processed")
    assert read_summary("processed")["output"].tolist() == rows["output"].tolist()
    assert set(before.values()) <= set(read_contents("processed").values())


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("cp1252", ";"), ("utf-8-sig", "\t")])
def test_user_cells_survive_reprocessing_failure_and_recovery(write_file, process, encoding, delimiter):
    log = write_file("logs/Brønn.las", IN_METRES.format("007"))
    write_file("logs/other.las", IN_METRES.format("Åsgard"))
    process("logs")
    headings = ["KB (m)", "code", "code", "", "zone", "remark"]
    cells = ["26,40", "057", "1E3", " -5 ", "=A1*2", 'Æ; "NA"\r\nline, two']
    header, *rows = csv.reader(io.StringIO(Path("out/summary.csv").read_text("utf-8-sig")))
    rows = [[cell.replace("007", "7").replace("5115.0", "5115,0") for cell in row] for row in rows]
    with Path("out/summary.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header + headings, *(row + cells for row in rows)])

    for content in (IN_METRES.format("007").replace("60", "61"), "?", IN_METRES.format("007")):
        log.write_text(content)
        process(str(log))
        with Path("out/summary.csv").open(encoding="utf-8-sig", newline="") as file:
            table = list(csv.reader(file))
        assert [row[-6:] for row in table] == [headings, cells, cells]
    rows = read_summary().sort_values("output")[["output", "well", "top (m)"]]
    assert rows.to_numpy().tolist() == [["Brønn.las", "007", 5115], ["other.las", "Åsgard", 5115]]


@pytest.mark.parametrize("full_at", ["a.las", "a.html", "summary.csv", "zones.csv"])
def test_full_disk_changes_nothing(write_file, process, monkeypatch, full_at):
    write_file("tops.csv", "Sand,5115")
    write_file("logs/a.las", IN_METRES.format("A"))
    process("logs", "--tops", "tops.csv")
    before = read_contents("out")

    def stage_or_raise(path, content):
        if path.name == full_at:
            raise OSError(errno.ENOSPC, "No space left on device")
        return stage_file(path, content)

    monkeypatch.setattr("utils.workflow.output.stage_file", stage_or_raise)
    write_file("logs/a.las", IN_METRES.format("A") + "5116.5 70\n")
    status, output = process("logs", "--tops", "tops.csv")
    assert status == 1 and "No space left" in output
    assert read_contents("out") == before and not Path("out/earlier").exists()


def test_concurrent_runs_lose_no_well(write_file, monkeypatch):
    paths = [write_file(f"{name}/composite.las", IN_METRES.format(name)) for name in "ABC"]
    barrier, synthesize = threading.Barrier(len(paths)), batch.synthesize

    def synthesize_together(*arguments):
        with contextlib.suppress(threading.BrokenBarrierError):  # the lock keeps the other runs from arriving
            barrier.wait(timeout=1)
        return synthesize(*arguments)

    monkeypatch.setattr(batch, "synthesize", synthesize_together)
    monkeypatch.setattr(batch, "render_report", lambda *_: SIGNATURE.encode())
    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(lambda path: process_files(path, "out", training="own", progress=False), paths))
    rows = read_summary()
    assert sorted(rows["well"]) == ["A", "B", "C"]
    assert [wells.read(Path("out", name)).name for name in rows["output"]] == rows["well"].tolist()


def test_unwritable_directory_fails_before_reading(write_file, process, monkeypatch):
    write_file("a.las", IN_METRES.format("A"))
    monkeypatch.setattr(batch, "read_batch", lambda *_, **__: pytest.fail("work began"))
    for out in ("a.las", "a.las/results"):
        status, output = process("a.las", out=out)
        assert status == 1 and "Results cannot be written to" in output


@pytest.fixture
def fail_second_well(write_file, monkeypatch):
    def inject_error(error):
        for name in "abc":
            write_file(f"logs/{name}.las", IN_METRES.format(name))

        def stage_or_raise(path, content):
            if path.name == "b.html":
                raise error
            return stage_file(path, content)

        monkeypatch.setattr("utils.workflow.output.stage_file", stage_or_raise)

    return inject_error


def test_failed_write_of_one_well_does_not_stop_the_others(fail_second_well):
    fail_second_well(OSError("No space left on device"))
    outcome = process_files("logs", "out", progress=False)
    assert [message for _, message in outcome.failed] == ["b.las: No space left on device"]
    assert {path.name for path in Path("out").iterdir()} == {
        "a.las",
        "a.html",
        "c.las",
        "c.html",
        "summary.csv",
    }


def test_file_that_now_fails_has_its_results_backed_up(write_file, process):
    write_file("logs/-a.csv", UNLABELLED)
    for _ in range(2):
        process("logs", "--unit", "DEPTH=ft")
    result = read_contents("out")["-a.las"]
    assert read_summary()["output"].tolist() == ["'-a.las"]
    assert "Moved 2 earlier results" in process("logs")[1] and read_summary()["status"].tolist() == ["failed"]
    assert "-a.las" not in read_contents("out") and read_contents("out")["earlier/-a.las"] == result


def test_files_can_be_a_generator(write_file):
    write_file("logs/a.las", IN_METRES.format("A"))
    assert len(process_files(Path("logs").glob("*.las"), "out", progress=False).summary) == 1


def test_interrupt_commits_the_finished_wells(fail_second_well, process):
    fail_second_well(KeyboardInterrupt())
    status, output = process("logs")
    assert status == 130 and "Interrupted. 1 of the 3 wells" in output
    assert {path.name for path in Path("out").iterdir()} == {"a.las", "a.html", "summary.csv"}
    assert read_summary()["output"].tolist() == ["a.las"]
