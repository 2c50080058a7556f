"""What the agent yields while it works. The terminal, JSON, HTTP and run logs all consume these."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar, Literal, Self

from abacist.sandbox import Result
from abacist.solver.solution import Solution

Status = Literal["answered", "no_answer", "budget", "error"]


class Step:
    kind: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | asdict(self)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Delta(Step):
    """A piece of a reply, as it is written. The whole follows as a step of the kind named in `part`."""

    kind = "delta"
    text: str
    part: Literal["text", "thinking", "code"] = "text"


@dataclass(frozen=True)
class Thinking(Step):
    kind = "thinking"
    text: str


@dataclass(frozen=True)
class Text(Step):
    kind = "text"
    text: str


@dataclass(frozen=True)
class Code(Step):
    kind = "code"
    code: str


@dataclass(frozen=True)
class Ran(Result, Step):
    """The result of the `Code` step before it."""

    kind = "result"

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{each.name: getattr(result, each.name) for each in fields(Result)})

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | Result.to_dict(self)


@dataclass(frozen=True)
class Solved(Step):
    kind = "solve"
    problem: str
    solution: Solution

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "problem": self.problem} | self.solution.to_dict()


@dataclass(frozen=True)
class Note(Step):
    """Something that Abacist itself decided, such as to ask for a calculation or to stop at a budget."""

    kind = "note"
    text: str


@dataclass(frozen=True)
class Critique(Step):
    kind = "critique"
    text: str


@dataclass(frozen=True)
class Votes(Step):
    """How the samples of `vote` fell. `agreement` is the winner's share of those that were finished."""

    kind = "votes"
    tally: dict[str, int]
    samples: int
    agreement: float


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model_calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.model_calls + other.model_calls,
        )


@dataclass(frozen=True)
class Answer(Step):
    """The last step of every stream."""

    kind = "answer"
    status: Status
    answer: str | None = None
    """The short final answer, such as `24.89%`."""
    text: str = ""
    """The model's closing words."""
    steps: tuple[Step, ...] = ()
    """All that came before, without the deltas."""
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "answer": self.answer,
            "text": self.text,
            "steps": [step.to_dict() for step in self.steps],
            "usage": asdict(self.usage),
            "seconds": self.seconds,
            "error": self.error,
        }
