"""Models behind a firewall. The hub's client reads its variables once, so each test starts a process."""

import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import orjson
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from platformdirs import user_cache_path

from pipeline.classifying.options import DEFAULT_ENCODERS
from pipeline.records import Comment
from pipeline.runtime.devices import pick_device, precision_name
from pipeline.runtime.hub import PINNED
from tests.support.outside import DECLOAK

pytestmark = pytest.mark.slow

MINI = "sentence-transformers/all-MiniLM-L12-v2"
LOAD = """
import sys, transformers
from pipeline.runtime.hub import load_pretrained
load_pretrained(getattr(transformers, sys.argv[1]), sys.argv[2])
"""


@pytest.fixture
def silent_hub():
    """Takes connections and never answers, like a hub behind a firewall that drops packets."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def run(command, port, **env):
    hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_ETAG_TIMEOUT": "1", "NO_PROXY": "127.0.0.1"}
    return subprocess.run(command, env=os.environ | hub | env, capture_output=True, text=True, timeout=600)


def linked_copy(source: Path, target: Path, pattern: str) -> None:
    for file in source.glob(pattern):
        (link := target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)


@pytest.fixture(scope="module")
def full_cache():
    subprocess.run([*DECLOAK, "download", "--device", "cpu"], check=True)


def test_after_download_nothing_is_asked_of_the_hub_or_written_to_the_cache(full_cache, silent_hub, tmp_path):
    linked_copy(Path(HF_HUB_CACHE), tmp_path / "hub", "models--*/snapshots/*/*")
    linked_copy(user_cache_path("decloak"), tmp_path / "decloak", "*.onnx")
    linked_copy(user_cache_path("decloak"), tmp_path / "decloak", "tokenizer-*.json")
    before = set(tmp_path.rglob("*"))

    command = [*DECLOAK, "download", "--device", "cpu"]
    where = {"HF_HUB_CACHE": str(tmp_path / "hub"), "XDG_CACHE_HOME": str(tmp_path)}
    result = run(command, silent_hub.getsockname()[1], **where)

    assert result.returncode == 0, result.stderr
    assert set(tmp_path.rglob("*")) == before  # no lock file, and no device id for telemetry
    with pytest.raises(BlockingIOError):
        silent_hub.accept()


def test_an_empty_cache_and_a_silent_hub_give_one_line(silent_hub, tmp_path):
    where = {"HF_HUB_CACHE": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}  # a graph needs no hub
    result = run([*DECLOAK, "download"], silent_hub.getsockname()[1], **where)

    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "HF_ENDPOINT" in line and "Timeout" in line


def test_a_cache_that_lacks_the_vocabulary_gives_no_empty_tokenizer(full_cache, silent_hub, tmp_path):
    linked_copy(Path(HF_HUB_CACHE), tmp_path, "models--*/snapshots/*/*config.json")
    command = [sys.executable, "-c", LOAD, "AutoTokenizer", MINI]

    assert (
        "Cannot load the model"
        in run(command, silent_hub.getsockname()[1], HF_HUB_CACHE=str(tmp_path)).stderr
    )


def test_a_model_without_safetensors_is_refused_without_asking_for_a_conversion(tmp_path):
    asked, config = [], orjson.dumps({"model_type": "bert"})

    class OnlyAConfig(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            found = self.path.endswith("/config.json")
            self.send_response(200 if found else 404)
            headers = {"X-Repo-Commit": "a" * 40, "ETag": "e", "Content-Length": len(config)}
            for name, value in (headers | ({} if found else {"X-Error-Code": "EntryNotFound"})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(config if self.command == "GET" else b"")

        do_HEAD = do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), OnlyAConfig) as hub:
        threading.Thread(target=hub.serve_forever).start()
        command = [sys.executable, "-c", LOAD, "AutoModel", "some/model"]
        result = run(command, hub.server_port, HF_HUB_CACHE=str(tmp_path))
        hub.shutdown()

    assert "safetensors" in result.stderr.splitlines()[-1]
    assert asked and all(path.startswith("/some/model/resolve/") for path in asked)


def test_versions_name_each_encoders_revision_and_precision(bundled):
    (balanced,), (fast,) = (bundled(name).moderate([Comment("", "你好")]) for name in ("balanced", "fast"))

    bert, mini = (PINNED[DEFAULT_ENCODERS[language].name][:8] for language in ("zh", "en"))
    precision = precision_name(pick_device(), "int8")
    assert balanced.versions["lm"] == f"zh={bert}-{precision}"
    assert balanced.versions["encoder"] == f"en={mini}-{precision} zh={bert}-{precision}"
    assert not {"lm", "encoder"} & fast.versions.keys()
