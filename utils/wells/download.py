"""Download files over a shared or unreliable network."""

import ssl
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pooch
import requests
import truststore
from requests.adapters import HTTPAdapter
from tqdm.auto import tqdm
from urllib3.exceptions import ProtocolError, ReadTimeoutError
from urllib3.util import Retry

CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS = 4, 10
# One retry of a failed connection, so that a machine with no network falls back within seconds.
RETRY = Retry(
    connect=1,
    read=3,
    status=6,
    other=0,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
    backoff_factor=1,
    backoff_jitter=2,  # or a class would retry in step
    retry_after_max=60,
)
BODY_RETRY_COUNT = 2  # urllib3 retries only up to the headers; pooch retries a body that is cut or corrupt


class DownloadError(OSError):
    """A download failed after its retries. The message gives the cause and the remedy."""


class _SystemTrustAdapter(HTTPAdapter):
    """Verify certificates against the operating system's store, where a company installs its own authority."""

    def __init__(self) -> None:
        super().__init__(max_retries=RETRY)
        self._ssl_context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host_parameters, pool_options = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host_parameters, pool_options | {"ssl_context": self._ssl_context}


def download_files(urls: Mapping[str, str], hashes: Mapping[str, str], directory: Path) -> None:
    """Download each file name in `urls` into `directory`, verify its SHA-256, and stop at the first failure."""
    pooch.get_logger().setLevel("WARNING")
    registry = pooch.Pooch(directory, "", dict(hashes), dict(urls), retry_if_failed=BODY_RETRY_COUNT)

    def download_file(url: str, output_file: str, _registry: pooch.Pooch) -> None:
        try:
            response = session.get(url, stream=True, timeout=(CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS))
        except requests.RequestException as error:
            raise DownloadError(_describe_connection_error(error)) from error
        with response:
            if not response.ok:
                raise DownloadError(_describe_status(response.status_code))
            content = response.content
        Path(output_file).unlink()  # pooch creates it with mode 0600; a new file follows the umask
        Path(output_file).write_bytes(content)

    with (
        requests.Session() as session,
        tqdm(urls, "Downloading the real wells", unit="file", leave=False) as names,
    ):
        for scheme in ("https://", "http://"):
            session.mount(scheme, _SystemTrustAdapter())
        for name in names:
            try:
                registry.fetch(name, downloader=download_file)
            except (OSError, ValueError) as error:
                raise DownloadError(f"{name} could not be downloaded. {_describe_failure(error)}") from error


def _describe_failure(error: Exception) -> str:
    match error:
        case DownloadError():
            return str(error)
        case requests.RequestException():
            return "The connection kept stalling or breaking. Try again, on another network if you can."
        case ValueError():
            return "It arrived with the wrong checksum. If this network has a sign-in page, sign in and try again."
    return f"It could not be saved ({error}). Free some disk space, or check the directory's permissions."


def _describe_connection_error(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return (
            "The server's TLS certificate could not be verified. Check the computer's clock, sign in to the network, "
            "or ask its administrator to add its certificate authority to your system's certificate store."
        )
    if isinstance(getattr(error.args[0], "reason", None), ReadTimeoutError | ProtocolError):
        return _describe_failure(error)
    return "There is no network connection to the server. Connect, check any proxy setting, and try again."


def _describe_status(status_code: int) -> str:
    if status_code in (404, 410):
        return f"The server no longer has it (HTTP {status_code}). Update the workbook, which may have a new address."
    if status_code == 429:
        return "The server's rate limit for this network was reached (HTTP 429). Wait a few minutes and try again."
    if status_code >= 500:
        return f"The server is unavailable (HTTP {status_code}). Try again later."
    return f"The server or a proxy refused the request (HTTP {status_code}). Try another network."
