"""``workbook check``: test the installation, and give a remedy for each failure."""

import importlib
import os
import subprocess
from pathlib import Path

lazy import jupyterlab
lazy import numba
lazy import sklearn
lazy from jupyter_client.manager import start_new_kernel
lazy from jupyter_core.paths import jupyter_path

from utils.course import workspace
lazy from utils.engines.cracks import precompile
lazy from utils.lesson import rendering, style
lazy from utils.wells import sources

REINSTALL = "Install again: in the clone, run `uv sync --reinstall` or `pip install --force-reinstall .`"


def check_lessons() -> str:
    if not (lessons := workspace.list_lessons()):
        raise FileNotFoundError("no notebooks came with this installation")
    return f"{len(lessons)} notebooks"


def check_libraries() -> str:
    for name in ("dlisio", "minisom", "pyarrow.parquet", "sklearn.ensemble"):
        importlib.import_module(name)
    rendering.render_png(style.subplots(figsize=(1, 1))[0])
    return f"scikit-learn {sklearn.__version__}; a figure was drawn"


def check_compiler() -> str:
    precompile.compile_solvers()
    return f"Numba {numba.__version__} has compiled chapter 3's simulators"


def check_widgets() -> str:
    if not any(Path(path).is_dir() for path in jupyter_path("labextensions", "@jupyter-widgets")):
        raise FileNotFoundError("JupyterLab lacks the widgets extension")
    return f"JupyterLab {jupyterlab.__version__} can show widgets"


def check_kernel() -> str:
    manager, client = start_new_kernel(kernel_name="python3", startup_timeout=30, stderr=subprocess.DEVNULL)
    try:
        reply = client.execute("import ipywidgets, utils.course.workspace", reply=True, timeout=30)["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        raise ImportError(f"the kernel belongs to another Python: {reply['evalue']}")
    return "it starts, and finds the workbook"


def check_real_wells() -> str:
    return sources.describe_inventory()


def run_checks() -> bool:
    """Print the result of each check, and return whether the lessons can run, on real or simulated wells."""
    data_advice = "Run `workbook fetch`, or let the first notebook download them."
    if os.environ.get("WORKBOOK_DATA"):
        data_advice = "Point WORKBOOK_DATA at a directory filled by `workbook fetch DIRECTORY`, or unset it."
    is_ready = True
    for subject, check, advice in [
        ("Lessons", check_lessons, REINSTALL),
        ("Libraries", check_libraries, REINSTALL),
        ("Compiler", check_compiler, f"Only chapter 3 needs it. {REINSTALL}"),
        ("Widgets", check_widgets, "Run `pip install jupyterlab_widgets` in this environment."),
        ("Kernel", check_kernel, "Run `python -m ipykernel install --sys-prefix` in this environment."),
        ("Real wells", check_real_wells, data_advice),
    ]:
        try:
            print(f"ok    {subject}: {check()}")
        except Exception as error:  # a broken installation can fail in any way
            is_optional = check is check_real_wells
            print(f"{'note' if is_optional else 'FAIL'}  {subject}: {error}\n      {advice}")
            is_ready &= is_optional
    print("Ready." if is_ready else "Not ready: apply the remedies above, then check again.")
    return is_ready
