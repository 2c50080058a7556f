"""Working out a number, perhaps after putting in values for letters."""

from dataclasses import replace

from abacist.solver.answers import Conclusion
from abacist.solver.kinds.base import Finder
from abacist.solver.kinds.simplify import Simplifying
from abacist.solver.narration import Writer, step
from abacist.solver.problem import Problem
from abacist.solver.state import say
from abacist.solver.tree import equation, substitute


class Evaluating(Simplifying):
    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        filled = with_values(problem)
        conclusion = super().by_steps(filled, find)
        if problem.values:
            reason = say(
                "Put in " + " and ".join(["{}"] * len(problem.values)), *(equation(*v) for v in problem.values)
            )
            rest = [each for each in conclusion.steps if each.rule != "finished"]
            conclusion.steps = [step(problem, "substitute_values", reason, [filled.expression]), *rest]
        return conclusion

    def read_as(self, writer: Writer) -> str:
        values = [writer.maths(equation(*value)) for value in writer.problem.values]
        at = writer.words(" at ") + writer.joined(values, "and") if values else ""
        return writer.maths(writer.problem.expression) + at


def with_values(problem: Problem) -> Problem:
    return replace(problem, clauses=((substitute(problem.expression, dict(problem.values)),),), values=())


KIND = Evaluating()
