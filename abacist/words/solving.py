"""From a word problem to a checked solution of the equations that a model writes for it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from abacist import solver
from abacist.errors import ContextOverflowError
from abacist.models import Message, Model, Request
from abacist.models.loading import LOCAL, LazyModel
from abacist.models.replies import Reply
from abacist.prompts import Prompts
from abacist.words.adapter import merged_model
from abacist.words.replies import read_translation
from abacist.words.settings import WordSettings

MAX_PROBLEM_CHARACTERS = 8000
TERSE_TOKENS = 256
TRIES = 2
CAUTION = "A language model wrote these equations. The solver checks its steps, but not that they fit the words."


@dataclass(frozen=True)
class WordSolution(solver.Solution):
    meanings: dict[str, str] = field(default_factory=dict)  # what each unknown stands for, where the model said


class WordSolver:
    """Keeps a model loaded for many problems. Safe from many threads.

    `model` is a name or an object, as for `Agent`. The other arguments are `adapter` and the model's settings.
    """

    def __init__(self, model: str | Model | None = None, **settings: Any) -> None:
        if isinstance(model, str):
            settings["model"] = model
        self._settings = WordSettings(**settings)
        self._prompts = Prompts(self._settings.prompts)
        self._opening: list[Message] = []
        if adapter := self._settings.adapter:
            # Four bits would be too few for so small a model.
            tuned = {"model": f"{LOCAL}{merged_model(adapter.expanduser())}", "precision": "q8_0"}
            self._model = LazyModel(self._settings.model_copy(update=tuned), None)
        else:
            examples = map(Message.of, self._prompts.turns("words_examples"))
            self._opening = [Message("system", self._prompts.render("words")), *examples]
            self._model = LazyModel(self._settings, None if isinstance(model, str) else model)

    def solve(self, problem: str, **options: Any) -> WordSolution:
        """`options` are those of `abacist.solve`. If no reply can be read, the status is `unsolved`."""
        if fault := _fault_in(problem, options):
            return WordSolution("invalid", error=fault)
        self._model.caller()  # Loading is set-up, and is not timed.
        started = time.perf_counter()
        try:
            solution = self._translate_and_solve(" ".join(problem.split()), options, started)
        except ContextOverflowError as error:
            solution = WordSolution("invalid", error=str(error))
        return replace(solution, seconds=time.perf_counter() - started)

    def close(self) -> None:
        self._model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _translate_and_solve(self, problem: str, options: dict[str, Any], started: float) -> WordSolution:
        messages, deadline = [*self._opening, Message("user", problem)], started + self._settings.max_seconds
        for attempt in range(TRIES):
            reply = self._reply(messages, attempt, deadline - time.perf_counter())
            if reply.cut_off and time.perf_counter() >= deadline:
                return WordSolution("unsolved", error=f"The model took over {self._settings.max_seconds:g} seconds.")
            # Half an equation may well be readable.
            translation = read_translation(reply.prose.rpartition("\n")[0] if reply.cut_off else reply.prose)
            if not translation.equations:
                fault = "The reply ran out of tokens." if reply.cut_off else "The reply holds no equation."
            elif (solution := solver.solve(translation.equations, **options)).status == "invalid":
                fault = solution.error or ""
            else:
                return _explained(solution, translation.meanings)
            if not self._settings.adapter:  # A tuned model can't read a complaint, so it is sampled anew.
                messages += [
                    Message("assistant", reply.prose),
                    Message("user", self._prompts.render("words_retry", error=fault)),
                ]
        return WordSolution("unsolved", error=f"The model wrote no equations that the solver can use. {fault}")

    def _reply(self, messages: Sequence[Message], attempt: int, seconds: float) -> Reply:
        tokens = self._settings.max_tokens or self._model.default_tokens(TERSE_TOKENS)
        sampling = self._settings.sampling(attempt, varied=bool(self._settings.adapter))
        request = Request(list(messages), tokens, shared=len(self._opening), **sampling)
        return next(event for event in self._model.caller().reply(request, seconds) if isinstance(event, Reply))


def solve_words(problem: str, model: str | Model | None = None, **settings: Any) -> WordSolution:
    """Solve one word problem. The other arguments are those of `WordSolver`."""
    with WordSolver(model, **settings) as words:
        return words.solve(problem)


def _fault_in(problem: object, options: dict[str, Any]) -> str | None:
    """What is the caller's to mend, found before the model is asked and could be blamed for it."""
    if not isinstance(problem, str) or not problem.strip():
        return "A word problem must be text, and not empty."
    if len(problem) > MAX_PROBLEM_CHARACTERS:
        return f"A word problem may have at most {MAX_PROBLEM_CHARACTERS:,} characters."
    trial = solver.solve("x = 0", domain=options.get("domain", "real"), method="steps")
    return trial.error if trial.status == "invalid" else None


def _explained(solution: solver.Solution, said: dict[str, str]) -> WordSolution:
    meanings = {name: said[name] for name in solution.unknowns if name in said}
    notes = [*(f"{name}: {meaning}" for name, meaning in meanings.items()), *solution.notes, CAUTION]
    return WordSolution(**vars(replace(solution, notes=notes)), meanings=meanings)
