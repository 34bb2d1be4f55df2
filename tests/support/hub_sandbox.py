"""Run JupyterHub with throwaway accounts. Start this under `unshare --mount`, so that the machine is not changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
ACCOUNTS = {"learner1": "workbook", "learner2": "workbook", "outsider": "users"}
PASSWORD = "correct-horse-42"


def run(*command, **options):
    subprocess.run([*map(str, command)], check=True, text=True, **options)


def expose_paths(paths, scratch):
    """Make `paths` reachable by any account, by masking each private ancestor with one that holds only them."""
    for index, path in enumerate(paths):
        (scratch / f"mount{index}").mkdir()
        run("mount", "--bind", path, scratch / f"mount{index}")
    descriptors = [os.open(scratch / f"mount{index}", os.O_RDONLY) for index in range(len(paths))]
    for path, descriptor in zip(paths, descriptors, strict=True):
        for parent in reversed(path.parents):
            if parent.exists() and not parent.stat().st_mode & 0o001:
                run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", parent)
        if not path.exists():
            path.mkdir(parents=True)
            run("mount", "--no-canonicalize", "--bind", f"/proc/{os.getpid()}/fd/{descriptor}", path)


def main():
    scratch = Path(sys.argv[1])
    shutil.copytree("/etc", scratch / "etc", symlinks=True)
    run("mount", "--bind", scratch / "etc", "/etc")
    Path("/etc/jupyter").mkdir(exist_ok=True)
    Path("/etc/jupyter/jupyter_lab_config.py").write_text(
        "c.LabApp.expose_app_in_browser = True", encoding="utf-8"
    )
    paths = [Path(sys.base_prefix), ROOT, Path(sys.prefix), Path(os.environ["WORKBOOK_DATA"])]
    expose_paths([path for path in paths if path.exists()], scratch)
    run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/mnt")
    run("groupadd", "--force", "workbook")
    for name, group in ACCOUNTS.items():
        run("useradd", "--no-log-init", "--create-home", "--base-dir", "/mnt", "--groups", group, name)
        run("chpasswd", input=f"{name}:{PASSWORD}")
    os.environ["WORKBOOK_HUB_STATE"] = "/mnt/hub"
    os.execv(
        sys.executable, [sys.executable, "-m", "jupyterhub", "-f", ROOT / "hub" / "jupyterhub_config.py"]
    )


if __name__ == "__main__":
    main()
