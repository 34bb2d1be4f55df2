"""A caller's overrides of columns and units, and their record in an exported LAS file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from utils.wells.checks import ReadError
from utils.wells.curves import CURVES
from utils.wells.reading.descriptions import find_contradiction
from utils.wells.reading.mnemonics import find_labels
from utils.wells.reading.source import Choices, HeaderItem, Heading

RECORD_PREFIX = "TAKEN_AS_"  # of each ~Parameter item that records how a file was read
NO_COLUMN = "(none)"


class Overrides(NamedTuple):
    """`curves` and `units` overrule a file. The defaults apply only where it is ambiguous."""

    curves: Choices
    units: Mapping[str, str]
    default_curves: Choices
    default_units: Mapping[str, str]

    @classmethod
    def parse(cls, options: Mapping[str, Mapping | None]) -> Self:
        """Validate the keyword arguments of `read`, whose keys may be in any case."""
        arguments = [item or {} for item in (dict.fromkeys(cls._fields) | dict(options)).values()]
        overrides = cls(*({key.upper(): item[key] for key in item} for item in arguments))
        for curve in {*overrides.curves, *overrides.default_curves} - {"DEPTH", "WELL", *CURVES}:
            raise ReadError(f"curves names {curve!r}, which is none of DEPTH, WELL, {', '.join(CURVES)}.")
        return overrides

    @property
    def curves_by_column(self) -> dict[str, str]:
        """The curve for each column name in the overrides, keyed in upper case."""
        return {name.upper(): curve for curve, name in {**self.default_curves, **self.curves}.items() if name}

    def resolve_choices(self, headings: Mapping[str, Heading]) -> Choices:
        """Return the column choices for a file. A default applies only to a column that could be its curve."""
        choices, chosen = {}, self._find_chosen_labels(headings)
        for curve, name in self.default_curves.items():
            label = next(iter(find_labels(name or "", headings)), None)
            is_available = label not in chosen and not (label and find_contradiction(curve, headings[label]))
            if name is None or (label and is_available):
                choices[curve] = name
        return {**choices, **self.curves}

    def merge_record(self, items: Sequence[HeaderItem], headings: Mapping[str, Heading]) -> Self:
        """Add the overrides that a LAS file's `items` record, at a lower priority."""
        labels = {label.replace(":", " "): label for label in headings}
        chosen = self._find_chosen_labels(headings)
        curves, units = {}, {}
        for item in items:
            curve, label = item.name.removeprefix(RECORD_PREFIX), labels.get(item.value)
            is_record = curve in ("DEPTH", *CURVES) and curve != item.name and curve not in self.curves
            if is_record and (item.value == NO_COLUMN or (label and label not in chosen)):
                curves[curve] = label
                if label and item.unit and label.upper() not in self.units:
                    units[curve] = item.unit
        return self._replace(curves={**curves, **self.curves}, units={**units, **self.units})

    def _find_chosen_labels(self, headings: Mapping[str, Heading]) -> set[str]:
        return {label for name in self.curves.values() if name for label in find_labels(name, headings)}


def format_record_line(curve: str, label: str | None, unit: str) -> str:
    """Return the LAS item that records the column of `curve`, and its `unit` if that was overridden."""
    value = label.replace(":", " ") if label else NO_COLUMN
    return f" {RECORD_PREFIX + curve:<14} .{unit:<6} {value:>12} : the column that was read as {curve}"
