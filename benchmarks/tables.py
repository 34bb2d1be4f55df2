"""Write a measured table into a Markdown page, so that no figure in the docs is typed by hand."""

from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parent.parent


def format_markdown(table: pd.DataFrame) -> str:
    """The table as Markdown. The index is shown if it is named or holds labels; floats get three figures."""
    if table.index.name or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(names=[name or "" for name in table.index.names])
    rows = [list(table.columns), ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "\n".join("| " + " | ".join(map(_format_cell, row)) + " |" for row in rows)


def print_table(table: pd.DataFrame | str) -> str:
    """Print `table` as Markdown, and return that text."""
    text = table if isinstance(table, str) else format_markdown(table)
    print(text, end="\n\n")
    return text


def write_table(page: str | Path, marker: str, table: pd.DataFrame | str) -> None:
    """Replace what lies between ``<!-- marker -->`` and ``<!-- /marker -->`` in the page, and print it."""
    text = print_table(table)
    path, opening, closing = ROOT / page, f"<!-- {marker} -->", f"<!-- /{marker} -->"
    before, _, rest = path.read_text(encoding="utf-8").partition(opening)
    _, found, after = rest.partition(closing)
    if not found:
        raise ValueError(f"{page} lacks {opening} followed by {closing}.")
    path.write_text(f"{before}{opening}\n\n{text}\n\n{closing}{after}", encoding="utf-8")


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return str(value).replace("|", "\\|")
