"""Tasks on one expression, function or matrix."""

from dataclasses import replace

from abacist.errors import InputError
from abacist.solver.algebra.precise import constant_value
from abacist.solver.interpreting.definitions import is_matrix
from abacist.solver.interpreting.equations import IMAGINARY_UNIT
from abacist.solver.interpreting.letters import LETTER_I, likely_variable, main_letter, symbols_of
from abacist.solver.interpreting.request import Request
from abacist.solver.notation.printing import digits
from abacist.solver.problem import Problem, Task
from abacist.solver.tree import (
    CALCULUS,
    IMAGINARY,
    LOGS,
    TWO,
    Add,
    Call,
    Div,
    Expr,
    MatrixCall,
    Mul,
    Neg,
    Num,
    Percent,
    Pow,
    Sym,
    literal,
    rewrite,
    substitute,
    walk,
)

# These ask only that the work shown be carried out, so any other task comes before them.
WEAK_TASKS = frozenset(["operate", "add", "subtract", "multiply", "product", "difference", "quotient", "square"]) | {
    "value", "substitute", "simplify", "solve", "standard", "fraction", "index",
}  # fmt: skip

_MULTIPLY_OUT = frozenset(["multiply", "product", "square", "standard"])
_SHAPES = {"product": Mul | Pow, "difference": Add, "quotient": Div, "remainder": Div}
_MATRIX_TASKS: dict[str, Task] = {
    "inverse": "matrix_inverse",
    "matrix_inverse": "matrix_inverse",
    "determinant": "determinant",
    "row_reduce": "row_reduce",
    "eigenvalues": "eigenvalues",
    "eigenvectors": "eigenvectors",
}
FUNCTION_TASKS: dict[str, Task] = {
    "domain": "domain",
    "inverse": "inverse_function",
    "critical_points": "critical_points",
    "stationary_points": "critical_points",
}
_PLAIN = frozenset(["Num", "Add", "Mul", "Neg", "Div", "Pow"])
_BESIDE_IMAGINARY = frozenset(map(Sym, "abiwxyz"))


def read_matrix(request: Request, task: str, expr: Expr) -> Problem:
    kind = _MATRIX_TASKS.get(task, "matrix")
    if (task and kind == "matrix") or ("solve" in request.tasks and symbols_of([expr])):
        raise InputError("That can't be done to a matrix.")
    match expr:
        case MatrixCall("det", inside) if kind in ("matrix", "determinant"):
            kind, expr = "determinant", inside
        case Pow(base, exponent) if kind == "matrix" and literal(exponent) == -1 and is_matrix(base):
            kind, expr = "matrix_inverse", base
    if (kind != "matrix" and not is_matrix(expr)) or expr.kinds & CALCULUS:
        raise InputError("Give a matrix, such as [[1, 2], [3, 4]].")
    expr = _with_imaginary(request, substitute(expr, request.take_values()))
    letters = symbols_of([expr])
    if undefined := [letter.name for letter in letters if letter.name.isupper()]:
        raise InputError(f"The matrix {undefined[0]} has not been given.")
    return Problem(kind, ((expr,),), tuple(letters), main_letter(letters), is_complex="i" in expr.kinds)


def read_function_task(request: Request, task: str, expr: Expr) -> Problem:
    letters = symbols_of([expr])
    if letters in ([], [LETTER_I]) and not request.function:  # the inverse of 2 + i is no function
        raise InputError("Give a function, such as f(x) = 2x + 1.")
    if task == "stationary_points" and not _is_polynomial(expr):
        raise InputError("Ask for the critical points, which include those where there is no derivative.")
    kind, named = FUNCTION_TASKS[task], request.take_variable()
    variables = (named,) if named else request.parameters
    if not variables and kind == "critical_points" and {Sym("x"), Sym("y")} <= set(letters):
        variables = tuple(letter for letter in letters if letter.name in "xyz")
    variables = variables or (likely_variable([expr]),)
    if kind != "critical_points" and (len(variables) > 1 or (Sym("y") in letters and Sym("y") not in variables)):
        raise InputError("Give a function of one variable.")
    classify = kind == "critical_points" and request.has("classify")
    interval = request.take_bounds(variables[0])
    if task == "inverse":
        _take_exclusions(request, expr)
    return Problem(kind, ((expr,),), variables, variables[0], interval, function=request.function, classify=classify)


def read_expression_task(request: Request, task: str, expr: Expr) -> Problem:
    _check_shape(request.tasks, expr)
    values = request.take_values()
    if (point := request.take_value("at")) is not None:
        if values or len(letters := symbols_of([expr])) != 1:
            raise InputError("Say which letter has that value, as in 'at x = 2'.")
        values = {letters[0]: point}
    positive = request.take_positive(expr)
    _take_exclusions(request, None if values else expr)
    expr = expr if LETTER_I in values else _with_imaginary(request, expr)
    values = {letter: _with_imaginary(request, value) for letter, value in values.items()}
    filled = substitute(expr, values)
    letters = symbols_of([filled])
    if "oo" in filled.kinds:
        raise InputError("Infinity is not a number. It can only be part of a limit, a sum or an integral.")
    if filled.kinds & {*CALCULUS, "Matrix"}:
        raise InputError("The value of a letter must be a number or a plain expression.")
    has_spare_values = expr.symbols.isdisjoint(values) or (letters and not values.keys() <= expr.symbols)
    if values and has_spare_values and not request.parameters:
        raise InputError("The values that are given are not those of the letters in the expression.")
    kind = _kind_of(request, task, filled, letters)
    is_complex = "i" in filled.kinds or (kind == "evaluate" and (request.has("complex") or _has_imaginary_root(filled)))
    if kind == "factor":
        request.has("rational", "integer", *(["factors"] if letters else []))
    else:
        request.has("complex" if is_complex else "real")
    _check_form(request.tasks, kind, filled, is_complex)
    if kind == "evaluate":
        request.has("radians")
        expr = rewrite(expr, _as_fraction) if "fraction" in request.tasks else expr
        used = tuple((letter, value) for letter, value in values.items() if letter in expr.symbols)
        return Problem(kind, ((expr,),), tuple(letter for letter, _ in used), is_complex=is_complex, values=used)
    below = symbols_of([filled.bottom]) if isinstance(filled, Div) and kind in ("divide", "partial_fractions") else []
    variable = request.take_variable() if below else None
    draft = Problem(kind, ((filled,),), tuple(letters), variable or main_letter(below or letters), positive=positive)
    return replace(draft, is_complex=is_complex)


