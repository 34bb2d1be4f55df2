"""Settings for every test, doctest and notebook."""

import os
import tempfile
from pathlib import Path

import pytest

NO_REAL_WELLS = "WORKBOOK_DATA does not hold the real wells"


def pytest_terminal_summary(terminalreporter):
    skipped = [
        report
        for report in terminalreporter.stats.get("skipped", [])
        if NO_REAL_WELLS in str(report.longrepr)
    ]
    if skipped:
        message = f"{len(skipped)} tests were SKIPPED, with any claims on the real wells: {NO_REAL_WELLS}."
        terminalreporter.write_line(
            f"{message} Run `workbook fetch DIRECTORY`, and set it.", red=True, bold=True
        )


def pytest_configure(config):
    if not os.environ.get("WORKBOOK_DATA"):
        # Tests never use the network: an empty directory gives the simulated field.
        empty = tempfile.TemporaryDirectory()
        config.add_cleanup(empty.cleanup)
        os.environ["WORKBOOK_DATA"] = empty.name
    # Notebooks run in their own directories, where a relative path would point elsewhere.
    os.environ["WORKBOOK_DATA"] = str(Path(os.environ["WORKBOOK_DATA"]).resolve())
    if config.getoption("numprocesses", None):
        # Each worker has a core to itself; more threads than that would compete for the others.
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ.setdefault(name, "1")


@pytest.fixture(scope="session")
def simulated_field():
    from utils import wells

    return wells.simulated_field()


@pytest.fixture(scope="session")
def real_data():
    from utils.wells import sources

    if sources.find_missing(sources.SOURCES):
        pytest.skip(NO_REAL_WELLS)
    return sources.get_data_directory()


@pytest.fixture(scope="session")
def real_field(real_data):
    from utils import wells

    return wells.real_field()
