"""Classifying columns. Only a known mnemonic, or a known phrase as a whole, identifies a standard curve."""

import re
from collections.abc import Mapping
from functools import lru_cache

from utils.wells.checks import NAME_PLACEHOLDER, Override, ReadError, format_list
from utils.wells.curves import CURVES
from utils.wells.reading import descriptions
from utils.wells.reading.descriptions import find_described_curves, is_unit_allowed, matches_phrase
from utils.wells.reading.source import Choices, Heading
from utils.wells.reading.units import find_unit, normalize_unit

# In order of preference. Those after the bar measure a slightly different quantity, and are only a fallback.
MNEMONICS = {
    "DEPTH": "DEPT DEPTH MD DEPTHMD MDEPTH MEASUREDDEPTH DEPMD DEP TDEP DPTH MDKB MDRKB MDRT AHD DEPTHKB "
    "DEPTHRKB DEPTHBELOWKB DEPTHBELOWRT HOLEDEPTH DMEA",
    "WELL": "WELL WELLNAME WELLBORE WELLBORENAME BOREHOLE WELLID UWI UWBI WELLBOREID WELLNO WELLNUMBER WELLNUM "
    "HOLEID BHID DHID BOREHOLEID BOREHOLENAME HOLENAME APINUMBER APINO API10 API12 API14",
    "GR": "GR GRC ECGR GRGC GREDTC ECGREDTC EHGR HGR GRD GRR GRS GRAM GRAX GRCX GRMA GRARC ARCGR DGRC GAM GAMM "
    "GAMMA GAMMARAY GRTO GRAFM GRCFM GRCAL GRDE GRDI GRSG GRSTGC | SGR HSGR SGRC CGR HCGR",
    "RHOB": "RHOB RHOZ ZDEN ZDNC DEN DENS DENB HROM RHOM RHO8 HRHO HDEN ROBB SBD2 ALCDLC BDCM BDCFM RHO "
    "DENSITY BULKDENSITY",
    "DRHO": "DRHO HDRA ZCOR DCOR DENC DRH DRHB HDRH SCO2 DRHFM DENSITYCORRECTION",
    "NPHI": "NPHI TNPH NPOR NPHL NPLS NPRL NPHILS NPHILIM TNPHLIM TNPL CNC CNCF CNLS CN CNL TNP HTNP HNPO APLC "
    "BPHI NEU NPLM PHIN CNPOR NEUTRON NEUTRONPOROSITY NPCKLFM | NPSS NPRS CNSS NPHISS NPHISAN TNPS NPDL SNP NEUT",
    "RDEP": "RDEP RD RESD RDEEP RT ILD LLD HLLD AT90 AHT90 AF90 AHF90 AO90 RLA5 ATRT RTHRLT RILD RLLD HDRS IDPH "
    "RT90 M2R9 M2RX DDLL RTAO R85O P40H P34H A40H A34H RACEHM RACELM SEDP DEEPRESISTIVITY RESDEEP "
    "| CILD RES RESISTIVITY",
    "RMED": "RMED RESM ILM AT30 AHT30 AF30 AHF30 AO30 AT60 AHT60 RLA3 RILM HMRS IMPH RT30 M2R3 R30O P28H "
    "SEMP RPCEHM MEDIUMRESISTIVITY RESMED RM | CILM",
    "RSHA": "RSHA RS RESS RSHAL LLS HLLS SFLU SFLA SFL AT10 AHT10 AF10 AHF10 AO10 AT20 RLA1 RLA2 RLLS LL8 RLL3 SGRD "
    "RT10 M2R1 DSLL FEFE P16H P22H SESP SN SHALLOWRESISTIVITY | RXO RX0 RXOZ RXO8 ATRX MSFL MCFL",
    "PEF": "PEF PEFZ PE PEFL PEF8 PDPE PEB HPEF SNPE DPEFM PHOTOELECTRICFACTOR",
    "CALI": "CALI HCAL CAL CALIPER CALIPERS CALLIPER HDAR CALS CALX CAL1 C1 CALD CLDC DCAV UCAV LCAL HD "
    "HD1 CALY CAL2 C2 C13",
    "BS": "BS BIT BITSIZE BSZ",
    "DTC": "DTC DTCO DT DT4P DTP AC DT24 DT35 DTLN DTLF DTL DTRP DTTP DTCOMP DELTAT SONIC "
    "COMPRESSIONALSLOWNESS | VP VELP PVEL VPVELOCITY",
    "DTS": "DTS DTSM DT4S DTSH ACS DTRS DTSD DTSHEAR DTSMFAST DTSHFAST DTSFAST DTSX DTSY SHEARSLOWNESS | "
    "VS VELS SVEL VSVELOCITY",
    "TVD": "TVDSS TVDMSL SSTVD DEPTHTVDSS SUBSEA TVD TVDKB TVDRKB TVDRT TVDBRT TVDDF DEPTHTVD TRUEVERTICALDEPTH | ZLOC",
}
# Standard mnemonics of other quantities: fluid and end-member properties, derived curves and drilling data.
OTHER_MNEMONICS = re.compile(
    r"R(W\w*|MF\w*|MC|MUD|SH|CL|CLAY|[0O])|[DSET]PHI|PHI[DSETA]|[DS]POR|RHG[AEFX]|MW\w*|ECD|MUD\w*|LN|LOG10"
    r"|L(OG|N)(R[A-Z]+|GR)|(GR|DT[CSP]?|RHOB?"
    r"|DEN|NPHI|R[TD]|PEF?|V[PS])(M[IA]?[NX]|CL\w*|SH|SHALE|SA?N?D|MA\w*|FL?|FLUID|[WGM]|HC|MUD|ST|NORM|SYN\w*|PRED|CALC)"
)
TIER_SIZE = 1000  # ranks fall into three tiers: known mnemonics, known phrases and fallback mnemonics
RANKS = {
    name: (curve, 2 * TIER_SIZE * tier + position)
    for curve, names in MNEMONICS.items()
    for tier, group in enumerate(names.split("|"))
    for position, name in enumerate(group.split())
}
# A curve set, tool, run number or editing stage. Any other affix, such as _SYN or Model:, may change the meaning.
NEUTRAL_AFFIX = re.compile(
    r"(?i)^(RAW|WIRE|WL|LWD|EDIT(ED)?|FINAL|INPUT|COMPOSITE)[:._]|((?<=^GR)|(?<=^RHOB|^NPHI|^CALI))\d$"
    r"|[\W_]+(\d{1,2}|R(UN)?\d|ED|EDIT(ED)?|CORR?|UNC|RAW|MERGED?|FINAL|LOG|WL|LWD|RT|RM|ARC|ADN|ECO)\W*$"
)
# Such as "Depth CSF-A (m)", unless it is vertical or is not the depth of the measurement.
QUALIFIED_DEPTH = re.compile(
    r"(?i)depth[\W_](?!.*(tvd|vert|sea\b|msl|ss\b|shift|offset|err|inva|water|cas|shoe|unit))"
)


