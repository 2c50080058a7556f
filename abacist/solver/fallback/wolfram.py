"""Wolfram|Alpha's plain text, read by our own parser as candidates for our own checks.

The titles and order of its pods drift, so every line is a candidate, and whatever can't be read or fails is dropped.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from abacist.errors import InputError
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import Point
from abacist.solver.analysis.samples import assignments
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.calculus import conclude_antiderivative, conclude_derivative, with_bars
from abacist.solver.conclusions.definite import Definite, DivergenceError
from abacist.solver.conclusions.differential import conclude_ode
from abacist.solver.conclusions.equations import conclude
from abacist.solver.conclusions.ode_checks import constants_in
from abacist.solver.fallback.numeric import polished
from abacist.solver.game import start_of
from abacist.solver.notation.names import GREEK
from abacist.solver.notation.parser import parse
from abacist.solver.notation.source import Source
from abacist.solver.problem import Problem
from abacist.solver.state import Case, State
from abacist.solver.tree import IMAGINARY, ONE, E, Expr, Integral, Relation, Sym, equation, rewrite, substitute

_MAX_LINES = 200
_DECIMAL_TOLERANCE = 1e-4  # it prints five digits or more
_BETWEEN_PARTS = re.compile(r" and |∧|, +(?=\w+ ?(?:[=≈<>!∈]|element))")
_COUNTER = re.compile(r"(\w+) ?(?:element|∈) ?[Zℤ]")
_FAILURES = (InputError, InconclusiveError, ArithmeticError)
_NOTHING_PASSED = "Wolfram|Alpha gave no answer that could be read and passed its check"


def roots_from_lines(problem: Problem, lines: list[str]) -> Conclusion:
    return _from_cases(problem, lines, _root_case, conclude)


def functions_from_lines(problem: Problem, lines: list[str]) -> Conclusion:
    return _from_cases(problem, lines, _function_case, conclude_ode)


def derivative_from_lines(problem: Problem, lines: list[str]) -> Conclusion:
    for value, _ in _formulas(problem, lines):
        with suppress(*_FAILURES):
            return conclude_derivative(problem, value, [])
    raise InconclusiveError(_NOTHING_PASSED)


def integral_from_lines(problem: Problem, lines: list[str]) -> Conclusion:
    (question,) = problem.parts
    for value, is_rounded in _formulas(problem, lines):
        with suppress(*_FAILURES, DivergenceError):
            if isinstance(question, Integral) and not question.limits:
                return conclude_antiderivative(problem, rewrite(value, with_bars), [])
            if isinstance(question, Integral) and not is_rounded and value.symbols <= problem.parameters:
                definite = Definite(problem, question)
                definite.refuse_if_improper()
                definite.refuse_by_comparison()
                return Conclusion([Result(value)], conditions=definite.checked(value))
    raise InconclusiveError(_NOTHING_PASSED)


def _candidates(lines: list[str]) -> list[str]:
    return [each for line in lines[:_MAX_LINES] for each in _with_each_sign(line)]


def _with_each_sign(line: str) -> list[str]:
    if not 0 < line.count("±") <= 4:
        return [line]
    return [each for sign in "-+" for each in _with_each_sign(line.replace("±", sign, 1))]


def _exact_forms(chain: str) -> list[str]:
    """The members of a = b = c ≈ d that are not rounded."""
    return [form for form in chain.partition("≈")[0].split("=") if not re.search(r"\.\.\.|…", form)]


def _read(problem: Problem, text: str, others: dict[Sym, Expr] | None = None) -> Expr:
    """An expression or relation, with no letters but the problem's and `others`. Raises `InputError`."""
    own = problem.symbols | {problem.variable}
    meanings: dict[Sym, Expr] = {Sym("e"): E, Sym("i"): IMAGINARY}
    meanings |= {Sym(name): x for x in own for name in (x.name, GREEK.get(x.name, x.name))}
    meanings |= others or {}
    source = Source.of(re.sub(r"\blog(?=[(^])", "ln", text))
    match parse(source, frozenset(x.name for x in own)).clauses:
        case [[expr]] if expr.symbols <= meanings.keys() and expr.kinds.isdisjoint(("Integral", "Derivative", "oo")):
            return substitute(expr, meanings)
    raise InputError(text)


def _formulas(problem: Problem, lines: list[str]) -> Iterator[tuple[Expr, bool]]:
    """Each right-hand side that can be read, and whether it has a decimal point."""
    for form in (form for line in _candidates(lines) for form in _exact_forms(line)[1:]):
        with suppress(*_FAILURES):
            yield tidy(_read(problem, form.partition("+ constant")[0])), "." in form


