"""Locate the public well files: in the directory that `WORKBOOK_DATA` names, or else in a download cache."""

import contextlib
import hashlib
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from utils.files import write_file_atomically
lazy from utils.wells import download

# The lessons cannot run on real wells without these.
CORE_ROLES = ("training", "blind", "washout", "other_basin")


class WellsUnavailable(OSError):
    """The real wells are missing and cannot be downloaded. The message gives the cause and the remedy."""


class Source(NamedTuple):
    """A published file. `file` is its path within a data directory."""

    file: str
    roles: tuple[str, ...]
    sha256: str
    url: str

    def is_intact_in(self, directory: Path) -> bool:
        """Return whether `directory` holds this file exactly as published."""
        path = directory / self.file
        return path.is_file() and _hash_file(path) == self.sha256


SOURCES = [
    Source(
        f"{archive['directory']}/{file['name']}",
        tuple(file["roles"]),
        file["sha256"],
        f"{archive['url']}/{file['name']}",
    )
    for archive in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["archive"]
    for file in archive["files"]
]


def get_data_directory() -> Path:
    """Return `WORKBOOK_DATA` if it is set, or else the user's cache directory."""
    if is_offline():
        return Path(os.environ["WORKBOOK_DATA"]).expanduser().resolve()
    return platformdirs.user_cache_path("subsurface-workbook")


def is_offline() -> bool:
    """Return whether `WORKBOOK_DATA` is set, which disables downloads."""
    return bool(os.environ.get("WORKBOOK_DATA"))


def select_by_role(*roles: str) -> list[Source]:
    """Return the sources that have any of `roles`."""
    return [source for source in SOURCES if set(roles) & set(source.roles)]


def find_missing(sources: Sequence[Source]) -> list[Source]:
    """Return those of `sources` that are absent from the data directory, or corrupt."""
    return [source for source in sources if not source.is_intact_in(get_data_directory())]


def fetch(sources: Sequence[Source]) -> list[Path]:
    """Return the verified local path of each of `sources`, downloading it if that is needed and allowed."""
    directory, missing = get_data_directory(), find_missing(sources)
    if missing and is_offline():
        raise WellsUnavailable(
            f"In the directory that WORKBOOK_DATA names, {len(missing)} of the {len(sources)} files needed are missing "
            f"or damaged, the first being {missing[0].file}. To fill it, unset WORKBOOK_DATA and run "
            "`workbook fetch DIRECTORY`; or leave it unset, and the workbook downloads what it needs."
        )
    if missing:
        urls = {source.file: source.url for source in missing}
        hashes = {source.file: source.sha256 for source in missing}
        try:
            download.download_files(urls, hashes, directory)
        except download.DownloadError as error:
            raise WellsUnavailable(
                f"{error} Or set WORKBOOK_DATA to a directory filled elsewhere by `workbook fetch DIRECTORY`."
            ) from error
    return [directory / source.file for source in sources]


def fetch_role(role: str) -> list[Path]:
    """Return the local paths of the files with `role`, one of those in docs/data.md."""
    return fetch(select_by_role(role))


def describe_inventory() -> str:
    """Describe a complete data directory, or raise `WellsUnavailable` with what is missing."""
    directory, missing = get_data_directory(), find_missing(SOURCES)
    if not missing:
        return f"all {len(SOURCES)} files are in {directory}"
    roles = dict.fromkeys(role for source in missing for role in source.roles)
    if not is_offline():
        consequence = "Each lesson downloads what it needs."
    elif roles.keys() & CORE_ROLES:
        consequence = "The lessons will run on simulated wells."
    else:
        consequence = "The lessons will run on the real wells that are there."
    raise WellsUnavailable(
        f"{len(missing)} of {len(SOURCES)} files ({', '.join(roles)}) are missing or damaged in {directory}. "
        f"{consequence}"
    )


def copy_to(directory: Path) -> list[Path]:
    """Put every file in `directory`, readable by all users. Return the backups of files that differed."""
    needed = [source for source in SOURCES if not source.is_intact_in(directory)]
    missing, backups = find_missing(needed), []
    created = [path for path in (directory, *directory.parents) if not path.exists()]
    try:
        # Cached files go first, so that they are copied even if a download fails.
        for batch in ([source for source in needed if source not in missing], missing):
            for source, cached_path in zip(batch, fetch(batch), strict=True):
                if source.is_intact_in(directory):  # `directory` is the cache itself
                    continue
                if (path := directory / source.file).exists():
                    backups.append(path.replace(path.with_name(f"{path.name}.{_hash_file(path)[:8]}.old")))
                write_file_atomically(path, cached_path.read_bytes())
    finally:
        files = [directory / source.file for source in SOURCES]
        for path in {*files, *(file.parent for file in files), *created}:
            with contextlib.suppress(OSError):  # not downloaded, or on a file system without permissions
                path.chmod(path.stat().st_mode | (0o555 if path.is_dir() else 0o444))
    return backups


def _hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
