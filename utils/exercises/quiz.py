"""A lesson's quiz: scored where there is a kernel, and static HTML with folded feedback where there is none."""

import html
import random
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets

from utils.lesson.page import Panel

QUESTIONS_DIRECTORY = Path(__file__).with_name("questions")


class Question:
    """One `[[question]]` table of a file in `QUESTIONS_DIRECTORY`. Its strings may hold inline HTML."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.text, self.correct_option = table["text"], table["correct"]["option"]
        self.feedback = {row["option"]: f"✗ <b>Incorrect.</b> {row['reason']}" for row in table["incorrect"]}
        self.feedback[self.correct_option] = f"✓ <b>Correct.</b> {table['correct']['reason']}"
        self.options = random.Random(self.text).sample(list(self.feedback), len(self.feedback))


class Quiz:
    """The questions of the lesson with the short name `lesson_name`, except those marked `bank_only`."""

    def __init__(self, lesson_name: str) -> None:
        text = (QUESTIONS_DIRECTORY / f"{lesson_name}.toml").read_text(encoding="utf-8")
        tables = tomllib.loads(text)["question"]
        self.questions = [Question(table) for table in tables if not table.get("bank_only")]

    def show(self) -> None:
        """Display the quiz, unanswered."""
        QuizWidget(self.questions).show(self.to_html())

    def to_html(self) -> str:
        """Return HTML in which a click on an option unfolds its feedback."""
        parts = [
            f"<p><b>{number}.</b> {question.text}</p>"
            + "".join(
                f"<details><summary>{option}</summary><p>{question.feedback[option]}</p></details>"
                for option in question.options
            )
            + "<br>"
            for number, question in enumerate(self.questions, start=1)
        ]
        return f'<div class="workbook-quiz">{"".join(parts)}</div>'


class QuizWidget(Panel):
    """One attempt at a quiz. Only the first answer to each question is scored."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.first_results: dict[Question, bool] = {}
        self.choices: list[ipywidgets.RadioButtons] = []
        self.score = ipywidgets.HTML()
        rows = [self._build_row(number, question) for number, question in enumerate(questions, start=1)]
        super().__init__([*rows, self.score])
        self._show_score()

    def _build_row(self, number: int, question: Question) -> ipywidgets.Widget:
        options = [(html.unescape(re.sub(r"</?[a-z]+>", "", option)), option) for option in question.options]
        choice = ipywidgets.RadioButtons(options=options, value=None, layout={"width": "auto"})
        feedback = ipywidgets.HTML()

        def on_answer(change: Any) -> None:
            feedback.value = question.feedback[change.new]
            self.first_results.setdefault(question, change.new == question.correct_option)
            self._show_score()

        choice.observe(on_answer, names="value")
        self.choices.append(choice)
        parts = [ipywidgets.HTML(f"<b>{number}.</b> {question.text}"), choice, feedback]
        return ipywidgets.VBox(parts, layout={"margin": "0 0 12px"}).add_class("workbook-question")

    def _show_score(self) -> None:
        correct_count, answered_count = sum(self.first_results.values()), len(self.first_results)
        remaining_count = len(self.choices) - answered_count
        suffix = f" {remaining_count} to go." if remaining_count else ""
        self.score.value = (
            f"<b>Correct at the first attempt: {correct_count} of {answered_count}.</b>{suffix}"
        )

    def __repr__(self) -> str:
        return f"A quiz of {len(self.choices)} questions."
