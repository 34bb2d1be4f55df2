"""The pages, in a learner's copy and in the web book."""

import re
import subprocess
import sys

import PIL.Image
import pytest

from tests.support.notebooks import ROOT, is_exercise, read
from utils.course import workspace


def test_no_link_breaks_in_a_learners_copy(tmp_path):
    broken = []
    for name in workspace.Workspace(tmp_path).copy_missing_files():
        if name.endswith((".md", ".ipynb")):
            page = tmp_path / name
            targets = re.findall(
                r"\]\((?!http|#)([\w./-]+\.(?:md|ipynb|png|svg|py|toml))[#)]",
                page.read_text(encoding="utf-8"),
            )
            broken += [f"{name} -> {target}" for target in targets if not (page.parent / target).exists()]
    assert not broken


@pytest.mark.slow
def test_the_web_book_builds_without_warnings_and_needs_no_network(tmp_path):
    pytest.importorskip("myst_nb")
    book = tmp_path / "book"
    subprocess.run(
        [sys.executable, "-m", "sphinx", "-W", "-q", "-c", "docs/book", ".", book], cwd=ROOT, check=True
    )
    page = (book / "notebooks" / "03_sonic_wave_classification.html").read_text(encoding="utf-8")
    assert "<math" in page
    assert page.count("_images/") >= 10
    assert not re.search(r'<(script|link)[^>]+="https?:', page)
    assert "flag_bad_data" in (book / "searchindex.js").read_text(encoding="utf-8")
    for path in workspace.list_lessons().values():
        page = (book / path.relative_to(ROOT).with_suffix(".html")).read_text(encoding="utf-8")
        exercises = sum(map(is_exercise, read(path).cells))
        assert page.count("<b>Hint</b>") == page.count("<b>Solution</b>") == exercises
        assert not re.search(r'Not attempted yet|alt="(\S*\.png)?"', page), path
    with PIL.Image.open(max(book.glob("_images/*.png"), key=lambda path: path.stat().st_size)) as movie:
        assert movie.n_frames > 10
