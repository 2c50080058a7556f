"""From text to a checked `Solution`: read, search, check, and fall back if the rules give out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from abacist.errors import InputError
from abacist.mcts import Search
from abacist.solver.algebra.deadline import OutOfTimeError, time_limit
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.game import Budget, Play, Working, find_working
from abacist.solver.guidance.networks import load_networks
from abacist.solver.interpreting import read_problem
from abacist.solver.kinds import kind_of
from abacist.solver.narration import Writer, search_tree
from abacist.solver.problem import Problem
from abacist.solver.rounding import with_rounding
from abacist.solver.solution import Method, Solution
from abacist.solver.state import State
from abacist.solver.tree import TooLargeError
from abacist.wolfram import Wolfram

METHODS: tuple[Method, ...] = get_args(Method)


def solve(
    problem: str | Sequence[str],
    *,
    unknowns: str | Sequence[str] | None = None,
    domain: str = "real",
    variable: str | None = None,
    method: Method | Literal["auto"] = "auto",
    rollouts: int = 60,
    depth: int = 150,
    timeout: float = 10.0,
    seed: int = 0,
    tree: bool = False,
    weights: Path | str | None = None,
    fallback: Wolfram | None = None,
) -> Solution:
    """Solve an equation, inequality, system, derivative, integral or differential equation. Safe from many threads.

    A problem that can't be read gives the status `invalid`, never an exception. Several strings are one system.
    `domain` is "real", "complex" or an interval such as "[0, 2*pi)". `variable` is the independent variable of
    calculus. `timeout` is in seconds, and is shared by the search and the fallback. `tree` asks for the search tree.
    Nothing leaves this machine unless `fallback` is given. It is asked last, and gets `timeout` seconds of its own.
    """
    started = time.perf_counter()
    if method not in ("auto", *METHODS):
        raise InputError(f"The method must be one of auto, {', '.join(METHODS)}, not {method!r}.")
    if method == "wolfram" and not fallback:
        raise InputError("The method wolfram needs an app ID: set ABACIST_WOLFRAM_APP_ID, or in Python pass fallback.")
    if rollouts < 1 or depth < 1 or not 0 < timeout < float("inf"):
        raise InputError("rollouts, depth and timeout must be positive.")
    try:
        parsed = read_problem(problem if isinstance(problem, str) else "; ".join(problem), unknowns, domain, variable)
    except InputError as error:
        return Solution("invalid", error=str(error), seconds=time.perf_counter() - started)
    share = 0.4 if method == "auto" else 0.8
    budget = Budget(rollouts, depth, timeout * share, seed, Path(weights) if weights else None)
    attempt = _Attempt(parsed, budget, timeout, started + timeout, fallback)
    solution = attempt.by_first_of(METHODS if method == "auto" else [method])
    shown = search_tree(parsed, attempt.search) if tree and attempt.search else None
    return replace(with_rounding(parsed, solution), tree=shown, seconds=time.perf_counter() - started)


@dataclass
class _Attempt:
    problem: Problem
    budget: Budget
    timeout: float
    deadline: float
    wolfram: Wolfram | None
    search: Search[State, Play] | None = None

    def by_first_of(self, methods: Sequence[Method]) -> Solution:
        troubles = []
        for method in methods:
            try:
                return self._solved(method, self._by(method, is_alone=len(methods) == 1))
            except (InconclusiveError, OutOfTimeError, ArithmeticError) as error:
                troubles.append(str(error))
                if isinstance(error, TooLargeError) and kind_of(self.problem).refuses_large:
                    break
            except RecursionError:
                troubles.append("the working is nested too deeply")
        reasons = "; ".join(dict.fromkeys(filter(None, troubles))) or "that method doesn't apply to this task"
        return replace(self._unsolved(), error=f"I couldn't solve this: {reasons}.")

    def _by(self, method: Method, is_alone: bool) -> Conclusion:
        seconds, kind = self.deadline - time.perf_counter(), kind_of(self.problem)
        if method == "steps":
            # The search stops by itself a little sooner, which leaves time to check what it found.
            with time_limit(min(seconds, 1.5 * self.budget.seconds)):
                return kind.by_steps(self.problem, self._find)
        if not (entry := kind.fallbacks.get(method)):
            raise InconclusiveError("")
        from abacist.solver.fallback import ask_wolfram, fall_back

        if method != "wolfram":
            leaves_time = method == "sympy" and not is_alone and "numeric" in kind.fallbacks
            return fall_back(entry, method, self.problem, seconds * (0.6 if leaves_time else 1))
        if not self.wolfram:
            raise InconclusiveError("")
        return ask_wolfram(entry, kind.wolfram_query(self.problem), self.problem, self.wolfram, self.timeout)

    def _find(self, problem: Problem, accepts: Callable[[State], bool] | None = None) -> Working:
        kind = kind_of(problem)
        self.search = find_working(kind.game(problem, load_networks(self.budget.weights), accepts), self.budget)
        if not self.search.best:
            raise InconclusiveError("the rules found no way through")
        kind.check(problem, self.search.best)
        return self.search.best

    def _unsolved(self) -> Solution:
        return Solution(
            "unsolved",
            task=self.problem.kind,
            read_as=kind_of(self.problem).read_as(Writer(self.problem)),
            read_as_latex=kind_of(self.problem).read_as(Writer(self.problem, as_latex=True)),
            unknowns=[symbol.name for symbol in self.problem.unknowns],
            notes=list(self.problem.notes),
        )

    def _solved(self, method: Method, conclusion: Conclusion) -> Solution:
        conclusion = kind_of(self.problem).as_asked(self.problem, conclusion)
        pieces, text = conclusion.pieces, Writer(self.problem)
        if not pieces and not conclusion.complete:
            raise InconclusiveError("no solution was found, but that doesn't show that there is none")
        return replace(
            self._unsolved(),
            status="solved" if pieces else "no_solution",
            method=method,
            complete=conclusion.complete,
            steps=conclusion.steps,
            conditions=[text.maths(condition) for condition in conclusion.conditions],
            solution_conditions=[[text.maths(condition) for condition in piece.conditions] for piece in pieces],
            **kind_of(self.problem).write(self.problem, conclusion)._asdict(),
        )
