"""Several equations in several unknowns."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.factoring import factorise
from abacist.solver.algebra.integers import content
from abacist.solver.algebra.normal import add, expand, expanded_terms, scaled, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, linear_parts
from abacist.solver.algebra.signs import is_negative, is_never_negative
from abacist.solver.algebra.terms import Monomial, Terms, build, build_term, leading_coefficient
from abacist.solver.focus import System
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Aside, Case, Move, becomes, impossible, say
from abacist.solver.tree import (
    ZERO,
    Expr,
    Rational,
    Relation,
    Sym,
    UndefinedError,
    addends,
    equation,
    literal,
    magnitude,
    ratio,
    substitute,
)

_MOST_CHOICES = 6  # of one rule, so that a large system doesn't flood the search


def _with(lines: list[Relation], changes: dict[int, Relation]) -> list[Relation]:
    return [changes.get(index, line) for index, line in enumerate(lines)]


def _split(at: System, terms: Terms) -> tuple[Terms, Terms]:
    varying = {monomial: value for monomial, value in terms.items() if at.unknowns_in(build_term(monomial))}
    return varying, {monomial: value for monomial, value in terms.items() if monomial not in varying}


def _is_isolated(at: System, line: Relation) -> bool:
    return line.left in at.problem.unknowns and line.left not in line.right.symbols


def _is_standard(at: System, line: Relation) -> bool:
    terms = terms_of(line.left)
    is_collected = len(terms) == len(addends(line.left))
    return (
        is_collected
        and terms == expanded_terms(line.left)
        and not _split(at, terms)[1]
        and not at.unknowns_in(line.right)
    )


@rule({"2(x + y) = y + 3, x/2 - y = 1": "2x + y = 3, x - 2y = 2"}, complex_numbers=True)
def standard_form(at: System) -> Iterator[Move]:
    """Unknowns on the left, constants on the right, and no brackets or fractions."""
    changes, claims = {}, []
    for index, line in enumerate(at.equations):
        terms = expanded_terms(line.difference)
        scale = 1 if at.problem.in_decimals else content(terms.values()).denominator
        if _is_isolated(at, line):
            if expand(line.right).leaves < line.right.leaves or len(at.unknowns_in(expand(line.right))) < len(
                at.unknowns_in(line.right)
            ):
                changes[index] = equation(line.left, expand(line.right))
                claims.append((changes[index].difference, line.difference))
        elif scale != 1 or not _is_standard(at, line):
            varying, fixed = _split(at, scaled(terms, scale))
            changes[index] = equation(build(varying), build(scaled(fixed, -1)))
            claims.append((changes[index].difference, scale * line.difference))
    if changes:
        which = f"equation {min(changes) + 1}" if len(changes) == 1 else "the equations"
        reason = say(f"Simplify {which}, with the unknowns on the left")
        yield becomes(reason, *_with(at.equations, changes), claims=tuple(claims))


@rule({"y = 3x - 2, x + y = 6": "y = 3x - 2, x + (3x - 2) = 6"}, complex_numbers=True)
def substitute_into_others(at: System) -> Iterator[Move]:
    """Replace an unknown by what one equation says it is."""
    for index, line in enumerate(at.equations):
        targets = [k for k, other in enumerate(at.equations) if k != index and line.left in other.symbols]
        if not _is_isolated(at, line) or not targets:
            continue
        changes = {k: substitute(at.equations[k], {line.left: line.right}) for k in targets}
        try:
            for changed in changes.values():
                tidy(changed.difference)
        except UndefinedError:
            yield impossible(say("{} leaves another equation undefined", line))
            continue
        where = f"equation {targets[0] + 1}" if len(targets) == 1 else "the other equations"
        yield becomes(say(f"Substitute {{}} into {where}", line), *_with(at.equations, changes), choice=line.right)


@rule({"x - 5y = 13, 4x - 3y = 1": "x = 5y + 13, 4x - 3y = 1"}, complex_numbers=True)
def solve_for_one(at: System) -> Iterator[Move]:
    """Solve one equation for an unknown that is linear in it."""
    choices = list(_linear_unknowns(at))
    is_linear = all(
        len(monomial) < 2 and all(base in at.problem.unknowns and k == 1 for base, k in monomial)
        for line in at.equations
        for monomial in expanded_terms(line.difference)
    )
    easy = [choice for choice in choices if literal(choice[2]) in (1, -1)]
    # Where elimination is on offer, a teacher only solves for an unknown if that brings no fractions.
    for index, x, coefficient, rest in ((easy[:2] or choices[:1]) if is_linear and _is_coupled(at) else choices)[
        :_MOST_CHOICES
    ]:
        sign = -1 if is_negative(coefficient) else 1
        solved = equation(x, tidy(build(scaled(terms_of(rest), -sign)) / tidy(sign * coefficient)))
        yield becomes(
            say(f"Solve equation {index + 1} for {{}}", x),
            *_with(at.equations, {index: solved}),
            needs=[] if at.unknowns_in(coefficient) else non_zero(coefficient),
            claims=((solved.difference * coefficient, at.equations[index].difference),),
            awkwardness=1.5 * ("Div" in solved.kinds and not at.problem.in_decimals),
            choice=solved.right,
        )


def _linear_unknowns(at: System) -> Iterator[tuple[int, Sym, Expr, Expr]]:
    """An equation, an unknown that it can be solved for, its coefficient and the rest."""
    lines = at.equations
    if any(_is_isolated(at, line) and not at.unknowns_in(line.right) and _uses(lines, line.left) > 1 for line in lines):
        return  # a known value is waiting to be substituted
    for index, line in enumerate(lines):
        present = at.unknowns_in(line)
        if _is_isolated(at, line):
            present = present[: present.index(line.left)] if _uses(lines, line.left) == 1 else []  # type: ignore[arg-type]
        for x in present:
            parts = linear_parts(line.difference, x)
            if parts and _can_divide(at, line, *parts):
                yield index, x, *parts


def _is_coupled(at: System) -> bool:
    return all(_uses(at.equations, x) != 1 for x in at.problem.unknowns)


def _uses(lines: list[Relation], x: Expr) -> int:
    return sum(x in line.symbols for line in lines)


def _can_divide(at: System, line: Relation, coefficient: Expr, rest: Expr) -> bool:
    """Whether the coefficient can't be zero at a solution, where the rest would be zero too."""
    if not at.unknowns_in(coefficient) or literal(rest):
        return True
    others = coefficient.symbols | rest.symbols
    if len(others) > 1 or any(degree_in(part, x) is None for part in (coefficient, rest) for x in others):
        return False
    return rest is not ZERO and factorise(coefficient).powers.keys().isdisjoint(factorise(rest).powers)


