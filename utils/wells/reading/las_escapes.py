"""Escapes for what LAS 2.0 cannot hold, and their inverses: non-ASCII header lines, and curves of text."""

import json
import re
import zlib

import pandas as pd

ESCAPED_LINE = re.compile(rb'#ORIGINAL (\d+) (".*")\n(.*)')
LEGEND_TITLE = "- Codes of the text curve "


def escape_line(original: str, replacement: str) -> list[str]:
    """Return `replacement`, preceded by a comment that holds `original` as JSON if the two differ."""
    if original == replacement:
        return [original]
    quoted = json.dumps(original)
    return [f"#ORIGINAL {zlib.crc32((quoted + replacement).encode())} {quoted}", replacement]


def decode_escaped_lines(content: bytes) -> bytes:
    """Invert `escape_line`. A line that has been edited since fails the checksum, and stays as it is."""

    def restore_line(match: re.Match[bytes]) -> bytes:
        is_intact = match[1] == b"%d" % zlib.crc32(match[2] + match[3])
        return json.loads(match[2]).encode(errors="replace") if is_intact else match[0]

    return ESCAPED_LINE.sub(restore_line, content)


def encode_text_curve(label: str, values: pd.Series) -> tuple[pd.Series, list[str]]:
    """Return `values` as codes from 1, and their legend for the ~Other section, under a title line."""
    codes, texts = pd.factorize(values.map(str, na_action="ignore"), sort=True)
    legend = [f"- {label} {code} = {' '.join(text.splitlines())}" for code, text in enumerate(texts, start=1)]
    return pd.Series(codes + 1).where(codes >= 0), [LEGEND_TITLE + label, *legend]


def decode_text_curves(table: pd.DataFrame, other_lines: list[str]) -> None:
    """Invert `encode_text_curve` in place, and remove each legend from `other_lines`."""
    for label in [label for label in table if LEGEND_TITLE + label in other_lines]:
        pattern = re.compile(rf"- {re.escape(label)} (\d+) = (.*)")
        legend = {int(match[1]): match[2] for line in other_lines if (match := pattern.fullmatch(line))}
        if table[label].dropna().isin(legend).all():
            table[label] = table[label].map(legend)
            other_lines.remove(LEGEND_TITLE + label)
            other_lines[:] = [line for line in other_lines if not pattern.fullmatch(line)]
