"""How ``workbook process`` grows with the number of wells, or how it compares with another checkout.

uv run python -m benchmarks.workflow [CHECKOUT [PYTHON]]

PYTHON is an interpreter that has that checkout's dependencies.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.tables import print_table
from utils.wells import Well
from utils.wells.simulated import simulate_well
from utils.workflow.export import encode_well_as_las

# The command prints its processor time, imports included.
COMMAND = """
import sys, time
from utils import cli
assert cli.main(["process", *sys.argv[1:]]) == 0
print(time.process_time())
"""


def time_command(
    scratch: Path, *arguments: object, checkout: str = ".", python: str = sys.executable
) -> float:
    """Run the command in a new process, on one thread, with its cache and output under `scratch`."""
    command = [python, "-c", COMMAND, *map(str, arguments), "--out", str(scratch / "out")]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment |= dict.fromkeys(["XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(scratch))
    output = subprocess.check_output(command, stderr=subprocess.DEVNULL, env=environment, cwd=checkout)
    return float(output.split()[-1])


def write_simulated_well(
    directory: Path, number: int, rows: int, dropped_curves: tuple[str, ...] = ()
) -> Path:
    well = simulate_well(f"Well {number}", top=1500 + 15 * number, caving=0.04, seed=100 + number, rows=rows)
    path = directory / f"well {number}.las"
    path.write_bytes(
        encode_well_as_las(Well(well.name, well.logs.drop(columns=[*dropped_curves]).round(4), well.extras))
    )
    return path


def benchmark_growth(directory: Path) -> None:
    paths = [write_simulated_well(directory, number, rows=3000) for number in range(50)]
    times = {
        count: time_command(directory / str(count), *paths[:count], "--train", "own") for count in (1, 10, 50)
    }
    table = pd.Series(times, name="Seconds").rename_axis("Wells of 3,000 rows").to_frame()
    print_table(table.assign(**{"Seconds a well": table["Seconds"] / table.index}))


def compare_checkouts(directory: Path, checkout: str, python: str = sys.executable) -> None:
    no_sonic = write_simulated_well(directory, 0, rows=10_000, dropped_curves=("DTC", "DTS"))
    cases = {
        "One well with no sonic log, empty cache": [no_sonic],
        "The same, repeated": [no_sonic],
        "One well of 2,000 rows": [write_simulated_well(directory, 1, rows=2000)],
        "Five wells of 10,000 rows": [write_simulated_well(directory, n, rows=10_000) for n in range(2, 7)],
    }
    rows = {
        name: {
            "This checkout (s)": time_command(directory / "this", *paths),
            "The other (s)": time_command(directory / "other", *paths, checkout=checkout, python=python),
        }
        for name, paths in cases.items()
    }
    table = pd.DataFrame(rows).T
    print_table(table.assign(Ratio=table.iloc[:, 0] / table.iloc[:, 1]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            compare_checkouts(Path(scratch), *sys.argv[1:])
        else:
            benchmark_growth(Path(scratch))