@rule({"2x + 3y = 12, 4x + y = 14": "2x + 3y = 12, 5y = 10"}, complex_numbers=True)
def eliminate(at: System) -> Iterator[Move]:
    """Add multiples of one equation to the others, so that a term cancels."""
    lines = at.equations
    uses = Counter(x for line in lines for x in at.unknowns_in(line))
    # An equation with an unknown of its own is kept for finding that unknown at the end.
    active = [
        k for k, line in enumerate(lines) if len(found := at.unknowns_in(line)) > 1 and all(uses[x] > 1 for x in found)
    ]
    if not all(_is_standard(at, lines[k]) for k in active):
        return
    rows = {k: terms_of(lines[k].left) for k in active}
    monomials = dict.fromkeys(monomial for row in rows.values() for monomial in row)
    for monomial in islice(monomials, _MOST_CHOICES if len(active) < 5 else 2):
        pivot = min(
            (k for k in active if monomial in rows[k]), key=lambda k: (magnitude(rows[k][monomial]), len(rows[k]))
        )
        targets = [k for k in active if k != pivot and monomial in terms_of(lines[k].left)]
        if targets:
            yield _elimination(at, pivot, targets, monomial)


def _elimination(at: System, pivot: int, targets: list[int], monomial: Monomial) -> Move:
    lines = at.equations
    steps, claims, size = [], [], 0.0
    for target in targets:
        own, other = (terms_of(lines[k].left)[monomial] for k in (target, pivot))
        common = content([own, other])
        weights = {target: ratio(other, common), pivot: ratio(-own, common)}
        combined = _combination(lines, weights)
        if (leading_coefficient(terms_of(combined.left)) < 0 and min(weights.values()) < 0) or max(
            weights.values()
        ) < 0:
            weights = {k: -weight for k, weight in weights.items()}
            combined = _combination(lines, weights)
        claims.append(
            (combined.difference, weights[target] * lines[target].difference + weights[pivot] * lines[pivot].difference)
        )
        size += sum(abs(weight) != 1 for weight in weights.values()) * 0.2
        reason = say(_describe(weights) + " to eliminate {}", build_term(monomial))
        lines = _with(lines, {target: combined})
        steps.append(Aside(reason, tuple(lines)))
    return becomes(steps[-1].reason, *lines, asides=tuple(steps[:-1]), claims=tuple(claims), awkwardness=size)


