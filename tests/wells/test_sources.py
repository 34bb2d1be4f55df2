"""Downloading, against a loopback server that fails on request."""

import hashlib
import http.server
import os
import socket
import ssl
import sys
import threading
import time
from types import SimpleNamespace

import pytest
import trustme

from utils import cli, wells
from utils.wells import download, sources

CONTENT = b"depth and gamma ray\n" * 500
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


class Handler(http.server.BaseHTTPRequestHandler):
    """Answer with the next of `server.state.failures`, and normally once they are used up."""

    def do_GET(self):
        state = self.server.state
        state.request_count += 1
        failure = state.failures.pop(0) if state.failures else None
        if failure == "stall before headers":
            state.finished.wait(30)
        if failure in ("stall before headers", "cut before headers"):
            return
        self.send_response(failure if isinstance(failure, int) else 200)
        if failure == 429:
            self.send_header("Retry-After", "17")
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"cut in body": CONTENT[:999], "stall in body": CONTENT[:999], "corrupt": CONTENT[::-1]}
        self.wfile.write(bodies.get(failure, CONTENT))
        if failure == "stall in body":
            state.finished.wait(30)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    state = SimpleNamespace(
        failures=[], request_count=0, sleeps=[], cache=tmp_path / "cache", finished=threading.Event()
    )

    def set_base_url(url):
        digest = hashlib.sha256(CONTENT).hexdigest()
        files = [
            sources.Source(f"basin/{index}.las", ("training",), digest, f"{url}/{index}")
            for index in range(3)
        ]
        monkeypatch.setattr(sources, "SOURCES", files)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.state, state.httpd, state.set_base_url = state, httpd, set_base_url
        httpd.handle_error = lambda *_: None
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        set_base_url(f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setattr(download, "READ_TIMEOUT_SECONDS", 1)
        monkeypatch.setattr(time, "sleep", state.sleeps.append)
        monkeypatch.setattr(sources.platformdirs, "user_cache_path", lambda _: state.cache)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("WORKBOOK_DATA")
        yield state
        state.finished.set()
        httpd.shutdown()


@pytest.fixture
def authority(server, monkeypatch):
    """Serve over TLS, with a certificate from an authority that nothing trusts yet."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server.httpd.socket = context.wrap_socket(server.httpd.socket, server_side=True)
    server.set_base_url(f"https://127.0.0.1:{server.httpd.server_port}")
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    return authority


def list_files(directory):
    return sorted(path.name for path in directory.rglob("*") if path.is_file())


def fetch_contents():
    return [path.read_bytes() for path in sources.fetch_role("training")]


def test_files_are_downloaded_once(server):
    assert fetch_contents() == fetch_contents() == [CONTENT] * 3
    assert server.request_count == 3


@pytest.mark.parametrize(
    "failure",
    [429, 503, "stall before headers", "stall in body", "cut before headers", "cut in body", "corrupt"],
)
def test_transient_failure_is_retried(server, failure):
    server.failures = [None, failure, failure]
    assert fetch_contents() == [CONTENT] * 3
    assert not server.failures


def test_retry_after_is_honoured(server):
    server.failures = [429]
    fetch_contents()
    assert server.sleeps == [17]


def test_backoff_grows(server):
    server.failures = [503] * 5
    fetch_contents()
    assert server.sleeps == sorted(server.sleeps)
    assert server.sleeps[-1] >= 16


@pytest.mark.parametrize(
    ("failure", "request_count", "message"),
    [
        (404, 1, "no longer has it"),
        (403, 1, "refused the request"),
        (429, 7, "rate limit"),
        (503, 7, "server is unavailable"),
        ("stall before headers", 4, "stalling or breaking"),
        ("cut in body", 3, "stalling or breaking"),
        ("corrupt", 3, "wrong checksum"),
    ],
)
def test_lasting_failure_falls_back_with_its_own_message(server, failure, request_count, message, capsys):
    server.failures = [failure] * 50
    assert wells.open_field().simulated
    assert (server.request_count, list_files(server.cache)) == (request_count, [])
    assert message in capsys.readouterr().err


def test_no_network_falls_back_without_backoff(server, capsys):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server.set_base_url(f"http://127.0.0.1:{unused.getsockname()[1]}")
        assert wells.open_field().simulated
    assert not server.sleeps
    assert "no network connection" in capsys.readouterr().err


def test_untrusted_certificate_is_refused(server, authority):
    with pytest.raises(wells.WellsUnavailable, match="certificate could not be verified"):
        fetch_contents()
    assert (server.request_count, server.sleeps) == (0, [])


@pytest.mark.skipif(sys.platform != "linux", reason="only OpenSSL's store can be redirected")
def test_authority_in_the_system_store_is_trusted(authority, monkeypatch, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "store.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "store.pem"))
    assert fetch_contents() == [CONTENT] * 3


def test_role_is_downloaded_only_when_it_is_used(server, monkeypatch):
    rare = sources.SOURCES[0]._replace(file="basin/rare.las", roles=("rare_rock",))
    monkeypatch.setattr(sources, "SOURCES", [*sources.SOURCES, rare])
    monkeypatch.setattr("utils.wells.field.read", lambda path: path.name)
    field = wells.open_field()
    assert "1 rare_rock" in repr(field)
    assert field.training == list_files(server.cache) == ["0.las", "1.las", "2.las"]
    assert (field.rare_rock, server.request_count) == (["rare.las"], 4)


def test_corrupt_file_in_the_cache_is_replaced(server):
    path = sources.fetch_role("training")[1]
    path.write_bytes(CONTENT[:10])
    sources.fetch_role("training")
    assert (path.read_bytes(), server.request_count) == (CONTENT, 4)


def test_data_directory_disables_the_network_and_is_not_modified(server, monkeypatch, tmp_path):
    assert cli.main(["fetch", str(tmp_path / "shared")]) == 0
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path / "shared"))
    path = sources.fetch_role("training")[2]
    path.write_bytes(b"cut")
    with pytest.raises(wells.WellsUnavailable, match=r"1 of the 3 files.*basin/2\.las"):
        sources.fetch_role("training")
    assert cli.main(["fetch"]) == 1
    assert (server.request_count, path.read_bytes()) == (3, b"cut")


def test_fetch_into_a_directory_backs_up_an_edited_file(server, tmp_path):
    path = tmp_path / "shared" / "basin" / "0.las"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"my edits")
    assert cli.main(["fetch", str(tmp_path / "shared")]) == 0
    assert path.read_bytes() == CONTENT
    assert [backup.read_bytes() for backup in path.parent.glob("*.old")] == [b"my edits"]


@posix_only
@pytest.mark.parametrize("name", ["shared", "cache"])
def test_fetched_files_are_readable_by_other_users(server, tmp_path, name, request):
    request.addfinalizer(lambda umask=os.umask(0o077): os.umask(umask))  # noqa: B008
    directory = tmp_path / name
    assert cli.main(["fetch", str(directory)]) == 0
    (directory / "basin" / "0.las").chmod(0o600)  # as 0.2 left it
    assert cli.main(["fetch", str(directory)]) == 0
    assert {path.stat().st_mode & 0o777 for path in directory.rglob("*.las")} == {0o644}
    assert {path.stat().st_mode & 0o777 for path in (directory, directory / "basin")} == {0o755}
