"""From the limits on each side to a checked answer, whether the rules or SymPy found them."""

from abacist.solver.algebra.limit_laws import is_infinite
from abacist.solver.algebra.trends import Path, is_defined_along, tends_to
from abacist.solver.answers import Conclusion, InconclusiveError, Result, Words
from abacist.solver.limit_focus import approaches, are_alike
from abacist.solver.narration import Writer, answer_step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import say
from abacist.solver.tree import Expr, Limit, substitute, walk

NO_LIMIT = "the limit does not exist"


def open_paths(problem: Problem, expr: Expr) -> list[Path]:
    """The ways in, left first, along which every limit in the expression is defined."""
    nodes = [node for node in walk(expr) if isinstance(node, Limit)]
    sides = max((approaches(node, problem) for node in nodes), key=len)
    if paths := [side.path for side in sides if all(is_defined_along(node, side.path) for node in nodes)]:
        return paths
    raise InconclusiveError("the expression is undefined near that point")


def _is_borne_out(expr: Expr, value: Expr, path: Path) -> bool:
    """With any other letters positive, and then with each negative, where that leaves it defined."""
    bound = {node.variable for node in walk(expr) if isinstance(node, Limit)}
    flips = [(substitute(expr, {x: -x}), substitute(value, {x: -x})) for x in expr.symbols - bound]
    return tends_to(expr, value, path) and all(
        tends_to(*pair, path) for pair in flips if is_defined_along(pair[0], path)
    )


def conclude_limit(problem: Problem, values: list[Expr], steps: list[Step]) -> Conclusion:
    """`values` has one value for all the ways in, or one for each."""
    paths = open_paths(problem, problem.expression)
    for path, value in zip(paths, values * len(paths), strict=False):
        if not _is_borne_out(problem.expression, value, path):
            raise InconclusiveError("the values near the point don't bear out the limit that was found")
    if len(values) == 1:
        return Conclusion([Result(values[0])], steps)
    if are_alike(*values):
        pieces = [Result(values[0])]
        return Conclusion([*pieces], [*steps, answer_step(problem, "compare_sides", "The two sides agree", [*pieces])])
    verb = "is" if not any(map(is_infinite, values)) else "tends to"
    subject = "The limit" if verb == "is" else "It"
    reason = Writer(problem).reason(say(f"{subject} {verb} {{}} from the left, but {{}} from the right", *values))
    return Conclusion(
        [], [*steps, answer_step(problem, "compare_sides", reason, [Words(NO_LIMIT)])], why_empty=NO_LIMIT
    )
