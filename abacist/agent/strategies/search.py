"""Monte Carlo tree search over reasoning steps, where a step is one reply and the result of its code."""

import itertools
import math
from collections.abc import Generator

from abacist.agent.loop import Attempt
from abacist.agent.steps import Note, Step
from abacist.agent.strategies.together import together
from abacist.agent.task import Task
from abacist.mcts import Option, Search

WIDTH = 2


class _Reasoning:
    """The game. Every state is an attempt with a session of its own, so no branch sees another's variables."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.tried: list[Attempt] = []
        self.unreported: list[Step] = []
        self._samples = itertools.count(1)

    def options(self, state: Attempt) -> list[Option[Attempt, None]]:
        branches = [state.branch(0), *(state.branch(next(self._samples)) for _ in range(WIDTH - 1))]
        for steps, branch in zip(together(Attempt.advance, branches), branches, strict=True):
            self.tried.append(branch)
            self.unreported += [Note(f"Branch {len(self.tried)}, after {self.name(state)}"), *steps]
        # Branches that wrote the same words are one state.
        distinct = {branch.transcript: branch for branch in branches if not branch.failed}
        return [Option(None, branch) for branch in distinct.values()]

    def outcome(self, state: Attempt) -> float | None:
        if state.outcome is None:
            return None
        return 0.0 if state.outcome.answer is None else self.evaluate(state)

    def evaluate(self, state: Attempt) -> float:
        return (
            1 + math.tanh(self.task.context.scorer(state.candidate) / 4)
        ) / 2  # Any score, squeezed between 0 and 1.

    def name(self, state: Attempt) -> str:
        return f"branch {self.tried.index(state) + 1}" if state in self.tried else "the question"


def search(start: Attempt) -> Generator[Step, None, list[Attempt]]:
    task, game = start.task, _Reasoning(start.task)
    start.notebook.release()  # A branch must not wait for a container that its own question holds.
    tree = Search(game, start, selection="uct", to_the_end=False, seed=task.context.settings.seed)
    for _ in range(task.context.settings.samples):
        tree.run(1, task.seconds_left)
        yield from game.unreported
        game.unreported = []

    def promise(attempt: Attempt) -> tuple[bool, bool, float]:
        return attempt.candidate.answer is not None, not attempt.failed, game.evaluate(attempt)

    best = max(game.tried, key=promise, default=start)
    yield Note(f"Taking {game.name(best)}.")
    yield from best.run()  # If no branch got to the end, the most promising goes on alone.
    return [best]
