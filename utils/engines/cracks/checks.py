"""Argument validation for the solvers. Each failure is a ValueError that names the argument."""

import math
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

MAX_RESULT_BYTES = 2e9
MAX_COORDINATE = 10_000.0  # mm; farther out, rounding would blur which side of a crack a point is on


def require_count(name: str, value: int, minimum: int) -> None:
    if not isinstance(value, Integral) or value < minimum:
        raise ValueError(f"{name} must be a whole number, at least {minimum}, not {value!r}")


def require_range(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    if np.ndim(value) or not low <= value <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}{unit}, not {value}")


def require_positive(name: str, value: float, quantity: str) -> None:
    if np.ndim(value) or not 0 < value < math.inf:
        raise ValueError(f"{name} must be one positive {quantity}, not {value!r}")


def require_memory(size: float, subject: str, advice: str) -> None:
    """Raise before an allocation of `size` bytes, if that is over `MAX_RESULT_BYTES`."""
    if size > MAX_RESULT_BYTES:
        raise ValueError(f"{subject} would take too much memory, {size / 1e9:,.1f} GB. {advice}")


def allocate_result(*shape: int, dtype: type = float) -> np.ndarray:
    require_memory(
        math.prod(shape) * np.dtype(dtype).itemsize, f"{shape[0]:,} specimens", "Split the run into parts."
    )
    return np.empty(shape, dtype)


def validate_array(
    name: str, values: ArrayLike, shape: tuple[int | str, ...], meaning: str = ""
) -> np.ndarray:
    """Return an array of real numbers with this shape, in which a string matches any size."""
    requirement = f"{name} must be {meaning or 'numbers'} shaped ({', '.join(map(str, shape))})"
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{requirement}, but its rows differ in length") from error
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{requirement}, not {array.dtype.name} values")
    sizes = zip(array.shape, shape, strict=False)
    if array.ndim != len(shape) or any(
        isinstance(expected, int) and size != expected for size, expected in sizes
    ):
        raise ValueError(f"{requirement}, not {array.shape}")
    return array


def validate_cracks(values: ArrayLike) -> np.ndarray:
    """Return one specimen's cracks, or a stack of them, as floats in one layout, so that Numba compiles once."""
    array = np.array(values, float, order="C")
    max_coordinate = np.abs(array).max(initial=0)
    if not np.isfinite(max_coordinate):
        raise ValueError("cracks must be finite, but some coordinates are NaN or infinite")
    if max_coordinate > MAX_COORDINATE:
        raise ValueError(
            f"A crack reaches {max_coordinate:g} mm, far outside the specimen. Are its units mm?"
        )
    return array


def validate_traces(values: ArrayLike) -> np.ndarray:
    """Return recorded waves as floats, without copying those that already are."""
    array = validate_array("X", values, ("specimens", "receivers", "samples"), "waves")
    if not array.size or not np.isfinite([array.min(), array.max()]).all():
        raise ValueError("X must hold waves, but it is empty or some samples are NaN or infinite")
    return array if array.dtype.kind == "f" else array.astype(np.float32)
