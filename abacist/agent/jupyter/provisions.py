"""Code for what the sandbox gives a block for free: modules, files, templates, `df` and `sql()`."""

import base64
import dis
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from abacist.sandbox import File
from abacist.sandbox.runner import prelude
from abacist.sandbox.tables import is_table

_PACKAGE = "abacist_tables"
_READY = {
    **{name: f"import {module}" + f" as {name}" * (name != module) for name, module in prelude.MODULES.items()},
    **{name: f"from sys import exit as {name}" for name in ("exit", "quit")},
    "x": 'x = __import__("sympy").Symbol("x")',
    "__file__": '__file__ = os.path.abspath("main.py")',
}
_START = """\
import os
import sys
import tempfile

os.chdir(tempfile.mkdtemp(prefix="abacist-"))  # A folder of its own, so that none of your files is overwritten.
sys.set_int_max_str_digits(0)"""
_FILE = """\
# Your file {name!a}
with open({name!r}, "wb") as _file:
    _file.write(__import__("zlib").decompress(__import__("base64").b64decode({data!r})))"""
_READER = """\
# Abacist's table reader, which gives df and sql() the same cleaned tables as in the conversation.
with tempfile.NamedTemporaryFile(suffix=".zip", delete=False) as _file:
    _file.write(__import__("base64").b64decode({data!r}))
sys.path.append(_file.name)
from {package}.tables import blocks as abacist_tables
from {package}.tables.blocks import sql

abacist_tables.use_folder(os.getcwd())"""


@dataclass(frozen=True)
class Names:
    """Of one block."""

    needed: set[str]
    """Those that it reads before it sets them."""
    stored: set[str]
    exits: bool = False
    compiles: bool = True


def names_in(code: str) -> Names:
    """The code is compiled, and never run. If the sandbox's Python is later than ours, that may fail for good code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = compile(code, "<cell>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Names(set(re.findall(r"\w+", code)), set(), compiles=False)
    stores = (each for each in dis.get_instructions(compiled) if each.opname in ("STORE_NAME", "STORE_GLOBAL"))
    exits = bool(re.search(r"\b(?:exit|quit)\(|raise SystemExit", code))
    return Names(prelude.read_before_set([compiled]), {each.argval for each in stores}, exits)


class Provisions:
    """Follows the blocks in order, and gives each what it is the first to need."""

    def __init__(self) -> None:
        self._files: dict[str, File] = {}
        self._definitions: set[str] = set()
        self._set: set[str] = set()
        self._perhaps_set: set[str] = set()
        """By a block that stopped early."""
        self._frames: set[str] = set()
        self._free: set[str] = set()
        self._has_code = self._reads_tables = self._is_stale = False

    def files(self, files: Sequence[File]) -> Iterator[str]:
        for file in files:
            if (old := self._files.get(file.name)) != file:
                self._files[file.name], self._has_code = file, True
                self._is_stale |= bool(old) and self._reads_tables
                yield _FILE.format(name=file.name, data=base64.b64encode(zlib.compress(file.data)).decode())

    def before(self, names: Names, definitions: Sequence[str], may_stop: bool = False) -> Iterator[str]:
        self._has_code = True
        for source in definitions:
            if source not in self._definitions and names.needed & set(re.findall(r"(?m)^def (\w+)", source)):
                self._definitions.add(source)
                yield from self.before(names_in(source), definitions)
                yield source
        lines = []
        if self._is_stale:
            lines.append("abacist_tables.use_folder(os.getcwd())  # A file has changed.")
            self._frames, self._is_stale = set(), False
        unset = names.needed - self._set
        self._free |= unset
        self._reads_tables |= "sql" in unset
        for name in sorted(unset - self._frames):
            if re.fullmatch(r"df(_\w*)?", name) and any(map(is_table, self._files.values())):
                guard = f'if "{name}" not in globals():\n    ' * (name in self._perhaps_set)
                lines.append(f'{guard}{name} = abacist_tables.frame("{name}")')
                self._frames.add(name)
                self._reads_tables = True
        (self._perhaps_set if may_stop else self._set).update(names.stored)
        if lines:
            yield "\n".join(lines)

    def setup(self) -> Iterator[tuple[str, bool]]:
        """The first cells, once every block has been seen, and whether each is too long to read."""
        if self._has_code:
            yield "\n".join([_START, *(line for name, line in _READY.items() if name in self._free)]), False
        if self._reads_tables:
            yield _READER.format(package=_PACKAGE, data=base64.b64encode(_table_reader()).decode()), True


def _table_reader() -> bytes:
    runner = Path(prelude.__file__).parent
    paths = [runner / "clock.py", runner / "explain.py", *sorted(runner.glob("tables/*.py"))]
    sources = {"__init__.py": b"", **{path.relative_to(runner).as_posix(): path.read_bytes() for path in paths}}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, source in sources.items():
            archive.writestr(zipfile.ZipInfo(f"{_PACKAGE}/{name}"), source, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
