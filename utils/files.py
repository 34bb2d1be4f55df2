"""File handling that every package shares: atomic writes, text decoding and CSV escaping."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

lazy import charset_normalizer

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # in order of preference
FORMULA_PREFIXES = ("=", "+", "-", "@")


@contextlib.contextmanager
def stage_file(path: Path, content: bytes) -> Iterator[Path]:
    """Yield a temporary file beside `path` that holds `content`, and delete it unless the caller renames it.

    It has the permissions of the file at `path`, or else those of the umask: `tempfile` would give 0600.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    staged_path = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with staged_path.open("xb") as file:
            with contextlib.suppress(OSError):  # no such file, or a file system without permissions
                shutil.copymode(path, staged_path)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield staged_path
    finally:
        staged_path.unlink(missing_ok=True)


def write_file_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path`, so that a failure or an interrupt leaves the previous file unchanged."""
    with stage_file(path, content) as staged_path:
        staged_path.replace(path)


def decode_text(content: bytes) -> str:
    """Decode `content` with the first of `ENCODINGS` in which it is valid.

    >>> decode_text("Åsgard".encode("cp1252")), decode_text("Åsgard".encode("utf-8-sig"))
    ('Åsgard', 'Åsgard')
    """
    matches = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf"))
    return str(min(matches, key=lambda match: ENCODINGS.index(match.encoding)))


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula.

    >>> escape_formula("=1+1"), escape_formula("A-1")
    ("'=1+1", 'A-1')
    """
    return f"'{text}" if text.lstrip().startswith(FORMULA_PREFIXES) else text


def unescape_formula(text: str) -> str:
    """Invert `escape_formula`.

    >>> unescape_formula("'=1+1"), unescape_formula("'tis")
    ('=1+1', "'tis")
    """
    return text[1:] if text == escape_formula(text[1:]) else text
