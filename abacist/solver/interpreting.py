"""From text and options to a `Problem`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from abacist.errors import InputError
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import constant_value
from abacist.solver.notation.instruction import Instruction, read_instruction
from abacist.solver.notation.names import GREEK, is_word
from abacist.solver.notation.parser import parse, parse_expression
from abacist.solver.notation.source import Source
from abacist.solver.problem import InitialValue, Problem
from abacist.solver.tree import (
    IMAGINARY,
    INFINITY,
    ONE,
    UNSTATED,
    Derivative,
    E,
    Expr,
    Integral,
    Mul,
    Neg,
    Pow,
    Relation,
    Sym,
    TooLargeError,
    UndefinedError,
    equation,
    fresh_symbol,
    substitute,
    walk,
)

MAX_RELATIONS = 30
MAX_EXPONENT = 10_000
SET_TO_ZERO = "An expression with no equals sign is set equal to 0."

_USUAL_UNKNOWNS = "xyzwt"
_FUNCTION_NOTATION = re.compile(r"(?<![\w)])[fgh]\((?:[a-z]|-?\d+)\)|^\s*[A-Za-z]\([a-z]\)\s*=")


def read_problem(
    text: str, unknowns: str | Sequence[str] | None = None, domain: str = "real", variable: str | None = None
) -> Problem:
    """Raises `InputError`, with a message for the user."""
    instruction = read_instruction(Source.of(text))
    asked = _names(unknowns) or instruction.unknowns
    parsed = parse(instruction.source, frozenset(name for name in asked if len(name) > 1 and name not in GREEK))
    domain = instruction.details.get("interval") or instruction.details.get("field") or domain.strip() or "real"
    is_complex = domain.lower() in ("complex", "complexes", "c", "ℂ")
    clauses = _with_constants(parsed.clauses, asked, is_complex)
    _refuse_huge(part for clause in clauses for part in clause)
    wanted = [_find(name, clauses) for name in asked]
    stated = variable or instruction.details.get("variable")
    draft = Problem("equations", clauses, tuple(wanted), Sym(stated) if stated else UNSTATED, is_complex=is_complex)
    draft = _with_task(replace(draft, notes=tuple(dict.fromkeys([*instruction.notes, *parsed.notes]))), instruction)
    if _is_differential_equation(draft):
        return _differential_equation(draft)
    if any(not part.kinds.isdisjoint(("Derivative", "Integral")) for part in draft.parts):
        return _calculus(draft)
    if call := _FUNCTION_NOTATION.search(instruction.source.text):
        message = (
            "Function notation is not supported in equations. Write one letter such as y for it, or * for a product"
        )
        raise instruction.source.error(message, call.start())
    return _equations(draft, domain)


def _names(unknowns: str | Sequence[str] | None) -> list[str]:
    listed = [unknowns] if isinstance(unknowns, str) else unknowns or []
    names = (name.lstrip("\\") for item in listed for name in re.split(r"[,\s]+", Source.of(item).text))
    return list(dict.fromkeys(re.sub(r"[{}]", "", name) for name in names if name))


def _symbols_of(parts: Iterable[Expr]) -> list[Sym]:
    """In the order in which unknowns are usually listed."""
    symbols = frozenset[Sym]().union(*(part.symbols for part in parts)) - {UNSTATED}
    return sorted(symbols, key=lambda symbol: (symbol.name.rstrip("0123456789"), len(symbol.name), symbol.name))


def _find(name: str, clauses: Sequence[Sequence[Expr]]) -> Sym:
    """The symbol that a name refers to, whether Greek is spelled out or not."""
    symbols = _symbols_of(part for clause in clauses for part in clause)
    return next(
        (symbol for symbol in symbols if GREEK.get(symbol.name, symbol.name) == GREEK.get(name, name)), Sym(name)
    )


def _with_constants(clauses: list[list[Expr]], asked: list[str], is_complex: bool) -> tuple[tuple[Expr, ...], ...]:
    """e is Euler's number, and among complex numbers i is imaginary, unless it is the unknown."""
    parts = [part for clause in clauses for part in clause]
    if len(parts) > MAX_RELATIONS:
        raise InputError(f"The problem has more than {MAX_RELATIONS} equations or inequalities.")
    names = {symbol.name for symbol in _symbols_of(parts)}
    constants = {"e": E, "i": IMAGINARY, "I": IMAGINARY} if is_complex else {"e": E}
    meanings = {Sym(name): value for name, value in constants.items() if name in names and name not in asked}
    is_base = any(isinstance(node, Pow) and node.base in meanings for part in parts for node in walk(part))
    if not meanings or (names == {"e"}) or (len(names) == len(parts) and not is_base and not is_complex and not asked):
        meanings = {}
    return tuple(tuple(substitute(part, meanings) if meanings else part for part in clause) for clause in clauses)


