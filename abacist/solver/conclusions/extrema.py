"""Whether a critical point is a local maximum, a local minimum or neither."""

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.precise import constant_value, sign_of
from abacist.solver.algebra.trends import Path, is_defined_along, sign_along
from abacist.solver.answers import InconclusiveError, Piece, Values
from abacist.solver.problem import Problem
from abacist.solver.state import Reason, say
from abacist.solver.tree import Expr, Limit, Sym, equation, number, substitute

_EXTREMES = {1: "a local minimum", -1: "a local maximum"}


def nature_of(problem: Problem, piece: Piece) -> tuple[str, Reason]:
    """Such as "a saddle point", with what shows it."""
    if not isinstance(piece, Values) or problem.parameters or len(piece.values) > 2:
        raise InconclusiveError("only single points of a function of one or two variables can be classified")
    if not piece.counter:
        return _at_point(problem, piece.values)
    members = [tuple(substitute(value, {piece.counter: number(k)}) for value in piece.values) for k in range(-2, 4)]
    natures, n = [_at_point(problem, member)[0] for member in members], piece.counter.name
    if natures[2:] != natures[:-2]:
        raise InconclusiveError("the critical points don't follow a simple pattern")
    words = natures[0] if natures[0] == natures[1] else f"{natures[0]} for even {n}, and {natures[1]} for odd {n}"
    return words, say("Compare the function there with its values on each side")


def _at_point(problem: Problem, values: tuple[Expr, ...]) -> tuple[str, Reason]:
    if any(value.symbols for value in values):
        raise InconclusiveError("a whole curve of critical points can't be classified")
    point = dict(zip(problem.unknowns, values, strict=True))
    return (_on_a_line if len(values) == 1 else _in_a_plane)(problem.expression, point)


def _on_a_line(function: Expr, point: dict[Sym, Expr]) -> tuple[str, Reason]:
    ((x, at),) = point.items()
    rise = Limit(derivative(function, x), x, at, "")
    paths = [path for path in (Path(-1), Path(1)) if is_defined_along(Limit(function, x, at, ""), path)]
    if len(paths) < 2:
        return "an end of the domain", say("The function is defined on only one side")
    before, after = (sign_along(rise, path) for path in paths)
    if not before or not after:
        raise InconclusiveError("the derivative keeps no sign near a critical point")
    first, second = ("positive" if sign > 0 else "negative" for sign in (before, after))
    if before == after:
        return "neither a maximum nor a minimum", say(f"The derivative is {first} on both sides")
    return _EXTREMES[after], say(f"The derivative changes from {first} to {second}")


def _in_a_plane(function: Expr, point: dict[Sym, Expr]) -> tuple[str, Reason]:
    x, y = point
    xx, xy, yy = (substitute(derivative(derivative(function, a), b), point) for a, b in ((x, x), (x, y), (y, y)))
    if not (size := constant_value(test := xx * yy - xy**2)):
        return "not settled by the second derivative test", say("There D is 0 or undefined")
    found = equation(Sym("D"), neatest(test))
    words = f"With D = f_{x.name * 2}·f_{y.name * 2} - f_{x.name}{y.name}², {{}}"
    if size < 0:
        return "a saddle point", say(words + " is negative", found)
    return _EXTREMES[sign_of(constant_value(xx))], say(
        words + f" is positive, and f_{x.name * 2} = {{}}", found, neatest(xx)
    )
