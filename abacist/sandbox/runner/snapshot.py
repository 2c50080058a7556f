"""Write down a session's variables and files, and bring them back in another session.

A snapshot is a line of JSON that lists its parts, and then their bytes: the files, one pickle stream with all the
values, so that what they share stays shared, and a spare pickle of each small value. One value that fails to load
spoils the rest of the stream, and then the spares stand in. Only a sandbox ever reads any of it.
"""

from __future__ import annotations

import ast
import io
import json
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from .clock import clock
from .files import Outgoing, WorkFolder, copy_bytes
from .notebook import Notebook
from .pickling import Call, Context, Pickler, assign, attribute, owner
from .protocol import parcel_label
from .settings import settings

VERSION = 1
_TABLES = f"{__package__}.tables.blocks"
_MAX_SPARE_BYTES = 2**16
_MAX_SOURCE_CHARACTERS = 2**17
_MANIFEST_SHARE = 0.02


class _Sink:
    """Takes what a pickler writes, within limits. An array's bytes are held where they are, not copied."""

    def __init__(self, keep: int, most: int, deadline: float) -> None:
        self.keep, self.most, self.deadline = keep, most, deadline
        self.parts: list[memoryview] = []
        self.size = 0

    def write(self, data: Any) -> None:
        part = data.raw() if isinstance(data, pickle.PickleBuffer) else memoryview(data)
        self.size += part.nbytes
        if self.size > self.most or time.monotonic() > self.deadline:
            raise OverflowError
        if self.size <= self.keep:
            self.parts.append(part)
        else:
            self.parts.clear()


class _Value:
    def __init__(self, name: str, call: Call, trial: _Sink) -> None:
        self.name, self.call, self.size = name, call, trial.size
        self.spare = b"".join(trial.parts)


