"""Rock physics, with slowness in µs/ft, density in g/cm³, depth in m and moduli in GPa.

Every log may be a float, an array or a Series. An empirical relation's constants are parameters, so that a lesson
can refit them.
"""

from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# ruff: noqa: UP047 (the functions share one constrained type variable)
Values = TypeVar("Values", float, np.ndarray, pd.Series)

METRES_PER_FOOT = 0.3048
# Below this Vp/Vs, Poisson's ratio is negative, which no sedimentary rock in a well shows.
MIN_VP_VS = float(np.sqrt(2))
# Just above the limit, so that rounding never takes a prediction across it.
CLIPPED_VP_VS = MIN_VP_VS + 1e-3
SHALE_NEUTRON = 0.3  # what the neutron reads in firm shale
QUARTZ_BULK = 37.0


class Fluid(NamedTuple):
    """A pore fluid: its `density` in g/cm³ and its `bulk` modulus in GPa."""

    density: float | NDArray
    bulk: float | NDArray


class Solid(NamedTuple):
    """The log readings of a solid with no porosity: `density` in g/cm³, and `dtc` and `dts` in µs/ft."""

    density: float
    dtc: float
    dts: float


# Round log-analysis values. The density log reads halite 0.1 light, and coal varies widely with its rank.
HALITE, ANHYDRITE = Solid(2.05, 67.5, 119.0), Solid(2.96, 51.0, 95.0)
CALCITE, COAL = Solid(2.71, 47.6, 90.0), Solid(1.3, 130.0, 270.0)
# Round values for a reservoir at about 2 km.
BRINE, OIL, GAS = Fluid(1.04, 2.7), Fluid(0.78, 1.0), Fluid(0.2, 0.06)


def velocity(slowness: Values) -> Values:
    """Convert slowness to velocity, in km/s.

    Parameters
    ----------
    slowness
        In µs/ft.

    Examples
    --------
    >>> round(velocity(100.0), 3)
    3.048
    """
    return 1000 * METRES_PER_FOOT / slowness


def slowness(speed: Values) -> Values:
    """Convert velocity to slowness, in µs/ft.

    Parameters
    ----------
    speed
        In km/s.

    Examples
    --------
    >>> round(slowness(3.048))
    100
    """
    return velocity(speed)


def dynamic_moduli(dtc: Values, dts: Values, rhob: Values) -> pd.DataFrame:
    """Compute isotropic elastic properties at sonic frequency. Calibrate them to core before use in design.

    Parameters
    ----------
    dtc, dts
        Compressional and shear slowness, in µs/ft.
    rhob
        Bulk density, in g/cm³.

    Returns
    -------
    DataFrame
        `YOUNG`, `SHEAR` and `BULK` in GPa, `POISSON` and `VPVS`, on the index of `dtc` if it has one.

    Examples
    --------
    >>> dynamic_moduli(dtc=76.2, dts=152.4, rhob=2.5).round(2).iloc[0].to_dict()
    {'YOUNG': 26.67, 'SHEAR': 10.0, 'BULK': 26.67, 'POISSON': 0.33, 'VPVS': 2.0}
    """
    vp, vs, density = np.broadcast_arrays(*np.atleast_1d(velocity(dtc), velocity(dts), rhob))
    shear = density * vs**2
    poisson = (vp**2 - 2 * vs**2) / np.where(vp > vs, 2 * (vp**2 - vs**2), np.nan)
    return pd.DataFrame(
        {
            "YOUNG": 2 * shear * (1 + poisson),
            "SHEAR": shear,
            "BULK": density * vp**2 - 4 / 3 * shear,
            "POISSON": poisson,
            "VPVS": vp / vs,
        },
        index=dtc.index if isinstance(dtc, pd.Series) else None,
    )


def impossible_shear(logs: pd.DataFrame) -> pd.Series:
    """Return True where Vp/Vs is under √2, a negative Poisson's ratio. The shear pick is the likely error.

    Parameters
    ----------
    logs : DataFrame
        With `DTC` and `DTS`, in µs/ft.

    Examples
    --------
    >>> impossible_shear(pd.DataFrame({"DTC": [100.0, 100.0], "DTS": [200.0, 110.0]})).tolist()
    [False, True]
    """
    return logs["DTS"] < MIN_VP_VS * logs["DTC"]


