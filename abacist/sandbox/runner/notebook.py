"""Run blocks as a notebook runs cells: one namespace, and the closing expression's value comes back."""

from __future__ import annotations

import ast
import builtins
import linecache
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from .explain import brief_repr, describe_failure
from .prelude import provide
from .protocol import cut_marker
from .script import finish_work

_PLOTS = f"{__package__}.plots"


class Notebook:
    def __init__(self, output_limit: int, folder: str) -> None:
        self.output_limit = output_limit
        self.blocks = 0
        self.sources: dict[str, str] = {}
        self.imports: list[Any] = []
        """Those of the sessions that this one was restored from."""
        self.frames: dict[str, int] = {}
        """The id of each table that the prelude has bound."""
        self.value: str | None = None
        self.assigned: str | None = None
        # A real module, so that pickle, dataclasses and multiprocessing find what blocks define.
        sys.modules["__main__"] = main = ModuleType("__main__")
        self.namespace = vars(main)
        # Scripts look for their data beside __file__. The spec keeps multiprocessing from trying to run that file.
        main.__file__, main.__spec__ = f"{folder}/main.py", ModuleSpec("__main__", None)

    def run(self, code: str, prelude: bool = False, last: bool = False) -> BaseException | None:
        self.blocks += 1
        self.value = self.assigned = None
        live_builtins = vars(builtins)
        intact_builtins, recursion_limit = live_builtins.copy(), sys.getrecursionlimit()
        any_exception, set_recursion_limit = BaseException, sys.setrecursionlimit
        try:
            self._interruptible(code, prelude, last, lambda: live_builtins.update(intact_builtins))
        except any_exception as failure:
            return failure
        finally:
            live_builtins.update(intact_builtins)
            set_recursion_limit(max(recursion_limit, sys.getrecursionlimit()))
        return None

    def remember(self, filename: str, code: str) -> None:
        self.sources[filename] = code
        linecache.cache[filename] = (len(code), None, [line + "\n" for line in code.split("\n")], filename)

    def _interruptible(self, code: str, prelude: bool, last: bool, restore_builtins: Any) -> None:
        try:
            self._execute(code, prelude, restore_builtins)
        finally:
            restore_builtins()
            if last and sys.exc_info()[0] is not KeyboardInterrupt:
                finish_work()

    def _execute(self, code: str, prelude: bool, restore_builtins: Any) -> None:
        filename = f"<block {self.blocks}>"
        code = code.replace("\r\n", "\n").replace("\r", "\n")
        self.remember(filename, code)
        tree: Any = compile(code, filename, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        last = tree.body[-1] if tree.body else None
        closing = None
        if isinstance(last, ast.Expr) and not code.rstrip().endswith(";"):
            closing = compile(ast.Expression(tree.body.pop().value), filename, "eval", dont_inherit=True)
        body, evaluate = compile(tree, filename, "exec", dont_inherit=True), eval
        for name in provide([body, closing] if closing else [body], self.namespace) if prelude else ():
            self.frames[name] = id(self.namespace[name])
        evaluate(body, self.namespace)
        value = evaluate(closing, self.namespace) if closing else None
        restore_builtins()
        if value is not None:
            self.namespace["_"] = value
            self.value = repr(value)
        elif names := [name for name in _assigned_names(last) if name in self.namespace]:
            self.assigned = ", ".join(f"{name} = {brief_repr(self.namespace[name])}" for name in names)
        if plots := sys.modules.get(_PLOTS):
            plots.show()

    def conclude(self, failure: BaseException | None) -> dict[str, Any]:
        if isinstance(failure, SystemExit) and failure.code in (None, 0):
            failure = None
        if isinstance(failure, (KeyboardInterrupt, MemoryError)) and (cache := sys.modules.get("sympy.core.cache")):
            cache.clear_cache()  # a call that was cut short may have left half-made entries
        error = None if failure is None else describe_failure(failure)
        texts = {"value": self.value, "assigned": self.assigned, "error": error}
        return {
            "status": "ok" if failure is None else "memory" if isinstance(failure, MemoryError) else "error",
            "truncated": any(len(text) > self.output_limit for text in texts.values() if text),
            **{key: text and _encodable(self._cut(text)) for key, text in texts.items()},
        }

    def _cut(self, text: str) -> str:
        half = self.output_limit // 2
        excess = len(text) - 2 * half
        return text[:half] + cut_marker(excess, "characters") + text[-half:] if excess > 0 else text

    def plots(self) -> list[bytes]:
        with suppress(KeyError):
            return list(sys.modules[_PLOTS].take_pictures())
        return []


def interrupt(number: int, frame: FrameType | None) -> None:
    """Raise in a block's code, and never in the kernel's own."""
    while frame:
        if frame.f_code is Notebook._interruptible.__code__:
            raise KeyboardInterrupt
        frame = frame.f_back


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _assigned_names(statement: ast.stmt | None) -> list[str]:
    if isinstance(statement, ast.Assign):
        target = statement.targets[0]
    elif isinstance(statement, (ast.AugAssign, ast.AnnAssign)) and statement.value:
        target = statement.target
    else:
        return []
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
