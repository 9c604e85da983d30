"""When the default system is the starter: not for a passing fault of the hub, but wherever the networks cannot run."""

import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from twowire.errors import InputError
from twowire.features.graph import Graph
from twowire.storage import provided

MODEL = b"the weights"
FETCH = f"""
from hashlib import sha256
from twowire.storage import hub
[path] = hub.fetch([hub.EMBEDDING._replace(sha256=sha256({MODEL}).hexdigest())])
print(path.read_text())
"""


@pytest.mark.parametrize(("method", "fault"), [("HEAD", "slow"), ("HEAD", 429), ("HEAD", 503), ("GET", 429)])
def test_a_model_is_fetched_despite_one_fault_of_the_hub_and_only_once(run, tmp_path, method, fault):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.command)
            is_faulty = self.command == method and asked.count(method) == 1
            if is_faulty and fault != "slow":
                return self.send_error(fault)
            time.sleep(3.5 * is_faulty)
            self.send_response(200)
            for header in ("X-Repo-Commit", self.path.split("/")[4]), ("ETag", "abc"), ("Content-Length", len(MODEL)):
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(MODEL * (self.command == "GET"))

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        environment |= {"HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
        output = run(sys.executable, "-c", FETCH + FETCH, env=environment, cwd=tmp_path).stdout
        server.shutdown()
    assert output == "the weights\n" * 2
    assert sorted(asked) == sorted(["HEAD", "GET", *[method] * (fault != "slow")])


@pytest.mark.parametrize(
    ("runtime", "cause"),
    [(None, "Intel Macs and from Python 3.15"), (SimpleNamespace(__version__="1.23.2"), "1.23.2 is installed")],
)
def test_without_a_sound_runtime_the_starter_serves_and_says_why(monkeypatch, caplog, runtime, cause):
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime)
    monkeypatch.setenv(provided.VARIABLE, "")
    monkeypatch.setattr(provided, "locate", lambda _: pytest.fail("models were sought that cannot run"))
    name, caveat = provided.choose_default()
    assert name == "starter" and "onnxruntime 1.29 or later" in caveat and cause in caveat
    assert caplog.messages == [caveat]
    with pytest.raises(InputError, match=cause):
        Graph(b"")
