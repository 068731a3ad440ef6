"""No library that rotcore uses reports on the person, or leaves an identifier with them."""

import json
import os
import subprocess
import sys

import pytest

from tests import made
from tests.screens import ROOT

PROGRAM = """if True:
    import json, os, rotcore
    rotcore.load("texts.txt", encoder="hf:o/m")
    from huggingface_hub import constants
    print(json.dumps([os.environ.get("ORT_DISABLE_TELEMETRY"), constants.HF_HUB_DISABLE_TELEMETRY]))
"""


@pytest.fixture
def person(tmp_path):
    (tmp_path / "person").mkdir()
    return tmp_path / "person"


@pytest.fixture
def encode(publisher, save, home, person):
    """Fetches and runs an encoder in a fresh process, and returns the libraries' settings."""
    publisher.put_on_the_hub(made.encoder()[0])
    texts = save("\n".join(made.tickets(rows=8)[0]), "texts.txt")
    # Nothing else is inherited: CI, for one, turns ONNX Runtime's telemetry off by itself.
    bare = {
        "HOME": str(person),
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(ROOT),
        "ROTCORE_HOME": str(home),
        "HF_ENDPOINT": publisher.url,
    }

    def run(**settings):
        command = [sys.executable, "-c", PROGRAM]
        printed = subprocess.check_output(
            command, env=bare | settings, cwd=texts.parent, timeout=120
        )
        return json.loads(printed)

    return run


def test_encoding_leaves_no_trace_and_asks_the_hub_only_for_the_model(encode, publisher, person):
    _, hub_setting = encode()
    assert list(person.rglob("*")) == []
    assert [path for path, _ in publisher.requests if "/o/m" not in path] == []
    # The hub's own client would add the versions of Python and torch, and the tool that runs it.
    assert not any(";" in headers["User-Agent"] for _, headers in publisher.requests)
    assert hub_setting is False  # the person's own use of the hub is as they left it


def test_a_persons_own_settings_stand(encode, publisher):
    # With CI set, ONNX Runtime sends nothing from this test even though it is allowed to.
    own = {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "HF_TOKEN": "hf_x"}
    assert encode(CI="true", **own) == ["0", False]
    assert {headers["Authorization"] for _, headers in publisher.requests} == {None}
