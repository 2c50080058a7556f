"""When the rules give out: SymPy, numerical roots, and then Wolfram|Alpha. Each is checked in a killable worker."""

import time
from dataclasses import replace

from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.problem import Problem
from abacist.wolfram import Wolfram, WolframError
from abacist.worker import WorkerTimeoutError, run_in_worker

_NAMES = {"sympy": "SymPy", "numeric": "the numerical search", "wolfram": "the check of Wolfram|Alpha's result"}


def fall_back(entry: str, method: str, problem: Problem, seconds: float, *given: object) -> Conclusion:
    """The worker checks what it finds, just as the steps' answers are checked."""
    try:
        conclusion = run_in_worker(entry, problem, *given, timeout=max(seconds, 0.01))
    except WorkerTimeoutError:
        raise InconclusiveError(f"{_NAMES[method]} ran out of time") from None
    except (InconclusiveError, ArithmeticError):
        raise
    except Exception as error:  # SymPy fails in many ways on what it can't do
        raise InconclusiveError(f"{_NAMES[method]} found no answer") from error
    # Steps that only tidy up someone else's answer would look like working.
    return replace(conclusion, steps=[]) if conclusion.pieces else conclusion


def ask_wolfram(entry: str, query: str, problem: Problem, wolfram: Wolfram, seconds: float) -> Conclusion:
    deadline = time.monotonic() + seconds
    try:
        pods = wolfram.pods(query, 0.8 * seconds)
    except WolframError as error:
        raise InconclusiveError(str(error).removesuffix(".")) from None
    return fall_back(
        entry, "wolfram", problem, deadline - time.monotonic(), [line for pod in pods for line in pod.lines]
    )
