"""Launch the workbook as a learner does, and open it in headless Chromium."""

import contextlib
import json
import os
import subprocess
import sys
import time
from shutil import which

CHROMIUM = which("chromium") or which("chromium-browser") or which("google-chrome")
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextlib.contextmanager
def start_server(directory):
    """Run ``workbook`` in `directory`, and yield the server's information, with its ``url`` and ``token``."""
    runtime = directory / "runtime"
    environment = os.environ | {
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTER_CONFIG_DIR": str(directory / "config"),
    }
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "utils.cli", *options], cwd=directory, env=environment
    ) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(runtime.glob("jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.2)
            yield json.loads(next(runtime.glob("jpserver-*.json")).read_text(encoding="utf-8"))
        finally:
            server.terminate()


@contextlib.contextmanager
def open_page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE_FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def wait_for_kernel(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )


def run_command(page, name, **arguments):
    """Run one of JupyterLab's commands, as its menus do, and wait for it."""
    page.evaluate(
        "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }", [name, arguments]
    )


def select_cell(page, text):
    """Select the first cell that holds the text, bring it into view, and return it."""
    page.evaluate(
        """async text => {
            const notebook = window.jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.sharedModel.source.includes(text));
            await notebook.scrollToItem(notebook.activeCellIndex, "start");
        }""",
        text,
    )
    return page.locator(".jp-Notebook:visible .jp-Cell.jp-mod-active")


def run_cell(page, text, replacement=None):
    """Run the first cell that holds the text, after substituting `replacement` for it if given."""
    cell = select_cell(page, text)
    page.evaluate(
        """([text, replacement]) => {
            const cell = window.jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel;
            if (replacement !== null) cell.setSource(cell.source.replace(text, replacement));
        }""",
        [text, replacement],
    )
    run_command(page, "notebook:run-cell")
    return cell


def restart_kernel(page):
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    wait_for_kernel(page)
