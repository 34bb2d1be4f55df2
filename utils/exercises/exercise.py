"""An exercise's check, hint and solution. None of them raises, so none can stop Run All."""

import functools
import inspect
import textwrap
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from utils.lesson.error_hints import get_error_hint

NOT_ATTEMPTED = "**Not attempted yet.** Replace each `...` with your answer, then run the cell again."
RELATIVE_TOLERANCE = 1e-4
# By number of decimals, the largest relative error that rounding may cause: 0.004 is not 0.00.
MAX_ROUNDING_ERROR = {0: 0.005, 1: 0.02, 2: 0.12, 3: 0.12, 4: 0.12}
# An answer of this many numbers or fewer could be copied from a message that states the expected value.
MAX_COPYABLE_SIZE = 8


class IncorrectAnswerError(Exception):
    """Raised by an exercise's `verify`, with a Markdown message that tells the learner what is wrong."""


class _MismatchError(IncorrectAnswerError):
    """A numerical mismatch, with a second message that omits the expected value."""

    def __init__(self, message: str, redacted_message: str) -> None:
        super().__init__(message)
        self.redacted_message = redacted_message


class _IncompleteAnswerError(Exception):
    """The answer still holds the stub's `...`."""


@dataclass(frozen=True, repr=False)
class Note:
    """Markdown that a notebook renders and a terminal prints."""

    message: str

    def __repr__(self) -> str:
        return self.message

    def _repr_markdown_(self) -> str:
        return self.message


@dataclass(frozen=True, repr=False)
class CheckResult(Note):
    """The feedback on an answer, and whether it passed."""

    passed: bool = False


class Exercise:
    """One exercise.

    Parameters
    ----------
    hint
        Guidance that leaves the work to the learner.
    answer
        The source of a worked solution, which can replace the stub.
    explanation
        The reasoning behind the solution.
    verify
        Takes the learner's answer, then any context from the notebook, and raises `IncorrectAnswerError`.
    """

    def __init__(self, *, hint: str, answer: str, explanation: str, verify: Callable[..., None]) -> None:
        self._hint = hint
        self.answer = textwrap.dedent(answer).strip()
        self.explanation = explanation
        self.verify = verify

    def check(self, answer: Any, *context: Any) -> CheckResult:
        """Report whether `answer` is correct and, if not, what is wrong with it."""
        try:
            self.verify(_wrap_answer(answer), *context)
        except _IncompleteAnswerError as error:
            return CheckResult(str(error))
        except _MismatchError as error:
            # A function is tested on the check's own inputs, so the expected value cannot be pasted into it.
            feedback = str(error) if callable(answer) else error.redacted_message
        except IncorrectAnswerError as error:
            feedback = str(error)
        except Exception as error:  # a learner's code can fail in any way
            feedback = _describe_exception(error, answer)
        else:
            return CheckResult(f"✓ **Correct.** {self.explanation}", passed=True)
        return CheckResult(f"✗ **Not yet.** {feedback}{_get_syntax_hint(answer)}")

    def hint(self) -> Note:
        """Return the hint."""
        return Note(f"**Hint.** {self._hint}")

    def solution(self) -> Note:
        """Return the worked solution and its explanation."""
        return Note(f"**Solution.**\n\n```python\n{self.answer}\n```\n\n{self.explanation}")


def compare(answer: Any, expected: Any, known_errors: Mapping[str, Any], default_advice: str) -> None:
    """Raise `IncorrectAnswerError` unless `answer` equals `expected`, allowing for rounding.

    `known_errors` maps advice to the value that a common error produces.
    """
    try:
        actual = np.asarray(answer, dtype=float)
    except TypeError, ValueError:
        raise IncorrectAnswerError(
            f"Expected numbers, got {format_value(answer)}. {default_advice}"
        ) from None
    is_boolean, expected = np.asarray(expected).dtype == bool, np.asarray(expected, dtype=float)
    if _is_close(actual, expected):
        return
    matches = (
        text for text, value in known_errors.items() if _is_close(actual, np.asarray(value, dtype=float))
    )
    advice = next(matches, default_advice)
    if actual.squeeze().shape != expected.squeeze().shape:
        raise IncorrectAnswerError(f"Expected shape {expected.shape}, got {actual.shape}. {advice}")
    actual, expected = actual.ravel(), expected.ravel()
    if advice == default_advice and any(
        actual.any() and np.allclose(actual, expected.round(decimals)) for decimals in MAX_ROUNDING_ERROR
    ):
        advice = "If you rounded it, keep more digits: three significant figures are enough."
    index = int(
        np.argmax(np.nan_to_num(np.abs(actual - expected), nan=0) + (np.isnan(actual) != np.isnan(expected)))
    )
    actual_text, expected_text = _format_pair(actual[index], expected[index], is_boolean)
    location = f" at index {index}" if actual.size > 1 else ""
    message = f"Expected {expected_text}{location}, got {actual_text}. {advice}"
    if actual.size > MAX_COPYABLE_SIZE:
        raise IncorrectAnswerError(message)
    relation = "a larger" if expected[index] > actual[index] else "a smaller"
    relation = "another" if is_boolean or np.isnan(actual[index] - expected[index]) else relation
    raise _MismatchError(message, f"Expected {relation} value{location}, got {actual_text}. {advice}")


