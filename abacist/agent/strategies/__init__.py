"""Ways to get from one or more attempts to an answer.

Each takes a new attempt, and returns the finished ones that didn't see each other, with the one that it chose first.
"""

from collections.abc import Callable, Generator

from abacist.agent.loop import Attempt
from abacist.agent.steps import Step
from abacist.agent.strategies.crosscheck import crosscheck
from abacist.agent.strategies.refine import refine
from abacist.agent.strategies.search import search
from abacist.agent.strategies.vote import vote


def single(start: Attempt) -> Generator[Step, None, list[Attempt]]:
    yield from start.run()
    return [start]


STRATEGIES: dict[str, Callable[[Attempt], Generator[Step, None, list[Attempt]]]] = {
    "single": single,
    "crosscheck": crosscheck,
    "vote": vote,
    "refine": refine,
    "search": search,
}
