"""Matching a column's description against the known phrases for each standard curve."""

import re
from functools import lru_cache

from utils.wells.curves import RESISTIVITIES
from utils.wells.reading.source import Heading
from utils.wells.reading.units import find_unit, is_blank, is_incompatible

_RESISTIVITY = "resistivity|res|induction|laterolog|conductivity [formation|array|dual|apparent]"
_SONIC = "[slowness|velocity|speed|sonic|acoustic|wave|monopole|dipole|upper|lower|receiver|array]"
_DATUM = "[true|measured|subsea|ss|below|from|mean|sea|level|msl|kb|rkb|df|kelly|bushing]"
# A phrase is a set of words in any order: one or more from each group, with the groups in brackets optional.
PHRASES = {
    "BS": ["bit size|diameter [drill]", "nominal hole|borehole size|diameter"],
    "CALI": ["caliper [density|ultrasonic|average|hole|diameter|x|y]", "hole|borehole diameter|size"],
    "PEF": ["photoelectric|pef|pe [factor|effect|absorption|index|cross|section|formation]"],
    "DRHO": ["density|rho correction|compensation|delta [bulk]"],
    "NPHI": ["neutron|nphi porosity|por|nphi [thermal|epithermal|limestone|sandstone|dolomite|ratio|method]"],
    "RHOB": ["density bulk|formation|compensated|corrected [wet|gamma|litho]"],
    "DTS": [f"shear {_SONIC}"],
    "DTC": [f"compressional {_SONIC}"],
    "RDEP": [f"deep|true {_RESISTIVITY}"],
    "RMED": [f"medium|med {_RESISTIVITY}"],
    "RSHA": [f"shallow {_RESISTIVITY}"],
    "GR": ["gamma [total|natural|spectral]"],
    "TVD": [f"vertical depth {_DATUM}", f"tvd [depth] {_DATUM}", "depth subsea"],
}
GENERIC_SONIC = "sonic|acoustic [slowness|velocity]"  # compressional, unless the mnemonic says otherwise
# Words for the tool or the processing, which leave the quantity unchanged.
NEUTRAL_WORDS = re.compile(
    r"\d+(in|ft)?|corrected|compensated|calibrated|borehole|bhc|environmentally|raw|edited|final|merged|composite"
    r"|curve|run|realtime|recorded|memory|rm|rt|wireline|lwd|mwd|arc|adn|eco|edtc|hilt|lds|dsi"
)
SYNONYMS = {
    r"\b(high|standard) res\w*| log$|(?<=stone) matrix|(?<=gamma) ?rays?": "",
    r"\bp ?wave|^p(?= vel| slow| sonic)": "compressional",
    r"\bs ?wave|^s(?= vel| slow| sonic)": "shear",
    r"\bdelta ?t\b|\bdt\b|(interval )?(transit|travel) ?time": "slowness",
    r"(?<=photo) (?=electric)|(?<=real) (?=time)|(?<=sub) (?=sea)|(?<=cal)l(?=iper)": "",
}
NOT_MEASURED = re.compile(
    r"synthe[st]i|predict|pseudo|\b(syn|synth|pred|modell?ed)\b|castagna|gardner|faust|gassmann|fluid sub"
)
# Text after "corrected for", in brackets with a number, or after two words and a comma.
PROCESSING_DETAIL = re.compile(
    r"(?i)corrected for.*|\([^)]*(?:(?<!log) \d|corr)[^)]*\)|(\w \w+),(?!.*\b(log|ln|clean)).*"
)
# A known mnemonic is rejected if its description names one of these quantities.
_ANY = (
    r"logarithm|\blog ?10|\bln\b|^log of|standard dev|z ?score|\bflag\b|^temperature(?! corr)|temperature$"
    r"|coherence|semblance|vertical section|cut ?off|baseline\b"
)
_FLUID = r"(mud|mudcake|cake|filtrate|fluid|water|brine|matrix|grain|shale|clay)"
OTHER_QUANTITIES = {
    "RHOB": rf"({_FLUID}|circulating|core|gas|oil|fracture) (weight|density)|density porosity|porosity density"
    rf"|density (of (the )?)?({_FLUID}|apparent)",
    "NPHI": r"(density|effective) porosity",
    "CALI": r"ethane|propane|\bgas\b|chromat|differential|calci[utm]|\bradius|casing|tubing",
    "BS": r"bit (depth|number|no|run|position|hours|time)|depth of bit",
    "PEF": r"pressure|effective porosity",
    "GR": r"gouge|condensate|\bgrain|gradient|\b(clean|matrix|min|max)(imum)?\b",
    "DTC": rf"stoneley|{_FLUID} (slowness|velocity)|(slowness|velocity) (of )?{_FLUID}|\bdate\b|elapsed|integrated"
    r"|amplitude|two way|(average|rms) velocity",
    "DTS": r"stoneley|temperature|\bshort\b|\bshale\b|amplitude|^(?!.*shear).*\blong spac",
    "TVD": r"sea ?(bed|floor)|mud ?line|ground|\bgl\b|b(gl|ml|sf)\b|thickness",
    **dict.fromkeys(
        RESISTIVITIES,
        rf"{_FLUID} (resistiv|conductiv|res\b)|res(istivity)? (of (the )?)?({_FLUID}|formation water)|rotary"
        r"|reservoir(?! res)|\bmud$",
    ),
}


