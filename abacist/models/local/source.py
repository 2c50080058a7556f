"""Where a model's files are: on the Hugging Face hub, in a folder, or in one GGUF file."""

import hashlib
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from abacist.errors import InputError, SetupError
from abacist.reading import read_text

log = logging.getLogger(__name__)

_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.safetensors"]
# For each vocabulary that conversion has been checked on, llama.cpp's name for how it splits text.
_SPLITTERS = {("smollm3", 128256): "llama-bpe", ("llama", 49152): "smollm"}


@dataclass(frozen=True)
class Source:
    name: str
    repository: str | None = None
    file: str = "config.json"
    """On the hub, the GGUF file, or else the file that stands for the folder."""

    @classmethod
    def find(cls, name: str) -> "Source":
        path, parts = Path(name).expanduser(), name.split("/", 2)
        if name and (path.is_file() or (path / "config.json").is_file()):
            return cls(name)
        if re.match(r"\w[\w.-]*(/|$)", name) and not path.exists():
            if not name.lower().endswith(".gguf"):
                return cls(name, name)
            if len(parts) == 3 and not path.parent.exists():
                return cls(name, "/".join(parts[:2]), parts[2])
        raise InputError(f"local:{name} is no GGUF file, no folder with a config.json, and no OWNER/REPO/FILE.gguf.")

    @property
    def is_gguf(self) -> bool:
        return self.file != "config.json" if self.repository else self.path.is_file()

    @property
    def is_fetched(self) -> bool:
        """Whether `path` can be had without the network."""
        return not self.repository or all(map(self._cached, self._parts))

    @cached_property
    def path(self) -> Path:
        """A GGUF file, or a folder that holds at least `config.json`."""
        if not self.repository:
            return Path(self.name).expanduser()
        from huggingface_hub import hf_hub_download

        if self.is_gguf and not self.is_fetched:
            self._announce()
        with _hub_errors(self.name):
            first, *_ = [Path(self._cached(part) or hf_hub_download(self.repository, part)) for part in self._parts]
        return first if self.is_gguf else first.parent

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.read_json("config.json")

    @property
    def revision(self) -> str:
        """The hub's commit, or else a digest that changes whenever a file does."""
        return self.path.name[:16] if self.repository else fingerprint(self.path)

    @property
    def splitter(self) -> str | None:
        return _SPLITTERS.get((self.config.get("model_type", ""), self.config.get("vocab_size", 0)))

    def can_convert(self) -> bool:
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters") or {}
        plain = rope.get("rope_type", rope.get("type", "default")) == "default"
        return bool(self.splitter) and plain and not self.config.get("quantization_config")

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            if isinstance(fields := json.loads(read_text(self.path / name, max_characters=2**27)), dict):
                return fields
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{self.path / name} is not valid JSON: {error}.") from None
        raise InputError(f"{self.path / name} holds no JSON object.")

    def has_weights(self) -> bool:
        if self.is_gguf or not self.is_fetched:
            return self.is_fetched
        index = "model.safetensors.index.json"
        shards = self.read_json(index)["weight_map"].values() if (self.path / index).exists() else ["model.safetensors"]
        is_unfinished = self.repository and self._marker.exists()
        return all((self.path / name).exists() for name in {*shards, "tokenizer_config.json"}) and not is_unfinished

    def weights(self) -> Path:
        """The folder, with everything in it. An interrupted download goes on from its finished files."""
        folder = self.path
        if self.repository and not self.has_weights():
            from huggingface_hub import snapshot_download

            self._announce()
            with _hub_errors(self.name):
                self._marker.touch()
                snapshot_download(self.repository, revision=folder.name, allow_patterns=_FILES, ignore_patterns=["*/*"])
                self._marker.unlink(missing_ok=True)
        if not self.has_weights():
            raise InputError(f"local:{self.name} lacks its tokenizer or its weights in safetensors format.")
        return folder

    @property
    def _marker(self) -> Path:
        return self.path.parent.parent / "abacist-download-unfinished"

    @property
    def _parts(self) -> list[str]:
        """A large GGUF file comes in numbered parts."""
        if split := re.fullmatch(r"(.+)-\d{5}-of-(00\d{3})\.gguf", self.file):
            return [f"{split[1]}-{number:05}-of-{split[2]}.gguf" for number in range(1, max(int(split[2]), 1) + 1)]
        return [self.file]

    def _cached(self, file: str) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        with _hub_errors(self.name):
            found = try_to_load_from_cache(self.repository or "", file)
        return found if isinstance(found, str) else None

    def _announce(self) -> None:
        log.info(
            "Downloading %s from Hugging Face, once. To use another model, give --model local:NAME, "
            "or --model NAME with --base-url or OPENAI_API_KEY.",
            self.name,
        )


def fingerprint(path: Path) -> str:
    files = [path] if path.is_file() else sorted(each for each in path.iterdir() if each.is_file())
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the disk's.
        from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

        log_in = "log in with `hf auth login`, or set HF_TOKEN"
        if isinstance(error, GatedRepoError):
            raise SetupError(f"{name} is gated. Accept its terms on its Hugging Face page, then {log_in}.") from None
        if isinstance(error, RepositoryNotFoundError):
            raise SetupError(f"Hugging Face shows no {name}. Check the name. If it is private, {log_in}.") from None
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise SetupError(f"Can't fetch {name} from Hugging Face. Check the name and the network. ({cause})") from None
