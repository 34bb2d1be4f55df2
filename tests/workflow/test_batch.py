import csv
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from utils import cli, wells
from utils.wells import Well
from utils.wells.rock_physics import dynamic_moduli
from utils.workflow.batch import process_files
from utils.workflow.export import encode_well_as_las
from utils.workflow.results import synthesize
from utils.workflow.screening import screen

BAD_ROW = 200  # the row at which W-0 has an impossible DTC


@pytest.fixture(scope="module")
def batch(tmp_path_factory, short_wells):
    """One well with sonic logs and one without, processed."""
    directory = tmp_path_factory.mktemp("batch")
    first, second = (well.logs.copy() for well in short_wells[:2])
    first.loc[first.index[BAD_ROW], "DTC"] = 5
    for name, logs in [("W-0", first), ("W-1", second.drop(columns=["DTC", "DTS"]))]:
        (directory / f"{name}.las").write_bytes(encode_well_as_las(Well(name, logs, logs[[]])))
    return directory, process_files([directory], directory / "out", training="own", progress=False)


def find_inconsistencies(well):
    """Count the depths at which an exported well contradicts itself or physics."""
    synthetic = ["DTC_SYN", "DTS_SYN", "DTC_SOURCE", "DTS_SOURCE", "VPVS_DYN_LO", "POISSON_DYN_HI"]
    new = well.extras.reindex(columns=well.extras.columns.union(synthetic))  # reading drops a blank curve
    logs = well.logs.reindex(columns=["DTC", "DTS", "RHOB"])
    dtc = logs["DTC"].where(new["DTC_SOURCE"] == 1, new["DTC_SYN"]).where(new["DTC_SOURCE"].notna())
    spliced = new.reindex(columns=["DTC_SPLICED", "DTS_SPLICED"])
    violations = {
        f"{name} is not from the slownesses": (values - new[f"{name}_DYN"]).abs() > 1e-3 * (1 + values)
        for name, values in dynamic_moduli(
            spliced["DTC_SPLICED"], spliced["DTS_SPLICED"], logs["RHOB"]
        ).items()
        if f"{name}_DYN" in new
    }
    for name in ("DTC", "DTS"):
        differs = (spliced[f"{name}_SPLICED"] - logs[name]).abs() > 1e-3
        violations[f"{name}_SPLICED is not the measurement"] = differs & (new[f"{name}_SOURCE"] == 1)
    for name in [name for name in new if f"{name}_LO" in new]:
        low, value, high = new[f"{name}_LO"], new[name], new[f"{name}_HI"]
        violations[f"{name} is outside its interval"] = value.notna() & ~value.between(low, high)
        violations[f"{name} is blank under an interval"] = value.isna() & (low.notna() | high.notna())
        violations[f"{name} can be negative"] = low < 0
    violations["Vp/Vs is impossible"] = (new["VPVS_DYN_LO"] < 1.4142) | (new["POISSON_DYN_HI"] > 0.5)
    violations["DTS_SYN is impossible beside DTC"] = new["DTS_SYN"] < 1.4142 * dtc
    violations["the synthetic pair is impossible"] = new["DTS_SYN"] < 1.4142 * new["DTC_SYN"]
    violations["flag and score differ"] = (new["BAD_SCORE"] > 0.5) != (new["BAD_FLAG"] == 1)
    return {description: int(where.sum()) for description, where in violations.items() if where.any()}


def test_every_well_gets_two_files_and_a_row(batch):
    directory, outcome = batch
    names = {path.name for path in (directory / "out").iterdir()}
    assert names == {"W-0.las", "W-0.html", "W-1.las", "W-1.html", "summary.csv"}
    summary = pd.read_csv(directory / "out" / "summary.csv", index_col="well")
    assert not outcome.failed and summary.loc["W-1", "DTS synthetic (%)"] > 90


def test_well_without_sonic_reports_the_batch_error(batch):
    directory, outcome = batch
    first, second = outcome.summary["held-out RMSE, DTC (us/ft)"]
    assert first == second > 0
    assert outcome.summary["held-out RMSE measured in"].tolist() == ["this well", "your other wells"]
    assert f"<td>{second}</td>" in (directory / "out" / "W-1.html").read_text(encoding="utf-8")


def test_output_reads_back_as_the_input(batch):
    directory, _ = batch
    for name in ("W-0.las", "W-1.las"):
        before, after = wells.read(directory / name), wells.read(directory / "out" / name)
        pd.testing.assert_frame_equal(after.logs, before.logs, check_exact=True)
        assert after.extras["DTC_SYN"].notna().mean() > 0.5


def test_moduli_prefer_trusted_measurements(batch):
    well = wells.read(batch[0] / "out" / "W-0.las")
    new = well.extras
    assert new[["BAD_FLAG", "DTC_SOURCE"]].iloc[BAD_ROW].tolist() == [1, 2]
    assert (
        new["DTC_SPLICED_LO"].iloc[BAD_ROW]
        < new["DTC_SPLICED"].iloc[BAD_ROW]
        < new["DTC_SPLICED_HI"].iloc[BAD_ROW]
    )
    good = (new["BAD_FLAG"] == 0) & well.logs[["DTC", "DTS"]].notna().all(axis=1)
    assert (new.loc[good, ["DTC_SOURCE", "DTS_SOURCE"]] == 1).all(axis=None)
    np.testing.assert_allclose(new["VPVS_DYN"][good], (well.logs["DTS"] / well.logs["DTC"])[good], atol=1e-4)


