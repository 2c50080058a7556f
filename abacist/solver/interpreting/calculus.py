"""Derivatives, integrals, limits, sums and Taylor polynomials."""

from dataclasses import replace

from abacist.errors import InputError
from abacist.solver.algebra.precise import constant_value
from abacist.solver.interpreting.letters import likely_variable, symbols_of
from abacist.solver.interpreting.operators import substitution_hint, with_first_index
from abacist.solver.interpreting.request import Request, items_of
from abacist.solver.notation.printing import show
from abacist.solver.problem import Problem, Task
from abacist.solver.tree import (
    UNSTATED,
    ZERO,
    Derivative,
    Div,
    Expr,
    Integral,
    Limit,
    Neg,
    Num,
    Relation,
    Sum,
    Sym,
    addends,
    equation,
    negated,
    substitute,
    total,
    walk,
)

MAX_DEGREE = 50


def read_derivative_or_integral(request: Request, expr: Expr) -> Problem:
    operators = [node for node in walk(expr) if isinstance(node, Derivative | Integral)]
    if any("oo" in node.body.kinds and "Integral" not in node.body.kinds for node in operators):
        raise InputError("Infinity can only be a limit of an integral.")
    if not expr.kinds.isdisjoint(("Limit", "Sum", "Matrix", "Factorial", "Binomial")):
        raise InputError("A derivative or an integral can't hold a limit, a sum, a matrix or a factorial.")
    named = request.take_variable()
    given = [part.args[1] for part in request.givens if part.args[0] == "=" and part.args[1] in expr.symbols]
    stated = [*(node.variable for node in operators), named, *map(Sym, request.asked)]
    variable = next((x for x in stated if x and x is not UNSTATED), None)
    if not variable and len(given) == 1 and isinstance(operators[0], Derivative) and Sym("x") not in expr.symbols:
        variable = given[0]
    variable = variable or likely_variable([operators[0].body])
    if len(request.parameters) > 1 and operators[0].variable is UNSTATED:
        raise InputError("Which is the variable? End with 'with respect to x'.")
    if (named and named is not variable and not request.stated_variable) or request.instruction.unknowns:
        raise InputError(f"The variable here is {variable.name}, and there is no unknown to solve for.")
    expr = substitute(expr, {UNSTATED: variable})
    kind: Task = "integral" if isinstance(operators[0], Integral) else "derivative"
    draft = Problem(kind, ((expr,),), (variable,), variable, positive=request.take_positive(expr))
    if kind == "derivative":
        if request.has("partial"):
            request.instruction.roles.add("partial")
        if request.curve or request.function:
            request.has("implicit")
        return _at_point(request, draft)
    _check_sort(request, operators)
    substitution_hint(request, variable)
    return replace(draft, clauses=((_with_constants(request.take_values(), expr),),))


def _check_sort(request: Request, operators: list[Derivative | Integral]) -> None:
    """That an integral is of the sort that the words say."""
    is_definite = all(isinstance(node, Integral) and node.limits for node in operators)
    if (request.has("definite") or "converges" in request.tasks) and not is_definite:
        raise InputError("Give the limits of the integral, as in 'from 0 to 1'.")
    is_antiderivative = any(operator.name == "antiderivative" for operator in request.instruction.operators)
    wants_function = request.has("indefinite", "general") or is_antiderivative
    if wants_function and is_definite:
        raise InputError("An indefinite integral has no limits.")
    if request.has("iterated") and len(operators) < 2:
        raise InputError("Write an iterated integral with one ∫ for each variable.")
    if "converges" in request.tasks:
        request.has("question")


def _with_constants(values: dict[Sym, Expr], expr: Expr) -> Expr:
    """With the values of letters that nothing is taken with respect to."""
    bound = {node.variable for node in walk(expr) if isinstance(node, Derivative | Integral | Limit | Sum)}
    for letter, value in values.items():
        if letter in bound or letter not in expr.symbols or value.symbols & bound:
            raise InputError(f"I can't tell what {show(equation(letter, value))[:60]} has to do with this problem.")
    return substitute(expr, values)


