"""When the rules give out: SymPy, and then numerical roots. Both run in a worker that can be killed."""

from abacist.solver.conclusions.answers import Conclusion, InconclusiveError
from abacist.solver.problem import Problem
from abacist.worker import WorkerTimeoutError, run_in_worker

_NAMES = {"sympy": "SymPy", "numeric": "the numerical search"}
_ENTRIES = {"sympy": f"{__name__}.symbolic:conclude_by_sympy", "numeric": f"{__name__}.numeric:conclude_numerically"}


def fall_back(problem: Problem, method: str, seconds: float) -> Conclusion:
    """The worker checks what it finds, just as the steps' answers are checked."""
    try:
        return run_in_worker(_ENTRIES[method], problem, timeout=max(seconds, 0.01))
    except WorkerTimeoutError:
        raise InconclusiveError(f"{_NAMES[method]} ran out of time") from None
    except (InconclusiveError, ArithmeticError):
        raise
    except Exception as error:  # SymPy fails in many ways on what it can't do
        raise InconclusiveError(f"{_NAMES[method]} found no answer") from error
