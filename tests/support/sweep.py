"""Move every control of a widget, and report what goes wrong."""

import time
from typing import NamedTuple

import ipywidgets

from utils.lesson.session import observers


class Move(NamedTuple):
    widget: str
    setting: str
    cpu_seconds: float
    has_button: bool
    is_move_back: bool
    problem: str


def list_explorers():
    """Return the kernel's widgets, oldest first."""
    return list(observers)


def sweep(explorer):
    """Try each option and both ends of each slider, with the other controls at their defaults. Then move back."""
    moves, widget_name = [], getattr(explorer.draw, "__name__", repr(explorer.draw))
    has_button, default_picture = explorer.button is not None, bytes(explorer.picture.value)
    explorer.redraw()
    if bytes(explorer.picture.value) != default_picture:
        problem = "the defaults draw another picture: set a seed"
        moves.append(Move(widget_name, "defaults", 0.0, has_button, False, problem))
    for name, control in explorer.controls.items():
        trait, values = _list_values(control)
        default = getattr(control, trait)
        new_values = [value for value in values if value != default]
        for value in [*new_values, default] if new_values else []:
            start_time, is_move_back = time.process_time(), value == default
            problem = _set_value(explorer, control, trait, value)
            cpu_seconds = time.process_time() - start_time
            if not problem and (bytes(explorer.picture.value) == default_picture) != is_move_back:
                problem = "the picture was not restored" if is_move_back else "the picture did not change"
            setting = f"{name}={getattr(control, 'label', control.value)}"
            moves.append(Move(widget_name, setting, cpu_seconds, has_button, is_move_back, problem))
    return moves


def _list_values(control):
    if isinstance(control, ipywidgets.Dropdown):
        return "index", range(len(control.options))
    if isinstance(control, ipywidgets.SelectionSlider):
        return "index", [0, len(control.options) - 1]
    if isinstance(control, ipywidgets.Checkbox):
        return "value", [False, True]
    return "value", [control.min, control.max]


def _set_value(explorer, control, trait, value):
    try:
        setattr(control, trait, value)
    except Exception as error:
        return f"raised {error!r}"
    if explorer.button:
        explorer.button.click()  # ipywidgets catches what a button's callback raises
    return explorer.message.value
