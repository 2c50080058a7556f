"""An adapter folder: peft's two files, and a card that names the base model and says how it was trained."""

import json
import logging
import os
import shutil
import tempfile
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from abacist.errors import InputError, MissingExtraError, SetupError
from abacist.models.local.source import Source, fingerprint
from abacist.paths import cache_dir
from abacist.reading import read_text
from abacist.storage import replacing

log = logging.getLogger(__name__)

FORMAT = 1
CARD = "abacist.json"
MERGED_KEPT = 4
# A tuned model needs no instructions, and a chat's own marks would be a sixth of all that it reads.
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}"
    "{{ m.content }}{{ eos_token if m.role == 'assistant' else '\\n###\\n' }}{% endfor %}"
)


@dataclass(frozen=True)
class Card:
    base: str
    training: dict[str, Any]
    """The settings, and a digest of the examples."""
    finished: bool

    def save(self, folder: Path) -> None:
        with replacing(folder / CARD) as draft:
            draft.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Card":
        if not (folder / CARD).is_file():
            raise InputError(f"{folder} is no adapter folder: it has no {CARD}. `abacist train words` makes one.")
        try:
            fields = json.loads(read_text(folder / CARD))
        except (json.JSONDecodeError, RecursionError):
            fields = None
        match fields:
            case {"format": int(version)} if version > FORMAT:
                raise InputError(f"{folder} was made by a later Abacist (format {version}). Upgrade to use it.")
            case {"format": int(), "base": str(base), "training": dict(training), "finished": bool(finished)}:
                return cls(base, training, finished)
        raise InputError(f"{folder / CARD} is damaged.")


def require_peft(purpose: str) -> None:
    if not find_spec("peft"):
        raise MissingExtraError("train", purpose)


def load_base(name: str, dtype: Any) -> tuple[Any, Any]:
    """The network, and its tokenizer with the adapters' template."""
    import transformers

    transformers.logging.disable_progress_bar()
    source = Source.find(name)
    if source.is_gguf:
        raise InputError(f"An adapter needs a model with safetensors weights, and {name} is a file.")
    folder = source.weights()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        network = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, trust_remote_code=False, use_kernels=False
        )
    except Exception as error:  # Transformers has no error class of its own.
        raise SetupError(f"PyTorch can't load {name}: {str(error).splitlines()[0]}") from None
    tokenizer.chat_template = TEMPLATE
    return network, tokenizer


def merged_model(adapter: Path) -> Path:
    """A cached model folder with the adapter added to its base's weights, which either engine can run."""
    card = Card.load(adapter)
    if not card.finished:
        raise InputError(f"The training in {adapter} is unfinished. Run the same `abacist train words` to go on.")
    cache = cache_dir() / "adapters"
    merged = cache / f"words-{fingerprint(adapter)}"
    try:
        if not merged.is_dir():
            _add_to_cache(adapter, card, merged)
        os.utime(merged)
    except OSError as error:
        raise SetupError(f"Can't keep the merged model in {cache}: {error.strerror or error}.") from None
    return merged


def _add_to_cache(adapter: Path, card: Card, merged: Path) -> None:
    from filelock import FileLock

    merged.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(merged.parent / ".lock"):
        if merged.is_dir():
            return
        entries = sorted(merged.parent.glob("words-*"), key=lambda entry: entry.stat().st_mtime, reverse=True)
        for stale in [*entries[MERGED_KEPT - 1 :], *merged.parent.glob(".draft*")]:
            shutil.rmtree(stale, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=".draft", dir=merged.parent) as draft:
            _merge(adapter, card, Path(draft, "model"))
            Path(draft, "model").rename(merged)


def _merge(adapter: Path, card: Card, folder: Path) -> None:
    require_peft("Loading an adapter")
    if not (adapter / "adapter_model.safetensors").is_file():  # Or peft would look for a pickle, and then on the hub.
        raise InputError(f"{adapter} lacks adapter_model.safetensors.")
    log.info("Merging the adapter into %s, once.", card.base)
    import peft

    network, tokenizer = load_base(card.base, "float32")
    try:
        tuned = peft.PeftModel.from_pretrained(network, str(adapter.resolve())).merge_and_unload()
    except Exception as error:  # Nor has peft.
        raise InputError(f"The adapter in {adapter} can't be loaded: {str(error).splitlines()[0]}") from None
    tuned.half().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