def _combination(lines: list[Relation], weights: dict[int, Rational]) -> Relation:
    left, right = (add(scaled(terms_of(lines[k].children[side]), w) for k, w in weights.items()) for side in (0, 1))
    return equation(build(left), build(right))


def _describe(weights: dict[int, Rational]) -> str:
    (first, a), (second, b) = sorted(weights.items(), key=lambda item: (item[1] < 0, item[0]))
    names = [f"{abs(w)} × " * (abs(w) != 1) + f"equation {k + 1}" for k, w in ((first, a), (second, b))]
    return f"Add {names[0]} and {names[1]}" if b > 0 else f"Subtract {names[1]} from {names[0]}"


@rule(
    {"x^2 - y^2 = 0, x + 2y = 3": "(x - y = 0, x + 2y = 3) or (x + y = 0, x + 2y = 3)"},
    Effect.SPLITS,
    complex_numbers=True,
)
def factor_one_equation(at: System) -> Iterator[Move]:
    """An equation that factors gives one system for each factor."""
    for index, line in enumerate(at.equations):
        if all((degree_in(line.difference, x) or 0) < 2 for x in at.unknowns_in(line)) and not any(
            len(monomial) > 1 for monomial in expanded_terms(line.difference)
        ):
            continue
        found = factorise(line.difference)
        bases = [base for base in found.powers if at.unknowns_in(base)]
        if (
            all(isinstance(k, int) and k > 0 for k in found.powers.values())
            and bases
            and (len(bases) > 1 or found.powers[bases[0]] != 1)
        ):
            needs = tuple(need for base in found.powers if base not in bases for need in non_zero(base))
            branches = [Case(tuple(_with(at.equations, {index: equation(base)})), needs=needs) for base in bases]
            reason = say(f"Equation {index + 1} factors as {{}}, so one of its factors is zero", equation(found.tree()))
            yield Move(reason, branches, claims=((found.tree(), line.difference),))


@rule({"x^2 + 4y^2 = 0, x + y = z": "x² = 0, 4y² = 0, x + y = z"}, requires=["Pow", "abs"])
def sum_of_squares(at: System) -> Iterator[Move]:
    """Terms that are never negative add up to zero only if each of them is zero."""
    for index, line in enumerate(at.equations):
        terms = addends(tidy(line.difference))
        if len(terms) > 1 and all(at.unknowns_in(term) and is_never_negative(term) for term in terms):
            lines = [*at.equations[:index], *map(equation, terms), *at.equations[index + 1 :]]
            yield becomes(say(f"No term of equation {index + 1} is ever negative, so each must be zero"), *lines)
