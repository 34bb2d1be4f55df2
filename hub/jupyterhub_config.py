"""JupyterHub for a class on one Linux machine. docs/jupyterhub.md gives the command.

Each learner is a Unix account in the group `workbook`, so the operating system keeps their files and processes apart.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from utils import cli
from utils.wells import sources

STATE_DIRECTORY = Path(os.environ.get("WORKBOOK_HUB_STATE", "/var/lib/workbook-hub"))
PRIVATE_DIRECTORY, NUMBA_CACHE = STATE_DIRECTORY / "private", STATE_DIRECTORY / "numba"
DATA_DIRECTORY = sources.get_data_directory() if sources.is_offline() else STATE_DIRECTORY / "wells"
CERTIFICATE, KEY = os.environ.get("WORKBOOK_HUB_CERTIFICATE"), os.environ.get("WORKBOOK_HUB_KEY")
PORT = int(os.environ.get("WORKBOOK_HUB_PORT", 443 if CERTIFICATE and KEY else 8000))

# One copy of the wells and of the compiled simulator, which root writes and every learner reads.
os.umask(0o022)
PRIVATE_DIRECTORY.mkdir(mode=0o700, parents=True, exist_ok=True)
if not sources.is_offline():
    sources.copy_to(DATA_DIRECTORY)
precompile_command = [sys.executable, "-m", "utils.engines.cracks.precompile"]
subprocess.run(precompile_command, env=os.environ | {"NUMBA_CACHE_DIR": str(NUMBA_CACHE)}, check=True)

c = get_config()  # noqa: F821
c.JupyterHub.db_url = f"sqlite:///{PRIVATE_DIRECTORY}/jupyterhub.sqlite"
c.JupyterHub.cookie_secret_file = str(PRIVATE_DIRECTORY / "cookie_secret")
c.ConfigurableHTTPProxy.pid_file = str(PRIVATE_DIRECTORY / "proxy.pid")
if CERTIFICATE and KEY:
    c.JupyterHub.ssl_cert, c.JupyterHub.ssl_key = CERTIFICATE, KEY
    c.JupyterHub.bind_url = f"https://:{PORT}"
else:
    c.JupyterHub.bind_url = f"http://127.0.0.1:{PORT}"  # passwords must not cross a network unencrypted

# PAM checks the account's password. There is no sign-up, and no other account may log in.
c.LocalAuthenticator.allowed_groups = {"workbook"}
c.Authenticator.allow_existing_users = False

# This runs as the learner. Numba needs a writable cache directory, so theirs holds links to the shared files.
START_SCRIPT = f"""
set -e
umask 077
chmod go-rwx "$HOME"
{shlex.quote(sys.executable)} -m utils.cli init "$HOME/my-workbook"
export NUMBA_CACHE_DIR="$HOME/.cache/workbook-numba"
mkdir -p "$NUMBA_CACHE_DIR"
cp -rsf {shlex.quote(str(NUMBA_CACHE))}/. "$NUMBA_CACHE_DIR"
exec {shlex.quote(sys.executable)} -m jupyterhub.singleuser "$@"
"""
c.Spawner.cmd = ["sh", "-c", START_SCRIPT, "sh"]
c.Spawner.args = ["--MappingKernelManager.transport_encryption=required"]
c.Spawner.notebook_dir = "~/my-workbook"
c.Spawner.default_url = f"/lab/tree/{cli.FIRST_NOTEBOOK}"
c.Spawner.start_timeout = c.Spawner.http_timeout = 180  # a whole class logs in at once
c.Spawner.environment = {
    "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
    "WORKBOOK_DATA": str(DATA_DIRECTORY),
    "JUPYTER_CONFIG_PATH": str(cli.JUPYTER_SETTINGS),
    # One thread each, so that one learner's fit does not take every core.
    **dict.fromkeys(
        ["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"
    ),
}
