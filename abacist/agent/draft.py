"""A reply that calls no tool, and the answer that it gives."""

import re
from dataclasses import dataclass
from functools import cached_property

from abacist.agent.agreement import restates
from abacist.agent.arithmetic import numbers_in, strays_from
from abacist.agent.multiple_choice import picked_from
from abacist.agent.scorers import Candidate
from abacist.agent.steps import Ran
from abacist.agent.task import Task
from abacist.agent.transcript import Transcript
from abacist.answers import final_answer, last_box, same_answer
from abacist.answers.boxes import find_boxes

MAX_BOXES = 12

_ASKS_BACK = re.compile(r"[?？]\W*$|please (?:provide|specify|tell|give|let me know)|请(?:提供|告诉)", re.IGNORECASE)
_WANTS_A_PLOT = re.compile(
    r"(?:^|[.!?,]\s|\b(?:and|please|you|now) )(?:plot|graph|chart|sketch|visuali[sz]e) "
    r"|\b(?:draw|make|show)\b.{0,30}\b(?:plot|graph|chart|histogram)\b|[画绘].*[图线]",
    re.IGNORECASE,
)
_WANTS_A_VALUE = re.compile(
    r"\b(?:what(?:'s| is| are| was)|how (?:many|much|long|far)|which|find|calculate|compute|solve|evaluate)\b"
    r"|多少|[求几]",
    re.IGNORECASE,
)
_WANTS_WORDS = re.compile(
    r"\W*(?:(?:please|can you|could you) )?(?:explain|why|describe|prove|show that|hi|hello|hey|thanks|thank you)\b"
    r"|\W*请?(?:解释|为什么|证明|你好|谢谢)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Draft:
    task: Task
    prose: str
    work: Candidate
    transcript: Transcript

    @cached_property
    def answer(self) -> str | None:
        """Values that were boxed one by one are all the answer, unless one was picked from the choices."""
        if self.needs_no_value:
            return None
        if self.choice:
            return self.choice
        if len(self.boxes) > 1 and not self.task.choices:
            return ", ".join(self.boxes)
        answer = final_answer(self.prose)
        first, *others = re.split(", | or ", answer or "")
        return first if others and all(restates(first, each) for each in others) else answer

    @cached_property
    def choice(self) -> str | None:
        return picked_from(self.task.choices, self.prose)

    @cached_property
    def boxes(self) -> list[str]:
        """The different values in boxes. One that is boxed again counts as it last stood."""
        values = [final_answer(self.prose[box.start : box.end]) for box in find_boxes(self.prose)[-MAX_BOXES:]]
        boxes: list[str] = []
        for value in filter(None, reversed(values)):
            if not any(same_answer(value, later) or restates(value, later) for later in boxes):
                boxes.insert(0, value)
        return boxes

    @cached_property
    def needs_no_value(self) -> bool:
        """A plot, an explanation, a greeting or a question back is a proper ending."""
        question = self.task.question
        if self.drew and self.wants_only_a_plot:
            return True
        if not self.prose or self.boxes or self.task.choices:
            return False
        in_words = _WANTS_WORDS.match(question) and not _WANTS_A_VALUE.search(question)
        return bool(self.drew or in_words or (_ASKS_BACK.search(self.prose) and not self.work.outputs))

    @property
    def drew(self) -> bool:
        runs = (step for step in self.work.steps if isinstance(step, Ran) and step.status == "ok")
        files = (file for run in runs for file in run.files)
        return any(file.media_type.startswith("image/") or file.media_type == "application/pdf" for file in files)

    @property
    def wants_only_a_plot(self) -> bool:
        return bool(_WANTS_A_PLOT.search(self.task.question) and not _WANTS_A_VALUE.search(self.task.question))

    @property
    def sources(self) -> list[str]:
        """Where a number in the answer may have come from."""
        return [*self.work.outputs, *(message.content for message in self.transcript.history), self.task.question]

    @property
    def copies_an_example(self) -> bool:
        """A small model that has lost its way may hand in an example's boxed answer as its own."""
        box = last_box(self.prose)
        if not (box and any(rf"\boxed{{{box}}}" in message.content for message in self.transcript.preamble)):
            return False
        return strays_from(box, self.sources, digits=1) if numbers_in(box) else box not in "".join(self.sources)

    @property
    def lacks_code(self) -> bool:
        return self.task.context.settings.mode == "code" and not any(isinstance(step, Ran) for step in self.work.steps)
