"""Ways to rank answers without knowing the right one. Higher is better."""

import itertools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from abacist.agent.arithmetic import strays_from
from abacist.agent.importing import import_named
from abacist.agent.steps import Called, Code, Ran, Solved, Status, Step
from abacist.answers import last_box
from abacist.errors import InputError, SetupError

_INPUTS = ("code", "problem", "input")


@dataclass(frozen=True)
class Candidate:
    """One attempt's work. `search` also scores unfinished ones, which have no answer or text yet."""

    question: str
    status: Status
    answer: str | None
    text: str
    steps: tuple[Step, ...] = ()
    logprobs: tuple[float, ...] = ()
    """Of the tokens that the model wrote, so without tool results. Only the `logprob` scorer asks for them."""

    @property
    def code(self) -> tuple[str, ...]:
        """The blocks of Python that ran without error."""
        pairs = itertools.pairwise(self.steps)
        return tuple(a.code for a, b in pairs if isinstance(a, Code) and isinstance(b, Ran) and b.status == "ok")

    @property
    def programs(self) -> list[str]:
        """All that was given to a tool."""
        return [text for step in self.steps for name in _INPUTS if (text := getattr(step, name, None))]

    @property
    def outputs(self) -> list[str]:
        """What the tools gave, where they worked."""
        return list(filter(None, map(_output_of, self.steps)))


def _output_of(step: Step) -> str:
    match step:
        case Ran(status="ok"):
            return f"{step.stdout} {step.value or step.assigned or ''}"
        case Solved(_, solution) if solution.answer:
            return f"{solution.answer} {solution.approximation}"
        case Called(status="ok"):
            return step.output
    return ""


Scorer = Callable[[Candidate], float]


def heuristic(candidate: Candidate) -> float:
    """Favours a short reply with a boxed answer."""
    text = candidate.text
    form = 2 if last_box(text) is not None else 1 if re.search(r"\d", text) else 0
    return form + 1.5 * math.exp(-len(text) / 500)


def logprob(candidate: Candidate) -> float:
    """Favours what the model was surest of."""
    if not candidate.logprobs:
        raise SetupError("This model gives no log-probabilities. Choose another --scorer.")
    return fmean(candidate.logprobs)


def execution(candidate: Candidate) -> float:
    """Favours an answer that code produced without error."""
    runs = [step for step in candidate.steps if isinstance(step, Ran)]
    outputs = candidate.outputs
    produced = bool(candidate.answer and outputs) and not strays_from(candidate.answer or "", outputs, digits=1)
    failures = sum(run.status != "ok" for run in runs)
    return (candidate.answer is not None) + 0.5 * bool(outputs) + produced - 0.4 * failures / max(len(runs), 1)


def find_scorer(name: str) -> Scorer:
    built_in = {scorer.__name__: scorer for scorer in (execution, heuristic, logprob)}
    if name in built_in:
        return built_in[name]
    if ":" not in name:
        raise InputError(f"There is no scorer {name!r}. Choose {', '.join(built_in)}, or give MODULE:NAME.")
    return import_named(name, "scorer")
