"""The loop: the model writes, a tool answers, and so on until there is a final answer."""

import copy
from collections.abc import Generator, Iterator
from dataclasses import replace

from abacist.agent.arithmetic import has_long_number, looks_guessed, strays_from
from abacist.agent.multiple_choice import picks_from
from abacist.agent.notebook import Notebook
from abacist.agent.replies import Call, Reply
from abacist.agent.scorers import Candidate
from abacist.agent.steps import Delta, Note, Ran, Status, Step, Text, Thinking
from abacist.agent.stream import drain
from abacist.agent.task import MIN_REPLY_TOKENS, Task
from abacist.agent.tools import Observation
from abacist.agent.transcript import Transcript
from abacist.answers import final_answer, last_box
from abacist.models.protocol import Message

LAST_WORDS_SECONDS = 60

_BLOCK, _BOX = "<CODE>\n", "\\boxed{"
# For each prompt that sends a reply back: what the user is told, and how the next reply should begin.
_OBJECTIONS = {
    "insist": ("Code mode: asking for code.", _BLOCK),
    "compute": ("That answer rests on arithmetic done in the head. Asking to compute it.", _BLOCK),
    "choose": ("The reply picks none of the choices. Asking for the closest.", _BOX),
    "finish": ("The reply has no final answer. Asking for one.", ""),
}


