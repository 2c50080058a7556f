"""Turning words such as "the integral of … from 0 to 1" into the notation that they stand for."""

import re
from collections.abc import Callable

from abacist.errors import InputError
from abacist.solver.algebra.precise import constant_value
from abacist.solver.interpreting.definitions import is_matrix
from abacist.solver.interpreting.letters import LETTER_E, likely_variable
from abacist.solver.interpreting.request import Request
from abacist.solver.notation.layouts import SIDE, closing
from abacist.solver.notation.parser import MAX_ORDER
from abacist.solver.tree import (
    INFINITY,
    ONE,
    TWO,
    UNSTATED,
    Add,
    Derivative,
    Div,
    E,
    Expr,
    Factorial,
    Integral,
    Limit,
    MatrixCall,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    substitute,
    walk,
)
from abacist.solver.wording.instruction import Operator

_OF_ONE_TERM: dict[str, Callable[[Expr], Expr]] = {
    "square_root": lambda expr: Pow(expr, Div(ONE, TWO)),
    "cube_root": lambda expr: Pow(expr, Div(ONE, Num(3))),
    "square": lambda expr: Pow(expr, TWO),
    "cube": lambda expr: Pow(expr, Num(3)),
    "factorial": Factorial,
}
_INDICES = "nkijm"


def with_operators(request: Request, expr: Expr) -> Expr:
    operators = request.instruction.operators
    for depth, operator in enumerate(reversed(operators)):
        is_outermost = depth == len(operators) - 1
        if operator.name == "derivative":
            expr = _derivative(request, operator, expr, is_written=not depth)
        elif operator.name in ("integral", "antiderivative"):
            expr = _integral(request, expr, is_outermost, is_written=not depth)
        elif operator.name == "limit":
            expr = _limit(request, expr)
        elif operator.name == "sum":
            expr = _sum(request, expr, is_outermost)
        elif operator.name in _OF_ONE_TERM:
            text = request.instruction.formulas[0].source.text
            if isinstance(expr, Add) and not (text[0] == "(" and closing(text, 0) == len(text) - 1):
                raise InputError(f"Put brackets around what the {operator.name.replace('_', ' ')} is taken of.")
            expr = _OF_ONE_TERM[operator.name](expr)
        elif is_matrix(expr):
            expr = MatrixCall(operator.name, expr)
        else:
            raise InputError(f"Only a matrix has a {operator.name}.")
    if isinstance(expr, Integral) and not expr.limits and not operators:
        expr = _integral(request, expr, is_outermost=True, is_written=True)
    return expr


def _derivative(request: Request, operator: Operator, expr: Expr, is_written: bool) -> Expr:
    order = operator.order
    if order == 1 and (detail := request.instruction.take("degree")):
        order = detail.number
    elif order == 1 and request.has("twice"):
        order = 2
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"The order of a derivative must be from 1 to {MAX_ORDER}.")
    if is_written and "Derivative" in expr.kinds:  # "Find the derivative d/dx x^2" asks for one derivative
        if order > 1 and not (isinstance(expr, Derivative) and expr.order == order):
            raise InputError("The words and the notation give the derivative different orders.")
        return expr
    variable = Sym(operator.variable) if operator.variable else request.take_variable()
    return Derivative(expr, variable or (request.parameters[0] if len(request.parameters) == 1 else UNSTATED), order)


def _integral(request: Request, expr: Expr, is_outermost: bool, is_written: bool) -> Expr:
    if is_written and "Integral" in expr.kinds and not isinstance(expr, Integral):
        return expr
    integral = expr if is_written and isinstance(expr, Integral) else Integral(expr, UNSTATED)
    if integral.limits:
        return integral
    index, ends = _take_ends(request)
    named = [integral.variable, index, request.take_variable() if is_outermost else None]
    variables = {each for each in named if each and each is not UNSTATED} or set(request.parameters[:1])
    if len(variables) > 1:
        raise InputError("This integral has been given two variables.")
    variable = next(iter(variables), UNSTATED)
    if variable is UNSTATED and not is_outermost:
        variable = likely_variable([integral.body])
    return Integral(integral.body, variable, *ends)


