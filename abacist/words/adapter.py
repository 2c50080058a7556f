"""An adapter folder: peft's two files, and a card that names the base model and says how it was trained."""

import json
import logging
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from abacist.errors import InputError, MissingExtraError, SetupError
from abacist.models.local.source import Source, fingerprint
from abacist.reading import read_text
from abacist.storage import Cache, check_version, write_file

log = logging.getLogger(__name__)

FORMAT = 1
CARD = "abacist.json"
MERGED = Cache("adapters", 8 * 2**30)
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
        write_file(folder / CARD, json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Card":
        if not (folder / CARD).is_file():
            raise InputError(f"{folder} is no adapter folder: it has no {CARD}. `abacist train words` makes one.")
        try:
            fields = json.loads(read_text(folder / CARD))
        except (json.JSONDecodeError, RecursionError):
            fields = None
        match fields:
            case {"format": int(version)}:
                check_version(folder, version, FORMAT)
        match fields:
            case {"format": int(), "base": str(base), "training": dict(training), "finished": bool(finished)}:
                return cls(base, training, finished)
        raise InputError(f"{folder / CARD} is damaged.")


def require_peft(purpose: str) -> None:
    if not find_spec("peft"):
        raise MissingExtraError("train", purpose)


def load_base(name: str, dtype: Any) -> tuple[Any, Any]:
    """The network, and its tokenizer with the adapters' template."""
    from abacist.models.local.torch_network import load_pretrained

    source = Source.find(name)
    if source.is_gguf:
        raise InputError(f"An adapter needs a model with safetensors weights, and {name} is a file.")
    network, tokenizer = load_pretrained(source.weights(), dtype)
    tokenizer.chat_template = TEMPLATE
    return network, tokenizer


def merged_model(adapter: Path) -> Path:
    """A cached model folder with the adapter added to its base's weights, which either engine can run."""
    card = Card.load(adapter)
    if not card.finished:
        raise InputError(f"The training in {adapter} is unfinished. Run the same `abacist train words` to go on.")
    try:
        return MERGED.get(f"words-{fingerprint(adapter)}", lambda folder: _merge(adapter, card, folder))
    except OSError as error:
        raise SetupError(f"Can't keep the merged model in {MERGED.folder}: {error.strerror or error}.") from None


def _merge(adapter: Path, card: Card, folder: Path) -> None:
    require_peft("Loading an adapter")
    if not (adapter / "adapter_model.safetensors").is_file():  # Or peft would look for a pickle, and then on the hub.
        raise InputError(f"{adapter} lacks adapter_model.safetensors.")
    log.info("Merging the adapter into %s, once.", card.base)
    import peft

    network, tokenizer = load_base(card.base, "float32")
    try:
        tuned = peft.PeftModel.from_pretrained(network, str(adapter.resolve())).merge_and_unload()
    except Exception as error:  # peft has no error class of its own.
        raise InputError(f"The adapter in {adapter} can't be loaded: {str(error).splitlines()[0]}") from None
    tuned.half().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
