"""The shortcut in `ask`: telling a task for the solver from a question that needs a language model.

The solver reads as much as it can, and notes what it assumed. The shortcut is stricter. In any doubt it says no,
since a model can still call the solver.
"""

import re
from collections.abc import Iterator

from abacist.errors import InputError
from abacist.solver.interpreting import problem_of, read_request
from abacist.solver.interpreting.equations import SET_TO_ZERO, are_separate
from abacist.solver.interpreting.request import Request
from abacist.solver.notation.names import UNITS, is_word, looks_like_word
from abacist.solver.notation.parser import FROM_DEGREES, IN_RADIANS, LOOSE_DIVISOR
from abacist.solver.problem import Problem
from abacist.solver.solution import Solution
from abacist.solver.tree import (
    INVERSE_TRIG,
    TRIG,
    Add,
    Const,
    Derivative,
    Div,
    Expr,
    Integral,
    Mul,
    Neg,
    Num,
    Percent,
    Relation,
    Sym,
    walk,
)
from abacist.wolfram import Wolfram

MAX_CHARACTERS = 2000

_HAS_MATHS = re.compile(r"[^\sA-Za-z.,?!:;'\"\u4e00-\u9fff。，？！]|\b(?:sin|cos|tan|ln|log|sqrt)")
_QUANTITY = re.compile(r"[\d.] ?([A-Za-z]{2,3})\b|[\d.] ([ACFJKLNVWghlms])(?![\w^(])")
_MONEY = re.compile(r"(?<![\w)}$])\$\d[\d,.]*(?![^$]*[^\s$]\$)")
_DATE_OR_CODE = re.compile(r"\d+([-/])\d+\1\d{4}|\d{4}([-/])\d\d?\2\d\d?|\d{3}-(?:\d{3}-)?\d{4}|\b0\d")
_LOOSE_LETTER_DIVISOR = re.compile(r"(?:[A-Za-z)}]|\^\W?\d+\W?) ?/|/ ?[A-Za-z]")


def shortcut(question: str, *, follow_up: bool = False, fallback: Wolfram | None = None) -> Solution | None:
    """The solver's answer if the whole question is a task for it and it succeeds, or else None.

    `follow_up` says that a conversation came before, which the question may lean on.
    """
    if not is_bare_problem(question, follow_up=follow_up):
        return None
    from abacist.solver.solving import solve

    solution = solve(question, fallback=fallback)
    return solution if solution.status in ("solved", "no_solution") else None


def is_bare_problem(text: str, *, follow_up: bool = False) -> bool:
    """Whether the text is nothing but a task for the solver, which can be read in only one way."""
    if len(text) > MAX_CHARACTERS or not _HAS_MATHS.search(text):
        return False
    try:
        request = read_request(text)
        problem = problem_of(request)
    except InputError:
        return False
    doubts = [_doubts_of_notation, _doubts_of_task, *([_doubts_of_follow_up] if follow_up else [])]
    return not any(doubt for find in doubts for doubt in find(request, problem))


def _doubts_of_notation(request: Request, problem: Problem) -> Iterator[object]:
    """Yields something true for each reason to think that the maths was meant otherwise."""
    maths = "\n".join(formula.source.text for formula in request.instruction.formulas)
    kinds = frozenset[str]().union(*(part.kinds for part in problem.parts))
    yield any(is_word(symbol.name) for symbol in problem.symbols)
    yield any(
        looks_like_word(run) and run not in ("at", "by")
        for run in re.findall(r"(?<![\\\w])[a-z]{2,3}\b", maths)
        if run not in ("and", "sum", "lim", "det")
    )
    yield any(
        (unit[1] or "").lower() in UNITS or (unit[2] and len(problem.symbols) > 1) for unit in _QUANTITY.finditer(maths)
    )
    yield re.search(r"\bp(?:H|OH|K[ab])\b", maths)
    yield _MONEY.search(request.instruction.formulas[0].source.typed)
    yield problem.kind == "evaluate" and _DATE_OR_CODE.search(re.sub(r"[.,]\d+", "", maths))
    yield LOOSE_DIVISOR in problem.notes and (problem.kind != "equations" or _LOOSE_LETTER_DIVISOR.search(maths))
    yield IN_RADIANS in problem.notes and problem.kind in ("evaluate", "equations")
    # The answer would be in radians.
    yield FROM_DEGREES in problem.notes and (problem.kind != "evaluate" or not kinds & TRIG or kinds & INVERSE_TRIG)
    yield any(_adds_percent(node) for part in problem.parts for node in walk(part)) or (
        "%" in maths and problem.kind != "evaluate" and re.search(r"[-+] ?[\d.]+ ?\\?%\s*(?:$|[-+=])", maths)
    )


