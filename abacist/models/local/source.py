"""Where a model's files are: on the Hugging Face hub, in a folder, or in one GGUF file."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from abacist.errors import InputError, SetupError
from abacist.models.settings import DEFAULT_MODEL
from abacist.reading import read_text

log = logging.getLogger(__name__)

_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.safetensors"]
# For each vocabulary that conversion has been checked on, llama.cpp's name for how it splits text.
_SPLITTERS = {("smollm3", 128256): "llama-bpe", ("llama", 49152): "smollm"}


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    """A GGUF file, or a folder that holds at least `config.json`."""
    on_hub: bool = False

    @classmethod
    def find(cls, name: str) -> "Source":
        """Uses the network only for a model that has never been fetched."""
        path = Path(name).expanduser()
        if name and (path.is_file() or (path / "config.json").is_file()):
            return cls(name, path)
        if not name or path.exists() or name.lower().endswith(".gguf") or name.startswith((".", "/", "~")):
            raise InputError(f"local:{name} is no GGUF file, and no folder with a config.json.")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        with _hub_errors(name):
            cached = try_to_load_from_cache(name, "config.json")
            config = cached if isinstance(cached, str) else hf_hub_download(name, "config.json")
        return cls(name, Path(config).parent, on_hub=True)

    @property
    def is_gguf(self) -> bool:
        return self.path.is_file()

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.read_json("config.json")

    @property
    def revision(self) -> str:
        """The hub's commit, or else a digest that changes whenever a file does."""
        return self.path.name[:16] if self.on_hub else fingerprint(self.path)

    @property
    def splitter(self) -> str | None:
        return _SPLITTERS.get((self.config.get("model_type", ""), self.config.get("vocab_size", 0)))

    def fits_llama(self) -> bool:
        if self.is_gguf:
            return True
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters") or {}
        plain = rope.get("rope_type", rope.get("type", "default")) == "default"
        return bool(self.splitter) and plain and not self.config.get("quantization_config")

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            return json.loads(read_text(self.path / name, max_characters=2**27))
        except json.JSONDecodeError as error:
            raise InputError(f"{self.path / name} is not valid JSON: {error}.") from None

    def has_weights(self) -> bool:
        if self.is_gguf:
            return True
        index = "model.safetensors.index.json"
        shards = self.read_json(index)["weight_map"].values() if (self.path / index).exists() else ["model.safetensors"]
        needed = {*shards, "tokenizer_config.json"}
        return all((self.path / name).exists() for name in needed) and not (self.on_hub and self._marker.exists())

    def weights(self) -> Path:
        """The folder, with everything in it. An interrupted download goes on from its finished files."""
        if self.on_hub and not self.has_weights():
            self._download()
        if not self.has_weights():
            raise InputError(f"local:{self.name} lacks its tokenizer or its weights in safetensors format.")
        return self.path

    @property
    def _marker(self) -> Path:
        return self.path.parent.parent / "abacist-download-unfinished"

    def _download(self) -> None:
        from huggingface_hub import snapshot_download

        size = " (6.2 GB)" if f"local:{self.name}" == DEFAULT_MODEL else ""
        log.info(
            "Downloading %s%s from Hugging Face, once. To use another model, give --model local:NAME, "
            "or --model NAME with --base-url or OPENAI_API_KEY.",
            *(self.name, size),
        )
        with _hub_errors(self.name):
            self._marker.touch()
            snapshot_download(self.name, revision=self.path.name, allow_patterns=_FILES, ignore_patterns=["*/*"])
            self._marker.unlink(missing_ok=True)


def fingerprint(path: Path) -> str:
    files = [path] if path.is_file() else sorted(each for each in path.iterdir() if each.is_file())
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the disk's.
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise SetupError(f"Can't fetch {name} from Hugging Face. Check the name and the network. ({cause})") from None
