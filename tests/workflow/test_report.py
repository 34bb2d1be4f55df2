from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from IPython.core.pylabtools import print_figure

from tests.support import browser
from utils.wells import Well
from utils.wells.plots import track_axis
from utils.wells.tops import Zone
from utils.workflow.plots import plot_logs, plot_moduli
from utils.workflow.report import render_report
from utils.workflow.results import concerns, synthesize
from utils.workflow.screening import screen
from utils.workflow.summary import DESCRIPTIONS, summarize_well
from utils.workflow.training import Training, train
from utils.workflow.zones import summarize_zones


@pytest.fixture(scope="module")
def processed(short_wells):
    """A well with a density in its deepest third alone, and its row of the summary."""
    logs = short_wells[0].logs.copy()
    logs.loc[: logs.index[340], "RHOB"] = np.nan
    screened = screen(Well("W-0", logs, logs[[]]))
    training = train([screened], on="own")
    result = synthesize(screened, training.model)
    return result, summarize_well(result, training.errors_for(0))


def test_every_percentage_and_error_has_a_description(processed):
    assert set(DESCRIPTIONS) >= {name for name in processed[1] if name.endswith(("(%)", "(us/ft)"))}


def test_short_logged_interval_gets_a_close_up(processed):
    assert render_report(*processed, account="").count(b"<img") == 3


def test_well_in_feet_is_reported_in_feet(processed, no_figures):
    result = processed[0]._replace(well=replace(processed[0].well, depth_unit="ft"))
    page = render_report(result, summarize_well(result, {}), account="").decode()
    assert "6561.7" in page and "(m)" not in page
    assert (
        plot_logs(result).axes[0].get_ylabel()
        == plot_moduli(result).axes[0].get_ylabel()
        == "Measured depth (ft)"
    )


def test_missing_moduli_are_explained_in_the_figure(processed):
    figure = plot_moduli(processed[0], top=0, base=1)
    assert "no moduli" in figure.texts[0].get_text() and print_figure(figure)


def test_axis_limits_ignore_intervals_and_spikes(processed):
    moduli = processed[0].moduli.assign(VPVS_high=20.0, YOUNG_high=250.0, DTS_source="synthetic")
    moduli.loc[moduli.index[400], "VPVS"] = 15
    figure = plot_moduli(processed[0]._replace(moduli=moduli))
    for name in ("VPVS", "YOUNG"):
        assert moduli[name].median() < track_axis(figure, name).get_xlim()[1] < 3 * moduli[name].median()


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda logs: logs, []),
        (
            lambda logs: logs.assign(RHOB=2.3, NPHI=0.0),
            ["Dead or unusable throughout: RHOB, NPHI.", "Mostly flagged"],
        ),
        (lambda logs: logs.assign(CALI=8.0), ["Dead or unusable throughout: CALI."]),
        (
            lambda logs: logs.assign(CALI=logs["CALI"] + 5 * (np.arange(len(logs)) < 330)),
            ["Most readings are flagged in RHOB", "Mostly flagged"],
        ),
    ],
)
def test_concerns_name_dead_and_flagged_curves(short_wells, damage, expected):
    screened = screen(replace(short_wells[1], logs=damage(short_wells[1].logs)))
    actual = concerns(screened, synthesize(screened, None))
    assert len(actual) == len(expected) and all(map(str.startswith, actual, expected, strict=True))


def test_mostly_unfamiliar_rock_is_a_concern_unless_measurements_confirm_it(processed):
    result = processed[0]
    unfamiliar = result._replace(synthetic=result.synthetic.assign(familiar=False))
    screened = screen(result.well)
    unmeasured = screened._replace(trusted=screened.trusted.assign(DTC=np.nan))
    assert not concerns(screened, result) and not concerns(screened, unfamiliar)
    assert concerns(unmeasured, unfamiliar)[-1].startswith("Mostly unfamiliar")


@pytest.mark.slow
@pytest.mark.skipif(not browser.CHROMIUM, reason="needs Chromium")
def test_report_does_not_scroll_sideways(processed):
    playwright = pytest.importorskip("playwright.sync_api")
    result, row = processed
    name, zones = "W" * 90, [Zone("Z" * 90, 0, np.inf)]
    table = summarize_zones(result, zones, Training(None, "", pd.DataFrame()), 0)
    html = render_report(result, row | {"file": name}, name, [name], zones, table).decode()
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser.CHROMIUM, args=browser.OFFLINE_FLAGS).new_page()
        page.set_content(html)
        for width in (320, 375, 600, 900, 1030, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