def _refuse_huge(parts: Iterable[Expr]) -> None:
    for part in parts:
        try:
            for node in walk(part) if "Pow" in part.kinds else ():
                if isinstance(node, Pow) and abs(constant_value(node.exponent) or 0) > MAX_EXPONENT:
                    raise InputError(f"An exponent is too large. The limit is {MAX_EXPONENT:,}.")
            for side in part.children if isinstance(part, Relation) else [part]:
                tidy(side)
        except TooLargeError:
            raise InputError("A number is too large. The limit is about 3,900 digits.") from None
        except UndefinedError as error:
            raise InputError(f"The problem is undefined as it stands: {error}.") from None


def _with_task(draft: Problem, instruction: Instruction) -> Problem:
    """Turn "differentiate" and "at x = 2" into notation."""
    details = instruction.details
    if "at" in details:
        name, _, value = details["at"].partition("=")
        variable = Sym(name.strip()) if draft.variable is UNSTATED else draft.variable
        draft = replace(draft, at=parse_expression(value), variable=variable)
    if "differentiate" not in details or "Derivative" in draft.parts[0].kinds:
        return draft
    if len(draft.parts) > 1 or isinstance(draft.parts[0], Relation):
        raise InputError("Give one expression to differentiate, with no equals sign.")
    return replace(draft, clauses=((Derivative(draft.parts[0], UNSTATED, instruction.order),),))


def _is_differential_equation(draft: Problem) -> bool:
    return any(
        (isinstance(node, Sym) and " " in node.name)
        or (
            isinstance(node, Derivative)
            and isinstance(node.body, Sym)
            and node.body is not node.variable
            and node is not part
        )
        for part in draft.parts
        if "Derivative" in part.kinds or any(" " in symbol.name for symbol in part.symbols)
        for node in walk(part)
    )


def _likely_variable(parts: Iterable[Expr], besides: Iterable[Sym] = ()) -> Sym:
    others = [symbol for symbol in _symbols_of(parts) if symbol not in besides]
    usual = [Sym(name) for name in ("x", "t") if Sym(name) in others]
    if usual or (len(others) == 1 and not besides):
        return (usual or others)[0]
    if others and not besides:
        raise InputError("Which is the variable? End with 'with respect to x', or write dx.")
    return fresh_symbol([*others, *besides], "xts")


def _calculus(draft: Problem) -> Problem:
    expr, *others = draft.parts
    if others or isinstance(expr, Relation):
        raise InputError("Give one derivative or integral at a time, with no equals sign.")
    operators = [node for node in walk(expr) if isinstance(node, Derivative | Integral)]
    stated = [node.variable for node in operators] + [draft.variable, *draft.unknowns]
    variable = next((x for x in stated if x is not UNSTATED), None) or _likely_variable([operators[0].body])
    is_integral = "Integral" in expr.kinds
    if is_integral and (
        len(operators) > 1 and any(not node.body.kinds.isdisjoint(("Integral", "Derivative")) for node in operators)
    ):
        raise InputError("Integrals within integrals or derivatives are not supported.")
    if any("oo" in node.body.kinds for node in operators):
        raise InputError("Infinity can only be a limit of an integral.")
    expr = substitute(expr, {UNSTATED: variable})
    kind: Literal["integral", "derivative"] = "integral" if is_integral else "derivative"
    return replace(draft, kind=kind, clauses=((expr,),), unknowns=(variable,), variable=variable, is_complex=False)


def _differential_equation(draft: Problem) -> Problem:
    parts = [_without_differentials(part, draft.unknowns) for part in draft.parts]
    rates = [node for part in parts for node in walk(part) if isinstance(node, Derivative)]
    functions = {node.body for node in rates}
    y = next(iter(functions), None)
    if len(functions) != 1 or not isinstance(y, Sym) or len(draft.clauses) > 1:
        raise InputError("A differential equation must have one unknown function, written as y' or dy/dx.")
    stated = [*(node.variable for node in rates), draft.variable]
    x = next((x for x in stated if x is not UNSTATED), None) or _likely_variable(parts, [y])
    parts = [substitute(part if isinstance(part, Relation) else equation(part), {UNSTATED: x}) for part in parts]
    values = [_initial_value(part, x, y) for part in parts]
    main = [part for part, value in zip(parts, values, strict=True) if not value]
    if len(main) != 1 or main[0].args[0] != "=" or "Derivative" not in main[0].kinds or x is y:
        raise InputError("Give one differential equation, and conditions in the form y(0) = 1 or y'(0) = 2.")
    known = tuple(value for value in values if value)
    return replace(
        draft, kind="ode", clauses=((main[0],),), unknowns=(y,), variable=x, initial_values=known, is_complex=False
    )


