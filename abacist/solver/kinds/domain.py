"""The domain of a function of one variable."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import ClassVar

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.normal import expand
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import Point, Value, constant_value, equal, inexact
from abacist.solver.analysis.samples import sample_points
from abacist.solver.answers import Conclusion, InconclusiveError, Piece, Span, Values, in_sympy
from abacist.solver.conclusions.equations import conclude_working
from abacist.solver.conclusions.excluded import why_undefined
from abacist.solver.conclusions.families import neat_family
from abacist.solver.conclusions.regions import conclude_region
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.narration import Writer, step
from abacist.solver.notation.sympy_syntax import sympy_text
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import Case, Reason, say
from abacist.solver.tree import (
    LOGS,
    ZERO,
    Binomial,
    Call,
    Div,
    Expr,
    Factorial,
    Pow,
    Relation,
    Sym,
    TooLargeError,
    UndefinedError,
    equation,
    literal,
    total,
    walk,
)


class Domain(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.functions:domain_by_sympy"}

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        return conclude_domain(problem, lambda inner: conclude_working(inner, find(inner)))

    def read_as(self, writer: Writer) -> str:
        return writer.words("domain of ") + definition(writer)

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        sets = [_as_set(piece) for piece in conclusion.pieces]
        solutions = [f"Union({', '.join(sets)})"] if len(sets) > 1 else sets
        written = super().write(problem, conclusion)
        text, tex = (in_intervals(Writer(problem, as_latex), conclusion.pieces) for as_latex in (False, True))
        return Written(solutions, [" ∪ ".join(written.decimals)] if sets else [], text, tex, "")


def definition(writer: Writer) -> str:
    """f(x) = …, with any interval that the problem keeps it to."""
    problem = writer.problem
    name = problem.function or "f"
    head = name if name == "y" else f"{name}({writer.maths(problem.variable)})"
    parts = [
        f"{head} = {writer.maths(problem.expression)}",
        *([writer.lines(problem.interval)] if problem.interval else []),
    ]
    return writer.joined(parts, "and")


def _as_set(piece: Piece) -> str:
    is_point = isinstance(piece, Values) and not piece.counter
    return f"FiniteSet({sympy_text(piece.values[0])})" if is_point and isinstance(piece, Values) else in_sympy(piece)


def in_intervals(writer: Writer, pieces: list[Piece]) -> str:
    if holes := _repeating_holes(pieces):
        excluded = writer.joined((writer.maths(equation(writer.problem.variable, hole)) for hole in holes), "and")
        return (
            writer.words("all real numbers except ")
            + excluded
            + writer.words(f", for any integer {writer.problem.counter.name}")
        )
    infinity, union = (r"\infty", r" \cup ") if writer.as_latex else ("∞", " ∪ ")
    texts, counters = [], set()
    for piece in pieces:
        assert isinstance(piece, Span | Values)
        counters |= {piece.counter.name} if piece.counter else set()
        if isinstance(piece, Values):
            opening, inside, closing = (
                r"\{" if writer.as_latex else "{",
                writer.maths(piece.values[0]),
                r"\}" if writer.as_latex else "}",
            )
        else:
            opening, closing = "(" if piece.low_open else "[", ")" if piece.high_open else "]"
            low = writer.maths(piece.low) if piece.low else f"-{infinity}"
            inside = f"{low}, {writer.maths(piece.high) if piece.high else infinity}"
        texts.append(rf"\left{opening}{inside}\right{closing}" if writer.as_latex else opening + inside + closing)
    ending = "".join(writer.words(f", for any integer {name}") for name in counters)
    return union.join(texts) + ending if texts else writer.words("the empty set")


def _repeating_holes(pieces: list[Piece]) -> list[Expr]:
    """The families of points that are missing, if nothing else is, as with tan x."""
    spans = [p for p in pieces if isinstance(p, Span) and p.counter and p.low_open and p.high_open]
    if not spans or len(spans) < len(pieces) or not (n := spans[0].counter):
        return []
    widths = [expand(span.high - span.low) for span in spans if span.high and span.low]
    period, first = linear_parts(_ends(spans[0])[1], n) or (ZERO, ZERO)
    if expand(total(widths) - period) is not ZERO:
        return []
    return [neat_family(first + widths[0] * n, n)] if len(set(widths)) == 1 else [_ends(span)[1] for span in spans]


def _requirements(expr: Expr, x: Sym) -> Iterator[tuple[Reason, Relation]]:
    """Each restriction, from the inside out, with the reason for it."""
    seen: set[Relation] = set()
    for node in sorted(dict.fromkeys(walk(expr)), key=lambda node: sum(1 for _ in walk(node))):
        for relation in restrictions(node):
            if relation not in seen and x in relation.symbols:
                seen.add(relation)
                yield _reason(node, relation), relation


def _reason(node: Expr, relation: Relation) -> Reason:
    if isinstance(node, Call) and node.name in LOGS:
        is_argument = relation.left is node.argument and relation.op == ">"
        return say("A logarithm needs a positive argument" if is_argument else "Its base must be positive, and not 1")
    if isinstance(node, Div) or (isinstance(node, Pow) and relation.op == "!="):
        return say("A denominator can't be zero")
    if isinstance(node, Pow):
        is_root = literal(node.exponent) is not None
        return say("What is under an even root can't be negative" if is_root else "This power needs a positive base")
    return say("{} is defined only where this holds", node)


def conclude_domain(problem: Problem, solved: Callable[[Problem], Conclusion]) -> Conclusion:
    """`solved` solves one equation or inequality."""
    x, steps, edges = problem.variable, list[Step](), list[Expr]()
    requirements = list(_requirements(problem.expression, x))
    relations = tuple(relation for _, relation in requirements)
    if any(relation.symbols != {x} for relation in (*restrictions(problem.expression), *problem.interval)):
        raise InconclusiveError("the domain depends on the other letters")
    if any(_is_a_matter_of_convention(node) for node in walk(problem.expression) if node.symbols):
        raise InconclusiveError("the domain of a factorial, or of a power 0, is a matter of convention")
    if why := why_undefined(problem.expression, is_complex=False):
        return Conclusion([], [Step("undefined", Writer(problem).reason(why), "the empty set", r"\emptyset")])
    whole = Problem("equations", (relations,), (x,), interval=problem.interval)
    for reason, relation in requirements:
        steps.append(step(problem, "restriction", reason, [relation]))
        is_excluding = relation.op == "!="
        inner = Problem("equations", ((equation(*relation.children) if is_excluding else relation,),), (x,))
        if is_excluding and relation.left is not x:
            steps.append(step(problem, "restriction", say("Find the values to exclude"), inner.parts))
        found = solved(inner)
        if not found.complete:
            raise InconclusiveError("not every edge of the domain could be found")
        steps += [each for each in found.steps if each.rule != "domain"]
        edges += [edge for piece in found.pieces for edge in _ends(piece)]
    pieces = conclude_region(whole, tuple(Case((equation(x, edge),)) for edge in edges), False).pieces
    _check(problem, pieces)
    if not relations:
        words = "Nothing in it can divide by zero, or take a root or a logarithm that is undefined"
    elif all(relation.op == "!=" for relation in relations):
        words = "The domain is all the real numbers but those" if edges else "There is nothing to exclude"
    else:
        words = "Write it in interval notation" if len(relations) == 1 else "Keep the numbers that meet every condition"
    words += ", within the given interval" if problem.interval else ""
    steps.append(Step("intervals", words, *(in_intervals(Writer(problem, tex), pieces) for tex in (False, True))))
    return Conclusion(pieces, steps)


def _is_a_matter_of_convention(node: Expr) -> bool:
    return isinstance(node, Factorial | Binomial) or (isinstance(node, Pow) and literal(node.exponent) == 0)


def _ends(piece: Piece) -> list[Expr]:
    assert isinstance(piece, Span | Values)
    return [end for end in (piece.values if isinstance(piece, Values) else (piece.low, piece.high)) if end]


def _check(problem: Problem, pieces: list[Piece]) -> None:
    """By evaluating the function itself, at each end and on both sides of every landmark."""
    expr, x = problem.expression, problem.variable
    ends = [end for piece in pieces for end in _ends(piece) if not end.symbols]
    tests = [*map(constant_value, ends)]
    tests += [
        values[x]
        for values in islice(
            sample_points([expr, *(x - end for end in ends)], {x, *expr.symbols}, restrictions(expr)), 60
        )
    ]
    # (-1)^(1/3) has a value, but by convention x^x has none for negative x.
    has_varying_power = any(isinstance(n, Pow) and n.base.symbols and literal(n.exponent) is None for n in walk(expr))
    for value in tests:
        point = Point(dict.fromkeys(expr.symbols, 2) | {x: value})
        with suppress(TooLargeError):
            try:
                point.value(expr)
                is_defined = point.satisfies(*problem.interval)
            except UndefinedError:
                is_defined = False
            is_inside = any(_holds(piece, value) for piece in pieces)
            if is_inside != is_defined and (is_inside or not has_varying_power) and not point.is_blurred:
                raise InconclusiveError("the domain failed its check")


def _holds(piece: Piece, value: Value) -> bool:
    assert isinstance(piece, Span | Values)
    counts = {}
    if piece.counter and (parts := linear_parts(_ends(piece)[0], piece.counter)):
        turns = (inexact(value) - inexact(constant_value(parts[1]))) / inexact(constant_value(parts[0]))
        counts = {piece.counter: int(turns.context.floor(turns))}
    point = Point(counts)
    if isinstance(piece, Values):
        return equal(point.value(piece.values[0]), value)
    for end, is_open, side in ((piece.low, piece.low_open, 1), (piece.high, piece.high_open, -1)):
        if end and (
            is_open if equal(value, point.value(end)) else side * (inexact(value) - inexact(point.value(end))) < 0
        ):
            return False
    return True


KIND = Domain()