@lru_cache(maxsize=4096)
def normalize_mnemonic(mnemonic: str) -> str:
    """Convert to upper case without punctuation, and remove neutral affixes until the mnemonic is known."""
    name, stripped = re.sub(r"[\W_]", "", mnemonic).upper(), NEUTRAL_AFFIX.sub("", mnemonic[:100], count=1)
    return name if name in RANKS or stripped == mnemonic else normalize_mnemonic(stripped)


def identify_mnemonic(mnemonic: str) -> tuple[str, int]:
    """Return the standard curve of `mnemonic` and its rank among that curve's mnemonics, or ("", 0).

    >>> identify_mnemonic("dtco"), identify_mnemonic("Gamma Ray_2")[0], identify_mnemonic("DTC_SYN")[0]
    (('DTC', 1), 'GR', '')
    """
    return RANKS.get(normalize_mnemonic(mnemonic), ("", 0))


def find_mentioned_curves(mnemonic: str) -> set[str]:
    """Return the standard curves whose mnemonics are parts of `mnemonic`."""
    return {identify_mnemonic(part)[0] for part in re.split(r"[\W_]+", mnemonic)} & CURVES.keys()


def is_other_mnemonic(mnemonic: str) -> bool:
    """Return whether `mnemonic`, or a part of it, names another quantity or a computed curve."""
    parts = [normalize_mnemonic(mnemonic), *re.split(r"[\W_]+", mnemonic.upper())]
    is_other = any(OTHER_MNEMONICS.fullmatch(part) and part not in RANKS for part in parts)
    return is_other or bool(descriptions.NOT_MEASURED.search(descriptions.normalize_phrase(mnemonic)))


