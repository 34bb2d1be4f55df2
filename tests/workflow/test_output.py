from pathlib import Path

import pytest

from utils.wells.file_scan import SIGNATURE
from utils.workflow.output import OutputDirectory

FIRST, SECOND = (f"{SIGNATURE} {number}".encode() for number in (1, 2))


def commit_files(path, content, inputs=(), stems=("a",)):
    directory = OutputDirectory(path, inputs)
    with directory.lock():
        directory.stage_files({directory.allocate_paths(stem, [".las"])[0]: content for stem in stems})
        directory.commit_files([])


def read_contents(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def test_previous_result_is_backed_up_only_if_it_differs(tmp_path):
    for content in (FIRST, FIRST, SECOND, FIRST):
        commit_files(tmp_path, content)
    assert read_contents(tmp_path) == {"a.las": FIRST, "earlier/a.las": FIRST, "earlier/a_2.las": SECOND}


def test_backups_in_one_commit_do_not_collide(tmp_path):
    for content in (FIRST, SECOND, FIRST):
        commit_files(tmp_path, content, stems=["a", "a_2"])
    assert len(read_contents(tmp_path / "earlier")) == 4


@pytest.mark.parametrize(("content", "is_input"), [(b"the user's own", False), (FIRST, True)])
def test_inputs_and_user_files_are_not_moved(tmp_path, content, is_input):
    (tmp_path / "a.las").write_bytes(content)
    commit_files(tmp_path, SECOND, [tmp_path / "a.las"] if is_input else [])
    assert read_contents(tmp_path) == {"a.las": content, "a_2.las": SECOND}


def test_names_that_differ_only_in_case_do_not_collide(tmp_path):
    directory = OutputDirectory(tmp_path, [])
    names = [directory.allocate_paths(stem, [".las"])[0].name for stem in ("a", "A", "a_2")]
    assert names == ["a.las", "A_2.las", "a_2_2.las"]


@pytest.mark.parametrize("failing_call", range(4))
def test_failed_rename_is_rolled_back(tmp_path, monkeypatch, failing_call):
    commit_files(tmp_path, FIRST, stems="ab")
    rename, calls = Path.rename, iter(range(100))

    def rename_or_raise(source, target):
        if next(calls) == failing_call:
            raise PermissionError("in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_or_raise)
    with pytest.raises(PermissionError):
        commit_files(tmp_path, SECOND, stems="ab")
    assert read_contents(tmp_path) == {"a.las": FIRST, "b.las": FIRST}
