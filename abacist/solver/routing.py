"""The shortcut in `ask`: telling a task for the solver from a question that needs a language model.

The solver reads as much as it can, and notes what it assumed. The shortcut is stricter. In any doubt it says no,
since a model can still call the solver.
"""

import re
from dataclasses import replace

from abacist.errors import InputError
from abacist.solver.interpreting import IN_RADIANS, problem_of, read_request
from abacist.solver.interpreting.equations import SET_TO_ZERO, are_separate
from abacist.solver.interpreting.request import Request
from abacist.solver.notation.names import UNITS, is_word
from abacist.solver.notation.parser import FROM_DEGREES, LOOSE_DIVISOR
from abacist.solver.problem import Problem
from abacist.solver.rounding import rounded_answer
from abacist.solver.solution import Solution
from abacist.solver.solving import solve
from abacist.solver.tree import (
    INVERSE_TRIG,
    ONE,
    TRIG,
    Add,
    Const,
    Derivative,
    Div,
    Expr,
    Integral,
    Neg,
    Num,
    Percent,
    Sym,
    walk,
)
from abacist.wolfram import Wolfram

MAX_CHARACTERS = 2000

_QUANTITY = re.compile(r"[\d.] ?([A-Za-z]{2,3})\b|[\d.] ([ACFJKLNVWghlms])(?![\w^(])")
_ACIDITY = re.compile(r"\bp(?:H|OH|K[ab])\b")
_MONEY = re.compile(r"(?<![\w)}$])\$\d[\d,.]*+(?![^$]*[^\s$]\$)")
_DATE_OR_CODE = re.compile(r"\d+([-/])\d+\1\d{4}|\d{4}([-/])\d\d?\2\d|\d{3}-\d{4}|(?<![\d.,])0\d|^\d+/\d+$")
_LETTER_BESIDE_SLASH = re.compile(r"(?:[A-Za-z)}]|\^\W?\d+\W?) ?/|/ ?[A-Za-z]")
_NO_WORDS = frozenset(["maths", "pause", "end"])


def shortcut(question: str, *, follow_up: bool = False, fallback: Wolfram | None = None) -> Solution | None:
    """The solver's answer if the whole question is a task for it and it succeeds, or else None.

    `follow_up` says that a conversation came before, which the question may lean on.
    """
    if not (problem := _plain_problem(question, follow_up)):
        return None
    solution = solve(question, fallback=fallback)
    if solution.status not in ("solved", "no_solution"):
        return None
    if not problem.rounding or not solution.solutions:
        return solution
    if not (answer := rounded_answer(problem, solution)) or not solution.complete or solution.conditions:
        return None
    answer = answer.removeprefix("≈ ")
    latex = answer.replace("≈", r"\approx").replace(" or ", r" \text{ or } ")
    return replace(solution, answer=answer, answer_latex=latex, approximation="")


def is_bare_problem(text: str, *, follow_up: bool = False) -> bool:
    """Whether the text is nothing but a task for the solver, which can be read in only one way."""
    return _plain_problem(text, follow_up) is not None


def _plain_problem(text: str, follow_up: bool) -> Problem | None:
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        request = read_request(text)
        problem = problem_of(request)
    except InputError:
        return None
    doubts = [_has_units, _has_doubtful_notation, _asks_for_more, _asks_for_nothing]
    doubts += [_leans_on_earlier] if follow_up else []
    return None if any(doubt(request, problem) for doubt in doubts) else problem


def _maths(request: Request) -> str:
    return "\n".join(formula.source.text for formula in request.instruction.formulas)


def _has_units(request: Request, problem: Problem) -> bool:
    """Or words as names, or anything else that the solver would take for mere letters."""
    maths = _maths(request)
    units = [
        (unit[1] or "").lower() in UNITS or (unit[2] and len(problem.symbols) > 1) for unit in _QUANTITY.finditer(maths)
    ]
    has_money = _MONEY.search(request.instruction.formulas[0].source.typed)
    return bool(any(units) or has_money or _ACIDITY.search(maths) or any(is_word(x.name) for x in problem.symbols))


def _has_doubtful_notation(request: Request, problem: Problem) -> bool:
    maths, notes = _maths(request), problem.notes
    kinds = frozenset[str]().union(*(part.kinds for part in problem.parts))
    if problem.kind == "evaluate" and request.instruction.roles <= _NO_WORDS and _DATE_OR_CODE.search(maths):
        return True
    if LOOSE_DIVISOR in notes and (problem.kind != "equations" or _LETTER_BESIDE_SLASH.search(maths)):
        return True  # 6x^2/3x is seldom meant as the rules have it, though 1/2x = 4 is
    if IN_RADIANS in notes and problem.kind in ("evaluate", "equations"):
        return True
    if FROM_DEGREES in notes and (problem.kind != "evaluate" or not kinds & TRIG or kinds & INVERSE_TRIG):
        return True  # the answer would be an angle in radians
    return (problem.kind == "equations" and problem.unknowns == (Sym("i"),)) or any(map(_adds_percent, request.typed))


