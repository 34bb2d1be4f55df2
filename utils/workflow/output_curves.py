"""The curves that processing adds to a LAS file: their names, units and descriptions."""

from collections.abc import Collection, Iterator
from itertools import count

import numpy as np
import pandas as pd

from utils.wells.curves import SONIC
from utils.wells.reading.source import Heading
from utils.workflow.export import Curve
from utils.workflow.results import MODULI, Result

type CurveFields = tuple[str, str, str, pd.Series]  # mnemonic, unit, description and values

SOURCE_CODES = {"measured": 1.0, "synthetic": 2.0}
METHOD = (
    "BAD_ curves come from flag_bad_data. SYN curves come from SonicSynthesizer, which is given no flagged reading. "
    "SPLICED curves are the unflagged measurements, with gaps filled by a tied synthetic log. DYN curves use them."
)


def build_output_curves(result: Result, existing_names: Collection[str]) -> list[Curve]:
    """Return `result` as curves. If any name is in `existing_names`, as in a processed file, all are numbered."""
    curves = list(_iter_curves(result))
    suffix = get_unused_suffix([name for name, *_ in curves], existing_names)
    return [(Heading(name + suffix, unit, description), values) for name, unit, description, values in curves]


def get_unused_suffix(names: Collection[str], existing_names: Collection[str]) -> str:
    """Return the first of "", "_2", "_3"... with which none of `names` is in `existing_names`."""
    existing = {name.upper() for name in existing_names}
    suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
    return next(suffix for suffix in suffixes if not any(name + suffix in existing for name in names))


def _iter_curves(result: Result) -> Iterator[CurveFields]:
    _, flags, synthetic, moduli = result
    yield "BAD_FLAG", "", "1 where some reading is flagged as bad data", flags["flag"]
    score = np.ceil(flags["score"] * 1e4) / 1e4  # rounded up, so that a flagged depth never shows 0.5
    yield "BAD_SCORE", "", "Bad-data score from 0 to 1, flagged above 0.5", score
    yield "BAD_REASON", "", "Which curves were flagged, and why", flags["reason"].where(flags["flag"])
    if len(synthetic.columns):
        for name, wave in [("DTC", "compressional"), ("DTS", "shear")]:
            description = f"Synthetic {wave} slowness, not measured"
            yield from _iter_interval_curves(f"{name}_SYN", "us/ft", description, synthetic.round(3), name)
        yield "SYN_ERROR", "", "Expected relative error of the SYN logs", synthetic["expected_error"].round(4)
        familiar = synthetic["familiar"].astype(float).where(result.attempted)
        yield "SYN_FAMILIAR", "", "1 where the rock is like that of the training wells", familiar
    if len(moduli.columns):
        for name in SONIC:
            description = f"Trusted {name}, else a synthetic one tied to it"
            yield from _iter_interval_curves(f"{name}_SPLICED", "us/ft", description, moduli.round(6), name)
            codes = moduli[f"{name}_source"].map(SOURCE_CODES).astype(float)
            yield f"{name}_SOURCE", "", f"Source of {name}_SPLICED, 1 = measured, 2 = synthetic", codes
        moduli = moduli.round(4)
        for name, (unit, title) in MODULI.items():
            description = f"{title}, dynamic, from the spliced sonic logs"
            yield from _iter_interval_curves(f"{name}_DYN", unit, description, moduli, name)


def _iter_interval_curves(
    name: str, unit: str, text: str, table: pd.DataFrame, column: str
) -> Iterator[CurveFields]:
    yield name, unit, text, table[column]
    for suffix, end in [("LO", "low"), ("HI", "high")]:
        yield f"{name}_{suffix}", unit, f"{text}, {end} end of 90% interval", table[f"{column}_{end}"]