@lru_cache(maxsize=4096)
def classify_heading(heading: Heading) -> tuple[str, int]:
    """Like `identify_mnemonic`, using the description and unit too. Any two of the three overrule the third.

    >>> classify_heading(Heading("DT", "us/ft", "Shear slowness"))[0], classify_heading(Heading("RW", "ohm.m"))[0]
    ('DTS', '')
    """
    name, unit, _ = heading
    curve, rank = identify_mnemonic(name)
    if not curve and QUALIFIED_DEPTH.match(name) and find_unit("DEPTH", unit):
        return "DEPTH", 2 * TIER_SIZE
    if curve in ("DEPTH", "WELL"):
        return curve, rank
    described = _match_description(heading) if curve else _match_unknown_name(heading)
    if described in ("", curve) or descriptions.is_loose_wording(normalize_mnemonic(name), curve, described):
        return curve, rank
    return described, TIER_SIZE


def _match_description(heading: Heading) -> str:
    curves = find_described_curves(heading.description)
    return next((curve for curve in curves if is_unit_allowed(curve, heading)), "")


def _match_unknown_name(heading: Heading) -> str:
    name, unit, description = heading
    if is_other_mnemonic(name) or (name.lower() == "shear" and not unit):
        return ""
    if curve := _match_description(heading._replace(description=name)):
        return curve
    # In DTC_ML, the description of the measured curve was copied to a derived one.
    if find_mentioned_curves(name):
        return ""
    is_sonic = any(matches_phrase(text, descriptions.GENERIC_SONIC) for text in (name, description))
    if is_sonic and find_unit("DTC", unit) and not re.search(r"(?i)DT.?S|SH|^VS", name):
        return "DTC"
    return _match_description(heading)


def find_labels(name: str, headings: Mapping[str, Heading]) -> list[str]:
    """Return the labels of the columns that `name` matches: by label, by mnemonic, or by mnemonic and unit."""
    name = " ".join(name.upper().split())
    labels = [label for label in headings if label.upper() == name]
    labels += [label for label, heading in headings.items() if heading.mnemonic.upper() == name]
    full_names = {label: normalize_unit("".join(heading[:2])) for label, heading in headings.items()}
    return labels + [label for label in headings if full_names[label] == normalize_unit(name) != ""]


def rank_candidates(headings: Mapping[str, Heading], choices: Choices) -> dict[str, list[list[str]]]:
    """Return the labels of each curve's candidate columns, grouped by tier and best first."""
    tiers = {curve: [find_labels(name, headings)[:1] if name else []] for curve, name in choices.items()}
    for curve, name in choices.items():
        if name is not None and not tiers[curve][0]:
            raise ReadError(f"it has no column {name!r} for {curve}. It has {format_list([*headings], 40)}.")
    chosen = {label for (labels,) in tiers.values() for label in labels}
    classes = {label: classify_heading(heading) for label, heading in headings.items() if label not in chosen}
    for label, (curve, rank) in sorted(classes.items(), key=lambda item: item[1][1]):
        if curve and curve not in choices:
            tiers.setdefault(curve, [[], [], []])[rank // TIER_SIZE].append(label)
    return tiers


def list_candidates(curve: str, headings: Mapping[str, Heading], choices: Choices) -> list[str]:
    """Return the labels of the candidate columns for `curve`, best first."""
    return [label for tier in rank_candidates(headings, choices).get(curve, []) for label in tier]


def find_depth_label(headings: Mapping[str, Heading], choices: Choices) -> str:
    """Return the label of the depth column: the best candidate, preferring one with a unit."""
    for labels in filter(None, rank_candidates(headings, choices).get("DEPTH", [])):
        return min(labels, key=lambda label: not find_unit("DEPTH", headings[label].unit))
    raise build_no_depth_error(list(headings))


def build_no_depth_error(names: list[str], no_logs: bool = False) -> ReadError:
    """Return the error for a file in which none of the columns `names` is known to be depth."""
    cause = f"no depth column was found among {format_list(names, 12)}."
    return ReadError(cause, Override("curves", "DEPTH", NAME_PLACEHOLDER), no_logs=no_logs)


def is_distinctive(heading: Heading) -> bool:
    """Return whether the mnemonic, with no affix removed, is too specific to mean another quantity."""
    name = re.sub(r"[\W_]", "", heading.mnemonic).upper()
    is_specific = len(name) > 3 or name in (*CURVES, "DT", "ILD", "ILM")
    return is_specific and classify_heading(heading) == RANKS.get(name)