def possible_pair(
    dtc: NDArray, dts: NDArray, dtc_gives_way: NDArray | bool = False
) -> tuple[NDArray, NDArray]:
    """Return `dtc` and `dts`, clipped so that Poisson's ratio is not negative.

    Parameters
    ----------
    dtc, dts : ndarray
        In µs/ft.
    dtc_gives_way : bool or ndarray
        Where to lower `dtc`. Elsewhere `dts` is raised.

    Examples
    --------
    >>> possible_pair(np.array([100.0, 100.0]), np.array([120.0, np.nan]))[1].round().tolist()
    [142.0, nan]
    """
    is_impossible = dts < CLIPPED_VP_VS * dtc
    dtc = np.where(is_impossible & dtc_gives_way, dts / CLIPPED_VP_VS, dtc)
    return dtc, np.where(is_impossible & ~np.asarray(dtc_gives_way), CLIPPED_VP_VS * dtc, dts)


def compaction_dtc(
    depth: Values, surface: float = 200.0, matrix: float = 55.0, scale: float = 2000.0
) -> Values:
    """Estimate DTC, in µs/ft, from an exponential compaction trend. The defaults are round values for shale.

    Parameters
    ----------
    depth
        Burial depth, in m.
    surface, matrix : float
        DTC at zero depth, and at zero porosity, in µs/ft.
    scale : float
        The depth over which the difference falls by a factor e, in m.

    Examples
    --------
    >>> round(float(compaction_dtc(2000.0)))
    108
    """
    return matrix + (surface - matrix) * np.exp(-depth / scale)


def gardner_dtc(rhob: Values, factor: float = 0.31, exponent: float = 0.25) -> Values:
    """Estimate DTC, in µs/ft, by Gardner's relation.

    Parameters
    ----------
    rhob
        Bulk density, in g/cm³.
    factor, exponent : float
        In density = factor × Vp ** exponent, with Vp in m/s.

    Examples
    --------
    >>> round(gardner_dtc(2.3))
    101
    """
    return slowness((rhob / factor) ** (1 / exponent) / 1000)


def faust_dtc(resistivity: Values, depth: Values, factor: float = 1948.0, exponent: float = 1 / 6) -> Values:
    """Estimate DTC, in µs/ft, by Faust's relation.

    Parameters
    ----------
    resistivity, depth
        In ohm·m, and in m.
    factor, exponent : float
        In Vp = factor × (resistivity × depth) ** exponent, with Vp in ft/s and depth in ft.

    Examples
    --------
    >>> round(faust_dtc(2.0, 2000.0))
    106
    """
    return 1e6 / (factor * (resistivity * depth / METRES_PER_FOOT) ** exponent)


def wyllie_dtc(
    nphi: Values, shale: Values, matrix: float = 55.5, fluid: float = 189.0, clay: float = 100.0
) -> Values:
    """Estimate DTC, in µs/ft, by Wyllie's time average: the volume-weighted mean slowness of the constituents.

    Parameters
    ----------
    nphi, shale
        Neutron porosity and shale volume, in v/v. The shale's bound water is subtracted from the porosity.
    matrix, fluid, clay : float
        The slowness of the grains, the pore fluid and shale, in µs/ft.

    Examples
    --------
    >>> round(wyllie_dtc(nphi=0.2, shale=0.0)), round(wyllie_dtc(nphi=0.3, shale=1.0))
    (82, 100)
    """
    porosity = nphi - SHALE_NEUTRON * shale
    return (1 - porosity - shale) * matrix + porosity * fluid + shale * clay


def mudrock_dts(dtc: Values, slope: float = 1.16, intercept: float = 1.36) -> Values:
    """Estimate DTS, in µs/ft, by Castagna's mudrock line, which is undefined for Vp below `intercept`.

    Parameters
    ----------
    dtc
        In µs/ft.
    slope, intercept : float
        In Vp = slope × Vs + intercept, in km/s.

    Examples
    --------
    >>> round(mudrock_dts(100.0))
    209
    """
    return slowness((velocity(dtc) - intercept) / slope)


def greenberg_castagna_dts(dtc: Values, shale: Values) -> Values:
    """Estimate DTS, in µs/ft, of brine-saturated sand and shale, by Greenberg and Castagna's relation.

    Parameters
    ----------
    dtc, shale
        Compressional slowness in µs/ft, and shale volume in v/v.

    Examples
    --------
    >>> round(greenberg_castagna_dts(100.0, shale=0.5))
    198
    """
    vp = velocity(dtc)
    sand_vs, shale_vs = 0.80416 * vp - 0.85588, 0.76969 * vp - 0.86735
    arithmetic = (1 - shale) * sand_vs + shale * shale_vs
    harmonic = 1 / ((1 - shale) / sand_vs + shale / shale_vs)
    return slowness((arithmetic + harmonic) / 2)


