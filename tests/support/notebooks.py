"""Read the lessons, and run them in a real kernel."""

import contextlib
import os
from pathlib import Path

import nbformat
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

from utils.course import workspace

ROOT = Path(__file__).parents[2]
LESSONS = workspace.list_lessons()
CELL_TIMEOUT_SECONDS = 1200


def read(path):
    return nbformat.read(path, as_version=4)


def get_code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_exercise(cell):
    return "exercise" in cell.metadata.get("tags", [])


def uses_wells(name):
    return any("wells.open_field(" in cell.source for cell in get_code_cells(read(LESSONS[name])))


def make_environment(data_directory):
    return os.environ | {"WORKBOOK_DATA": str(data_directory), "PYTHONPATH": str(ROOT)}


def execute(notebook, directory, data_directory, then=()):
    """Run `notebook` in `directory` with nbclient, followed by the sources in `then`, which may import `tests`."""
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in then]
    client = NotebookClient(
        notebook,
        timeout=CELL_TIMEOUT_SECONDS,
        kernel_name="python3",
        store_widget_state=False,
        allow_errors=True,
    )
    client.execute(cwd=str(directory), env=make_environment(data_directory))
    return notebook


@contextlib.contextmanager
def start_kernel(directory, data_directory):
    """Yield a function that runs a cell or a source, with a cell id as JupyterLab sends it, and returns the cell."""
    manager, client = start_new_kernel(
        startup_timeout=300,
        cwd=str(directory),
        env=make_environment(data_directory),
        transport_encryption="auto",
    )

    def run_cell(cell, source=None):
        cell = nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else nbformat.from_dict(cell)
        cell.source, cell.outputs = source or cell.source, []
        content = {"code": cell.source, "silent": False, "stop_on_error": False}
        request = client.session.msg(
            "execute_request",
            content,
            metadata={"cellId": cell.id},
        )
        client.shell_channel.send(request)
        while True:
            message = client.get_iopub_msg(timeout=CELL_TIMEOUT_SECONDS)
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                return cell
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(nbformat.v4.output_from_msg(message))

    try:
        yield run_cell
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def list_errors(cells):
    """Return each warning and traceback among the outputs of `cells`."""
    return [
        f"{cell.source.strip().splitlines()[0]} -> {output.get('text') or f'{output.ename}: {output.evalue}'}"
        for cell in cells
        for output in cell.get("outputs", [])
        if output.output_type == "error" or output.get("name") == "stderr"
    ]


def get_notices(cell):
    """Return the text of the notices about notebook state under `cell`."""
    notices = [output for output in cell.outputs if output.get("metadata") == {"workbook": "notice"}]
    return "\n".join(output.data.get("text/markdown", "") for output in notices).strip()


def get_printed_text(cell):
    assert not list_errors([cell])
    return "".join(output.get("text", "") for output in cell.outputs).strip()
