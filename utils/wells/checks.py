"""The reader's messages: why a file is refused or what was lost, and the overrides that resolve it."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

NAME_PLACEHOLDER = "its name"  # in a remedy, for a column that only the user can name


class Override(NamedTuple):
    """One entry of the `curves` or `units` argument of `read`. A curve's `value` is None for no column."""

    option: Literal["curves", "units"]
    name: str
    value: str | None

    def __str__(self) -> str:
        value = "None" if self.value is None else f'"{self.value}"'
        return f'{self.option}={{"{self.name}": {value}}}'


class Check(NamedTuple):
    """Data that a file holds and its well lacks. Any one of the `remedies` has it read."""

    text: str
    remedies: tuple[Override, ...] = ()

    def worded(self, spell: Callable[[Override], str] = str) -> str:
        """Return the text, followed by the remedies as formatted by `spell`."""
        remedies = " or ".join(map(spell, self.remedies))
        return f"{self.text} To resolve this, pass {remedies}." if remedies else self.text

    def __str__(self) -> str:
        return self.worded()


class ReadError(ValueError):
    """A file cannot be read as well logs. The parameters are also attributes, as is ``where``, the file's name.

    Parameters
    ----------
    cause : str
        What is wrong, and what to do if the file itself must change.
    *remedies : Override
        Overrides, any one of which resolves the error.
    no_logs : bool, default False
        Whether the file holds no well logs at all, such as a page of notes.

    Examples
    --------
    >>> print(ReadError("DEPTH has no unit.", Override("units", "DEPTH", "ft")))
    DEPTH has no unit. To resolve this, pass units={"DEPTH": "ft"}.
    """

    def __init__(self, cause: str, *remedies: Override, no_logs: bool = False) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies, self.no_logs, self.where = cause, remedies, no_logs, ""

    def worded(self, spell: Callable[[Override], str] = str) -> str:
        """Format the message with another syntax for the remedies, such as that of the command line.

        Parameters
        ----------
        spell : callable, default str
            Formats one remedy, which has an ``option``, a ``name`` and a ``value``.

        Returns
        -------
        str
            The file's name, the cause and the remedies.

        Examples
        --------
        >>> ReadError("No unit.", Override("units", "DEPTH", "ft")).worded(lambda remedy: remedy.value)
        'No unit. To resolve this, pass ft.'
        """
        message = Check(self.cause, self.remedies).worded(spell)
        return f"{self.where}: {message}" if self.where else message

    def __str__(self) -> str:
        return self.worded()


def format_list(items: Sequence[object], max_count: int = 5) -> str:
    """Join the first `max_count` items, as in "0, 1 and 7 more"."""
    suffix = f" and {len(items) - max_count:,} more" if len(items) > max_count else ""
    return ", ".join(str(item)[:120] for item in items[:max_count]) + suffix


def format_count(count: int, noun: str) -> str:
    """Format `count` with its noun, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
