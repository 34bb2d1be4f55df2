"""Scanning paths for well files, and matching overrides to each file."""

import difflib
import glob
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from utils.wells.checks import ReadError, format_count, format_list
from utils.wells.reading import SUFFIXES, Reading, describe_unsupported_format, read_with_sources

type PathArguments = Iterable[str | Path] | str | Path
# For every file, as {"DEPTH": "ft"}; for some, as {"a.csv": {"DEPTH": "ft"}}; or a mixture of the two.
type BatchOverrides = Mapping[str, Any]

# Every output file contains this text, so that it is never mistaken for a user's own file.
SIGNATURE = "Processed by the Subsurface ML Workbook"
SIGNATURE_SEARCH_BYTES = 1_000_000  # at each end of a file
IGNORED_PREFIXES = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")  # of system and editor files
MAX_LISTED_FILES = 30
RESULT_REASON = "Earlier results are not read again as wells."
NO_LOGS_REASON = "No table of logs was recognised. Name such a file by itself to see why."


@dataclass
class FileScan:
    """The files to read, and each skipped file or directory with the reason."""

    files: list[Path] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)
    named: set[Path] = field(default_factory=set)  # given explicitly, not through a directory or wildcard

    def describe_skipped(self) -> list[str]:
        """Return one sentence for each reason to skip."""
        names, sentences = get_short_paths([*self.files, *self.skipped]), []
        for reason in dict.fromkeys(self.skipped.values()):
            paths = [names[path] for path in self.skipped if self.skipped[path] == reason]
            max_count = 3 if reason == RESULT_REASON else MAX_LISTED_FILES
            sentences.append(f"Skipped {format_list(paths, max_count)}. {reason}")
        return sentences


def well_files(places: PathArguments) -> list[Path]:
    """List the well files at some paths.

    Parameters
    ----------
    places : str, Path or iterable of them
        Files, wildcard patterns and directories. A directory is searched recursively.

    Returns
    -------
    list of Path
        Each file once. Other formats and earlier results in a directory are omitted.

    Examples
    --------
    >>> [path.name for path in well_files(["A-1.las", "B-2.csv", "A-1.las"])]
    ['A-1.las', 'B-2.csv']
    """
    return find_files(places).files


def find_files(paths: PathArguments, out: Path | None = None) -> FileScan:
    """Scan `paths` like `well_files`. Results in the directory `out` are skipped even if they are named."""
    scan, entries, out = FileScan(), dict[str, tuple[Path, str]](), out and out.resolve()
    for argument in [paths] if isinstance(paths, str | Path) else paths:
        path = Path(argument).expanduser()
        # Windows shells leave wildcards to the program.
        matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        for match in [*map(Path, matches)] or [path]:
            if match.is_dir():
                reasons = _scan_directory(match, out) or {match: ""}
            else:
                reasons = {match: _get_skip_reason(match, out, is_wildcard=bool(matches))}
                scan.named.update([] if matches else [match])
            for file, reason in reasons.items():
                entries.setdefault(os.path.realpath(file), (file, reason))
    scan.files = [file for file, reason in entries.values() if not reason]
    scan.skipped = {file: reason for file, reason in entries.values() if reason}
    return scan


def is_result(path: Path) -> bool:
    """Return whether `path` is an output of processing."""
    if path.suffix not in (".las", ".csv", ".html") or not os.access(path, os.R_OK) or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(SIGNATURE_SEARCH_BYTES)
        file.seek(max(file.tell(), path.stat().st_size - SIGNATURE_SEARCH_BYTES))
        return SIGNATURE.encode() in head + file.read()


def get_short_paths(paths: Sequence[Path]) -> dict[Path, str]:
    """Return each file's name, with as many parent directories as make it unique.

    >>> list(get_short_paths([Path("north/a.las"), Path("south/a.las"), Path("south/b.las")]).values())
    ['north/a.las', 'south/a.las', 'b.las']
    """
    tails = {path: _list_tails(path) for path in paths}
    counts = Counter(tail for path in tails for tail in tails[path])
    folded = Counter(map(str.casefold, counts.elements()))
    return {path: min(tails[path], key=lambda end: (counts[end], folded[end.casefold()])) for path in tails}


def resolve_file_overrides(
    scan: FileScan, curves: BatchOverrides | None, units: BatchOverrides | None
) -> dict[Path, dict[str, Any]]:
    """Return the arguments of `read` for each file. Only an override for one file overrules that file."""
    arguments: dict[Path, dict[str, Any]] = {path: {} for path in scan.files}
    is_single_file = len(scan.files) == 1 and scan.files[0] in scan.named
    for option, overrides in {"curves": curves or {}, "units": units or {}}.items():
        shared = {name: value for name, value in overrides.items() if not isinstance(value, Mapping)}
        for path in scan.files:
            arguments[path] |= {option: {**shared} if is_single_file else {}, f"default_{option}": {**shared}}
        for pattern in [pattern for pattern in overrides if pattern not in shared]:
            paths, is_wildcard = match_files(str(pattern), scan.files)
            for path in paths:
                arguments[path][f"default_{option}" if is_wildcard else option].update(overrides[pattern])
    return arguments


