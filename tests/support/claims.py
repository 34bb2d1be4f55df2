"""Tie each claim about a lesson to the sentence that makes it."""

import re
import runpy
from pathlib import Path

BOX_PATTERN = re.compile(r"^> \*\*In the (?:North Sea|Poseidon) wells\.\*\*.*(?:\n>.*)*", re.MULTILINE)


def quotes(*sentences):
    """Decorate a claim with the words that it tests. Words in a North Sea box are tested on the real wells alone."""

    def attach_quotes(claim):
        claim.quotes = [strip_markdown(sentence) for sentence in sentences]
        return claim

    return attach_quotes


def strip_markdown(markdown):
    return " ".join(re.sub(r"[*`]|^\s*> ?", "", markdown, flags=re.MULTILINE).split())


def split_prose(notebook):
    """Return the plain text of each North Sea box, and that of the prose outside them."""
    prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return [strip_markdown(text) for text in BOX_PATTERN.findall(prose)], strip_markdown(
        BOX_PATTERN.sub("", prose)
    )


def get_path(lesson_name):
    return Path(__file__).parents[1] / "claims" / f"{lesson_name}.py"


def load(path):
    """Return the globals of a claims file: its claims, RIGHT, WRONG, HARMLESS and EDITS."""
    return runpy.run_path(str(path))


def select_claims(specification):
    return {name: claim for name, claim in specification.items() if name.startswith("claim_")}


def needs_real_wells(claim, notebook):
    _, outside = split_prose(notebook)
    return not any(quote in outside for quote in claim.quotes)
