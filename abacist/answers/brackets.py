"""Walk text by its brackets. Any kind closes any other, since `[0, 1)` is an interval."""

import itertools
import re

_BRACKET = re.compile(r"(?P<opens>[(\[{]|\\begin\b)|[)\]}]|\\end\b")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def closing_brace(text: str, opening: int) -> int | None:
    """The index of the brace that closes the one at `opening`. As in TeX, `\\{` and `\\}` don't count."""
    depth = 0
    for brace in _BRACE.finditer(text, opening):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.start()
    return None


def closing_bracket(text: str, opening: int) -> int | None:
    depth = 0
    for bracket in _BRACKET.finditer(text, opening):
        depth += 1 if bracket["opens"] else -1
        if depth == 0:
            return bracket.start()
    return None


def nesting(text: str) -> int:
    """How deep the brackets go."""
    return max(itertools.accumulate(1 if bracket["opens"] else -1 for bracket in _BRACKET.finditer(text)), default=0)


def split_outside(text: str, separator: str) -> list[str]:
    """Split at each match of the pattern `separator` that is outside all brackets."""
    parts, start, depth = [], 0, 0
    for match in re.finditer(f"(?P<separator>{separator})|{_BRACKET.pattern}", text):
        if match["separator"] is None:
            depth += 1 if match["opens"] else -1
        elif depth == 0:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]
