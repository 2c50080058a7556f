"""The loop: generate, run the calls, run the checks, until there is a final answer."""

import copy
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

from abacist.agent import checks
from abacist.agent.doubts import shows_a_value
from abacist.agent.draft import Draft
from abacist.agent.notebook import Notebook
from abacist.agent.opening import reopened
from abacist.agent.scorers import Candidate
from abacist.agent.steps import Delta, Note, Status, Step, Text, Thinking
from abacist.agent.stream import drain
from abacist.agent.task import Task, Way
from abacist.agent.tools import run_call
from abacist.agent.transcript import Transcript
from abacist.errors import ModelError
from abacist.models import Call, Message, ToolSpec
from abacist.models.caller import MIN_REPLY_TOKENS
from abacist.models.protocol import ToolsRefusedError
from abacist.models.replies import Reply

FORCED_ANSWER_SECONDS = 60
RESAMPLE = 100


class Attempt:
    """One line of work on a question. Strategies make several, and branch them."""

    def __init__(self, task: Task, transcript: Transcript, notebook: Notebook) -> None:
        self.task, self.transcript, self.notebook = task, transcript, notebook
        self.outcome: Candidate | None = None
        self.messages: Sequence[Message] = ()
        """What the model saw and wrote in its latest call."""
        self._sample = self._replies = self._tokens = 0
        self._steps: tuple[Step, ...] = ()
        self._logprobs: tuple[float, ...] = ()
        self._faults: tuple[str | None, ...] = ()
        self._retries: tuple[checks.Retry, ...] = ()

    def run(self) -> Generator[Step, None, Candidate]:
        while self.outcome is None:
            yield from self.advance()
        return self.candidate

    def advance(self) -> Iterator[Step]:
        """One reply of the model, and what comes of it."""
        for step in self._force_answer(budget) if (budget := self._spent_budget()) else self._round():
            if not isinstance(step, Delta):
                self._steps += (step,)
            yield step

    def _round(self) -> Iterator[Step]:
        reply = yield from self._generate(self.task.context.max_tokens - self._tokens, self.task.seconds_left)
        if reply.cut_off:
            yield from self._force_answer(self._spent_budget() or "length")
        elif reply.message.calls:
            yield from self._run_calls(reply.message.calls)
        else:
            yield from self._run_checks(reply.prose)

    def _generate(self, tokens: int, seconds: float, may_call: bool = True) -> Generator[Step, None, Reply]:
        reply = yield from self._call_model(self.task.briefing.specs, tokens, seconds)
        if reply.is_silent and not (may_call and self._replies):
            raise ModelError(f"The model had not begun its reply after {max(seconds, 0):.3g} s.")
        self._replies += 1
        self._tokens += reply.finish.completion_tokens
        self._logprobs += tuple(reply.finish.logprobs)
        self.transcript = self.transcript.add(
            reply.message if may_call else Message("assistant", reply.message.content)
        )
        if reply.message.thinking:
            yield Thinking(reply.message.thinking)
        if reply.prose:
            yield Text(reply.prose)
        return reply

    def _run_calls(self, calls: Sequence[Call]) -> Iterator[Step]:
        before, earlier = len(self._faults), self.candidate
        for call in calls:
            observation = yield from run_call(call, self.task.briefing.tools, self.notebook, self.task.cancellation)
            self._faults += (observation.fault,)
            self.transcript = self.transcript.add(Message("tool", observation.text, call_id=call.id))
        faults = set(filter(None, self._faults[before:]))
        if repeated := faults.intersection(self._faults[:before]):
            yield Note("It failed the same way twice. Asking for another way.")
            self._sample += RESAMPLE  # The likeliest words would only be the same again.
        if faults and self.task.briefing.tools:
            misused = [each for each in self.task.briefing.templates if f"{each.name}()" in " ".join(faults)]
            self.tell("repeated" if repeated else "failed", misused=misused)
        elif _goes_in_circles(earlier, self.candidate):
            yield Note("It ran the same code again. Asking for the answer.")
            self._retry(checks.FINISH)
        elif shows_a_value(observation.text):
            self.transcript = replace(self.transcript, prefill=self._after_result())

    def _after_result(self) -> str:
        if self.task.begins_with_code and not self.transcript.native:
            return checks.BOX  # It has no example of how to end.
        return self._retries[-1].after_result if self._retries else ""

    def _run_checks(self, prose: str) -> Iterator[Step]:
        draft = Draft(self.task, prose, self.candidate, self.transcript)
        if retry := checks.first_retry(draft, self._retries):
            yield Note(retry.note)
            self._retry(retry)
        else:
            status: Status = "answered" if draft.answer is not None or draft.needs_no_value else "no_answer"
            yield from self._finish(status, draft, checks.refusal(draft))

    def _spent_budget(self) -> str | None:
        spent = {
            "time": self.task.seconds_left <= 0,
            "token": self._tokens >= self.task.context.max_tokens,
            "step": self._replies >= self.task.context.settings.max_steps,
        }
        return next((budget for budget, reached in spent.items() if reached), None)

    def _force_answer(self, budget: str) -> Iterator[Step]:
        yield Note(f"The {budget} budget is spent. Asking for the best answer so far.")
        self._retry(checks.CHOOSE if self.task.choices else checks.Retry("budget", ""))
        context = self.task.context
        seconds = max(self.task.seconds_left, min(FORCED_ANSWER_SECONDS, max(context.settings.max_seconds, 10)))
        reply = yield from self._generate(max(context.max_tokens // 8, MIN_REPLY_TOKENS), seconds, may_call=False)
        draft = Draft(self.task, reply.prose, self.candidate, self.transcript)
        if (reply.cut_off or reply.message.calls) and not draft.boxes:
            self.outcome = Candidate(self.task.question, "budget", None, reply.prose)
        else:
            yield from self._finish("budget", draft, checks.refusal(draft, forced=True))

    def _call_model(self, tools: Sequence[ToolSpec], tokens: int, seconds: float) -> Generator[Step, None, Reply]:
        try:
            reply = yield from self.task.generate(self.transcript, tools, self._sample, tokens, seconds)
        except ToolsRefusedError:
            self.transcript = reopened(self.transcript, self.task, self.notebook, native=False)
            reply = yield from self.task.generate(self.transcript, tools, self._sample, tokens, seconds)
        self.messages = self.task.spelled([*reply.prompt, reply.message])
        return reply

    def _finish(self, status: Status, draft: Draft, refusal: str | None) -> Iterator[Step]:
        self.outcome = Candidate(self.task.question, status, draft.answer, draft.prose)
        if refusal:
            self.outcome = Candidate(self.task.question, "budget" if status == "budget" else "no_answer", None, refusal)
            yield Note(refusal)

    def _retry(self, retry: checks.Retry) -> None:
        self._retries += (retry,)
        self.tell(retry.prompt, retry.prefill, cause=retry.cause)

    def tell(self, prompt: str, prefill: str = "", **values: object) -> None:
        text = self.task.prompt(prompt, native=self.transcript.native, **values)
        self.transcript = replace(self.transcript.add(Message("user", text)), prefill=prefill)

    def reopen(self, retry: checks.Retry) -> None:
        """Go on after the final answer, with new budgets."""
        self.outcome, self._replies, self._tokens = None, 0, 0
        self._retry(retry)

    def aside(self, prompt: str, tokens: int) -> str:
        """Have the model say something that is no part of its answer and calls no tool."""
        self.tell(prompt)
        tools = self.task.briefing.specs if self.transcript.native else ()  # Some servers need them beside old calls.
        reply = drain(self._call_model(tools, tokens, self.task.seconds_left))
        self.transcript = self.transcript.add(Message("assistant", reply.message.content))
        return reply.prose

    def branch(self, sample: int, way: Way | None = None) -> "Attempt":
        """A copy that goes on alone, in its own session."""
        twin = copy.copy(self)
        twin.notebook, twin.outcome, twin._sample = self.notebook.copy(), None, sample
        if way and way != self.task.way:
            twin.task = replace(self.task, way=way)
            twin.transcript = reopened(self.transcript, twin.task, twin.notebook, self.transcript.native)
        return twin

    def revision(self, sample: int) -> "Attempt":
        """A branch of a finished attempt, with new budgets, to be scored on its own words."""
        twin = self.branch(sample)
        twin._replies, twin._tokens, twin._logprobs = 0, 0, ()
        return twin

    @property
    def failed(self) -> bool:
        """Whether the latest call of a tool failed."""
        return any(self._faults[-1:])

    @property
    def candidate(self) -> Candidate:
        """The work so far, finished or not, as a scorer sees it."""
        unfinished = Candidate(self.task.question, "no_answer", None, "")
        return replace(self.outcome or unfinished, steps=self._steps, logprobs=self._logprobs)


def _goes_in_circles(before: Candidate, after: Candidate) -> bool:
    """Whether the latest block only repeated the one before it, with the same value."""
    code, outputs = after.code[len(before.code) :], after.outputs[len(before.outputs) :]
    return bool(code) and (code, outputs) == (before.code[-1:], before.outputs[-1:]) and shows_a_value(outputs[0])
