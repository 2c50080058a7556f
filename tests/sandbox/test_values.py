"""Files, results, settings and the small rules, with no sandbox running."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.errors import InputError
from abacist.sandbox import File, Result, Sandbox, SandboxSettings
from abacist.sandbox.file import MAX_FILE_BYTES, safe_name
from abacist.sandbox.link import _messages
from abacist.sandbox.preloading import Preloading
from abacist.sandbox.runner.protocol import HEADER

seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.mark.parametrize("name", ["", ".", "..", "../a", "/a", "a\\b", "a\n", "a\0", "\udc80", "é" * 128])
def test_unsafe_names_are_refused(name):
    with pytest.raises(InputError, match="can't be a file name"):
        File(name, b"")


@seeded
@given(st.text(st.characters(), max_size=400) | st.text("./\\ a", max_size=6))
def test_any_name_can_be_made_safe_and_unique(name):
    first = File(safe_name(name), b"").name
    assert Path("folder", first).parent == Path("folder")
    assert File(safe_name(name, taken={first}), b"").name != first


@pytest.mark.parametrize(
    ("name", "media_type"),
    [
        ("a.PNG", "image/png"),
        ("a.csv", "text/csv"),
        ("a.csv.gz", "application/octet-stream"),
        ("a", "application/octet-stream"),
    ],
)
def test_media_types(name, media_type):
    assert File(name, b"").media_type == media_type


def test_reading_a_file(tmp_path):
    (tmp_path / "données 1.csv").write_bytes(b"\xef\xbb\xbf1;2\r\n")
    assert File.read(tmp_path / "données 1.csv") == File("données 1.csv", b"\xef\xbb\xbf1;2\r\n")
    (tmp_path / "big").touch()
    os.truncate(tmp_path / "big", MAX_FILE_BYTES + 1)
    for name, told in [("missing", "No such file"), (".", "Is a directory"), ("big", "48 MiB"), ("a\0", "null")]:
        with pytest.raises(InputError, match=told):
            File.read(tmp_path / name)


@seeded
@given(st.text(), st.none() | st.text(), st.binary())
def test_a_result_survives_json(stdout, value, data):
    result = Result("error", stdout, value=value, files=(File("a.bin", data),), state_lost=True)
    assert Result.from_dict(json.loads(json.dumps(result.to_dict())) | {"kind": "result"}) == result


@seeded
@given(st.lists(st.tuples(st.binary(min_size=4, max_size=4), st.binary(max_size=30))), st.integers(1, 40))
def test_messages_survive_any_division_of_the_stream(messages, size):
    stream = b"".join(HEADER.pack(kind, len(body)) + body for kind, body in messages)
    assert list(_messages(stream[start : start + size] for start in range(0, len(stream), size))) == messages


def test_settings_come_from_arguments_then_variables(monkeypatch):
    monkeypatch.setenv("ABACIST_SANDBOX", "jail")
    monkeypatch.setenv("ABACIST_TIMEOUT", "3")
    chosen = Sandbox(backend="docker").settings
    assert (Sandbox().settings.backend, chosen.backend, chosen.timeout) == ("jail", "docker", 3)
    assert Sandbox(**chosen.model_dump()).settings == chosen


@pytest.mark.parametrize("bad", [{"timeout": 0}, {"backend": "host"}, {"memory_mb": 1}, {"memroy_mb": 300}])
def test_bad_settings(bad):
    with pytest.raises(InputError, match="Bad setting"):
        SandboxSettings(**bad)


@pytest.mark.parametrize(
    ("code", "memory_mb", "modules"),
    [
        ("print(1)", 256, []),
        ("from scipy import optimize", 256, ["scipy.optimize"]),
        ("import numpy as np, pandas\nnp.random.rand()", 256, ["numpy", "numpy.random", "pandas"]),
        ("import numpy, pandas", 128, ["numpy"]),
        ("import numpy", 64, []),
    ],
)
def test_a_container_preloads_what_the_first_block_names_and_can_afford(code, memory_mb, modules):
    assert Preloading(memory_mb, takes_memory=True).for_session(code, more_may_follow=True) == modules


def test_making_a_sandbox_imports_nothing_heavy():
    program = "import sys, abacist.cli.exec\nabacist.Sandbox()\nprint({'docker', 'numpy', 'sympy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
