"""The user's own templates: a JSON file for each, so that two writers never undo each other."""

import json
import logging
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from abacist.errors import InputError
from abacist.paths import data_dir
from abacist.reading import read_text
from abacist.storage import check_version, write_file
from abacist.templates.template import MAX_SOURCE_CHARACTERS, Template, read_templates

log = logging.getLogger(__name__)

VERSION = 1
MAX_NAME_CHARACTERS = 60
MAX_TEMPLATES = 2000


class _Header(BaseModel):
    format: Literal["abacist-template"]
    version: int


class _Stored(_Header):
    name: str
    source: str


class TemplateStore:
    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = Path(folder) if folder else data_dir() / "templates"
        self._read: dict[tuple[Path, int, int], Template | None] = {}

    def templates(self) -> list[Template]:
        """A file that can't be read is passed over with a warning, so that it doesn't stop every question."""
        known = {}
        for path in sorted(self.folder.glob("[!.]*.json")):
            try:
                version = (path, path.stat().st_mtime_ns, path.stat().st_size)
            except OSError:
                continue  # Removed meanwhile.
            known[version] = self._read[version] if version in self._read else _read_or_warn(path)
        self._read = known
        return [template for template in known.values() if template]

    def check_room(self, name: str, *, replace: bool = False) -> None:
        if self._path(name).exists():
            if not replace:
                raise InputError(f"You already have a template named {name}. Choose another name, or replace it.")
        elif sum(1 for _ in self.folder.glob("*.json")) >= MAX_TEMPLATES:
            raise InputError(f"You have {MAX_TEMPLATES:,} templates, which is the limit. Remove some.")

    def keep(self, template: Template, *, replace: bool = False) -> None:
        self.check_room(template.name, replace=replace)
        stored = _Stored(format="abacist-template", version=VERSION, name=template.name, source=template.source)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Can't write in {self.folder}: {error.strerror}.") from None
        write_file(self._path(template.name), json.dumps(stored.model_dump(), indent=1))

    def remove(self, name: str) -> None:
        try:
            self._path(name).unlink()
        except FileNotFoundError:
            raise InputError(f"You have no template named {name}.") from None
        except OSError as error:
            raise InputError(f"Can't remove {self._path(name)}: {error.strerror}.") from None

    def _path(self, name: str) -> Path:
        if not name.isidentifier() or len(name) > MAX_NAME_CHARACTERS:
            raise InputError(f"A template's name is a Python name of at most {MAX_NAME_CHARACTERS} characters.")
        return self.folder / f"{name.lower()}.json"  # Some file systems ignore case, so all do.


def _read_or_warn(path: Path) -> Template | None:
    try:
        text = read_text(path, max_characters=MAX_SOURCE_CHARACTERS * 13)
        check_version(path, _Header.model_validate_json(text).version, VERSION)
        stored = _Stored.model_validate_json(text)
        return {template.name: template for template in read_templates(stored.source, str(path))}[stored.name]
    except (ValidationError, KeyError):
        log.warning("%s is damaged, or is not a template, so it is passed over.", path)
    except InputError as error:
        log.warning("%s", error)
    return None
