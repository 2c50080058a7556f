"""A function from text to text as a tool: the user's own, or Wolfram|Alpha. It runs on the host."""

import inspect
import queue
import re
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Self

from abacist.agent.notebook import Notebook
from abacist.agent.steps import Called, Step
from abacist.agent.tools.protocol import OUTPUT_CHARACTERS, Observation
from abacist.agent.transcript import cut_middle
from abacist.cancellation import Cancellation
from abacist.errors import AbacistError, InputError

SECONDS = 120

Function = Callable[[str], object]


@dataclass
class FunctionTool:
    tag: str
    description: str
    function: Function

    @classmethod
    def of(cls, function: Function) -> Self:
        """The function's name is the tag, and its docstring tells the model what to write there."""
        name = getattr(function, "__name__", type(function).__name__)
        if not callable(function) or inspect.iscoroutinefunction(function):
            raise InputError(f"A tool is a plain function that takes text, and {name} is not one.")
        if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
            raise InputError(f"{name!r} can't be a tool's tag. Name the function with up to 40 letters, digits and _.")
        if not (description := inspect.getdoc(function)):
            raise InputError(f"The tool {name} needs a docstring, which tells the model when and how to use it.")
        try:
            inspect.signature(function).bind("")
        except (TypeError, ValueError):
            raise InputError(f"The tool {name} must take one argument: the text between its tags.") from None
        return cls(name.upper(), " ".join(description.split()), function)

    def call(self, source: str, notebook: Notebook, cancellation: Cancellation) -> Generator[Step, None, Observation]:
        # It has a thread of its own, so that one that hangs can't hold up a cancellation.
        outcomes: queue.SimpleQueue[Observation | None] = queue.SimpleQueue()
        with cancellation.calling(lambda: outcomes.put(None)):
            threading.Thread(target=lambda: outcomes.put(self._observe(source)), daemon=True).start()
            try:
                observation = outcomes.get(timeout=SECONDS)
            except queue.Empty:
                observation = Observation(f"No result within {SECONDS} s.", "timeout")
        cancellation.check()
        assert observation
        yield Called(self.tag, source, observation.text, "error" if observation.fault else "ok")
        return observation

    def _observe(self, source: str) -> Observation:
        try:
            return Observation(cut_middle(str(self.function(source)), OUTPUT_CHARACTERS))
        except BaseException as error:  # Whatever it was, the model may do better with other words.
            fault = str(error) if isinstance(error, AbacistError) else f"{type(error).__name__}: {error}"
            return Observation(cut_middle(fault, OUTPUT_CHARACTERS), fault)
