"""Helpers for the notebook *Your own wells*."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from utils.wells import CURVES, Field, sources
from utils.wells.curves import SONIC
from utils.workflow.export import encode_well_as_las
from utils.workflow.screening import Screened


def resolve_paths(setting: Any) -> Any:
    """Resolve a path, or a list or dictionary of paths, from the top of the workspace.

    A path that exists only beside the notebook stays there.
    """
    if isinstance(setting, dict):
        return {key: resolve_paths(value) for key, value in setting.items()}
    if not isinstance(setting, str | Path):
        return setting and [*map(resolve_paths, setting)]
    path = Path(setting).expanduser()
    from_top = ".." / path if Path.cwd().name == "notebooks" else path
    return setting and (path if path.exists() and not from_top.exists() else from_top)


def get_example_files(field: Field) -> list[Path]:
    """Return the Poseidon LAS files or, for the simulated field, three wells written to a temporary directory."""
    if not field.simulated:
        return sources.fetch_role("other_basin")
    directory = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    for index, dropped_curves in enumerate(([], [], SONIC)):
        well = field.training[index]
        content = encode_well_as_las(replace(well, logs=well.logs.drop(columns=dropped_curves).round(4)))
        (directory / f"simulated {index + 1}.las").write_bytes(content)
    return sorted(directory.iterdir())


def select_complete_interval(screened: Iterable[Screened], metres: float) -> pd.DataFrame:
    """Return `metres` of trusted non-sonic logs from the well with the most complete set. Absent curves are NaN."""
    names = [name for name in CURVES if name not in SONIC]
    tables = [well.trusted.reindex(columns=names) for well in screened]
    counted = [(logs[["GR", "RHOB", "NPHI", "RDEP"]].count(axis=1), logs) for logs in tables]
    counts, logs = max(counted, key=lambda pair: (pair[0].max(), pair[0].eq(pair[0].max()).sum()))
    complete = counts.index[counts == counts.max()]
    middle = complete[len(complete) // 2]
    return logs.loc[middle - metres / 2 : middle + metres / 2]
