"""Each chapter's lecture. nbval runs the slides; these tests read their structure."""

import itertools
import re
import statistics
import subprocess
import sys

import pytest

from tests.support import notebooks

CHAPTERS = sorted(notebooks.ROOT.glob("chapters/0*"))
pytestmark = pytest.mark.parametrize("directory", CHAPTERS, ids=lambda directory: directory.name)


def get_slide_type(cell):
    return cell.metadata["slideshow"]["slide_type"]


@pytest.fixture
def slides(directory):
    """The cells of each slide, with its speaker notes."""
    cells = [
        cell for cell in notebooks.read(directory / "slides.ipynb").cells if get_slide_type(cell) != "skip"
    ]
    starts = [index for index, cell in enumerate(cells) if get_slide_type(cell) == "slide"]
    return [cells[start:stop] for start, stop in itertools.pairwise([*starts, None])]


def has_picture(cell):
    outputs = cell.get("outputs", [])
    return "![" in cell.source or any("image/png" in output.get("data", {}) for output in outputs)


def count_words(slide):
    text = " ".join(
        cell.source for cell in slide if cell.cell_type == "markdown" and get_slide_type(cell) != "notes"
    )
    return len(re.sub(r"!\[.*?\]\(.*?\)", "", text, flags=re.DOTALL).split())


def test_slides_are_few_and_brief(slides):
    assert 15 <= len(slides) <= 25
    assert statistics.mean(map(count_words, slides)) < 50


def test_each_slide_has_one_picture_and_speaker_notes(slides):
    for slide in slides:
        assert sum(map(has_picture, slide)) == 1, slide[0].source
        assert any(get_slide_type(cell) == "notes" for cell in slide), slide[0].source


def test_one_or_two_widgets_are_live_and_no_error_is_stored(slides):
    cells = list(itertools.chain.from_iterable(slides))
    assert sum("lesson.explore(" in cell.source for cell in cells) in (1, 2)
    assert not notebooks.list_errors(cells)


@pytest.mark.slow
def test_export_has_every_slide_and_no_code(directory, slides, tmp_path):
    config_path = notebooks.ROOT / "chapters" / "slides_config.py"
    command = [sys.executable, "-m", "nbconvert", "--config", config_path, "--output-dir", tmp_path]
    subprocess.run([*command, directory / "slides.ipynb"], check=True)
    page = (tmp_path / "slides.slides.html").read_text(encoding="utf-8")
    assert page.count('<aside class="notes">') >= len(slides)
    assert "lesson.setup" not in page and 'class="highlight' not in page
