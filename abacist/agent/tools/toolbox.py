"""Which tools are on."""

import hashlib
import inspect
from collections.abc import Iterable
from pathlib import Path

from abacist.agent.importing import import_named
from abacist.agent.settings import Mode
from abacist.agent.tools.built_in import CodeTool, SolveTool, SqlTool
from abacist.agent.tools.function import Function, FunctionTool
from abacist.agent.tools.protocol import Tool
from abacist.errors import InputError
from abacist.wolfram import Wolfram

_RESERVED = {"CODE", "SQL", "SOLVE", "WOLFRAM", "RESULT", "THINK"}
_WOLFRAM = "A short question for Wolfram|Alpha, in English. Use it for facts, constants, units and real-world data."


class Toolbox:
    def __init__(self, own: Iterable[Function | str] | str = ()) -> None:
        """`own` has the user's functions or their names, which may be one string with commas."""
        self.wolfram = Wolfram.from_environment()
        if isinstance(own, str):
            own = [name for name in own.split(",") if name.strip()]
        elif not isinstance(own, Iterable):
            raise InputError("Give the tools as a list of functions.")
        self._own = [FunctionTool(import_named(each, "tool") if isinstance(each, str) else each) for each in own]
        tags = [tool.tag for tool in self._own]
        if taken := next((tag for tag in tags if tag in _RESERVED or tags.count(tag) > 1), None):
            raise InputError(f"The tag <{taken}> is taken. Rename the tool's function.")

    @property
    def fingerprint(self) -> str:
        """Changes with the files that define the user's tools, since a tool's data may stand beside it."""
        sources = [(tool.spec, _source_of(tool.function)) for tool in self._own]
        return hashlib.sha256(repr(sources).encode()).hexdigest() if sources else ""

    def for_question(self, mode: Mode, has_tables: bool) -> dict[str, Tool]:
        tools: list[Tool] = [CodeTool(), *([SqlTool()] if has_tables else []), *self._own]
        if mode == "auto":
            tools.append(SolveTool(self.wolfram))
            tools += [FunctionTool(self.wolfram.ask, "wolfram", _WOLFRAM)] if self.wolfram else []
        return {} if mode == "text" else {tool.spec.name: tool for tool in tools}


def _source_of(function: Function) -> bytes:
    try:
        return Path(inspect.getfile(inspect.unwrap(function))).read_bytes()
    except (TypeError, OSError):
        return b""
