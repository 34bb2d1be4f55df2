"""Run notebooks top to bottom on the real wells, and store outputs that read well without a kernel.

python -m tools.refresh notebooks/00_start_here.ipynb --figures DIRECTORY
"""

import argparse
import base64
import io
import os
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

from utils.lesson.page import DISCONNECTED_METADATA, WIDGET_MIME_TYPE
from utils.lesson.progress_bar import PROGRESS_METADATA

KEPT_METADATA = ("tags", "alt", "slideshow")
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def run_notebook(path: Path) -> nbformat.NotebookNode:
    """Return the notebook with fresh outputs, and print the cells that are slow."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = nbformat.from_dict(METADATA)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    with client.setup_kernel(cwd=os.fspath(path.parent), transport_encryption="auto"):
        get_code_cells = [
            (index, cell) for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"
        ]
        for count, (index, cell) in enumerate(get_code_cells, start=1):
            start = time.perf_counter()
            client.execute_cell(cell, index, execution_count=count)
            if (seconds := time.perf_counter() - start) > 3:
                print(f"[{count}] took {seconds:.0f} s: {cell.source.splitlines()[0]}")
    return notebook


def strip_outputs(notebook: nbformat.NotebookNode) -> None:
    """Drop views of widgets, which mean nothing without their kernel, and shrink the pictures."""
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict(
            {key: cell.metadata[key] for key in KEPT_METADATA if cell.metadata.get(key)}
        )
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if _is_worth_storing(output)]
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if data.pop(WIDGET_MIME_TYPE, None):
                output.metadata["workbook"] = "fallback"
            for kind in data.keys() & {"image/png", "image/gif"}:
                output.metadata[kind] = output.metadata.get(kind, {}) | {"alt": cell.metadata.get("alt", "")}
            if "image/png" in data and not _is_animated(data):
                png = io.BytesIO()
                image = _decode_image(data).quantize(
                    256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
                )
                image.save(png, format="png", optimize=True)
                data["image/png"] = base64.b64encode(png.getvalue()).decode()


def _is_worth_storing(output: nbformat.NotebookNode) -> bool:
    """Exclude progress bars and a disconnected widget's notice."""
    data = output.get("data", {})
    is_progress_bar = WIDGET_MIME_TYPE in data and not data.keys() & {"image/png", "text/html"}
    return not is_progress_bar and output.get("metadata") not in (PROGRESS_METADATA, DISCONNECTED_METADATA)


def export_outputs(notebook: nbformat.NotebookNode, directory: Path, stem: str) -> None:
    """Print the text outputs, and save each figure, alone and on sheets of four."""
    directory.mkdir(parents=True, exist_ok=True)
    images = []
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                images.append(_decode_image(data))
                images[-1].save(directory / f"{stem}_cell{cell.execution_count:02}.png")
            else:
                stream = "STDERR " if output.get("name") == "stderr" else ""
                text = output.get("text", data.get("text/markdown", data.get("text/plain", "")))
                print(f"[{cell.execution_count}] {stream}{text.rstrip()}")
    for start in range(0, len(images), 4):
        batch = images[start : start + 4]
        width, height = max(image.width for image in batch) + 10, max(image.height for image in batch) + 10
        sheet = Image.new("RGB", (2 * width, 2 * height), "lightgrey")
        for index, image in enumerate(batch):
            sheet.paste(image, (index % 2 * width, index // 2 * height))
        sheet.save(directory / f"{stem}_sheet{start // 4 + 1}.png")


def _decode_image(data: dict[str, str]) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).convert("RGB")


def _is_animated(data: dict[str, str]) -> bool:
    return getattr(Image.open(io.BytesIO(base64.b64decode(data["image/png"]))), "is_animated", False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument(
        "--figures", type=Path, help="print the text outputs, and save the figures in this directory"
    )
    arguments = parser.parse_args()
    for path in arguments.notebooks:
        notebook = run_notebook(path)
        strip_outputs(notebook)
        nbformat.write(notebook, path)
        if arguments.figures:
            export_outputs(notebook, arguments.figures, path.stem)
        print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
