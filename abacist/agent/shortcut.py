"""Questions that the solver answers alone, with no model."""

from collections.abc import Generator, Sequence

from abacist import solver
from abacist.agent.context import Context
from abacist.agent.steps import Answer, Checked, Solved, Step, Verdict
from abacist.models import Message
from abacist.solver import Solution

_CHECKED: tuple[Verdict, str] = ("exact", "the solver checked the working as read")
_PARTLY_CHECKED: tuple[Verdict, str] = ("unconfirmed", "the solver could not judge every line")
_NO_STEPS = {
    "sympy": "This answer is SymPy's, checked but without steps.",
    "numeric": "Found numerically, without steps.",
    "wolfram": "This answer is Wolfram|Alpha's, without steps.",
}


def shortcut(
    question: str, history: Sequence[Message], context: Context
) -> Generator[Step, None, tuple[Answer, str] | None]:
    """The answer, and the work as a later question may refer to it. None if the question needs a model."""
    settings = context.settings
    if settings.mode != "auto" or settings.route not in (None, "solve"):
        return None
    if (lines := solver.working_to_check(question)) and (report := solver.check_working(lines)).status != "invalid":
        yield Checked(report)
        verdict, reason = _PARTLY_CHECKED if report.status == "unjudged" else _CHECKED
        return Answer("answered", report.summary, report.summary, verdict=verdict, reason=reason), report.text
    if any(message.role == "system" for message in history):  # The solver can't follow one.
        return None
    if not (solution := solver.shortcut(question, follow_up=bool(history), fallback=context.toolbox.wolfram)):
        return None
    yield Solved(question, solution)
    reason = "the solver worked the question as read, and checked it"
    return Answer("answered", solution.answer, solution.answer, verdict="exact", reason=reason), working(solution)


def working(solution: Solution) -> str:
    """Plain lines, from the problem as it was read to the answer."""
    steps = [f"{number}. {step.reason}\n   {step.result}" for number, step in enumerate(solution.steps, 1)]
    answer = solution.answer and f"Answer: {solution.answer}"
    lines = [solution.read_as, *steps, answer, solution.approximation, *caveats(solution), solution.error]
    return "\n".join(filter(None, lines)) or "Not solved."


def caveats(solution: Solution) -> list[str]:
    return list(filter(None, [*solution.notes, solution.answer and _NO_STEPS.get(solution.method or "")]))
