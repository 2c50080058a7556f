"""What the solver returns. Plain data, with nothing heavy to import."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

__all__ = ["SearchNode", "Solution", "Step"]

Status = Literal["solved", "no_solution", "unsolved", "invalid"]
Method = Literal["steps", "sympy", "numeric", "wolfram"]


@dataclass(frozen=True)
class Step:
    """One line of working."""

    rule: str
    reason: str
    result: str
    latex: str = ""


@dataclass(frozen=True)
class SearchNode:
    """A state that the search reached, and the move that led to it."""

    rule: str
    result: str
    visits: int
    value: float
    prior: float
    chosen: bool
    children: list["SearchNode"] = field(default_factory=list)


@dataclass(frozen=True)
class Solution:
    """`solutions` are in SymPy's syntax. Their union is the solution set, and all of it if `complete`."""

    status: Status
    method: Method | None = None
    read_as: str = ""
    unknowns: list[str] = field(default_factory=list)
    solutions: list[str] = field(default_factory=list)
    decimals: list[str] = field(default_factory=list)  # one for each solution
    complete: bool = False
    steps: list[Step] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)  # what the whole answer takes for granted
    error: str | None = None
    seconds: float = 0.0
    answer: str = ""  # one line, such as "x = 2 or x = 3", with its conditions and caveats; empty if there is none
    approximation: str = ""  # the same in decimals, where that says something new
    answer_latex: str = ""
    read_as_latex: str = ""
    notes: list[str] = field(default_factory=list)  # what was assumed, such as the base of "log"
    tree: SearchNode | None = None  # only on request
    task: str = ""  # the kind of problem that was read, such as "equations" or "integral"; empty if invalid
    solution_conditions: list[list[str]] = field(default_factory=list)  # for each solution, those that are its alone

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return asdict(self)
