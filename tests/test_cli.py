import os
import subprocess
import sys

import pytest
from jupyterlab.labapp import LabApp

import utils
from utils import cli
from utils.course import diagnostics, workspace


@pytest.fixture
def original(tmp_path, monkeypatch):
    path = tmp_path / "originals" / "notebooks" / "lesson.ipynb"
    path.parent.mkdir(parents=True)
    path.write_text("first edition")
    monkeypatch.setattr(workspace, "get_originals_directory", lambda: tmp_path / "originals")
    monkeypatch.chdir(tmp_path)
    return path


@pytest.fixture
def launches(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(LabApp, "launch_instance", (options := []).append)
    return options


def test_learners_get_the_lessons_and_no_answers(tmp_path):
    assert cli.main(["init", str(tmp_path)]) == 0
    names = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*")]
    assert cli.FIRST_NOTEBOOK in names
    assert sum(name.endswith(".ipynb") for name in names) == len(workspace.list_lessons()) + 3  # slides
    assert not [name for name in names if "assignments" in name or name.endswith("teaching.md")]


def test_init_keeps_edits_and_reports_only_a_newer_original(original, tmp_path, capsys):
    cli.main(["init", "mine"])
    path = tmp_path / "mine" / "notebooks" / "lesson.ipynb"
    path.write_text("my answers")
    cli.main(["init", "mine"])
    assert "out of date" not in capsys.readouterr().out

    original.write_text("second edition")
    for _ in range(2):
        cli.main(["init", "mine"])
        assert f'workbook update "{tmp_path.resolve() / "mine"}"' in capsys.readouterr().out
    assert path.read_text() == "my answers"

    path.rename(path.with_name("old.ipynb"))
    cli.main(["init", "mine"])
    assert (path.read_text(), "out of date" in capsys.readouterr().out) == ("second edition", False)


def test_init_keeps_files_of_which_it_has_no_record(original, tmp_path):
    path = tmp_path / "mine" / "notebooks" / "lesson.ipynb"
    path.parent.mkdir(parents=True)
    path.write_text("my answers")
    (tmp_path / "mine" / workspace.RECORD_FILENAME).write_text("{cut sh")
    assert cli.main(["init", "mine"]) == 0
    assert path.read_text() == "my answers"


def test_init_into_a_file_fails_with_a_message(original, capsys):
    assert cli.main(["init", str(original)]) == 1
    assert capsys.readouterr().err.startswith("workbook: ")


def test_launching_leaves_jupyters_security_alone_and_does_not_nest(
    original, tmp_path, monkeypatch, launches
):
    for directory in (".", "my-workbook", "my-workbook/notebooks"):
        monkeypatch.chdir(tmp_path / directory)
        cli.main(["--no-browser"])
    expected = [
        f"--ServerApp.root_dir={(tmp_path / 'my-workbook').resolve()}",
        "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb",
        "--no-browser",
    ]
    assert launches == [expected] * 3


def test_launching_from_deep_in_a_clone_opens_the_clones_copy(original, monkeypatch, launches):
    monkeypatch.chdir(original.parent)
    cli.main([])
    assert launches[0][0] == f"--ServerApp.root_dir={original.parents[1].resolve() / 'my-workbook'}"


def test_an_outdated_copy_opens_at_a_notice_until_it_is_updated(original, tmp_path, launches):
    cli.main([])
    original.write_text("second edition")
    cli.main([])
    notice = tmp_path / "my-workbook" / cli.NOTICE_PAGE
    assert "workbook update" in notice.read_text(encoding="utf-8")
    assert cli.main(["update"]) == 0
    cli.main([])
    assert [options[1].endswith(cli.NOTICE_PAGE) for options in launches] == [False, True, False]
    assert not notice.exists()


@pytest.mark.parametrize("arguments", [[], ["mistyped"], ["originals"]])
def test_update_makes_no_copy_where_there_is_none(arguments, original, tmp_path, capsys):
    assert cli.main(["update", *arguments]) == 1
    assert "is not a copy of the lessons" in capsys.readouterr().err
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [original]


def test_the_version_is_printed_and_nothing_is_copied(original, tmp_path, capsys):
    with pytest.raises(SystemExit):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"workbook {utils.__version__}\n"
    assert not (tmp_path / "my-workbook").exists()


def test_check_passes_without_real_wells_but_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    assert cli.main(["check"]) == 0
    assert "simulated wells" in capsys.readouterr().out


def test_check_gives_a_remedy_for_a_failure(original, monkeypatch, capsys):
    original.unlink()
    for subject in ("libraries", "compiler", "kernel"):
        monkeypatch.setattr(diagnostics, f"check_{subject}", lambda: "skipped")
    assert cli.main(["check"]) == 1
    assert diagnostics.REINSTALL in capsys.readouterr().out


def test_the_command_starts_without_slow_imports():
    code = "import sys, utils.cli; print(*{'numpy', 'jupyterlab', 'nbgrader'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