def _take_ends(request: Request) -> tuple[Sym | None, list[Expr]]:
    """From "from n = 1 to 5", "between 0 and 1" or "over [0, 3]". Also gives the letter, if there is one."""
    words = request.instruction
    if "from" in words.details and "to" in words.details and (first := words.take_maths("from")):
        index = None
        if named := re.match(r"\\?(\w+)\s*=", first.text):
            index, first = Sym(named[1]), first[named.end() :]
        last = words.take_maths("to")
        assert last
        if index and (again := re.match(rf"\\?{index.name}\s*=", last.text)):
            last = last[again.end() :]
        return index, [request.value_in(first), request.value_in(last)]
    if (both := words.take_maths("between")) is not None:
        if len(ends := request.values_in(both)) != 2:
            raise both.error("I expected two limits here", 0)
        return None, ends
    if words.operators[-1:] != [Operator("sum")] and (interval := words.take_maths("in")):
        return next(iter(request.take_letters("ranges")), None), list(request.ends_of(interval))
    return None, []


def _limit(request: Request, expr: Expr) -> Expr:
    request.has("sided")
    if "Limit" in expr.kinds:
        return expr
    sides = {sign for name, sign in (("left", "-"), ("right", "+")) if request.has(name)}
    if not (point := request.instruction.take_maths("approach")):
        if "sequence" not in request.instruction.nouns and "_" not in request.function:
            raise InputError("Say what the variable approaches, as in 'as x approaches 0'.")
        return Limit(expr, likely_variable([expr], usual=_INDICES), INFINITY, "")
    if side := re.search(rf"{SIDE}\s*$", point.text):
        sides.add(side["raised"] or side["side"])
        point = point[: side.start()]
    if len(sides) > 1:
        raise InputError("Ask for the limit from one side at a time.")
    return Limit(expr, request.take_letters("variable")[0], request.value_in(point), "".join(sides))


def _sum(request: Request, expr: Expr, is_outermost: bool) -> Expr:
    request.has("summed")
    if "Sum" in expr.kinds and not (isinstance(expr, Sum) and expr.variable is UNSTATED):
        return expr
    index, ends = _take_ends(request)
    body = expr.body if isinstance(expr, Sum) else expr
    if ends:
        if not index and not body.symbols:
            raise InputError("Give the term of the sum with its index, as in 'sum of n^2 from n = 1 to 10'.")
        named = request.take_variable() if is_outermost else None
        return Sum(body, index or named or likely_variable([body], usual=_INDICES), *ends)
    if isinstance(expr, Sum) or "converges" in request.tasks:
        return Sum(body, UNSTATED, ONE, INFINITY)
    if isinstance(expr, Add) and is_outermost:
        request.tasks.add("add")
        return expr
    raise InputError("Say where the sum starts and ends, as in 'from n = 1 to 10'.")


def with_first_index(request: Request, series: Sum) -> Sum:
    """For a series written without limits. Where it starts makes no difference to whether it converges."""
    if "converges" not in request.tasks or request.tasks & {"value"}:
        raise InputError("Say where the sum starts and ends, as in sum_(n=1)^oo.")
    body = substitute(series.body, {LETTER_E: E})
    n = likely_variable([body], usual=_INDICES)
    divisors = [node.bottom for node in walk(body) if isinstance(node, Div) and node.bottom.symbols == {n}]
    divisors = [each for each in divisors if each.kinds.isdisjoint(("Factorial", "Binomial"))]
    undefined = [k for k in range(1, 6) if not all(constant_value(substitute(d, {n: Num(k)})) for d in divisors)]
    first = max(undefined, default=0) + 1
    request.note(f"The series is taken to start at {n.name} = {first}.")
    return Sum(body, n, Num(first), INFINITY)


def substitution_hint(request: Request, variable: Sym) -> None:
    """Take the "u = x + 1" that an exercise suggests for an integral."""
    letters = frozenset[Sym]().union(*(part.symbols for clause in request.clauses for part in clause))
    for part in request.givens[:1]:
        if (
            isinstance(part, Relation)
            and part.op == "="
            and isinstance(part.left, Sym)
            and variable in part.symbols
            and len(part.symbols - letters - {variable}) == 1
            and "method" in request.instruction.roles
        ):
            request.givens = request.givens[1:]
            request.instruction.technique = "substitution"
