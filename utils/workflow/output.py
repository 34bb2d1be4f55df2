"""An output directory that is updated as one transaction, and in which no file is overwritten."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from utils.files import stage_file
from utils.wells.file_scan import is_result

BACKUP_DIRECTORY = "earlier"
LOCK_FILENAME = ".workbook.lock"
WELL_SUFFIXES = (".las", ".html")


class OutputDirectory:
    """Allocates file names, stages files and commits them. Construction checks that `path` is writable.

    An input, or any file that is not a previous result, keeps its name, and the new file gets a number.
    """

    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except OSError as error:
            reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            cause = f"Results cannot be written to {path} ({reason})."
            raise OSError(f"{cause} Choose another directory.") from None
        self.path = path
        self.reserved_names: set[str] = set()  # casefolded, since Windows and macOS ignore case
        self._inputs = {os.path.realpath(path) for path in inputs}
        self._staged: dict[Path, Path] = {}
        self._cleanup = ExitStack()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait for any other run to finish writing. On exit, discard whatever is staged but not committed."""
        with FileLock(self.path / LOCK_FILENAME):
            try:
                with self._cleanup:
                    yield
            finally:
                with suppress(OSError):  # a waiting FileLock notices, and creates a new file
                    (self.path / LOCK_FILENAME).unlink()

    def allocate_paths(self, stem: str, suffixes: Sequence[str]) -> list[Path]:
        """Reserve a path for each of `suffixes`, with `stem` numbered if any of them is unavailable."""
        stem = os.fsencode(stem)[:200].decode(errors="ignore")
        candidates = ([self.path / f"{name}{suffix}" for suffix in suffixes] for name in _iter_stems(stem))
        paths = next(paths for paths in candidates if all(map(self._is_available, paths)))
        self.reserved_names |= {path.name.casefold() for path in paths}
        return paths

    def stage_files(self, contents: Mapping[Path, bytes]) -> None:
        """Write temporary files for the `contents` that have changed: all of them or, on failure, none."""
        changed = [path for path in contents if not path.exists() or path.read_bytes() != contents[path]]
        staged = {path: self._cleanup.enter_context(stage_file(path, contents[path])) for path in changed}
        self._staged |= staged

    def commit_files(self, obsolete: Iterable[Path]) -> int:
        """Rename the staged files, or on failure none. Return how many wells' files, `obsolete` too, were backed up."""
        replaced = [path for path in self._staged if path.exists()]
        replaced += [path for path in obsolete if is_result(path) and not self._is_input(path)]
        backups = self.path / BACKUP_DIRECTORY
        with ExitStack() as rollback:
            if replaced and not backups.is_dir():
                backups.mkdir()
                rollback.callback(backups.rmdir)
            for path in replaced:
                candidates = (backups / f"{name}{path.suffix}" for name in _iter_stems(path.stem))
                _rename_file(path, next(new for new in candidates if not os.path.lexists(new)), rollback)
            for path, staged_path in self._staged.items():
                _rename_file(staged_path, path, rollback)
            rollback.pop_all()
        return sum(path.suffix in WELL_SUFFIXES for path in replaced)

    def _is_input(self, path: Path) -> bool:
        return os.path.realpath(path) in self._inputs

    def _is_available(self, path: Path) -> bool:
        is_protected = path.is_symlink() or self._is_input(path)
        is_reserved = path.name.casefold() in self.reserved_names
        return not (is_protected or is_reserved) and (not path.exists() or is_result(path))


def _rename_file(source: Path, target: Path, rollback: ExitStack) -> None:
    # Registered first, in case an interrupt arrives just after the rename.
    rollback.callback(lambda: source.exists() or target.rename(source))
    source.rename(target)


def _iter_stems(stem: str) -> Iterator[str]:
    return (stem if number == 1 else f"{stem}_{number}" for number in count(1))
