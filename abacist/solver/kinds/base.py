"""What a task is: where its rules look, how its steps are checked, and how it is concluded, handed on and written."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import ClassVar, NamedTuple, Protocol

from abacist.solver.algebra.precise import Point
from abacist.solver.answers import Conclusion, InconclusiveError, in_digits, in_sympy
from abacist.solver.conclusions.step_checks import claims_hold, trial_points
from abacist.solver.focus import Focus
from abacist.solver.game import Play, Solving, Working
from abacist.solver.guidance.networks import Networks
from abacist.solver.narration import Writer, approximation
from abacist.solver.problem import Problem
from abacist.solver.state import Case, State
from abacist.solver.tree import Call, Expr, ln, rewrite


class Finder(Protocol):
    def __call__(self, problem: Problem, accepts: Callable[[State], bool] | None = None) -> Working:
        """Checked working for a problem of any kind, or `InconclusiveError`. `accepts` has a last say on its end."""


class Written(NamedTuple):
    """The fields of `Solution` that state the answer."""

    solutions: list[str]
    decimals: list[str]
    answer: str
    answer_latex: str
    approximation: str


class Kind:
    """Override what the task needs. `InconclusiveError` from any part passes the problem to the next method."""

    # For "sympy", "numeric" and "wolfram": the "module:function" that gives a checked `Conclusion` in the worker.
    fallbacks: ClassVar[Mapping[str, str]] = {}
    growth: ClassVar[int] = 1  # how many times longer than usual its lines may get
    refuses_large: ClassVar[bool] = False  # what is too large for the rules is too large for a fallback

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        """What the rules may work on next. Nothing, once the case is finished."""
        return []

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        raise InconclusiveError("")

    def claims(self, play: Play) -> Iterator[tuple[Expr, Expr]]:
        """Pairs of expressions that are equal if the step is right."""
        yield from play.move.claims

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        """Whether a step is shown to be right. `points` remember the values of the earlier lines."""
        return claims_hold(problem, self.claims(play))

    def as_asked(self, problem: Problem, conclusion: Conclusion) -> Conclusion:
        """A last say on what any method has concluded."""
        return conclusion

    def read_as(self, writer: Writer) -> str:
        """The problem as it was understood, in text or in LaTeX."""
        return writer.problem_as_read()

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        pieces = conclusion.pieces
        return Written(
            [in_sympy(piece) for piece in pieces],
            [in_digits(piece) for piece in pieces],
            Writer(problem).conclusion(conclusion),
            Writer(problem, as_latex=True).conclusion(conclusion),
            approximation(problem, pieces),
        )

    def wolfram_query(self, problem: Problem) -> str:
        """Only the maths as we read it. Initial values and a derivative's point are put in here, afterwards."""
        clauses = tuple(tuple(rewrite(part, _in_natural_logs) for part in clause) for clause in problem.clauses)
        return Writer(replace(problem, clauses=clauses, initial_values=(), at=None)).problem_as_read()

    def game(
        self, problem: Problem, networks: Networks | None = None, accepts: Callable[[State], bool] | None = None
    ) -> Solving:
        return Solving(problem, self.foci, networks, accepts, self.growth)

    def check(self, problem: Problem, working: Working) -> None:
        points = trial_points(problem, working.end)
        for option in working.options:
            if not self.follows(problem, option.move, points):
                raise InconclusiveError(f"a step by the rule {option.move.rule.name} failed its check")


def _in_natural_logs(node: Expr) -> Expr | None:
    """To Wolfram|Alpha, log has base e."""
    if isinstance(node, Call) and node.name == "log":
        return ln(rewrite(node.argument, _in_natural_logs)) / ln(rewrite(node.base, _in_natural_logs))
    return None
