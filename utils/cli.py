"""The ``workbook`` command. Slow imports are lazy, so that each subcommand loads only what it needs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

lazy from jupyterlab.labapp import LabApp

from utils import __version__
from utils.course import diagnostics, update, workspace
from utils.course.workspace import RECORD_FILENAME, Workspace
from utils.files import write_file_atomically
from utils.workflow import command as process
lazy from utils.course import grading
lazy from utils.wells import sources

FIRST_NOTEBOOK = "notebooks/00_start_here.ipynb"
DEFAULT_DIRECTORY = "my-workbook"
NOTICE_PAGE = "out-of-date.md"
OWN_OPTIONS = {"-h", "--help", "--version"}
# These disable the news prompt, render Markdown files, and lay out every cell so that links reach their section.
JUPYTER_SETTINGS = Path(__file__).with_name("jupyter")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's encoding lacks most characters
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        if not argv or (argv[0].startswith("-") and OWN_OPTIONS.isdisjoint(argv)):
            launch_jupyterlab(argv)
            return 0
        arguments = _build_parser().parse_args(argv)
        return int(arguments.run(arguments) or 0)
    except OSError as error:
        print(f"workbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def launch_jupyterlab(jupyter_options: list[str]) -> None:
    """Open JupyterLab in the default workspace, at the first notebook or at a notice that it is outdated."""
    space, first_page = Workspace(_find_default_directory()), FIRST_NOTEBOOK
    init_workspace(space)
    if space.list_outdated_files():
        first_page = NOTICE_PAGE
        write_file_atomically(space.directory / NOTICE_PAGE, space.format_update_notice().encode())
    config_paths = [os.environ.get("JUPYTER_CONFIG_PATH"), str(JUPYTER_SETTINGS)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_paths))
    root_option = f"--ServerApp.root_dir={space.directory.resolve()}"
    LabApp.launch_instance([root_option, f"--LabApp.default_url=/lab/tree/{first_page}", *jupyter_options])


def init_workspace(space: Workspace) -> None:
    """Copy the missing lessons, and report whether the others are outdated."""
    count = len(space.copy_missing_files())
    print(f"Copied {count} files to {space.directory}." if count else f"{space.directory} has every lesson.")
    if space.list_outdated_files():
        print(space.format_update_notice())


def run_update(path: Path | None) -> None:
    """Update the workspace that contains `path`, or the default one."""
    directory = path.expanduser() if path else _find_default_directory()
    if path and (enclosing := Workspace.find_enclosing(path)):
        directory = enclosing.directory
    is_workspace = any((directory / name).is_file() for name in (RECORD_FILENAME, FIRST_NOTEBOOK))
    if not is_workspace or directory.resolve() == workspace.get_originals_directory():
        raise FileNotFoundError(
            f"{directory.resolve()} is not a copy of the lessons. Name your copy's directory after `update`."
        )
    try:
        for line in update.update_workspace(directory):
            print(line)
    except KeyboardInterrupt:
        print("Stopped, with nothing lost. Run it again to finish.", file=sys.stderr)
        raise
    (directory / NOTICE_PAGE).unlink(missing_ok=True)


def _find_default_directory() -> Path:
    """Return the enclosing workspace, or else ``my-workbook`` in the working directory or at the clone's root."""
    if enclosing := Workspace.find_enclosing(Path()):
        return enclosing.directory
    clone = workspace.get_originals_directory()
    use_clone = clone in Path.cwd().resolve().parents and not Path(DEFAULT_DIRECTORY).exists()
    return (clone if use_clone else Path()) / DEFAULT_DIRECTORY


def fetch_wells(directory: Path | None) -> int:
    """Download the real wells into the cache and, if `directory` is given, copy them there too."""
    if directory is None:
        sources.fetch(sources.SOURCES)
        print(f"The real wells are in {sources.get_data_directory()}.")
        return 0
    directory = directory.expanduser().resolve()
    for path in sources.copy_to(directory):
        print(f"A file that differed from the published one is now {path}.")
    print(f"The real wells are in {directory}. Set WORKBOOK_DATA to that directory to work with no network.")
    return 0


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="workbook",
        description="With no command: copy the lessons to my-workbook and open JupyterLab there. "
        "Options such as --port=9000 or --no-browser are passed on to JupyterLab.",
    )
    parser.add_argument("--version", action="version", version=f"workbook {__version__}")
    commands = parser.add_subparsers(title="commands", required=True)

    command = commands.add_parser("init", help="copy the lessons to a directory, never overwriting a file")
    command.add_argument("directory", type=Path, metavar="DIRECTORY")
    command.set_defaults(run=lambda arguments: init_workspace(Workspace(arguments.directory.expanduser())))

    command = commands.add_parser("update", help="update your copy of the lessons, keeping your work")
    command.add_argument(
        "directory", type=Path, nargs="?", metavar="DIRECTORY", help="by default, the usual copy"
    )
    command.set_defaults(run=lambda arguments: run_update(arguments.directory))

    command = commands.add_parser("fetch", help="download the real wells ahead of time")
    command.add_argument(
        "directory", type=Path, nargs="?", metavar="DIRECTORY", help="also put them here, to hand out"
    )
    command.set_defaults(run=lambda arguments: fetch_wells(arguments.directory))

    command = commands.add_parser("check", help="test the set-up")
    command.set_defaults(run=lambda _: not diagnostics.run_checks())

    command = commands.add_parser(
        "process", help="flag bad data and synthesize sonic logs for your own wells"
    )
    process.add_arguments(command)
    command.set_defaults(run=process.run)

    command = commands.add_parser("mark", help="mark a class's submissions, in the assignments' directory")
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.set_defaults(run=lambda arguments: grading.mark_assignment(Path.cwd(), arguments.assignment))
    return parser


if __name__ == "__main__":
    sys.exit(main())
