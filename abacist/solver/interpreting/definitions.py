"""Functions and matrices that a problem names, as in "f(x) = x^2, find f'(3)"."""

import re
from typing import NamedTuple

from abacist.errors import InputError
from abacist.solver.interpreting.letters import symbols_of
from abacist.solver.interpreting.request import Request
from abacist.solver.notation.names import NAME
from abacist.solver.notation.parser import Application
from abacist.solver.tree import (
    CALCULUS,
    UNSTATED,
    Call,
    Derivative,
    Expr,
    Matrix,
    MatrixCall,
    Pow,
    Relation,
    Sym,
    equation,
    rewrite,
    substitute,
)
from abacist.solver.wording.instruction import Formula

MAX_LEAVES = 5000

_DEFINITION = re.compile(
    rf"(?:^|[,;\n$]|\band |\\\()\s*([A-Za-z])\({NAME}(?:, ?{NAME})*\)\s*=(?=(?P<body>(?:(?!\band )[^,;\n])*))"
)
_APPLIED = re.compile(rf"(?<![A-Za-z_\\])([A-Za-z])('*)\(({NAME}|-?\d+)\)")
_DIFFERENTIATED = re.compile(r"([A-Za-z])(?:'|\^[({]\(\d)|d(?:\^\S{1,3}?)?([A-Za-z])(?:/|\}\{)d")
_ONLY_APPLIED = re.compile(r"(?<![A-Za-z_\\])([fgFG])\(")


class _Function(NamedTuple):
    parameters: tuple[Sym, ...]
    body: Expr


def defined_functions(formulas: list[Formula]) -> frozenset[str]:
    """A letter whose derivative is part of an equation is not defined, but unknown."""
    text = "\n".join(formula.source.text for formula in formulas)
    found = {match[1] for match in _DEFINITION.finditer(text) if not re.search(rf"\b{match[1]}['(]", match["body"])}
    return frozenset(name for name in found if not re.search(rf"{name}'[^,;\n]*=(?!\s*$)", text))


def without_function_notation(request: Request) -> list[Formula]:
    """In a differential equation y(t) is just y, and it tells us the variable. An unknown f(x) is no product."""
    formulas = request.instruction.formulas
    text = "\n".join(formula.source.text for formula in formulas)
    unknown = {name for pair in _DIFFERENTIATED.findall(text) for name in pair} if "=" in text else set()
    result = []
    for source, is_given in formulas:
        for match in _APPLIED.finditer(source.text):
            name, is_number = match[1], match[3][-1].isdigit()
            if name in request.functions or match[3] in (name, "e", "i") or name in "ei":
                continue
            if name in unknown and not is_number:
                request.stated_variable = request.stated_variable or match[3].lstrip("\\")
                source = source.without(match.end(2), match.end())
            elif name not in unknown and (not is_number or name in "fgh" or name.isupper() or match[2]):
                raise source.error(_undefined(name), match.start())
        for match in _ONLY_APPLIED.finditer(source.text):
            is_letter = re.search(rf"(?<![A-Za-z\\]){match[1]}(?![A-Za-z(])", text)
            if match[1] not in request.functions | unknown and not is_letter:
                raise source.error(_undefined(match[1]), match.start())
        result.append(Formula(source, is_given))
    return result


def _undefined(name: str) -> str:
    return f"Function notation needs a definition, such as {name}(x) = 2x + 1. For a product, write *"


def put_in_functions(request: Request) -> None:
    """If nothing but one definition is left to work on, its body becomes the problem."""
    functions: dict[str, _Function] = {}
    # Of "f(x) = 0" and "f(x) = x^2 - 4", the second is the definition.
    for part in sorted(request.parts, key=lambda part: not all(side.symbols for side in part.children)):
        match part:
            case Relation("=", Application(name, 0) as head, body) if name not in functions:
                parameters = tuple(each for each in head.children if isinstance(each, Sym))
                if len(set(parameters)) == len(head.children):
                    functions[name] = _Function(parameters, body)
                    _remove(request, part)
    if not functions:
        return
    parts = request.parts
    uses = [part for part in parts if "Application" in part.kinds or part.symbols & set(map(Sym, functions))]
    if not uses:
        if len(functions) > 1 or any(not isinstance(part, Relation) for part in parts):
            raise InputError(f"I can't tell what {', '.join(functions)} has to do with the rest of this problem.")
        _make_subject(request, *next(iter(functions.items())))
    elif len(uses) == 1 and _is_whole_function(request, uses[0], functions):
        _remove(request, uses[0])
        _make_subject(request, name := uses[0].args[0], functions[name])
    else:
        request.clauses = [[_applied(part, functions) for part in clause] for clause in request.clauses]
        request.givens = [_applied(part, functions) for part in request.givens]


