"""The controls of a widget. A slider reports its value on release, so that dragging does not queue redraws."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import ipywidgets

type Options = Sequence[Any] | Mapping[str, Any]

# ipywidgets reads the option None, as in max_depth=None, as "nothing selected".
_NONE_OPTION = sentinel("_NONE_OPTION")


def slider(
    low: float, high: float, value: float, step: float | None = None, label: str = ""
) -> ipywidgets.Widget:
    """Return a slider over a range of numbers, which are integers if all the arguments are.

    Parameters
    ----------
    low, high, value : float
        The limits, and the initial value.
    step : float, optional
        By default 1 for integers, or else about a fiftieth of the range.
    label : str
        By default, the name of the argument that it controls.

    Examples
    --------
    >>> slider(0.0, 1.0, value=0.5).step
    0.02
    """
    common = {"min": low, "max": high, "value": value, "continuous_update": False, "description": label}
    if all(isinstance(number, int) for number in (low, high, value, step or 1)):
        return ipywidgets.IntSlider(step=step or 1, **common)
    step = step or float(f"{(high - low) / 50:.1g}")
    decimals = max(0, -int(Decimal(str(step)).normalize().as_tuple().exponent))
    return ipywidgets.FloatSlider(step=step, readout_format=f".{decimals}f", **common)


def steps(options: Options, value: Any = None, label: str = "") -> ipywidgets.Widget:
    """Return a slider that stops at the given values.

    Parameters
    ----------
    options, value, label
        As for `choice`.

    Examples
    --------
    >>> steps([0.1, 1, 10], value=1).index
    1
    """
    return _make_selector(
        ipywidgets.SelectionSlider, options, value, continuous_update=False, description=label
    )


def choice(options: Options, value: Any = None, label: str = "") -> ipywidgets.Widget:
    """Return a drop-down list.

    Parameters
    ----------
    options : sequence or mapping
        The values, or a mapping from their labels to them.
    value : object, optional
        The initial value; by default, the first.
    label : str
        By default, the name of the argument that it controls.

    Examples
    --------
    >>> choice({"linear": 1, "cubic": 3}, value=3).label
    'cubic'
    """
    return _make_selector(ipywidgets.Dropdown, options, value, description=label)


def toggle(value: bool = False, label: str = "") -> ipywidgets.Widget:
    """Return a checkbox.

    Parameters
    ----------
    value : bool
        The initial value.
    label : str
        By default, the name of the argument that it controls.

    Examples
    --------
    >>> toggle(True, "scale the features").value
    True
    """
    return ipywidgets.Checkbox(value=value, indent=False, description=label)


def get_control_value(control: Any) -> Any:
    """Return the value of `control`, which may be None."""
    return None if control.value is _NONE_OPTION else control.value


def _make_selector(widget_class: type, options: Options, value: Any, **traits: Any) -> Any:
    pairs = options.items() if isinstance(options, Mapping) else [(str(option), option) for option in options]
    control = widget_class(
        options=[(label, _NONE_OPTION if option is None else option) for label, option in pairs], **traits
    )
    if value is not None:
        control.value = value
    return control
