"""Run one notebook, sweep its widgets, and time a plain widget in the same kernel. ``speed`` calls this."""

import io
import itertools
import json
import os
import statistics
import sys
import tempfile
import time

from matplotlib import pyplot
from sklearn.ensemble import IsolationForest

from tests.support import notebooks
from tests.support.sweep import list_explorers, sweep
from utils import wells


def run_plain_widget(logs, contamination: float) -> None:
    """The baseline: refit an isolation forest on one well, and redraw four tracks as the inline backend does.

    It has Matplotlib's default settings and renderer, so neither the workbook's style nor its caches affect it.
    """
    flagged = IsolationForest(contamination=contamination, random_state=0).fit_predict(logs) == -1
    with pyplot.style.context("default"):
        figure, axes = pyplot.subplots(1, 4, figsize=(9, 5), sharey=True)
        for ax, name in zip(axes, logs, strict=True):
            ax.plot(logs[name], logs.index, linewidth=0.6)
            ax.plot(logs[name][flagged], logs.index[flagged], ".")
            ax.set_xlabel(name)
        axes[0].invert_yaxis()
        figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close(figure)


def report(seconds: float) -> str:
    """Called in the notebook's kernel, after its last cell."""
    tables = sorted(
        (well.logs[["GR", "RHOB", "NPHI", "DTC"]].dropna() for well in wells.open_field().washout), key=len
    )
    moves, times = [], []
    # The baseline runs between the sweeps, so that a change in the machine's load affects both.
    for explorer, contamination in itertools.zip_longest(list_explorers(), (0.02, 0.04, 0.06, 0.08, 0.1)):
        moves += [move._asdict() for move in sweep(explorer)] if explorer else []
        start = time.process_time()
        run_plain_widget(tables[len(tables) // 2], contamination or 0.06)
        times.append(time.process_time() - start)
    return json.dumps({"seconds": seconds, "baseline": statistics.median(times), "moves": moves})


if __name__ == "__main__":
    notebook = notebooks.read(notebooks.LESSONS[sys.argv[1]])
    last = "import time as _time; _seconds = _time.process_time()\n"
    last += "from benchmarks.speed_lesson import report as _report; print(_report(_seconds))"
    with tempfile.TemporaryDirectory() as directory:
        notebooks.execute(notebook, directory, os.environ["WORKBOOK_DATA"], then=[last])
    if errors := notebooks.list_errors(notebook.cells):
        sys.exit("\n".join(errors))
    print("".join(output.get("text", "") for output in notebook.cells[-1].outputs).strip())
