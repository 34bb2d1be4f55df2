"""JupyterHub on loopback, with two learners in a browser."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from shutil import which

import pytest

from tests.support import browser, hub_sandbox

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux, to create accounts"
    ),
    pytest.mark.skipif(
        not (browser.CHROMIUM and which("configurable-http-proxy")), reason="needs Chromium and the proxy"
    ),
]
EXECUTE_SCRIPT = """async code => {
    const future = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code});
    let output = "";
    future.onIOPub = message => { output += message.content.text ?? message.content.ename ?? "" };
    await future.done;
    return output.trim();
}"""


@pytest.fixture
def hub_url(tmp_path):
    pytest.importorskip("jupyterhub")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["unshare", "--mount", sys.executable, hub_sandbox.__file__, tmp_path]
    with subprocess.Popen(command, env=os.environ | {"WORKBOOK_HUB_PORT": str(port)}, cwd="/") as hub:
        try:
            deadline = time.monotonic() + 300
            while True:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert hub.poll() is None and time.monotonic() < deadline, "JupyterHub did not start"
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            hub.terminate()


def log_in(first_page, url, name):
    page = first_page.context.browser.new_page()
    page.set_default_timeout(180_000)
    while not page.goto(f"{url}/hub/login").ok:
        time.sleep(0.5)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(hub_sandbox.PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    return page


def test_learners_get_their_own_workspace_and_cannot_reach_each_others(hub_url):
    expect = pytest.importorskip("playwright.sync_api").expect
    expect.set_options(timeout=180_000)
    with browser.open_page() as blank_page:
        expect(
            log_in(blank_page, hub_url, "outsider").get_by_text("Invalid username or password")
        ).to_be_visible()
        first, second = (log_in(blank_page, hub_url, name) for name in ("learner1", "learner2"))
        for page in (first, second):
            expect(page.get_by_role("heading", name="Start here", level=1)).to_be_visible()
            browser.wait_for_kernel(page)
            expect(page.get_by_text("Jupyter news")).to_have_count(0)
        browser.run_cell(first, "lesson.setup()")
        expect(browser.run_cell(first, "def draw_pulse").locator(".workbook-explorer img")).to_be_visible()

        def execute(page, code):
            return page.evaluate(EXECUTE_SCRIPT, code)

        connection_file = execute(first, "import ipykernel; print(ipykernel.get_connection_file())")
        assert "curve_publickey" in execute(first, f"print(open({connection_file!r}).read())")
        for path in (connection_file, "/mnt/learner1/my-workbook/notebooks/00_start_here.ipynb"):
            assert execute(second, f"open({path!r})") == "PermissionError"
        assert second.request.get(f"{hub_url}/user/learner1/api/kernels").status == 403

        assert execute(second, "import os; print(os.access('/mnt/hub/numba', os.W_OK))") == "False"
        simulate = (
            "import numba; from utils import fractures; from utils.engines.cracks import tip_search\n"
            "fractures.simulate('orientation4', 1, seed=0)\n"
            "print(numba.config.NUMBA_NUM_THREADS, len(tip_search.search_batch.stats.cache_misses))"
        )
        assert execute(second, simulate) == "1 0"
