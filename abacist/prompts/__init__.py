"""Prompt texts, as Jinja files. A file of the same name in the user's folder takes the place of one here."""

import hashlib
import re
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from abacist.errors import InputError
from abacist.reading import read_text

BUILT_IN = Path(__file__).parent


class Prompts:
    def __init__(self, folder: Path | None = None) -> None:
        self._paths = {path.stem: path for path in sorted(BUILT_IN.glob("*.md"))}
        if folder is not None:
            self._paths |= self._replacements(folder)
        self._sources = {name: read_text(path) for name, path in self._paths.items()}
        self._environment = SandboxedEnvironment(
            loader=jinja2.DictLoader(self._sources), trim_blocks=True, undefined=jinja2.StrictUndefined
        )

    @property
    def digest(self) -> str:
        """Changes with any prompt, so that a run can tell which ones it was made with."""
        return hashlib.sha256(repr(sorted(self._sources.items())).encode()).hexdigest()

    def render(self, name: str, **values: Any) -> str:
        try:
            return self._environment.get_template(name).render(values).strip()
        except jinja2.TemplateError as error:
            raise InputError(f"The prompt {self._paths[name]} has a fault: {error}") from None

    def turns(self, name: str, **values: Any) -> list[dict[str, str]]:
        """A dialogue, in which the lines `=== user` and `=== assistant` begin the turns."""
        before, *parts = re.split(r"(?im)^===[ \t]*(user|assistant)[ \t]*$", self.render(name, **values))
        if before.strip():
            raise InputError(f"The prompt {self._paths[name]} must begin with the line '=== user'.")
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [{"role": role.lower(), "content": content.strip()} for role, content in pairs]

    def _replacements(self, folder: Path) -> dict[str, Path]:
        if not folder.is_dir():
            raise InputError(f"The prompts folder {folder} doesn't exist.")
        files = (path for path in folder.iterdir() if path.suffix.lower() == ".md")
        found = {path.stem.lower(): path for path in files if path.stem.lower() in self._paths}
        if not found:
            raise InputError(f"{folder} holds no prompt. Their names are {', '.join(f'{n}.md' for n in self._paths)}.")
        return found