@lru_cache(maxsize=4096)
def normalize_phrase(text: str) -> str:
    """Reduce `text` to lower-case words, with `SYNONYMS` replaced.

    >>> normalize_phrase("P-wave Delta-T"), normalize_phrase("GammaRay_log")
    ('compressional slowness', 'gamma')
    """
    text = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:300]).lower()))
    for pattern, replacement in SYNONYMS.items():
        text = re.sub(pattern, replacement, text)
    return text


def matches_phrase(text: str, phrase: str, whole: bool = True) -> bool:
    """Return whether `text` contains `phrase` and, if `whole`, no other words than neutral ones."""
    words = set(normalize_phrase(text).split())
    if not all(group[0] == "[" or words & set(group.split("|")) for group in phrase.split()):
        return False
    return not whole or all(map(NEUTRAL_WORDS.fullmatch, words - set(re.findall(r"\w+", phrase))))


@lru_cache(maxsize=4096)
def find_described_curves(text: str, whole: bool = True) -> list[str]:
    """Return the curves for which `text` is a known phrase or, if not `whole`, contains one.

    >>> find_described_curves("Resistivity, deep"), find_described_curves("Gamma ray, clean value")
    (['RDEP'], [])
    """
    return [curve for curve in PHRASES if any(matches_phrase(text, item, whole) for item in PHRASES[curve])]


@lru_cache(maxsize=4096)
def find_contradiction(curve: str, heading: Heading) -> str:
    """Return how the description or unit of `heading` contradicts `curve`, or "".

    >>> find_contradiction("RMED", Heading("RM", "", "Mud resistivity"))
    "it is described as 'Mud resistivity'"
    """
    name, unit, description = heading
    if NOT_MEASURED.search(normalize_phrase(f"{unit} {description}")):
        return "the file says that it is not measured"
    if is_incompatible(curve, unit):
        return f"its unit, {unit}, is not a unit of {curve}"
    subject = normalize_phrase(PROCESSING_DETAIL.sub(r"\1", description))
    subject += f" {unit.lower()}" if curve == "TVD" and unit else ""  # it may name the datum, as mBSF does
    is_other = re.search(f"{_ANY}|{OTHER_QUANTITIES.get(curve, '(?!)')}", subject)
    is_count = re.search(r"\bcount(s|rate)?\b", subject) and not find_unit(curve, unit)
    # Other tools' descriptions mention the gamma rays that they use.
    mentioned = [other for other in find_described_curves(description, whole=False) if other != "GR"]
    rivals = [other for other in mentioned if is_unit_allowed(other, heading) and curve not in mentioned]
    is_rival = any(not is_loose_wording(name, curve, other) for other in rivals)
    return f"it is described as {description[:80]!r}" if is_other or is_count or is_rival else ""


def is_loose_wording(mnemonic: str, curve: str, described: str) -> bool:
    """Return whether a `mnemonic` of `curve` is commonly described as the curve `described`."""
    if {curve, described} <= {*RESISTIVITIES}:  # vendors differ on what is deep, medium or shallow
        return len(mnemonic) > 3
    return (curve, described) in (("BS", "CALI"), ("DRHO", "RHOB")) and mnemonic.upper() != "DENC"


def is_unit_allowed(curve: str, heading: Heading) -> bool:
    """Return whether `heading` has a unit of `curve`, or no unit."""
    return bool(find_unit(curve, heading.unit)) or is_blank(heading.unit)
