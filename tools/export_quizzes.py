"""Export each chapter's question bank as a QTI archive, which Canvas imports.

python -m tools.export_quizzes build/quizzes
"""

import argparse
import itertools
import random
import re
import tomllib
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from text2qti.config import Config
from text2qti.qti import QTI
from text2qti.quiz import Quiz

from utils.exercises.quiz import QUESTIONS_DIRECTORY


def escape_markdown(html_text: str) -> str:
    """text2qti reads Markdown, so protect what it would take for emphasis or LaTeX."""
    return re.sub(r"[\\*_$`\[]", lambda match: f"&#{ord(match[0])};", " ".join(html_text.split()))


def format_question(question: dict[str, Any]) -> str:
    """Return one `[[question]]` table in text2qti's format, with each reason as that option's feedback."""
    options = [question["correct"], *question["incorrect"]]
    random.Random(question["text"]).shuffle(options)
    lines = [f"Title: Objective {question['objective']}", f"1.  {escape_markdown(question['text'])}"]
    for letter, option in zip(ascii_lowercase, options, strict=False):
        marker = "*" if option is question["correct"] else ""
        lines += [
            f"{marker}{letter}) {escape_markdown(option['option'])}",
            f"... {escape_markdown(option['reason'])}",
        ]
    return "\n".join(lines)


def export_quizzes(output_directory: Path) -> list[Path]:
    """Write `chapter_N.zip` for each chapter, and return the paths."""
    output_directory.mkdir(parents=True, exist_ok=True)
    archives = []
    for chapter, paths in itertools.groupby(
        sorted(QUESTIONS_DIRECTORY.glob("*.toml")), lambda path: int(path.name[:2])
    ):
        questions = [
            table for path in paths for table in tomllib.loads(path.read_text(encoding="utf-8"))["question"]
        ]
        text = "\n\n".join([f"Quiz title: Chapter {chapter}", *map(format_question, questions)])
        archives.append(output_directory / f"chapter_{chapter}.zip")
        QTI(Quiz(f"{text}\n", config=Config())).save(archives[-1])
    return archives


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    print(*export_quizzes(parser.parse_args().output_directory), sep="\n")
