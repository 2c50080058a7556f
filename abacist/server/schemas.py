"""The bodies of Abacist's own routes. An unknown field is refused, so that nobody thinks it was honoured."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from abacist import agent
from abacist.agent import Usage
from abacist.agent.conversation import MAX_QUESTION_CHARACTERS
from abacist.agent.settings import Mode, Route, Strategy
from abacist.agent.steps import Alternative, Status, Verdict
from abacist.sandbox import File
from abacist.sandbox.result import Status as BlockStatus
from abacist.sandbox.session import MAX_CODE_CHARACTERS, MAX_GIVEN_FILES
from abacist.templates.template import MAX_SOURCE_CHARACTERS, Template, read_templates

MAX_MESSAGES = 2000
MAX_EQUATIONS = 100
MAX_TEMPLATES = 20

# A length limit also makes pydantic refuse half characters, which JSON can spell but no model or file can hold.
Text = Annotated[str, Field(max_length=MAX_CODE_CHARACTERS)]
Problem = Annotated[str, Field(max_length=MAX_QUESTION_CHARACTERS)]
Name = Annotated[str, Field(max_length=255)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class GivenFile(Body):
    """A file for the code's working folder, with its content as either `text` or `base64`."""

    name: Name
    text: Annotated[str, Field(max_length=2**30)] | None = None
    base64: str | None = None
    encoding: Name | None = Field(None, description="Of a text file in `base64` that isn't UTF-8, such as gbk.")
    media_type: str | None = Field(None, description="Ignored, so that a result's file can be passed back whole.")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("A file needs either `text` or `base64`")
        return self

    def read(self, usual_encoding: str) -> File:
        if self.text is not None:
            return File(self.name, self.text.encode())
        # The base64 command breaks its lines.
        file = File.from_dict({"name": self.name, "base64": "".join((self.base64 or "").split())})
        return file.in_utf8(self.encoding or usual_encoding)


class WithFiles(Body):
    files: list[GivenFile] = Field([], max_length=MAX_GIVEN_FILES)

    def read_files(self, usual_encoding: str) -> list[File]:
        return [file.read(usual_encoding) for file in self.files]


class Turn(Body):
    role: Literal["system", "user", "assistant"]
    content: Text


class Question(WithFiles):
    question: Problem = Field(examples=["What is the IRR of -1000, 300, 400, 500, 600?"])
    history: list[Turn] = Field([], max_length=MAX_MESSAGES)
    templates: list[Annotated[str, Field(max_length=MAX_SOURCE_CHARACTERS)]] = Field(
        [], max_length=MAX_TEMPLATES, description="Python sources of templates, for this question only."
    )
    mode: Mode | None = None
    route: Route | None = None
    strategy: Strategy | None = None
    stream: bool = Field(False, description="Send the steps as events. `Accept: text/event-stream` does the same.")

    def read_templates(self) -> list[Template]:
        numbered = enumerate(self.templates, 1)
        return [template for number, source in numbered for template in read_templates(source, f"Template {number}")]


class Block(Body):
    code: Text = Field(examples=["print(2 + 2)"])


class LoneBlock(Block, WithFiles):
    pass


class Equations(BaseModel):
    """Either `input`, or `equation1`, `equation2` and so on."""

    model_config = ConfigDict(extra="allow", json_schema_extra={"examples": [{"input": "x^2 - 5x + 6 = 0"}]})
    __pydantic_extra__: dict[str, Problem | None] = Field(init=False)

    input: Problem | None = None
    equation1: Problem | None = None
    equation2: Problem | None = None
    unknowns: list[Name] | None = Field(None, max_length=MAX_EQUATIONS)
    domain: Name = Field("real", description="real, complex, or an interval such as [0, 2pi).")
    variable: Name | None = Field(None, description="The independent variable of a calculus problem.")
    tree: bool = Field(False, description="Also return the search tree.")

    @model_validator(mode="after")
    def _states_one_problem(self) -> Self:
        if unknown := [name for name in self.__pydantic_extra__ if not re.fullmatch(r"equation[1-9][0-9]?", name)]:
            raise ValueError(f"There is no field {unknown[0][:40]!r}")
        if (self.input is None) == (not self._equations):
            raise ValueError("Give either `input`, or `equation1`, `equation2` and so on")
        return self

    @property
    def problem(self) -> str:
        return "; ".join(self._equations) if self.input is None else self.input

    @property
    def _equations(self) -> list[str]:
        given = dict(self)
        return [text for number in range(1, MAX_EQUATIONS) if (text := given.get(f"equation{number}") or "").strip()]


class Working(Body):
    working: Problem | Annotated[list[Problem], Field(max_length=MAX_MESSAGES)] = Field(
        description="The problem, and then one line of working a row.", examples=["2x + 3 = 11\n2x = 14\nx = 7"]
    )


def outcome_of(answer: agent.Answer) -> dict[str, Any]:
    """The fields of an answer that go with a reply in text."""
    names = ("status", "answer", "verdict", "reason", "alternatives", "text")
    return {name: value for name, value in answer.to_dict().items() if name in names}


# The rest only describe replies, for OpenAPI.


class ReturnedFile(BaseModel):
    name: str
    media_type: str
    base64: str


class Result(BaseModel):
    status: BlockStatus
    stdout: str
    stderr: str
    value: str | None
    assigned: str | None
    files: list[ReturnedFile]
    truncated: bool
    state_lost: bool
    seconds: float


class Step(BaseModel):
    """Its other fields follow from its kind.

    The kinds: route, templates, tables, text, thinking, code, result, sql, solve, check, tool, note, critique, votes.
    """

    model_config = ConfigDict(extra="allow")
    kind: str


class Answer(BaseModel):
    status: Status
    answer: str | None
    verdict: Verdict | None
    reason: str
    alternatives: list[Alternative]
    text: str
    steps: list[Step]
    usage: Usage
    seconds: float
    error: str | None
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]


class Session(BaseModel):
    id: str
    ttl: float = Field(description="Seconds that the session is kept after each use.")


class Fault(BaseModel):
    message: str
    type: str
    param: str | None
    code: str


class Refusal(BaseModel):
    error: Fault


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "The request can't be used, or, with 429, must wait for `Retry-After`."},
    "5XX": {"model": Refusal, "description": "The model or the sandbox failed, as the message says."},
}
OR_EVENTS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