def _from_cases(
    problem: Problem,
    lines: list[str],
    read_case: Callable[[Problem, str], Case],
    conclude_cases: Callable[[Problem, State], Conclusion],
) -> Conclusion:
    cases = []
    for line in _candidates(lines):
        with suppress(*_FAILURES):
            cases.append(read_case(problem, line))
    if not cases:
        raise InconclusiveError(_NOTHING_PASSED)
    try:
        conclusion = conclude_cases(problem, tuple(dict.fromkeys(cases)))
    except InconclusiveError as error:
        raise InconclusiveError(f"Wolfram|Alpha's answer was rejected, because {error}") from None
    if not conclusion.pieces:
        raise InconclusiveError(_NOTHING_PASSED)
    conclusion.complete = False  # a check can't show that nothing was left out
    return conclusion


def _function_case(problem: Problem, line: str) -> Case:
    """From a line such as y(x) = c_1 e^x."""
    y = problem.unknowns[0]
    names: dict[Sym, Expr] = {Sym(f"{letter}_{k}"): Sym(f"C{k}") for letter in "ck" for k in range(1, 10)}
    match _read(problem, re.sub(rf"\b({re.escape(y.name)})\(\w+\)", r"\1", line), names):
        case Relation("=", left, right) as relation if constants_in(relation, problem):
            return Case((equation(tidy(left), tidy(right)),))
    raise InputError(line)


def _root_case(problem: Problem, line: str) -> Case:
    """From a line such as x = 2 π n + a and a!=0 and n element Z."""
    counter: dict[Sym, Expr] = {Sym(name): problem.counter for name in _COUNTER.findall(line)[:1]}
    values: dict[Sym, Expr] = {}
    needs, is_rounded = [], False
    for part in _BETWEEN_PARTS.split(line):
        with suppress(InputError):
            if not (stated := re.match(r"\s*(\w+) ?[=≈]", part)):
                needs += [need] if isinstance(need := _read(problem, part), Relation) else []
            elif isinstance(x := _read(problem, stated[1]), Sym) and x in problem.unknowns:
                values[x], has_point = next(_values(problem, part, counter), (x, False))
                is_rounded |= has_point
    if not values or any(not value.symbols.isdisjoint(values) for value in values.values()):
        raise InputError(line)
    if is_rounded and not problem.parameters and not any(value.symbols for value in values.values()):
        values = _sharpened(problem, values)
    _refuse_coincidence(problem, values, needs)
    return Case(tuple(equation(x, values[x]) for x in problem.unknowns if x in values), needs=tuple(needs))


def _values(problem: Problem, chain: str, counter: dict[Sym, Expr]) -> Iterator[tuple[Expr, bool]]:
    """Each form in x = W(2) ≈ 0.852606... that can be read, and whether it has a decimal point."""
    for form in re.split("[=≈]", chain)[1:]:
        with suppress(*_FAILURES):
            if not isinstance(value := _read(problem, re.sub(r"\.\.\.|…", "", form), counter), Relation):
                yield tidy(value), "." in form


def _sharpened(problem: Problem, values: dict[Sym, Expr]) -> dict[Sym, Expr]:
    """The root that these decimals stand for, to enough digits to be checked."""
    point = Point(complex_allowed=problem.is_complex)
    if len(values) == len(problem.unknowns):
        guess = [complex(point.value(values[x])) for x in problem.unknowns]
        for case in start_of(problem):
            gaps = [line.difference for line in case.lines if isinstance(line, Relation)][: len(guess)]
            root = polished(gaps, problem.unknowns, [z if z.imag else z.real for z in guess])
            pairs = zip(root, guess, strict=False)
            if root and all(abs(complex(point.value(a)) - b) <= _DECIMAL_TOLERANCE * abs(b) for a, b in pairs):
                return dict(zip(problem.unknowns, root, strict=True))
    return values


def _refuse_coincidence(problem: Problem, values: dict[Sym, Expr], needs: list[Relation]) -> None:
    """A formula from the rules need only work for some values of its letters. This one must work for all."""
    letters = problem.symbols - values.keys()
    known = {x: substitute(value, {problem.counter: ONE}) for x, value in values.items()}
    verdicts = []
    for sample in assignments(letters) if letters else ():
        with suppress(ArithmeticError):
            numbers = Point(sample, complex_allowed=problem.is_complex)
            point = Point(sample | {x: numbers.value(v) for x, v in known.items()}, complex_allowed=problem.is_complex)
            if point.satisfies(*needs):
                verdicts.append(any(all(map(point.holds, case.lines)) for case in start_of(problem)))  # type: ignore[arg-type]
    if letters and (len(verdicts) < 3 or not all(verdicts)):
        raise InconclusiveError("")
