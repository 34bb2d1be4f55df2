"""Time everything that a user waits for, and write the tables in docs/speed.md.

python -m benchmarks.speed [functions] [lessons]
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil

from benchmarks.speed_tasks import TASKS
from benchmarks.tables import ROOT, print_table, write_table
from tests.support import notebooks
from utils import lesson, wells
from utils.lesson.widgets import Explorer
from utils.wells.plots import plot_tracks

PAGE = "docs/speed.md"
IMPORTS = ["utils.cli", "utils.wells", "utils.outliers", "utils.synthesis", "utils.fractures"]
FIRST_CELLS = {
    "First cell: open the real wells": "from utils import lesson, wells; lesson.setup(); wells.real_field()",
    "First specimen of chapter 3": "from utils import fractures; fractures.simulate('dispersion', 1)",
}


def measure_command(command: list[str], **environment: str) -> tuple[str, float, float]:
    """Run a command. Return its last line of output, its seconds, and its largest process's peak memory in MB."""
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=ROOT, env=os.environ | environment, stdout=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):  # it may end as we look
                peak = max(
                    peak,
                    *(member.memory_info().rss for member in [process, *process.children(recursive=True)]),
                )
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return ["", *output.read().splitlines()][-1], seconds, peak / 1e6


def time_startup() -> pd.DataFrame:
    """Cold means that Python's and Numba's caches of compiled code are empty, as after installing."""
    rows = {}
    for name, code in (
        {f"`import {module}`": f"import {module}" for module in IMPORTS} | FIRST_CELLS
    ).items():
        with tempfile.TemporaryDirectory() as cache:
            caches = {"PYTHONPYCACHEPREFIX": cache, "NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""}
            cold, warm = (measure_command([sys.executable, "-c", code], **caches) for _ in range(2))
        rows[name] = {"cold (s)": cold[1], "warm (s)": warm[1], "peak (MB)": warm[2]}
    return pd.DataFrame(rows).T


def time_functions() -> pd.DataFrame:
    rows = {}
    for name, task in TASKS.items():
        normal, large = (
            measure_command([sys.executable, "-m", "benchmarks.speed_tasks", name, size])
            for size in ("1", "10")
        )
        rows[task.__doc__] = {
            "time (s)": float(normal[0]),
            "at 10× (s)": float(large[0]),
            "ratio": float(large[0]) / float(normal[0]),
            "peak (MB)": normal[2],
            "peak at 10× (MB)": large[2],
        }
    return pd.DataFrame(rows).T


def time_lessons() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each notebook, and one for each widget. Two notebooks run at a time."""
    rows, moves = {}, []
    commands = [[sys.executable, "-m", "benchmarks.speed_lesson", name] for name in notebooks.LESSONS]
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(measure_command, commands))
    for name, (line, _, peak) in zip(notebooks.LESSONS, runs, strict=True):
        result = json.loads(line)
        rows[name] = {
            "Run All (s of processor time)": result["seconds"],
            "peak (MB)": peak,
            "baseline widget (s)": result["baseline"],
        }
        moves += [
            move | {"lesson": name, "ratio": move["cpu_seconds"] / result["baseline"]}
            for move in result["moves"]
        ]
    table, keys = pd.DataFrame(moves), ["lesson", "widget", "has_button"]
    widgets = table[~table["is_move_back"]].groupby(keys, sort=False)["ratio"].agg(["median", "max"])
    widgets["move back"] = table[table["is_move_back"]].groupby(keys)["ratio"].median()
    return pd.DataFrame(rows).T, widgets.reset_index()


def measure_widget_memory() -> str:
    """Move a slider over log tracks, to a new depth each time."""
    well, resident_sizes = wells.simulated_field().training[0], []
    first = int(well.logs.index[0])
    top = lesson.slider(first, first + 600, value=first)
    Explorer(
        lambda top: plot_tracks(well, top=top, base=top + 100, figsize=(9, 4.2)), {"top": top}, button=None
    )
    for _ in range(400):
        top.value += 1
        resident_sizes.append(psutil.Process().memory_info().rss / 1e6)
    return (
        f"With a slider over log tracks, memory peaks at {max(resident_sizes[:200]):.0f} MB in the first 200 moves "
        f"and {max(resident_sizes[200:]):.0f} MB in the next 200."
    )


def main() -> None:
    parts = sys.argv[1:] or ["functions", "lessons"]
    if "functions" in parts:
        print_table(time_startup())
        write_table(PAGE, "functions", time_functions())
        print_table(measure_widget_memory())
    if "lessons" in parts:
        by_lesson, widgets = time_lessons()
        print(widgets.round(2).to_string())
        live = widgets[~widgets["has_button"]]
        by_lesson["live widgets"] = live.groupby("lesson").size().astype(str)
        by_lesson["median move ÷ baseline"] = live.groupby("lesson")["median"].median()
        by_lesson["slowest move ÷ baseline"] = live.groupby("lesson")["max"].max()
        print_table(by_lesson)
        write_table(
            PAGE,
            "lessons",
            by_lesson.filter(regex=r"^0\d_(?!from|going|project|mud|waves)", axis=0).iloc[:, :2],
        )
        write_table(
            PAGE,
            "widgets",
            f"Of the {len(live)} widgets with no button, the median takes **{live['median'].median():.2f}** of the "
            f"baseline's time, and the slowest single move {live['max'].max():.1f} times it. "
            f"Another {len(widgets) - len(live)} wait behind a button. A move back to settings that were "
            f"drawn before is not counted above: its median is {live['move back'].median():.2f}, "
            f"and the slowest widget's {live['move back'].max():.2f}.",
        )


if __name__ == "__main__":
    main()
