"""From ``workbook`` to a picture that follows its slider, its edits and its kernel, in a real browser."""

import pytest

from tests.support import browser


@pytest.mark.slow
@pytest.mark.skipif(not browser.CHROMIUM, reason="needs Chromium")
def test_a_learner_skips_ahead_drags_a_slider_edits_and_comes_back(tmp_path):
    expect = pytest.importorskip("playwright.sync_api").expect
    expect.set_options(timeout=120_000)
    with browser.start_server(tmp_path) as server, browser.open_page() as page:
        assert server["token"]
        assert server["hostname"] in ("localhost", "127.0.0.1")
        page.goto(f"{server['url']}?token={server['token']}")
        browser.wait_for_kernel(page)
        page.get_by_role("link", name="4. scikit-learn").click()
        expect(page.get_by_role("heading", name="4. scikit-learn")).to_be_in_viewport()
        for text in (
            "00_start_here 4",
            "def pool_wells",
            "validation_wells =",
            "linear_model = ",
            "def compute_rmse",
        ):
            browser.run_cell(page, text)
        browser.select_cell(page, "def draw_tree").locator(".jp-InputPrompt").click()
        page.keyboard.press("Shift+Enter")

        cell = page.locator(".jp-CodeCell", has_text="def draw_tree")
        picture, handle = cell.locator(".workbook-explorer img"), cell.locator(".noUi-handle")
        expect(handle).to_be_in_viewport()
        expect(cell.locator("img:visible")).to_have_count(1)
        expect(page.locator("p", has_text="has fitted the noise")).to_be_hidden()
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
        source, height = picture.get_attribute("src"), cell.bounding_box()["height"]
        handle.hover()
        page.mouse.down()
        page.mouse.move(handle.bounding_box()["x"] + 90, handle.bounding_box()["y"], steps=5)
        page.mouse.up()
        expect(picture).not_to_have_attribute("src", source)
        assert cell.bounding_box()["height"] == height

        source = picture.get_attribute("src")
        browser.run_cell(page, "sample(300", replacement="sample(30")
        expect(cell.locator(".workbook-out-of-date .workbook-notice")).to_contain_text(
            "Run All Above Selected Cell"
        )
        expect(browser.run_cell(page, "def compute_rmse").get_by_text("may be out of date")).to_be_visible()
        browser.select_cell(page, "def draw_tree")
        browser.run_command(page, "notebook:run-all-above")
        browser.run_cell(page, "def draw_tree")
        expect(picture).not_to_have_attribute("src", source)
        expect(cell.locator(".workbook-out-of-date")).to_have_count(0)
        expect(page.get_by_text("This output may be out of date")).to_have_count(0)

        traceback = browser.run_cell(page, "two_logs = ...", replacement="two_logs = None + 1").locator(
            ".jp-OutputArea"
        )
        expect(traceback).to_contain_text("two_logs = None + 1")

        browser.run_command(page, "docmanager:save")
        browser.restart_kernel(page)
        expect(cell.locator(".workbook-panel.jupyter-widgets-disconnected")).to_have_count(1)
        page.reload()
        expect(cell.get_by_text("This widget has no kernel")).to_be_visible()
        expect(cell.locator("img:visible")).to_have_count(1)
