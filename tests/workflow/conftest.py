import hashlib

import pytest

from utils.wells import Well
from utils.wells.simulated import simulate_well
from utils.workflow import cache, training
from utils.workflow.export import encode_well_as_las


@pytest.fixture(autouse=True)
def no_open_wells(monkeypatch, tmp_path_factory):
    directory = tmp_path_factory.mktemp("elsewhere")
    monkeypatch.setenv("WORKBOOK_DATA", str(directory / "no open wells"))
    monkeypatch.setattr(cache, "get_cache_directory", lambda: directory / "cache")


@pytest.fixture(scope="session")
def short_wells():
    return [simulate_well(f"W-{seed}", top=2000, caving=0.05, seed=seed, rows=500) for seed in range(3)]


@pytest.fixture
def open_wells(monkeypatch, tmp_path_factory, short_wells):
    """A data directory in which two of the short wells stand in for the open ones: one training, one rare rock."""
    sources, directory = training.sources, tmp_path_factory.mktemp("data")
    files = []
    for well, role in zip(short_wells[1:], ["training", "rare_rock"], strict=True):
        content = encode_well_as_las(Well(well.name, well.logs, well.extras))
        (directory / f"{role}.las").write_bytes(content)
        files.append(sources.Source(f"{role}.las", (role,), hashlib.sha256(content).hexdigest(), ""))
    monkeypatch.setattr(sources, "SOURCES", files)
    monkeypatch.setenv("WORKBOOK_DATA", str(directory))
    return directory


@pytest.fixture
def no_figures(monkeypatch):
    """Skip plotting, which takes most of a report's time."""
    for name in ("plot_logs", "plot_moduli", "render_png"):
        monkeypatch.setattr(f"utils.workflow.report.{name}", lambda *_, **__: b"")


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write_file
