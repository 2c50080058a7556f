"""The notebook's cells, in nbformat 4.5."""

import ast
import base64
import html
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from abacist.agent.jupyter.provisions import Provisions, names_in
from abacist.agent.notebook import ROLLED_BACK
from abacist.agent.steps import Code, Query, Ran, Text
from abacist.agent.turn import Turn
from abacist.errors import InputError
from abacist.formulas import FORMULA, fenced, is_displayed, latex_in

Cell = dict[str, Any]

_INTRODUCTION = (
    "# A conversation with Abacist\n\n"
    "The outputs are those that were shown. Values that came from random numbers or the clock will differ when it runs "
    "again. A model wrote this code, and here it runs outside the sandbox: read it first."
)
_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}
# A block that ends early must not end the notebook, and later ones may use what it had set by then.
_GUARDED = {
    "ok": "try:\n{code}\nexcept SystemExit:\n    pass",
    "error": "# An error here did not end the conversation, and does not end the notebook.\n"
    "try:\n{code}\nexcept (Exception, SystemExit) as _error:\n    print(repr(_error))",
    "timeout": "# This ran out of time in the conversation, and has as long here.\nimport _thread, threading\n"
    "(_timer := threading.Timer({seconds:.1f}, _thread.interrupt_main)).start()\n"
    "try:\n{code}\nexcept KeyboardInterrupt:\n    print('Out of time.')\nfinally:\n    _timer.cancel()",
}
_CODE_OR_FORMULA = re.compile(
    r"(?P<code>^(?P<fence>`{3,})\w*\n.*?\n(?P=fence)$|(?<![`\\])`[^`\n<\[]+`(?!`))|" + FORMULA.pattern,
    re.DOTALL | re.MULTILINE,
)


def export_notebook(turns: Sequence[Turn]) -> bytes:
    if not turns:
        raise InputError("There is nothing to export. Ask a question first.")
    provisions = Provisions()
    body = [cell for turn in turns for cell in _cells(turn, provisions)]
    cells = [
        _markdown(_INTRODUCTION),
        *(_code(source, hidden=is_long) for source, is_long in provisions.setup()),
        *body,
    ]
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": _METADATA, "cells": numbered}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace")


def _cells(turn: Turn, provisions: Provisions) -> Iterator[Cell]:
    yield _markdown(f"## Question\n\n{_inert(turn.question).replace('*', '&#42;')}")
    yield from (_code(source, hidden=True) for source in provisions.files(turn.files))
    for entry, following in itertools.pairwise([*turn.entries, None]):
        if isinstance(entry, Text):
            yield _markdown(_inert(entry.text))
        elif isinstance(entry, Code | Query):
            yield from _block(entry, following if isinstance(following, Ran) else None, turn, provisions)
    if turn.ending:
        yield _markdown(_inert(turn.ending))


def _block(step: Code | Query, result: Ran | None, turn: Turn, provisions: Provisions) -> Iterator[Cell]:
    code = f"sql({_quoted(step.code)})" if isinstance(step, Query) else re.sub(r"\r\n?", "\n", step.code)
    names = names_in(code)
    is_timed = result and result.status == "timeout" and names.stored and ROLLED_BACK not in result.stderr
    if not result or result.state_lost or (result.status in ("timeout", "memory") and not is_timed):
        yield _markdown(f"This was stopped before its end, so it isn't run here:\n\n{fenced(step.code, step.language)}")
    elif result.status == "error" and (isinstance(step, Query) or not names.compiles):
        yield _markdown(f"This failed:\n\n{fenced(step.code, step.language)}\n\n{fenced(result.stderr, 'text')}")
    else:
        yield from map(_code, provisions.before(names, turn.definitions, result.status != "ok" or names.exits))
        if result.status != "ok" or names.exits:
            code = _GUARDED[result.status].format(code=_indented(code), seconds=result.seconds)
        yield _code(code, _outputs(result))


def _quoted(text: str) -> str:
    is_plain = text.replace("\n", "").isprintable() and "\\" not in text and '"""' not in text
    return f'"""\n{text.strip()}\n"""' if is_plain else repr(text)


def _indented(code: str) -> str:
    """The later lines of a string stay as they are."""
    nodes = ast.walk(ast.parse(code)) if names_in(code).compiles else ()
    strings = (node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr))
    inside = {number for node in strings for number in range(node.lineno, node.end_lineno or 0)}
    return "\n".join(line if number in inside else f"    {line}" for number, line in enumerate(code.split("\n")))


def _outputs(result: Ran) -> list[Cell]:
    streams = {"stdout": result.stdout, "stderr": result.stderr}
    outputs: list[Cell] = [
        {"output_type": "stream", "name": name, "text": text} for name, text in streams.items() if text
    ]
    value = result.value or (None if result.stdout.strip() else result.assigned)
    shown = [{"text/plain": value}] if value else []
    shown += [
        {"image/png": base64.b64encode(file.data).decode()} for file in result.files if file.media_type == "image/png"
    ]
    return outputs + [{"output_type": "display_data", "data": data, "metadata": {}} for data in shown]


def _inert(text: str) -> str:
    """Markdown without HTML, images or links, and with its maths between the dollars that Jupyter looks for."""
    pieces, end = [], 0
    for found in _CODE_OR_FORMULA.finditer(text):
        pieces += [_words(text[end : found.start()]), found["code"] or _formula(found)]
        end = found.end()
    return "".join([*pieces, _words(text[end:])])


def _words(text: str) -> str:
    text = html.escape(text, quote=False).replace("[", "&#91;").replace("`", "&#96;").replace("~", "&#126;")
    return re.sub(r"\\?\$", r"\\\\$", text)


def _formula(found: re.Match[str]) -> str:
    dollars = "$$" if is_displayed(found) else "$"
    latex = " ".join(latex_in(found).split()).replace("<", r"\lt ").replace("](", "] (").replace("`", "'")
    return dollars + latex + dollars


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str, outputs: Sequence[Cell] = (), *, hidden: bool = False) -> Cell:
    metadata = {"jupyter": {"source_hidden": True}} if hidden else {}
    return {"cell_type": "code", "metadata": metadata, "source": source, "execution_count": None, "outputs": outputs}
