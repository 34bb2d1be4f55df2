"""Selecting and converting a column for each standard curve. A doubtful column stays in the extras."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.checks import Check, Override, ReadError, format_count, format_list
from utils.wells.curves import CURVES, RESISTIVITIES, SONIC
from utils.wells.reading import mnemonics, unit_inference, vertical
from utils.wells.reading.ambiguous_mnemonics import find_ambiguity, find_transformation, is_parameter
from utils.wells.reading.descriptions import find_contradiction, find_described_curves, is_unit_allowed
from utils.wells.reading.header import find_elevation, parse_titles
from utils.wells.reading.source import Arrays, Heading, Notes, Source
from utils.wells.reading.units import UNITS, Unit, build_unit_overrides, find_unit, is_blank, require_unit

# Each curve's unit is checked against the curves before it.
ORDER = list(dict.fromkeys(["BS", "GR", "RHOB", "DTC", "DTS", *CURVES]))
# Omitting one of these would change the synthetic logs and the moduli, so an ambiguous unit is an error.
ESSENTIAL_CURVES = ("RHOB", "NPHI", "DTC", "DTS")
MIN_COVERAGE = 0.8  # a better-ranked candidate needs this share of the largest reading count
# These can be real readings too, so they are nulls only outside a curve's physical range.
AMBIGUOUS_NULLS = (-99.0, -99.9, -99.99, 999.0, 999.25, 9999.0, 9999.25, 99999.0)
MAX_IMPOSSIBLE_SHARE = 0.2


class Selection(NamedTuple):
    """The column selected for a standard curve, its unit, and its line in the report."""

    label: str
    unit: Unit
    is_overridden: bool
    summary: str


class ColumnRejectedError(Exception):
    """A candidate column is not used for a curve. The arguments are the reason, then any remedies."""


@dataclass
class CurveSelector:
    """Selects the standard curves from `columns`, which are sorted by `depth` in metres, and appends to `notes`."""

    source: Source
    columns: Arrays
    depth: NDArray
    depth_unit: Unit  # in the file
    default_units: Mapping[str, str]
    notes: Notes

    def __post_init__(self) -> None:
        self.headings, items = self.source.headings, [*self.source.items, *parse_titles(self.source.titles)]
        self.elevation = find_elevation(items, self.source.null, self.depth_unit)
        self.counts = {key: int(np.count_nonzero(pd.notna(column))) for key, column in self.columns.items()}
        self.logs: dict[str, NDArray] = {"DEPTH": self.depth}
        self.selected: dict[str, Selection] = {}
        self.rejected: set[str] = set()

    def select_curves(self) -> dict[str, Selection]:
        """Return the selection for each curve that the well has, and store its values in `logs`."""
        candidates = mnemonics.rank_candidates(self.headings, self.source.choices)
        for curve in ORDER:
            tiers = [list(filter(self.counts.get, tier)) for tier in candidates.get(curve, [])]
            if curve == "TVD":  # the datum matters more than the mnemonic
                titles, labels = self.source.titles, [label for tier in tiers for label in tier]
                ranks = {label: vertical.rank_datum(self.headings[label], titles) for label in labels}
                tiers = [[label for label in ranks if ranks[label] == rank] for rank in range(3)]
            self._select_best(curve, tiers)
        classified = {label for tiers in candidates.values() for tier in tiers for label in tier}
        unknown = [label for label, count in self.counts.items() if count and label not in classified]
        for curve in ("GR", "RHOB", "NPHI", "RDEP", *SONIC):
            is_missing = curve not in self.selected and curve not in self.source.choices
            if is_missing and (labels := [label for label in unknown if self._is_plausible(curve, label)]):
                text = f"No column is known to be {curve}, though {format_list(labels)} may be."
                self.notes.append(Check(text, tuple(Override("curves", curve, name) for name in labels[:3])))
        return {curve: self.selected[curve] for curve in CURVES if curve in self.selected}

    def _is_plausible(self, curve: str, label: str) -> bool:
        """Return whether an unknown column resembles `curve` enough to be suggested."""
        heading, values = self.headings[label], self.columns[label]
        if values.dtype.kind not in "fiu" or not is_unit_allowed(curve, heading):
            return False
        mentioned = mnemonics.find_mentioned_curves(heading.mnemonic)
        mentioned.update(find_described_curves(f"{heading.mnemonic} {heading.description}", whole=False))
        unit = find_unit(curve, heading.unit)
        # Many other quantities are in v/v or m/s.
        if not (curve in mentioned if mentioned else unit and not unit.inverse and curve != "NPHI"):
            return False
        is_other = mnemonics.is_other_mnemonic(heading.mnemonic) or find_contradiction(curve, heading)
        if is_other or is_parameter(values):
            return False
        units = unit_inference.infer_units(curve, unit, values := values.astype(float), self.logs, None)
        return any(_compute_impossible_share(curve, unit, values) < MAX_IMPOSSIBLE_SHARE for unit in units)

    def _select_best(self, curve: str, tiers: list[list[str]]) -> None:
        checks: list[Check] = []
        for labels in tiers:
            while labels and curve not in self.selected:
                min_count = MIN_COVERAGE * max(self.counts[label] for label in labels)
                labels.remove(label := next(label for label in labels if self.counts[label] >= min_count))
                try:
                    self._select(curve, label, labels)
                except ColumnRejectedError as error:
                    reason, *remedies = error.args
                    if checks:  # a unit given for the curve would apply to the first candidate
                        remedies = [r._replace(name=label) if r.option == "units" else r for r in remedies]
                    checks.append(Check(f"{label} was not used as {curve}: {reason}.", tuple(remedies)))
        if checks and curve not in self.selected:
            self.rejected.add(curve)
        self.notes += checks if curve in self.rejected else [check.text for check in checks]

    def _select(self, curve: str, label: str, alternatives: list[str]) -> None:
        heading, is_chosen = self.headings[label], curve in self.source.choices
        if self.columns[label].dtype.kind not in "fiu":
            if is_chosen:
                raise ReadError(f"{label} holds text, so it cannot be {curve}. Choose another column.")
            raise ColumnRejectedError("it holds text")
        values, choice = self.columns[label].astype(float, copy=False), Override("curves", curve, label)
        override = self.source.units.get(curve) or self.source.units.get(label.upper())
        if given := require_unit(curve, override) if override else None:
            heading = heading._replace(unit=given.name)
        reason = find_contradiction(curve, heading) or find_ambiguity(curve, heading, values, self.headings)
        if reason and not is_chosen:
            raise ColumnRejectedError(
                reason, *[choice] * (is_unit_allowed(curve, heading) and curve != "TVD")
            )
        unit, is_overridden = (given, True) if given else self._infer_unit(curve, label)
        spliced = unit_inference.flag_spliced_units(curve, unit, values, self.logs)
        if spliced.any() and not override:
            values, count = np.where(spliced, np.nan, values), format_count(int(spliced.sum()), "value")
            advice = "Convert them in the file, or state the unit to keep them."
            self.notes.append(Check(f"Dropped {count} of {label} that are not in {unit.name}. {advice}"))
        if curve == "TVD":
            rank = vertical.rank_datum(self.headings[label], self.source.titles)
            tvd, depth = unit.to_standard(values), self.depth
            converted, notes, doubt = vertical.convert_to_subsea(tvd, depth, heading, rank, self.elevation)
            if doubt and not is_chosen:
                raise ColumnRejectedError(doubt, *([] if rank == vertical.RIG_FLOOR else [choice]))
            self.notes += notes
        else:
            converted = _convert_values(curve, values, unit, self.notes)
        summary = f"{curve} from {label}{describe_conversion(unit, CURVES[curve].unit)}"
        if is_overridden or unit != find_unit(curve, heading.unit):
            stated = "no unit" if is_blank(heading.unit) else f"unit {heading.unit!r}"
            summary += " (as requested)" if is_overridden else f" ({stated} in the file)"
        summary += f", {format_count(self.counts[label], 'reading')}"
        if alternatives:
            others = [f"{other} ({self.counts[other]:,})" for other in alternatives]
            summary += f"; preferred to {format_list(others)}"
        self.selected[curve], self.logs[curve] = Selection(label, unit, is_overridden, summary), converted

    def _infer_unit(self, curve: str, label: str) -> tuple[Unit, bool]:
        """Return the column's unit, and whether it is the default one."""
        heading, is_chosen = self.headings[label], curve in self.source.choices
        values = np.where(_is_near_null(self.columns[label]), np.nan, self.columns[label]).astype(float)
        default_text = self.default_units.get(curve) or self.default_units.get(label.upper())
        default = require_unit(curve, default_text) if default_text else None
        stated = find_unit(curve, heading.unit)
        if not (stated or default or is_chosen) and (reason := find_transformation(curve, values)):
            raise ColumnRejectedError(reason)
        units = self._list_units(curve, heading, values, default)
        if units == [stated] and mnemonics.is_distinctive(heading):
            return units[0], False
        summary = f"values near {np.nanmedian(values):g}" if np.isfinite(values).any() else "its values"
        # A full mnemonic in a stated unit identifies the curve even if the readings are bad.
        is_certain = is_chosen or curve == "TVD" or mnemonics.is_distinctive(heading)
        if not is_certain:
            units = [unit for unit in units if _compute_impossible_share(curve, unit, values) <= 0.8]
        groups = [UNITS[curve]] if curve in unit_inference.TYPICAL_RANGES else []
        options = units or unit_inference.find_fitting_units(curve, values, groups)
        if not stated and not is_blank(heading.unit):
            # A scale in the label, as in us/30cm, or another quantity's unit rules out a misspelling.
            is_scaled = re.search(r"\d\d|\d[^\W\d]", heading.unit) or find_contradiction(curve, heading)
            if default and default in options and not is_scaled:
                return default, True
            reason = f"its unit, {heading.unit}, is unknown. Convert it in the file, unless it is a typo"
            raise ColumnRejectedError(reason, *build_unit_overrides(curve, *([] if is_scaled else options)))
        if len(units) == 1:
            if stated and units[0] != stated:
                note = f"{label} is labelled {heading.unit}, but its {summary} fit only {units[0].name}."
                self.notes.append(note)
            return units[0], units[0] == default != stated
        if not options:
            if is_chosen:
                return UNITS[curve][0], False
            raise ColumnRejectedError(f"{summary} do not fit a {CURVES[curve].description} log")
        doubt = f"is labelled {heading.unit}, but" if stated else "has no unit, and"
        doubt += f" {summary} could be in {' or '.join(unit.name for unit in options)}"
        if is_chosen or (units and curve in ESSENTIAL_CURVES):
            raise ReadError(f"{label} {doubt}.", *build_unit_overrides(curve, *options))
        raise ColumnRejectedError(f"it {doubt}", *build_unit_overrides(curve, *options))

    def _list_units(self, curve: str, heading: Heading, values: NDArray, default: Unit | None) -> list[Unit]:
        """Return the units that are consistent with the column's heading and values."""
        name, stated, description = heading.mnemonic, find_unit(curve, heading.unit), heading.description
        text = "" if stated or default else f"{name} {description}".lower()
        if curve == "TVD":
            assumed = self.depth_unit if stated or not default else default
            units = vertical.infer_tvd_units(values, self.depth, stated, assumed)
            return [default] if default in units else units
        if not stated and curve in RESISTIVITIES and re.match(r"(?i)CIL", name):
            return [require_unit(curve, "mS/m")]
        if curve in RESISTIVITIES and "conduct" in text:
            return [unit for unit in UNITS[curve] if unit.inverse]
        if curve in SONIC and re.search("^v|vel|speed", text):
            return unit_inference.infer_unlabelled_units(curve, values, self.logs, is_velocity=True)
        density = self.selected.get("RHOB") if curve == "DRHO" and stated else None
        if density and density.unit != stated == find_unit("RHOB", self.headings[density.label].unit):
            # DRHO has the label that proved wrong for RHOB.
            return unit_inference.infer_units(curve, None, values, self.logs, density.unit) or [density.unit]
        return unit_inference.infer_units(curve, stated, values, self.logs, default)


