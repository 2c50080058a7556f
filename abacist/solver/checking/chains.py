"""Working that is a chain of equal expressions, as in simplifying, differentiating or finding a limit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from abacist.errors import InputError
from abacist.solver.algebra.derivatives import derivative, with_derivatives_done
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.matrices import shape
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.algebra.trends import letter_values
from abacist.solver.answers import InconclusiveError, decimal
from abacist.solver.checking.report import DEFINITION, FOLLOWS, ROUNDED, Judgement
from abacist.solver.checking.rounding import is_rounding_error
from abacist.solver.checking.slips import name_slip
from abacist.solver.checking.statements import read_clauses, read_parts
from abacist.solver.checking.typed import TypedLine
from abacist.solver.conclusions.matrix_checks import same_row_space, same_value
from abacist.solver.equivalence import Verdict, equivalent
from abacist.solver.notation.printing import show
from abacist.solver.problem import Problem
from abacist.solver.solving import solve
from abacist.solver.tree import (
    UNSTATED,
    ZERO,
    Derivative,
    Expr,
    Integral,
    Limit,
    MatrixCall,
    Num,
    Relation,
    Sum,
    Sym,
    UndefinedError,
    equation,
    rewrite,
    substitute,
    walk,
)

CHAIN_TASKS = frozenset(
    "evaluate simplify expand factor divide partial_fractions expand_log condense_log "  # noqa: SIM905
    "derivative integral limit sum determinant matrix row_reduce".split()
)
LABEL = re.compile(r"\s*(?:[A-Za-z](?P<primes>'*)(?:\([a-z]\))?|d(?P<rate>[a-z])/d[a-z])\s*=(?![=>])")
_SCRATCH = Judgement("unjudged", "It isn't equal to the whole, so I take it to be a part of the long division.")
_CONSTANT = re.compile(r"[Cck]_?\d?")


@dataclass
class ChainWork:
    """`lines` are numbered from 1. The first has any links that follow the problem on its own line."""

    problem: Problem
    lines: Sequence[TypedLine]
    seconds: float

    def __post_init__(self) -> None:
        start = self.problem.expression
        self.latest = (1, MatrixCall("det", start) if self.problem.kind == "determinant" else start)
        self.meanings: dict[Sym, Expr] = dict(self.problem.values)
        self.letters = start.symbols | {self.problem.variable}
        self.is_antiderivative = any(isinstance(node, Integral) and not node.limits for node in walk(start))

    def judge(self, number: int) -> Iterator[Judgement]:
        """One judgement for each link on that line. Raises `InputError` if it can't be read."""
        for claim in self.lines[number - 1].claims:
            yield from self._judge_claim(number, claim)

    def _judge_claim(self, number: int, claim: str) -> Iterator[Judgement]:
        claim, *exclusions = re.split(r"(?:^|[,;]| provided that| for| where| and) *(?=\w ?(?:!=|\\neq?\b))", claim)
        yield from map(self._judge_exclusion, exclusions)
        if not claim.strip():
            return
        label = LABEL.match(claim)
        name = Sym(label[0].strip()[0]) if label else None
        is_named = bool(label) and (name not in self.letters or label[0].count("'") > 0)  # type: ignore[index]
        goes_on = is_named or claim.lstrip()[0] in "=≈"
        items = self._items(claim[label.end() :] if label and is_named else claim.lstrip("=≈ "))
        if label and name and is_named and self._is_definition(label, name, items):
            self.meanings[name] = items[0]
            yield DEFINITION
            return
        if label and is_named and self.problem.kind == "derivative" and label["primes"] and number > 1:
            self._differentiate_to(len(label["primes"]))
        if goes_on or len(items) == 1:
            judgement = self._link(number, self.latest, items[0])
            is_scratch = self.problem.kind == "divide" and not goes_on and number < len(self.lines)
            yield _SCRATCH if is_scratch and judgement.verdict == "wrong" else judgement
        elif self._compare((number, items[0]), self.latest[1]).verdict != "follows":
            # Side work, such as 3·4 = 12, is judged by itself.
            yield from (self._compare((number, first), second) for first, second in pairwise(items))
            return
        else:
            self.latest = (number, items[0])
        for item in items[1:]:
            yield self._link(number, self.latest, item)

    def _judge_exclusion(self, text: str) -> Judgement:
        """x ≠ 3 must be a value for which the problem, or the line before, is undefined."""
        name = Sym(text[0])
        for relation in (each for clause in read_clauses(text, (name,)) for each in clause):
            for expr in (self.problem.expression, self.latest[1]):
                there = substitute(expr.body if isinstance(expr, Limit) else expr, {name: relation.right})
                try:
                    Point(letter_values(there), complex_allowed=True).value(there)
                except UndefinedError:
                    break
            else:
                return Judgement(
                    "wrong",
                    f"Line 1 is defined for {show(equation(name, relation.right))}, so that needn't be left out.",
                )
        return FOLLOWS

    def _is_definition(self, label: re.Match[str], name: Sym, items: list[Expr]) -> bool:
        is_plain = label[0].replace(" ", "") == f"{name.name}=" and name.name in "uvwt" and name not in self.meanings
        return is_plain and len(items) == 1 and name.name != self.problem.function

    def _differentiate_to(self, order: int) -> None:
        """After f'(x), a line that starts f''(x) moves on to the next derivative."""
        start = self.problem.expression
        if isinstance(start, Derivative) and order > start.order:
            self.problem = Problem(
                "derivative",
                ((Derivative(start.body, start.variable, order),),),
                self.problem.unknowns,
                self.problem.variable,
            )
            self.latest = (self.latest[0], self.problem.expression)

    def _items(self, text: str) -> list[Expr]:
        text = re.sub(r"\blim +(\w ?(?:->|→) ?\S+)", r"lim_(\1)", text)
        clauses = read_parts(_with_derivatives_closed(text), self.problem.is_complex)
        parts = [substitute(part, {UNSTATED: self.problem.variable}) for part in clauses[0]]
        if len(clauses) == 1 and len(parts) == 1 and not isinstance(parts[0], Relation):
            return parts
        links = [part for part in parts if isinstance(part, Relation) and part.op == "="]
        is_chain = all(first.right is second.left for first, second in pairwise(links))
        if len(clauses) > 1 or len(links) < len(parts) or not is_chain:
            raise InputError("It isn't a link in the chain of equal expressions.")
        return [links[0].left, *(link.right for link in links)]

    def _link(self, number: int, before: tuple[int, Expr], after: Expr) -> Judgement:
        judgement = self._compare(before, after, number)
        if judgement.verdict == "follows" and not judgement.reason:
            self.latest = (number, after)
        return judgement

    def _compare(self, before: tuple[int, Expr], after: Expr, number: int = 0) -> Judgement:
        try:
            first, second = self._worked_out(before[1]), self._worked_out(after)
        except InconclusiveError as error:
            return Judgement("unjudged", str(error))
        known = first.symbols | (
            self.letters if first.symbols or self.problem.kind not in ("limit", "integral", "sum") else set()
        )
        if strangers := sorted(each.name for each in second.symbols - known):
            return Judgement(
                "unjudged", f"It has {', '.join(strangers)} in it, so I can't compare it with line {before[0]}."
            )
        shown = (f"line {before[0]}", "this line") if number > before[0] else (show(before[1]), show(after))
        if not (first.kinds | second.kinds).isdisjoint(["Matrix", "oo"]):
            return self._compare_whole(first, second, shown)
        given = [Relation(">", x, ZERO) for x in self.problem.positive]
        limits = restrictions(with_derivatives_done(self.problem.expression))
        given += [each for each in limits if each.symbols <= first.symbols | second.symbols]
        found = equivalent(first, second, given=given, is_complex=self.problem.is_complex)
        if found.verdict is not Verdict.NO:
            return (
                FOLLOWS
                if found
                else Judgement("unjudged", "I found no value at which both are defined, so I can't compare them.")
            )
        if self._is_rounded(first, second):
            return ROUNDED
        is_plain = before[1].kinds.isdisjoint(["Integral", "Limit", "Sum"]) and not (
            self.meanings and "Derivative" in before[1].kinds
        )
        slip = (
            name_slip(substitute(before[1], self.meanings), second) if is_plain and not self.is_antiderivative else ""
        )
        at = ", ".join(show(equation(x, value)) for x, value in found.witness.items())
        old, new = (_as_number(substitute(side, found.witness)) for side in (first, second))
        of = "the derivative of " * self.is_antiderivative
        evidence = (
            f"{of}{shown[0]} is {old}, but {of}{shown[1]} is {new}."
            if shown[1] != new
            else f"{shown[0]} is {old}, not {new}."
        )
        evidence = (
            f"For {at}, {evidence}" if at else evidence[0].upper() + evidence[1:] if number > before[0] else evidence
        )
        return Judgement("wrong", f"{slip} {evidence}".strip())

    def _compare_whole(self, first: Expr, second: Expr, shown: tuple[str, str]) -> Judgement:
        if "oo" in first.kinds | second.kinds:
            if any(side.leaves > 1 and "oo" in side.kinds for side in (first, second)):
                return Judgement("unjudged", "Infinity is not a number, so I can't do arithmetic on it.")
            return (
                FOLLOWS
                if first is second
                else Judgement("wrong", f"The value of {shown[0]} is {show(first)}, not {show(second)}.")
            )
        if shape(first) != shape(second):
            return Judgement("wrong", f"It is not the same size as {shown[0]}.")
        if self.problem.kind == "row_reduce":
            return (
                FOLLOWS
                if same_row_space(first, second)
                else Judgement("wrong", f"No row operations on {shown[0]} give this.")
            )
        return FOLLOWS if same_value(first, second) else Judgement("wrong", f"It is not equal to {shown[0]}.")

    def _is_rounded(self, first: Expr, second: Expr) -> bool:
        """What comes out exactly in as many places as were written isn't rounded, but wrong."""
        return (
            not first.symbols
            and not second.symbols
            and is_rounding_error(second - Sym("exact"), {Sym("exact"): constant_value(first) or 0})
            and any(
                isinstance(node, Num) and node.value.denominator > 1 and node not in walk(first)
                for node in walk(second)
            )
        )

    def _worked_out(self, expr: Expr) -> Expr:
        """With no operation left in it. An antiderivative's derivative stands for it, so its constant doesn't count."""
        x = self.problem.variable
        expr = rewrite(expr, self._value_of)
        if self.is_antiderivative:
            expr = rewrite(expr, self._in_first_variable)
            constants = [each for each in expr.symbols - self.letters if _CONSTANT.fullmatch(each.name)]
            expr = substitute(with_derivatives_done(substitute(expr, self.meanings)), dict.fromkeys(constants, ZERO))
            expr = derivative(expr, x) if expr.symbols <= self.letters else expr
        else:
            expr = with_derivatives_done(
                substitute(expr, {x: value for x, value in self.meanings.items() if x not in self.letters})
            )
            expr = substitute(expr, self.meanings | ({x: self.problem.at} if self.problem.at else {}))
        if expr.symbols <= self.letters and not expr.kinds.isdisjoint(["Integral", "Derivative"]):
            raise InconclusiveError("I can't work out the integral in it, so I can't compare it.")
        return expr

    def _in_first_variable(self, node: Expr) -> Expr | None:
        """∫ f(u) du as ∫ f(u)·u' dx."""
        if not isinstance(node, Integral) or node.variable is self.problem.variable:
            return None
        if node.variable not in self.meanings:
            raise InconclusiveError(f"It uses {node.variable.name}, and I can't tell what that stands for.")
        return Integral(
            node.body * derivative(self.meanings[node.variable], self.problem.variable), self.problem.variable
        )

    def _value_of(self, node: Expr) -> Expr | None:
        if not (isinstance(node, Limit | Sum) or (isinstance(node, Integral) and node.limits)):
            return None
        solution = solve(show(node), timeout=self.seconds)
        if solution.status != "solved" or solution.conditions:
            raise InconclusiveError(f"I found no value for {show(node)}, so I can't compare it.")
        return read_parts(solution.answer)[0][0]


def _with_derivatives_closed(text: str) -> str:
    """In d/dx (u)·v, as the product rule is written, the derivative is of u alone."""
    for match in reversed(list(re.finditer(r"d/d[a-z] ?(?=\()", text))):
        depths = accumulate((char == "(") - (char == ")") for char in text[match.end() :])
        end = match.end() + next((k + 1 for k, depth in enumerate(depths) if not depth), 0)
        if re.match(r" ?[·*×]", text[end:]):
            text = f"{text[: match.start()]}({text[match.start() : end]}){text[end:]}"
    return text


def _as_number(expr: Expr) -> str:
    exact = show(neatest(expr))
    return exact if len(exact) < 16 else f"about {decimal(expr)}"
