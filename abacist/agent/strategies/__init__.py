"""Ways to get from one or more attempts to an answer. Each takes a new attempt and returns a finished one."""

from collections.abc import Callable, Generator

from abacist.agent.loop import Attempt
from abacist.agent.steps import Step
from abacist.agent.strategies.refine import refine
from abacist.agent.strategies.search import search
from abacist.agent.strategies.vote import vote


def single(start: Attempt) -> Generator[Step, None, Attempt]:
    yield from start.run()
    return start


STRATEGIES: dict[str, Callable[[Attempt], Generator[Step, None, Attempt]]] = {
    "single": single,
    "vote": vote,
    "refine": refine,
    "search": search,
}
