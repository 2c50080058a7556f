"""Differential equations, alone or in a system, with their initial values."""

from abacist.errors import InputError
from abacist.solver.interpreting.letters import find_symbol, likely_variable, symbols_of
from abacist.solver.interpreting.request import Request, is_bound
from abacist.solver.problem import InitialValue, Problem
from abacist.solver.tree import (
    ONE,
    UNSTATED,
    Derivative,
    Expr,
    Matrix,
    Mul,
    Relation,
    Sym,
    equation,
    product,
    substitute,
    total,
    walk,
)


def is_differential_equation(parts: list[Expr]) -> bool:
    """A derivative of a letter is part of something. On its own it is what is asked for."""
    return any(
        (isinstance(node, Sym) and " " in node.name) or (is_rate(node) and node is not part)
        for part in parts
        if "Derivative" in part.kinds or any(" " in symbol.name for symbol in part.symbols)
        for node in walk(part)
    )


def is_rate(node: Expr) -> bool:
    return isinstance(node, Derivative) and isinstance(node.body, Sym) and node.body is not node.variable


def read_differential_equation(request: Request) -> Problem:
    wanted = [find_symbol(name, request.parts) for name in request.instruction.unknowns]
    parts = [each for part in request.parts for each in _in_components(_without_differentials(part, request.asked))]
    wanted += [part for part in parts if isinstance(part, Sym)]  # as in "find f(x) if f'(x) = 2x"
    parts = [part for part in parts if part not in wanted]
    if any(not isinstance(part, Relation) for part in parts[1:]) or (
        parts[1:] and not isinstance(parts[0], Relation) and parts[0].leaves <= 3
    ):
        raise InputError("I can find the function, but not one of its values or derivatives.")
    rates = [node for part in parts for node in walk(part) if isinstance(node, Derivative)]
    functions = list(dict.fromkeys(node.body for node in rates if isinstance(node.body, Sym)))
    if not all(map(is_rate, rates)) or len(request.clauses) > 1 or not functions:
        raise InputError("A differential equation must have an unknown function, written as y' or dy/dx.")
    if any(not part.kinds.isdisjoint(("Matrix", "Integral", "Limit", "Sum", "Factorial", "oo")) for part in parts):
        raise InputError("A differential equation may hold only numbers, letters, functions and derivatives.")
    stated = {node.variable for node in rates} - {UNSTATED} or {request.take_variable()} - {None}
    if len(stated) > 1:
        raise InputError("A differential equation must have one independent variable.")
    x = next(iter(stated), None) or likely_variable(parts, functions, "xt" if len(functions) == 1 else "tx")
    if x in functions or not set(wanted) <= set(functions):
        raise InputError(f"The unknown of this differential equation is {functions[0].name}, a function of {x.name}.")
    request.has("general", "real")
    request.givens = [part for part in parts if is_bound(part, x)]
    parts = [substitute(part if isinstance(part, Relation) else equation(part), {UNSTATED: x}) for part in parts]
    main = [part for part in parts if not is_bound(part, x) and not any(_initial_value(part, x, y) for y in functions)]
    known = [[value for part in parts if (value := _initial_value(part, x, y))] for y in functions]
    if len(main) != len(functions) or any(part.args[0] != "=" or "Derivative" not in part.kinds for part in main):
        raise InputError("Give one differential equation for each function, and conditions such as y(0) = 1.")
    if len(functions) > 1 and {len(values) for values in known} not in ({0}, {1}):
        raise InputError("Give an initial value for each function of the system, or for none.")
    return Problem(
        "ode" if len(functions) == 1 else "ode_system",
        (tuple(main),),
        tuple(functions),
        x,
        interval=request.take_bounds(x),
        initial_values=tuple(value for values in known for value in values),
    )


def _without_differentials(part: Expr, wanted: list[str]) -> Expr:
    """M dx + N dy = 0 as M + N y' = 0."""
    marks = {Sym(symbol.name[2:]): symbol for symbol in symbols_of([part]) if " " in symbol.name}
    if len(marks) != 2:
        if marks:
            raise InputError("An equation in differentials needs two of them, such as dx and dy.")
        return part
    x, y = sorted(marks, key=lambda symbol: symbol.name in wanted)
    return substitute(part, {marks[x]: ONE, marks[y]: Derivative(y, x, 1)})


def _in_components(part: Expr) -> list[Expr]:
    """x' = Ax as an equation for each of x1, x2 and so on, and likewise x(0) = a column."""
    match part:
        case Relation("=", Derivative(Sym() as y, t, 1), Mul((Matrix() as a, vector))) if vector is y:
            ys = [Sym(f"{y.name}{index + 1}") for index in range(a.width)]
            rights = [total(product(pair) for pair in zip(row, ys, strict=True)) for row in a.rows]
            if len(rights) == len(ys):
                return [equation(Derivative(each, t, 1), right) for each, right in zip(ys, rights, strict=True)]
        case Relation("=", Mul((Sym() as y, at)), Matrix(1) as column):
            return [equation(Mul(Sym(f"{y.name}{k + 1}"), at), value) for k, value in enumerate(column.children)]
    return [part]


def _initial_value(part: Expr, x: Sym, y: Sym) -> InitialValue | None:
    match part:
        case Relation("=", Mul((function, at)), value) if not {x, y} & (at.symbols | value.symbols):
            if function is y or (isinstance(function, Derivative) and function.body is y):
                return InitialValue(function.order if isinstance(function, Derivative) else 0, at, value)
    return None
