"""Flag a well's bad data, and mask it for the steps that follow."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from utils.engines.flagging.flags import compute_flags
from utils.wells import ReadError, Well
from utils.wells.checks import format_list
from utils.wells.rock_physics import METRES_PER_FOOT


class Screened(NamedTuple):
    """A well after `screen`, which has an example.

    Parameters
    ----------
    well, flags
        The well as it was read, and its table from `flag_bad_data`.
    trusted
        The well's logs, with NaN for each flagged reading.
    """

    well: Well
    flags: pd.DataFrame
    trusted: pd.DataFrame


def screen(well: Well) -> Screened:
    """Flag the bad readings of one well.

    Parameters
    ----------
    well
        A well with at least two depths and one standard curve other than TVD.

    Returns
    -------
    Screened

    Examples
    --------
    >>> logs = pd.DataFrame({"GR": [60.0, 64], "RHOB": [2.4, 0.2]}, index=[1000.0, 1000.5])
    >>> screen(Well("A-1", logs, logs[[]])).trusted.count().to_dict()
    {'GR': 2, 'RHOB': 1}
    """
    if well.logs.columns.difference(["TVD"]).empty:
        columns = format_list(list(well.extras.columns), 40) or "its columns"
        overrides = [override for check in well.checks for override in check.remedies]
        raise ReadError(f"{well.name} has no standard curve among {columns}.", *overrides[:3])
    if len(well.logs) < 2:
        raise ValueError(f"{well.name} has only one depth, which is too few to make a log.")
    flags, untrusted = compute_flags(well.logs)
    return Screened(well, flags, well.logs.mask(untrusted))


def get_unique_names(wells: Iterable[Well]) -> list[str]:
    """Return the wells' names with repeats numbered, as in "A-1 #2", so that no table or legend merges two wells."""
    names = [well.name for well in wells]
    counts = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if count == 1 else f"{name} #{count}" for name, count in zip(names, counts, strict=True)]


def convert_depth(unit: str, metres: ArrayLike) -> NDArray:
    """Convert `metres` to `unit`, "m" or "ft"."""
    return np.asarray(metres, dtype=float) / (METRES_PER_FOOT if unit == "ft" else 1)
