"""Critical points: where a function is defined, and its derivative is 0 or does not exist."""

from collections.abc import Callable
from dataclasses import dataclass, field

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.factoring import Factors, as_fraction, factorise
from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.precise import constant_value
from abacist.solver.algebra.signs import is_never_negative, is_never_zero
from abacist.solver.algebra.trends import Path, estimate, is_defined_along
from abacist.solver.answers import Conclusion, InconclusiveError, Piece, Result, Values
from abacist.solver.conclusions.extrema import nature_of
from abacist.solver.conclusions.families import merged
from abacist.solver.narration import Writer, answer_step, step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import say
from abacist.solver.tree import ONE, ZERO, Call, Derivative, Expr, Limit, Sym, equation, substitute, walk

NONE = "no critical points"


@dataclass
class CriticalPoints:
    """`work` answers a derivative or a set of equations, by the rules or by SymPy."""

    problem: Problem
    work: Callable[[Problem], Conclusion]
    steps: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.function, self.unknowns = self.problem.expression, self.problem.unknowns
        self.domain = restrictions(self.function)

    def conclude(self) -> Conclusion:
        slopes = [self._slope(x) for x in self.unknowns]
        flat = self._where_flat(slopes)
        found = [*flat.pieces, *self._where_steep(slopes)]
        pieces = self._in_order(found)
        if not self.steps or self.steps[-1].result != Writer(self.problem).answer(pieces, NONE):
            reason = (
                "Collect the critical points"
                if pieces
                else "The derivative is never 0 or undefined where the function is defined"
            )
            self.steps.append(answer_step(self.problem, "collect", reason, pieces, NONE))
        for piece in pieces if self.problem.classify else ():
            nature, why = nature_of(self.problem, piece)
            self.steps.append(
                answer_step(
                    self.problem, "classify", f"{Writer(self.problem).reason(why)}, so this is {nature}", [piece]
                )
            )
        return Conclusion(pieces, self.steps, flat.conditions, flat.complete, NONE)

    def _slope(self, x: Sym) -> Expr:
        rate = Derivative(self.function, x, 1)
        conclusion = self.work(Problem("derivative", ((rate,),), (x,), x))
        (slope,) = conclusion.pieces
        assert isinstance(slope, Result)
        if len(self.unknowns) == 1:
            self.steps += [step(self.problem, "differentiate", say("Find the derivative"), [rate]), *conclusion.steps]
        else:
            reason = say("Differentiate with respect to {}, holding the rest constant", x)
            self.steps.append(step(self.problem, "differentiate", reason, [slope.value]))
        return slope.value

    def _solve(self, *gaps: Expr) -> Conclusion:
        """Within the function's domain."""
        parts = (*map(equation, gaps), *(each for each in self.domain if not each.symbols.isdisjoint(self.unknowns)))
        return self.work(Problem("equations", (parts,), self.unknowns, interval=self.problem.interval))

    def _where_flat(self, slopes: list[Expr]) -> Conclusion:
        words = "Set the derivative equal to 0" if len(slopes) == 1 else "Set each partial derivative equal to 0"
        self.steps.append(step(self.problem, "set_to_zero", say(words), [*map(equation, slopes)]))
        cores = [_what_can_vanish(slope) for slope in slopes]
        if ONE in cores:
            self.steps.append(answer_step(self.problem, "never_zero", "That is never 0", []))
            return Conclusion([])
        if len(slopes) > 1 and cores != slopes:
            reason = say("Keep only the factors that can be 0")
            self.steps.append(step(self.problem, "drop_factors", reason, [*map(equation, cores)]))
        conclusion = self._solve(*(cores if len(slopes) > 1 else slopes))
        self.steps += [
            each for each in conclusion.steps if each.rule != "domain" and not each.reason.endswith(("works", "work"))
        ]
        return conclusion

    def _where_steep(self, slopes: list[Expr]) -> list[Piece]:
        """Corners, cusps and vertical tangents lie at the edges of where some part of the formulas is defined."""
        excluded = {tidy(each.difference) for each in self.domain if "=" not in each.op or each.op == "!="}
        edges = [each.difference for expr in (self.function, *slopes) for each in restrictions(expr)]
        edges += [node.argument for node in walk(self.function) if isinstance(node, Call) and node.name == "abs"]
        found: list[Piece] = []
        for edge in dict.fromkeys(map(tidy, edges)):
            if edge not in excluded and not edge.symbols.isdisjoint(self.unknowns) and not is_never_zero(edge):
                found += [piece for piece in self._zeros(edge) if piece not in found and self._has_no_slope(piece)]
        if found:
            reason = "Find where the function is defined but its derivative is not"
            self.steps.append(answer_step(self.problem, "undefined_derivative", reason, self._in_order(found)))
        return found

    def _zeros(self, edge: Expr) -> list[Piece]:
        if len(self.unknowns) == 1:
            conclusion = self._solve(edge)
        elif is_never_negative(edge) and "abs" not in edge.kinds:  # then its zeros are among its lowest points
            conclusion = self._solve(*filter(lambda gap: gap is not ZERO, (derivative(edge, x) for x in self.unknowns)))
            conclusion.pieces = [piece for piece in conclusion.pieces if expand(self._at(edge, piece)) is ZERO]
        else:
            raise InconclusiveError("the derivatives may fail to exist along a whole curve")
        if not conclusion.complete or conclusion.conditions:
            raise InconclusiveError("the points where the derivative fails to exist couldn't all be found")
        return conclusion.pieces

    def _at(self, expr: Expr, piece: Piece) -> Expr:
        if not isinstance(piece, Values):
            raise InconclusiveError("the derivative may fail to exist on a whole interval")
        point = substitute(expr, dict(zip(self.unknowns, piece.values, strict=True)))
        return substitute(point, {piece.counter: ZERO})

    def _has_no_slope(self, piece: Piece) -> bool:
        """A formula for the derivative can fail where the derivative itself is a plain number, as for x + x|x|."""
        height = self._at(self.function, piece)
        for x in self.unknowns:
            others = {y: self._at(y, piece) for y in self.unknowns if y is not x}
            chord = Limit(
                (substitute(self.function, others) - height) / (x - self._at(x, piece)), x, self._at(x, piece), ""
            )
            paths = [path for path in (Path(-1), Path(1)) if is_defined_along(chord, path)]
            slopes = [estimate(chord, nearness, path) for path in paths for nearness in (24, 32)]
            if len(paths) < 2 or max(slopes) - min(slopes) > 1e-3 * max(map(abs, slopes)):
                return True
        return False

    def _in_order(self, pieces: list[Piece]) -> list[Piece]:
        points = [piece for piece in dict.fromkeys(pieces) if isinstance(piece, Values)]
        if len(points) < len(set(pieces)):
            return list(dict.fromkeys(pieces))
        if counter := next((piece.counter for piece in points if piece.counter), None):
            return [*merged(points, counter)]
        return [*sorted(points, key=lambda piece: [float(constant_value(value) or 0) for value in piece.values])]


def _what_can_vanish(slope: Expr) -> Expr:
    """The numerator, without factors such as e^x. It is `ONE` if there is nothing that could be 0."""
    top, bottom = as_fraction(slope)
    if top is ZERO:
        return top
    factors = factorise(top)
    kept = {base: power for base, power in factors.powers.items() if not is_never_zero(base)}
    if not kept:
        return ONE
    return slope if len(kept) == len(factors.powers) and not bottom.symbols else Factors(1, kept).tree()