def read_scanned_files(
    scan: FileScan, overrides: Mapping[Path, dict[str, Any]]
) -> Iterator[tuple[Path, list[Reading] | ReadError]]:
    """Yield each file with its wells or its error. A file that holds no logs moves to `scan.skipped`."""
    for path, name in get_short_paths(scan.files).items():
        try:
            if not path.is_file():
                raise _build_missing_file_error(path)
            yield path, read_with_sources(path, **overrides[path])
        except Exception as error:  # an error in one file must not stop the others
            refusal = error if isinstance(error, ReadError) else ReadError(str(error) or repr(error))
            if name != path.name or not refusal.where:
                refusal.where = name
            if refusal.no_logs and path not in scan.named and path.suffix.lower() != ".las":
                scan.files.remove(path)
                scan.skipped[path] = NO_LOGS_REASON
            else:
                yield path, refusal


def match_files(pattern: str, files: Sequence[Path]) -> tuple[list[Path], bool]:
    """Return the `files` that a name, the end of a path or a wildcard matches, and whether it is a wildcard."""
    given, names = Path(pattern.replace("\\", "/")).expanduser(), get_short_paths(files)
    text, folded = given.as_posix(), given.as_posix().casefold()
    tails = {path: [tail.casefold() for tail in _list_tails(path)] for path in files}
    paths = [path for path in files if text in _list_tails(path)]
    paths = paths or [path for path in files if folded in tails[path] or path.resolve() == given.resolve()]
    if len(paths) > 1:
        count, options = format_count(len(paths), "file"), format_list([names[path] for path in paths])
        raise ValueError(f"An override is for {pattern}, and {count} have that name. Say which: {options}.")
    matches = paths or [path for path in files if any(fnmatchcase(tail, folded) for tail in tails[path])]
    if not matches:
        options = format_list(list(names.values()), MAX_LISTED_FILES)
        raise ValueError(f"An override is for {pattern}, which is not among the files: {options}.")
    return matches, not paths


def _list_tails(path: Path) -> list[str]:
    parts = path.absolute().parts
    return [Path(*parts[start:]).as_posix() for start in reversed(range(len(parts)))]


def _get_skip_reason(path: Path, out: Path | None, is_wildcard: bool) -> str:
    # A shell expands logs/*.las into names, which may include the previous run's results.
    if out and path.resolve().is_relative_to(out) and is_result(path):
        return RESULT_REASON
    if path.name.startswith(("._", "~$")) and path.is_file():
        return "That is the system's metadata for another file."
    return describe_unsupported_format(path) if is_wildcard else ""


def _scan_directory(directory: Path, out: Path | None) -> dict[Path, str]:
    """Return each entry with the reason to skip it, or "". A directory of results alone gives their LAS files."""
    reasons = dict(_walk_directory(directory, out, {directory.resolve()}))
    if all(reasons.values()) and directory.resolve() != out:
        results = [path for path in reasons if reasons[path] == RESULT_REASON and path.parent == directory]
        reasons |= {path: "" for path in results if path.suffix == ".las"}
    return reasons


def _walk_directory(directory: Path, out: Path | None, visited: set[Path]) -> Iterator[tuple[Path, str]]:
    try:
        entries = [path for path in directory.iterdir() if not path.name.lower().startswith(IGNORED_PREFIXES)]
    except OSError as error:
        yield directory, f"The directory cannot be opened ({error.strerror})."
        return
    for is_directory, path in sorted((path.is_dir(), path) for path in entries):
        if not is_directory:
            yield path, RESULT_REASON if is_result(path) else describe_unsupported_format(path)
        elif path.resolve() == out:
            yield from [(path, "It is the output directory.")] if any(path.glob("*")) else []
        elif path.resolve() not in visited:  # a symbolic link can form a cycle
            visited.add(path.resolve())
            yield from _walk_directory(path, out, visited)


def _build_missing_file_error(path: Path) -> ReadError:
    if path.is_dir():
        return ReadError(f"it holds no well files. Their names end in {' '.join(SUFFIXES)}.")
    similar = difflib.get_close_matches(path.name, [other.name for other in path.parent.glob("*")], 1)
    hint = f" Did you mean {similar[0]}?" if similar else ""
    return ReadError(f"there is no such file or directory in {path.absolute().parent}.{hint}")
