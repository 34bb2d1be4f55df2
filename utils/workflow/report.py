"""Render one well's report: a single HTML file with no scripts or external resources."""

import base64
from collections.abc import Mapping, Sequence

import matplotlib
import pandas as pd
from jinja2 import Environment, PackageLoader

from utils.lesson.rendering import render_png
from utils.lesson.style import STYLE
from utils.wells.curves import CURVES
from utils.wells.depth import find_runs
from utils.wells.file_scan import SIGNATURE
from utils.wells.tops import Zone
from utils.workflow.plots import plot_logs, plot_moduli
from utils.workflow.results import Result
from utils.workflow.screening import convert_depth
from utils.workflow.summary import DESCRIPTIONS
from utils.workflow.zones import MIN_COVERAGE_PERCENT

TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)


@matplotlib.rc_context(STYLE)
def render_report(
    result: Result,
    row: Mapping[str, object],
    account: str,
    checks: Sequence[str] = (),
    zones: Sequence[Zone] = (),
    zone_table: pd.DataFrame | None = None,
) -> bytes:
    """Render `report.html.jinja` with a well's summary `row`, the `account` of the training, and `checks` on top."""
    well, flags, unit = result.well, result.flags, result.well.depth_unit
    known, depth = result.depths_with_moduli, well.logs.index
    figures = {"logs": plot_logs(result, figsize=(11, 8), zones=zones)}
    if len(known) > 1:
        figures["moduli"] = plot_moduli(result, figsize=(11, 6), zones=zones)
        if known[-1] - known[0] < (depth[-1] - depth[0]) / 2:
            figures["close_up"] = plot_logs(result, known[0], known[-1], figsize=(11, 8), zones=zones)
    starts, stops = find_runs(flags["flag"], depth.to_numpy())
    runs = sorted(zip(starts, stops, strict=True), key=lambda run: depth[run[0]] - depth[run[1] - 1])
    omitted = ["well", *(["top (m)", "base (m)"] if unit != "m" else [])]
    page = TEMPLATES.get_template("report.html.jinja").render(
        well=well,
        checks=checks,
        statistics=pd.Series(row).drop(omitted).replace("", None).dropna(),
        descriptions=DESCRIPTIONS,
        account=account,
        images={name: base64.b64encode(render_png(figure)).decode() for name, figure in figures.items()},
        has_synthetic_logs=result.attempted.any(),
        zones=[] if zone_table is None else [zone.dropna().to_dict() for _, zone in zone_table.iterrows()],
        min_coverage=MIN_COVERAGE_PERCENT,
        flagged_runs=[flags["reason"].iloc[start:stop] for start, stop in runs[:15]],
        flagged_run_count=len(runs),
        curves=[(name, CURVES[name].unit, log.dropna()) for name, log in well.logs.items() if log.count()],
        format_depth=lambda metres: f"{convert_depth(unit, metres):.1f}",
        signature=SIGNATURE,
    )
    return page.encode(errors="replace")