class Taking:
    """One snapshot, of at most `limit` bytes. What doesn't fit, or can't be pickled, is named in `lost`."""

    def __init__(self, notebook: Notebook, folder: WorkFolder, limit: int) -> None:
        self.notebook, self.folder, self.limit = notebook, folder, limit
        self.lost: list[str] = []
        self.imports = sorted({*notebook.imports, *_imports(notebook.sources)})
        self.context = Context(notebook.namespace, _imported_names(self.imports))

    def parts(self) -> list[Outgoing]:
        variables, references = self._variables()
        values = list(self._tried(variables))
        values[:0] = self._tried([*settings({name.partition(".")[0] for name in self.modules}), *_tables()])
        changed, folders, removed = self.folder.differences(self.lost)
        files, values = self._fitting(changed, values)
        stream = self._stream(values)
        manifest = {
            "version": VERSION,
            "blocks": self.notebook.blocks,
            "sources": _sources_with_functions(self.notebook.sources),
            "imports": self.imports,
            "references": references,
            "frames": [name for name, mark in self.notebook.frames.items() if mark == id(self._get(name))],
            "pictures": self.folder.pictures,
            "given": self.folder.given,
            "removed": removed,
            "folders": folders,
            "files": [(file.name, file.size) for file in files],
            "stream": sum(part.nbytes for part in stream),
            "values": [(value.name, len(value.spare)) for value in values],
        }
        label, rest = parcel_label(json.dumps(manifest)), [*stream, *(memoryview(value.spare) for value in values)]
        return [Outgoing("", len(label), label), *files, *(Outgoing("", len(part), part) for part in rest)]

    @property
    def modules(self) -> set[str]:
        return {".".join(filter(None, each)) for each in self.imports} | self.context.modules

    def _get(self, name: str) -> Any:
        return self.notebook.namespace.get(name)

    def _variables(self) -> tuple[list[tuple[str, Callable[[], Call]]], dict[str, tuple[str, str]]]:
        """Those to pickle, and those that only need importing again, of which a star brings hundreds."""
        variables, references = [], {}
        for module in ("__main__", *_own_modules()):
            for name, value in list(vars(sys.modules[module]).items()):
                if name.startswith("__") and name.endswith("__"):
                    continue
                if module == "__main__" and id(value) in self.context.places:
                    references[name] = self.context.places[id(value)]
                elif module == "__main__" or not (callable(value) or isinstance(value, ModuleType)):
                    label = f"{module}.{name}".removeprefix("__main__.")
                    variables.append((label, _made(Call(assign, module, name, value))))
        return variables, references

    def _tried(self, candidates: list[tuple[str, Callable[[], Call]]]) -> Iterator[_Value]:
        for name, record in candidates:
            trial = _Sink(_MAX_SPARE_BYTES, self.limit, clock.started + 0.4 * clock.limit)
            try:
                Pickler(trial, self.context).dump(call := record())
            except Exception:
                self.lost.append(name)
            else:
                yield _Value(name, call, trial)

    def _fitting(self, files: list[Outgoing], values: list[_Value]) -> tuple[list[Outgoing], list[_Value]]:
        """The largest are left out first. A value with two names counts once."""
        room, counted, left_out = self.limit * (1 - _MANIFEST_SHARE), set(), set()
        items: list[Any] = [*files, *values]
        for item in sorted(items, key=lambda each: each.size):
            identity = id(owner(item.call.arguments[-1]) if isinstance(item, _Value) else item)
            size = len(getattr(item, "spare", "")) + (0 if identity in counted else item.size)
            if size > room:
                left_out.add(item)
                self.lost.append(item.name if isinstance(item, _Value) else _file_name(item.name))
            else:
                room -= size
                counted.add(identity)
        return [each for each in files if each not in left_out], [each for each in values if each not in left_out]

    def _stream(self, values: list[_Value]) -> list[memoryview]:
        sink = _Sink(self.limit, self.limit, clock.started + 0.9 * clock.limit)
        pickler = Pickler(sink, self.context)
        try:
            for value in values:
                pickler.dump(value.call)
        except Exception:  # memory or time ran out, so the spares must do
            self.lost += [value.name for value in values if not value.spare]
            values[:] = [value for value in values if value.spare]
            return []
        return sink.parts


def restore(notebook: Notebook, folder: WorkFolder, source: BinaryIO, size: int) -> list[str]:
    """Return the names of what couldn't be brought back. A snapshot that makes no sense raises."""
    snapshot = _Part(source, size)
    manifest = json.loads(snapshot.readline())
    if manifest["version"] > VERSION:
        raise ValueError("A later release made this snapshot.")
    lost = _restore_files(manifest, folder, snapshot)
    notebook.blocks, notebook.imports = manifest["blocks"], [tuple(each) for each in manifest["imports"]]
    for filename, code in manifest["sources"].items():
        notebook.remember(filename, code)
    for module, name in notebook.imports:
        if not name:
            _succeeds(import_module, module)  # `import a.b` binds only `a`
    for name, place in manifest["references"].items():
        if not _succeeds(lambda name, place: assign("__main__", name, attribute(*place)), name, place):
            lost.append(name)
    stream = _Part(snapshot, manifest["stream"])
    unpickler, loaded = pickle.Unpickler(stream), 0
    while loaded < len(manifest["values"]) and _succeeds(unpickler.load):
        loaded += 1
    stream.skip()
    for number, (name, spare_size) in enumerate(manifest["values"]):
        spare = snapshot.read(spare_size)
        if number >= loaded and not _succeeds(pickle.loads, spare):
            lost.append(name)
    _restore_frames(manifest, notebook, folder)
    return lost


