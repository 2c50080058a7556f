"""What a check of working returns. Plain data, with nothing heavy to import."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from abacist.solver.solution import Step

__all__ = ["CheckedLine", "CheckedWorking"]

LineVerdict = Literal["given", "follows", "wrong", "unjudged"]
_MARKS = {"given": " ", "follows": "✓", "wrong": "✗", "unjudged": "?"}


class Judgement(NamedTuple):
    verdict: LineVerdict
    reason: str = ""


FOLLOWS = Judgement("follows")
ROUNDED = Judgement("follows", "It is right to the places shown.")
DEFINITION = Judgement("given", "A definition.")


@dataclass(frozen=True)
class CheckedLine:
    """`given` is for the problem, a definition or a remark, which have nothing to check."""

    number: int
    text: str
    latex: str  # empty if the line isn't maths that could be read
    verdict: LineVerdict
    reason: str = ""

    @property
    def marked(self) -> str:
        return f"{_MARKS[self.verdict]} {self.number:>2}. {self.text}"


@dataclass(frozen=True)
class CheckedWorking:
    """The status is `correct` only if every line was judged. Lines count from 1, and the problem is line 1."""

    status: Literal["correct", "wrong", "unjudged", "invalid"]
    summary: str
    first_wrong: int | None = None
    lines: list[CheckedLine] = field(default_factory=list)
    next_step: Step | None = None  # from the last line that was right
    error: str | None = None

    @property
    def text(self) -> str:
        """The whole report."""
        rows = [row for line in self.lines for row in (line.marked, self.note_on(line)) if row]
        return "\n".join([*rows, *[""] * bool(rows), self.summary, *filter(None, [self.advice])])

    def note_on(self, line: CheckedLine) -> str:
        """What to show under a line. The summary speaks for the wrong line and for those after it."""
        is_before = self.first_wrong is None or line.number < self.first_wrong
        return f"        {line.reason}" if line.reason and is_before else ""

    @property
    def advice(self) -> str:
        return f"A right next step: {self.next_step.reason}.\n    {self.next_step.result}" if self.next_step else ""

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return asdict(self)