def _adds_percent(node: Expr) -> bool:
    """80 + 10% is 88 on a calculator, and 80.1 on paper."""
    terms = [term.inner if isinstance(term, Neg) else term for term in node.children] if isinstance(node, Add) else []
    is_percent = [isinstance(term, Percent) for term in terms]
    return any(is_percent) and not all(is_percent) and terms[0] is not Num(1)


def _doubts_of_task(request: Request, problem: Problem) -> Iterator[object]:
    """Yields something true for each reason to think that the solver would answer another question."""
    words = request.instruction
    yield "omitted" in words.roles or problem.rounding
    if problem.kind == "equations":
        is_expression = SET_TO_ZERO in problem.notes
        yield is_expression and not (request.tasks & {"solve", "roots"} and len(problem.parts) == 1)
        yield is_expression and problem.expression.kinds <= {"Relation", "Num", "Sym", "Mul"}
        yield problem.parameters and not words.unknowns
        yield all(map(_is_solved, problem.parts)) and not problem.number_set
        yield are_separate(request, problem) or problem.unknowns == (Sym("i"),)
        yield len(problem.unknowns) > max(len(clause) for clause in problem.clauses)
        return
    subject = problem.expression
    while isinstance(subject, Derivative | Integral):
        subject = subject.body
    is_plain = problem.kind in ("evaluate", "simplify") and not problem.values
    yield (
        isinstance(subject, Sym | Const)
        and subject not in (Sym("x"), *request.parameters)
        and not words.tasks - {"value"}
        and problem.kind != "integral"
    ) or subject is Const("e")
    yield is_plain and _is_one_number(subject) and not (isinstance(subject, Div) and request.tasks)
    yield problem.kind == "simplify" and not request.tasks
    yield problem.kind == "derivative" and not (
        words.operators or words.roles & {"ask", "task"} or re.search(r"/d|frac|\)'", words.formulas[0].source.text)
    )
    yield (problem.kind == "ode" and not isinstance(problem.expression, Relation)) or (
        problem.kind == "ode" and "=" not in words.formulas[0].source.text
    )
    yield (
        problem.kind == "matrix"
        and not request.tasks
        and not words.roles & {"ask"}
        and problem.expression.kinds <= {"Matrix", "Num", "Neg"}
    )


def _is_solved(part: Expr) -> bool:
    """As "n = 20" is."""
    return any(isinstance(side, Sym) for side in part.children) and all(
        isinstance(side, Sym) or _is_one_number(side) for side in part.children
    )


def _is_one_number(expr: Expr) -> bool:
    if isinstance(expr, Neg | Percent):
        return _is_one_number(expr.inner)
    return isinstance(expr, Num | Const) or (isinstance(expr, Div) and all(isinstance(x, Num) for x in expr.children))


def _doubts_of_follow_up(request: Request, problem: Problem) -> Iterator[object]:
    """Yields something true for each reason to think that the question leans on what came before."""
    words = request.instruction
    has_task = bool(request.tasks - {"value"} or words.operators)
    yield "continues" in words.roles
    yield "earlier" in words.roles and not words.nouns and "pause" not in words.roles
    yield all(formula.is_given for formula in words.formulas) and not words.unknowns and not has_task
    yield (
        not words.roles - {"maths", "pause", "end"}
        and re.match(r"[-+]", words.formulas[0].source.text)
        and "=" not in words.formulas[0].source.text
    )
    # A letter may have been given a value earlier.
    yield problem.kind in ("equations", "ode", "derivative", "integral", "limit", "sum") and problem.parameters
    yield problem.kind == "simplify" and not has_task
    yield problem.kind != "evaluate" and isinstance(problem.expression, Mul) and problem.expression.leaves <= 2
    yield any(
        isinstance(node, Derivative | Integral) and isinstance(node.body, Sym) and problem.kind != "ode"
        for node in [problem.expression]
    )
