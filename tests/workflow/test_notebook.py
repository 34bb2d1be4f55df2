"""*Your own wells* on directories with the usual problems."""

from pathlib import Path

import pytest

from tests.support import notebooks
from utils.wells import Well
from utils.workflow import resolve_paths
from utils.workflow.export import encode_well_as_las

VELOCITIES = "Depth (ft),Vp (m/s),Vs (m/s)\n" + "\n".join(
    f"{9000 + n},{4000 + n**2 % 170},{2200 + n**3 % 90}" for n in range(200)
)


@pytest.fixture
def run_notebook(tmp_path):
    def run_with_settings(tops=None, surveys=None, expected_error=None):
        notebook = notebooks.read(notebooks.LESSONS["04_your_own_wells"])
        cells = notebooks.get_code_cells(notebook)
        cells[1].source = cells[1].source.replace("= None", '= "logs"').replace('"processed"', '"logs"')
        cells[2].source = cells[2].source.replace("TOPS = None", f"TOPS = {tops!r}")
        cells[2].source = cells[2].source.replace("SURVEYS = None", f"SURVEYS = {surveys!r}")
        if expected_error:  # Run All goes no further than the first error, which is in section 1
            notebook.cells = notebook.cells[: [cell.source[:5] for cell in notebook.cells].index("## 2.")]
        (tmp_path / "notebooks").mkdir()
        notebooks.execute(notebook, tmp_path / "notebooks", tmp_path / "no wells")
        outputs = [output for cell in notebooks.get_code_cells(notebook) for output in cell.outputs]
        errors = [output.evalue for output in outputs if output.output_type == "error"]
        assert expected_error in errors[0] if expected_error else not errors
        return "".join(
            output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs
        )

    return run_with_settings


def test_paths_resolve_from_the_workspace_unless_only_beside_the_notebook(write_file, tmp_path, monkeypatch):
    for name in ("both/a", "notebooks/both/a", "notebooks/old/a"):
        write_file(name, "")
    monkeypatch.chdir(tmp_path / "notebooks")
    actual = resolve_paths(["both", "old", {"a.las": "new.dev"}, None, tmp_path])
    assert actual == [Path("../both"), Path("old"), {"a.las": Path("../new.dev")}, None, tmp_path]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected"), [("logs/b.csv", 'UNITS = {"b.csv"'), ("logz/b.csv", "Did you mean logz")]
)
def test_run_all_stops_if_no_well_is_read(run_notebook, write_file, name, expected):
    write_file(name, "DEPTH,GR\n2800,50\n2800.5,60\n2801,55\n")
    assert "simulated 1" not in run_notebook(expected_error=expected)


@pytest.mark.slow
def test_velocities_alone_with_tops_and_a_survey(run_notebook, write_file, tmp_path):
    write_file("logs/core.csv", VELOCITIES)
    write_file("logs/tops.csv", "Sand,9050\nShale,9100")
    write_file("a.dev", "# KB: 80 ft\nMD,INC,AZI\n0,0,0\n9500,10,0")
    output = run_notebook("logs/tops.csv", {"core.csv": "a.dev"})
    assert "VPVS_DYN" in output and "TVD, 2 zones" in output and "none of your wells" not in output.lower()
    assert (tmp_path / "logs" / "zones.csv").exists()


@pytest.mark.slow
def test_repeated_well_names_and_damaged_files(run_notebook, write_file, short_wells, tmp_path):
    write_file("logs/broken.las", "?")
    write_file("logs/z.csv", "Depth (m),GR\n1,50\n,51\n3,53\n4,52")
    for index, well in enumerate(short_wells[:2]):
        (tmp_path / "logs" / f"{index}.las").write_bytes(
            encode_well_as_las(Well("A-1", well.logs, well.extras))
        )
    output = run_notebook()
    assert output.count("A-1 #2") >= 3 and "Processed 3 wells; 1 failed" in output
    assert output.count("Failed: broken.las") == 2 and output.count("with no depth") == 2
