"""Compute one well's results, and warnings about them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from utils.engines.sonic.preprocessing import select_bad_hole_readings
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells import Well
from utils.wells.curves import SONIC
from utils.wells.rock_physics import dynamic_moduli
from utils.workflow.screening import Screened

MODULI = {
    "YOUNG": ("GPa", "Young's modulus"),
    "SHEAR": ("GPa", "Shear modulus"),
    "BULK": ("GPa", "Bulk modulus"),
    "POISSON": ("", "Poisson's ratio"),
    "VPVS": ("", "Vp/Vs"),
}

MAJORITY_SHARE = 0.5
DEAD_SHARE = 0.9  # flagging spares a few readings at the ends of a dead interval
MIN_CONSTANT_READINGS = 20  # fewer equal readings can be chance, in a short table of rounded values
MAX_RELATIVE_ERROR = 0.12  # about twice the mean in held-out North Sea wells


class Result(NamedTuple):
    """A well after `synthesize`, which has an example.

    Parameters
    ----------
    well, flags
        As in `Screened`.
    synthetic, moduli
        The tables from `SonicSynthesizer.predict` and `SonicSynthesizer.moduli`. With no model, `synthetic` has
        no columns, and nor has `moduli` unless both sonic logs were measured.
    """

    well: Well
    flags: pd.DataFrame
    synthetic: pd.DataFrame
    moduli: pd.DataFrame

    @property
    def unfamiliar(self) -> pd.Series:
        """True where the model had enough inputs, and they were unlike its training data."""
        return self.attempted & ~self.synthetic.get("familiar", self.attempted)

    @property
    def depths_with_moduli(self) -> pd.Index:
        """The depths that have Young's modulus or, in a well with no density, Vp/Vs."""
        known = self.moduli.reindex(columns=["YOUNG", "VPVS"])
        return known["YOUNG" if known["YOUNG"].count() > 1 else "VPVS"].dropna().index

    @property
    def attempted(self) -> pd.Series:
        """True where the model had enough inputs, whether or not it then withheld its prediction."""
        has_prediction = self.synthetic.reindex(columns=SONIC).notna().any(axis=1)
        return has_prediction | self.synthetic.get("withheld", False)


def synthesize(screened: Screened, model: SonicSynthesizer | None) -> Result:
    """Compute synthetic logs and moduli from a well's trusted readings. The moduli prefer measured sonic logs.

    Parameters
    ----------
    screened, model
        The well, and a fitted synthesizer. With None, only measured sonic logs give moduli.

    Returns
    -------
    Result

    Examples
    --------
    >>> from utils.workflow.screening import screen
    >>> logs = pd.DataFrame({"DTC": [80.0, 82], "DTS": [160.0, 164]}, index=[1000.0, 1000.5])
    >>> synthesize(screen(Well("A-1", logs, logs[[]])), None).moduli["VPVS"].tolist()
    [2.0, 2.0]
    """
    well, flags, trusted = screened
    if model is None:
        return Result(well, flags, trusted[[]], _compute_measured_moduli(trusted))
    bad_hole = select_bad_hole_readings(well.logs, flags)
    synthetic, moduli = model.predict_with_moduli(trusted, screened=True, bad_hole=bad_hole)
    # A refuted DTC would give an impossible Vp/Vs with the DTS at the same depth.
    refuted = moduli["DTC_refuted"]
    synthetic.loc[refuted, ["DTC", "DTC_low", "DTC_high"]] = np.nan
    status = {"withheld": synthetic["withheld"] | refuted, "familiar": synthetic["familiar"] & ~refuted}
    return Result(well, flags, synthetic.assign(**status), moduli)


def concerns(screened: Screened, result: Result) -> list[str]:
    """List the reasons to inspect a well: dead curves, or depths that are mostly flagged or unfamiliar.

    Parameters
    ----------
    screened, result
        The well, and what `synthesize` returned for it.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from utils.workflow.screening import screen
    >>> logs = pd.DataFrame({"GR": [60.0, 64], "RHOB": [0.2, 0.3]}, index=[1000.0, 1000.5])
    >>> screened = screen(Well("A-1", logs, logs[[]]))
    >>> concerns(screened, synthesize(screened, None))[0]
    'Dead or unusable throughout: RHOB.'
    """
    well, flags, trusted = screened
    messages = []
    logs = well.logs.drop(columns=["BS", "TVD"], errors="ignore")
    flagged_share = 1 - trusted[logs.columns].count() / logs.count()
    constant = (logs.min() == logs.max()) & (logs.count() >= MIN_CONSTANT_READINGS)
    if dead := list(logs.columns[(flagged_share >= DEAD_SHARE) | constant]):
        messages.append(f"Dead or unusable throughout: {', '.join(dead)}.")
    if len(poor := flagged_share[flagged_share > MAJORITY_SHARE].drop(dead, errors="ignore")):
        shares = ", ".join(f"{name} ({share:.0%})" for name, share in poor.items())
        messages.append(f"Most readings are flagged in {shares}.")
    logged = flags[logs.notna().any(axis=1)]
    if logged["flag"].mean() > MAJORITY_SHARE:
        reason = logged.loc[logged["flag"], "reason"].mode()[0]
        messages.append(f"Mostly flagged: {logged['flag'].mean():.0%} of its depths, chiefly for {reason}.")
    return messages + (_check_synthetic_logs(result, trusted) if len(result.synthetic.columns) else [])


def _check_synthetic_logs(result: Result, trusted: pd.DataFrame) -> list[str]:
    attempted = result.attempted
    if not attempted.any():
        return ["Nothing was synthesized: no depth has enough trusted logs to predict from."]
    messages, share = [], result.unfamiliar[attempted].mean()
    if (expected := result.synthetic["expected_error"].median()) > MAX_RELATIVE_ERROR:
        messages.append(f"Its synthetic logs are uncertain: the median expected error is {expected:.0%}.")
    # A measurement that confirms the predictions outweighs the novelty of their inputs.
    errors = (result.synthetic["DTC"] / trusted.get("DTC", np.nan) - 1)[result.unfamiliar].abs()
    if share > MAJORITY_SHARE and not (errors.count() >= 100 and errors.mean() < MAX_RELATIVE_ERROR):
        messages.append(
            f"Mostly unfamiliar: at {share:.0%} of its depths the rock is unlike the training rock."
        )
    return messages


def _compute_measured_moduli(trusted: pd.DataFrame) -> pd.DataFrame:
    """Return the table of `SonicSynthesizer.moduli`, from measurements alone."""
    logs = trusted.reindex(columns=[*SONIC, "RHOB"])
    if not logs[SONIC].notna().all(axis=1).any():
        return trusted[[]]
    moduli = dynamic_moduli(logs["DTC"], logs["DTS"], logs["RHOB"])
    sources = {f"{name}_source": np.where(logs[name].notna(), "measured", "") for name in SONIC}
    table = logs[SONIC].join(moduli)
    return table.assign(**sources).join([table.add_suffix("_low"), table.add_suffix("_high")])