def _without_differentials(part: Expr, wanted: tuple[Sym, ...]) -> Expr:
    """M dx + N dy = 0 as M + N y' = 0."""
    marks = {Sym(symbol.name[2:]): symbol for symbol in _symbols_of([part]) if " " in symbol.name}
    if len(marks) != 2:
        if marks:
            raise InputError("An equation in differentials needs two of them, such as dx and dy.")
        return part
    x, y = sorted(marks, key=lambda symbol: symbol in wanted)
    return substitute(part, {marks[x]: ONE, marks[y]: Derivative(y, x, 1)})


def _initial_value(part: Expr, x: Sym, y: Sym) -> InitialValue | None:
    match part:
        case Relation("=", Mul((function, at)), value) if not {x, y} & (at.symbols | value.symbols):
            if function is y or isinstance(function, Derivative):
                return InitialValue(function.order if isinstance(function, Derivative) else 0, at, value)
    return None


def _equations(draft: Problem, domain: str) -> Problem:
    if len(draft.parts) > 1 and not all(isinstance(part, Relation) or part.symbols for part in draft.parts):
        raise InputError("One part of this is just a number. Write decimals with a point, and check the commas.")
    if isinstance(first := draft.parts[0], Sym) and is_word(first.name):
        raise InputError(f"I can't read the word {first.name!r} as maths.")
    if not all(isinstance(part, Relation) for part in draft.parts):
        draft = replace(draft, notes=(*draft.notes, SET_TO_ZERO))
    clauses = tuple(tuple(p if isinstance(p, Relation) else equation(p) for p in clause) for clause in draft.clauses)
    draft = _with_unknowns(replace(draft, clauses=clauses, variable=UNSTATED))
    has_order = any(part.args[0] not in ("=", "!=") for part in draft.parts)
    if draft.is_complex and has_order:
        raise InputError("Complex numbers have no order, so an inequality needs the real domain.")
    if any("oo" in part.kinds for part in draft.parts):
        raise InputError("Infinity is not a number, so it can't be part of an equation.")
    if draft.is_complex or domain.lower() in ("real", "reals", "r", "ℝ"):
        return draft
    return replace(draft, interval=tuple(bound for x in draft.unknowns for bound in _interval(domain, x)))


def _with_unknowns(draft: Problem) -> Problem:
    symbols = _symbols_of(draft.parts)
    if not symbols:
        raise InputError("There is no unknown here to solve for.")
    if missing := [symbol.name for symbol in draft.unknowns if symbol not in symbols]:
        raise InputError(f"{missing[0]} is not in the problem, which has {', '.join(s.name for s in symbols)}.")
    equations = max(sum(part.args[0] == "=" for part in clause) for clause in draft.clauses)
    usual = [symbol for symbol in symbols if symbol.name[0] in _USUAL_UNKNOWNS and not is_word(symbol.name)]
    if draft.unknowns:
        # "x + y = 3 and x - y = 1, find x" still needs y to be found.
        others = [
            symbol for symbol in (symbols if len(symbols) <= equations else usual) if symbol not in draft.unknowns
        ]
        extra = others if len(draft.unknowns) < equations else []
        return replace(draft, unknowns=(*draft.unknowns, *extra))
    if len(symbols) <= max(equations, 1) or (equations > 1 and len(usual) < equations):
        return replace(draft, unknowns=tuple(symbols))
    if usual == [Sym("x")] or equations > 1:
        note = f"Solving for {', '.join(symbol.name for symbol in usual)}. Any other letter is taken to be a constant."
        return replace(draft, unknowns=tuple(usual), notes=(*draft.notes, note))
    listed = ", ".join(symbol.name for symbol in symbols[:12])
    raise InputError(f"Which unknown is meant: {listed}? Add 'for {symbols[0].name}' or use --for.")


def _interval(text: str, x: Sym) -> list[Relation]:
    match = re.fullmatch(r"([\[(])([^,]+),([^,]+)([\])])", re.sub(r"\\left|\\right", "", Source.of(text).text).strip())
    if not match:
        raise InputError(f"The domain must be real, complex or an interval such as [0, 2*pi), not {text[:60]!r}.")
    low, high = parse_expression(match[2]), parse_expression(match[3])
    _refuse_huge([low, high])
    bounds = [] if low is Neg(INFINITY) else [Relation("<=" if match[1] == "[" else "<", low, x)]
    bounds += [] if high is INFINITY else [Relation("<=" if match[4] == "]" else "<", x, high)]
    ends = [constant_value(bound.left if bound.right is x else bound.right) for bound in bounds]
    if None in ends or ends != sorted(ends):  # type: ignore[type-var]
        raise InputError(f"The ends of the interval {text[:60]} must be numbers, with the smaller first.")
    return bounds
