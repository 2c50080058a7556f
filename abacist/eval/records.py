"""One line of a run: a question, one whole answer of the agent's, and its grade."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from abacist.agent import Answer, Usage
from abacist.answers import final_answer
from abacist.eval.questions import Question

Mark = Literal["right", "wrong", "error"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")  # grading again keeps fields that a later release added

    id: str
    repeat: int = 0
    subject: str
    question: str
    choices: tuple[str, ...]
    files: tuple[str, ...] = ()
    gold: str
    tolerance: float
    status: str
    answer: str | None
    verdict: str | None = None
    """How far the agent trusted its answer."""
    extracted: str | None = None
    correct: bool = False
    error: str | None
    usage: Usage
    seconds: float
    response: str
    """What is graded."""
    text: str
    steps: list[dict[str, Any]]
    messages: list[dict[str, Any]] = []
    """What the model saw and wrote, in OpenAI's chat form."""
    tools: list[dict[str, Any]] = []

    @classmethod
    def of(cls, question: Question, answer: Answer) -> "Record":
        asked = {name: getattr(question, name) for name in ("id", "subject", "choices", "gold", "tolerance")}
        files = tuple(file.name for file in question.files)
        return cls(question=question.text, files=files, response=_response(answer), **asked, **answer.to_dict())

    @property
    def key(self) -> tuple[str, int]:
        return self.id, self.repeat

    @property
    def is_error(self) -> bool:
        """The endpoint or the sandbox failed, which says nothing about the model."""
        return self.status == "error"

    @property
    def mark(self) -> Mark:
        return "error" if self.is_error else "right" if self.correct else "wrong"

    @property
    def tokens(self) -> int:
        return self.usage.prompt_tokens + self.usage.completion_tokens


def _response(answer: Answer) -> str:
    """The closing words, unless the agent took its answer from elsewhere or set theirs aside."""
    if answer.answer is not None and final_answer(answer.text) != answer.answer:
        return rf"\boxed{{{answer.answer}}}"
    # Words with no answer that stands alone may still name a choice.
    is_set_aside = answer.answer is None and (answer.status != "no_answer" or final_answer(answer.text) is not None)
    return "" if is_set_aside else answer.text
