"""One line of a run: a question, the agent's whole answer, and the verdict."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from abacist.agent import Answer, Usage
from abacist.answers import final_answer, grade
from abacist.eval.questions import Question


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")  # grading again keeps fields that a later release added

    id: str
    subject: str
    question: str
    choices: tuple[str, ...]
    gold: str
    tolerance: float
    status: str
    answer: str | None
    extracted: str | None = None
    correct: bool = False
    error: str | None
    usage: Usage
    seconds: float
    response: str
    """What is graded."""
    text: str
    steps: list[dict[str, Any]]

    @classmethod
    def of(cls, question: Question, answer: Answer) -> "Record":
        asked = {name: getattr(question, name) for name in ("id", "subject", "choices", "gold", "tolerance")}
        return cls(question=question.text, response=_response(answer), **asked, **answer.to_dict()).graded()

    @property
    def is_error(self) -> bool:
        """The endpoint or the sandbox failed, which says nothing about the model."""
        return self.status == "error"

    @property
    def tokens(self) -> int:
        return self.usage.prompt_tokens + self.usage.completion_tokens

    def graded(self) -> "Record":
        verdict = grade(self.response, self.gold, self.choices, tolerance=self.tolerance)
        return self.model_copy(update=vars(verdict))


def _response(answer: Answer) -> str:
    """The closing words, unless the agent took its answer from elsewhere or set theirs aside."""
    if answer.answer is not None and final_answer(answer.text) != answer.answer:
        return rf"\boxed{{{answer.answer}}}"
    # Words with no answer that stands alone may still name a choice.
    is_set_aside = answer.answer is None and (answer.status != "no_answer" or final_answer(answer.text) is not None)
    return "" if is_set_aside else answer.text
