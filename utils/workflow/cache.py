"""A disk cache for results computed from the open wells.

Loading a pickle runs code, so the cache is in the user's own cache directory, never in a shared data directory.
"""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import joblib
import platformdirs

LIBRARIES = ("numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
SOURCE_PATTERNS = ("wells/**/*.py", "engines/**/*.py", "workflow/screening.py", "workflow/training.py")
MAX_ITEMS = 6


def hash_environment(package: Path = Path(__file__).parents[1]) -> str:
    """Hash the library versions and the source code, since joblib tracks only the cached function's own source."""
    sources = [path.read_bytes() for pattern in SOURCE_PATTERNS for path in sorted(package.glob(pattern))]
    return joblib.hash([sys.version, *map(version, LIBRARIES), *sources])


ENVIRONMENT_HASH = hash_environment()  # on import, in case the files are upgraded under a running kernel


def get_cache_directory() -> Path:
    """Return the cache directory, which can be deleted at any time."""
    return platformdirs.user_cache_path("subsurface-workbook") / "computed"


def load_or_compute[T](key: object, compute: Callable[[], T]) -> T:
    """Return `compute()`, cached by `key` unless the directory is unwritable or writable by other users."""
    directory = get_cache_directory()
    with contextlib.suppress(OSError), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unable to cache")
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = directory.stat()
        if sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o022):
            directory.chmod(0o700)  # joblib's subdirectories follow the umask, which may allow group writes
            memory = joblib.Memory(directory, verbose=0)
            result = memory.cache(_call, ignore=["compute"])(ENVIRONMENT_HASH, repr(key), compute)
            memory.reduce_size(items_limit=MAX_ITEMS)
            return result
    return compute()


def _call[T](environment_hash: str, key: str, compute: Callable[[], T]) -> T:
    return compute()