def _at_point(request: Request, draft: Problem) -> Problem:
    expr, values = draft.expression, request.take_values()
    if point := request.instruction.take_maths("at"):
        letters = [draft.variable]
        coordinates = [point]
        if point.text[0] + point.text[-1] == "()" and "," in point.text:
            letters, coordinates = list(request.parameters) or [Sym("x"), Sym("y")], items_of(point)
        if values or len(numbers := [*map(request.value_in, coordinates)]) != len(letters):
            raise point.error("I can't tell which letters this point gives the values of", 0)
        values = dict(zip(letters, numbers, strict=True))
    if request.curve:
        on_curve = constant_value(substitute(request.curve, values)) if request.curve.symbols <= values.keys() else None
        if values and (on_curve is None or abs(on_curve) > 1e-12):
            raise InputError("Give a point that is on the curve, with a value for each letter.")
    variables = {node.variable for node in walk(expr) if isinstance(node, Derivative)}
    late = {letter: values.pop(letter) for letter in list(values) if letter in variables}
    at = late.pop(draft.variable, None)
    return replace(draft, clauses=((_with_constants(values, expr),),), at=at, values=tuple(late.items()))


def implicit_derivative(request: Request, curve: Relation, rate: Derivative) -> Expr:
    """dy/dx on the curve F(x, y) = 0 is -F_x / F_y."""
    y, x = rate.body, Sym("x") if rate.variable is UNSTATED else rate.variable
    if not isinstance(y, Sym) or curve.op != "=" or x is y or not {x, y} <= curve.symbols or rate.order > 1:
        raise InputError("Give one expression to differentiate, or ask for dy/dx from an equation in x and y.")
    request.curve = level = total([*addends(curve.left), *map(negated, addends(curve.right))])
    request.note(f"Along a curve F = 0, d{y.name}/d{x.name} = -(∂F/∂{x.name})/(∂F/∂{y.name}). Here F = {show(level)}.")
    return Neg(Div(Derivative(level, x, 1), Derivative(level, y, 1)))


def read_limit_or_sum(request: Request, expr: Expr) -> Problem:
    if isinstance(expr, Sum) and expr.variable is UNSTATED:
        expr = with_first_index(request, expr)
    first = next(node for node in walk(expr) if isinstance(node, Limit | Sum))
    if UNSTATED in expr.symbols or not expr.kinds.isdisjoint(("Derivative", "Integral", "Matrix")):
        raise InputError("A limit or a sum needs its limits, and can't hold a derivative, an integral or a matrix.")
    if first.variable in symbols_of([expr]):
        raise InputError(f"{first.variable.name} is used outside its limit or sum. Put brackets around the whole term.")
    if terms := [letter.name for letter in first.body.symbols if letter.name.endswith(f"_{first.variable.name}")]:
        raise InputError(f"Write {terms[0]} out as a formula in {first.variable.name}.")
    if isinstance(first, Sum) and first is not expr:
        request.note(f"The sum takes just the term {show(first.body)}. For more, use brackets.")
    positive = request.take_positive(expr)
    expr = _with_constants(request.take_values(), expr)
    draft = Problem("sum", ((expr,),), (first.variable,), first.variable, positive=positive)
    is_sequence = "sequence" in request.instruction.nouns or "_" in request.function
    if "converges" in request.tasks:
        request.has("question", "classify")
    if isinstance(first, Limit):
        return replace(draft, kind="limit", number_set="integer" if is_sequence else "")
    if "converges" in request.tasks and "value" not in request.tasks:
        if first is not expr or (is_sequence and "_" not in request.function):
            raise InputError("Give one series at a time, with brackets around its term.")
        return replace(draft, kind="converges", asks_absolute=request.has("absolute"))
    return draft


def read_series(request: Request, expr: Expr) -> Problem:
    values = request.take_values()
    degree = request.instruction.take("degree")
    terms = request.instruction.take("term_count")
    counts = [detail.number for detail in (degree, terms) if detail]
    if Sym("n") in values and Sym("n") not in expr.symbols:
        counts.append(n.args[0] if isinstance(n := values.pop(Sym("n")), Num) else -1)
    if len(counts) != 1 or counts[0] not in range(1 if terms else 0, MAX_DEGREE + 1):
        raise InputError(f"Give the degree of the polynomial, up to {MAX_DEGREE}, as in 'of degree 3'.")
    x = request.take_variable() or next(iter(request.parameters), None) or likely_variable([expr])
    centres = [
        values.pop(letter)
        for letter in (x, Sym("a"), Sym("c"), Sym("x_0"))
        if letter in values and (letter is x or letter not in expr.symbols)
    ]
    centres += filter(None, [request.take_value("at"), ZERO if "maclaurin" in request.tasks else None])
    if len(set(centres)) > 1 or values or len(request.parameters) > 1 or any(x in centre.symbols for centre in centres):
        raise InputError("Give one function of one variable, and one centre.")
    if not centres:
        request.note("The centre is taken to be 0.")
    centre = centres[0] if centres else ZERO
    draft = Problem("series", ((expr,),), (x,), x, at=centre, function=request.function)
    return replace(draft, term_count=counts[0]) if terms else replace(draft, degree=counts[0])
