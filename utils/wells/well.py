"""A well, and a field of wells grouped by what each is good for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from utils.wells.checks import Check


@dataclass(frozen=True, eq=False)
class Well:
    """One borehole's logs.

    Attributes
    ----------
    name
        The well's name, for titles and tables.
    logs
        The standard curves that the well has, in standard units (see `CURVES`). The index, `DEPTH`, is
        measured depth in metres, ascending. Missing values are NaN.
    extras
        Everything else, on the same index: other curves, `LITHOLOGY` and, in simulated wells, `FAULT`.
    report
        What reading did: the curve taken for each log, each conversion, and whatever was left out.
    checks
        The lines of the report that mark a loss, each with its `text` and its `remedies`.
    depth_unit
        The unit that the well's file counts depth in, "m" or "ft". The index is in metres either way.

    Examples
    --------
    >>> logs = pd.DataFrame({"GR": [40.0, 90.0]}, index=[1000.0, 1001.0])
    >>> Well("A-1", logs, extras=logs[[]])
    <Well A-1: 1000-1001 m, GR>
    """

    name: str
    logs: pd.DataFrame
    extras: pd.DataFrame
    report: str = ""
    checks: tuple[Check, ...] = ()
    depth_unit: str = "m"

    @property
    def lithology(self) -> pd.Series:
        """The interpreted lithology at each depth, or NaN where the file has none."""
        return self.extras.reindex(self.logs.index, columns=["LITHOLOGY"])["LITHOLOGY"].astype(object)

    def __repr__(self) -> str:
        depth = self.logs.index
        return f"<Well {self.name}: {depth.min():.0f}-{depth.max():.0f} m, {' '.join(self.logs.columns)}>"


class LazyWells(NamedTuple):
    """The number of wells in a role, and the function that loads them on first use."""

    size: int
    get: Callable[[], list[Well]]


class RoleDescriptor:
    """An attribute of `Field` that is given as wells or as `LazyWells`, and always reads as a list of wells."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, field: Field, wells: list[Well] | LazyWells) -> None:
        vars(field)[self.name] = [] if isinstance(wells, RoleDescriptor) else wells

    def __get__(self, field: Field | None, owner: type) -> list[Well]:
        if field is None:
            return self  # type: ignore[return-value]  # the dataclass takes this for the default
        if isinstance(wells := vars(field)[self.name], LazyWells):
            vars(field)[self.name] = wells.get()
        return vars(field)[self.name]

    def __repr__(self) -> str:
        return "[]"


@dataclass(frozen=True, eq=False)
class Field:
    """Wells by role. The open wells of a role are downloaded and read when it is first used.

    Attributes
    ----------
    training
        Wells with both sonic logs, to fit and tune on.
    blind
        Wells to score on once, at the end.
    washout
        Wells with enlarged hole. Some are training wells too.
    other_basin
        Wells far from the others, logged at another depth step with fewer curves.
    simulated
        True if the wells were computed and not measured.
    rare_rock
        Wells with DTC but no DTS, in gas sand, chalk, coal, salt and anhydrite. To fit and tune on.

    Examples
    --------
    >>> Field(training=[], blind=[]).washout
    []
    """

    training: RoleDescriptor = RoleDescriptor()
    blind: RoleDescriptor = RoleDescriptor()
    washout: RoleDescriptor = RoleDescriptor()
    other_basin: RoleDescriptor = RoleDescriptor()
    simulated: bool = False
    rare_rock: RoleDescriptor = RoleDescriptor()

    @property
    def loaded_wells(self) -> list[Well]:
        """The wells of the roles that have been read so far."""
        return [well for wells in vars(self).values() if isinstance(wells, list) for well in wells]

    def __repr__(self) -> str:
        counts = [
            f"{wells.size if isinstance(wells, LazyWells) else len(wells)} {role}"
            for role, wells in vars(self).items()
            if role != "simulated"
        ]
        return f"<Field of {'simulated' if self.simulated else 'real'} wells: {', '.join(counts)}>"
