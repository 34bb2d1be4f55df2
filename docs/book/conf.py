"""Sphinx settings for the web book. Its source folder is the root of the clone."""

import runpy
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert

convert_notebook = runpy.run_path(str(Path(__file__).with_name("for_readers.py")))["convert_notebook"]

project = html_title = "Subsurface ML Workbook"
author = "the Subsurface ML Workbook contributors"
copyright = f"2027, {author}"

root_doc = "docs/book/index"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "notebooks/*.ipynb",
    "chapters/*/*.md",
    "chapters/0*/*.ipynb",
    "docs/*.md",
    "docs/book/*.md",
    "docs/book/*.rst",
]
exclude_patterns = ["chapters/*/slides.ipynb"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

nb_execution_mode = "off"  # the stored outputs come from the real wells
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "description"
# scikit-learn adds these to every estimator, with links into its own manual.
autodoc_default_options = {"exclude-members": "set_fit_request, set_predict_request, set_score_request"}
napoleon_use_ivar = True

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "navbar_persistent": []}
html_extra_path = ["root"]
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_math_renderer = "mathml"


def write_mathml(translator, node):
    """Browsers draw MathML themselves, so the book needs no network to show its mathematics."""
    if isinstance(node, nodes.math_block):
        translator.body.append(f"<p>{convert(node.astext(), display='block')}</p>")
    else:
        translator.body.append(convert(node.astext()))
    raise nodes.SkipNode


def read_notebook(app, name, source):
    if str(app.env.doc2path(name)).endswith(".ipynb"):
        source[0] = convert_notebook(source[0])


def setup(app):
    app.connect("source-read", read_notebook)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
