"""The functions that users wait for. Each task prepares an input of ``scale`` times the usual size, and returns the
work to time. ``speed`` runs each in a process of its own, so that its memory can be measured."""

import contextlib
import functools
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
lazy import nbformat

from benchmarks.tables import ROOT
from tests.wells.reading.dlis_writer import encode_dlis, encode_logical_file
from utils import wells
from utils.wells.simulated import simulate_well
lazy from utils import cli, fractures
lazy from utils.outliers import flag_bad_data
lazy from utils.synthesis import SonicSynthesizer
lazy from utils.wells import survey, tops

type Task = Callable[[], object]


def make_logs(rows: int, seed: int) -> pd.DataFrame:
    """Simulated wells end to end: one well of 200,000 rows would reach depths that no drill has."""
    parts = [
        simulate_well("", 1500 + 150 * (n % 8), 0.04, (seed, n), rows=5000).logs for n in range(rows // 5000)
    ]
    logs = pd.concat(parts)
    return logs.set_axis(pd.Index(500 + 0.1524 * pd.RangeIndex(rows), name="DEPTH"))


def write_las(logs: pd.DataFrame, path: Path) -> Path:
    header = [
        "~V",
        "VERS. 2.0 :",
        "WRAP. NO :",
        "~W",
        "NULL. -999.25 :",
        f"WELL. {path.stem} :",
        "~C",
        "DEPT.m :",
    ]
    header += [f"{name}.{wells.CURVES[name].unit} :" for name in logs]
    rows = logs.to_csv(sep=" ", header=False, na_rep="-999.25", float_format="%.4f", lineterminator="\n")
    path.write_text("\n".join([*header, "~A", rows]), encoding="utf-8")
    return path


def read(scale: int, directory: Path) -> Task:
    """`wells.read`, a LAS file of 20,000 rows"""
    logs = make_logs(20_000 * scale, 1)
    logs.index /= scale  # the reader refuses a well 30 km deep
    return functools.partial(wells.read, write_las(logs, directory / "well.las"))


def read_dlis(scale: int, directory: Path) -> Task:
    """`wells.read`, a DLIS file of 20,000 rows"""
    logs, path = make_logs(20_000 * scale, 3), directory / "well.dlis"
    frame = {"TDEP|m": logs.index.to_numpy() / scale}
    frame |= {f"{name}|{wells.CURVES[name].unit}": logs[name].to_numpy("float32") for name in logs}
    path.write_bytes(encode_dlis(encode_logical_file("A-1", frame)))
    return functools.partial(wells.read, path)


def read_tops(scale: int, directory: Path) -> Task:
    """Tops to zones, 100 wells of 20 tops"""
    well, top = np.divmod(np.arange(2000 * scale), 20)
    columns = {"Well": well, "Formation": [f"Unit {n}" for n in top], "MD (m)": 500.5 + 100 * top + well % 50}
    pd.DataFrame(columns).to_csv(path := directory / "tops.csv", index=False)
    read_file = tops.read_tops  # imports it before the timing starts
    return lambda: [tops.build_zones(table, "m") for table in read_file(path)]


def read_surveys(scale: int, directory: Path) -> Task:
    """Surveys to TVDSS, 5 wells of 100 stations and 10,000 rows"""
    well, station = np.divmod(np.arange(500 * scale), 100)
    columns = {"Well": well, "MD (m)": 30 * station, "INC": 0.6 * station, "AZI": (well + station) % 360}
    pd.DataFrame(columns).to_csv(path := directory / "surveys.csv", index=False)
    read_file, depth = survey.read_surveys, 1000 + 0.1524 * np.arange(10_000)
    return lambda: [survey.compute_tvdss(table, depth, "m", 25.0) for table in read_file(path)]


def flag(scale: int, _directory: Path) -> Task:
    """`flag_bad_data`, 20,000 rows"""
    return functools.partial(flag_bad_data, make_logs(20_000 * scale, 2))


def fit(scale: int, _directory: Path) -> Task:
    """`SonicSynthesizer.fit`, 20 wells of 10,000 rows"""
    return functools.partial(SonicSynthesizer().fit, [make_logs(10_000, seed) for seed in range(20 * scale)])


def predict(scale: int, _directory: Path) -> Task:
    """`SonicSynthesizer.predict`, 20,000 rows"""
    model = SonicSynthesizer().fit([make_logs(5000, seed) for seed in range(8)])
    return functools.partial(model.predict, make_logs(20_000 * scale, 99).drop(columns=["DTC", "DTS"]))


def splice(scale: int, _directory: Path) -> Task:
    """`SonicSynthesizer.splice`, 20,000 rows, a fifth of them in 30 m gaps"""
    model = SonicSynthesizer().fit([make_logs(5000, seed) for seed in range(8)])
    logs = make_logs(20_000 * scale, 98)
    logs.loc[logs.index % 150 < 30, ["DTC", "DTS"]] = np.nan
    return functools.partial(model.splice, logs)


def simulate(scale: int, _directory: Path) -> Task:
    """`fractures.simulate`, 8,000 specimens"""
    fractures.simulate("orientation8", per_class=1)
    return functools.partial(fractures.simulate, "orientation8", per_class=1000 * scale, seed=77)


def process(scale: int, directory: Path) -> Task:
    """`workbook process`, 5 wells of 10,000 rows"""
    files = [
        str(write_las(make_logs(10_000, seed), directory / f"well {seed}.las")) for seed in range(5 * scale)
    ]
    return functools.partial(run_workbook, directory, "process", *files, "--out", "out")


def mark(scale: int, directory: Path) -> Task:
    """`workbook mark outliers`, 3 students"""
    write_submissions(directory, "outliers", 3 * scale)
    return functools.partial(run_workbook, directory, "mark", "outliers")


def write_submissions(directory: Path, name: str, student_count: int) -> None:
    """Make `directory` a course in which each student has submitted the solutions of assignment `name`."""
    shutil.copytree(ROOT / "chapters" / "assignments", directory, dirs_exist_ok=True)
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", name, "--quiet"]
    subprocess.run(command, cwd=directory, check=True)
    source, released = (
        nbformat.read(directory / step / name / f"{name}.ipynb", 4) for step in ("source", "release")
    )
    for cell, source_cell in zip(released.cells, source.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = source_cell.source
    for number in range(student_count):
        (path := directory / "submitted" / f"student{number}" / name).mkdir(parents=True)
        nbformat.write(released, path / f"{name}.ipynb")


def run_workbook(directory: Path, *arguments: str) -> None:
    with contextlib.chdir(directory):
        if cli.main([*arguments]):
            sys.exit(f"workbook {arguments[0]} failed")


TASKS = {
    task.__name__: task
    for task in (
        read,
        read_dlis,
        read_tops,
        read_surveys,
        flag,
        fit,
        predict,
        splice,
        simulate,
        process,
        mark,
    )
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_command = TASKS[sys.argv[1]](int(sys.argv[2]), Path(scratch))
        start = time.perf_counter()
        run_command()
        print(time.perf_counter() - start)
