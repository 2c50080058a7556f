"""From text and options to a `Problem`. Every word and every formula is used, or the text is refused."""

import re
from collections.abc import Sequence
from dataclasses import replace

from abacist.errors import InputError
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import constant_value
from abacist.solver.interpreting.definitions import (
    defined_functions,
    put_in_functions,
    put_in_matrices,
    without_function_notation,
)
from abacist.solver.interpreting.request import Request
from abacist.solver.interpreting.tasks import read_task
from abacist.solver.notation.source import Source
from abacist.solver.problem import Problem, Rounding
from abacist.solver.tree import (
    TRIG,
    Call,
    Expr,
    Factorial,
    Num,
    Percent,
    Pow,
    Relation,
    TooLargeError,
    UndefinedError,
    literal,
    ratio,
    rewrite,
    substitute,
    walk,
)
from abacist.solver.wording.instruction import Formula, misplaced, names_in
from abacist.solver.wording.reader import read_instruction

MAX_EXPONENT = 10_000
MAX_FACTORIAL = 1000
OTHER_METHOD = "The working may use another method than the one that was named."
IN_RADIANS = "Angles are in radians. For degrees, write 90°."

_TOO_LARGE = "A number is too large. The limit is about 3,900 digits."
_USUAL_ANGLES = frozenset(map(Num, (30, 45, 60, 90, 180, 270, 360)))
# What the maths must hold, if the words call it this.
_NOUNS = {
    "logarithm": {"ln", "log"},
    "radical": {"Pow"},
    "factorial": {"Factorial"},
    "binomial": {"Binomial"},
    "differential": {"Derivative"},
    "matrix": {"Matrix", "Relation"},
    "series": {"Sum"},
    "sequence": {"Sum", "Limit"},
    "system": {"Relation"},
}
_ONLY_REAL = frozenset(["factor", "partial_fractions", "domain", "inverse_function", "critical_points"])
_BEYOND_ALGEBRA = frozenset(["Matrix", "Limit", "Sum", "Factorial", "Binomial", "Percent"])


def read_problem(
    text: str, unknowns: str | Sequence[str] | None = None, domain: str = "real", variable: str | None = None
) -> Problem:
    """Raises `InputError`, with a message for the user."""
    return problem_of(read_request(text, unknowns, domain, variable))


def read_request(
    text: str, unknowns: str | Sequence[str] | None = None, domain: str = "real", variable: str | None = None
) -> Request:
    listed = [unknowns] if isinstance(unknowns, str) else unknowns or []
    named = names_in(",".join(Source.of(item).text for item in listed))
    words = read_instruction(Source.of(text), frozenset(named))
    request = Request(words, named or words.unknowns, domain.strip() or "real", variable)
    request.functions = defined_functions(words.formulas)
    for formula in without_function_notation(request):
        request.add(_with_integral_sign(request, formula), formula.is_given)
    return request


def problem_of(request: Request) -> Problem:
    words = request.instruction
    put_in_functions(request)
    put_in_matrices(request)
    _refuse_huge(request.parts)
    problem = read_task(request)
    if problem.kind != "evaluate" and any("Percent" in part.kinds for part in problem.parts):
        problem = replace(problem, clauses=tuple(tuple(map(_without_percent, clause)) for clause in problem.clauses))
    for name, is_significant in (("places", False), ("figures", True)):
        if (detail := words.take(name)) is not None:
            problem = replace(problem, rounding=Rounding(detail.number, is_significant))
    request.finish()
    _check_nouns(words.nouns, problem)
    if request.domain != "real" and problem.kind in _ONLY_REAL:
        raise InputError(f"This task takes no domain, but {request.domain[:60]!r} was given.")
    if problem.kind not in ("evaluate", "simplify"):  # for these, "undefined" is an answer
        _refuse_undefined(problem)
    remarks = {OTHER_METHOD: words.technique and problem.kind != "divide", IN_RADIANS: _may_mean_degrees(problem)}
    notes = [*words.notes, *(note for note, applies in remarks.items() if applies)]
    return replace(
        problem, notes=tuple(dict.fromkeys(notes)), technique=words.technique, in_intervals="intervals" in words.roles
    )


def _check_nouns(nouns: dict[str, Source], problem: Problem) -> None:
    for noun, source in nouns.items():
        if noun in _NOUNS and all(part.kinds.isdisjoint(_NOUNS[noun]) for part in problem.parts):
            raise misplaced(source)


def _may_mean_degrees(problem: Problem) -> bool:
    parts = [*problem.parts, *problem.interval, *(value for _, value in problem.values)]
    if all(part.kinds.isdisjoint(TRIG) for part in parts) or any("pi" in part.kinds for part in parts):
        return False
    nodes = [node for part in parts for node in walk(substitute(part, dict(problem.values)))]
    angles = [literal(node.argument) or 0 for node in nodes if isinstance(node, Call) and node.name in TRIG]
    return not _USUAL_ANGLES.isdisjoint(nodes) or any(not -7 < angle < 7 for angle in angles)


def _with_integral_sign(request: Request, formula: Formula) -> Source:
    """So that the dx of "integrate x dx" is read as a differential."""
    source, operators = formula.source, request.instruction.operators
    is_integral = operators and operators[-1].name in ("integral", "antiderivative") and not formula.is_given
    if is_integral and re.search(r"d ?\\?[^\W\d]", source.text) and not re.search(r"∫|\bint|=", source.text):
        return "∫ " + source
    return source


def _without_percent(expr: Expr) -> Expr:
    def change(node: Expr) -> Expr | None:
        if not isinstance(node, Percent):
            return None
        return Num(ratio(node.inner.value, 100)) if isinstance(node.inner, Num) else _without_percent(node.inner) / 100

    return rewrite(expr, change) if "Percent" in expr.kinds else expr


def _refuse_huge(parts: list[Expr]) -> None:
    try:
        for node in (node for part in parts if part.kinds & {"Pow", "Factorial", "Binomial"} for node in walk(part)):
            if isinstance(node, Pow) and node.exponent.kinds.isdisjoint({*_BEYOND_ALGEBRA, "Application"}):
                if abs(constant_value(node.exponent) or 0) > MAX_EXPONENT:
                    raise InputError(f"An exponent is too large. The limit is {MAX_EXPONENT:,}.")
            elif isinstance(node, Factorial) and (literal(node.inner) or 0) > MAX_FACTORIAL:
                raise InputError(f"A factorial is too large. The limit is {MAX_FACTORIAL:,}!.")
    except TooLargeError:
        raise InputError(_TOO_LARGE) from None


def _refuse_undefined(problem: Problem) -> None:
    for part in problem.parts:
        try:
            for side in part.children if isinstance(part, Relation) else [part]:
                if side.kinds.isdisjoint(_BEYOND_ALGEBRA):
                    tidy(side)
        except TooLargeError:
            raise InputError(_TOO_LARGE) from None
        except UndefinedError as error:
            raise InputError(f"The problem is undefined as it stands: {error}.") from None
