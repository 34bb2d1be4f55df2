"""Each task's tests accept correct answers in any style, reject near misses, and depend on no other task."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

from utils import wells
from utils.course.grading.assignment import Assignment, get_grade_id
from utils.course.workspace import parse_cells
from utils.exercises import coursework
from utils.wells import sources

COURSE = Path(__file__).parents[3] / "chapters" / "assignments"
NAMES = ["outliers", "synthesis", "fractures", "capstone"]
# By task: text of the worked solution, and its replacement.
RIGHT = {
    "scaling": [
        (
            "return (new - reference.median())",
            "from sklearn.preprocessing import RobustScaler\n"
            "    return RobustScaler().fit(reference).transform(new)  #",
        )
    ],
    "novelty": [("score_samples", "decision_function")],
    "spikes": [("center=True", "center=True, min_periods=1")],
    "threshold": [("np.unique(scores)", "scores")],
    "well_errors": [('scatter="std"', "scatter=lambda values: values.std(ddof=0)")],
    "quantile_models": [(", max_depth=3", "")],
    "trigger_error": [
        ("times - times.mean(axis=1, keepdims=True)", "np.diff(times, axis=1)"),
        ("SVC()", "SVC(kernel='linear')"),
        (
            "center_rows, StandardScaler(), SVC()).fit(X, y)",
            "StandardScaler(), SVC(kernel='linear'))"
            ".fit(X + np.random.default_rng(1).uniform(-5, 5, (len(X), 1)), y)",
        ),
    ],
    "sonic_model": [
        (
            "    return MultiOutputRegressor(trees)",
            "    from sklearn.linear_model import Ridge\n    return Ridge()",
        ),
        (
            "rows[TARGETS])",
            "rows[TARGETS], sample_weight=np.concat([[1e3 / len(t)] * len(t) for t in tables]))",
        ),
    ],
}
WRONG = {
    "scaling": [("reference.median()", "new.median()"), ("median()", "mean()"), ("np.log10", "np.abs")],
    "novelty": [("return -", "return "), ("fit(X_reference)", "fit(X_new)"), ("=50", "=20")],
    "spikes": [(", center=True", ""), ("residual.abs()", "residual"), ("abs().median()", "abs().mean()")],
    "intervals": [("run.index[-1]", "run.index[0]")],
    "budget": [("[::-1]", ""), ("[:k]", "[: k + 1]")],
    "threshold": [(">=", ">"), ("false_negative_cost * ", "")],
    "event_recall": [(".any()", ".all()"), (".any()", ".mean()")],
    "gap_split": [(" + buffer", ""), ("depth < top", "depth <= top")],
    "well_errors": [
        ("groups=groups, cv=LeaveOneGroupOut()", "cv=5"),
        ("predict(model", "predict(LinearRegression()"),
    ],
    "learning_curve": [("[:count]", "[count - 1 : count]"), ("clone(model)", "model")],
    "simplest_model": [(".max()", ".min()"), (".sem()", ".std()"), (".sem()", ".std(ddof=0) / 2")],
    "quantile_models": [
        ("(0.1, 0.9)", "(0.2, 0.8)"),
        ("(0.1, 0.9)", "(0.025, 0.975)"),
        ("(0.1, 0.9)", "(0.9, 0.1)"),
    ],
    "interval_score": [("2 / alpha", "1 / alpha"), ("nanmean", "mean"), ("np.maximum", "np.fmax")],
    "shear_modulus": [("return", "dts_low, dts_high = dts_high, dts_low\n    return"), ("304.8", "1000")],
    "apparent_velocity": [("1000 * ", ""), (" - np.array(fractures.SOURCE)", "")],
    "crack_count": [(" - 1 / 4500", "")],
    "trigger_error": [("center_rows, ", ""), ("axis=1", "axis=0")],
    "drop_column": [("clone(model)", "model"), ("full - ", "")],
    "angular_error": [("np.minimum(difference, 180 - difference)", "difference")],
    "rejection": [(">=", ">"), ("[is_accepted]", "")],
    "pooling": [(" - log_product.max()", ""), ("sum(axis=0)", "mean(axis=0)")],
    "training_rows": [("subset=FEATURES + TARGETS", ""), ("data(logs)", "data(logs[FEATURES + TARGETS])")],
    "well_weights": [("row_counts.mean()", "1")],
    "sonic_model": [("concat(tables)", "concat(complete_tables)"), ("(trees)", "(DummyRegressor())")],
    "paired_validation": [("[:index] + train_tables[index + 1 :]", ""), ("[:, 1]", "[:, 0]")],
    "young_modulus": [("np.sqrt(2) * dtc", "dtc")],
    "sonic_logs": [('~outliers.flag_bad_data(logs)["flag"]', ":")],
    "compliant_interval": [
        ("window.count()", "len(window)"),
        (".loc[top : top + length]", ".loc[top:].iloc[:4]"),
    ],
}


def read_source(name):
    return parse_cells((COURSE / "source" / name / f"{name}.ipynb").read_bytes())


def list_tasks(name):
    return list(Assignment([], read_source(name)).tasks)


def require_real_wells():
    if sources.find_missing(sources.select_by_role("training")):
        pytest.skip("needs the real wells")


@functools.cache
def load_assignment(name, student_id):
    """Return the source of each cell by grade id, and the namespace that the data cell creates."""
    if name == "capstone":
        require_real_wells()
    code = {get_grade_id(cell): cell["source"] for cell in read_source(name)}
    exec(code["data"].replace("lesson.setup()", ""), namespace := {"STUDENT_ID": student_id})
    return code, namespace


def run_task(name, task, old="", new="", student_id="s1"):
    code, namespace = load_assignment(name, student_id)
    assert old in code[task]
    exec(f"{code[task].replace(old, new)}\n{code[f'{task}_test']}", dict(namespace))


def test_students_get_different_simulated_wells():
    first, again, second = (coursework.student_wells(coursework.seed_for(n), 1, 0.05, 900)[0] for n in "aab")
    assert first.logs.equals(again.logs)
    assert not first.logs.equals(second.logs)


def test_real_wells_are_training_wells_in_a_fixed_order():
    require_real_wells()
    names = [well.name for well in coursework.load_real_wells(coursework.seed_for("s1"), 99)]
    assert names[:3] == ["34/10-35", "35/4-1", "16/2-16"]
    assert len(set(map(wells.bore_family, names))) == len(names)
    assert set(names) < {well.name for well in wells.real_field().training}
    assert [well.name for well in coursework.load_real_wells(coursework.seed_for("s2"), 3)] != names[:3]


def test_missing_real_wells_are_never_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    with pytest.raises(wells.WellsUnavailable, match="workbook fetch"):
        coursework.load_real_wells(0, 6)


def test_grading_uses_the_submitters_id_and_not_the_typed_one(tmp_path, monkeypatch):
    expected = coursework.seed_for("s2")
    (tmp_path / "s2" / "outliers").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "s2" / "outliers")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert coursework.seed_for("s1") == expected


@pytest.mark.slow
@pytest.mark.parametrize(("name", "task"), [(name, task) for name in NAMES for task in list_tasks(name)])
def test_a_task_accepts_right_answers_and_rejects_wrong_ones(name, task):
    for old, new in [("", ""), *RIGHT.get(task, [])]:
        run_task(name, task, old, new)
    for old, new in WRONG[task]:
        assert old in load_assignment(name, "s1")[0][task]
        with pytest.raises(AssertionError), np.errstate(all="ignore"):
            run_task(name, task, old, new)
            print(f"{old!r} -> {new!r} was accepted")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_nbgrader_alone_releases_and_grades_an_assignment(name, tmp_path):
    api = pytest.importorskip("nbgrader.api")
    code, _ = load_assignment(name, "s1")
    course = shutil.copytree(COURSE, tmp_path / "course")
    environment = os.environ | {"JUPYTER_DATA_DIR": str(tmp_path / "jupyter")}

    def run_nbgrader(command):
        subprocess.run(
            [sys.executable, "-m", "nbgrader", command, name], cwd=course, env=environment, check=True
        )

    run_nbgrader("generate_assignment")
    notebook = nbformat.read(course / "release" / name / f"{name}.ipynb", as_version=4)
    for secret in ("SOLUTION", "HIDDEN", "Rubric"):
        assert not any(secret in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        if get_grade_id(cell) in list_tasks(name)[1:]:  # the first task stays unanswered
            cell.source = code[get_grade_id(cell)].replace("### BEGIN SOLUTION", "np.log(-1)  # warns")
    (course / "submitted/s2" / name).mkdir(parents=True)
    nbformat.write(notebook, course / "submitted/s2" / name / f"{name}.ipynb")
    run_nbgrader("autograde")
    with api.Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        assert (gradebook.find_submission(name, "s2").score, gradebook.find_assignment(name).max_score) == (
            12,
            20,
        )
