"""Export a lecture: `jupyter nbconvert --config chapters/slides_config.py chapters/0*/slides.ipynb`."""

from pathlib import Path

c = get_config()  # noqa: F821
c.NbConvertApp.export_format = "slides"
c.SlidesExporter.extra_template_basedirs = [str(Path(__file__).resolve().parent)]
c.SlidesExporter.template_name = "slides_template"
c.SlidesExporter.exclude_input = True
c.SlidesExporter.reveal_width, c.SlidesExporter.reveal_height = "1280", "720"
c.SlidesExporter.reveal_number = "c/t"
c.SlidesExporter.reveal_transition = "none"
