"""The `workbook process` command."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

lazy from utils.workflow.batch import process_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    files = "LAS, DLIS, CSV, text, Excel or Parquet files, or directories of them, subdirectories included"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=files)
    parser.add_argument("--out", required=True, type=Path, metavar="DIRECTORY", help="where to write results")
    training = "train on your own wells, the open wells, or both; auto (default) weights by held-out error"
    parser.add_argument("--train", choices=("auto", "own", "open", "both"), default="auto", help=training)

    def add_repeatable_option(option: str, parse: Callable, metavar: str, text: str) -> None:
        text += ". May be repeated"
        parser.add_argument(option, action="append", default=[], type=parse, metavar=metavar, help=text)

    scope = "With no FILE, it applies only where a file leaves it open"
    curve = f"a curve's column, as in a.las:DTC=DT4P, or none. {scope}"
    unit = f"a curve's unit, as in a.csv:DEPTH=ft. {scope}"
    tops = "formation tops, for the reports and zones.csv"
    survey = "a deviation survey, for TVDSS. a.las:a.dev names its well"
    add_repeatable_option("--curve", parse_override, "[FILE:]CURVE=COLUMN", curve)
    add_repeatable_option("--unit", parse_override, "[FILE:]CURVE=UNIT", unit)
    add_repeatable_option("--tops", parse_attachment, "[LOG:]FILE", tops)
    add_repeatable_option("--survey", parse_attachment, "[LOG:]FILE", survey)


def run(arguments: argparse.Namespace) -> int:
    """Process the files. The exit status is 1 if any failed or none held a well, and 130 after Ctrl-C."""
    try:
        outcome = process_files(
            arguments.files,
            arguments.out,
            training=arguments.train,
            curves=_group_by_file(arguments.curve),
            units=_group_by_file(arguments.unit),
            tops=arguments.tops,
            surveys=arguments.survey,
            progress=sys.stderr.isatty(),
            wording="command",
        )
    except KeyboardInterrupt as interrupt:
        status = str(interrupt) or "No well was finished."
        _print_lines([f"Interrupted. {status} No file is partly written: run the command again."], sys.stderr)
        return 130
    except (OSError, ValueError) as error:
        _print_lines([f"workbook: {error}"], sys.stderr)
        return 1
    _print_lines(outcome.notes, sys.stdout)
    _print_lines([f"Failed: {message}" for _, message in outcome.failed], sys.stderr)
    return 1 if outcome.failed or outcome.summary.empty else 0


def parse_override(text: str) -> tuple[str, str, str]:
    """Split `[FILE:]NAME=VALUE` into its three parts."""
    if not (match := re.fullmatch(r"(?:(.+):)?(\s*[^\W\d][^:=]*(?::\d+)?)=(.*)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE or FILE:NAME=VALUE")
    file, name, value = (part.strip() for part in match.groups(""))
    return file, name, value


def parse_attachment(text: str) -> str | dict[str, str]:
    """Split `[LOG:]FILE`. The colon of a drive letter, or of an existing file's name, is no separator."""
    match = re.fullmatch(r"((?:[A-Za-z]:)?[^:]{2,}):(.+)", text)
    return {match[1]: match[2]} if match and not os.path.lexists(text) else text


def _print_lines(lines: list[str], stream: TextIO) -> None:
    """Print `lines` without control characters, which a name in a file could use to control the terminal."""
    for line in lines:
        print("".join(char if char.isprintable() else " " for char in line), file=stream, flush=True)


def _group_by_file(overrides: list[tuple[str, str, str]]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for file, name, value in overrides:
        (nested.setdefault(file, {}) if file else nested)[name] = value or None
    return nested