def apply_elementwise(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call `function` on whole arrays or, if it accepts only scalars, on each element.

    >>> import math
    >>> apply_elementwise(math.sqrt, np.array([4.0, 9.0])).tolist()
    [2.0, 3.0]
    """
    try:
        return function(*arguments)
    except TypeError, ValueError:
        return np.vectorize(function)(*arguments)


def format_value(value: Any) -> str:
    """Format `value` as inline Markdown code, truncated to 120 characters."""
    return f"`{textwrap.shorten(repr(value).replace('`', ''), 120, placeholder=' …')}`"


def _is_close(actual: NDArray, expected: NDArray) -> bool:
    actual, expected = actual.squeeze(), expected.squeeze()
    if actual.shape != expected.shape:
        return False
    magnitude = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    tolerances = [1e-8] + [
        min(0.51 * 10.0**-decimals, max_error * magnitude)
        for decimals, max_error in MAX_ROUNDING_ERROR.items()
        if np.allclose(actual, actual.round(decimals), rtol=0, atol=1e-9, equal_nan=True)
    ]
    return np.allclose(actual, expected, rtol=RELATIVE_TOLERANCE, atol=max(tolerances), equal_nan=True)


def _format_pair(actual: float, expected: float, is_boolean: bool) -> tuple[str, str]:
    """Format both values with enough digits to differ."""
    if is_boolean and actual in (0, 1):
        return str(bool(actual)), str(bool(expected))
    digits = 4 if f"{actual:.4g}" != f"{expected:.4g}" else 7
    return f"{actual:.{digits}g}", f"{expected:.{digits}g}"


def _wrap_answer(answer: Any) -> Any:
    """Apply `_require_complete` to `answer` or, if it is a function, to each of its return values."""
    if not inspect.isfunction(answer):
        return _require_complete(answer)

    @functools.wraps(answer)
    def call_answer(*args: Any, **kwargs: Any) -> Any:
        result = answer(*args, **kwargs)
        if result is None:
            raise IncorrectAnswerError("Your function returns `None`: end it with a `return` statement.")
        return _require_complete(result)

    return call_answer


def _require_complete(value: Any) -> Any:
    parts = _flatten(value)
    if blank_count := sum(part is ... for part in parts):
        partial = (
            f"**Partly filled in.** {blank_count} of the {len(parts)} parts of your answer still hold `...`."
        )
        raise _IncompleteAnswerError(NOT_ATTEMPTED if blank_count == len(parts) else partial)
    for method in filter(inspect.ismethod, parts):
        name = method.__name__
        raise IncorrectAnswerError(f"`{name}` was named but not called. Add parentheses: `{name}()`.")
    return value


def _flatten(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    return (
        [leaf for part in value for leaf in _flatten(part)]
        if isinstance(value, list | tuple | set)
        else [value]
    )


def _describe_exception(error: Exception, answer: Any) -> str:
    """Distinguish an exception in the learner's code from one that an answer of the wrong type caused in the check."""
    summary = f"`{type(error).__name__}: {textwrap.shorten(str(error), 300)}`"
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if any(
        frame.f_globals.get("__name__") == "__main__" or frame.f_code.co_name == "call_answer"
        for frame in frames
    ):
        return f"Your answer raised {summary}. {get_error_hint(error)}".rstrip()
    subject = (
        "your function's result" if inspect.isfunction(answer) else f"your answer, {format_value(answer)}"
    )
    return (
        f"The check could not use {subject}. Is it of the type that the exercise asks for? "
        f"({summary}) {get_error_hint(error)}"
    ).rstrip()


def _get_syntax_hint(answer: Any) -> str:
    """Recognise a thousands separator, or a class in place of an instance."""
    for part in [answer, *answer] if isinstance(answer, list | tuple) else [answer]:
        match part:
            case tuple((int(thousands), int(rest))) if 0 < thousands < 100 and rest in range(0, 1000, 50):
                return (
                    f" If you wrote `{thousands},{rest:03}` for one number, Python read it as two. "
                    f"Write `{thousands}{rest:03}`."
                )
            case type():
                return f" `{part.__name__}` may be missing its parentheses: `{part.__name__}()`."
    return ""