def _is_whole_function(request: Request, use: Expr, functions: dict[str, _Function]) -> bool:
    """Whether this is f, f(x), f(3) or f^-1(x). What it asks of f is added to the request."""
    if isinstance(use, Sym):
        return True
    if not isinstance(use, Application) or use.name not in functions:
        return False
    parameters = functions[use.name].parameters
    is_general = use.children in (parameters, ())
    if not is_general and (use.order < 0 or use.symbols or any("Application" in at.kinds for at in use.children)):
        return False
    if (
        len(use.children) not in (0, len(parameters))
        or use.order > 0
        or (functions[use.name].body.kinds & CALCULUS and not is_general)
    ):
        return False
    request.tasks.update(["inverse"] if use.order else [] if is_general else ["value"])
    request.givens += [] if is_general else map(equation, parameters, use.children)
    return True


def _make_subject(request: Request, name: str, function: _Function) -> None:
    if "Application" in function.body.kinds or len(request.clauses) > 1:
        raise InputError("Give one function at a time.")
    request.givens, request.clauses = request.parts, [[function.body]]
    request.function, request.parameters = name, function.parameters


def _remove(request: Request, part: Expr) -> None:
    clauses = ([each for each in clause if each is not part] for clause in request.clauses)
    request.clauses = [clause for clause in clauses if clause]
    request.givens = [each for each in request.givens if each is not part]


def _applied(expr: Expr, functions: dict[str, _Function], depth: int = 0) -> Expr:
    def apply(node: Expr) -> Expr | None:
        if isinstance(node, Sym) and node.name in functions:
            raise InputError(f"Write the function {node.name} with its argument, as in {node.name}(x).")
        if isinstance(node, Derivative) and isinstance(node.body, Sym) and node.body.name in functions:
            function = functions[node.body.name]
            variable = node.variable if node.variable in function.parameters else function.parameters[0]
            if node.variable in (UNSTATED, variable):
                return Derivative(_applied(function.body, functions, depth + 1), variable, node.order)
        if not isinstance(node, Application):
            return None
        parameters, body = functions.get(node.name) or ((), node)
        if len(parameters) != len(node.children) or node.order < 0 or depth > len(functions):
            raise InputError(f"I can't apply {node.name} in this way.")
        body = _applied(body, functions, depth + 1)
        arguments = [_applied(argument, functions, depth) for argument in node.children]
        if node.order:
            return _derivative_at(node, _Function(parameters, body), arguments, node is expr)
        if body.leaves * max(argument.leaves for argument in arguments) > MAX_LEAVES:
            raise InputError("With its functions written out, the problem is too large.")
        if body.kinds & CALCULUS and tuple(arguments) != parameters:
            raise InputError(f"I can't apply {node.name} in this way.")
        return substitute(body, dict(zip(parameters, arguments, strict=True)))

    return rewrite(expr, apply)


def _derivative_at(node: Application, function: _Function, arguments: list[Expr], is_whole: bool) -> Expr:
    """At a point it stays an application, with the derivative as its second argument, for `take_point`."""
    derivative = Derivative(function.body, function.parameters[0], node.order)
    if len(arguments) == 1 and tuple(arguments) == function.parameters:
        return derivative
    if len(arguments) > 1 or not is_whole or symbols_of(arguments) == [derivative.variable]:
        raise InputError(f"Ask for one value of {node.name}' at a time.")
    return Application(node.name, node.order, arguments[0], derivative)


def take_point(request: Request, expr: Expr) -> Expr:
    """f'(3) is the derivative, given that x = 3."""
    if not isinstance(expr, Application):
        return expr
    point, derivative = expr.children
    request.givens.append(equation(derivative.args[1], point))
    return derivative


def put_in_matrices(request: Request) -> None:
    """Also turns A^T and |A| into calls."""
    if not any("Matrix" in part.kinds for part in request.parts):
        return
    matrices: dict[Sym, Expr] = {}
    for part in request.parts:
        match part:
            case Relation("=", Sym() as name, value) if "Matrix" in value.kinds and name not in matrices:
                matrices[name] = substitute(value, matrices)
                if matrices[name].leaves > MAX_LEAVES:
                    raise InputError("With its matrices written out, the problem is too large.")
                _remove(request, part)
    if not request.parts and len(request.asked) == 1:
        request.clauses, request.asked = [[Sym(request.asked[0])]], []
    elif not request.parts and len(matrices) == 1:
        request.clauses = [[*matrices]]
    elif not request.parts:
        raise InputError("Say what to do with these matrices, as in 'find AB'.")
    request.replace(matrices)
    request.clauses = [[rewrite(part, _matrix_call) for part in clause] for clause in request.clauses]


def _matrix_call(node: Expr) -> Expr | None:
    match node:
        case Pow(base, Sym("T")) if is_matrix(base):
            return MatrixCall("transpose", rewrite(base, _matrix_call))
        case Call("abs", inside) if is_matrix(inside):
            return MatrixCall("det", rewrite(inside, _matrix_call))
    return None


def is_matrix(expr: Expr) -> bool:
    if isinstance(expr, MatrixCall):
        return expr.name == "transpose"
    return "Matrix" in expr.kinds and (isinstance(expr, Matrix) or any(map(is_matrix, expr.children)))
