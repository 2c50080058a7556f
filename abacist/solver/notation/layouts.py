"""Notation that is laid out in two dimensions on paper: matrices, and the heads of limits and sums."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from abacist.solver.notation.names import NAME
from abacist.solver.notation.source import Source

MAX_MATRIX_SIDE = 30
MAX_NESTING = 30
ARROW = r"(?:-+>|\\(?:to|rightarrow|longrightarrow)(?![A-Za-z]))"
SIDE = r"(?:\^\s*[({]?\s*(?P<raised>[-+])\s*[)}]?|(?P<side>[-+]))"

Span: TypeAlias = tuple[int, int]

_LIMIT = re.compile(rf"\\?[lL]im(?:it)?\s*_?\s*(?P<open>[({{])\s*(?P<name>{NAME})\s*{ARROW}")
_ENDS_IN_SIDE = re.compile(rf"{SIDE}\s*$")
_SUM = re.compile(rf"(?:\\sum|[sS]um(?=_)|Σ)(?:\s*_\s*(?P<open>[({{])\s*(?P<name>{NAME})\s*=)?")
_ENVIRONMENT = re.compile(r"\\begin\{([bpvB]?matrix|smallmatrix|array)\}(?:\{[lcr| ]+\})?([^=<>]*?)\\end\{\1\}")
_SYMPY_CALL = re.compile(r"Matrix(?=\(\[)")
_LATEX_RELATION = re.compile(r"\\(?:[lg]eq?|[lg]t|neq?)\b")


class Layout(NamedTuple):
    kind: str
    text: str
    arguments: list[Span]
    end: int


def layout_at(source: Source, at: int) -> Layout | None:
    text = source.text
    if head := _LIMIT.match(text, at):
        close = closing(text, head.start("open")) or len(text)
        side = _ENDS_IN_SIDE.search(text, head.end(), close)
        name = head["name"].lstrip("\\") + (f" {side['raised'] or side['side']}" if side else "")
        return Layout("LIMIT", name, [(head.end(), side.start() if side else close)], close + 1)
    if head := _SUM.match(text, at):
        if not head["open"]:
            return Layout("SUM", "", [], head.end())
        close = closing(text, head.start("open")) or len(text)
        return Layout("SUM", head["name"].lstrip("\\"), [(head.end(), close)], close + 1)
    if (whole := _ENVIRONMENT.match(text, at)) and not _LATEX_RELATION.search(whole[2]):
        rows = [list(pieces(text, row, "&")) for row in _filled(text, pieces(text, whole.span(2), r"\\\\"))]
        return _matrix(source, rows, at, whole.end(), " |" * (whole[1] == "vmatrix"))
    if call := _SYMPY_CALL.match(text, at):
        inner = _bracketed_matrix(source, call.end() + 1)
        return inner._replace(end=inner.end + 1) if inner and text[inner.end : inner.end + 1] == ")" else None
    return _bracketed_matrix(source, at) if text[at] in "[{" else None


def closing(text: str, start: int) -> int | None:
    """Where the bracket that opens at `start` is closed."""
    depth = 0
    for bracket in re.compile(r"[(\[{]|([)\]}])").finditer(text, start):
        depth += -1 if bracket[1] else 1
        if not depth:
            return bracket.start()
        if depth > MAX_NESTING:
            break
    return None


def pieces(text: str, span: Span, separator: str) -> Iterator[Span]:
    """The stretches between those separators that are outside all brackets."""
    start, depth = span[0], 0
    for mark in re.compile(rf"(?P<separator>{separator})|(?P<open>[(\[{{])|[)\]}}]").finditer(text, *span):
        if mark.lastgroup != "separator":
            depth += 1 if mark["open"] else -1
        elif not depth:
            yield start, mark.start()
            start = mark.end()
    yield start, span[1]


def _filled(text: str, spans: Iterator[Span]) -> list[Span]:
    """Those that hold something, without the spaces around it."""
    found = (re.compile(r"\S(?:.*\S)?", re.DOTALL).search(text, *span) for span in spans)
    return [match.span() for match in found if match]


def _bracketed_matrix(source: Source, at: int) -> Layout | None:
    """[[1, 2], [3, 4]], the same in braces, or [1 2; 3 4]."""
    text = source.text
    if not (close := closing(text, at)) or re.search("[=<>]|Eq", text[at:close]):
        return None
    inside = (at + 1, close)
    lists = _filled(text, pieces(text, inside, r"[,\n]"))
    if lists and all(text[start] == text[at] and closing(text, start) == end - 1 for start, end in lists):
        rows = [(start + 1, end - 1) for start, end in lists]
        if len(rows) == 1 and len(list(pieces(text, rows[0], ","))) == 1:
            return None
    elif text[at] != "[" or len(rows := _filled(text, pieces(text, inside, ";"))) < 2:
        return None
    return _matrix(source, [_entries(text, row) for row in rows], at, close + 1)


def _entries(text: str, row: Span) -> list[Span]:
    """Without commas a space ends an entry, unless it is beside an operator: [1 -2] has two, and [1 - 2] one."""
    if len(entries := list(pieces(text, row, ","))) > 1:
        return entries
    return _filled(text, pieces(text, row, r"(?<![-+*/^\s])\s++(?![*/^]|[-+]\s)"))


def _matrix(source: Source, rows: list[list[Span]], start: int, end: int, bars: str = "") -> Layout:
    if len({len(row) for row in rows}) != 1 or not rows[0]:
        raise source.error("The rows of this matrix are not all of one length", start)
    if max(len(rows), len(rows[0])) > MAX_MATRIX_SIDE:
        raise source.error(f"A matrix may have at most {MAX_MATRIX_SIDE} rows and columns", start)
    return Layout("MATRIX", f"{len(rows[0])}{bars}", [entry for row in rows for entry in row], end)