def shale_volume(gr: pd.Series) -> pd.Series:
    """Estimate shale volume, in v/v, as the gamma-ray index between the well's 5th and 95th percentiles.

    Parameters
    ----------
    gr : Series
        One well's gamma ray, in gAPI.

    Examples
    --------
    >>> shale_volume(pd.Series([20.0, 20, 70, 120, 120])).tolist()
    [0.0, 0.0, 0.5, 1.0, 1.0]
    """
    clean, shale = gr.quantile([0.05, 0.95])
    return ((gr - clean) / (shale - clean)).clip(0, 1)


def density_porosity(rhob: Values, matrix: float = 2.71, fluid: float = 1.0) -> Values:
    """Compute porosity, in v/v, from bulk density.

    Parameters
    ----------
    rhob
        In g/cm³.
    matrix, fluid : float
        Grain and fluid density, in g/cm³; by default calcite and fresh water.

    Examples
    --------
    >>> round(density_porosity(2.368), 2)
    0.2
    """
    return (matrix - rhob) / (matrix - fluid)


def mix_fluids(saturation: float | NDArray, fluid: Fluid = GAS, rest: Fluid = BRINE) -> Fluid:
    """Return the `Fluid` that is a fine mixture of two, with its bulk modulus by Wood's equation.

    Parameters
    ----------
    saturation
        The fraction of the pore volume that `fluid` fills.
    fluid, rest : Fluid
        The two fluids.

    Examples
    --------
    >>> round(mix_fluids(0.1).bulk, 2)
    0.5
    """
    density = saturation * fluid.density + (1 - saturation) * rest.density
    return Fluid(density, 1 / (saturation / fluid.bulk + (1 - saturation) / rest.bulk))


def gassmann(
    dry: Values, porosity: Values, fluid: Values | float, mineral: Values | float = QUARTZ_BULK
) -> Values:
    """Compute the bulk modulus of a saturated rock, in GPa, by Gassmann's equation.

    Parameters
    ----------
    dry, fluid, mineral
        The bulk moduli of the dry frame, the pore fluid and the grains, in GPa.
    porosity
        In v/v.

    Examples
    --------
    >>> round(gassmann(dry=6.0, porosity=0.3, fluid=BRINE.bulk), 1)
    11.6
    """
    return dry + (1 - dry / mineral) ** 2 / (porosity / fluid + (1 - porosity) / mineral - dry / mineral**2)


def substitute_fluid(
    dtc: Values,
    dts: Values,
    rhob: Values,
    porosity: Values,
    before: Fluid = BRINE,
    after: Fluid = GAS,
    mineral: Values | float = QUARTZ_BULK,
) -> tuple[Values, Values, Values]:
    """Replace a rock's pore fluid, by Gassmann's equation. The shear modulus is unchanged.

    Parameters
    ----------
    dtc, dts, rhob, porosity
        The rock as logged: in µs/ft, µs/ft, g/cm³ and v/v.
    before, after : Fluid
        The present and the new pore fluid.
    mineral
        The bulk modulus of the grains, in GPa.

    Returns
    -------
    dtc, dts, rhob
        DTC is NaN where no dry frame is consistent with the readings, as is common in shale.

    Examples
    --------
    >>> [round(float(log), 2) for log in substitute_fluid(dtc=105.0, dts=200.0, rhob=2.17, porosity=0.3)]
    [117.85, 188.03, 1.92]
    """
    shear = rhob * velocity(dts) ** 2
    bulk = rhob * velocity(dtc) ** 2 - 4 / 3 * shear
    with np.errstate(divide="ignore", invalid="ignore"):
        pore_term = porosity * (mineral / before.bulk - 1)
        dry = (bulk * (pore_term + 1) - mineral) / (pore_term + bulk / mineral - 1)
        dry = dry * np.where((dry > 0) & (dry < mineral) & (bulk < mineral), 1, np.nan)
        density = rhob + porosity * (after.density - before.density)
        stiffness = gassmann(dry, porosity, after.bulk, mineral) + 4 / 3 * shear
    return slowness((stiffness / density) ** 0.5), slowness((shear / density) ** 0.5), density
