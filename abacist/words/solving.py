"""From a word problem to a checked solution of the equations that a model writes for it."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Self

from abacist import solver
from abacist.agent.agent import THINKING_TOKENS
from abacist.agent.task import SAMPLING_TEMPERATURE
from abacist.cancellation import Cancellation
from abacist.errors import CancelledError, ContextOverflowError
from abacist.models import Finish, Message, Model, Piece, Request
from abacist.models.loading import LOCAL, LazyModel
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
        self._model.get()  # Loading is set-up, and is not timed.
        started, cancellation = time.perf_counter(), Cancellation()
        alarm = threading.Timer(min(self._settings.max_seconds, threading.TIMEOUT_MAX), cancellation.request)
        alarm.daemon = True
        alarm.start()
        try:
            solution = self._translate_and_solve(" ".join(problem.split()), options, cancellation)
        except ContextOverflowError as error:
            solution = WordSolution("invalid", error=str(error))
        except CancelledError:
            if not cancellation.requested:
                raise
            solution = WordSolution("unsolved", error=f"The model took over {self._settings.max_seconds:g} seconds.")
        finally:
            alarm.cancel()
        return replace(solution, seconds=time.perf_counter() - started)

    def close(self) -> None:
        self._model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _translate_and_solve(self, problem: str, options: dict[str, Any], cancellation: Cancellation) -> WordSolution:
        messages = [*self._opening, Message("user", problem)]
        for attempt in range(TRIES):
            reply, cut_off = self._reply(messages, attempt, cancellation)
            # Half an equation may well be readable.
            translation = read_translation(reply.rpartition("\n")[0] if cut_off else reply)
            if not translation.equations:
                fault = "The reply ran out of tokens." if cut_off else "The reply holds no equation."
            elif (solution := solver.solve(translation.equations, **options)).status == "invalid":
                fault = solution.error or ""
            else:
                return _explained(solution, translation.meanings)
            if not self._settings.adapter:  # A tuned model can't read a complaint, so it is sampled anew.
                messages += [
                    Message("assistant", reply),
                    Message("user", self._prompts.render("words_retry", error=fault)),
                ]
        return WordSolution("unsolved", error=f"The model wrote no equations that the solver can use. {fault}")

    def _reply(self, messages: Sequence[Message], attempt: int, cancellation: Cancellation) -> tuple[str, bool]:
        settings, model = self._settings, self._model.get()
        is_terse = self._model.is_embedded and not settings.think
        request = Request(
            list(messages),
            settings.max_tokens or (TERSE_TOKENS if is_terse else min(THINKING_TOKENS, model.context_tokens // 2)),
            temperature=settings.temperature or (SAMPLING_TEMPERATURE if attempt and settings.adapter else 0.0),
            seed=settings.seed + attempt,
            shared=len(self._opening),
            cancellation=cancellation,
        )
        try:
            return _generate(model, request)
        except ContextOverflowError:  # Some servers count the room for the reply too.
            return _generate(model, replace(request, max_tokens=min(request.max_tokens, TERSE_TOKENS)))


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


def _generate(model: Model, request: Request) -> tuple[str, bool]:
    with closing(model.generate(request)) as stream:
        events = list(stream)
    text = "".join(event.text for event in events if isinstance(event, Piece) and not event.thinking)
    return text, any(event.cut_off for event in events if isinstance(event, Finish))


def _explained(solution: solver.Solution, said: dict[str, str]) -> WordSolution:
    meanings = {name: said[name] for name in solution.unknowns if name in said}
    notes = [*(f"{name}: {meaning}" for name, meaning in meanings.items()), *solution.notes, CAUTION]
    return WordSolution(**vars(replace(solution, notes=notes)), meanings=meanings)