def test_flagged_inputs_and_refuted_outputs_are_masked(short_wells):
    inputs = []

    class RecordingModel:
        def predict_with_moduli(self, logs, screened, bad_hole=None):
            inputs.append(logs)
            return logs.assign(withheld=False, familiar=True), logs.assign(DTC_refuted=logs["GR"].isna())

    logs = short_wells[0].logs.copy()
    logs.loc[logs.index[BAD_ROW], "GR"] += 400
    result = synthesize(screen(Well("A", logs, logs[[]])), RecordingModel())
    assert np.isnan(inputs[0]["GR"].iloc[BAD_ROW])
    refuted = result.synthetic.iloc[BAD_ROW]
    assert np.isnan(refuted["DTC"]) and refuted["withheld"] and not refuted["familiar"]


def test_synthetic_logs_are_never_training_data(batch, tmp_path):
    outcome = process_files([batch[0] / "out" / "W-1.las"], tmp_path, progress=False)
    assert "none of your wells has a sonic log" in outcome.notes[0]
    assert {"DTC_SYN", "BAD_FLAG", "BAD_FLAG_2"} <= set(wells.read(tmp_path / "W-1.las").extras)


def test_report_is_self_contained(batch):
    page = (batch[0] / "out" / "W-0.html").read_text(encoding="utf-8")
    assert [address[:15] for address in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/png;"] * 2
    assert "blocks of depth" in page and "impossible value" in page


def test_names_are_escaped(tmp_path):
    names = ["=1+1", "../../<script>$\\frac$ 井"]
    rows = [f"{name},{depth},{40 + depth}" for name in names for depth in (1, 2, 3)]
    (tmp_path / "t.csv").write_text("\n".join(["WELL,DEPTH (m),GR", *rows]), encoding="utf-8")
    outcome = process_files([tmp_path / "t.csv"], tmp_path / "out", progress=False)
    assert outcome.summary["output"].tolist() == ["t_1_1.las", "t_script_frac_井.las"]
    page = (tmp_path / "out" / "t_script_frac_井.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    with (tmp_path / "out" / "summary.csv").open(encoding="utf-8-sig") as table:
        assert [row["well"] for row in csv.DictReader(table)] == ["'=1+1", names[1]]


def test_command_continues_past_bad_files_and_keeps_inputs(tmp_path, capsys):
    text = "~C\nDEPT.M :\nXYZ. :\n~A\n1 50\n2 60"
    (tmp_path / "other").mkdir()
    files = {"bad.las": "?", "a.las": text, "other/a.las": text.replace("50", "70")}
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    paths = [str(tmp_path / name) for name in [*files, "absent.las"]]

    assert (
        cli.main(["process", *paths, "--out", str(tmp_path), "--curve", "GR=XYZ", "--unit", "DEPTH=m"]) == 1
    )
    assert "Failed: bad.las: it has no ~Curve section" in capsys.readouterr().err
    assert {name: (tmp_path / name).read_text(encoding="utf-8") for name in files} == files
    assert [wells.read(tmp_path / name).logs["GR"].iloc[0] for name in ("a_2.las", "a_3.las")] == [50, 70]
    assert pd.read_csv(tmp_path / "summary.csv")["status"].tolist() == ["done", "done", "failed", "failed"]


@pytest.mark.parametrize("dead", [{"RHOB": 2.3, "NPHI": 0.2}, {"RHOB": np.nan, "NPHI": np.nan}])
def test_dead_curves_are_named_in_console_summary_and_report(short_wells, tmp_path, no_figures, dead):
    logs = short_wells[0].logs[["GR"]].assign(**dead)
    (tmp_path / "a.las").write_bytes(encode_well_as_las(Well("A-1", logs, logs[[]])))
    outcome = process_files([tmp_path / "*.las"], tmp_path / "out", progress=False)
    top = (tmp_path / "out" / "a.html").read_text(encoding="utf-8").partition("<table")[0]
    (console,) = (note for note in outcome.notes if note.startswith("Check A-1"))
    assert all(
        re.search("Dead.*: RHOB, NPHI", text) for text in (console, outcome.summary["to check"][0], top)
    )


def test_velocities_give_ratios_without_a_model(write_file, tmp_path):
    sheet = write_file("core.csv", "Depth (m),Vp (m/s),Vs (m/s)\n100,4000,2000\n101,4200,2400\n102,4100,2300")
    assert not process_files([sheet], tmp_path / "out", progress=False).failed
    new = wells.read(tmp_path / "out" / "core.las").extras
    assert new["VPVS_DYN"].tolist()[:2] == [2, 1.75] and "DTS_SYN" not in new


def test_exported_curves_are_consistent(batch):
    for name in ("W-0.las", "W-1.las"):
        assert not find_inconsistencies(wells.read(batch[0] / "out" / name))


@pytest.mark.slow
@pytest.mark.parametrize("measured", [["DTC"], ["DTS"], []])
def test_exported_curves_are_consistent_in_unseen_salt(open_wells, tmp_path, no_figures, measured):
    rng, depth = np.random.default_rng(0), pd.Index(2500 + 0.15 * np.arange(300), name="Depth (m)")
    salt = pd.DataFrame(rng.normal([12, 2.05, 68, 120], [2, 0.01, 0.5, 1], (300, 4)), depth)
    salt.columns = ["GR", "RHOB", "DTC", "DTS"]
    salt[["GR", "RHOB", *measured]].to_csv(tmp_path / "salt.csv")
    outcome = process_files([tmp_path / "salt.csv"], tmp_path / "out", training="open", progress=False)
    well = wells.read(tmp_path / "out" / "salt.las")
    assert not find_inconsistencies(well) and "Mostly unfamiliar" in outcome.summary["to check"][0]


def test_importing_the_command_does_not_load_numpy():
    check = "import sys, utils.workflow.command; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
