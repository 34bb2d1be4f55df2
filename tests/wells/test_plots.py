import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from utils.lesson.rendering import render_png
from utils.wells.plots import crossplot, plot_tracks, track_axis

DEPTH = 1000 + 0.15 * np.arange(400)


def make_table(depth=DEPTH, **curves):
    return pd.DataFrame(curves, index=depth)


def measure_drawn_metres(ax):
    """How much depth the first line joins up."""
    values, depth = ax.lines[0].get_data()
    return np.diff(depth)[np.isfinite(np.diff(values))].sum()


def get_margin_labels(figure):
    return [text.get_text() for ax in figure.axes for text in ax.texts]


def get_legend_labels(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_tracks_follow_the_conventions_of_the_field(simulated_field):
    well = simulated_field.training[0]
    figure = plot_tracks(well)
    axes = {ax.get_xlabel(): ax for ax in figure.axes}
    assert figure.get_suptitle() == well.name
    assert all(ax.yaxis_inverted() for ax in figure.axes)
    assert axes["Resistivity (ohm·m)"].get_xscale() == "log"
    assert {label for label, ax in axes.items() if ax.xaxis_inverted()} == {"NPHI (v/v)", "DTC, DTS (µs/ft)"}
    assert {"crossover", "hole wider than bit", "shale"} <= set(get_legend_labels(figure))
    assert all(ax.xaxis.get_tick_params().get("labeltop") for ax in figure.axes if ax.get_xticks().size)


def test_ordinary_rock_has_the_conventional_scales():
    logs = make_table(GR=60.0, CALI=8.6, BS=8.5, RDEP=3.0, RHOB=2.4, NPHI=0.2, DTC=90.0)
    figure = plot_tracks(logs)
    limits = [track_axis(figure, name).get_xlim() for name in logs]
    assert limits == [(0, 150), (6, 16), (6, 16), (0.2, 2000), (1.95, 2.95), (0.45, -0.15), (140, 40)]


def test_coal_widens_both_scales_so_that_limestone_still_overlies():
    figure = plot_tracks(make_table(RHOB=np.where(DEPTH < 1005, 1.4, 2.4), NPHI=0.2))
    (light, dense), (porous, tight) = (track_axis(figure, name).get_xlim() for name in ("RHOB", "NPHI"))
    assert light < 1.4
    for porosity in (0.0, 0.3):
        across = (2.71 - 1.71 * porosity - light) / (dense - light)
        assert across == pytest.approx((porosity - porous) / (tight - porous), abs=0.01)


def test_a_spike_in_a_long_log_is_marked_and_does_not_set_the_scale():
    logs = make_table(1000 + 0.15 * np.arange(20_000), GR=np.random.default_rng(0).uniform(40, 90, 20_000))
    logs.iloc[7777] = 900
    ax = plot_tracks(logs).axes[0]
    curve, marker = ax.lines
    assert ax.get_xlim() == (0, 150)
    assert len(curve.get_xdata()) < 1500
    assert curve.get_xdata().max() == 900
    assert marker.get_xydata().tolist() == [[150, logs.index[7777]]]


def test_scales_can_be_chosen_or_fitted():
    logs = make_table(GR=np.linspace(50, 60, 400))
    assert plot_tracks(logs, scales={"GR": (20, 80)}).axes[0].get_xlim() == (20, 80)
    assert plot_tracks(logs, scales="fit").axes[0].get_xlim() == pytest.approx((49.4, 60.6))


def test_a_wild_interval_does_not_flatten_its_curve():
    ratio = np.linspace(1.6, 2.4, 400)
    synthetic = make_table(
        VPVS=ratio, VPVS_low=ratio - 0.1, VPVS_high=np.where(DEPTH < 1005, 20, ratio + 0.1)
    )
    low, high = plot_tracks(make_table(), ["VPVS"], overlays={"synthetic": synthetic}).axes[0].get_xlim()
    assert 1.3 < low < 1.5
    assert 2.5 < high < 2.8


def test_no_line_crosses_a_gap():
    logs = make_table([1.0, 2, 3, 50, 51], GR=[1.0, 2, 3, 4, 5])
    assert np.isnan(plot_tracks(logs).axes[0].lines[0].get_xdata()).tolist() == [0, 0, 0, 1, 0, 0]


def test_no_line_crosses_a_stretch_of_empty_rows():
    logs = make_table(GR=np.where((DEPTH > 1020) & (DEPTH < 1030), np.nan, 60))
    assert measure_drawn_metres(plot_tracks(logs).axes[0]) == pytest.approx(50, abs=0.5)


@pytest.mark.parametrize("every", [2, 4])
def test_a_curve_on_some_of_the_rows_is_drawn(every):
    logs = make_table(GR=np.where(np.arange(400) % every, np.nan, 60))
    assert measure_drawn_metres(plot_tracks(logs).axes[0]) > 59


def test_one_sample_of_one_curve_is_a_dot():
    figure = plot_tracks(make_table([1000.0], GR=60.0, RHOB=2.3), "GR")
    assert [line.get_marker() for ax in figure.axes for line in ax.lines] == ["None", "."]


def test_depths_can_be_labelled_in_feet():
    figure = plot_tracks(make_table(GR=60.0), depth_unit="ft")
    render_png(figure)
    ax = figure.axes[0]
    assert ax.get_ylabel() == "Measured depth (ft)"
    assert [float(text.get_text()) * 0.3048 for text in ax.get_yticklabels()] == pytest.approx(
        ax.get_yticks()
    )


def test_tops_go_with_the_rock_column_and_marks_are_named():
    logs = make_table(GR=60.0, LITHOLOGY="shale", FORMATION=np.where(DEPTH < 1030, "Upper", "Lower"))
    assert set(get_margin_labels(plot_tracks(logs, marks={"coal": 1015, "far below": 2000}))) == {
        "Upper",
        "Lower",
        "coal",
    }
    assert get_margin_labels(plot_tracks(logs, ["GR"])) == []
    assert get_margin_labels(plot_tracks(logs, tops={"Own": 1010})) == ["Own"]


def test_names_from_a_file_stay_text():
    name = r"$\nonsense$"
    logs = make_table(GR=60.0, LITHOLOGY=name, FORMATION=name)
    assert render_png(plot_tracks(logs, title=name, shade={name: logs["GR"] > 0})).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 1, "base": 2}, "depth range"),
        ({"top": 1030, "base": 1010}, "shallower"),
        ({"depth_unit": "yd"}, "'m' or 'ft'"),
        ({"scales": "x"}, "fit"),
    ],
)
def test_a_wrong_argument_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        plot_tracks(make_table(GR=60.0), **options)


def test_matrix_lines_are_drawn_once_and_only_where_they_apply():
    logs = make_table(RHOB=2.4, NPHI=0.2, RDEP=2.0)
    first, second = Figure().subplots(2)
    for _ in range(2):
        crossplot(first, logs, "NPHI", "RHOB")
    crossplot(second, logs, "RDEP", "RHOB")
    grains = {line.get_gid(): line.get_ydata()[0] for line in first.lines}
    assert (len(first.lines), grains) == (3, {"sandstone": 2.65, "limestone": 2.71, "dolomite": 2.87})
    assert first.yaxis_inverted()
    assert not second.lines


def test_a_thinned_top_is_drawn_and_tinted():
    logs = make_table(np.append(940 + 0.6 * np.arange(100), DEPTH), GR=60.0)
    ax = plot_tracks(logs, shade={"top": pd.Series(logs.index < 970, logs.index)}).axes[0]
    assert measure_drawn_metres(ax) > 119
    assert np.ptp(ax.patches[0].get_path().vertices[:4, 1]) == pytest.approx(30, abs=0.6)
