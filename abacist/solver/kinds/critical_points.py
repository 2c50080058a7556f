"""Critical points of a function of one variable or several."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.answers import Conclusion
from abacist.solver.conclusions.critical import CriticalPoints
from abacist.solver.conclusions.extrema import nature_of
from abacist.solver.kinds import derivative, equations
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.narration import Writer
from abacist.solver.problem import Problem


class CriticalPointFinding(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.critical:critical_points_by_sympy"}

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        def work(inner: Problem) -> Conclusion:
            return (derivative if inner.kind == "derivative" else equations).KIND.by_steps(inner, find)

        return CriticalPoints(problem, work).conclude()

    def read_as(self, writer: Writer) -> str:
        return writer.words("critical points of ") + writer.problem_as_read()

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        written = super().write(problem, conclusion)
        if not problem.classify or not conclusion.pieces:
            return written
        text, tex = (
            writer.words("; ").join(
                writer.answer([p]) + writer.words(f": {nature_of(problem, p)[0]}") for p in conclusion.pieces
            )
            + writer.words(" (there may be others)") * (not conclusion.complete)
            for writer in (Writer(problem), Writer(problem, as_latex=True))
        )
        return written._replace(answer=text, answer_latex=tex)


KIND = CriticalPointFinding()
