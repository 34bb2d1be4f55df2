import numpy as np
import pandas as pd

from utils.figures.mud import plot_window
from utils.synthesis import mud_window
from utils.wells.drilling import Record


def test_the_shaded_window_stops_at_the_shoe_test(simulated_field):
    well = simulated_field.training[0]
    window = mud_window(well.logs, None, water_depth=100, rig_floor=30)
    shoes = pd.DataFrame({"LEAK_OFF": [1.65], "INTEGRITY": np.nan}, index=[500.0])
    figure = plot_window(well, {"": window}, Record(100, 30, pd.Series(), shoes, ""))
    shaded = np.concatenate([path.vertices[:, 0] for path in figure.axes[0].collections[0].get_paths()])
    assert window["FRACTURE"].median() > 1.7
    assert shaded.max() == 1.65
