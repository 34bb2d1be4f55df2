"""The SPWLA PDDA 2020 sonic-log contest: three Volve wells to learn from, and one to predict.

uv run python -m benchmarks.contest
"""

import zipfile
from typing import IO

import numpy as np
import pandas as pd
from sklearn.metrics import root_mean_squared_error

from benchmarks.tables import format_markdown
from utils.synthesis import SonicSynthesizer
from utils.wells import sources
from utils.wells.curves import SONIC

LEADERBOARD = {
    "1st, UTFE": 12.36,
    "2nd, iwave": 12.55,
    "3rd, RockAbusers": 13.21,
    "5th, SedStrat": 13.85,
    "organisers' benchmark": 17.93,
}
STANDARD_NAMES = {"CAL": "CALI", "CNC": "NPHI", "HRD": "RDEP", "HRM": "RMED", "PE": "PEF", "ZDEN": "RHOB"}
# The files give no depths and do not say where one well ends. The step is assumed to be the usual half foot.
STEP = 0.1524
WELL_ROWS = [slice(0, 13125), slice(13125, 19912), slice(19912, None)]
# Chosen by holding out each of the second and third training wells.
DRIFT = 0.4


def read_table(file: IO[bytes]) -> pd.DataFrame:
    logs = pd.read_csv(file, na_values=[-999]).rename(columns=str.strip).rename(columns=STANDARD_NAMES)
    return logs.set_axis(pd.Index(logs.index * STEP, name="DEPTH"))


def main() -> None:
    paths = {path.suffix: path for path in sources.fetch_role("contest")}
    with zipfile.ZipFile(paths[".zip"]) as archive, paths[".csv"].open("rb") as file:
        training, test, answers = (
            read_table(archive.open("train.csv")),
            read_table(archive.open("test.csv")),
            read_table(file),
        )
    model = SonicSynthesizer(drift=DRIFT).fit([training.iloc[rows] for rows in WELL_ROWS])
    predicted = model.predict(test)
    # The contest scores every row, so withheld rows are interpolated.
    filled = predicted[SONIC].interpolate(limit_direction="both")
    error = root_mean_squared_error(np.ravel(answers[SONIC]), np.ravel(filled))
    print(f"{predicted['withheld'].sum()} of {len(test)} rows were withheld.\n")
    scores = pd.Series(LEADERBOARD | {"SonicSynthesizer": error})
    print(format_markdown(scores.sort_values().map("{:.2f}".format).rename_axis("Entry").to_frame("RMSE")))


if __name__ == "__main__":
    main()
