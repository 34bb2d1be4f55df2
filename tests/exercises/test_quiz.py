"""Quizzes and their question files."""

import html
import re
import tomllib
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.notebooks import ROOT
from utils.exercises.quiz import QUESTIONS_DIRECTORY, Question, Quiz, QuizWidget


def make_question(text):
    correct, incorrect = {"option": "yes", "reason": "Because."}, {"option": "no", "reason": "Hardly."}
    return Question({"text": text, "correct": correct, "incorrect": [incorrect]})


def test_only_first_answers_are_scored():
    widget = QuizWidget([make_question("One?"), make_question("Two?")])
    assert not any(row.children[2].value for row in widget.children[:2])
    first, second = widget.choices
    first.value, first.value, second.value = "no", "yes", "yes"
    assert "1 of 2" in widget.score.value
    assert "Because." in widget.children[0].children[2].value


@pytest.mark.parametrize("path", sorted(QUESTIONS_DIRECTORY.glob("*.toml")), ids=lambda path: path.stem)
def test_static_quiz_folds_feedback_under_every_option(path):
    quiz = Quiz(path.stem)
    assert all(len(question.options) >= 2 for question in quiz.questions)
    assert quiz.to_html().count("<details>") == sum(len(question.options) for question in quiz.questions)


def read_questions(chapter):
    paths = sorted(QUESTIONS_DIRECTORY.glob(f"0{chapter}_*.toml"))
    return [table for path in paths for table in tomllib.loads(path.read_text(encoding="utf-8"))["question"]]


@pytest.mark.parametrize("chapter", [1, 2, 3])
def test_each_question_has_four_explained_options_and_an_objective_of_its_chapter(chapter):
    (notes_path,) = ROOT.glob(f"chapters/0{chapter}_*/teaching.md")
    for question in read_questions(chapter):
        options = [question["correct"], *question["incorrect"]]
        assert len({option["option"] for option in options if option["reason"]}) == 4, question["text"]
        assert question["objective"].startswith(f"{chapter}.")
        assert question["objective"] in notes_path.read_text(encoding="utf-8")


def test_qti_export_marks_each_correct_option(tmp_path):
    pytest.importorskip("text2qti")
    from tools.export_quizzes import export_quizzes

    for chapter, path in enumerate(export_quizzes(tmp_path), start=1):
        with zipfile.ZipFile(path) as archive:
            (name,) = [name for name in archive.namelist() if Path(name).stem == Path(name).parent.name]
            items = ElementTree.fromstring(archive.read(name)).findall(".//{*}item")
        for item, question in zip(items, read_questions(chapter), strict=True):
            correct_id = item.findtext(".//{*}setvar/../{*}conditionvar/{*}varequal")
            exported = item.findtext(f".//{{*}}response_label[@ident='{correct_id}']//{{*}}mattext")
            assert extract_words(exported) == extract_words(question["correct"]["option"])


def extract_words(markup):
    return re.findall(r"\w+", html.unescape(re.sub(r"</?[a-z]+>", "", markup)))
