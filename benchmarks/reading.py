"""Reading compared with lasio and pandas, and its scaling.

Run all parts, or name some: ``python -m benchmarks.reading lasio excel growth``.
"""

import logging
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import lasio
import numpy as np
import pandas as pd

from benchmarks.speed import measure_command
from benchmarks.tables import print_table
from benchmarks.timing import measure_cpu_time
from utils import wells
from utils.wells import Well, sources
from utils.wells.simulated import simulate_well
from utils.workflow.export import encode_well_as_las


def build_long_well(rows: int) -> Well:
    """Return a simulated well, repeated downward to any length, with readings to four decimals as in most files."""
    logs = simulate_well("Long", top=1500, caving=0.05, seed=70, rows=3000).logs.round(4)
    depth = pd.Index(np.round(500 + 0.0254 * np.arange(rows), 4), name="DEPTH")
    logs = logs.iloc[np.arange(rows) % len(logs)].set_axis(depth)
    return Well("Long", logs, logs[[]])


def measure_in_subprocess(setup: str, work: str) -> dict[str, float]:
    """Return the CPU time of `work`, and the peak memory of the whole process."""
    code = f"import time; {setup}; start = time.process_time(); {work}; print(time.process_time() - start)"
    seconds, _, peak = measure_command([sys.executable, "-c", code])
    return {"Seconds": float(seconds), "Peak MB": float(peak)}


def compare_with_lasio(directory: Path) -> None:
    logging.getLogger("lasio").setLevel(logging.ERROR)
    header, data = encode_well_as_las(build_long_well(10_000)).decode().replace("\r", "").split("~ASCII\n")
    rows = [line.split() for line in data.splitlines()]
    wrapped = "".join(f"{row[0]}\n{' '.join(row[1:7])}\n{' '.join(row[7:])}\n" for row in rows)
    texts = {
        "Simulated, 100 rows": encode_well_as_las(build_long_well(100)).decode(),
        "Simulated, 10,000 rows, wrapped": re.sub(r"WRAP *\. *NO", "WRAP. YES", header) + "~A\n" + wrapped,
        "Simulated, 10,000 rows, one text column": (
            header.replace("~Parameter", " ZONE. : zone\n~Parameter")
            + "~A\n"
            + data.replace("\n", " Upper\n")
        ),
        "Simulated, 300,000 rows": encode_well_as_las(build_long_well(300_000)).decode(),
    }
    files = {
        path.name: path for path in [*sources.fetch_role("other_basin")[:2], *sources.fetch_role("example")]
    }
    for number, (name, text) in enumerate(texts.items()):
        files[name] = directory / f"{number}.las"
        files[name].write_text(text, encoding="utf-8")
    times = {
        name: [
            1000 * measure_cpu_time(partial(read, path), 2 if "300,000" in name else 5)
            for read in (wells.read, lasio.read)
        ]
        for name, path in files.items()
    }
    table = pd.DataFrame(times, index=["wells.read (ms)", "lasio.read (ms)"]).T.rename_axis("File")
    print_table(table.assign(**{"Times as fast": table.iloc[:, 1] / table.iloc[:, 0]}))


def compare_with_pandas(directory: Path) -> None:
    path = directory / "a.xlsx"
    build_long_well(10_000).logs.rename_axis("DEPTH (m)").to_excel(path)
    seconds = [measure_cpu_time(partial(read, path), 3) for read in (wells.read, pd.read_excel)]
    print(
        f"Excel, 10,000 rows: {seconds[0]:.2f} s, {seconds[1] / seconds[0]:.1f} times as fast as pandas.read_excel"
    )


def measure_scaling(directory: Path) -> None:
    results = []
    for rows in (30_000, 300_000):
        well = build_long_well(rows)
        table = well.logs.reset_index()
        (directory / "a.las").write_bytes(encode_well_as_las(well))
        table.to_csv(directory / "a.csv", index=False)
        table.to_parquet(directory / "a.parquet")
        table.assign(WELL=np.arange(rows) // 3000).to_csv(directory / "field.csv", index=False)
        kinds = {
            "LAS": "a.las",
            "CSV": "a.csv",
            "Parquet": "a.parquet",
            "CSV, a well per 3,000 rows": "field.csv",
        }
        if rows == 30_000:
            table.to_excel(directory / "a.xlsx", index=False)
            kinds["Excel"] = "a.xlsx"
        for kind, name in kinds.items():
            setup = "from utils import wells"
            cost = measure_in_subprocess(setup, f"wells.read_all({str(directory / name)!r})")
            results.append(
                {
                    "Format": kind,
                    "Rows": f"{rows:,}",
                    "File MB": (directory / name).stat().st_size / 1e6,
                    **cost,
                }
            )
    print_table(pd.DataFrame(results).sort_values("Format", kind="stable"))


if __name__ == "__main__":
    parts = {"lasio": compare_with_lasio, "excel": compare_with_pandas, "growth": measure_scaling}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
