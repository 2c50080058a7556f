"""Whether a series converges. The answer's pieces are the verdict, and the test that gave it."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.answers import Conclusion, in_sympy
from abacist.solver.kinds.base import Kind, Written
from abacist.solver.narration import Writer
from abacist.solver.problem import Problem


class Convergence(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.convergence:convergence_by_sympy"}

    def read_as(self, writer: Writer) -> str:
        return writer.words("convergence of ") + writer.problem_as_read()

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        verdict, reason = map(in_sympy, conclusion.pieces)
        return Written([verdict], [verdict], f"{verdict} ({reason})", Writer(problem, as_latex=True).words(verdict), "")


KIND = Convergence()