def _adds_percent(expr: Expr) -> bool:
    """80 + 10% is 88 on a calculator, and 80.1 on paper."""
    for node in walk(expr) if "Percent" in expr.kinds else ():
        terms = [term.inner if isinstance(term, Neg) else term for term in node.children if term is not ONE]
        if isinstance(node, Add) and len({isinstance(term, Percent) for term in terms}) > 1:
            return True
    return False


def _asks_for_more(request: Request, problem: Problem) -> bool:
    """Whether the solver's answer may not be all that is wanted."""
    words = request.instruction
    if "omitted" in words.roles or (problem.kind == "evaluate" and "division" in problem.technique):
        return True
    if problem.kind == "derivative" and problem.variable is Sym("x") and Sym("y") in problem.parameters:
        # y may well be a function of x.
        is_partial = "partial" in words.roles or re.search(r"∂|\\partial", words.formulas[0].source.typed)
        return not (request.curve or request.parameters or is_partial)
    if problem.kind != "equations":
        return False
    # "Find k if x^2 + kx = 4" seldom wants a formula.
    wants_formula = words.unknowns and ("solve" in request.tasks or not words.roles & {"ask"} or "terms" in words.roles)
    is_open = len(problem.unknowns) > max(map(len, problem.clauses)) or (problem.parameters and not wants_formula)
    return bool(is_open) or are_separate(request, problem)


def _asks_for_nothing(request: Request, problem: Problem) -> bool:
    """Whether there is no work to do, which is a sign that something else was meant: "n = 20", "solve 4b", "42"."""
    words, subject = request.instruction, problem.expression
    if SET_TO_ZERO in problem.notes:
        is_asked = request.tasks & {"solve", "roots"} and len(problem.parts) == 1
        return not is_asked or subject.kinds <= {"Relation", "Num", "Sym", "Mul"}
    if problem.kind == "equations":
        return not problem.number_set and all(map(_is_solved, problem.parts))
    if problem.kind == "ode":
        return "=" not in _maths(request)
    if isinstance(subject, Derivative | Integral):
        is_only_primes = words.roles <= _NO_WORDS and not re.search(r"/d|frac|\)'|∫|int", _maths(request))
        is_a_name = isinstance(subject.body, Sym | Const) and subject.body is not Sym("x") and not request.function
        return is_only_primes or is_a_name
    if problem.kind in ("simplify", "matrix") and not request.tasks and not request.functions:
        return problem.kind == "simplify" or subject.kinds <= {"Matrix", "Num", "Neg"}
    if problem.kind not in ("evaluate", "simplify") or problem.values or problem.rounding:
        return False
    can_be_reduced = "Div" in subject.kinds and not request.tasks & {"add", "subtract", "multiply"}
    return _is_one_thing(subject) and not can_be_reduced


def _is_solved(relation: Expr) -> bool:
    return all(map(_is_one_thing, relation.children)) and any(isinstance(side, Sym) for side in relation.children)


def _is_one_thing(expr: Expr) -> bool:
    """One letter or one number."""
    if isinstance(expr, Neg | Percent):
        return _is_one_thing(expr.inner)
    if isinstance(expr, Div):
        return all(isinstance(part, Num) for part in expr.children)
    return isinstance(expr, Num | Const | Sym)


def _leans_on_earlier(request: Request, problem: Problem) -> bool:
    words, maths = request.instruction, _maths(request)
    if "continues" in words.roles or ("earlier" in words.roles and not words.nouns and "pause" not in words.roles):
        return True
    if maths[0] in "+-" and words.roles <= _NO_WORDS and problem.kind == "evaluate":
        return True  # "- 5 * 2" may go on from the last answer
    if request.tasks & {"add", "subtract"} and len(request.typed) == 1:
        return True  # "add 2x + 1" may mean to the last answer
    if request.tasks <= {"value"} and not words.operators:
        if all(formula.is_given for formula in words.formulas) and not words.unknowns:
            return True
        if problem.kind == "simplify":
            return True
    # A letter may have been given a value earlier.
    return bool(problem.parameters) and problem.kind in ("equations", "ode", "derivative", "integral", "limit", "sum")
