"""The unit of depth: the stated one, or the one that the rest of the file implies. It is never assumed."""

import re

import numpy as np
from numpy.typing import NDArray

from utils.wells.checks import ReadError
from utils.wells.curves import CURVES
from utils.wells.depth import estimate_depth_step
from utils.wells.reading import units
from utils.wells.reading.cells import parse_number
from utils.wells.reading.mnemonics import list_candidates
from utils.wells.reading.source import Notes, Source, is_null
from utils.wells.reading.units import FEET, METRES, Unit, build_unit_overrides, find_unit, is_blank

MIN_DEPTH_M, MAX_DEPTH_M = 100.0, CURVES["TVD"].highest  # for the deepest reading, in a suggested unit
# Steps that are round only in the other unit: inches expressed in metres, and decimetres in feet.
TYPICAL_STEPS = {
    METRES: np.array([*(0.0254 * np.array([1, 1.2, 2, 3, 6, 12, 24])), 0.152]),
    FEET: np.array([0.05, 0.1, 0.125, 0.2, 0.25, 0.5, 1]) / FEET.factor,
}
STEP_TOLERANCE = 0.001  # relative
ROUNDED_HALF_FOOT_M = 0.15  # no log is sampled every 0.15 ft
# Header items and title rows in the unit of depth: elevations, total depths, casing depths and logged intervals.
DEPTH_ITEM = re.compile(r"(?i)E?(KB|DF|GL)|EREF|ELEV.*|APD|TD[DL]?|C[BS][DL]|[BT]LI|DUNIT|DEPTH?_?UNITS?")
DEPTH_TITLE = re.compile(
    r"(?i)(?!.*(easting|northing|utm|\b[xy]\b))"
    r"(.*(dept|\b(md|tvd|td|r?kb|df|gl|elev\w*|datum|interval|step|top|base|units?)\b)|(ft|feet|m|met(re|er)s)\b)"
)


def infer_depth_unit(source: Source, depth: NDArray, default: str | None, notes: Notes) -> Unit:
    """Return the unit of `depth`, which is NaN where missing, or raise `ReadError` if nothing determines it."""
    valid = depth[np.isfinite(depth)]
    text = _get_stated_unit(source, valid)
    step, deepest = _compute_mean_step(valid), float(np.sort(np.abs(valid))[9 * len(valid) // 10])
    by_step = [unit for unit, steps in TYPICAL_STEPS.items() if any(abs(step / steps - 1) < STEP_TOLERANCE)]
    possible = [unit for unit in by_step or (METRES, FEET) if deepest * unit.factor <= MAX_DEPTH_M]
    small = [unit for unit in units.LENGTH[2:] if MIN_DEPTH_M < deepest * unit.factor <= MAX_DEPTH_M]
    remedies = build_unit_overrides("DEPTH", *(possible or small))
    sizes = f"depths near {deepest:,.0f}" + (f" in steps of {step:.4g}" if step > 0 else "")

    if stated := find_unit("DEPTH", text):
        is_too_deep = deepest * stated.factor > MAX_DEPTH_M
        if is_too_deep or (stated == FEET and by_step == [METRES]):
            remedies += [] if is_too_deep else build_unit_overrides("DEPTH", stated)
            raise ReadError(f"{sizes} are unlikely to be in {stated.name}.", *remedies)
        return stated
    if units.is_incompatible("DEPTH", text):
        raise ReadError(f"{source.depth} is in {text}, so it is not a depth. Export the logs against depth.")
    if not is_blank(text):
        if len(named := units.find_length_units([text])) == 1 and not re.search(r"\d", text):
            return next(iter(named))
        if default:
            return units.require_unit("DEPTH", default)
        advice = "Convert it in the file, unless that label is misspelled."
        raise ReadError(f"{source.depth} has the unknown unit {text!r}. {advice}", *remedies)

    hints = {} if by_step else _find_hinted_units(source, depth)
    if abs(step / ROUNDED_HALF_FOOT_M - 1) < STEP_TOLERANCE and not hints and METRES in possible:
        possible = [METRES]
    if len(hints) == 1 and (unit := next(iter(hints))) in possible:
        notes.append(f"Depth has no unit, and is in {unit.name} according to {hints[unit][:60]!r}.")
        return unit
    if len(possible) == 1 and len(hints) != 1:
        notes.append(f"Depth has no unit, and {sizes} can only be in {possible[0].name}.")
        return possible[0]
    if default:
        return units.require_unit("DEPTH", default)
    problem = "could be in metres or in feet" if len(possible) > 1 else "do not fit the rest of the file"
    raise ReadError(f"{source.depth} has no unit, and {sizes} {problem}.", *remedies)


def get_index_item(source: Source, name: str) -> tuple[str, float]:
    """Return the unit and value of STRT, STOP or STEP, which apply only if depth is the first column."""
    unit, value = (source.well_items if source.depth == source.table.columns[0] else {}).get(name, ("", ""))
    return unit, parse_number(value)


def _compute_mean_step(depth: NDArray) -> float:
    """Return the mean of the regular steps, which is accurate even if the depths were rounded."""
    ordered = np.sort(depth)
    steps, median = np.diff(ordered), estimate_depth_step(ordered)
    regular = steps[np.abs(steps - median) < median / 3]
    return float(regular.mean()) if len(regular) > np.count_nonzero(steps) / 2 else np.nan


def _get_stated_unit(source: Source, depth: NDArray) -> str:
    """Return the unit text of the depth column, or else that of STRT, STOP or STEP."""
    stated = source.headings[source.depth].unit
    for name, end in (("STRT", depth[0]), ("STOP", depth[-1]), ("STEP", np.nan)):
        text, value = get_index_item(source, name)
        column_unit, item_unit = find_unit("DEPTH", stated), find_unit("DEPTH", text)
        if item_unit and is_blank(stated):
            stated = text
        if item_unit and column_unit and item_unit != column_unit and abs(value - end) < abs(end) / 100:
            cause = f"the depth unit is {stated} in the curve section but {text} in {name}."
            raise ReadError(cause, *build_unit_overrides("DEPTH", column_unit, item_unit))
    return stated


def _find_hinted_units(source: Source, depth: NDArray) -> dict[Unit, str]:
    """Return the units that the file names for depth, or else for a related length, each with the text."""
    # An item with no value has only the unit of the writing program's template.
    items = [item for item in source.items if item.value or "UNIT" in item.name]
    indirect = [f"{item.name} {item.unit or item.value}" for item in items if DEPTH_ITEM.fullmatch(item.name)]
    indirect += filter(DEPTH_TITLE.match, source.titles)
    direct = [hint for hint in indirect if re.search(r"(?i)dunit|dept\w*\W*(are |is )?(units?|in\b)", hint)]
    direct.append(source.headings[source.depth].description)
    for label in source.table:
        if re.fullmatch(r"(?i)(depth|md).?(units?|uom)", label):
            direct += [f"{label} {value}" for value in source.table[label].dropna().unique()[:5]]
    for label in list_candidates("TVD", source.headings, {}):
        if source.table[label].dtype.kind in "fiu":  # TVD shares the unit only if its magnitude is similar
            values = source.table[label].to_numpy(dtype=float, na_value=np.nan)
            is_similar = (np.abs(values) > np.abs(depth) / 2) & (np.abs(values) < 1.1 * np.abs(depth))
            if is_similar.sum() > np.count_nonzero(np.isfinite(values) & ~is_null(values, source.null)) / 2:
                indirect.append(f"{label} {source.headings[label].unit}")
    return units.find_length_units(direct) or units.find_length_units(indirect)