def _restore_files(manifest: dict[str, Any], folder: WorkFolder, snapshot: Any) -> list[str]:
    """A file that has been given since takes the place of whatever the code had made of that name."""
    home, lost = Path(os.environ["HOME"]), []
    newer = {place for place, mark in folder.given.items() if manifest["given"].get(place) != mark}
    for place in set(manifest["removed"]) - newer:
        (home / place).unlink(missing_ok=True)
    for place in manifest["folders"]:
        with suppress(OSError):
            (home / place).mkdir()
    for place, size in manifest["files"]:
        content = _Part(snapshot, size)
        if place not in newer and not _succeeds(copy_bytes, content, size, home / place):
            _succeeds((home / place).unlink)
            lost.append(_file_name(place))
        content.skip()
    folder.pictures = manifest["pictures"]
    folder.mark_returned()
    return lost


def _restore_frames(manifest: dict[str, Any], notebook: Notebook, folder: WorkFolder) -> None:
    """The ready-made DataFrame of a file that has been replaced is made again when it is next used."""
    replaced = any(folder.given.get(place) != mark for place, mark in manifest["given"].items())
    for name in manifest["frames"]:
        if replaced:
            notebook.namespace.pop(name, None)
        else:
            notebook.frames[name] = id(notebook.namespace.get(name))


class _Part:
    """The next bytes of a stream, and no more."""

    def __init__(self, source: Any, size: int) -> None:
        self.source, self.left = source, size

    def read(self, size: int) -> bytes:
        return self._taken(self.source.read(min(size, self.left)))

    def readline(self, size: int = sys.maxsize) -> bytes:
        return self._taken(self.source.readline(min(size, self.left)))

    def readinto(self, buffer: Any) -> int:
        count = self.source.readinto(memoryview(buffer)[: self.left])
        self.left -= count
        return count

    def skip(self) -> None:
        while self.read(io.DEFAULT_BUFFER_SIZE):
            pass

    def _taken(self, data: bytes) -> bytes:
        self.left -= len(data)
        return data


def _succeeds(function: Callable[..., object], *arguments: Any) -> bool:
    try:
        function(*arguments)
    except Exception:
        return False
    return True


def _made(call: Call) -> Callable[[], Call]:
    return lambda: call


def _file_name(place: str) -> str:
    return f"the file {Path(place).name}"


def _tables() -> Iterator[tuple[str, Callable[[], Call]]]:
    if blocks := sys.modules.get(_TABLES):
        yield "the changes that SQL made", lambda: Call(_restore_tables, blocks.save_state())


def _restore_tables(state: object) -> None:
    if state is not None:
        import_module(_TABLES).restore_state(state)


def _imports(sources: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each module that the blocks imported, with the name that was taken from it, if one was."""
    for code in sources.values():
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for node in ast.walk(ast.parse(code)) if "import" in code else ():
                if isinstance(node, ast.Import):
                    yield from ((each.name, "") for each in node.names if each.name in sys.modules)
                elif isinstance(node, ast.ImportFrom) and node.module in sys.modules:
                    yield from ((node.module, each.name) for each in node.names)


def _imported_names(imports: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Where to find again what libraries gave. The data of the session's own modules may have changed since."""
    found, own = [], {"__main__", *_own_modules()}
    for module, taken in imports:
        members = getattr(sys.modules.get(module), "__dict__", {}) if module not in own else {}
        names = [name for name in members if not name.startswith("_")] if taken == "*" else [taken]
        found += [(module, name) for name in names if name in members and not _is_plain_data(members[name])]
    return found


def _is_plain_data(value: Any) -> bool:
    return value is None or isinstance(value, (int, float, str, bytes, tuple, list, dict, set))


def _own_modules() -> list[str]:
    """Those that were imported from the session's files."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if name != "__main__" and str(file).startswith(os.environ["HOME"])]


def _sources_with_functions(sources: dict[str, str]) -> dict[str, str]:
    """So that tracebacks can still show their lines. The latest come first, as far as there is room."""
    kept, room = {}, _MAX_SOURCE_CHARACTERS
    for filename, code in reversed(sources.items()):
        if ("def " in code or "lambda" in code) and len(code) <= room:
            kept[filename] = code
            room -= len(code)
    return kept
