"""Run nbgrader on each student in a separate process and directory, so that one failure affects no other."""

import json
import logging
import multiprocessing
import os
import re
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader
lazy from nbgrader import converters, coursedir

from utils.course.grading.assignment import DATA, TEST_SUFFIX, Assignment, get_grade_id
from utils.course.grading.submissions import Submission
from utils.course.workspace import Cell, parse_cells
from utils.files import write_file_atomically

DEFAULT_CELL_TIMEOUT_SECONDS = 180
# A cell can ignore its interrupt, so the notebook has a timeout too: this many cell timeouts, plus start-up.
CELL_TIMEOUTS_PER_NOTEBOOK, STARTUP_SECONDS = 6, 120
# nbgrader fails a test that warns, an infinite loop that prints fills memory, and exit() skips later tasks.
KERNEL_ARGUMENTS = [
    "--HistoryManager.hist_file=:memory:",
    "--IPKernelApp.exec_lines=import os, sys; sys.stdout = sys.stderr = open(os.devnull, 'w', encoding='utf-8')",
    "--IPKernelApp.exec_lines=exit = quit = sys.exit",
]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
# A fork server imports nbgrader once, instead of once for each student.
CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")


class Autograder:
    """Grades assignment `name` in `work_directory`. It raises `OSError` when nbgrader cannot finish."""

    def __init__(self, course_directory: Path, name: str, work_directory: Path) -> None:
        self.name, self._template = name, work_directory / "template"
        config_path = course_directory / "nbgrader_config.py"
        config = PyFileConfigLoader(str(config_path)).load_config() if config_path.is_file() else Config()
        settings = {**config.ExecutePreprocessor, **config.Execute}
        timeout = settings.get("timeout", DEFAULT_CELL_TIMEOUT_SECONDS)
        self.cell_timeout = timeout if timeout and timeout > 0 else None  # None and -1 disable it
        source_directory = self._template / "source" / name
        # copyfile drops permissions, since the course may be read-only.
        shutil.copytree(course_directory / "source" / name, source_directory, copy_function=shutil.copyfile)
        CONTEXT.set_forkserver_preload([__name__, "nbgrader.converters"])
        self._run_converter(self._template, "GenerateAssignment")
        self._released = self._get_path(self._template / "release").read_bytes()
        self.source = self._get_path(self._template / "source").read_bytes()
        self.assignment = Assignment(parse_cells(self._released), parse_cells(self.source))

    def grade(self, submission: Submission) -> tuple[dict[str, str], bytes]:
        """Return each task's exception name, or "" if it passes in either cell order, and the executed notebook."""
        first, *alternatives = self.assignment.build_notebooks(submission.cells)
        errors, notebook = self._execute(submission, first)
        for cells in alternatives if any(errors.values()) else []:
            errors |= {task: "" for task, error in self._execute(submission, cells)[0].items() if not error}
        return errors, notebook

    def _execute(self, submission: Submission, cells: list[Cell]) -> tuple[dict[str, str], bytes]:
        directory = Path(tempfile.mkdtemp(dir=self._template.parent))
        shutil.copytree(self._template, directory, dirs_exist_ok=True)
        path = self._get_path(directory / "submitted" / "student")
        write_file_atomically(path, json.dumps(json.loads(self._released) | {"cells": cells}).encode())
        for module in submission.list_modules():
            shutil.copyfile(module, path.with_name(module.name))
        self._run_converter(directory, "Autograde", WORKBOOK_STUDENT=submission.data_id)
        notebook = self._get_path(directory / "autograded" / "student").read_bytes()
        errors = {
            get_grade_id(cell): next((output["ename"] for output in cell["outputs"] if "ename" in output), "")
            for cell in parse_cells(notebook)
        }
        if errors[DATA]:
            raise OSError(f"The cell that creates the data raised {errors[DATA]}.")
        return {task: errors[task + TEST_SUFFIX] for task in self.assignment.tasks}, notebook

    def _get_path(self, directory: Path) -> Path:
        return directory / self.name / f"{self.name}.ipynb"

    def _run_converter(self, directory: Path, converter: str, **environment: str) -> None:
        timeout = self.cell_timeout and CELL_TIMEOUTS_PER_NOTEBOOK * self.cell_timeout + STARTUP_SECONDS
        arguments = (converter, directory, self.name, self.cell_timeout, ONE_THREAD | environment)
        process = CONTEXT.Process(target=_convert, args=arguments, daemon=True)
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()  # its kernel exits when its parent does
            raise OSError(f"It was still running after {timeout} s, and could not be interrupted.")
        if process.exitcode:
            log = (directory / "log").read_text(encoding="utf-8", errors="replace")
            if "DeadKernelError" in log:
                raise OSError("Its code ended the kernel, perhaps by filling the memory.")
            causes = re.findall(r"^[\w.]*(?:Error|Exception): .*", log, re.MULTILINE)
            raise OSError(f"nbgrader's {converter} failed on '{self.name}'. {''.join(causes[:1])[:300]}")


def _convert(converter: str, directory: Path, name: str, timeout: int | None, environment: dict) -> None:
    """Run an nbgrader converter in this process, with its output and its kernel's redirected to a log."""
    with (directory / "log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    # nbgrader runs alembic by name, which is on PATH only in an activated environment.
    os.environ.update(environment, PATH=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    os.chdir(directory)
    config = Config({"Execute": {"timeout": timeout, "extra_arguments": KERNEL_ARGUMENTS}})
    course = coursedir.CourseDirectory(root=str(directory), assignment_id=name, course_id="workbook")
    logging.basicConfig()
    getattr(converters, converter)(coursedir=course, config=config, log=logging.getLogger()).start()
