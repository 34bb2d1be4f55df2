"""Renames reach a learner's variables, and nothing else."""

import pytest

from utils.course import workspace
from utils.course.renames import RENAMES_DIRECTORY, apply_renames, load_renames, resolve_collisions

RENAMES = {
    "guess": "y_pred",
    "figures.ballot": "figures.plot_voting",
    "utils.exercises.primer": "utils.exercises.start_here",
    "utils.wells.faults": "utils.wells.defects",
}


@pytest.mark.parametrize(
    "template",
    [
        "GUESS = GUESS + 1",
        "é = 'é guess'; GUESS  # guess",
        "plot(GUESS, guess=GUESS == 1)",
        "row.guess, GUESS.guess, guessed, ballot, other.ballot",
        "f'guess {GUESS.mean():.{GUESS}f} {GUESS=} ('\nGUESS = 1",
        "BALLOT(GUESS).ballot",
        "def draw(guess=GUESS):\n    é = guess\n    return é\ndraw(guess=GUESS)",
        "sorted(GUESS, key=lambda guess: guess[0])",
        "class Model:\n    guess: int\n    def guess(self):\n        return GUESS",
        "%%time\nfor GUESS in rows:\n    %time fit(GUESS)\n!echo guess",
        "%%bash\necho guess",
        "total = (GUESS.sum(\nGUESS",
        "x = 1\r\nGUESS\r\n",
        "from random import guess\nguess()",
    ],
)
def test_only_variables_are_renamed(template):
    old = template.replace("GUESS", "guess").replace("BALLOT", "figures.ballot")
    expected = template.replace("GUESS", "y_pred").replace("BALLOT", "figures.plot_voting")
    assert apply_renames(old, RENAMES) == expected


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        (
            "from utils.exercises import primer as exercises",
            "from utils.exercises import start_here as exercises",
        ),
        ("from utils.wells.faults import inject  # mine", "from utils.wells.defects import inject  # mine"),
        ("from utils.wells import faults", "from utils.wells import defects as faults"),
        ("import utils.wells.faults as f", "import utils.wells.defects as f"),
        (
            "from utils.figures.fractures import ballot",
            "from utils.figures.fractures import plot_voting as ballot",
        ),
        ("from utils import (\n    lesson,\n)", "from utils import (\n    lesson,\n)"),
    ],
)
def test_imports_from_utils_are_renamed(old, expected):
    assert apply_renames(old, RENAMES) == expected


@pytest.mark.parametrize(
    ("old", "lesson", "expected"),
    [
        ("y_pred = guess * 2", "guess = 1", "my_y_pred = y_pred * 2"),
        ("y_pred = my_y_pred = guess", "guess = 1", "my_y_pred_ = my_y_pred = y_pred"),
        ("lambda y_pred: y_pred - guess", "guess = 1", "lambda my_y_pred: my_y_pred - y_pred"),
        ("y_pred = guess * 2", "y_pred = guess = 1", "y_pred = y_pred * 2"),
    ],
)
def test_a_learners_variable_stays_distinct_from_a_new_name(old, lesson, expected):
    assert apply_renames(old, resolve_collisions(RENAMES, [old], [lesson])) == expected


@pytest.mark.parametrize("stem", sorted(path.stem for path in RENAMES_DIRECTORY.iterdir()))
def test_each_table_belongs_to_a_lesson_and_holds_names(stem):
    assert stem in {"all_lessons", *workspace.list_lessons()}
    for old, new in load_renames(stem).items():
        assert all(part.isidentifier() for part in old.split(".")) and isinstance(new, str)
