"""The sections of a LAS file and their header lines."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from utils.wells.reading.source import HeaderItem

# The LAS 2.0 letter for each section title, from the first pattern that matches. Any other title gives "O".
SECTION_LETTERS = {
    r"(VERSION|WELL|PARAM[A-Z]*)_DATA[^|]*$": "",
    r"[^|\s]*_DEFINITION|CURVES?_DATA[^|]*$": "C",
    r"[^|\s]*_DATA|.*\|.*DEFINITION|DATA\b|A": "A",
    r"LOG\S*_PARAMETER": "P",
    r"\S*_PARAMETER|PERFORATION|C([AEO]|HE)": "O",
    r"[#VWCP]": "",
}
NAME_UNIT_VALUE = re.compile(r"\.?([^.]*)\.((?:\s*0?\.1 ?in|\.?1 in)\w*|\S*)(.*)", re.IGNORECASE)
# The standard splits at the last colon, but descriptions contain colons more often than values do.
_COLONS = (r"^(\w+)\b.*\s(?P<colon>:)\s*\1$", r"\s(?P<colon>:)", r"(?P<colon>:)\s", "(?P<colon>:(?!.*:)|$)")
DESCRIPTION_COLONS = [re.compile(pattern) for pattern in _COLONS]
# The words of the standard descriptions in the ~Well section.
LABEL = re.compile(
    r"(?i)(\b(well|name|of|the|company|operator|field|location|province|county|state|country|service|log|date"
    r"|unique|id|identifier|number|uwi|api|licen[cs]e)\b\W*)+"
)


@dataclass(frozen=True)
class Section:
    """A section's title, without the tilde, and the byte range of its lines in the file's `content`."""

    title: str
    content: bytes
    start: int
    stop: int

    @cached_property
    def letter(self) -> str:
        """V, W, P, C for any column definitions, A for any data, # for the text above the first section, or O."""
        title = self.title.upper()
        letters = (letter or title[0] for key, letter in SECTION_LETTERS.items() if re.match(key, title))
        return next(letters, "O")

    @cached_property
    def line_count(self) -> int:
        return self.content.count(b"\n", self.start, self.stop - 1) + 1 if self.stop > self.start else 0

    def iter_lines(self) -> Iterator[str]:
        """Yield the lines with their line ends, without holding them all in memory."""
        file = io.BytesIO(self.content)
        file.seek(self.start)
        return islice(io.TextIOWrapper(file, "utf-8"), self.line_count)

    def list_lines(self) -> list[str]:
        return self.content[self.start : self.stop].decode().split("\n")[: self.line_count]

    def iter_rows(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is neither blank nor a comment, with its number in the file."""
        for number, line in enumerate(self.iter_lines(), start=self.content.count(b"\n", 0, self.start) + 1):
            if line.lstrip()[:1] not in ("", "#"):
                yield number, line.rstrip("\n")


def split_sections(content: bytes) -> list[Section]:
    """Return the sections in order, after one titled "#" for the text above the first."""
    sections, title, start, tilde = [], "#", 0, content.find(b"~")
    while tilde >= 0:
        line_start = content.rfind(b"\n", 0, tilde) + 1
        line_end = content.find(b"\n", tilde) + 1 or len(content)
        if not content[line_start:tilde].strip():
            sections.append(Section(title, content, start, line_start))
            title, start = content[tilde + 1 : line_end].decode().strip(), line_end
        tilde = content.find(b"~", line_end)
    return [*sections, Section(title, content, start, len(content))]


@lru_cache(maxsize=4096)
def parse_item(line: str) -> HeaderItem | None:
    """Parse a header line, or return None for a comment or free text.

    >>> parse_item("TIME.H 12:30 : Logged: first run")
    HeaderItem(name='TIME', unit='H', value='12:30', description='Logged: first run')
    """
    line = line.strip()
    if line.startswith("#") or not re.search("[.:]", line):
        return None
    colon = next(filter(None, (pattern.search(line) for pattern in DESCRIPTION_COLONS)))
    left, description = line[: colon.start("colon")], line[colon.end("colon") :].strip()
    if match := NAME_UNIT_VALUE.fullmatch(left):
        return HeaderItem(match[1].strip(), match[2].strip(". "), match[3].strip(), description)
    name, _, value = left.partition(":")
    return HeaderItem(name.strip(), "", value.strip() or description)


def reorder_well_lines(lines: list[str], is_version_1: bool) -> list[str]:
    """Rewrite ~Well lines in the order of LAS 2.0. LAS 1.2 has the value last, and files misstate their version."""
    items = [item if (item := parse_item(line)) and re.match(r"[^:]*\..*:", line) else None for line in lines]
    # 1 where only the text before the colon is a standard description, and -1 where only the text after it is.
    votes = [bool(LABEL.fullmatch(item[2])) - bool(LABEL.fullmatch(item[3])) if item else 0 for item in items]
    is_value_last, result = sum(votes) > 0 if sum(votes) else is_version_1, list(lines)
    for index, (item, vote) in enumerate(zip(items, votes, strict=True)):
        is_swapped = vote > 0 or (not vote and is_value_last and item and item.description)
        if item and is_swapped and not re.match(r"[-+.]?\d", item.value or item.unit):
            result[index] = f" {item.name}.{item.unit} {item.description} : {item.value}"
    return result
