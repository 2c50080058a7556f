"""What the agent yields while it works. The terminal, JSON, HTTP and run logs all consume these."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, fields
from typing import Any, ClassVar, Literal, Self

from abacist.models import Finish, Message, ToolSpec
from abacist.sandbox import Result
from abacist.solver import CheckedWorking, Solution
from abacist.templates import Template

Status = Literal["answered", "no_answer", "budget", "error"]
Verdict = Literal["exact", "confirmed", "disputed", "unconfirmed"]


class _Step:
    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | asdict(self)  # type: ignore[attr-defined, call-overload]


@dataclass(frozen=True)
class Delta(_Step):
    """A piece of a reply, as it is written. The whole follows as a step of the kind named in `part`."""

    kind: ClassVar[Literal["delta"]] = "delta"
    text: str
    part: Literal["text", "thinking", "code"] = "text"


@dataclass(frozen=True)
class Thinking(_Step):
    kind: ClassVar[Literal["thinking"]] = "thinking"
    text: str


@dataclass(frozen=True)
class Text(_Step):
    kind: ClassVar[Literal["text"]] = "text"
    text: str


@dataclass(frozen=True)
class Code(_Step):
    kind: ClassVar[Literal["code"]] = "code"
    language: ClassVar[str] = "python"
    code: str


@dataclass(frozen=True)
class Query(_Step):
    kind: ClassVar[Literal["sql"]] = "sql"
    language: ClassVar[str] = "sql"
    code: str


@dataclass(frozen=True)
class Ran(Result, _Step):
    """The result of the `Code` or `Query` step before it."""

    kind: ClassVar[Literal["result"]] = "result"

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{each.name: getattr(result, each.name) for each in fields(Result)})

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | Result.to_dict(self)


@dataclass(frozen=True)
class Solved(_Step):
    kind: ClassVar[Literal["solve"]] = "solve"
    problem: str
    solution: Solution

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "problem": self.problem} | self.solution.to_dict()


@dataclass(frozen=True)
class Checked(_Step):
    """The user's own working, judged line by line."""

    kind: ClassVar[Literal["check"]] = "check"
    report: CheckedWorking

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | self.report.to_dict()


@dataclass(frozen=True)
class Called(_Step):
    """A call of Wolfram|Alpha, or of a tool of the user's own."""

    kind: ClassVar[Literal["tool"]] = "tool"
    tool: str
    input: str
    output: str
    status: Literal["ok", "error"]


@dataclass(frozen=True)
class Remark(_Step):
    """What Abacist itself says, as opposed to the model."""

    text: str


@dataclass(frozen=True)
class Note(Remark):
    """Something that it decided, such as to ask for a calculation or to stop at a budget."""

    kind: ClassVar[Literal["note"]] = "note"


@dataclass(frozen=True)
class Routed(Remark):
    """Which tool the question calls for. With no `choice`, the model chooses."""

    kind: ClassVar[Literal["route"]] = "route"
    choice: str | None
    by: Literal["router", "user"]
    confidence: float

    @classmethod
    def by_user(cls, choice: str) -> Self:
        return cls(f"Route: {choice}, as you chose.", choice, "user", 1.0)

    @classmethod
    def by_router(cls, choice: str | None, confidence: float) -> Self:
        text = f"The router advises {choice} ({confidence:.0%})." if choice else "The router leaves it to the model."
        return cls(text, choice, "router", round(confidence, 3))


@dataclass(frozen=True)
class Offered(Remark):
    """The templates that the model may call."""

    kind: ClassVar[Literal["templates"]] = "templates"
    names: tuple[str, ...]

    @classmethod
    def of(cls, templates: Sequence[Template]) -> Self:
        names = tuple(template.name for template in templates)
        return cls(f"Templates on offer: {', '.join(names)}.", names)


@dataclass(frozen=True)
class Tables(Remark):
    """How the files were read as tables, with anything that was left out or can't be read."""

    kind: ClassVar[Literal["tables"]] = "tables"


@dataclass(frozen=True)
class Critique(_Step):
    kind: ClassVar[Literal["critique"]] = "critique"
    text: str


@dataclass(frozen=True)
class Votes(_Step):
    """How the samples of `vote` fell. `agreement` is the winner's share of those that were finished."""

    kind: ClassVar[Literal["votes"]] = "votes"
    tally: dict[str, int]
    samples: int
    agreement: float


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model_calls: int = 0
    reasoning_tokens: int = 0
    """Those of the completion tokens that were thinking, where the endpoint says."""
    cached_tokens: int = 0
    cost: float | None = None
    """The endpoint's own figure."""

    @classmethod
    def of(cls, finish: Finish) -> Self:
        counts = (finish.prompt_tokens, finish.completion_tokens, 1, finish.reasoning_tokens, finish.cached_tokens)
        return cls(*counts, cost=finish.cost)

    def __add__(self, other: "Usage") -> "Usage":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Usage(*(b if a is None else a + (b or 0) for a, b in pairs))


@dataclass(frozen=True)
class Alternative:
    """An answer that other attempts reached."""

    answer: str
    attempts: int
    difference: str
    """Where its work parts from that of the answer that was chosen."""


@dataclass(frozen=True)
class Answer(_Step):
    """The last step of every stream."""

    kind: ClassVar[Literal["answer"]] = "answer"
    status: Status
    answer: str | None = None
    """The short final answer, such as `24.89%`."""
    text: str = ""
    """The model's closing words."""
    steps: "tuple[Step, ...]" = ()
    """All that came before, without the deltas."""
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    error: str | None = None
    overflowed: bool = False
    """Whether the error is that the conversation is longer than the model can read."""
    code: tuple[str, ...] = ()
    """The blocks of Python that ran without error on the way to this answer, and not those of attempts that lost."""
    verdict: Verdict | None = None
    """How far the answer can be trusted. None if there is no answer."""
    reason: str = ""
    """For the verdict, in a few words."""
    alternatives: tuple[Alternative, ...] = ()
    messages: tuple[Message, ...] = ()
    """What the model saw and wrote, in the attempt that gave the answer."""
    tools: tuple[ToolSpec, ...] = ()
    """Those that it was offered natively."""

    @property
    def verdict_lines(self) -> list[str]:
        """For people to read."""
        others = [f"Also found: {each.answer} ({each.difference})." for each in self.alternatives]
        return [f"{self.verdict.capitalize()}: {self.reason}.", *others] if self.verdict else []

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "answer": self.answer,
            "verdict": self.verdict,
            "reason": self.reason,
            "alternatives": [asdict(alternative) for alternative in self.alternatives],
            "text": self.text,
            "steps": [step.to_dict() for step in self.steps],
            "usage": asdict(self.usage),
            "seconds": self.seconds,
            "error": self.error,
            "messages": [
                message.to_dict() | ({"reasoning_content": message.thinking} if message.thinking else {})
                for message in self.messages
            ],
            "tools": [tool.to_dict() for tool in self.tools],
        }


Step = (
    Delta | Thinking | Text | Code | Query | Ran | Solved | Checked | Called
    | Note | Routed | Offered | Tables | Critique | Votes | Answer
)  # fmt: skip
"""A union, so that a type checker can tell them apart by `kind`."""