class Attempt:
    """One line of work on a question. Strategies make several, and branch them."""

    def __init__(self, task: Task, transcript: Transcript, notebook: Notebook) -> None:
        self.task = task
        self.transcript = transcript
        self.notebook = notebook
        self.outcome: Candidate | None = None
        self._sample = 0
        self._steps: list[Step] = []
        self._logprobs: list[float] = []
        self._observed: list[Observation] = []
        self._objections: list[str] = []
        self._replies = self._tokens = 0

    def run(self) -> Generator[Step, None, Candidate]:
        while self.outcome is None:
            yield from self.advance()
        return self.outcome

    def advance(self) -> Iterator[Step]:
        """One reply of the model, and what comes of it."""
        for step in self._last_words(budget) if (budget := self._spent_budget()) else self._round():
            if not isinstance(step, Delta):
                self._steps.append(step)
            yield step

    def _round(self) -> Iterator[Step]:
        reply, cut_off = yield from self._reply(self.task.max_tokens - self._tokens, self.task.seconds_left)
        if cut_off:
            yield from self._last_words(self._spent_budget() or "length")
        elif reply.call:
            yield from self._use_tool(reply.call)
        elif objection := self._objection(reply):
            self._objections.append(objection)
            note, lead = _OBJECTIONS[objection]
            yield Note(note)
            self.tell(self.task.prompts.render(objection), lead)
        elif self.task.settings.mode == "code" and not self._ran_code:
            yield Note("The model wrote no code, so its answer doesn't count in code mode.")
            self._finish("no_answer", reply.prose, None)
        else:
            answer = final_answer(reply.prose)
            self._finish("no_answer" if answer is None else "answered", reply.prose, answer)

    def _use_tool(self, call: Call) -> Iterator[Step]:
        tool = self.task.briefing.tools[call.tag]
        observation = yield from tool.call(call.source, self.notebook, self.task.cancellation)
        repeated = observation.fault and any(observation.fault == seen.fault for seen in self._observed)
        self._observed.append(observation)
        if call.fenced:
            self.transcript = self.transcript.add(Message("assistant", f"```output\n{observation.text}\n```\n"))
        else:
            self.tell(self.task.prompts.render("result", text=observation.text))
        if repeated:
            yield Note("It failed the same way twice. Asking for another way.")
            self.tell(self.task.prompts.render("repeated"))
        elif observation.fault:
            self.tell(self.task.prompts.render("failed"))

    def _objection(self, reply: Reply) -> str | None:
        """The name of the prompt that sends a final reply back, if it shouldn't stand."""
        mode, raised = self.task.settings.mode, self._objections.count
        if mode == "code" and not self._ran_code and raised("insist") < 2:
            return "insist"
        if mode == "auto" and not raised("compute") and self._guessed(reply):
            return "compute"
        if self.task.choices and not raised("choose") and not picks_from(self.task.choices, reply.prose):
            return "choose"
        unfinished = not reply.prose or (self._observed and final_answer(reply.prose) is None)
        return "finish" if unfinished and not raised("finish") else None

    def _guessed(self, reply: Reply) -> bool:
        results = [seen.text for seen in self._observed if not seen.fault]
        earlier = [message.content for message in self.transcript.history]
        if results:
            return strays_from(last_box(reply.prose) or "", [*results, *earlier, self.task.question])
        if not self.task.briefing.choice and picks_from(self.task.choices, reply.prose):
            return has_long_number(self.task.question)  # The choices are check enough on small sums.
        if self._observed or self.task.briefing.choice:
            return bool(self._observed) or self.task.briefing.choice != "text"
        return looks_guessed(self.task.question, reply.prose, earlier)

    def _spent_budget(self) -> str | None:
        spent = {
            "time": self.task.seconds_left <= 0,
            "token": self._tokens >= self.task.max_tokens,
            "step": self._replies >= self.task.settings.max_steps,
        }
        return next((budget for budget, reached in spent.items() if reached), None)

    def _last_words(self, budget: str) -> Iterator[Step]:
        yield Note(f"The {budget} budget is spent. Asking for the best answer so far.")
        prompt, lead = ("choose", _BOX) if self.task.choices else ("budget", "")
        self.tell(self.task.prompts.render(prompt), lead)
        tokens = max(self.task.max_tokens // 8, MIN_REPLY_TOKENS)
        seconds = max(self.task.seconds_left, min(LAST_WORDS_SECONDS, max(self.task.settings.max_seconds, 10)))
        before = self.transcript
        reply, cut_off = yield from self._reply(tokens, seconds)
        box = last_box(reply.prose)
        if box and before.only_an_example_has(box):
            yield Note("That is the answer to an example in the prompt, so it is set aside.")
            self._finish("budget", "", None)
        else:
            unfinished = (cut_off or reply.call) and box is None
            self._finish("budget", reply.prose, None if unfinished else final_answer(reply.prose))

    def _reply(self, tokens: int, seconds: float) -> Generator[Step, None, tuple[Reply, bool]]:
        """Returns the reply, and whether it was cut off before it was of use."""
        tags = self.task.briefing.tools
        reply, finish = yield from self.task.generate(self.transcript, tags, self._sample, tokens, seconds)
        self._replies += 1
        self._tokens += finish.completion_tokens
        self._logprobs += finish.logprobs
        self.transcript = replace(self.transcript, lead="")
        if reply.said:
            self.transcript = self.transcript.add(Message("assistant", reply.said))
        if reply.thinking:
            yield Thinking(reply.thinking)
        if reply.prose:
            yield Text(reply.prose)
        return reply, finish.cut_off and not (reply.call and reply.call.closed)

    def aside(self, prompt: str, tokens: int) -> str:
        """Have the model say something that is no part of its answer and calls no tool."""
        self.tell(prompt)
        reply, _ = drain(self.task.generate(self.transcript, (), self._sample, tokens, self.task.seconds_left))
        self.transcript = self.transcript.add(Message("assistant", reply.said))
        return reply.prose

    def tell(self, text: str, lead: str = "") -> None:
        self.transcript = replace(self.transcript.add(Message("user", text)), lead=lead)

    def branch(self, sample: int) -> "Attempt":
        """A copy that goes its own way, in its own session. Sample 0 takes the likeliest words."""
        twin = copy.copy(self)
        twin.notebook, twin.outcome, twin._sample = self.notebook.copy(), None, sample
        twin._steps, twin._logprobs = self._steps.copy(), self._logprobs.copy()
        twin._observed, twin._objections = self._observed.copy(), self._objections.copy()
        return twin

    def revision(self, sample: int) -> "Attempt":
        """A branch of a finished attempt, with new budgets, to be scored on its own words."""
        twin = self.branch(sample)
        twin._replies, twin._tokens, twin._logprobs = 0, 0, []
        return twin

    @property
    def failed(self) -> bool:
        """Whether the latest call of a tool failed."""
        return bool(self._observed) and self._observed[-1].fault is not None

    @property
    def candidate(self) -> Candidate:
        """The work so far, finished or not, as a scorer sees it."""
        unfinished = Candidate(self.task.question, "no_answer", None, "")
        return replace(self.outcome or unfinished, steps=tuple(self._steps), logprobs=tuple(self._logprobs))

    @property
    def _ran_code(self) -> bool:
        return any(isinstance(step, Ran) for step in self._steps)

    def _finish(self, status: Status, text: str, answer: str | None) -> None:
        self.outcome = Candidate(self.task.question, status, answer, text, tuple(self._steps), tuple(self._logprobs))
