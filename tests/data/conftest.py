import gzip
import threading
from contextlib import ExitStack
from http.server import HTTPServer
from types import SimpleNamespace

import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, gzipped if its name says so, and gives the path."""

    def save(content, name="table.txt"):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a quiet loopback server and gives its address; retries do not wait."""
    monkeypatch.setenv("NETSURV_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    with ExitStack() as stack:

        def start(handler):
            handler.log_message = lambda *_: None
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start
