"""Every error that Abacist raises on purpose. Each message is meant for the user as it stands."""

import os
import sys


class AbacistError(Exception):
    """The base of them all."""


class InputError(AbacistError, ValueError):
    """A question, file or setting can't be used."""


class SetupError(AbacistError):
    """Something that Abacist needs is missing or refused; trying again won't help until it is mended."""


class MissingExtraError(SetupError):
    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(f"{purpose} needs the '{extra}' extra: {_install_command(extra)}")


class SandboxError(AbacistError):
    """The sandbox failed, as opposed to the code in it."""


class SandboxBusyError(SandboxError):
    """Every container stayed in use for as long as the caller would wait."""


class ModelError(AbacistError):
    """The language model gave no reply."""


class ContextOverflowError(ModelError):
    """The conversation is longer than the model can read."""


class CancelledError(AbacistError):
    """The caller no longer wants the result."""


def _install_command(extra: str) -> str:
    """Abacist isn't on PyPI, so this names the checkout, or else the extra's own libraries."""
    import shlex
    from importlib import metadata, util
    from pathlib import Path

    root = Path(__file__).parent.parent
    if (root / "pyproject.toml").is_file() and (root / "constraints.txt").is_file():
        wanted = ["-e", f"{root}[{extra}]"]
    else:
        lines = (line.partition(";") for line in metadata.requires("abacist") or ())
        wanted = [name.strip() for name, _, marker in lines if f"extra == '{extra}'" in marker.replace('"', "'")]
    pip = [sys.executable, "-m", "pip", "install"]
    command = [*(pip if util.find_spec("pip") else ["uv", "pip", "install", "--python", sys.executable]), *wanted]
    if os.name == "nt":
        return " ".join(f'"{word}"' if set(word) & set(" <>,") else word for word in command)
    return shlex.join(command)