def _is_near_null(values: NDArray) -> NDArray[np.bool_]:
    """Return True within 1 of ±999 or ±9999, since resampling perturbs nulls."""
    return (np.abs(np.abs(values) - 999.0) <= 1) | (np.abs(np.abs(values) - 9999.0) <= 1)


def _compute_impossible_share(curve: str, unit: Unit, values: NDArray) -> float:
    converted = unit.to_standard(values[np.isfinite(values)])
    return np.count_nonzero(~unit_inference.is_between(converted, CURVES[curve][2:])) / max(1, len(converted))


def _convert_values(curve: str, values: NDArray, unit: Unit, notes: Notes) -> NDArray:
    converted = unit.to_standard(values)
    if zero_count := unit.inverse and np.count_nonzero(values == 0):
        notes.append(f"Read 0 {unit.name} as missing in {curve} ({zero_count:,}).")
    impossible = np.isfinite(converted) & ~unit_inference.is_between(converted, CURVES[curve][2:])
    if impossible.any():
        null = impossible & (np.isin(values, AMBIGUOUS_NULLS) | (_is_near_null(values) & (values < 0)))
        converted = np.where(null, np.nan, converted)
        for value, count in zip(*np.unique(values[null], return_counts=True), strict=True):
            notes.append(f"Read the undeclared null {value:g} as missing in {curve} ({count:,}).")
        if count := int(impossible.sum() - null.sum()):
            note = f"{curve} has {format_count(count, 'value')} outside its physical range, left unchanged."
            is_frequent = count > MAX_IMPOSSIBLE_SHARE * np.isfinite(converted).sum()
            notes.append(Check(f"{note} Is its unit correct at every depth?") if is_frequent else note)
    return converted


def describe_conversion(unit: Unit, standard: str) -> str:
    """Return the report's wording for a column in `unit` whose `standard` unit is given by name."""
    return f" [{standard}]" if unit.name == standard else f", converted from {unit.name} to {standard}"