def _kind_of(request: Request, task: str, expr: Expr, letters: list[Sym]) -> Task:
    logs = [node for node in walk(expr) if isinstance(node, Call) and node.name in LOGS]
    if task == "expand" and any(not isinstance(call.argument, Sym) for call in logs):
        task = "expand_log"
    elif task == "combine":
        task = "condense_log" if logs else ""
    elif task == "decompose":
        task = "factor" if _is_polynomial(expr) else "partial_fractions"
    if task in ("expand_log", "condense_log"):
        if not logs:
            raise InputError("There is no logarithm here.")
        return "expand_log" if task == "expand_log" else "condense_log"
    if task == "factor":
        if not letters and expr.kinds & {"Factorial", "Binomial", "Percent"}:
            raise InputError("To factor a number, write it out.")
        return "factor"
    if not letters:
        if task not in ("", "expand", "divide"):
            raise InputError("That needs an expression with a letter in it.")
        return "evaluate"
    if task == "partial_fractions":
        return "partial_fractions"
    if isinstance(expr, Div) and (task in ("divide", "remainder") or "quotient" in request.tasks):
        divides_fractions = "Div" in expr.bottom.kinds and isinstance(expr.bottom, Div | Neg)
        if all(map(_is_polynomial, expr.children)) and not divides_fractions:
            return "divide"
    if task == "expand" or (not task and request.tasks & _MULTIPLY_OUT and _is_polynomial(expr)):
        return "expand"
    if task not in ("", "divide"):
        raise InputError("That can't be done to this expression.")
    return "simplify"


def _check_shape(tasks: set[str], expr: Expr) -> None:
    """What is called a product must be one already, and so on."""
    inner = expr.inner if isinstance(expr, Neg) else expr
    for task, shape in _SHAPES.items():
        if task in tasks and not isinstance(inner, shape):
            raise InputError(f"I can't see a {task} here.")
    if "square" in tasks and not (isinstance(expr, Pow) and expr.exponent is TWO):
        raise InputError("Write the square out, as in (x + 1)^2.")


def _check_form(tasks: set[str], kind: Task, expr: Expr, is_complex: bool) -> None:
    """Refuse a form that the answer won't have. The standard form of a real number is a power of ten."""
    has_root = any(isinstance(node, Pow) and "Div" in node.exponent.kinds for node in walk(expr))
    if "standard" in tasks and kind != "expand" and not is_complex:
        raise InputError("I can give the standard form only of a polynomial or a complex number.")
    if "index" in tasks and (kind == "evaluate" or has_root):
        raise InputError("I can't keep numbers or roots in index form.")


def _as_fraction(node: Expr) -> Expr | None:
    """0.75 as 75/100."""
    if isinstance(node, Percent):
        return rewrite(node.inner, _as_fraction) / 100
    if not isinstance(node, Num) or node.value.denominator == 1:
        return None
    whole, _, places = digits(node.value).partition(".")
    return Num(int(whole + places)) / 10 ** len(places)


def _take_exclusions(request: Request, expr: Expr | None) -> None:
    """A given such as x ≠ 3 may go if x is in a denominator. The answer says what is excluded."""
    divisors = [node.bottom for node in walk(expr) if isinstance(node, Div)] if expr else []
    letters = symbols_of(divisors)
    request.givens = [part for part in request.givens if part.args[0] != "!=" or part.args[1] not in letters]


def _with_imaginary(request: Request, expr: Expr) -> Expr:
    """Beside letters such as P or R, i is more likely to be interest or current."""
    if LETTER_I not in expr.symbols or not expr.symbols <= _BESIDE_IMAGINARY:
        return expr
    request.note(IMAGINARY_UNIT)
    return substitute(expr, {LETTER_I: IMAGINARY})


def _has_imaginary_root(expr: Expr) -> bool:
    roots = (node for node in walk(expr) if isinstance(node, Pow) and (literal(node.exponent) or 1).denominator == 2)
    return any(root.base.kinds <= _PLAIN and (constant_value(root.base) or 0) < 0 for root in roots)


def _is_polynomial(expr: Expr) -> bool:
    match expr:
        case _ if not expr.symbols:
            return True
        case Pow(base, exponent):
            return isinstance(exponent, Num) and exponent.value.denominator == 1 and _is_polynomial(base)
        case Div(top, bottom):
            return not bottom.symbols and _is_polynomial(top)
    return isinstance(expr, Sym | Add | Mul | Neg) and all(map(_is_polynomial, expr.children))
