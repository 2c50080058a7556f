"""Getting a GGUF file: from a hub on loopback, or by converting."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import gguf
import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from abacist.errors import InputError, MissingExtraError, SetupError
from abacist.models.local import check_embedded, load_embedded
from abacist.models.local.source import Source
from abacist.models.local.weights import as_gguf
from abacist.models.settings import ModelSettings

DEFAULT, READY = "HuggingFaceTB/SmolLM3-3B", "ggml-org/SmolLM3-3B-GGUF"
COMMIT = "c" * 40
WEIGHT = np.random.default_rng(0).normal(size=(600, 256)).astype("f2")


def model_files():
    """Enough of a SmolLM3 to convert."""
    config = {"model_type": "smollm3", "vocab_size": 128256, "num_hidden_layers": 8, "rope_theta": 1e4}
    config |= {"max_position_embeddings": 64, "hidden_size": 256, "intermediate_size": 256, "rms_norm_eps": 1e-5}
    config |= {"num_attention_heads": 4, "num_key_value_heads": 2}
    tensors = {f"model.layers.{layer}.mlp.down_proj.weight": WEIGHT[:4] for layer in range(8)}
    tensors |= {"model.embed_tokens.weight": WEIGHT, "model.norm.weight": WEIGHT[0]}
    tokenizer = {"model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]}, "added_tokens": []}
    texts = {"config.json": config, "tokenizer.json": tokenizer, "tokenizer_config.json": {}}
    return {name: json.dumps(text).encode() for name, text in texts.items()} | {"model.safetensors": save(tensors)}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path).removeprefix("/api/models")
        _, owner, name, verb, _, *file = path.split("/")
        self.server.asked.append(path)
        files, file = self.server.repositories.get(f"{owner}/{name}"), "/".join(file)
        if files is None or files == "gated":
            return self.send(401, b"", {"X-Error-Code": "GatedRepo" if files else "RepoNotFound"})
        if verb == "resolve":
            if file not in files:
                return self.send(404, b"", {"X-Error-Code": "EntryNotFound"})
            return self.send(200, files[file], {"ETag": hashlib.sha1(files[file]).hexdigest(), "X-Repo-Commit": COMMIT})
        tree = [
            {"type": "file", "path": each, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for each, data in files.items()
        ]
        return self.send(200, json.dumps(tree if verb == "tree" else {"id": name, "sha": COMMIT}).encode(), {})

    do_HEAD = do_GET

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repositories, server.asked = {DEFAULT: model_files()}, []
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "model").mkdir()
    for name, data in model_files().items():
        (tmp_path / "model" / name).write_bytes(data)
    return tmp_path / "model"


def test_the_ready_made_file_is_all_that_is_fetched_and_only_once(hub):
    hub.repositories[READY] = {"SmolLM3-Q4_K_M.gguf": b"ready"}
    assert "will be downloaded" in check_embedded(DEFAULT, ModelSettings(engine="llama"))["state"]
    assert not hub.asked
    assert as_gguf(Source.find(DEFAULT), "q4_k_m").read_bytes() == b"ready"
    assert all(READY in path for path in hub.asked)
    hub.asked.clear()
    assert as_gguf(Source.find(DEFAULT), "q4_k_m").read_bytes() == b"ready"
    assert not hub.asked


def test_without_it_the_original_is_converted(hub):
    path = as_gguf(Source.find(DEFAULT), "q4_k_m")
    assert path.read_bytes().startswith(b"GGUF")
    # The name that the first release gave it, so that its conversions are still found.
    assert path.name == f"SmolLM3-3B-{COMMIT[:16]}-q4_k_m-v1.gguf"
    hub.asked.clear()
    assert as_gguf(Source.find(DEFAULT), "q4_k_m") == path
    assert not hub.asked


def test_any_file_on_the_hub_with_all_its_parts(hub):
    hub.repositories["some/one"] = {f"q4/big-0000{part}-of-00002.gguf": b"part %d" % part for part in (1, 2)}
    path = as_gguf(Source.find("some/one/q4/big-00001-of-00002.gguf"), "q4_k_m")
    assert [each.read_bytes() for each in sorted(path.parent.iterdir())] == [b"part 1", b"part 2"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("big/gated", "gated.*hf auth login"),
        ("big/gated/file.gguf", "gated.*hf auth login"),
        ("no/such", "Check the name"),
        (f"{DEFAULT}/absent.gguf", r"absent\.gguf"),
    ],
)
def test_what_the_hub_refuses_is_explained(hub, name, cause):
    hub.repositories["big/gated"] = "gated"
    with pytest.raises(SetupError, match=cause):
        load_embedded(name, ModelSettings())


@pytest.mark.parametrize("name", ["", "a.gguf", "models/a.gguf", "./a/b/c.gguf", "/a/b/c.gguf", "~/nowhere"])
def test_a_missing_path_is_not_looked_for_on_the_hub(name):
    with pytest.raises(InputError, match="is no GGUF file"):
        Source.find(name)


def test_conversion_follows_llamas_mixture_and_needs_no_torch(folder):
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None, tokenizers=None);"
        "from abacist.models.local import Source, as_gguf; print(as_gguf(Source.find(sys.argv[1]), 'q4_k_m', 2))"
    )
    path = subprocess.check_output([sys.executable, "-c", script, folder], text=True).strip()
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}
    kinds = [tensors[f"blk.{layer}.ffn_down.weight"].tensor_type.name[1] for layer in range(8)]
    assert "".join(kinds) == "64464466"
    for name, error in {"token_embd.weight": 0.1, "blk.1.ffn_down.weight": 0.3, "output_norm.weight": 0}.items():
        numbers = gguf.dequantize(tensors[name].data, tensors[name].tensor_type).reshape(-1, 256)
        np.testing.assert_allclose(numbers, WEIGHT[: len(numbers)], atol=error)


@pytest.mark.parametrize("size", [0, 20, -100])
def test_a_shard_cut_short_is_named(folder, size):
    shard = folder / "model.safetensors"
    shard.write_bytes(shard.read_bytes()[:size])
    with pytest.raises(SetupError, match=r"model\.safetensors is damaged"):
        as_gguf(Source.find(str(folder)), "q8_0")


def test_a_model_that_needs_torch_says_how_to_install_it(folder, monkeypatch):
    (folder / "config.json").write_text('{"model_type": "qwen3"}')
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"install -e .*\[torch\]"):
        load_embedded(str(folder), ModelSettings())


def test_a_machine_without_openmp_hears_of_it_before_any_download(hub, monkeypatch):
    def absent(name):
        raise OSError(f"{name}: cannot open shared object file")

    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("ctypes.CDLL", absent)
    with pytest.raises(SetupError, match="apt install libgomp1"):
        load_embedded(DEFAULT, ModelSettings())
    assert not hub.asked
