"""Each student's data for the graded assignments. Notebooks that were already handed out call these names."""

import hashlib
import os
from pathlib import Path

import numpy as np

from utils.wells import Well, bore_family, read, sources
from utils.wells.simulated import simulate_well

REQUIRED_CURVES = ["GR", "RHOB", "NPHI", "RDEP", "TVD", "DTC", "DTS"]
MIN_COMPLETE_ROWS = 2000


def seed_for(student_id: str) -> int:
    """Return a seed derived from `student_id`, ignoring case.

    During grading the submitter's id replaces it, so that a copied notebook is graded on the submitter's data.

    >>> seed_for("s1234") == seed_for(" S1234") != seed_for("s1235")
    True
    """
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        student_id = os.environ.get("WORKBOOK_STUDENT", Path.cwd().parent.name)
    return int.from_bytes(hashlib.sha256(str(student_id).strip().casefold().encode()).digest()[:3])


def student_wells(seed: int, count: int, caving: float, rows: int = 4000) -> list[Well]:
    """Simulate `count` wells named A, B and so on, each washed out over about the fraction `caving`."""
    tops = np.random.default_rng(seed).uniform(1700, 2800, count).round(-1)
    return [
        simulate_well(f"Well {chr(ord('A') + index)}", top, caving, seed=(seed, index), rows=rows)
        for index, top in enumerate(tops)
    ]


def load_real_wells(seed: int, count: int) -> list[Well]:
    """Return `count` real training wells, none a sidetrack of another, or raise `WellsUnavailable`.

    They are ordered by a hash of `seed` and the file name, which is the same on every machine.
    """
    paths, wells = sources.fetch_role("training"), dict[str, Well]()
    for path in sorted(paths, key=lambda path: hashlib.sha256(f"{seed} {path.name}".encode()).digest()):
        if (
            len(wells) < count
            and len((well := read(path)).logs[REQUIRED_CURVES].dropna()) >= MIN_COMPLETE_ROWS
        ):
            wells.setdefault(bore_family(well.name), well)
    return list(wells.values())
