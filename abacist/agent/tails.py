"""Tell whether a program gives the chance of the opposite event: being below a limit, where above was asked for."""

import ast
import re
from typing import Literal

from abacist.agent.doubts import asks_for_a_probability, last_request

Side = Literal["above", "below"]

_OPPOSITE: dict[Side, Side] = {"above": "below", "below": "above"}
_METHODS: dict[str, Side] = {"sf": "above", "cdf": "below"}
_ASKS: dict[Side, re.Pattern[str]] = {
    "above": re.compile(
        r"\b(?:(?:more|greater|higher|larger|longer) than|exceed|at least|or more|above)"
        r"|\b(?:is|are|be|to) over \W?\d|[超多大高][过于]|至少|以上",
        re.IGNORECASE,
    ),
    "below": re.compile(
        r"\b(?:(?:less|fewer|lower|smaller|shorter) than|at most|or less|or fewer|below|under \W?\d)"
        r"|[小少低]于|至多|以下",
        re.IGNORECASE,
    ),
}
# These can turn the side round, as a loss of more than 5% is a return below -5%.
_IS_INDIRECT = re.compile(
    r"\b(?:no|not|none|never|cannot|between|within|given|at least one|los[est]|fall|drop|declin|decreas|early|late)"
    r"(?:s|es?|ed|ing|ped)?\b|n't|[不没未亏跌降损]|之间",
    re.IGNORECASE,
)
# At least 3 failures in 10 is at most 7 successes.
_COUNTS = re.compile(r"binom|poisson|geom")


def side_missed(question: str, program: str) -> Side | None:
    """The side that the question asks for, if it plainly asks for one and the program plainly gives the other."""
    request = last_request(question)
    asked = [side for side, pattern in _ASKS.items() if pattern.search(request)]
    if len(asked) != 1 or not asks_for_a_probability(request) or _IS_INDIRECT.search(request):
        return None
    if _COUNTS.search(program):
        return None
    try:
        return asked[0] if _sides_shown(ast.parse(program)) == {_OPPOSITE[asked[0]]} else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _sides_shown(program: ast.Module) -> set[Side | None]:
    names: dict[str, set[Side | None]] = {}
    shown: set[Side | None] = set()
    for statement in program.body:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                names[name] = _sides(value, names)
            case ast.Expr(value):
                shown |= _sides(value, names)
            case _ if not isinstance(statement, ast.Import | ast.ImportFrom):
                shown.add(None)
    return shown


def _sides(node: ast.AST, names: dict[str, set[Side | None]]) -> set[Side | None]:
    """Of the chances in an expression. None stands for one that went into other arithmetic."""
    inner = {side for child in ast.iter_child_nodes(node) for side in _sides(child, names)}
    match node:
        case ast.Name(name):
            return names.get(name, set())
        case ast.Call(ast.Attribute(attr=method), [first, *_]) if method in _METHODS:
            return {None if isinstance(first, ast.UnaryOp) else _METHODS[method]}  # cdf(-z) is the upper tail.
        case ast.Call(keywords=given) if bounds := [side for side in _ASKS if any(side == each.arg for each in given)]:
            return set(bounds)
        case ast.BinOp(ast.Constant(1), ast.Sub()):
            return {side and _OPPOSITE[side] for side in inner}
        case ast.BinOp(left, _, right) if inner and "100" not in (ast.unparse(left), ast.unparse(right)):
            return {None}
    return inner
